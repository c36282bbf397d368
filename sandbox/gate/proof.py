"""Writing a decision down as a verdict, with its proof if it has earned one."""

from sandbox.gate.decision import Decision
from sandbox.gate.evidence import Evidence
from sandbox.gate.matching import origins
from sandbox.gate.verdict import Proof, Verdict
from sandbox.gate.wording import as_case, failure, failures, ids, listed
from sandbox.runners.interface import Runner
from sandbox.text import count


def write_verdict(decision: Decision, evidence: Evidence, *, base: str, tree: str, runner: Runner) -> Verdict:
    proven = [trial.case for trial in decision.proven]
    flaky, changed = ids(each.case for each in decision.flaky), ids(decision.changed.values())
    if objection := decision.objection:
        return Verdict(
            verdict=objection.verdict,
            reason=objection.reason,
            fail_to_pass=ids(proven),
            regressions=ids(each.case for each in decision.regressions),
            flaky=flaky,
            changed_tests=changed,
            failures=failures(objection.cases),
        )
    report, suite = evidence.base.report, evidence.whole[0]
    pairs = list(origins(report, suite, evidence.base.changing))
    counted_elsewhere = {*flaky, *ids(proven)}
    proof = Proof(
        base=base,
        tree=tree,
        fail_to_pass=[failure(trial.shown) for trial in decision.proven],
        still_passing=sum(
            bool(old and old.status == case.status == "passed" and case.id not in counted_elsewhere)
            for old, case in pairs
        ),
        already_failing=ids(
            [
                *map(as_case, suite.broken),
                *(
                    case
                    for old, case in pairs
                    if case.status == "failed" and (not old or old.status == "failed")
                ),
            ]
        ),
        flaky=flaky,
        changed_tests=changed,
        command=runner.command(proven),
        notes=_notes(decision, evidence),
    )
    return Verdict(
        verdict="verified",
        reason=f"{count(len(proven), 'test')} went from red to green, and "
        f"{count(proof.still_passing, 'other test')} passed as before.",
        fail_to_pass=ids(proven),
        flaky=flaky,
        changed_tests=changed,
        proof=proof,
    )


def _notes(decision: Decision, evidence: Evidence) -> list[str]:
    notes = []
    if all(_is_import_error(trial.shown.status, trial.shown.message) for trial in decision.proven):
        notes.append(
            "Without the fix the tests fail only with import errors, so no assertion was seen to fail."
        )
    if evidence.reach and evidence.reach.executed is None:
        unmeasured = evidence.reach.unmeasured
        why = (
            f"execution cannot be measured in {listed(unmeasured)}"
            if unmeasured
            else "it adds no executable line"
        )
        notes.append(f"It was not checked that the tests execute the fix: {why}.")
    suite = evidence.whole[0]
    pairs = list(origins(evidence.base.report, suite, evidence.base.changing))
    idle = [case for old, case in pairs if not old and case.status in ("skipped", "xfailed")]
    idle += [as_case(each) for each in suite.unloaded if each.path in evidence.edited]
    if idle:
        notes.append(f"New tests that are skipped or expected to fail prove nothing: {listed(ids(idle))}.")
    if stale := [case for old, case in pairs if old and (old.status, case.status) == ("xfailed", "failed")]:
        notes.append(f"Expected failures now reported as failed, perhaps for passing: {listed(ids(stale))}.")
    return notes


def _is_import_error(status: str, message: str) -> bool:
    return status == "unloadable" or message.startswith(("ImportError", "ModuleNotFoundError"))
