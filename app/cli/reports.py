"""Verdicts and outcomes, for a terminal."""

from collections.abc import Mapping, Sequence

from agents.outcome import Assessed, Outcome, Scorecard
from app.cli.terminal import Ticker, headline, say
from sandbox.backends.interface import Backend
from sandbox.common.text import count
from sandbox.environment.dependencies.records import Dependency
from sandbox.environment.prepare import Environment
from sandbox.gate.verdict import Failure, Health, Proof, Untested, Verdict

_MOST = 20


def show_backend(backend: Backend, ticker: Ticker) -> None:
    gaps = f" (not enforced on this host: {', '.join(backend.unenforced)})" if backend.unenforced else ""
    ticker.stage(f"Sandbox: {backend.name}{gaps}")


def show_verdict(verdict: Verdict) -> None:
    headline(verdict.verdict, verdict.reason)
    if verdict.proof:
        _show_proof(verdict.proof)
        return
    explained = {failure.test for failure in verdict.failures}
    unexplained = [test for test in verdict.regressions if test not in explained]
    _section("Failed", [*map(_failure, verdict.failures), *unexplained])
    _section("Changed tests", verdict.changed_tests)
    _section("Removed tests", verdict.removed_tests)
    _section("Changed lines that no test executes", verdict.unexecuted)
    _show_untested(verdict.untested)


def show_health(health: Health, environment: Environment, runners: Mapping[str, str]) -> None:
    counts = f"{health.passed:,} passed, {len(health.failing):,} failed and {health.skipped:,} skipped"
    sample = ", in a sample of the suite" if health.is_sample else ""
    headline("unhealthy" if health.problem else "healthy", f"{counts} in {health.seconds:.0f} s{sample}.")
    if health.problem:
        say(health.problem)
    names = ", ".join(f"{name} in {folder}/" if folder else name for folder, name in runners.items())
    say(f"\nEnvironment: {environment.summary}\nRunner: {names}")
    _section("Already failing", health.failing)
    _section("Set aside for needing the internet or Docker", health.offline)
    _section("Suites that did not run", [f"{each.suite}: {each.reason}" for each in environment.not_run])
    _section("Notes", environment.notes)


def show_outcome(outcome: Outcome) -> None:
    if outcome.fix:
        words = outcome.fix.explanation
        say(f"\n{words.title}", "bold")
        say("\n".join(filter(None, [words.cause, words.fix, words.caution])))
        _section("Acceptance criteria", [*map(_criterion, outcome.fix.criteria)])
        if outcome.fix.scorecard:
            _show_scorecard(outcome.fix.scorecard)
        else:
            _show_proof(outcome.fix.proof)
        return
    _section("What was tried", [f"{attempt.who}: {attempt.what}" for attempt in outcome.attempts])
    _section("What failed", [*map(_failure, outcome.failures)])
    if outcome.log:
        say(f"\n{outcome.log}", "dim")


def _show_scorecard(card: Scorecard) -> None:
    say("\nRubric", "bold")
    for number, (item, result) in enumerate(zip(card.rubric.items, card.results, strict=True), 1):
        say(f"  {number:2}. {'passes' if result.passed else 'FAILS '}  {item.text} (weight {item.weight})")
    scores = [f"{each.score}{' (refused)' if each.refused else ''}" for each in card.rounds]
    say(f"\nScore by round: {', '.join(scores)}")
    interface = card.rubric.interface
    assert interface
    variables = "".join(f"{name}={value} " for name, value in card.variables.items())
    say(f"To start it: export {variables}PORT={interface.port}; {interface.start}")


def _show_proof(proof: Proof) -> None:
    _show_untested(proof.untested)
    _section("Red, then green", [*map(_failure, proof.fail_to_pass)])
    _section("New tests", proof.new_tests)
    if mutation := proof.mutation:
        change = f"{mutation.place}: `{mutation.before}` changed to `{mutation.after}`"
        _section("A mutation that only they catch", [change, _failure(mutation.caught_by)])
    _section("Removed tests", proof.removed_tests)
    _section("Changed tests", proof.changed_tests)
    _section("Renamed or moved tests", [f"{old} -> {new}" for old, new in proof.moved_tests.items()])
    _section("Dependencies", [*map(_dependency, proof.dependencies)] or proof.manifests)
    _section("Checks that pass", proof.checks)
    _section("Changed lines that those tests never execute", proof.strength.unexecuted)
    _section("Hunks that can be reverted with those tests still green", proof.strength.spare)
    _section("Flaky", proof.flaky)
    _section("Already failing", proof.already_failing)
    _section("Notes", proof.notes)
    say(f"\nStill passing: {count(proof.still_passing, 'other test' if proof.command else 'test')}.")
    if proof.command:
        say(f"To reproduce: {proof.command}")


def _show_untested(untested: Untested) -> None:
    _section("Changed files that no running suite covers", untested.paths)
    _section("Suites that did not run", [f"{suite}: {why}" for suite, why in untested.suites.items()])
    for service, tests in untested.without_service.items():
        _section(f"Skipped for want of {service}", tests)
    _section("Set aside for needing the internet or Docker", untested.offline)


def _criterion(criterion: Assessed) -> str:
    tests = (f"{each.test}: {each.result}{', held back' * each.held_back}" for each in criterion.tests)
    return "\n      ".join([f"{criterion.text} (weight {criterion.weight}, {criterion.state})", *tests])


def _dependency(package: Dependency) -> str:
    released = f"released {package.released}" if package.released else None
    facts = ", ".join(filter(None, [released, package.licence]))
    change = f"{package.name}: {package.old or 'absent'} -> {package.new or 'absent'}"
    return f"{change} ({facts})" if facts else change


def _failure(failure: Failure) -> str:
    return f"{failure.test}\n      {failure.message}".rstrip()


def _section(heading: str, lines: Sequence[str]) -> None:
    if lines:
        say(f"\n{heading}", "bold")
        more = [f"and {len(lines) - _MOST} more"] if len(lines) > _MOST else []
        say("\n".join(f"  {line}" for line in [*lines[:_MOST], *more]))
