"""What the rules try when a suite is red, and the record of what helped."""

import hashlib
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sandbox.common.record import Record
from sandbox.environment.changes import Changes
from sandbox.environment.declared.servers import addressed_services, completed, named_service
from sandbox.environment.declared.variables import example_variables, for_tests
from sandbox.environment.diagnosis import find_symptoms, may_need_build
from sandbox.environment.discover import Discovery
from sandbox.environment.recipe import NotRun, Suite
from sandbox.environment.services.service import Service
from sandbox.languages.ecosystems import ECOSYSTEMS

_LEFT_OUT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Evidence:
    output: str
    """Of the failed set-up, or of the red tests."""
    is_broken: bool
    """Otherwise the suite is usable, with perhaps a few red tests."""
    has_run: bool = False
    """Set-up succeeded, and the output is that of tests."""
    is_hopeless: bool = False
    """No remedy is worth another run, as when the suite ran out of time."""
    wanted_services: tuple[str, ...] = ()
    """Those for want of which tests were skipped."""


class Remedy(Record):
    changes: Changes = Changes()
    builds: bool = False
    """Repeat CI's builds in each sandbox."""
    best_toolchain: bool = False
    undeclared: bool = False
    """Forget what the repository declares, and go by its manifests."""
    by_model: bool = False

    @property
    def is_for_symptom(self) -> bool:
        return self.changes != Changes() or self.builds

    def describe(self) -> str:
        changes = self.changes
        added = [*changes.packages, *(each.name for each in changes.services), *changes.requirements]
        added += ["further variables"] if changes.env else []
        added += ["the project's build"] if self.builds else []
        added += ["the toolchain's best version"] if self.best_toolchain else []
        return f"with {', '.join(added)}" if added else "from the manifests alone"

    def applied_to(self, suite: Suite, discovery: Discovery) -> Suite:
        if self.changes.folder not in (None, suite.folder):
            suite = discovery.suite_in(self.changes.folder or "")
        if self.undeclared:
            suite = discovery.undeclared(suite)
        if self.best_toolchain:
            suite = replace(suite, project=replace(suite.project, strictness="best"))
        return self.changes.applied_to(replace(suite, builds=suite.builds or self.builds))


def remedies(discovery: Discovery, suite: Suite, evidence: Evidence) -> Iterator[Remedy]:
    """Likeliest first."""
    if evidence.is_hopeless:
        return
    for changes in _for_symptoms(discovery, suite, evidence):
        if changes.applied_to(suite) != Changes().applied_to(suite):
            yield Remedy(changes=changes)
    has_builds = len(suite.due_steps) < len(suite.steps)
    if has_builds and evidence.output and (evidence.is_broken or may_need_build(evidence.output)):
        yield Remedy(builds=True)
    if evidence.is_broken:
        yield from (Remedy(changes=each) for each in _with_variables(suite, _example(discovery, suite)))
        # Many clients only time out, without a word of the server that they wait for.
        running = {service.name for service in suite.services}
        for name in dict.fromkeys(
            each.name for each in discovery.declared.spare_services if evidence.has_run
        ):
            if name not in running:
                yield from (
                    Remedy(changes=each) for each in _with_service(discovery, suite, Service(name=name))
                )
        if suite.project.settings.setup is None:
            yield Remedy(best_toolchain=True)
        if suite.source:
            yield Remedy(undeclared=True)


def _for_symptoms(discovery: Discovery, suite: Suite, evidence: Evidence) -> Iterator[Changes]:
    if suite.project.ecosystem:
        files = discovery.files.within(suite.project.folder)
        yield ECOSYSTEMS[suite.project.ecosystem].remedy(files, evidence.output)
    for symptom in find_symptoms(evidence.output):
        changes = symptom.changes
        if changes.env:
            dummies = {name: value for name, value in changes.env.items() if name not in suite.env}
            # In a few tests, an unset variable is as likely to be the very thing that they test.
            if evidence.is_broken:
                yield from _with_variables(suite, dummies | _example(discovery, suite))
        elif changes.services:
            yield from _with_service(discovery, suite, changes.services[0])
        else:
            yield changes
    running = {service.name for service in suite.services}
    for service in (named_service(name, {}) for name in evidence.wanted_services if name not in running):
        if service and any(each.name == service.name for each in discovery.declared.spare_services):
            yield from _with_service(discovery, suite, service)


def _with_variables(suite: Suite, env: dict[str, str]) -> Iterator[Changes]:
    """First with the services that their addresses lead to: without one, every test may wait for it."""
    running = {service.name for service in suite.services}
    wanted = {each.name: each for each in addressed_services(env) if each.name not in running}
    if wanted and "services" not in suite.project.settings.model_fields_set:
        yield Changes(env=env, services=list(wanted.values()))
    if env:
        yield Changes(env=env)


def _with_service(discovery: Discovery, suite: Suite, service: Service) -> Iterator[Changes]:
    """With the account that the repository describes for it anywhere, and on the port that was asked for."""
    if "services" not in suite.project.settings.model_fields_set:
        example = addressed_services(example_variables(discovery.files, suite.folder))
        others = [
            *suite.services,
            *addressed_services(suite.env),
            *discovery.declared.spare_services,
            *example,
        ]
        is_new = all(each.name != service.name for each in suite.services)
        # Without a password any is accepted, and the one described elsewhere may not be the tests'.
        update = {"port": service.port, "password": None} if is_new and service.name != "mysql" else {}
        yield Changes(services=[completed(service, others).model_copy(update=update)])


def _example(discovery: Discovery, suite: Suite) -> dict[str, str]:
    listed = for_tests(example_variables(discovery.files, suite.folder))
    return {name: value for name, value in listed.items() if value and name not in suite.env}


class History(Record):
    """What was tried on one suite."""

    accepted: list[Remedy] = []
    refused: list[Remedy] = []
    left_out: NotRun | None = None


class Notebook:
    """The histories on disk. Each lasts until what the repository declares of its suite changes."""

    def __init__(self, folder: Path, tree: str) -> None:
        self._folder = folder
        self._tree = tree

    def read(self, suite: Suite) -> History:
        """A suite that was left out is tried again on another tree, or after a day."""
        with suppress(OSError, ValueError):
            file = self._file(suite, self._tree)
            if time.time() - file.stat().st_mtime < _LEFT_OUT_SECONDS:
                return History.model_validate_json(file.read_bytes())
        with suppress(OSError, ValueError):
            return History.model_validate_json(self._file(suite, "").read_bytes())
        return History()

    def write(self, suite: Suite, history: History) -> None:
        """A cache that cannot be written costs time, and is no reason to fail."""
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:
                draft.write(history.model_dump_json().encode())
            Path(draft.name).replace(self._file(suite, self._tree if history.left_out else ""))

    def _file(self, suite: Suite, tree: str) -> Path:
        facts = repr((suite, tree)).encode(errors="surrogateescape")
        return self._folder / f"{hashlib.sha256(facts).hexdigest()[:32]}.json"
