"""One run of pytest, with the gate's plugin."""

import re
import shlex

from sandbox.backends.interface import Result, Sandbox
from sandbox.languages.python.stacks import STACK_SIGNAL, last_words
from sandbox.suite.driver import Attempt
from sandbox.suite.events import read_events
from sandbox.suite.resuming import ResumingDriver
from sandbox.suite.runner import Case, Request, Runner, Unloaded
from sandbox.suite.watch import Signs, program

_ERROR = re.compile(
    r"^(?:E +(?=[\w.]+: )|ERROR: |INTERNALERROR> (?=\S+Error)|\S+: error: |\S+: (?=No module)"
    r"|(?=[\w.]+Error: ))(\S.*)",
    re.MULTILINE,
)
# `paths` may name a folder that only the patch creates.
_SCRIPT = """
export AGENT_FIX_JOB={job} AGENT_FIX_ROOT="$PWD"
export PYTHONPATH="${{PYTHONPATH:+$PYTHONPATH:}}{folder}"
export PYTEST_PLUGINS="${{PYTEST_PLUGINS:+$PYTEST_PLUGINS,}}{plugin}"
set -- {options}
for path in {paths}; do [ ! -e "$path" ] || set -- "$@" "$path"; done
{command} "$@"
"""


class PytestDriver(ResumingDriver):
    signs = Signs(stack_signal=STACK_SIGNAL)

    def __init__(
        self, runner: Runner, sandbox: Sandbox, tree: str, request: Request, command: str, options: list[str]
    ) -> None:
        super().__init__(runner, sandbox, tree, request)
        self._command = command
        self._options = options
        self.watch.write(f"{self.watch.name}.py", program(__package__, "plugin.py"))

    def launch(self, units: list[str], only: list[Case] | None) -> Attempt:
        watch = self.watch
        script = _SCRIPT.format(
            job=self.write_job(stack=watch.write("stack", b""), stack_signal=STACK_SIGNAL),
            folder=watch.folder,
            plugin=watch.name,
            options=shlex.join(self._options),
            paths=shlex.join(self.runner.config.paths),
            command=self._command,
        )
        result = watch.run(script)
        return read_events(watch.read(), result)

    def obstacle(self, units: list[str], result: Result, line: str = "") -> list[Unloaded]:
        starts = [error.start(1) for error in _ERROR.finditer(result.output)]
        said = re.sub(r"(?m)^E ", "", result.output[starts[-1] :]) if starts else ""
        return super().obstacle(units, result, said)

    def last_words(self, result: Result) -> str:
        return last_words(self.watch, result)
