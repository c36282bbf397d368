"""A repository's installed dependencies: built once with the network, then opened offline for any tree."""

import hashlib
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import starmap

from sandbox.backends.interface import LIMITS, Fleet, Sandbox
from sandbox.common.errors import SetupError
from sandbox.common.text import Progress, printable, silent
from sandbox.config import CONFIG_PATH, RepoConfig
from sandbox.environment import submodules
from sandbox.environment.active import ActiveSandbox
from sandbox.environment.dependencies.changes import changed_dependencies
from sandbox.environment.dependencies.install import Site, install_changes
from sandbox.environment.dependencies.records import Dependency
from sandbox.environment.diagnosis import explain, last_error
from sandbox.environment.discover import find_recipe
from sandbox.environment.install import Installation, Installations
from sandbox.environment.recipe import NotRun, Suite
from sandbox.environment.services.start import Services, prepare_services
from sandbox.environment.setup import log_end
from sandbox.environment.snapshots import Snapshots
from sandbox.git.checkout import lay_out
from sandbox.git.repository import Repository
from sandbox.languages.ecosystems import ECOSYSTEMS

STEPS_LOG = "/tmp/steps.log"
_STEP_TIMEOUT = 600
_REACH = "Give this machine a way there, such as HTTPS_PROXY. For Python, `requirements` can name a release."
_SUPPLY = "What conda-forge has can be named in `packages`. The rest must be on the host, or in `image`."
_OFFLINE = {name: value for each in ECOSYSTEMS.values() for name, value in each.offline.items()}


@dataclass(frozen=True)
class Prepared:
    """One suite, ready to be opened."""

    suite: Suite
    installation: Installation
    services: Services
    failed_steps: dict[str, str] = field(default_factory=dict, compare=False)
    """The end of what each of CI's steps printed, if it failed when the base was last opened."""

    @property
    def summary(self) -> str:
        beside = f", beside {self.services.summary}" if self.services.names else ""
        return self.installation.installed.summary + beside

    @property
    def unreached(self) -> list[str]:
        replaced = {re.split(r"[^\w.-]", line)[0] for line in self.suite.project.settings.requirements}
        replaced.update(self.installation.installed.stand_ins)
        return [
            f"{name} {'comes from the package index' if name in replaced else 'is not installed'}, "
            f"because set-up could not reach {host}."
            for name, host in self.installation.installed.unreached.items()
        ]

    @property
    def variables(self) -> dict[str, str]:
        own = self.installation.installer.variables_in(self.installation.installed, self.suite.folder)
        return {**_OFFLINE, **self.suite.env, **own, **self.suite.project.settings.env}


@dataclass(frozen=True)
class Environment:
    _snapshots: Snapshots
    _repository: Repository
    _commit: str
    _prepared: Sequence[Prepared]
    not_run: Sequence[NotRun] = ()
    dependencies: Sequence[Dependency] = ()
    """How it differs from the base's environment."""

    @property
    def suites(self) -> list[Suite]:
        return [each.suite for each in self._prepared]

    @property
    def commit(self) -> str:
        """The one that it was set up from, which a sandbox knows as `refs/base`."""
        return self._commit

    @property
    def folders(self) -> list[str]:
        return [suite.name for suite in self.suites]

    @property
    def services(self) -> list[str]:
        return list(dict.fromkeys(name for each in self._prepared for name in each.services.names))

    @property
    def key(self) -> str:
        return _digest(*(self.key_of(suite.name) for suite in self.suites))

    def key_of(self, name: str) -> str:
        """Changes whenever what a suite runs with could differ, as when its snapshot is built again."""
        prepared = self._named(name)
        suite, installation = prepared.suite, prepared.installation
        facts = (
            suite.env,
            suite.due_steps,
            suite.before_tests,
            suite.project.settings,
            prepared.services.key,
        )
        return _digest(installation.snapshot, *installation.installed.packages, repr(facts))

    @property
    def summary(self) -> str:
        folders: dict[str, list[str]] = {}
        for each in self._prepared:
            folders.setdefault(each.summary, []).append(each.suite.folder or ".")
        if not any(suite.folder for suite in self.suites):
            return "; ".join(folders)
        return "; ".join(f"{', '.join(dict.fromkeys(own))}: {summary}" for summary, own in folders.items())

    @property
    def notes(self) -> list[str]:
        found = (
            note
            for each in self._prepared
            for note in (
                *each.installation.installed.notes,
                *each.unreached,
                *each.services.notes,
                each.suite.absence,
            )
        )
        return list(dict.fromkeys(filter(None, found)))

    @property
    def lacks(self) -> list[str]:
        """What is known to be missing, with the remedy: the first thing to say when the suite is broken."""
        paths = (path for each in self._prepared for path in each.installation.installed.missing_submodules)
        steps = {step: log for each in self._prepared for step, log in each.failed_steps.items()}
        unreached = [each for prepared in self._prepared for each in prepared.unreached]
        absent = [" ".join([*dict.fromkeys(unreached), _REACH])] if unreached else []
        absent += [f"{suite.absence} {_SUPPLY}" for suite in self.suites if suite.absence]
        found = [*map(submodules.remedy, paths), *starmap(_step_failure, steps.items()), *absent]
        return list(dict.fromkeys(found))

    @property
    def sites(self) -> list[Site]:
        """One for each installation."""
        return list({each.installation.snapshot: self._site(each) for each in self._prepared}.values())

    def for_tree(self, tree: str) -> "Environment":
        """With the dependencies that this tree's own manifests ask for."""
        if not changed_dependencies(self._repository, self._commit, tree):
            return self
        changed = {site.snapshot: install_changes(site, tree) for site in self.sites}
        prepared = []
        for each in self._prepared:
            installation = replace(each.installation, snapshot=changed[each.installation.snapshot].snapshot)
            prepared.append(replace(each, installation=installation))
        dependencies = dict.fromkeys(one for each in changed.values() for one in each.dependencies)
        return replace(self, _prepared=prepared, dependencies=list(dependencies))

    @contextmanager
    def open(
        self, tree: str, name: str | None = None, adjust: Callable[[Sandbox], None] | None = None
    ) -> Iterator[Sandbox]:
        """A fresh offline sandbox with this tree at REPO, ready for one suite's tests. Safe from any thread.

        Commands and relative paths start at the repository's root. `adjust` may change the tree before
        anything is built from it.
        """
        prepared = self._prepared[0] if name is None else self._named(name)
        suite, installation = prepared.suite, prepared.installation
        project = suite.project
        entries = self._repository.within(project.folder).entries(tree)
        blobs = {path: entry.blob for path, entry in entries.items()}
        packages = [*project.packages, *project.settings.packages]
        spec = prepared.services.spec(LIMITS[project.settings.limits], packages)
        with self._snapshots.fleet.start(spec, installation.snapshot) as bare:
            lay_out(bare, self._repository, self._commit, tree)
            if installation.has_submodules:
                submodules.restore(bare)
            if adjust:
                adjust(bare)
            prepared.services.start(bare)
            variables = prepared.variables
            inside = ActiveSandbox(bare, variables, project.folder)
            installation.installer.restore(inside, installation.installed, blobs)
            failed = _repeat_steps(bare, prepared)
            if failed and self._repository.tree(tree) == self._repository.tree(self._commit):
                prepared.failed_steps.update(failed)
            _run_before_tests(ActiveSandbox(bare, variables, suite.folder), suite)
            yield ActiveSandbox(bare, variables)

    def _site(self, prepared: Prepared) -> Site:
        project, installation = prepared.suite.project, prepared.installation
        return Site(
            self._snapshots,
            self._repository,
            self._commit,
            project.folder,
            project.ecosystem,
            installation.spec,
            installation.snapshot,
            installation.installed.variables,
        )

    def _named(self, name: str) -> Prepared:
        return {each.suite.name: each for each in self._prepared}[name]


