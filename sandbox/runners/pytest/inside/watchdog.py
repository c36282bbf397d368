"""Starts pytest, and kills it when its report falls silent.

It is a process of its own because a test can block signals, hold the interpreter's lock or cancel timers.
"""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

STALLED = 124


def start(job: Any) -> Any:
    # `paths` may name a folder that only the patch creates.
    paths = [shlex.quote(path) for path in job["paths"] if Path(path).exists()]
    env = dict(os.environ, AGENT_FIX_JOB=sys.argv[1])
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [env.get("PYTHONPATH"), job["folder"]]))
    env["PYTEST_PLUGINS"] = ",".join(filter(None, [env.get("PYTEST_PLUGINS"), job["plugin"]]))
    command = " ".join([job["command"], *paths])
    return subprocess.Popen(["bash", "-c", command], env=env, start_new_session=True)


def watch(process: Any, report: Any, job: Any) -> int:
    limit, heard = job["load_timeout"], time.monotonic()
    while process.poll() is None:
        time.sleep(0.02)
        news = report.read()
        if b'\n["finished"]' in news:
            return 0  # What is left is summaries, and threads that may never end.
        if b'\n["collected"' in news:
            limit = job["test_timeout"]
        if news:
            heard = time.monotonic()
        elif time.monotonic() - heard > limit:
            send(process, job["stack_signal"])
            time.sleep(0.2)
            return STALLED
    status = int(process.returncode)
    return 128 - status if status < 0 else 1 if status == STALLED else status


def send(process: Any, number: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(process.pid, number)


def main() -> int:
    job = json.loads(Path(sys.argv[1]).read_bytes().decode())
    Path(job["report"]).touch()
    with Path(job["report"]).open("rb", buffering=0) as report:
        process = start(job)
        status = watch(process, report, job)
    send(process, signal.SIGKILL)
    process.wait()
    return status


if __name__ == "__main__":
    sys.exit(main())
