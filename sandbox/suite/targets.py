"""A repository's runners as one: each sees its own folder, and the gate sees paths from the root."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from sandbox.backends.interface import Sandbox
from sandbox.common.text import printable
from sandbox.config import RepoConfig
from sandbox.environment.active import ActiveSandbox
from sandbox.environment.discover import find_recipe
from sandbox.environment.recipe import Suite
from sandbox.git.repository import Change, Repository
from sandbox.languages.names import looks_like_test
from sandbox.languages.registry import language_of
from sandbox.suite.choose import choose_runner
from sandbox.suite.helpers import is_helper
from sandbox.suite.runner import Case, Report, Request, Runner, Selection, Sides, lineage
from sandbox.syntax.imports import ImportGraph


@dataclass(frozen=True)
class Target:
    name: str
    """That of its suite. A folder can have several."""
    folder: str
    runner: Runner

    @property
    def prefix(self) -> str:
        return self.runner.repository.prefix

    def inside(self, path: str) -> str:
        return "" if path == self.folder else path.removeprefix(self.prefix)

    def narrow(self, request: Request) -> Request | None:
        """The request in this target's terms, or None if it asks nothing of this target."""
        selection, scope = self._own(request.selection), self._own(request.scope)
        ids = frozenset(self.inside(test) for test in request.ids if test.startswith(self.prefix))
        narrowed = replace(request, selection=selection, scope=scope, ids=ids)
        whole = request.selection is None and not self.runner.plants
        return narrowed if narrowed.wanted is None or narrowed.wanted or whole else None

    def run(self, sandbox: Sandbox, tree: str, request: Request) -> Report:
        report = self.runner.run(ActiveSandbox(sandbox, {}, self.folder), tree, request)
        return replace(
            report,
            cases=[_moved(case, self._outside) for case in report.cases] if self.folder else report.cases,
            unloaded=[replace(each, path=self._outside(each.path)) for each in report.unloaded],
            planted=[replace(case, file=self.name) for case in report.planted],
            selection=self._widened(report.selection, request.selection),
            plants=int(
                bool(report.planted) or any(self.runner.takes_plant(case.file) for case in report.cases)
            ),
        )

    def _widened(self, ran: Selection | None, asked: Selection | None) -> Selection | None:
        """What the runner ran beyond what it was asked for."""
        return (
            None
            if ran is None or asked is None
            else Selection(frozenset(map(self._outside, ran.paths - asked.paths)))
        )

    def _own(self, selection: Selection | None) -> Selection | None:
        if selection is None:
            return None
        paths = {self.inside(path) for path in selection.paths if self.folder in lineage(path)}
        return Selection(
            frozenset([""] if selection.holds(self.folder) else paths),
            frozenset(
                (self.inside(f), self.inside(name))
                for f, name in selection.functions
                if self.folder in lineage(f)
            ),
        )

    def _outside(self, path: str) -> str:
        return self.prefix + path if path else self.folder


