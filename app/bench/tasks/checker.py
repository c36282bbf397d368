"""A script for the sandbox, never imported: it checks solution.py, and writes a token or the failure."""

import copy
import importlib
import json
import math
import subprocess
import sys
from pathlib import Path
from typing import Any


class Wrong(Exception):
    pass


def load() -> Any:
    sys.path.insert(0, str(Path.cwd()))
    return importlib.import_module("solution")


def statements(setup: str, tests: "list[str]") -> None:
    """Tests may use any name that the solution defines."""
    names = dict(vars(load()))
    exec(setup, names)
    for test in tests:
        try:
            exec(test, names)
        except Exception as error:  # noqa: BLE001 - it is reported
            raise Wrong(f"`{test[:300]}` raised {error!r}") from None


def calls(function: str, readings: "list[list[list[Any]]]", outputs: "list[Any]") -> None:
    """A reading gives the arguments of every test. All tests must pass under one and the same reading."""
    module = load()
    call = getattr(module, function, None) or getattr(module.Solution(), function)

    def failure(reading: "list[list[Any]]") -> str:
        for arguments, output in zip(reading, outputs):  # noqa: B905 - for Python before 3.10
            try:
                result = json.loads(json.dumps(call(*copy.deepcopy(arguments))))
            except Exception as error:  # noqa: BLE001 - it is reported
                return f"With the arguments {arguments!r:.200} it raised {error!r}"
            if not any(same(result, accepted) for accepted in output):
                return f"With the arguments {arguments!r:.200} it returned {result!r:.100}, not {output[0]!r}"
        return ""

    failures = []
    for reading in readings:
        failures.append(failure(reading))
        if not failures[-1]:
            return
    raise Wrong(failures[0])


def program(inputs: "list[str]", outputs: "list[str]") -> None:
    for given, wanted in zip(inputs, outputs):  # noqa: B905 - for Python before 3.10
        done = subprocess.run([sys.executable, "solution.py"], input=given.encode(), capture_output=True)
        printed = done.stdout.decode(errors="replace")
        if done.returncode:
            raise Wrong(f"On the input {given!r:.200} it ended with status {done.returncode}")
        if not same(words(printed), words(wanted)):
            raise Wrong(f"On the input {given!r:.200} it printed {printed!r:.100}, not {wanted!r}")


def words(text: str) -> "list[Any]":
    def value(word: str) -> Any:
        try:
            return int(word) if str(int(word)) == word else word
        except ValueError:
            return float(word) if word.lstrip("-").replace(".", "", 1).isdecimal() and "." in word else word

    return [value(word) for word in text.split()]


def same(result: Any, wanted: Any) -> bool:
    if isinstance(result, list) and isinstance(wanted, list):
        return len(result) == len(wanted) and all(map(same, result, wanted))
    if isinstance(wanted, float) and type(result) in (int, float):
        return math.isclose(result, wanted, rel_tol=1e-6, abs_tol=1e-6)
    return bool(result == wanted)


def main(job_file: str, verdict_file: str) -> None:
    job = json.loads(Path(job_file).read_text())
    Path(job_file).unlink()
    verdict = job.pop("token")
    try:
        globals()[job.pop("kind")](**job)
    except BaseException as error:  # noqa: BLE001 - an exit is a failure too
        verdict = (str(error) if isinstance(error, Wrong) else f"The solution raised {error!r}")[:500] + "."
    Path(verdict_file).write_bytes(verdict.encode(errors="replace"))


if __name__ == "__main__":
    main(*sys.argv[1:])
