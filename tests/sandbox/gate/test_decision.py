"""The rules on recorded outcomes, with no sandbox."""

import random
from dataclasses import replace

import pytest

from sandbox.gate.claims import CLAIMS
from sandbox.gate.evidence import Baseline, Evidence
from sandbox.gate.health import assess
from sandbox.suite.probes.probes import Reach
from sandbox.suite.runner import Case, Report, Selection, Unloaded

decide = CLAIMS["fix"].decide
STATUS = {"P": "passed", "S": "skipped", "X": "xfailed", "F": "failed"}
PLANTED = Case("planted", "", "", "failed")
BROKEN = Report(unloaded=[Unloaded("t.py", "unloadable", "ImportError")])


def run(text, apart=False):
    """From words such as `old:P new[1]:F`."""
    pairs = (word.rsplit(":", 1) for word in text.split())
    cases = [Case(test, test.partition("[")[0], "t.py", STATUS[letter]) for test, letter in pairs]
    return Report(cases, selection=Selection.of(cases)) if apart else Report(cases, planted=[PLANTED])


def evidence(base="old:P", red="old:P new:F", whole="old:P new:P", fix=None, changing=(), **more):
    suite = run(whole)
    fields = {
        "red": [run(red)] * 3 if isinstance(red, str) else red,
        "green": [replace(suite, selection=Selection(frozenset(["t.py"])))] * 2,
        "whole": [suite],
        "fix_only": [run(base if fix is None else fix)],
        "suite_done": True,
        "reach": Reach(executed=True),
        "edited": frozenset(["t.py"]),
    }
    return Evidence(Baseline(run(base), frozenset(changing)), **fields | more)


def verdict(seen):
    objection = decide(seen).objection
    return objection.verdict if objection else "verified"


ALLOW = {"allow_changed_tests": True}
LAPSE = run("old:F new:P")
GOOD = run("old:P new:P")
ALONE, FAILS_ALONE = run("old:P", apart=True), run("old:F", apart=True)

