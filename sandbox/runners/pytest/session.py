"""One run of pytest in a sandbox, started again after each crash or hang until every test has a result."""

import json
import re
import secrets
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files

from sandbox.backends.interface import MIB, REPO, Result, Sandbox
from sandbox.config import TestsConfig
from sandbox.runners.interface import Case, Report, Request, Selection, Unloaded
from sandbox.runners.pytest.events import Attempt, details, message, read_attempt
from sandbox.runners.pytest.inside.watchdog import STALLED

DEFAULT_COMMAND = "python -m pytest"
_MIN_LOAD_TIMEOUT = 30
_MAX_REPORT = 128 * MIB
_STACK_SIGNAL = 41  # A real-time signal, which tests are unlikely to use.


def program(name: str) -> bytes:
    return files("sandbox.runners.pytest.inside").joinpath(f"{name}.py").read_bytes()


class Session:
    def __init__(
        self, sandbox: Sandbox, config: TestsConfig, request: Request, ids: Sequence[str] = ()
    ) -> None:
        """`ids` narrows the selected functions to these cases."""
        self._sandbox, self._config, self._request, self._ids = sandbox, config, request, ids
        # A name that no file in the repository can shadow.
        self._plugin = f"gate_{secrets.token_hex(6)}"
        self._folder = f"/tmp/{self._plugin}"
        self._load_timeout = max(config.test_timeout, _MIN_LOAD_TIMEOUT)
        self._cases: list[Case] = []
        self._planted: list[Case] = []
        self._unloaded: dict[str, Unloaded] = {}
        self._avoid: list[str] = []
        self._plant = request.selection is None
        self._started = False
        self._interruptions = 0

    def run(self) -> Report:
        began = time.monotonic()
        self._sandbox.write(f"{self._folder}/{self._plugin}.py", program("plugin"))
        self._sandbox.write(f"{self._folder}/bin/watchdog.py", program("watchdog"))
        unfinished = self._run_to_end(began + self._config.suite_timeout)
        return Report(
            cases=_distinct(self._cases),
            unloaded=list(self._unloaded.values()),
            planted=self._planted,
            selection=self._request.selection,
            unfinished=unfinished,
            started=self._started,
            interruptions=self._interruptions,
            seconds=time.monotonic() - began,
        )

    def _run_to_end(self, deadline: float) -> str | None:
        while (left := deadline - time.monotonic()) > 0:
            result = self._launch(left)
            attempt = read_attempt(self._read("report", _MAX_REPORT))
            self._started |= attempt.started
            self._unloaded |= {entry.path: entry for entry in attempt.unloaded}
            if result.timed_out:
                self._cases += attempt.cases[: -1 if attempt.busy == "test" else None]
                break
            if attempt.collected is None:
                if not self._blame_file(attempt, result):
                    return "pytest could not be started again after a crash" if self._cases else None
            elif self._record(attempt, result):
                return None
            elif not attempt.cases:
                return f"pytest {self._ending(result, self._config.test_timeout)} without running its tests"
            if self._request.patience is not None and self._interruptions > self._request.patience:
                return f"it was stopped after {self._interruptions} crashes and hangs"
        return f"it took longer than `suite_timeout`, {self._config.suite_timeout:g} s"

    def _launch(self, timeout: float) -> Result:
        selection = self._request.selection or Selection()
        job = {
            "command": (self._config.command or DEFAULT_COMMAND).strip(),
            "paths": self._config.paths,
            "root": REPO,
            "folder": self._folder,
            "plugin": self._plugin,
            "report": f"{self._folder}/report",
            "stack": f"{self._folder}/stack",
            "stack_signal": _STACK_SIGNAL,
            "test_timeout": self._config.test_timeout,
            "load_timeout": self._load_timeout,
            "everything": self._request.selection is None,
            "paths_wanted": sorted(selection.paths),
            "functions": sorted(selection.functions),
            "ids": list(self._ids),
            "list_only": self._request.list_only,
            "plant": self._plant and f"test_{secrets.token_hex(6)}",
            # Counted by function, because ids may differ in the next process.
            "done": Counter(case.function for case in self._cases),
            "avoid": self._avoid,
        }
        for name, content in {"job": json.dumps(job).encode(), "report": b"", "stack": b""}.items():
            self._sandbox.write(f"{self._folder}/{name}", content)
        return self._sandbox.run(
            f"python -S {self._folder}/bin/watchdog.py {self._folder}/job",
            timeout=timeout,
            env={"PYTHONHASHSEED": str(self._request.seed)},
            max_output=8000,
        )

    def _read(self, name: str, limit: int) -> bytes:
        try:
            return self._sandbox.read(f"{self._folder}/{name}", limit)
        except OSError:
            return b""

    def _blame_file(self, attempt: Attempt, result: Result) -> bool:
        """Record what stopped the collection, and say whether it can go on without that."""
        path = "" if attempt.loading in self._avoid else attempt.loading
        errors = re.findall(
            r"^(?:E +|ERROR: |\S+: error: |\S+: (?=No module))(\S.*)", result.output, re.MULTILINE
        )
        ending = f"pytest {self._ending(result, self._load_timeout)} while loading tests."
        line = message(errors[-1] if errors else ending)
        self._unloaded[path] = Unloaded(path, "unloadable", line, self._last_words(result))
        self._avoid.append(path)
        self._interruptions += 1
        return bool(path)

    def _record(self, attempt: Attempt, result: Result) -> bool:
        """Keep the results, and say whether they are the last."""
        self._cases += attempt.cases
        self._planted += attempt.planted
        if attempt.busy == "planted":
            self._plant = False  # The project's own hooks cannot cope with one.
        elif attempt.busy:
            self._interruptions += 1
            line = f"The test {self._ending(result, self._config.test_timeout)}."
            last = self._cases[-1]
            self._cases[-1] = replace(last, status="failed", message=line, details=self._last_words(result))
        return len(attempt.cases) >= (attempt.collected or 0)

    def _last_words(self, result: Result) -> str:
        stack = self._read("stack", MIB).decode(errors="replace").splitlines()
        own = [
            line
            for line in stack
            if not re.search(r"/(site-packages/(_?pytest|pluggy)/|runpy)|<frozen", line)
        ]
        return details("\n".join(own) or result.output)

    @staticmethod
    def _ending(result: Result, limit: float) -> str:
        if result.exit_code == STALLED:
            return f"timed out after {limit:g} s"
        if result.out_of_memory:
            return "ran out of memory"
        return f"ended the process with status {result.exit_code}"


def _distinct(cases: list[Case]) -> list[Case]:
    """Number the cases that share an id, so that none stands in for another."""
    seen: Counter[str] = Counter()
    found = []
    for case in cases:
        seen[case.id] += 1
        found.append(case if seen[case.id] == 1 else replace(case, id=f"{case.id} #{seen[case.id]}"))
    return found
