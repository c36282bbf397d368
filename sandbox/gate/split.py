"""A patch as its test side and its fix."""

from dataclasses import dataclass

from sandbox.repository import Change, Repository
from sandbox.runners.interface import Runner


@dataclass(frozen=True)
class Split:
    whole: str
    """The tree of base + whole patch."""
    tests: str
    """The tree of base + test side."""
    fix: str
    """The tree of base + fix."""
    test_changes: list[Change]
    fix_changes: list[Change]
    test_files: list[str]
    """The changed files that hold tests of their own."""

    @property
    def changes_support(self) -> bool:
        """Whether the test side changes data, helpers or settings, on which a test anywhere may depend."""
        return len(self.test_files) < len(self.test_changes)


def split_patch(repository: Repository, base: str, tree: str, runner: Runner) -> Split:
    tests: list[Change] = []
    fix: list[Change] = []
    for change in repository.changes(base, tree):
        (tests if runner.is_test_side(change.path) or runner.reconfigures(change) else fix).append(change)
    return Split(
        whole=tree,
        tests=repository.overlay(base, {change.path: change.new for change in tests}),
        fix=repository.overlay(base, {change.path: change.new for change in fix}),
        test_changes=tests,
        fix_changes=fix,
        test_files=[change.path for change in tests if runner.is_test_file(change.path)],
    )
