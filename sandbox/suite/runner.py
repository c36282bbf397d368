"""What the gate needs from a test runner, and the records that a run leaves."""

import posixpath
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import ClassVar, Literal, NamedTuple

from sandbox.backends.interface import Sandbox
from sandbox.common.text import Progress, silent
from sandbox.config import TestsConfig
from sandbox.git.repository import SUBMODULE, Change, Entry, Repository

Status = Literal["passed", "skipped", "xfailed", "failed", "unloadable", "missing"]
"""A crash or a hang is `failed`. The last two describe a test that a report does not hold."""


@dataclass(frozen=True, slots=True)
class Case:
    """One test's outcome. Every text comes from the sandbox."""

    id: str
    function: str
    """What all cases of one test function share: usually the start of the id."""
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
        return (case.file, case.function) in self.functions or self.holds(case.file)

    def holds(self, path: str) -> bool:
        """Whether every test under the path is selected."""
        return not self.paths.isdisjoint(lineage(path))

    def touches(self, path: str) -> bool:
        """Whether any test under the path may be."""
        return path in self._above or self.holds(path)

    @cached_property
    def _above(self) -> set[str]:
        return {
            path for each in (*self.paths, *(file for file, _ in self.functions)) for path in lineage(each)
        }


class Sides(NamedTuple):
    """A changed file as it is on base + test side, and on base + fix."""

    tests: Entry | None
    fix: Entry | None

    @classmethod
    def of(cls, change: Change, *, is_test_side: bool) -> "Sides":
        """For a file that falls wholly on one side."""
        return cls(change.new, change.old) if is_test_side else cls(change.old, change.new)


@dataclass(frozen=True)
class Request:
    selection: Selection | None = None
    """None is the whole suite, with failing tests planted in it."""
    seed: int = 1
    """Runs with one seed have the same collection and order."""
    patience: int | None = None
    """Give up after this many crashes and hangs."""
    list_only: bool = False
    """Only the ids matter, so a runner that can may report every test as skipped."""
    scope: Selection | None = None
    """What stands for the whole suite, if not all of it."""
    ids: frozenset[str] = frozenset()
    """Narrows the selected functions to these cases, where the runner can."""
    timeout: float | None = None
    """In place of `suite_timeout`."""
    slowdown: float = 1
    """How many times longer than usual a test may take."""
    await_exit: bool = False
    """Wait for the runner's process to end by itself, and report it if it does not."""
    until: frozenset[str] = frozenset()
    """Files in the sandbox. Once they all exist, the rest of the run is of no interest."""
    progress: Progress = silent

    @property
    def wanted(self) -> Selection | None:
        """What is to run. None is everything."""
        return self.scope if self.selection is None else self.selection


@dataclass(frozen=True)
class Report:
    cases: list[Case] = field(default_factory=list)
    unloaded: list[Unloaded] = field(default_factory=list)
    planted: list[Case] = field(default_factory=list)
    plants: int = 1
    """How many runners planted failing tests. Each plant's `file` is the folder of its runner."""
    selection: Selection | None = None
    unfinished: str | None = None
    """Why some tests were never reached, as a clause."""
    started: bool = True
    """False where the runner itself did not come up."""
    lingered: bool = False
    """Every test had its result, and the runner's process would not end. Known only with `await_exit`."""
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


class Runner(ABC):
    """One project's tests, as they are laid out at the base commit. Paths start at the project's folder."""

    name: ClassVar[str]
    started_by: ClassVar[str] = "(?!)"
    """A regular expression for the commands that start it."""
    languages: ClassVar[tuple[str, ...]] = ()
    """Those in which the gate can see which lines its tests execute."""
    plants: ClassVar[bool] = True
    """Whether failing tests can be planted in its suite."""

    def __init__(self, repository: Repository, base: str, config: TestsConfig) -> None:
        self.repository, self.base, self.config = repository, base, config
        self.entries = lru_cache(maxsize=4)(repository.entries)

    def takes_plant(self, path: str) -> bool:
        """Whether a test that is planted in this file would run."""
        return self.plants

    @abstractmethod
    def is_test_side(self, path: str) -> bool:
        """Tests, fixtures, helpers and the runner's own files, whether or not the path exists."""

    @abstractmethod
    def is_test_file(self, path: str) -> bool:
        """Whether the path may hold tests of its own, rather than something that other files' tests use."""

    def divide(self, change: Change, tree: str) -> Sides:
        """For a file that its path does not put on the test side. `tree` has the whole patch."""
        return Sides.of(change, is_test_side=False)

    @abstractmethod
    def declared(self, source: bytes) -> list[str]:
        """The names of the tests written in a test file, read without running anything."""

    def file_of(self, test: str) -> str:
        """The file that a test's id names."""
        return posixpath.normpath(test.partition("::")[0])

    @abstractmethod
    def instructions(self) -> str:
        """A few lines that tell an agent how to run one test, and where tests live."""

    @abstractmethod
    def command(self, cases: Sequence[Case]) -> str:
        """A shell command that runs these tests in a checkout."""

    @abstractmethod
    def run(self, sandbox: Sandbox, tree: str, request: Request) -> Report:
        """Run tests in a fresh sandbox that holds this tree. A crash or a hang fails its own test."""

    def test_files(self, tree: str) -> list[str]:
        return [
            path
            for path, entry in self.entries(tree).items()
            if entry.mode != SUBMODULE and self.is_test_file(path)
        ]

    def where(self, fallback: str) -> tuple[str, str]:
        """A typical test file, and the start of a sentence about where such files are."""
        files = self.test_files(self.base)
        folders = Counter(posixpath.dirname(path) or "." for path in files)
        if not files:
            return fallback, f"There are no tests yet; put the first in {posixpath.dirname(fallback) or '.'}/"
        typical = max(files, key=lambda path: folders[posixpath.dirname(path) or "."])
        common = [
            f"{folder}/" for folder, size in folders.most_common(5) if size * 5 > folders.most_common(1)[0][1]
        ]
        return typical, f"Most tests are in {', '.join(common)}"
