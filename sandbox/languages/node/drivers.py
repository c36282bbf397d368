"""One run of Jest or Vitest, with the gate's reporter, and what every JavaScript driver shares."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar

from sandbox.backends.interface import Sandbox
from sandbox.languages.node.scripts import Invocation
from sandbox.suite.driver import Attempt, Driver, NotStarted
from sandbox.suite.events import read_events
from sandbox.suite.runner import Case, Request, Runner
from sandbox.suite.watch import Signs, program

# A table's titles hold its values, and now and then a time or a random id.
VALUE = re.compile(r"\b[0-9a-f]{8}(?:-?[0-9a-f]{4,})*\b|\d+")
_SPECIAL = re.compile(r"[\\^$.*+?()[\]{}|/]")


def function_of(test: str) -> str:
    file, _, titles = test.partition("::")
    return f"{file}::{VALUE.sub('#', titles)}"


class JavaScriptDriver(Driver):
    signs = Signs(load_timeout=120)
    together = True
    picks = False
    programs: ClassVar[tuple[str, ...]]
    """Those of `inside/` that it needs beside the report."""

    def __init__(
        self, runner: Runner, sandbox: Sandbox, tree: str, request: Request, invocation: Invocation
    ) -> None:
        super().__init__(runner, sandbox, tree, request)
        # Probes are loaded through this variable.
        self.command = invocation.command.replace("NODE_OPTIONS=", 'NODE_OPTIONS="$NODE_OPTIONS "')
        self.patterns = invocation.patterns
        for name in ("events.cjs", *self.programs):
            self.watch.write(name, program(__package__, f"inside/{name}"))

    def plant(self, units: list[str]) -> None:
        for unit in filter(self.runner.takes_plant, units):
            if self.runner.is_test_side(unit) and unit in self.runner.entries(self.tree):
                source = self.sandbox.read(unit)
                planted = f"\n// @ts-ignore\n;{self.failing_test(unit, source)}\n"
                self.sandbox.write(unit, source + planted.encode())

    def failing_test(self, unit: str, source: bytes) -> str:
        return f'test("{self.planted_name}", () => {{ expect(1).toBe(2); }});'

    def read(self, script: str, units: list[str]) -> Attempt:
        result = self.watch.run(script)
        attempt = read_events(self.watch.read(), result, function_of)
        attempt.complete &= attempt.done >= attempt.begun and attempt.done >= set(units)
        return attempt

    def _arguments(self, units: list[str], only: list[Case] | None) -> str:
        files = self.patterns if self.is_everything(units) else [f"./{unit}" for unit in units]
        if only is None:
            return shlex.join(files)
        return shlex.join([f"--testNamePattern={title_pattern(only)}", *files])


class JestDriver(JavaScriptDriver):
    signs = replace(JavaScriptDriver.signs, tested=r'\n\["left"')
    programs = ("jest_reporter.cjs",)
    _OPTIONS = (
        "--ci --runInBand --bail=0 --coverage=false --watchAll=false --watchman=false --passWithNoTests"
    )

    def units(self) -> list[str]:
        report = self.watch.report
        listing = f"{self.command} {self._OPTIONS} --listTests {shlex.join(self.patterns)}"
        result = self.watch.run(f"pwd >{report}; {listing} >>{report}")
        if not result.ok:
            raise NotStarted(result)
        root, *lines = self.watch.read().decode(errors="replace").splitlines()
        return sorted({posixpath.relpath(line, root) for line in lines if line.startswith("/")})

    def launch(self, units: list[str], only: list[Case] | None) -> Attempt:
        by_path = "" if self.is_everything(units) else "--runTestsByPath"
        options = f"--reporters={self.watch.folder}/jest_reporter.cjs {self._OPTIONS} {by_path}"
        return self.read(f"{self.command} {options} {self._arguments(units, only)}", units)


class VitestDriver(JavaScriptDriver):
    exact = False
    programs = ()

    def units(self) -> list[str]:
        # Vite loads nothing from outside the project.
        self.sandbox.write(self._reporter, program(__package__, "inside/vitest_reporter.mjs"))
        attempt = self.read(f"export AGENT_FIX_LIST=1\n{self._script()} {shlex.join(self.patterns)}", [])
        if not attempt.result.ok:
            raise NotStarted(attempt.result)
        return sorted(attempt.begun)

    def launch(self, units: list[str], only: list[Case] | None) -> Attempt:
        return self.read(f"{self._script()} {self._arguments(units, only)}", units)

    @property
    def _reporter(self) -> str:
        return f"node_modules/.{self.watch.name}/reporter.mjs"

    def _script(self) -> str:
        # It would start a worker for each of the host's cores, whatever the sandbox's share of them.
        workers = (f"VITEST_MAX_{kind}=1 VITEST_MIN_{kind}=1" for kind in ("THREADS", "FORKS", "WORKERS"))
        return (
            f"export AGENT_FIX_EVENTS={self.watch.folder}/events.cjs {' '.join(workers)}\n"
            f'{self.command} --reporter="$PWD"/{self._reporter} '
            "--no-coverage --passWithNoTests"
        )

    def failing_test(self, unit: str, source: bytes) -> str:
        return imported_failing_test(self.planted_name, "vitest")


def imported_failing_test(name: str, module: str) -> str:
    return (
        f'import * as {name} from "{module}"; {name}.test("{name}", () => {{ {name}.expect(1).toBe(2); }});'
    )


def title_pattern(cases: Iterable[Case]) -> str:
    """Runners join titles in different ways, and some put a project's name first."""
    titles = (re.sub(r"^\[[^]]*\] > ", "", case.id.partition("::")[2]) for case in cases)
    wanted = "|".join("(?: > | )".join(map(escaped, title.split(" > "))) for title in titles)
    return f"^(?:.* )?(?:{wanted or '(?!)'})$"


def escaped(title: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", title)
