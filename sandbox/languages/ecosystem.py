"""What set-up needs to know of one language: its projects, its tools' commands and its complaints."""

import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import ClassVar

from sandbox.config import RunnerName, TestsConfig
from sandbox.environment.changes import Changes
from sandbox.environment.declared.shell import Command, Purpose
from sandbox.environment.files import Files
from sandbox.environment.recipe import NotRun
from sandbox.environment.setup import Installer, Subject

_TESTLIKE = re.compile(r"(^|[/_.-])(tests?|specs?)[/_.]", re.IGNORECASE)
_SAMPLE = re.compile(
    r"(^|/)(_*(examples?|samples?|demos?|fixtures?|templates?|benchmarks?|playgrounds?)_*"
    r"|test_?data|_?vendor(ed)?|third[-_]party|node_modules|site-packages|\.[^/]+|[^/]*\{\{[^/]*)/"
)


@dataclass(frozen=True)
class Found:
    """A suite, with the command that showed it."""

    command: Command
    tests: TestsConfig
    packages: tuple[str, ...] = ()
    steps: tuple[Command, ...] = ()
    """Builds that it may need, and that no command before it names."""


@dataclass(frozen=True)
class Checks:
    """Commands for the settings `format`, `lint` and `[checks]`, to be run in the project's folder."""

    format: list[str] = field(default_factory=list)
    lint: list[str] = field(default_factory=list)
    types: dict[str, str] = field(default_factory=dict)


class Ecosystem(ABC):
    """Paths and folders start at the repository's root."""

    title: ClassVar[str]
    manifests: ClassVar[tuple[str, ...]]
    sources: ClassVar[str]
    """A pattern for the paths of its source files."""
    runners: ClassVar[tuple[RunnerName, ...]]
    needs_manifest: ClassVar[bool] = True
    often_embedded: ClassVar[bool] = False
    """Its code is often a part of another language's project, and tested through that."""
    offline: ClassVar[Mapping[str, str]] = {}
    """Variables that make its tools give up at once without a network."""
    missing_variable: ClassVar[tuple[str, ...]] = ()
    """Patterns for its complaints about an unset variable, with the name as their group."""
    missing_module: ClassVar[str] = ""
    module_advice: ClassVar[str] = ""
    """A pattern for its complaint about a module that is not installed, and the settings that help."""

    @abstractmethod
    def installer(self, subject: Subject) -> Installer: ...

    @abstractmethod
    def purpose(self, command: Command) -> Purpose | None:
        """None for a program that is not this language's."""

    @abstractmethod
    def usual_commands(self, files: Files, folder: str) -> list[str]:
        """What a developer would type to run a project's tests, likeliest first."""

    def inside(self, command: Command, files: Files) -> list[Command] | None:
        """What a wrapper or a task runner of this language would run. None for any other program."""
        return None

    def suites(self, files: Files, commands: Sequence[Command]) -> Iterator[Found | NotRun]:
        """Those that these test commands run. All start in one folder."""
        yield Found(commands[0], TestsConfig(runner=self.runners[0]))

    def root(self, files: Files, folder: str) -> str:
        """Where the dependencies of this folder's tests are installed."""
        return self.nearest_project(files, folder)

    def covers(self, files: Files, outer: str, inner: str) -> bool:
        """Whether the suite of a folder also runs the tests of a project inside it."""
        return True

    def checks(self, files: Files, folder: str, commands: Sequence[Command]) -> Checks:
        """The linters and type checkers that the project uses, given the commands of its CI."""
        return Checks()

    def remedy(self, files: Files, output: str) -> Changes:
        """What the project's own files offer against the failures in this output."""
        return Changes()

    def test_files(self, paths: Iterable[str]) -> list[str]:
        """Those that look like tests. The runner has the last word."""
        return [path for path in filter(re.compile(self.sources).search, paths) if _TESTLIKE.search(path)]

    def own_tests(self, files: Files) -> list[str]:
        """Without those of examples, fixtures and vendored code."""
        in_sample = cache(lambda folder: is_sample(f"{folder}/"))
        return [path for path in self.test_files(files.entries) if not in_sample(path.rpartition("/")[0])]

    def tested_folders(self, files: Files) -> list[str]:
        """The projects that hold tests of their own, outermost first."""
        folders = {posixpath.dirname(path) for path in self.own_tests(files)}
        projects = {self.nearest_project(files, folder) for folder in folders}
        return sorted(each for each in projects if self.has_manifest(files, each) or not self.needs_manifest)

    def nearest_project(self, files: Files, folder: str) -> str:
        """A manifest among the tests belongs to a fixture, or only lists what they need."""
        while folder and (_TESTLIKE.search(f"{folder}/") or not self.has_manifest(files, folder)):
            folder = posixpath.dirname(folder)
        return folder

    def has_manifest(self, files: Files, folder: str) -> bool:
        return any(posixpath.join(folder, name) in files for name in self.manifests)


def is_sample(path: str) -> bool:
    return bool(_SAMPLE.search(path))


def holds(outer: str, inner: str) -> bool:
    """Whether a folder is the other, or one above it."""
    return not outer or f"{inner}/".startswith(f"{outer}/")
