"""One run of a script that hands its suite to unittest."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace

from sandbox.backends.interface import Result, Sandbox
from sandbox.runners.driver import Attempt, Driver
from sandbox.runners.events import read_events
from sandbox.runners.interface import Case, Request, Runner, Unloaded
from sandbox.runners.pytest.session import STACK_SIGNAL, last_words
from sandbox.runners.texts import json_lines, message
from sandbox.runners.watch import Signs, program


class UnittestDriver(Driver):
    # Django builds its databases before the first test.
    signs = Signs(stack_signal=STACK_SIGNAL, load_timeout=600)
    together = True

    def __init__(
        self,
        runner: Runner,
        sandbox: Sandbox,
        tree: str,
        request: Request,
        launcher: Callable[[list[str], bool], str],
        labels: Mapping[str, str],
    ) -> None:
        super().__init__(runner, sandbox, tree, request)
        self._launcher, self._labels = launcher, labels
        self._planting = False
        self._crash = ""
        self.watch.write("hook/sitecustomize.py", program("unittest_hook.py"))

    def units(self) -> list[str]:
        return list(self._labels)

    def plant(self, units: list[str]) -> None:
        self._planting = True

    def launch(self, units: list[str], only: list[Case] | None) -> Attempt:
        watch, labels = self.watch, [self._labels[unit] for unit in units]
        job = {
            "report": watch.report,
            "stack": watch.write("stack", b""),
            "stack_signal": STACK_SIGNAL,
            "files": units,
            "labels": labels,
            "only": None if only is None else [case.id for case in only],
            "plant": self._planting and self.planted_name,
        }
        result = watch.run(
            f'export AGENT_FIX_JOB={watch.write("job", json.dumps(job).encode())} AGENT_FIX_ROOT="$PWD"\n'
            f'export PYTHONPATH="{watch.folder}/hook${{PYTHONPATH:+:$PYTHONPATH}}"\n'
            + self._launcher(labels, self.is_everything(units))
        )
        report = watch.read()
        attempt = read_events(report, result)
        self._crash = next(
            (str(e[1]) for e in json_lines(report) if isinstance(e, list) and e[:1] == ["crashed"] and e[1:]),
            "",
        )
        # A module's tests are not always run in one stretch, so none is known to be done before the end.
        attempt.done = set()
        attempt.begun &= set(units)
        return attempt

    def obstacle(self, units: list[str], result: Result, line: str = "") -> list[Unloaded]:
        found = super().obstacle(units, result, self._crash)
        if self._crash or result.exit_code != 1 or self.is_everything(units):
            return found
        # The script declined the module, as one that its settings cannot run. The whole suite leaves it out.
        said = message(result.output.strip().rpartition("\n")[2])
        return [replace(entry, status="skipped", message=said) for entry in found]

    def last_words(self, result: Result) -> str:
        return last_words(self.watch, result)
