"""Runs a minute with one worker and with three, on PostgreSQL, when each model reply takes a while.

    python -m tests.benchmarks.scaling [--latency SECONDS] [--runs N]

Each worker takes one run at a time, and has done one before the clock starts.
It exits with 1 if the target is missed.
"""

import argparse
import os
import sys
import time
from contextlib import ExitStack

from tests import tiny
from tests.cluster import open_cluster, until

LEAST_SPEED_UP = 2.5


def finish(cluster, repo, runs, latency):
    """Runs a minute, from the first label until the last pull request's run has ended."""
    script = tiny.script()

    def slowly(request):
        time.sleep(latency)
        return script(request)

    cluster.model.script = slowly
    started, before = time.monotonic(), len(repo.pull_requests)
    for _ in range(runs):
        cluster.label(repo)
    until(cluster.is_done, 3600, every=0.5)
    assert len(repo.pull_requests) - before == runs
    return runs * 60 / (time.monotonic() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--latency", type=float, default=10, help="of each reply")
    parser.add_argument("--runs", type=int, default=3, help="for each worker")
    args = parser.parse_args()
    rates = {}
    with ExitStack() as stack:
        cluster, _ = open_cluster(stack)
        repo = cluster.add_repository()
        for workers in (1, 3):
            cluster.staff(workers)
            finish(cluster, repo, workers, latency=0)
            rates[workers] = finish(cluster, repo, args.runs * workers, args.latency)
            print(
                f"{workers} at work: {rates[workers]:.2f} runs a minute, load {os.getloadavg()[1]:.1f}",
                flush=True,
            )
    print(f"{rates[3] / rates[1]:.2f} times, with {tiny.CALLS} replies of {args.latency:g} s in a run")
    return int(rates[3] < LEAST_SPEED_UP * rates[1])


if __name__ == "__main__":
    sys.exit(main())
