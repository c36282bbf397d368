"""A run as a DBOS workflow: the flow for its kind, then its last word."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from agents.outcome import Outcome
from app.flows.approval import Approval
from app.flows.check import Check
from app.flows.ci import Repair
from app.flows.fix import FixIssue
from app.flows.flow import Flow
from app.flows.revise import Revise
from app.flows.steps import Ended, Steps
from app.flows.update import Update
from app.job import Job
from app.orders import Kind

_FLOWS: Mapping[Kind, type[Flow]] = {
    "fix": FixIssue,
    "revision": Revise,
    "ci": Repair,
    "update": Update,
    "check": Check,
    "approval": Approval,
}


@dataclass(frozen=True)
class DurableRun:
    job: Job
    failure: Callable[[Exception], Outcome]

    def run(self) -> None:
        steps = Steps(self.job, self.failure)
        flow = _FLOWS[self.job.order.kind](self.job, steps)
        try:
            steps.act("begin", self.job.begin)
            outcome = flow.run()
        except Ended as ended:
            outcome = ended.outcome
        flow.conclude(outcome)
        steps.tidy("finish", lambda: self.job.finish(outcome, flow.url, flow.held))
