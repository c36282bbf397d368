"""The claim `fix`: tests that execute the change go from red to green. A feature makes it too."""

from dataclasses import replace

from sandbox.common.text import count
from sandbox.environment.dependencies.changes import changed_dependencies
from sandbox.gate.claims.claim import Account, Claim
from sandbox.gate.collect import LONG_SUITE, Collector
from sandbox.gate.decision import Decision, Objection, decide, decide_early, new_tests_fail
from sandbox.gate.evidence import Evidence
from sandbox.gate.hunks import revert_each
from sandbox.gate.patch import Patch
from sandbox.gate.rules.matching import origins
from sandbox.gate.rules.red_green import RED, TRIALS, promising, trials
from sandbox.gate.verdict import Strength
from sandbox.gate.wording import as_case, ids, listed, with_cause
from sandbox.languages.registry import is_import_error

_MAX_REVERTING_SECONDS = 120
_UNMEASURED = Objection("It was not measured whether the tests execute the fix.", verdict="error")


class Fix(Claim):
    name = "fix"

    def bounds(self, patch: Patch) -> str | None:
        if not patch.split.fix_changes:
            return "The patch changes only tests and their settings, so there is no fix to prove."
        if patch.only_prose:
            return "The patch changes only comments, docstrings or documents, so there is no fix to prove."
        if gutted := patch.only_gutted():
            return (
                f"All that the patch does to the code is to empty {listed(gutted)}, which used to check "
                "something. A check that is switched off is no fix."
            )
        return patch.under_test()

    def collect(self, collector: Collector) -> None:
        evidence = collector.evidence
        split = collector.patch.split

        def is_searching() -> bool:
            """A test that was red already may have turned green by luck, so it does not end the search."""
            found = any(case.file in split.test_files for case in promising(evidence))
            return not found and not new_tests_fail(evidence)

        if evidence.is_contribution:
            collector.run_suite_first()
        if is_searching():
            collector.run_own_tests()
        if is_searching():
            collector.search_suite()
        if new_tests_fail(evidence) or not promising(evidence):
            return
        collector.look_for_regressions()
        decision = self.decide(evidence)
        if decision.objection is not _UNMEASURED:
            return
        collector.progress("Checking that the tests execute the fix")
        cases = [trial.case for trial in decision.proven]
        # No test runs setup.py.
        declaring = changed_dependencies(collector.patch.repository, split.tests, split.whole)
        code = [change for change in split.fix_changes if change.path not in declaring]
        evidence.reach = collector.suites.reach(split.whole, code, cases)
        if evidence.reach.executed is not False:
            collector.progress("Trying the tests without each part of the fix")
            quickest = min(run.seconds for run in evidence.green)
            seconds = min(max(evidence.base.report.seconds / 4, 5 * quickest, 3), _MAX_REVERTING_SECONDS)
            if evidence.is_contribution and evidence.base.report.seconds >= LONG_SUITE:
                seconds = 0  # Spare hunks do not change the verdict, and a merge waits for it.
            evidence.reversions = revert_each(collector.suites, collector.patch, decision.proven, seconds)

    def decide(self, evidence: Evidence) -> Decision:
        if not evidence.suite_done:
            return decide_early(evidence) or Decision(_nothing_proven(evidence))
        decision = decide(evidence)
        if decision.objection:
            return decision
        objection = _untouched(evidence) if decision.proven else _nothing_proven(evidence)
        return replace(decision, objection=objection)

    def account(self, patch: Patch, evidence: Evidence, decision: Decision) -> Account:
        reach = evidence.reach
        assert reach
        reversions = evidence.reversions
        notes = []
        if echoes := patch.conditions_on(_new_literals(evidence, decision)):
            notes.append(
                f"A new condition in the fix repeats a value from its test: {listed(echoes)}. "
                "Check that the fix is general, and not made for that one input."
            )
        red = [trial.shown for trial in decision.proven]
        if all(case.status == "unloadable" or is_import_error(case.message) for case in red):
            notes.append(
                "Without the fix the tests fail only with import errors, or do not compile, so no assertion "
                "was seen to fail."
            )
        if sociable := [trial.case for trial in decision.proven if trial.needs_company]:
            notes.append(
                f"Without the fix, {listed(ids(sociable))} failed only when run with the rest of its file."
            )
        if reach.executed is None:
            why = "it adds no statement that can be watched"
            if reach.unmeasured:
                why = f"execution cannot be measured in {listed(reach.unmeasured)}"
            notes.append(f"It was not checked that the tests execute the fix: {why}.")
        return Account(
            headline=f"{count(len(decision.proven), 'test')} went from red to green",
            cases=[trial.case for trial in decision.proven],
            strength=Strength(
                executed=list(reach.hit),
                unexecuted=list(reach.missed),
                needed=list(reversions.needed),
                spare=list(reversions.spare),
                untried=list(reversions.untried),
            ),
            notes=notes,
        )


def _untouched(evidence: Evidence) -> Objection | None:
    if evidence.reach is None:
        return _UNMEASURED
    if evidence.reach.executed is False:
        return Objection(
            "The tests that go from red to green execute none of the lines that the fix changes: "
            f"{listed(evidence.reach.lines, 5)}."
        )
    if evidence.reversions.prose_suffices:
        return Objection(
            "The tests go from red to green with the patch's comments and documents alone, so they show "
            "nothing of its code."
        )
    return None


def _new_literals(evidence: Evidence, decision: Decision) -> set[str]:
    """The strings and numbers that the patch writes into the tests that go from red to green."""
    tests = evidence.tests
    found: set[str] = set()
    for function in {trial.case.function for trial in decision.proven} & tests.after.keys():
        known = tests.before[function].literals if function in tests.before else frozenset()
        found |= tests.after[function].literals - known
    return found


def _nothing_proven(evidence: Evidence) -> Objection:
    """Why no test counts as fail-to-pass."""
    if why := next((run.unfinished for run in (*evidence.red, *evidence.green) if run.unfinished), None):
        return Objection(f"The patch's tests did not finish: {why}.", verdict="error")
    base = evidence.base
    before = {case.id: case.status for case in base.report.cases}
    still_red = [
        next(outcome for outcome in trial.green if outcome.status != "passed")
        for trial in trials(evidence)
        if not trial.promising and before.get(trial.case.id) not in RED
    ]
    if still_red:
        return Objection(
            f"No test goes from red to green. Not passing with the fix: {with_cause(still_red)}", still_red
        )
    new = [
        case
        for run in evidence.green[:1]
        for old, case in origins(base.report, run, base.changing)
        if not old
    ]
    skipped = [
        *(case for case in new if case.status != "passed"),
        *(
            as_case(each)
            for run in evidence.green[:1]
            for each in run.unloaded
            if each.path in evidence.edited
        ),
    ]
    if skipped:
        return Objection(
            f"No test goes from red to green, and new ones do not run: {with_cause(skipped)}", skipped
        )
    if new:
        return Objection(
            f"No test goes from red to green. Without the fix, {listed(ids(new))} did not fail "
            f"{TRIALS} times out of {TRIALS}."
        )
    if any(run.broken != base.report.broken and run.broken for run in evidence.red):
        return Objection(
            "No test goes from red to green: the only red ones pass on the base, and fail without the fix "
            "only because their file no longer imports."
        )
    return Objection(
        "No test goes from red to green: the runner found no new or changed test that fails without the fix, "
        "and the fix mends no test that was failing."
    )
