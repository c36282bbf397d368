"""Jest, Vitest, Mocha, `node --test` and Bun behind the `Runner` interface."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import ClassVar

from pathspec import GitIgnoreSpec

from sandbox.backends.interface import Sandbox
from sandbox.environment.files import Files, strings, table
from sandbox.git.repository import Change
from sandbox.languages.node.drivers import JestDriver, VitestDriver, title_pattern
from sandbox.languages.node.layout import SCRIPT, Layout, reconfigures
from sandbox.languages.node.mocha import MochaDriver
from sandbox.languages.node.per_file import BunDriver, NodeDriver
from sandbox.languages.node.scripts import Invocation, configured, invocations
from sandbox.suite.runner import Case, Report, Request, Runner, Sides, lineage

_DECLARED = re.compile(rb"""\b(?:it|test)(?:\.\w+(?:\([^()]*\))?)*\s*\(\s*(['"`])((?:(?!\1).){0,500})""")
_FOUND_BY_BUN = re.compile(r"[._](test|spec)\.[cm]?[jt]sx?$")
_INSTALLED = r"jest|vitest|(_|ts-)?mocha|tsx|react-scripts|craco|react-app-rewired|dotenvx?|env-cmd|cross-env"
_MAX_NAMED = 5


class _JavaScriptRunner(Runner):
    languages = ("node",)
    subcommand: ClassVar[str] = ""
    pattern_option: ClassVar[str] = "-t"

    @cached_property
    def _invocation(self) -> Invocation:
        if self.config.command:
            found = configured(self.name, self.config.command.strip())
        else:
            scripts = invocations(Files(self.repository, self.base).json("package.json"))
            found = next(
                (each for each in scripts if each.runner == self.name), Invocation(self.name, self.name)
            )
        # Without `--`, npm takes the options for its own.
        ending = "--" if re.match(r"(\w+=\S* )*npm (test|run) ?", found.command) else self.subcommand
        return (
            found
            if ending in found.command.split()
            else replace(found, command=f"{found.command} {ending}".strip())
        )

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self.repository, self.base, self._invocation.command)

    def is_test_side(self, path: str) -> bool:
        return self._layout.is_test_side(path)

    def is_test_file(self, path: str) -> bool:
        return self._layout.is_test_file(path)

    def divide(self, change: Change, tree: str) -> Sides:
        old, new = (self.repository.content(entry) for entry in (change.old, change.new))
        return Sides.of(change, is_test_side=reconfigures(posixpath.basename(change.path), old, new))

    def declared(self, source: bytes) -> list[str]:
        return [title.decode(errors="replace") for _, title in _DECLARED.findall(source)]

    def instructions(self) -> str:
        example, where = self.where("test/example.test.js")
        return f"Run one test with: {self.one_test(example)}\n{where}. A test's id is FILE::SUITE > TITLE."

    def one_test(self, example: str) -> str:
        return f"{self._invocation.command} {self.pattern_option} 'part of its title' {shlex.quote(example)}"

    def command(self, cases: Sequence[Case]) -> str:
        files = dict.fromkeys(f"./{case.file}" if case.file[:1] == "-" else case.file for case in cases)
        return f"{_in_checkout(self._invocation.command)} {shlex.join(files)}"


class JestRunner(_JavaScriptRunner):
    name = "jest"
    started_by = r"\bjest\b"

    def run(self, sandbox: Sandbox, tree: str, request: Request) -> Report:
        return JestDriver(self, sandbox, tree, request, self._invocation).run()


class VitestRunner(_JavaScriptRunner):
    name = "vitest"
    started_by = r"\bvitest\b"
    subcommand = "run"

    def takes_plant(self, path: str) -> bool:
        """Tests of types are only compiled."""
        return not re.search(r"-d\.[cm]?tsx?$", path)

    def run(self, sandbox: Sandbox, tree: str, request: Request) -> Report:
        return VitestDriver(self, sandbox, tree, request, self._invocation).run()


class MochaRunner(_JavaScriptRunner):
    """Files on its command line only add to those in its settings, so tests are chosen by title."""

    name = "mocha"
    started_by = r"\b_?mocha\b"

    @property
    def _whole(self) -> str:
        return (
            f"{self._invocation.command} {shlex.join(self.config.paths or self._invocation.patterns)}".strip()
        )

    def one_test(self, example: str) -> str:
        return f"{self._whole} -g 'part of its title'"

    def command(self, cases: Sequence[Case]) -> str:
        chosen = f"-g {shlex.quote(title_pattern(cases))}" if len(cases) <= _MAX_NAMED else ""
        return _in_checkout(f"{self._whole} {chosen}".strip())

    def run(self, sandbox: Sandbox, tree: str, request: Request) -> Report:
        return MochaDriver(self, sandbox, tree, request, self._invocation).run()


class NodeRunner(_JavaScriptRunner):
    name = "node"
    started_by = r"\b(node|tsx) .*--test\b"
    subcommand = "--test"
    pattern_option = "--test-name-pattern"

    def run(self, sandbox: Sandbox, tree: str, request: Request) -> Report:
        return NodeDriver(self, sandbox, tree, request, self._invocation, self._files(tree)).run()

    def _files(self, tree: str) -> list[str]:
        """Those that the script names, or else those that node looks for."""
        patterns = [
            each for pattern in self._invocation.patterns for each in _expanded(pattern.removeprefix("./"))
        ]
        if not patterns:
            return list(filter(self._layout.is_found_by_node, self.entries(tree)))
        named = GitIgnoreSpec.from_lines(f"/{pattern}" for pattern in patterns)
        return [path for path in self.entries(tree) if SCRIPT.search(path) and named.match_file(path)]


class BunRunner(_JavaScriptRunner):
    name = "bun"
    started_by = r"\bbun (-\S+ )*test\b"
    subcommand = "test"

    def run(self, sandbox: Sandbox, tree: str, request: Request) -> Report:
        return BunDriver(self, sandbox, tree, request, self._invocation, self._files(tree)).run()

    def _files(self, tree: str) -> list[str]:
        """Those named as tests under its root, whose paths hold one of the script's filters."""
        settings = table(Files(self.repository, tree).toml("bunfig.toml"), "test")
        root = posixpath.normpath(f"/{settings.get('root', '')}").strip("/")
        ignored = GitIgnoreSpec.from_lines([".*", "node_modules", *strings(settings, "pathIgnorePatterns")])
        filters = [
            f"*{each.removeprefix('./')}*"
            for pattern in self._invocation.patterns
            for each in _expanded(pattern)
        ]
        return [
            path
            for path in self.entries(tree)
            if _FOUND_BY_BUN.search(path) and root in lineage(path) and not ignored.match_file(path)
            if not filters or any(fnmatchcase(path, each.replace("**/", "*")) for each in filters)
        ]


def _in_checkout(command: str) -> str:
    """There the project's own programs are not on the PATH."""
    return re.sub(rf"^((?:\w+=\S* )*)(?=({_INSTALLED})\b)", r"\1npx ", command)


def _expanded(pattern: str) -> list[str]:
    braces = re.search(r"\{([^{}]*)\}", pattern)
    if not braces:
        return [pattern]
    return [
        each for choice in braces[1].split(",")[:8] for each in _expanded(pattern.replace(braces[0], choice))
    ]
