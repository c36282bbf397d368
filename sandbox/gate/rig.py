"""Running tests on trees, each run in a fresh sandbox."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from sandbox.environments.environment import Environment
from sandbox.repository import Change
from sandbox.runners.interface import Case, Reach, Report, Request, Runner

LANES = 2


@dataclass(frozen=True)
class Job:
    tree: str
    request: Request
    into: list[Report]
    """The part of the evidence that gets the report."""


@dataclass(frozen=True)
class Rig:
    environment: Environment
    runner: Runner

    def run(self, tree: str, request: Request) -> Report:
        with self.environment.open(tree) as sandbox:
            return self.runner.run(sandbox, request)

    def run_all(self, jobs: Sequence[Job]) -> None:
        """Side by side. Reports are filed in the order of the jobs."""
        pool = ThreadPoolExecutor(LANES, thread_name_prefix="gate")
        try:
            running = [pool.submit(self.run, job.tree, job.request) for job in jobs]
            for job, future in zip(jobs, running, strict=True):
                job.into.append(future.result())
        finally:
            # After Ctrl-C, waiting here would keep the caller from closing the fleet, which ends the runs.
            pool.shutdown(wait=False, cancel_futures=True)

    def reach(self, tree: str, fix: Sequence[Change], cases: Sequence[Case]) -> Reach:
        with self.environment.open(tree) as sandbox:
            return self.runner.reach(sandbox, fix, cases)
