"""The layout of a JavaScript project's tests, which its three runners share."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

from pathspec import GitIgnoreSpec

from sandbox.backends.interface import Sandbox
from sandbox.environments.files import Files, parse_json, table
from sandbox.repository import Change
from sandbox.runners.interface import Case, Report, Request, Runner, Sides, lineage
from sandbox.runners.javascript.drivers import TEST_NAME, JestDriver, NodeDriver, VitestDriver
from sandbox.runners.javascript.scripts import Invocation, invocations

_SCRIPT = re.compile(r"(?<!\.d)\.[cm]?[jt]sx?$")
_ALWAYS_TESTS = re.compile(r"tests|__(tests?|mocks|snapshots|fixtures)__|testdata")
_MAYBE_TESTS = re.compile(r"test|specs?|e2e|integration")
_SUPPORT = re.compile(r"(?i)(^|/)_*(fixtures?|helpers?|utils?|mocks?|setup\w*|support|common)_*[/.]")
_SETTINGS = re.compile(
    r"(jest|vitest)[.-].*|setup-?tests?\..*|tests?[.-]setup\..*|.*\.snap(shot)?", re.IGNORECASE
)
_DECLARED = re.compile(rb"""\b(?:it|test)(?:\.\w+(?:\([^()]*\))?)*\s*\(\s*(['"`])((?:(?!\1).){0,500})""")


class _JavaScriptRunner(Runner):
    languages = ("javascript",)
    subcommand: ClassVar[str] = ""
    pattern_option: ClassVar[str] = "-t"

    @cached_property
    def invocation(self) -> Invocation:
        if self.config.command:
            return Invocation(self.name, self.config.command.strip())
        found = invocations(Files(self.repository, self.base).json("package.json"))
        return next((each for each in found if each.runner == self.name), Invocation(self.name, self.name))

    @property
    def _command(self) -> str:
        command = self.invocation.command
        return command if self.subcommand in command.split() else f"{command} {self.subcommand}".strip()

    @cached_property
    def _folders_with_tests(self) -> set[str]:
        return {
            folder for path in self.entries(self.base) if TEST_NAME.search(path) for folder in lineage(path)
        }

    def is_test_side(self, path: str) -> bool:
        named = path in re.split(r"[\s=']+(?:\./)?", self.invocation.command)
        return (
            named
            or self._among_tests(path)
            or bool(TEST_NAME.search(path) or _SETTINGS.fullmatch(posixpath.basename(path)))
        )

    def is_test_file(self, path: str) -> bool:
        if "node_modules" in path.split("/") or not _SCRIPT.search(path):
            return False
        return bool(TEST_NAME.search(path)) or (self._among_tests(path) and not _SUPPORT.search(path))

    def divide(self, change: Change) -> Sides:
        name = posixpath.basename(change.path)
        old, new = (self.repository.content(entry) for entry in (change.old, change.new))
        reconfigured = (name == "package.json" and _settings(old) != _settings(new)) or (
            name.startswith("vite.config.") and bool(re.search(rb"\btest\s*:", old + new))
        )
        return Sides(change.new, change.old) if reconfigured else super().divide(change)

    def declared(self, source: bytes) -> list[str]:
        return [title.decode(errors="replace") for _, title in _DECLARED.findall(source)]

    def instructions(self) -> str:
        example, where = self.where("test/example.test.js")
        command = f"{self._command} {self.pattern_option} 'part of its title' {shlex.quote(example)}"
        return f"Run one test with: {command}\n{where}. A test's id is FILE::SUITE > TITLE."

    def command(self, cases: Sequence[Case]) -> str:
        files = shlex.join(
            dict.fromkeys(f"./{case.file}" if case.file[:1] == "-" else case.file for case in cases)
        )
        # In a checkout, the project's own programs are not on the PATH.
        command = re.sub(r"^((?:\w+=\S* )*)(?=(jest|vitest|tsx|react-scripts)\b)", r"\1npx ", self._command)
        return f"{command} {files}"

    def _among_tests(self, path: str) -> bool:
        return any(
            _ALWAYS_TESTS.fullmatch(name := posixpath.basename(folder))
            or (_MAYBE_TESTS.fullmatch(name) and (folder == "test" or folder in self._folders_with_tests))
            for folder in lineage(path)[1:-1]
        )


class JestRunner(_JavaScriptRunner):
    name = "jest"

    def run(self, sandbox: Sandbox, tree: str, request: Request) -> Report:
        return JestDriver(self, sandbox, tree, request, self._command).run()


class VitestRunner(_JavaScriptRunner):
    name = "vitest"
    subcommand = "run"

    def run(self, sandbox: Sandbox, tree: str, request: Request) -> Report:
        return VitestDriver(self, sandbox, tree, request, self._command).run()


class NodeRunner(_JavaScriptRunner):
    name = "node"
    subcommand = "--test"
    pattern_option = "--test-name-pattern"

    def run(self, sandbox: Sandbox, tree: str, request: Request) -> Report:
        return NodeDriver(self, sandbox, tree, request, self._command, self._files(tree)).run()

    def _files(self, tree: str) -> list[str]:
        """Those that the script names, or else those that node looks for."""
        patterns = [
            each for pattern in self.invocation.patterns for each in _expanded(pattern.removeprefix("./"))
        ]
        if not patterns:
            return [
                path
                for path in self.test_files(tree)
                if ".spec." not in path and ("test" in path.split("/") or TEST_NAME.search(path))
            ]
        named = GitIgnoreSpec.from_lines(f"/{pattern}" for pattern in patterns)
        return [path for path in self.entries(tree) if _SCRIPT.search(path) and named.match_file(path)]


def _expanded(pattern: str) -> list[str]:
    braces = re.search(r"\{([^{}]*)\}", pattern)
    if not braces:
        return [pattern]
    return [
        each for choice in braces[1].split(",")[:8] for each in _expanded(pattern.replace(braces[0], choice))
    ]


def _settings(manifest: bytes) -> list[Any]:
    package = parse_json(manifest.decode(errors="replace"))
    tests = {name: line for name, line in table(package, "scripts").items() if "test" in name}
    return [package.get("jest"), package.get("vitest"), tests]
