"""Running a test runner's process under the watchdog, in a folder of the gate's own."""

import json
import re
import secrets
import time
from dataclasses import asdict, dataclass, replace
from importlib.resources import files

from sandbox.backends.interface import MIB, Result, Sandbox
from sandbox.common.text import count
from sandbox.config import TestsConfig
from sandbox.suite.runner import Request
from sandbox.suite.watchdog import BUSY, ENOUGH, LINGERED, STALLED

_MAX_REPORT = 128 * MIB
GRACE = 20
"""Seconds in which a runner must exit after its last test."""
PAUSE = 15
"""Seconds between two lines of progress."""


def program(package: str, name: str) -> bytes:
    """A file to be copied into a sandbox. One in Python must run on 3.6, with nothing installed."""
    return files(package).joinpath(name).read_bytes()


class GaveUp(Exception):
    """The run ends with tests that were never reached. The message says why, as a clause."""


@dataclass(frozen=True)
class Signs:
    """What the watchdog looks for in a report, as regular expressions."""

    progress: str = "."
    testing: str = r'\n\["collected"'
    """From here on, `test_timeout` applies."""
    finished: str = r'\n\["finished"\]'
    tested: str = r'\n\["result"'
    """Occurs once for each test that has ended."""
    stack_signal: int = 0
    """Sent before a stalled process is killed, to make it say where it stood."""
    load_timeout: float = 30
    """The least time allowed before `testing` is seen."""


class Watch:
    def __init__(self, sandbox: Sandbox, config: TestsConfig, request: Request, signs: Signs) -> None:
        self.name = f"gate_{secrets.token_hex(6)}"
        """One that no file in the repository can shadow."""
        self.folder = f"/tmp/{self.name}"
        self.report = f"{self.folder}/report"
        self.test_timeout = config.test_timeout * request.slowdown
        self.load_timeout = max(self.test_timeout, signs.load_timeout)
        self.interruptions = 0
        self.lingered = False
        self._sandbox = sandbox
        self._request = request
        self._signs = signs
        self._tested = 0
        self._limit = request.timeout or config.suite_timeout
        self._began = self._spoke = time.monotonic()
        self.write("bin/watchdog.py", program(__package__, "watchdog.py"))

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def write(self, name: str, content: bytes) -> str:
        self._sandbox.write(f"{self.folder}/{name}", content)
        return f"{self.folder}/{name}"

    def read(self, name: str = "report") -> bytes:
        try:
            return self._sandbox.read(f"{self.folder}/{name}", _MAX_REPORT)
        except OSError:
            return b""

    def run(self, script: str) -> Result:
        """Run a bash script with an empty report. If time runs out, `check` will say so."""
        job = asdict(self._signs) | {
            "script": self.write("script", script.encode(errors="surrogateescape")),
            "report": self.write("report", b""),
            "test_timeout": self.test_timeout,
            "load_timeout": self.load_timeout,
            "ending": self.write("ending", b""),
            "grace": GRACE if self._request.await_exit else 0,
            "pause": PAUSE,
            "until": sorted(self._request.until),
        }
        self.write("watch", json.dumps(job).encode())
        result = self._watchdog("start")
        while result.exit_code == BUSY:
            self._say(self._tested + self._tests_in_report())
            result = self._watchdog("wait")
        if result.exit_code == ENOUGH:
            raise GaveUp("it had shown all that was asked")
        self._tested += self._tests_in_report()
        if time.monotonic() - self._spoke >= PAUSE:
            self._say(self._tested)
        if result.exit_code == LINGERED:
            self.lingered = True
            return replace(result, exit_code=0)
        return result

    def _watchdog(self, action: str) -> Result:
        return self._sandbox.run(
            f"python3 -IS {self.folder}/bin/watchdog.py {action} {self.folder}/watch",
            timeout=max(self._limit - self.seconds, 0.01),
            env={"PYTHONHASHSEED": str(self._request.seed)},
            max_output=10_000,
        )

    def _tests_in_report(self) -> int:
        return len(re.findall(self._signs.tested.encode(), self.read()))

    def _say(self, tested: int) -> None:
        self._spoke = time.monotonic()
        state = f"{count(tested, 'test')} done" if tested else "Still loading the tests"
        self._request.progress(f"{state}, after {self.seconds:.0f} s")

    def check(self, result: Result) -> None:
        """Raise `GaveUp` unless the runner may be started again."""
        if result.timed_out or self.seconds >= self._limit:
            raise GaveUp(f"it took longer than `suite_timeout`, {self._limit:g} s")
        if self._request.patience is not None and self.interruptions > self._request.patience:
            raise GaveUp(f"it was stopped after {self.interruptions} crashes and hangs")

    def ending(self, result: Result, *, loading: bool = False) -> str:
        if result.exit_code == STALLED:
            return f"timed out after {self.load_timeout if loading else self.test_timeout:g} s"
        if result.out_of_memory:
            return "ran out of memory"
        return f"ended the process with status {result.exit_code}"
