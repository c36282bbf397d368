"""Workflows: short functions that compose roles. Each returns a proven fix, or raises `Stop`."""

from collections.abc import Callable

from agents.outcome import Fix, Outcome, Stop
from agents.project import Issue
from agents.team import Draft, Team
from sandbox.errors import ConfigError
from sandbox.gate.verdict import Proof
from sandbox.text import count

DEBUG_ATTEMPTS = 3

Workflow = Callable[[Team, Issue], Fix]


def qa_first(team: Team, issue: Issue) -> Fix:
    """Tests are written, and seen to fail, before any fix exists."""
    draft, proof = repair(team, team.code(team.write_tests(team.plan())))
    explanation = team.explain(draft, proof, team.review(draft, proof), issue.title)
    symptom = draft.tests.expected_failure if draft.tests else ""
    return Fix(patch=draft.patch, proof=proof, explanation=explanation, symptom=symptom)


def repair(team: Team, draft: Draft) -> tuple[Draft, Proof]:
    """The gate, and the Debugger for as long as it rejects."""
    verdict = team.verify(draft)
    may_send_back = True
    for attempt in range(1, DEBUG_ATTEMPTS + 1):
        if verdict.proof:
            break
        draft = team.debug(draft, verdict, last=attempt == DEBUG_ATTEMPTS, may_send_back=may_send_back)
        if draft.complaint and may_send_back:
            draft, may_send_back = team.write_tests(draft), False
        verdict = team.verify(draft)
    if not verdict.proof:
        raise Stop(
            "not_fixed", f"The gate still rejected the fix after {DEBUG_ATTEMPTS} repairs. {verdict.reason}"
        )
    return draft, verdict.proof


WORKFLOWS: dict[str, Workflow] = {"qa-first": qa_first}


def find_workflow(name: str) -> Workflow:
    if name not in WORKFLOWS:
        raise ConfigError(f"There is no workflow named {name!r}. Choose from: {', '.join(WORKFLOWS)}.")
    return WORKFLOWS[name]


def conduct(workflow: Workflow, team: Team, issue: Issue) -> Outcome:
    try:
        fix = workflow(team, issue)
    except Stop as stop:
        # The reporter is asked once.
        again = stop.state == "needs_info" and issue.question
        return team.ending(Stop("not_fixed", f"Something is still unclear. {stop}") if again else stop)
    proven = f"{count(len(fix.proof.fail_to_pass), 'test')} went from red to green, with no regressions."
    return Outcome(state="fixed", reason=proven, fix=fix, attempts=team.attempts, rounds=team.rounds)
