"""What the gate costs beside a plain run of the suite, and how that grows with the number of tests.

    python -m tests.benchmarks.gate [--seconds N] [--tests N]

It exits with 1 if a target is missed. It needs two free cores.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from app.settings import load_settings
from app.wiring import open_backend
from tests.sandbox.gate.project import FILES, IMPORT, NEW_TEST, RIGHT, WRONG, open_project

MAX_RATIO, MAX_MB = 1.1, 500
FIX = {"till/cart.py": RIGHT, **NEW_TEST}


@contextmanager
def project_with(tests):
    with tempfile.TemporaryDirectory() as folder:
        backend = open_backend(load_settings().model_copy(update={"home": Path(folder, "home")}))
        try:
            with open_project(Path(folder), backend, FILES | tests) as project:
                yield project
        finally:
            backend.remove_snapshots("")


def timed(action):
    started = time.perf_counter()
    return action(), time.perf_counter() - started


def beside_a_plain_run(seconds):
    """The tests compute rather than sleep, so that two trees really compete for the cores."""
    rounds = int(1e6 / timed(lambda: sum(n * n for n in range(10**6)))[1] * seconds / 400)
    body = f"def test_{{}}(): assert sum(n * n for n in range({rounds}))\n"
    tests = {f"tests/test_m{m}.py": "".join(map(body.format, range(20))) for m in range(20)}
    with project_with(tests) as project:
        project.gate().health()
        with project.environment.open(project.tree(FIX)) as sandbox:
            result, plain = timed(lambda: sandbox.run("python -m pytest -q", timeout=3600))
        sound, proving = timed(lambda: project.verify(FIX))
        unsound, refusing = timed(lambda: project.verify(FIX | {"till/cart.py": WRONG}))
    assert (result.ok, sound.verdict, unsound.verdict) == (True, "verified", "rejected")
    print(f"{'One plain run of the suite':32}{plain:8.1f} s")
    print(f"{'Verifying a sound patch':32}{proving:8.1f} s{proving / plain:8.2f} times")
    print(f"{'Rejecting a regression':32}{refusing:8.1f} s{refusing / plain:8.2f} times")
    return proving / plain


def own_cost(number):
    """This process's CPU time and peak memory, which leave out the tests' own."""
    module = (
        IMPORT
        + "import pytest\n@pytest.mark.parametrize('n', range(500))\ndef test_n(n): assert not total([])\n"
    )
    with project_with({f"tests/test_m{m}.py": module for m in range(number // 500)}) as project:
        started = time.process_time()
        verdict = project.verify(FIX)
        assert verdict.proof.still_passing == number + 2
        return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=22, help="about how long the suite should take")
    parser.add_argument("--tests", type=int, default=50_000)
    args = parser.parse_args()
    ratio, costs = beside_a_plain_run(args.seconds), []
    for number in (args.tests // 10, args.tests):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            costs.append(pool.submit(own_cost, number).result())
        print(f"{f'The gate itself, {number:,} tests':32}{costs[-1][0]:8.1f} s of CPU{costs[-1][1]:6.0f} MB")
    met = ratio <= MAX_RATIO and costs[1][0] <= 10 * costs[0][0] and costs[1][1] < MAX_MB
    print(f"Target (at most {MAX_RATIO} times, linear, under {MAX_MB} MB): {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