class Targets(list[Target]):
    def __init__(self, targets: Iterable[Target], repository: Repository, base: str) -> None:
        super().__init__(targets)
        self._repository = repository
        self.graph = ImportGraph(repository, base)

    @classmethod
    def of(cls, repository: Repository, base: str, config: RepoConfig) -> "Targets":
        """As they are found without an environment."""
        return cls.of_suites(repository, base, find_recipe(repository, base, config).suites)

    @classmethod
    def of_suites(cls, repository: Repository, base: str, suites: Iterable[Suite]) -> "Targets":
        targets = (
            Target(suite.name, suite.folder, choose_runner(repository, base, suite)) for suite in suites
        )
        return cls(targets, repository, base)

    def around(self, path: str) -> list[Target]:
        """Those whose folders hold the path, innermost first."""
        return sorted(
            (each for each in self if each.folder in lineage(path)), key=lambda each: -len(each.folder)
        )

    def is_test_side(self, path: str) -> bool:
        around = self.around(path)
        shared = not around and (looks_like_test(path) or "fixtures" in path.split("/")[:-1])
        return shared or any(each.runner.is_test_side(each.inside(path)) for each in around)

    def is_test_file(self, path: str) -> bool:
        return any(each.runner.is_test_file(each.inside(path)) for each in self.around(path))

    def divide(self, change: Change, tree: str) -> Sides:
        if self.is_test_side(change.path) or self._is_helper(change):
            return Sides.of(change, is_test_side=True)
        divided = (
            each.runner.divide(replace(change, path=each.inside(change.path)), tree)
            for each in self.around(change.path)
        )
        return next(
            (sides for sides in divided if sides.tests != change.old), Sides.of(change, is_test_side=False)
        )

    def _is_helper(self, change: Change) -> bool:
        source = self._repository.content(change.old) if language_of(change.path) else b""
        return bool(source) and is_helper(change.path, source, self.graph, self.is_test_side)

    def test_files(self, tree: str) -> list[str]:
        return list(
            dict.fromkeys(each.prefix + path for each in self for path in each.runner.test_files(tree))
        )

    def declared(self, tree: str, path: str) -> list[str]:
        """The names of the tests written in a file or under a folder, read without running anything."""
        found = []
        for target in self:
            runner, entries = target.runner, target.runner.entries(tree)
            files = [file for file in runner.test_files(tree) if path in lineage(target.prefix + file)]
            sources = runner.repository.blobs(entries[file].blob for file in files)
            found += [name for source in sources for name in runner.declared(source)]
        return found

    def size(self, path: str, source: bytes) -> int:
        """How many tests are written in a file."""
        return max((len(each.runner.declared(source)) for each in self.around(path)), default=0)

    def file_of(self, test: str) -> str:
        around = self.around(test.partition("::")[0])
        return around[0].prefix + around[0].runner.file_of(around[0].inside(test)) if around else test

    def instructions(self) -> str:
        return printable("\n\n".join(self._instructions(target) for target in self))

    def command(self, cases: Sequence[Case]) -> str:
        commands = []
        for target in self:
            own = [case for case in cases if self.owner(case) is target]
            inside = [_moved(case, target.inside) for case in own]
            if inside:
                command = target.runner.command(inside)
                commands.append(
                    f"(cd {shlex.quote(target.folder)} && {command})" if target.folder else command
                )
        return " && ".join(commands)

    def owner(self, case: Case) -> Target:
        around = self.around(case.file) or self
        return next((each for each in around if each.runner.is_test_file(each.inside(case.file))), around[0])

    def _instructions(self, target: Target) -> str:
        runner = target.runner
        heading = f"For the project in {target.folder}/, `cd` there first. " if target.folder else ""
        if len(self) > 1:
            heading += f'For the tools of this suite, give the shell `target="{target.name or "."}"`. '
        limit = (
            f"\nA test that takes more than {runner.config.test_timeout:g} s fails." if runner.plants else ""
        )
        return heading + runner.instructions() + limit


def _moved(case: Case, move: Callable[[str], str]) -> Case:
    return replace(case, id=move(case.id), function=move(case.function), file=move(case.file))


def _once(cases: Iterable[Case]) -> list[Case]:
    """Where two suites ran one test, a failure counts before a pass, and a pass before a skip."""
    found: dict[str, Case] = {}
    for case in cases:
        known = found.get(case.id)
        if known is None or known.status == "skipped" or case.status == "failed":
            found[case.id] = case
    return list(found.values())


def merge(reports: Iterable[Report], selection: Selection | None) -> Report:
    parts = list(reports)
    if selection is not None:
        beyond = (part.selection.paths for part in parts if part.selection is not None)
        selection = replace(selection, paths=selection.paths.union(*beyond))
    return Report(
        cases=_once(case for part in parts for case in part.cases),
        unloaded=[entry for part in parts for entry in part.unloaded],
        planted=[case for part in parts for case in part.planted],
        plants=sum(part.plants for part in parts),
        selection=selection,
        unfinished=next((part.unfinished for part in parts if part.unfinished), None),
        started=all(part.started for part in parts),
        lingered=any(part.lingered for part in parts),
        interruptions=sum(part.interruptions for part in parts),
        seconds=sum(part.seconds for part in parts),
    )
