"""pytest behind the `Runner` interface."""

import posixpath
import shlex
from collections.abc import Sequence
from functools import cached_property

from sandbox.backends.interface import Sandbox
from sandbox.git.repository import Change
from sandbox.languages.python.pytest.driver import PytestDriver
from sandbox.languages.python.pytest.layout import Layout, declared_tests
from sandbox.languages.python.pytest.settings import SHARED_FILES, parse_settings
from sandbox.suite.runner import Case, Report, Request, Runner, Sides

MAX_NAMED = 20


class PytestRunner(Runner):
    name = "pytest"
    started_by = r"pytest\b"
    languages = ("python",)

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self.repository, self.base, self.config.paths)

    @property
    def _command(self) -> str:
        return (self.config.command or "python -m pytest").strip()

    def is_test_side(self, path: str) -> bool:
        return self._layout.is_test_side(path)

    def is_test_file(self, path: str) -> bool:
        return self._layout.is_test_file(path)

    def divide(self, change: Change, tree: str) -> Sides:
        return Sides.of(change, is_test_side=self._reconfigures(change))

    def declared(self, source: bytes) -> list[str]:
        return declared_tests(source)

    def instructions(self) -> str:
        example, where = self.where("tests/test_example.py")
        return (
            f"Run one test with: {self._command} {shlex.quote(example + '::test_name')}\n"
            f"{where}, in files named {' or '.join(self._layout.patterns)}. "
            "A method's id is FILE::Class::test_name."
        )

    def command(self, cases: Sequence[Case]) -> str:
        targets = dict.fromkeys(case.function for case in cases)
        if len(targets) > MAX_NAMED:
            targets = dict.fromkeys(case.file for case in cases)
        return f"{self._command} {shlex.join(f'./{each}' if each[:1] in '-@' else each for each in targets)}"

    def run(self, sandbox: Sandbox, tree: str, request: Request) -> Report:
        layout = self._layout
        options = ["-o", f"python_files={' '.join(layout.patterns)}"] if layout.other_names else []
        return PytestDriver(self, sandbox, tree, request, self._command, options).run()

    def _reconfigures(self, change: Change) -> bool:
        """Whether the change alters pytest's settings in a file that holds other things too."""
        name = posixpath.basename(change.path)
        if name not in SHARED_FILES:
            return False
        if change.old and change.new and change.old.mode != change.new.mode:
            return True  # A link could lead to any settings.
        old, new = (
            parse_settings(name, self.repository.content(entry)) for entry in (change.old, change.new)
        )
        return old != new