VERIFIED = {
    "plain": evidence(),
    "red already": evidence("old:P bad:F", "old:P bad:F new:F", "old:P bad:F new:P"),
    "new test skips": evidence(whole="old:P new:P other:S"),
    "expected failure mended": evidence("old:X", "old:F", "old:P", "old:F"),
    "red only among its neighbours": evidence(red=[run("new:F")] * 3 + [run("new:P", apart=True)] * 2),
    "new import": evidence(red=[BROKEN] * 3),
    "new assertion": evidence(red="old:F", whole="old:P"),
    "xfail mark removed": evidence("old:X", "old:F", "old:P"),
    "inserted before a red case": evidence(
        "t[a0]:P t[a1]:F", "t[a0]:F t[a1]:P t[a2]:F", "t[a0]:P t[a1]:P t[a2]:F"
    ),
    "lines shift": evidence("t[l3]:P t[l9]:P", "new:F", "t[l5]:P t[l11]:P new:P"),
    "changing ids": evidence("t[ab]:P", "new:F", "t[cd]:P new:P", "t[ef]:P", changing=["t"]),
    "new test with changing ids": evidence(red="old:P new[ab]:F", whole="old:P new[cd]:P"),
    "amended body": evidence(red="old:F", whole="old:P", fix="old:F", **ALLOW),
    "amended parameter": evidence("t[a]:P", "t[b]:F", "t[b]:P", "t[a]:F", **ALLOW),
    "flaky on the base": evidence(whole="old:F new:P", base_reruns=[ALONE, FAILS_ALONE]),
    "red on the base by now": evidence(whole="old:F new:P", base_reruns=[run("old:F")]),
    "never fails again": replace(evidence(), whole=[LAPSE, *[ALONE] * 10, GOOD]),
    "removed by name": evidence("t[a]:P", "new:F", "new:P", "t[a]:F", allow_removed_tests=["t[a]"]),
    "removed by pattern": evidence(red="new:F", whole="new:P", fix="old:F", allow_removed_tests=["o*"]),
    "nothing to measure": evidence(reach=Reach(executed=None)),
}
REJECTED = {
    "never red": evidence(red="old:P new:P"),
    "skipped is not red": evidence(red="old:P new:S"),
    "red two times in three": evidence(red=[run("new:F"), run("new:F"), run("new:P")]),
    "red now and then alone": evidence(
        red=[run("new:F")] * 3 + [run("new:P", apart=True), run("new:F", apart=True)]
    ),
    "red in only two runs": evidence(red=[run("new:F")] * 2),
    "green two times in three": evidence(green=[run("new:P", apart=True), run("new:F", apart=True)]),
    "red by import alone": evidence(red=[BROKEN] * 3, whole="old:P"),
    "another new test fails": evidence(whole="old:P new:P other:F"),
    "another new test vanishes": evidence(red="old:P new:F other:F"),
    "unskipped and failing": evidence("old:S", "new:F", "old:F new:P"),
    "skipped": evidence(whole="old:S new:P"),
    "xfailed": evidence(whole="old:X new:P"),
    "expected failure now fails": evidence("old:X", "new:F", "old:F new:P"),
    "and is deleted": evidence("old:X", "new:F", "new:P", "old:F"),
    "never exits": replace(evidence(), whole=[replace(GOOD, lingered=True)]),
    "deleted": evidence(whole="new:P"),
    "another one removed": evidence(whole="new:P", allow_removed_tests=["ol", "[o]ld", "ol?"]),
    "removable but kept and broken": evidence(whole="old:F new:P", allow_removed_tests=["*"]),
    "weakened": evidence(fix="old:F", **ALLOW),
    "weakened behind an import error": evidence(red=[BROKEN] * 3, fix="old:F", **ALLOW),
    "one mended and one broken": evidence("t[1]:P t[2]:F", "t[1]:P t[2]:F", "t[1]:F t[2]:P", "t[1]:F t[2]:P"),
    "parameter swapped": evidence("t[a]:P", "t[b]:P new:F", "t[b]:P new:P"),
    "fewer changing ids": evidence("t[a]:P t[b]:P", "new:F", "t[c]:P new:P", changing=["t"]),
    "amended without leave": evidence(red="old:F", whole="old:P", fix="old:F"),
    "renamed": evidence(red="same:P new:F", whole="same:P new:P", **ALLOW),
    "two cases amended into one": evidence("t[a]:P t[b]:P", "t[c]:F", "t[c]:P", "t[a]:F t[b]:F", **ALLOW),
    "weakened beside a new case": evidence("t[a]:P", "t[a]:P t[b]:F", "t[a]:P t[b]:P", "t[a]:F", **ALLOW),
    "always fails alone on the base": evidence(whole="old:F new:P", base_reruns=[FAILS_ALONE] * 20),
    "unsteady": replace(evidence(), whole=[LAPSE, *[ALONE] * 9, FAILS_ALONE, ALONE, GOOD]),
    "too few reruns": replace(evidence(), whole=[LAPSE, *[ALONE] * 9, GOOD]),
    "no repeat": replace(evidence(), whole=[LAPSE, *[ALONE] * 11]),
    "fails only in company": replace(evidence(), whole=[LAPSE, *[ALONE] * 10, LAPSE]),
    "fix not executed": evidence(reach=Reach(executed=False)),
    "nothing planted": replace(evidence(), whole=[replace(GOOD, planted=[])]),
    "planted test skipped": replace(
        evidence(), whole=[replace(GOOD, planted=[replace(PLANTED, status="skipped")])]
    ),
    "one planted test passed": evidence(
        fix_only=[replace(run("old:P"), planted=[PLANTED, replace(PLANTED, status="passed")])]
    ),
    "a subtest is now skipped": evidence(fix_only=[Report([replace(GOOD.cases[0], skipped_parts=1)])]),
}


@pytest.mark.parametrize("name", VERIFIED)
def test_verified(name):
    assert decide(VERIFIED[name]).objection is None


@pytest.mark.parametrize("name", REJECTED)
def test_rejected(name):
    assert verdict(REJECTED[name]) == "rejected"


def test_what_was_not_seen_is_an_error():
    assert verdict(evidence(fix_only=[Report(unfinished="it ran out of time")])) == "error"
    assert verdict(evidence(reach=None)) == "error"


def test_new_tests_in_a_suite_that_never_loads_are_told_why():
    dead = Report(unloaded=[Unloaded("", "unloadable", "No module named 'db'")])
    seen = Evidence(Baseline(dead), edited=frozenset(["tests/test_new.py"]), red=[dead], green=[dead])
    assert "No module named 'db'" in decide(seen).objection.reason


def test_excuses_are_listed():
    assert [each.case.id for each in decide(VERIFIED["never fails again"]).flaky] == ["old"]
    assert decide(VERIFIED["amended parameter"]).changes.changed == ["t[b]"]


WORSE = {"passed": ["skipped", "xfailed", "failed", None], "skipped": ["failed"], "xfailed": ["failed"]}


