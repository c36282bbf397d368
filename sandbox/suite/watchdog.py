"""Starts a test runner, and kills it when its report falls silent. It runs in the sandbox.

It is a process of its own because a test can block signals, hold the interpreter's lock or cancel timers.
`start` leaves it in the background and waits a while; `wait` waits again. Between the two the host can look
at the report.
"""

import contextlib
import fcntl
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

ENOUGH = 122
LINGERED = 123
STALLED = 124
BUSY = 125
KEPT_OUTPUT = 4000


def watch(process: Any, report: Any, job: Any) -> int:
    progress, testing, finished = (
        re.compile(job[key].encode()) for key in ("progress", "testing", "finished")
    )
    limit = job["load_timeout"]
    heard = time.monotonic()
    awaited = list(job["until"])
    while process.poll() is None:
        time.sleep(0.02)
        while awaited and Path(awaited[-1]).exists():
            awaited.pop()
        if job["until"] and not awaited:
            return ENOUGH
        news = report.read()
        if finished.search(news):
            return await_exit(process, job["grace"])
        if testing.search(news):
            limit = job["test_timeout"]
        if progress.search(news):
            heard = time.monotonic()
        elif time.monotonic() - heard > limit:
            send(process, job["stack_signal"])
            time.sleep(0.2)
            return STALLED
    status = int(process.returncode)
    if status < 0:
        return 128 - status
    return 1 if status in (ENOUGH, LINGERED, STALLED, BUSY) else status


def await_exit(process: Any, grace: float) -> int:
    """What is left is summaries, and threads that may never end."""
    try:
        process.wait(grace)
    except subprocess.TimeoutExpired:
        return LINGERED if grace else 0
    return 0


def send(process: Any, number: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(process.pid, number)


def collect(pipe: Any, output: bytearray) -> None:
    """Keep the head and the tail."""
    for chunk in iter(lambda: pipe.read1(1 << 16), b""):
        output += chunk
        if len(output) > 2 * KEPT_OUTPUT:
            output[KEPT_OUTPUT:-KEPT_OUTPUT] = b"\n[...]\n"


def supervise(job: Any) -> None:
    output = bytearray()
    with Path(job["report"]).open("rb", buffering=0) as report:
        process = subprocess.Popen(
            ["bash", job["script"]], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True
        )
        collector = threading.Thread(target=collect, args=(process.stdout, output))
        collector.start()
        status = watch(process, report, job)
    send(process, signal.SIGKILL)
    process.wait()
    collector.join(1)  # A server that a test left behind may hold the pipe open.
    Path(job["ending"]).write_bytes(bytes([status]) + output)


def main(action: str, path: str) -> int:
    job = json.loads(Path(path).read_bytes().decode())
    if action == "start":
        # The lock passes to the child, and ends with it however it dies.
        with Path(path).open() as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            if os.fork() == 0:
                supervise(job)
                os._exit(0)
    signal.signal(signal.SIGALRM, lambda *_: os._exit(BUSY))
    signal.alarm(job["pause"])
    with Path(path).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
    signal.alarm(0)
    ending = Path(job["ending"]).read_bytes() or bytes([128 + signal.SIGKILL])
    sys.stdout.buffer.write(ending[1:])
    return ending[0]


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
