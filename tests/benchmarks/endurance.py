"""One worker's memory, threads and open files over many runs, and what each run costs besides the model.

    python -m tests.benchmarks.endurance [--runs N]

Samples are taken with runs in progress. It exits with 1 if memory grows by a tenth after the second one.
"""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path

import sqlalchemy as sa

from tests.benchmarks.deliveries import megabytes
from tests.benchmarks.first_request import cpu_seconds
from tests.cluster import open_cluster, until

SAMPLES, CONCURRENCY, MOST_GROWTH = 10, 4, 1.1


def stored(cluster):
    with cluster.database.reading() as connection:
        return connection.scalar(sa.text("SELECT pg_database_size(current_database())"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    with ExitStack() as stack:
        cluster, _ = open_cluster(stack, concurrency=CONCURRENCY)
        cluster.staff(1)
        (worker,), repos = cluster.workers, [cluster.add_repository() for _ in range(4)]
        cpu, size, memory = cpu_seconds(worker.process), stored(cluster), []
        for number in range(runs):
            cluster.label(repos[number % len(repos)])
        print(f"{'Runs':>6}{'MB':>8}{'Threads':>9}{'Files':>7}")
        for sample in range(1, SAMPLES + 1):
            ended = max(runs * sample // SAMPLES - CONCURRENCY * (sample == SAMPLES), 1)
            until(lambda ended=ended: len(cluster.logged("Run ended")) >= ended, 3600, every=1)
            threads, files = (
                len(list(Path(f"/proc/{worker.process.pid}", n).iterdir())) for n in ("task", "fd")
            )
            memory.append(megabytes(worker.process))
            print(f"{ended:6}{memory[-1]:8.0f}{threads:9}{files:7}", flush=True)
        until(cluster.is_done)
        assert sum(len(repo.pull_requests) for repo in repos) == runs
        calls = cluster.github.calls
        print("\nFor each run:")
        print(f"{(cpu_seconds(worker.process) - cpu) / runs:8.1f}  CPU-seconds in the worker and its git")
        print(f"{(stored(cluster) - size) / runs / 1000:8.0f}  kB in the database")
        print(f"{len(calls) / runs:8.0f}  requests to GitHub")
        print(f"{sum(call.method != 'GET' for call in calls) / runs:8.0f}  of them not GET")
    return int(max(memory[2:]) > MOST_GROWTH * memory[1])


if __name__ == "__main__":
    sys.exit(main())