def worsen(seen, rng):
    """One outcome on a tree with the fix gets worse, or one passing test disappears."""
    side = rng.choice(["green", "whole", "fix_only"])
    runs = list(getattr(seen, side))
    index = rng.randrange(len(runs))
    cases = list(runs[index].cases)
    # Numbered cases are told apart by the suite's outcomes, so a change there makes other tests of them.
    told_apart = [case for case in cases if side != "whole" or case.function != "n"]
    if choices := [case for case in told_apart if case.status in WORSE]:
        victim = rng.choice(choices)
        status = rng.choice(WORSE[victim.status])
        place = cases.index(victim)
        cases[place : place + 1] = [replace(victim, status=status)] if status else []
    runs[index] = replace(runs[index], cases=cases)
    return replace(seen, **{side: runs})


def random_evidence(rng):
    old = rng.sample(["a", "b", "t[x]", "t[y]", "n[0]", "n[1]"], rng.randint(1, 4))
    new = [test for test in old if rng.random() < 0.9] + rng.sample(
        ["new", "t[z]", "n[2]"], rng.randint(0, 2)
    )

    def outcomes(tests, letters):
        return " ".join(f"{test}:{rng.choice(letters)}" for test in tests)

    return evidence(
        outcomes(old, "PPPPFSX"),
        outcomes(new, "PFF"),
        outcomes(new, "P" * 12 + "FSX"),
        outcomes(old, "P" * 8 + "FS"),
        changing=rng.choice([[], ["t"]]),
        allow_changed_tests=rng.random() < 0.5,
        base_reruns=[run(outcomes(old, "PPPPPF"), apart=True) for _ in range(rng.randint(0, 2))],
    )


def excuses(seen):
    decision = decide(seen)
    return {*(each.case.id for each in decision.flaky), *decision.changes.excused}


@pytest.mark.parametrize("seed", range(5))
def test_no_worsening_turns_a_rejection_into_a_proof(seed):
    """Except by making a test one that the proof lists as flaky or as changed."""
    rng = random.Random(seed)
    verdicts = set()
    for seen in [*REJECTED.values(), *VERIFIED.values(), *(random_evidence(rng) for _ in range(250))]:
        before = verdict(seen)
        verdicts.add(before)
        for _ in range(4):
            worse = worsen(seen, rng)
            after = verdict(worse)
            if before != "verified" and after == "verified":
                assert excuses(worse) - excuses(seen), (seen, worse)
            seen, before = worse, after
    assert verdicts == {"verified", "rejected"}


@pytest.mark.parametrize(
    ("passed", "failed", "allowed", "broken"),
    [
        (0, 10, None, False),
        (0, 11, None, True),
        (44, 11, None, False),
        (43, 11, None, True),
        (0, 11, 11, False),
    ],
)
def test_health_floor(passed, failed, allowed, broken):
    report = run(" ".join(f"t{n}:{'P' if n < passed else 'F'}" for n in range(passed + failed)))
    health = assess(report, allowed, lambda path: 0)
    assert (health.passed, len(health.failing), bool(health.problem)) == (passed, failed, broken)


@pytest.mark.parametrize(
    "message",
    [
        "Error: Could not find a working container runtime strategy",
        "docker.errors.DockerException: Error while fetching server API version: ('Connection aborted.')",
        "FileNotFoundError: [Errno 2] No such file or directory: 'docker'",
    ],
)
def test_tests_that_start_containers_are_set_aside_unless_they_are_most_of_the_suite(message):
    def health(passing):
        report = run(" ".join(f"t{n}:{'P' if n < passing else 'F'}" for n in range(31)))
        return assess(Report([replace(case, message=message) for case in report.cases]), None, len)

    assert (health(16).problem, health(16).failing, len(health(16).offline)) == (None, [], 15)
    assert "a sandbox has no Docker" in health(15).problem


def test_a_suite_is_broken_if_all_of_it_waits_for_a_download():
    report = run(" ".join(f"t{n}:F" for n in range(11)))
    failed = [replace(case, message="Error: getaddrinfo EAI_AGAIN example.com") for case in report.cases]

    assert "no test passes, and 11 fail for want of the internet" in assess(Report(failed), None, len).problem
    assert assess(Report(failed), 11, len).problem is None
    assert assess(Report(failed[:10]), None, len).problem is None


def test_known_failures_are_offered_only_for_a_minority_and_the_internet_is_no_fault():
    report = run(" ".join(f"t{n}:{'P' if n < 20 else 'F'}" for n in range(31)))
    assert "max_base_failures = 11" in assess(report, None, lambda path: 0).problem

    unresolved = "socket.gaierror: [Errno -3] Temporary failure in name resolution"
    health = assess(Report([replace(case, message=unresolved) for case in report.cases]), None, len)
    assert (health.problem, health.failing, len(health.offline)) == (None, [], 11)