def prepare_environment(
    fleet: Fleet,
    repository: Repository,
    commit: str,
    config: RepoConfig,
    *,
    namespace: str,
    progress: Progress = silent,
) -> Environment:
    """The first recipe that is found, with no test run to judge it. `Ladder` goes on from there.

    The namespace identifies the repository, and starts the name of each of its snapshots.
    """
    installations = Installations(Snapshots(fleet, namespace, progress), repository, commit)
    recipe = find_recipe(repository, commit, config)
    prepared = []
    not_run = list(recipe.not_run)
    for suite in recipe.suites:
        try:
            prepared.append(prepare_suite(installations, suite))
        except SetupError as error:
            if not suite.is_optional:
                raise
            not_run.append(suite.left_out(str(error)))
    return Environment(installations.snapshots, repository, commit, prepared, not_run)


def prepare_suite(installations: Installations, suite: Suite) -> Prepared:
    if suite.project.ecosystem is None and suite.tests.report is None and installations.has(suite.folder):
        *others, last = (ecosystem.title for ecosystem in ECOSYSTEMS.values())
        raise SetupError(
            f"No {', '.join(others)} or {last} project was found in {suite.folder or 'the repository'}. "
            f"In {CONFIG_PATH}, name each project's folder under [[targets]], or "
            "give `tests.command` and the `tests.report` in which it writes JUnit XML."
        )
    installation = installations.get(suite.project)
    return Prepared(
        suite, installation, prepare_services(installations.snapshots, installation.spec, suite.services)
    )


def _repeat_steps(sandbox: Sandbox, prepared: Prepared) -> dict[str, str]:
    """Returns the output of those that failed. A step may need what only CI has, so the tests go on."""
    installation, variables = prepared.installation, prepared.variables
    failed = {}
    for step in prepared.suite.due_steps:
        own = installation.installer.variables_in(installation.installed, step.folder)
        inside = ActiveSandbox(
            sandbox, {**variables, **step.env, **own, **prepared.suite.project.settings.env}, step.folder
        )
        heading = f"$ {step.text}"
        script = f"exec >>{STEPS_LOG} 2>&1\necho {shlex.quote(heading)}\n{step.text}"
        if not inside.run(script, timeout=_STEP_TIMEOUT).ok:
            log = sandbox.run(f"tail -c 20000 {STEPS_LOG}", timeout=_STEP_TIMEOUT).output
            failed[" ".join(step.tokens)] = log_end(log.rpartition(heading)[2])
    return failed


def _step_failure(step: str, log: str) -> str:
    cause = explain([log]) or last_error(log)
    return printable(f"CI's step `{step[:200]}` failed in the sandbox. {cause}".strip())


def _run_before_tests(sandbox: Sandbox, suite: Suite) -> None:
    for command in suite.before_tests:
        result = sandbox.run(command, timeout=suite.tests.suite_timeout)
        if not result.ok:
            ending = "timed out" if result.timed_out else f"ended with status {result.exit_code}"
            raise SetupError(
                f"`{command}`, from `before_tests` in {CONFIG_PATH}, {ending}. "
                "It runs without the network; downloads belong in `setup`.",
                log_end(result.output),
            )


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogateescape")).hexdigest()[:20]
