"""The moves that workflows are made of: each gives one role its task, or sends the work to the gate."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal

from agents.authority import Authority
from agents.context.customs import read_customs
from agents.context.discussion import Screenshot
from agents.conversation import Conversation
from agents.handoffs import Change, Explanation, Plan, Review, Tests
from agents.journal import Journal
from agents.model import Model
from agents.outcome import Attempt, Outcome, Record, Stop
from agents.polish import formatted, lint
from agents.project import Project
from agents.prompts import render
from agents.roles import CODER, CRITIC, DEBUGGER, EXPLAINER, PLANNER, ROLES, TESTER, H, Role
from agents.tools import Desk, ToolError
from agents.workspace import Workspace
from sandbox.gate.verdict import Failure, Proof, Verdict
from sandbox.text import Progress, clip

MAX_DIFF = 40_000

Check = Callable[[H, Authority, Workspace], str]
"""Looks at a hand-off: returns what it saw, or raises `ToolError` to send the role back to work."""


@dataclass(frozen=True)
class Draft:
    """The work so far."""

    plan: Plan
    patch: bytes = b""
    tests: Tests | None = None
    red: str = ""
    """How the tests failed on the base."""
    account: str = ""
    """What the fix's authors said of it, a paragraph each."""
    complaint: str = ""
    """Why the fix's last author thinks that a test is wrong."""

    @classmethod
    def resumed(cls, cause: str, approach: str, criteria: list[str], patch: bytes) -> "Draft":
        """Work that an earlier run began."""
        return cls(Plan(decision="fix", cause=cause, approach=approach, criteria=criteria), patch)


class Turn(Record, Generic[H]):
    """One role's finished work."""

    handoff: H
    seen: str
    patch: bytes


