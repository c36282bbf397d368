"""What the gate needs from a test runner, and the records that a run leaves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol

from sandbox.backends.interface import Sandbox
from sandbox.repository import Change

Status = Literal["passed", "skipped", "xfailed", "failed", "unloadable", "missing"]
"""A crash or a hang is `failed`. The last two describe a test that a report does not hold."""


@dataclass(frozen=True, slots=True)
class Case:
    """One test's outcome. Every text comes from the sandbox."""

    id: str
    function: str
    """The start of the id that all cases of one test function share."""
    file: str
    status: Status
    message: str = ""
    details: str = ""
    skipped_parts: int = 0
    """How many of its subtests were skipped."""


@dataclass(frozen=True, slots=True)
class Unloaded:
    """A file or folder whose tests could not be listed. The empty path is the whole suite."""

    path: str
    status: Literal["unloadable", "skipped"]
    message: str = ""
    details: str = ""
    malformed: bool = False
    """The file itself does not parse, so no change elsewhere can mend it."""


def lineage(path: str) -> list[str]:
    """The path, then each folder above it, ending with the root's empty name."""
    parts = path.split("/") if path else []
    return ["/".join(parts[:end]) for end in range(len(parts), -1, -1)]


@dataclass(frozen=True)
class Selection:
    """A part of the suite. Whatever the whole suite would leave out stays out."""

    paths: frozenset[str] = frozenset()
    """Files and folders to run whole."""
    functions: frozenset[tuple[str, str]] = frozenset()
    """Test functions, each after its file."""

    @classmethod
    def of(cls, cases: Iterable[Case], paths: Iterable[str] = ()) -> "Selection":
        return cls(frozenset(paths), frozenset((case.file, case.function) for case in cases))

    def __bool__(self) -> bool:
        return bool(self.paths or self.functions)

    def covers(self, case: Case) -> bool:
        return (case.file, case.function) in self.functions or not self.paths.isdisjoint(lineage(case.file))


@dataclass(frozen=True)
class Request:
    selection: Selection | None = None
    """None is the whole suite, with failing tests planted in it."""
    seed: int = 1
    """Runs with one seed have the same collection and order."""
    patience: int | None = None
    """Give up after this many crashes and hangs."""
    list_only: bool = False
    """Run nothing, and report every test as skipped."""


@dataclass(frozen=True)
class Report:
    cases: list[Case] = field(default_factory=list)
    unloaded: list[Unloaded] = field(default_factory=list)
    planted: list[Case] = field(default_factory=list)
    selection: Selection | None = None
    unfinished: str | None = None
    """Why some tests were never reached, as a clause."""
    started: bool = True
    """False where the runner itself did not come up."""
    interruptions: int = 0
    seconds: float = 0

    @cached_property
    def by_function(self) -> dict[str, list[Case]]:
        grouped: dict[str, list[Case]] = {}
        for case in self.cases:
            grouped.setdefault(case.function, []).append(case)
        return grouped

    @cached_property
    def broken(self) -> list[Unloaded]:
        return [entry for entry in self.unloaded if entry.status == "unloadable"]

    @cached_property
    def _unloaded_at(self) -> dict[str, Unloaded]:
        return {entry.path: entry for entry in self.unloaded}

    def obstacle(self, file: str) -> Unloaded | None:
        """What kept this file's tests from being listed."""
        return next((self._unloaded_at[path] for path in lineage(file) if path in self._unloaded_at), None)


@dataclass(frozen=True)
class Reach:
    """Whether some tests execute the lines of a fix."""

    executed: bool | None
    """None where there is nothing to measure."""
    lines: tuple[str, ...] = ()
    """The lines that would count, as `path:number`."""
    unmeasured: tuple[str, ...] = ()
    """Files of the fix in which the runner cannot see what runs."""


class Runner(Protocol):
    """One repository's tests, as they are laid out at the base commit."""

    identity: str
    """Changes whenever a stored report may no longer be what a new run would give."""

    def is_test_side(self, path: str) -> bool:
        """Tests, fixtures, helpers and the runner's own files, whether or not the path exists."""

    def reconfigures(self, change: Change) -> bool:
        """Whether the change alters the runner's settings in a file that holds other things too."""

    def is_test_file(self, path: str) -> bool:
        """Whether the path holds tests of its own, rather than something that other files' tests use."""

    def declared(self, tree: str, path: str) -> list[str]:
        """The names of the tests written in a file or under a folder, read without running anything."""

    def file_of(self, test: str) -> str:
        """The file that a test's id names."""

    def instructions(self) -> str: ...

    def command(self, cases: Sequence[Case]) -> str:
        """A shell command that runs these tests in a checkout."""

    def run(self, sandbox: Sandbox, request: Request) -> Report:
        """Run tests in a fresh sandbox. A crash or a hang fails its own test, and the rest still run."""

    def reach(self, sandbox: Sandbox, fix: Sequence[Change], cases: Sequence[Case]) -> Reach:
        """Run these tests in a fresh sandbox, to see whether they execute the fix."""
