"""A run as a DBOS workflow.

DBOS replays steps by position. To add, drop or move one, guard the change with `DBOS.patch`, or the
runs that are in flight during an upgrade will fail. What happens inside `solve` is recorded by name
(see `agents.journal`) and may change freely.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import tenacity
from dbos import DBOS
from pydantic import TypeAdapter

from agents.cancellation import Cancelled
from agents.model import ModelError
from agents.outcome import Fix, Outcome, Stop
from app.github.errors import GitHubError
from app.github.records import PullRequest
from app.job import Job, Start
from sandbox.errors import JobError, SandboxError

T = TypeVar("T")

OUTAGE_PATIENCE = 6 * 3600
"""Seconds for which a step waits for GitHub or the model to come back."""
SANDBOX_TRIES = 3
"""A sandbox also dies when the server is stopped or its engine restarts, which is not the run's fault."""
_NOTHING = type(None)


class _Ended(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@dataclass(frozen=True)
class DurableRun:
    job: Job
    failure: Callable[[Exception], Outcome]

    def run(self) -> None:
        job, url = self.job, None
        try:
            self._step("authorise", _NOTHING, job.authorise)
            job.may_comment = True
            start = self._step("prepare", Start, job.prepare)
            publishes = job.may_comment = start.config.publish != "never"
            self._step("check first", _NOTHING, job.check_first)
            outcome = self._step("solve", Outcome, lambda: job.solve(start))
            if fix := outcome.fix:
                pull = self._publish(start, fix) if publishes else None
                url = pull.url if pull else None
                self._tidy("remember", lambda: job.remember(start, fix, pull))
        except _Ended as ended:
            outcome = ended.outcome
        if job.may_comment:
            self._tidy("report", lambda: job.report(outcome, url))
        self._tidy("finish", lambda: job.finish(outcome, url))

    def _publish(self, start: Start, fix: Fix) -> PullRequest:
        try:
            self._step("push", _NOTHING, lambda: self.job.push(start, fix))
            return self._step(
                "open pull request", PullRequest, lambda: self.job.open_pull_request(start, fix)
            )
        except _Ended as ended:
            self._tidy("retract", lambda: self.job.retract(fix))
            # The fix was paid for, and `agent-fix runs ID` can still hand it over.
            raise _Ended(ended.outcome.model_copy(update={"fix": fix})) from None

    def _tidy(self, name: str, work: Callable[[], None]) -> None:
        """A step that runs even after a cancellation, and whose failure does not change the outcome."""
        with suppress(_Ended):
            self._step(name, _NOTHING, work, cancellable=False)

    def _step(self, name: str, kind: type[T], work: Callable[[], T], *, cancellable: bool = True) -> T:
        """The step's result; raises `_Ended` if the step ended the run. Both are recorded as plain JSON."""
        adapter = TypeAdapter(kind)

        def attempt() -> dict[str, Any]:
            self.job.fence()
            try:
                return {"result": adapter.dump_json(self._patiently(work, cancellable)).decode()}
            except Exception as error:  # noqa: BLE001 - whatever went wrong, the run gets an outcome
                return {"ended": self._outcome(name, error).model_dump_json()}

        recorded = DBOS.run_step({"name": name}, attempt)
        if "ended" in recorded:
            raise _Ended(Outcome.model_validate_json(recorded["ended"]))
        return adapter.validate_json(recorded["result"])

    def _patiently(self, work: Callable[[], T], cancellable: bool) -> T:
        def worth_another_try(state: tenacity.RetryCallState) -> bool:
            error = state.outcome.exception() if state.outcome else None
            if isinstance(error, SandboxError):
                return state.attempt_number < SANDBOX_TRIES
            return isinstance(error, GitHubError | ModelError) and error.transient

        def log_wait(state: tenacity.RetryCallState) -> None:
            self.job.log.warning(
                "Trying again shortly", error=str(state.outcome and state.outcome.exception())
            )

        return tenacity.Retrying(
            retry=worth_another_try,
            stop=lambda state: state.idle_for > OUTAGE_PATIENCE,
            wait=tenacity.wait_exponential(3, max=120),
            sleep=self.job.cancellation.pause if cancellable else time.sleep,
            before_sleep=log_wait,
            reraise=True,
        )(work)

    def _outcome(self, step: str, error: Exception) -> Outcome:
        self.job.fence()
        if isinstance(error, JobError):
            self.job.log.warning("A step failed", step=step, error=str(error))
        elif not isinstance(error, Stop | Cancelled):
            self.job.log.error("A step failed", step=step, exc_info=error)
        if reason := self.job.withdrawal():
            return Outcome(state="cancelled", reason=reason)
        return (
            Outcome(state=error.state, reason=str(error)) if isinstance(error, Stop) else self.failure(error)
        )
