"""What the Tester's hand-off must show before anybody builds on it."""

from collections.abc import Sequence

from agents.loop.permissions import Permissions
from agents.loop.tools import ToolError
from agents.loop.workspace import Workspace
from agents.roles.handoffs import Plan, Tests
from agents.roles.prompts import render
from agents.team.criteria import named_tests
from agents.team.draft import Draft
from agents.team.held_back import HeldBack
from agents.team.judge import Judge
from agents.team.turn import ACCEPTED
from sandbox.gate.verdict import Failure
from sandbox.gate.wording import SHOWN_FAILURES, listed


def check_tests(
    judge: Judge, draft: Draft, tests: Tests, permissions: Permissions, workspace: Workspace, *, run: bool
) -> str:
    """The check of the Tester's hand-off, whatever the claim. With `run` false, no test is run."""
    if not tests.reproduced:
        return ACCEPTED
    permissions.check(workspace, tests.files)
    _check_criteria(draft.plan, tests)
    if judge.claim != "fix":
        _see_green(judge, tests, workspace)
        return ACCEPTED
    if draft.tests and draft.tests.held_back and not (tests.held_back or draft.doubted):
        raise ToolError("Give `held_back` and `checks` again, with the lines as they are now.")
    return _see_red(judge, tests, workspace.tree, run=run) or "Not run."


def _see_red(judge: Judge, tests: Tests, tree: str, *, run: bool) -> str:
    """How the tests that are not held back fail without a fix. Raises `ToolError`."""
    if tests.held_back and not tests.checks:
        raise ToolError("Fill in `checks`: all that anybody learns of a held-back test is its criterion.")
    held = HeldBack.of(judge.project, tree, tests.held_back)
    if not run:
        return ""
    failures = _failures(judge, tests, tree, named_tests(tests))
    if held:
        try:
            failures = _failures(judge, tests, held.conceal(tree), [])
        except ToolError as error:
            raise ToolError(f"Without what you hold back, your tests must still stand. {error}") from None
    return _shown_red(tests, failures)


def _see_green(judge: Judge, tests: Tests, workspace: Workspace) -> None:
    """Tests of today's behaviour must pass on the base. Raises `ToolError`."""
    if tests.held_back:
        raise ToolError("Nothing is held back from this kind of change. Leave `held_back` empty.")
    if workspace.tree == workspace.start:
        return
    seen = judge.without_a_fix(workspace.tree, [], named_tests(tests))
    # With a change in the workspace, a test may rightly import what only that has. The gate will judge it.
    if seen.failures and not judge.project.gate.split(workspace.tree).fix_changes:
        raise ToolError(f"Your tests must pass on the base.\n{render('red', failures=seen.failures)}")
    if seen.unknown:
        raise ToolError(f"`checks` names tests that the runner does not have: {listed(seen.unknown, 10)}.")


def see_red_with_the_fix(judge: Judge, tests: Tests, workspace: Workspace) -> str:
    """How new tests fail on a fix that is already in the workspace. Raises `ToolError`."""
    if workspace.tree == workspace.start:
        raise ToolError("No test was added or changed.")
    verdict = judge.gate_verdict(workspace.tree)
    if not verdict.failures:
        raise ToolError(
            f"No new test fails on the pull request's present code. The gate said: {verdict.reason}"
        )
    return _shown_red(tests, verdict.failures)


def _shown_red(tests: Tests, failures: Sequence[Failure]) -> str:
    """The failures as later roles see them, provided that one shows what the Tester said it would."""
    shown = render("red", failures=failures)
    expected = " ".join(tests.expected_failure.split()).removeprefix("E ")
    if not expected or not any(expected in " ".join(f"{f.message} {f.details}".split()) for f in failures):
        raise ToolError(
            f"No failure shows your `expected_failure` (the first {SHOWN_FAILURES} are read). If the tests "
            "fail for another reason than the issue's, correct them; "
            f"otherwise quote from what the gate saw:\n{shown}"
        )
    return shown


def _check_criteria(plan: Plan, tests: Tests) -> None:
    for check in tests.checks:
        if not 0 < check.criterion <= len(plan.criteria):
            last = len(plan.criteria)
            raise ToolError(f"The plan has no criterion {check.criterion}; they go from 1 to {last}.")


def _failures(judge: Judge, tests: Tests, tree: str, named: Sequence[str]) -> list[Failure]:
    seen = judge.without_a_fix(tree, tests.existing_tests, named)
    shown = render("red", failures=seen.failures) if seen.failures else ""
    if seen.problem or not seen.failures:
        raise ToolError(f"{seen.problem or 'No test fails on the unfixed code.'}\n{shown}".strip())
    if seen.unknown:
        raise ToolError(
            f"`checks` names tests that the runner does not have: {listed(seen.unknown, 10)}. "
            f"Write ids as they are written here:\n{shown}"
        )
    return seen.failures
