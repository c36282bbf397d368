"""Ranking test files by how likely a change is to affect them: by imports, names and history."""

import posixpath
import re
from collections import Counter
from functools import cached_property

from sandbox.git.repository import Repository
from sandbox.languages.names import subject
from sandbox.suite.runner import lineage
from sandbox.suite.split import Split
from sandbox.suite.targets import Targets

_HISTORY = 300
_WIDEST_COMMIT = 30
_DEFINITION = re.compile(
    r"(?m)^(?:@@.*@@|[ +-]).*?\b(?:def|class|function|func(?: \(.*?\))?|fn) ([A-Za-z]\w{3,})"
)


def changed_definitions(repository: Repository, split: Split) -> list[str]:
    """The names of the functions and classes around the fix's lines."""
    return sorted(set(_DEFINITION.findall(repository.readable_diff(split.tests, split.whole))))[:50]


class Affected:
    def __init__(self, repository: Repository, base: str, targets: Targets) -> None:
        self._repository, self._base, self._targets = repository, base, targets

    def rank(self, split: Split) -> list[str]:
        """The base's test files that have any tie to the patch, closest first. Its own are left out."""
        scores: dict[str, float] = dict.fromkeys(self._tests, 0)
        changed = [path for path in split.paths if path not in split.test_files or self._has_fix(split, path)]
        for signal in (
            self._imports(changed),
            self._names(changed),
            self._mentions(split),
            self._history(changed),
        ):
            for path in scores.keys() & signal.keys():
                scores[path] += signal[path]
        tied = (path for path, score in scores.items() if score and path not in split.test_files)
        return sorted(tied, key=lambda path: (-scores[path], path))

    def within(self, files: list[str], room: int) -> list[str]:
        """Each file in turn whose test functions still fit."""
        chosen = []
        for path in files:
            size = max(self._targets.size(path, self._targets.graph.sources.get(path, "").encode()), 1)
            if size <= room:
                chosen.append(path)
                room -= size
        return chosen

    @staticmethod
    def _has_fix(split: Split, path: str) -> bool:
        return any(change.path == path for change in split.fix_changes)

    @cached_property
    def _tests(self) -> list[str]:
        return self._targets.test_files(self._base)

    def _imports(self, changed: list[str]) -> dict[str, float]:
        """Less with each import between the test and the change."""
        found: dict[str, float] = {}
        ring, strength = set(changed), 2.0
        while ring:
            found |= dict.fromkeys(ring, strength)
            ring = {
                each for path in ring for each in self._targets.graph.importers.get(path, ())
            } - found.keys()
            strength /= 2 if strength == 2 else 3
        return found

    def _names(self, changed: list[str]) -> dict[str, float]:
        """Tests that are named after a changed file, or that lie nearest to changed data or helpers."""
        subjects = {subject(path) for path in changed}
        folders = {folder for test in self._tests for folder in lineage(test)}
        support = (path for path in changed if self._targets.is_test_side(path))
        homes = {next((folder for folder in lineage(path)[1:] if folder in folders), "") for path in support}
        return {
            test: (subject(test) in subjects)
            + 2 * (posixpath.dirname(test) in homes)
            + 0.1 * bool(homes.intersection(lineage(test)))
            for test in self._tests
        }

    def _mentions(self, split: Split) -> dict[str, float]:
        """Tests that name a definition around the changed lines. A name that many use says less."""
        found: dict[str, float] = {}
        for name in changed_definitions(self._repository, split):
            users = [test for test in self._tests if name in self._targets.graph.sources.get(test, "")]
            for test in users:
                found[test] = min(found.get(test, 0) + 2 / len(users) ** 0.5, 2)
        return found

    def _history(self, changed: list[str]) -> dict[str, float]:
        """Tests that changed together with these files before."""
        options = (
            f"-{_HISTORY}",
            "--no-merges",
            "--full-diff",
            "--name-only",
            "--no-renames",
            "-z",
            "--format=%x01",
        )
        log = self._repository.git("log", *options, self._base, "--", *changed[:200]) if changed else b""
        commits = (
            record.decode(errors="surrogateescape").strip("\0\n").split("\0") for record in log.split(b"\1")
        )
        tests = set(self._tests)
        together = Counter(
            path for paths in commits if len(paths) <= _WIDEST_COMMIT for path in paths if path in tests
        )
        most = max(together.values(), default=1)
        return {path: 2 * (times / most) ** 0.5 for path, times in together.items()}
