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
        with ThreadPoolExecutor(LANES, thread_name_prefix="gate") as pool:
            for job, report in zip(
                jobs, pool.map(lambda job: self.run(job.tree, job.request), jobs), strict=True
            ):
                job.into.append(report)

    def reach(self, tree: str, fix: Sequence[Change], cases: Sequence[Case]) -> Reach:
        with self.environment.open(tree) as sandbox:
            return self.runner.reach(sandbox, fix, cases)
