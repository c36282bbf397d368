"""Whether a suite on the plain base is sound enough to judge by."""

from collections.abc import Callable, Sequence

from sandbox.common.text import count
from sandbox.config import CONFIG_PATH
from sandbox.environment.diagnosis import explain, needs_docker, needs_internet
from sandbox.gate.verdict import Health
from sandbox.gate.wording import as_case, ids, listed
from sandbox.suite.runner import Case, Report

TOLERATED_NUMBER = 10
TOLERATED_SHARE = 1 / 5


def assess(
    report: Report, allowed: int | None, tests_in: Callable[[str], int], lacks: Sequence[str] = ()
) -> Health:
    """`tests_in` says how many tests are written under a path that did not load.

    `lacks` are sentences on what set-up could not supply.
    """
    failing, offline = sort_failures(report)
    red = [*map(as_case, report.broken), *failing]
    passed = sum(case.status == "passed" for case in report.cases)
    unloaded = sum(max(1, tests_in(entry.path)) for entry in report.broken)
    bad = len(failing) + unloaded
    total = len(report.cases) - len(offline) + unloaded
    problem = None
    if not report.started:
        advice = _cause(red, lacks) or f"Check `environment.setup` and `tests.command` in {CONFIG_PATH}."
        words = red[0].message if red else report.unfinished
        problem = f"The test runner did not start on the base: {words} {advice}"
    elif report.unfinished:
        problem = (
            f"The suite did not finish on the base commit: {report.unfinished}. "
            f'In {CONFIG_PATH}, raise `tests.suite_timeout`, or set `tests.scope = "affected"`.'
        )
    elif bad > max(TOLERATED_NUMBER, total * TOLERATED_SHARE, allowed or 0):
        advice = _cause(red, lacks) or f"Supply what they lack under [environment] in {CONFIG_PATH}."
        problem = (
            f"On the base commit {bad:,} of {count(total, 'test')} fail or cannot be collected, so the "
            f"environment is presumed broken: {listed(ids(red))} ({red[0].message}). {advice}"
        )
        # To tolerate most of a suite would be to have no gate.
        if bad < total / 2:
            problem += f" If these failures are known, set `tests.max_base_failures = {bad}`."
    elif not passed and len(offline) > max(TOLERATED_NUMBER, allowed or 0):
        problem = (
            f"On the base commit no test passes, and {len(offline):,} fail for want of the internet, which a "
            f"sandbox does not have: {listed(ids(offline))} ({offline[0].message}). "
            f"Have `environment.setup` in {CONFIG_PATH} fetch what they would download."
        )
    return Health(
        passed=passed,
        skipped=len(report.cases) - passed - len(failing) - len(offline),
        failing=ids(red),
        offline=ids(offline),
        seconds=report.seconds,
        problem=problem,
    )


def sort_failures(report: Report) -> tuple[list[Case], list[Case]]:
    """The failed tests that count, and those set aside for needing the internet or Docker.

    Docker is no excuse for most of a suite, since what is left could prove little.
    """
    failed = [case for case in report.cases if case.status == "failed"]
    excuses_docker = sum(map(needs_docker, failed)) * 2 < len(report.cases)
    failing: list[Case] = []
    aside: list[Case] = []
    for case in failed:
        (aside if needs_internet(case) or (excuses_docker and needs_docker(case)) else failing).append(case)
    return failing, aside


def together(parts: Sequence[Health], merged: Report) -> Health:
    """Several suites as one, with the first problem that any has. A test that two of them run counts once."""
    return Health(
        passed=sum(case.status == "passed" for case in merged.cases),
        skipped=sum(case.status not in ("passed", "failed") for case in merged.cases),
        failing=list(dict.fromkeys(test for part in parts for test in part.failing)),
        offline=list(dict.fromkeys(test for part in parts for test in part.offline)),
        seconds=sum(part.seconds for part in parts),
        problem=next((part.problem for part in parts if part.problem), None),
        is_sample=any(part.is_sample for part in parts),
    )


def _cause(red: list[Case], lacks: Sequence[str]) -> str:
    explained = explain(f"{case.message}\n{case.details}" for case in red)
    return " ".join([*lacks, explained] if explained else lacks)
