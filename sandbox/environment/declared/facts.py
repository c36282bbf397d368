"""All that a repository declares, and which of it bears on one suite."""

from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from sandbox.environment.declared.compose import Compose, likely_files
from sandbox.environment.declared.job import Job
from sandbox.environment.declared.servers import addressed_services, completed, kind_of
from sandbox.environment.declared.shell import Command
from sandbox.environment.declared.tools import read_tools
from sandbox.environment.declared.variables import for_tests
from sandbox.environment.declared.workflows import COPILOT, read_workflows
from sandbox.environment.files import Files
from sandbox.environment.packages.catalog import from_apt
from sandbox.environment.recipe import Suite
from sandbox.environment.services.service import Service, service_from_apt

_MAX_COMPOSE_FILES = 8


class Declared:
    def __init__(self, files: Files) -> None:
        self._files = files

    @cached_property
    def jobs(self) -> list[Job]:
        """Those of the workflows. One that starts a service which a sandbox cannot have comes last."""
        return sorted(
            read_workflows(self._files), key=lambda job: bool(job.other_images and not job.services)
        )

    @cached_property
    def spare_services(self) -> list[Service]:
        """Every one that is described anywhere: the settings for one that tests turn out to need."""
        composed = Job()
        for path in likely_files(self._files)[:_MAX_COMPOSE_FILES]:
            Compose(self._files, [path], {}).start(composed, [])
        return [service for job in (*self.jobs, self._tools, composed) for service in job.services]

    @cached_property
    def _tools(self) -> Job:
        return read_tools(self._files)

    def applied_to(self, suite: Suite, job: Job, test: Command) -> Suite:
        """The suite with the facts of the job whose command runs it, under those of the configuration."""
        project, own = suite.project, suite.project.settings
        sources = [job, *(each for each in self.jobs if each.source.startswith(COPILOT))]
        if not job.source:
            sources += [*self._installing(suite)[:1], self._tools]
        inherited = {name: value for each in sources[:0:-1] for name, value in each.env.items()}
        env = for_tests({**inherited, **test.env}) | own.env
        commands = [command for each in sources for command in each.commands if command.purpose == "install"]
        commands += [command for each in self.jobs for command in each.commands if command.purpose == "check"]
        versions = {
            tool: listed for each in (self._tools, *sources[::-1]) for tool, listed in each.versions.items()
        }
        apt = [name for each in sources for name in each.apt]
        packages, unknown = from_apt(name for name in apt if not service_from_apt(name))
        project = replace(
            project,
            commands=tuple(command for command in commands if command.ecosystem == project.ecosystem),
            versions=versions,
            packages=(*project.packages, *packages),
        )
        source = next((each.source for each in sources if each.source), "")
        lacking = [*(image for each in sources for image in each.other_images), *unknown]
        return replace(
            suite,
            project=project,
            env=env,
            services=tuple(self._services(suite, sources, env)),
            steps=() if "before_tests" in own.model_fields_set else _steps(suite, job, test),
            before_tests=tuple(own.before_tests),
            source=source,
            absence=f"The tests run without {', '.join(lacking)}, which {source} has." if lacking else "",
        )

    def _installing(self, suite: Suite) -> list[Job]:
        """For a suite whose test command was not recognised: the jobs that seem to test its project."""

        def installs(command: Command) -> bool:
            return (command.purpose, command.ecosystem) == ("install", suite.project.ecosystem)

        return [
            job
            for job in self.jobs
            if any(
                installs(each) and each.folder in (suite.folder, suite.project.folder)
                for each in job.commands
            )
            and job.is_for_tests
            and not any(each.purpose == "test" for each in job.commands)
        ]

    def _services(self, suite: Suite, sources: list[Job], env: dict[str, str]) -> list[Service]:
        own = suite.project.settings
        declared = Job()
        for job in sources:
            for service in [*job.services, *filter(None, map(service_from_apt, job.apt))]:
                declared.add_service(service)
        addressed = addressed_services(env)
        if "services" in own.model_fields_set:
            others = [*declared.services, *addressed, *self.spare_services]
            return [completed(service, others) for service in own.services]
        # A server that `before_tests` starts by hand would find its port taken.
        by_hand = {
            kind_of(command) for command in own.before_tests if "start" in command or "server" in command
        }
        return [
            completed(service, (each for each in addressed if each.listens_on == service.listens_on))
            for service in declared.services
            if service.name not in by_hand
        ]


def _steps(suite: Suite, job: Job, test: Command) -> tuple[Command, ...]:
    earlier = takewhile(lambda command: command is not test, job.commands)
    own = [
        replace(command, env=for_tests(command.env))
        for command in earlier
        if command.purpose in ("prepare", "build") and command.ecosystem in (None, suite.project.ecosystem)
    ]
    return (*suite.steps, *{(step.folder, step.text): step for step in own}.values())
