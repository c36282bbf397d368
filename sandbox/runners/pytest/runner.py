"""pytest behind the `Runner` interface."""

import hashlib
import posixpath
import shlex
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache

from sandbox.backends.interface import Sandbox
from sandbox.config import TestsConfig
from sandbox.repository import SUBMODULE, Change, Repository
from sandbox.runners.interface import Case, Reach, Report, Request, Selection, lineage
from sandbox.runners.pytest.layout import Layout, declared_tests
from sandbox.runners.pytest.probes import make_probes
from sandbox.runners.pytest.session import DEFAULT_COMMAND, Session, program
from sandbox.runners.pytest.settings import SHARED_FILES, parse_settings
from sandbox.text import printable

_MARK = "/tmp/.fix-executed"
_TRACING_SLOWDOWN = 5
_MAX_NAMED = 20


class PytestRunner:
    def __init__(self, repository: Repository, base: str, config: TestsConfig) -> None:
        self._repository, self._base, self._config = repository, base, config
        self._command = (config.command or DEFAULT_COMMAND).strip()
        self._entries = lru_cache(maxsize=2)(repository.entries)
        self.identity = hashlib.sha256(program("plugin") + program("watchdog")).hexdigest()

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self._repository, self._base, self._config.paths)

    def is_test_side(self, path: str) -> bool:
        return self._layout.is_test_side(path)

    def is_test_file(self, path: str) -> bool:
        return self._layout.is_test_file(path)

    def reconfigures(self, change: Change) -> bool:
        name = posixpath.basename(change.path)
        if name not in SHARED_FILES:
            return False
        if change.old and change.new and change.old.mode != change.new.mode:
            return True  # A link could lead to any settings.
        old, new = (
            parse_settings(name, b"".join(self._repository.blobs([entry.blob]))) if entry else None
            for entry in (change.old, change.new)
        )
        return old != new

    def declared(self, tree: str, path: str) -> list[str]:
        blobs = [
            entry.blob
            for file, entry in self._entries(tree).items()
            if file.startswith(path)
            and path in lineage(file)
            and entry.mode != SUBMODULE
            and self.is_test_file(file)
        ]
        return [name for source in self._repository.blobs(blobs) for name in declared_tests(source)]

    def file_of(self, test: str) -> str:
        return posixpath.normpath(test.partition("::")[0])

    def instructions(self) -> str:
        modules = self._layout.test_modules
        folders = Counter(posixpath.dirname(module) or "." for module in modules)
        example = max(
            modules,
            key=lambda module: folders[posixpath.dirname(module) or "."],
            default="tests/test_example.py",
        )
        listed = ", ".join(f"{folder}/" for folder, _ in folders.most_common(5))
        where = (
            f"Most tests are in {listed}" if modules else "There are no tests yet; put the first in tests/"
        )
        return printable(
            f"Run one test with: {self._command} {shlex.quote(example + '::test_name')}\n"
            f"{where}, in files named {' or '.join(self._layout.patterns)}.\n"
            f"A test that takes more than {self._config.test_timeout:g} s fails."
        )

    def command(self, cases: Sequence[Case]) -> str:
        targets = dict.fromkeys(case.function for case in cases)
        if len(targets) > _MAX_NAMED:
            targets = dict.fromkeys(case.file for case in cases)
        return f"{self._command} {shlex.join(f'./{each}' if each[:1] in '-@' else each for each in targets)}"

    def run(self, sandbox: Sandbox, request: Request) -> Report:
        return Session(sandbox, self._config, request).run()

    def reach(self, sandbox: Sandbox, fix: Sequence[Change], cases: Sequence[Case]) -> Reach:
        probes = make_probes(self._repository, fix, _MARK)
        if not probes.files:
            return Reach(None, unmeasured=probes.unmeasured)
        for path, content in probes.files.items():
            sandbox.write(path, content)
        config = self._config.model_copy(
            update={"test_timeout": self._config.test_timeout * _TRACING_SLOWDOWN}
        )
        Session(sandbox, config, Request(Selection.of(cases)), [case.id for case in cases]).run()
        return Reach(sandbox.run(f"test -e {_MARK}", timeout=60).ok, probes.lines, probes.unmeasured)
