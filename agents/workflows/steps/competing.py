"""Two teams answer one plan without seeing each other's work, and each fix then faces the other's tests."""

from dataclasses import replace

from agents.outcome import Agreement, Stop
from agents.team.draft import Draft
from agents.team.held_back import HeldBack
from agents.team.team import Team
from agents.workflows.steps.parallel import pick
from agents.workflows.steps.repairing import repair
from sandbox.gate.verdict import Verdict
from sandbox.git.merge import commit_on, merge
from sandbox.suite.split import Split


def compete(team: Team, planned: Draft) -> Draft:
    """The proven draft that stands up best, with a record of whether the two agreed. Raises `Stop`."""
    drafts = _independent_drafts(team, planned)
    # Each fix has passed its own team's held-back tests unseen.
    team.held_back = HeldBack(team.project.repository)
    if len(drafts) == 1:
        return replace(drafts[0], agreement=Agreement(result="alone"))
    first, second = (team.project.gate.split(team.project.tree(draft.patch)) for draft in drafts)
    verdicts = [_against_the_tests_of(team, first, second), _against_the_tests_of(team, second, first)]
    failures = [failure for verdict in verdicts for failure in verdict.failures]
    passing = [draft for draft, verdict in zip(drafts, verdicts, strict=True) if verdict.proof]
    if len(passing) == len(drafts):
        agreement = Agreement(result="same edit" if first.fix == second.fix else "agreed")
        return replace(min(drafts, key=lambda draft: len(draft.patch)), agreement=agreement)
    if passing:
        return replace(passing[0], agreement=Agreement(result="settled", failures=failures))
    chosen, reason = pick(team, drafts, disputed=failures)
    its_failures = verdicts[drafts.index(chosen)].failures
    return replace(chosen, agreement=Agreement(result="disputed", failures=its_failures, reason=reason))


def _independent_drafts(team: Team, planned: Draft) -> list[Draft]:
    """Each team's proven draft. One team may fail, but not both."""
    drafts = []
    for is_last in (False, True):
        team.log.for_authors.clear()
        try:
            drafts.append(repair(team, team.code(team.write_tests(planned)))[0])
        except Stop as stop:
            team.log.add("Team", str(stop), to_authors="")
            if not drafts and (is_last or stop.state != "not_fixed"):
                raise
    return drafts


def _against_the_tests_of(team: Team, own: Split, rival: Split) -> Verdict:
    """The gate's verdict on one draft's fix, with the rival's tests in place of its own."""
    project = team.project
    repository = project.repository
    fix = commit_on(repository, project.base, own.fix)
    tests = commit_on(repository, project.base, rival.tests)
    crossed = merge(repository, fix, tests).tree

    def ask_the_gate() -> Verdict:
        team.stage("Gate: testing one team's fix with the other's tests")
        return team.judge.gate_verdict(crossed)

    verdict = team.journal.step(f"gate/{crossed}", Verdict, ask_the_gate)
    team.log.add("Gate", f"With the other team's tests: {verdict.verdict}. {verdict.reason}", to_authors="")
    return verdict