@dataclass
class Team:
    project: Project
    briefing: str
    model: Model
    journal: Journal
    stage: Progress
    """Told when a role or the gate begins."""
    progress: Progress
    """Told of each tool call."""
    screenshots: Sequence[Screenshot] = ()
    cast: Sequence[Role[Any]] = ROLES
    """The roles whose submit tools are sent."""
    must_stay_red: Sequence[str] = ()
    """Tests that proved an earlier form of this fix, and must be among those that prove this one."""
    attempts: list[Attempt] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    _rounds: Counter[str] = field(default_factory=Counter)
    _reproduction: bytes = b""
    _unproven: list[tuple[int, bytes]] = field(default_factory=list)
    """Each patch that the gate judged, after the number of its faults."""

    @property
    def rounds(self) -> list[bytes]:
        return [patch for _, patch in self._unproven]

    def plan(self) -> Draft:
        plan = self.turn(PLANNER, b"").handoff
        if plan.decision == "ask":
            raise Stop("needs_info", plan.cause)
        if plan.decision == "decline":
            raise Stop("not_fixed", f"The Planner declined. {plan.cause}")
        self.note(PLANNER.name, plan.cause)
        return Draft(plan)

    def write_tests(self, draft: Draft) -> Draft:
        allowed = self.project.config.allow_changed_tests
        turn = self.turn(
            TESTER,
            draft.patch,
            self._see_red,
            draft=draft,
            complaint=draft.complaint,
            allow_changed_tests=allowed,
        )
        if not turn.handoff.reproduced:
            raise Stop("needs_info", f"The problem could not be reproduced. {turn.handoff.summary}")
        self.note(TESTER.name, turn.handoff.summary)
        self._reproduction = turn.patch
        return replace(draft, patch=turn.patch, tests=turn.handoff, red=turn.seen, complaint="")

    def code(self, draft: Draft) -> Draft:
        return self.change(CODER, draft)

    def debug(self, draft: Draft, verdict: Verdict, *, last: bool, may_send_back: bool) -> Draft:
        return self.change(
            DEBUGGER,
            draft,
            verdict=verdict,
            attempts=self.attempts[1:],
            last=last,
            may_send_back=may_send_back,
        )

    def verify(self, draft: Draft) -> Verdict:
        project = self.project
        tree = self.tree(draft.patch)

        def judge() -> Verdict:
            self.stage("Gate: testing the fix")
            allowed = project.config.allow_changed_tests
            return lint(project, tree) or project.gate.verify(tree, allow_changed_tests=allowed)

        # Named by the tree, so that handing in a rejected patch again does not buy a second roll of the dice.
        verdict = self.journal.step(f"gate/{tree}", Verdict, judge)
        if verdict.verdict == "error":
            raise Stop("error", f"The gate could not finish. {verdict.reason}")
        if verdict.proof and (lost := [t for t in self.must_stay_red if t not in verdict.fail_to_pass]):
            reason = f"Tests that proved the fix no longer go from red to green: {', '.join(lost[:5])}."
            verdict = Verdict(verdict="rejected", reason=reason)
        self._unproven.append((_faults(verdict), draft.patch))
        self.note("Gate", f"{verdict.verdict.capitalize()}. {verdict.reason}")
        self.progress(f"Gate: {verdict.verdict}. {verdict.reason}")
        self.failures = verdict.failures
        return verdict

    def review(self, draft: Draft, proof: Proof) -> Review:
        review = self.turn(CRITIC, draft.patch, proof=proof).handoff
        if review.decision == "block":
            raise Stop("not_fixed", f"The tests passed, but the Critic blocked the fix. {review.reason}")
        return review

    def explain(self, draft: Draft, proof: Proof, review: Review, title: str) -> Explanation:
        customs = read_customs(self.project.repository, self.project.base)
        try:
            values = {"draft": draft, "proof": proof, "review": review, "customs": customs}
            return self.turn(EXPLAINER, draft.patch, **values).handoff
        except Stop:
            # A proven and approved fix is not thrown away for want of a summary.
            return Explanation(title=f"Fix: {title}", cause=draft.plan.cause, fix=draft.account)

    def ending(self, stop: Stop) -> Outcome:
        """The outcome without a fix, with what is still of use."""
        project = self.project

        def diff(patch: bytes, side: Literal["tests", "fix"]) -> str:
            tree = getattr(project.gate.split(self.tree(patch)), side)
            return clip(project.repository.readable_diff(project.base, tree), MAX_DIFF)

        closest = min(reversed(self._unproven), key=lambda judged: judged[0], default=(0, b""))[1]
        return Outcome(
            state=stop.state,
            reason=str(stop),
            attempts=self.attempts,
            failures=self.failures,
            reproduction=diff(self._reproduction, "tests") if self._reproduction else "",
            unproven=diff(closest, "fix") if closest else "",
            rounds=self.rounds,
        )

    def tree(self, patch: bytes) -> str:
        return self.project.repository.apply(self.project.base, patch)

    def change(
        self, role: Role[Change], draft: Draft, check: Check[Change] | None = None, /, **values: object
    ) -> Draft:
        turn = self.turn(role, draft.patch, check or self._see_change, draft=draft, **values)
        complaint = turn.handoff.wrong_test
        self.note(role.name, turn.handoff.summary + (f" Disputed test: {complaint}" if complaint else ""))
        account = f"{draft.account}\n\n{turn.handoff.summary}".strip()
        return replace(draft, patch=turn.patch, account=account, complaint=complaint)

    def _see_change(self, change: Change, authority: Authority, workspace: Workspace) -> str:
        authority.check(workspace, change.files)
        return "Accepted."

    def _see_red(self, tests: Tests, authority: Authority, workspace: Workspace) -> str:
        if not tests.reproduced:
            return "Accepted."
        authority.check(workspace, tests.files)
        seen = self.project.gate.reproduce(
            workspace.tree,
            allow_changed_tests=self.project.config.allow_changed_tests,
            existing=tests.existing_tests,
        )
        if seen.problem or not seen.failures:
            shown = render("red", failures=seen.failures) if seen.failures else ""
            raise ToolError(f"{seen.problem or 'No test fails on the unfixed code.'}\n{shown}".strip())
        return self.shown_red(tests, seen.failures)

    def shown_red(self, tests: Tests, failures: Sequence[Failure]) -> str:
        """The failures as later roles see them, provided that one shows what the Tester said it would."""
        shown = render("red", failures=failures)
        expected = " ".join(tests.expected_failure.split()).removeprefix("E ")
        if not expected or not any(
            expected in " ".join(f"{f.message} {f.details}".split()) for f in failures
        ):
            raise ToolError(
                "No failure shows your `expected_failure`. If the tests fail for another reason than the "
                f"issue's, correct them; otherwise quote from what the gate saw:\n{shown}"
            )
        return shown

    def turn(
        self,
        role: Role[H],
        patch: bytes,
        check: Check[H] = lambda *_: "Accepted.",
        /,
        **values: object,
    ) -> Turn[H]:
        self._rounds[role.name] += 1
        number = self._rounds[role.name]
        name, label = f"{role.name.lower()}-{number}", f" (round {number})" if number > 1 else ""
        kind: type[Turn[H]] = Turn[role.handoff]  # type: ignore[name-defined]
        if finished := self.journal.recall(name, kind):
            return finished
        self.stage(f"{role.name}{label}: {role.activity}")
        project = self.project
        authority = Authority(role, project.gate, project.repository)
        with Workspace(project.environment, project.repository, project.base, patch) as workspace:
            desk = Desk(workspace, lambda query: project.index.search(project.base, query), authority.forbids)
            conversation = Conversation(
                role,
                self.cast,
                self.model,
                self.journal,
                desk,
                lambda h: check(h, authority, workspace),
                self.progress,
            )
            diff = clip(project.repository.readable_diff(project.base, workspace.start), MAX_DIFF)
            task = render(role.prompt or role.name.lower(), round=label, diff=diff, **values)
            handoff, seen = conversation.run(name, self.briefing, task, self.screenshots)
            kept = (
                project.repository.diff(project.base, formatted(project, workspace))
                if role.may_change
                else patch
            )
        turn = kind(handoff=handoff, seen=seen, patch=kept)
        self.journal.keep(name, turn)
        return turn

    def note(self, who: str, what: str) -> None:
        self.attempts.append(Attempt(who=who, what=what))


def _faults(verdict: Verdict) -> int:
    """A rejection that names no test, such as one for a protected path, counts as the worst."""
    return (
        0
        if verdict.proof
        else len({*verdict.regressions, *(f.test for f in verdict.failures)}) or sys.maxsize
    )
