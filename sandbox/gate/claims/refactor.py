"""The claim `refactor`: behaviour is kept, as far as a suite that executes the whole change can tell."""

import posixpath
import re
from dataclasses import replace

from sandbox.common.text import count, printable
from sandbox.environment.dependencies.changes import changed_dependencies, is_lock_file
from sandbox.gate.claims.claim import Account, Claim
from sandbox.gate.collect import LONG_SUITE, Collector
from sandbox.gate.decision import Decision, Objection, decide, decide_early, new_tests_fail
from sandbox.gate.evidence import Coverage, Evidence
from sandbox.gate.patch import Patch, is_document
from sandbox.gate.rules.edited_tests import is_weakened, rewritten, weakened
from sandbox.gate.rules.red_green import RED, trials
from sandbox.gate.verdict import Strength
from sandbox.gate.wording import ids, listed, with_cause
from sandbox.git.repository import Change
from sandbox.languages.ecosystems import ECOSYSTEMS
from sandbox.suite.affected import changed_definitions
from sandbox.suite.probes.probes import Reach
from sandbox.suite.runner import Case, Selection

_NEAREST_FILES = 10
_FOR_TOOLS = re.compile(
    r"""(?x)
    (^|/)\.[^/]*(/|$) | ^docs?/ | \.config\.\w+$ | \.typed$
    | (^|/)(Makefile|[Jj]ustfile|MANIFEST\.in)$
    | (^|/)(biome|clippy|codecov|mkdocs|mypy|noxfile|pyrightconfig|renovate|ruff|rustfmt|tsconfig)\.[\w.]+$
    """
)
_MARKUP = re.compile(r"\.(md|rst|adoc)$")
_READ_BY_PROGRAMS = re.compile(r"(^|/)(assets|content|data|locales?|prompts|resources|static|templates)/")
_UNMEASURED = Objection("It was not measured whether the suite executes the change.", verdict="error")


class Refactor(Claim):
    name = "refactor"

    def bounds(self, patch: Patch) -> str | None:
        if not patch.split.fix_changes:
            return "The patch changes only tests and their settings, so it is no refactor."
        watched = {change.path for change in _to_watch(patch)}
        if unreadable := [each.path for each in patch.fix if each.path in watched and each.kind is None]:
            return _cannot_see(unreadable).reason
        return patch.under_test()

    def collect(self, collector: Collector) -> None:
        evidence = collector.evidence
        collector.run_own_tests()
        if new_tests_fail(evidence):
            return
        collector.search_suite()

        def measure() -> None:
            evidence.coverage = _measure(collector)

        # Measuring can take as long as the suite, so the two run side by side.
        collector.look_for_regressions([] if _expectations(evidence) else [measure])

    def decide(self, evidence: Evidence) -> Decision:
        if not evidence.suite_done:
            return decide_early(evidence) or Decision(_UNMEASURED)
        decision = decide(evidence)
        objection = decision.objection or _lost(decision) or _expectations(evidence) or _unexecuted(evidence)
        return replace(decision, objection=objection, proven=[])

    def account(self, patch: Patch, evidence: Evidence, decision: Decision) -> Account:
        assert evidence.coverage
        executed = evidence.coverage.written.hit
        headline = "The patch changes no statement"
        if executed or evidence.coverage.replaced.hit:
            headline = "The suite executes every changed statement"
        notes = []
        if settings := _settings(patch):
            notes.append(f"No test is known to read these manifests and tools' settings: {listed(settings)}.")
        return Account(headline, strength=Strength(executed=list(executed)), notes=notes)


def _settings(patch: Patch) -> list[str]:
    """The changed files that are for installers and developers' tools."""
    manifests = {name for ecosystem in ECOSYSTEMS.values() for name in ecosystem.manifests}
    declaring = changed_dependencies(patch.repository, patch.split.tests, patch.split.whole)
    return [
        path
        for path in (change.path for change in patch.split.fix_changes)
        if not is_document(path)
        and (
            path in declaring
            or is_lock_file(path)
            or posixpath.basename(path) in manifests
            or _FOR_TOOLS.search(path)
        )
    ]


def _to_watch(patch: Patch) -> list[Change]:
    """The changes in which a test must be seen to run."""
    settings = _settings(patch)

    def is_prose(path: str) -> bool:
        return is_document(path) or bool(_MARKUP.search(path) and not _READ_BY_PROGRAMS.search(path))

    return [each for each in patch.split.fix_changes if each.path not in settings and not is_prose(each.path)]


def _measure(collector: Collector) -> Coverage:
    split = collector.patch.split
    changes = _to_watch(collector.patch)
    parts = _likeliest_first(collector)
    written = collector.suites.trace(split.whole, changes, *parts)
    if written.missed or written.unmeasured:
        return Coverage(written, Reach(None))
    # A statement that is taken away leaves nothing to watch, so it is watched on the base.
    undone = [Change(each.path, each.new, each.old) for each in changes]
    return Coverage(written, collector.suites.trace(split.tests, undone, *parts))


def _likeliest_first(collector: Collector) -> list[Selection]:
    """A long suite in parts: tests that are named after the changed code, the nearest files, and the rest."""
    base, split = collector.evidence.base.report, collector.patch.split
    if base.seconds < LONG_SUITE:
        return [_passing(base.cases, split.test_files)]
    names = list(map(_letters, changed_definitions(collector.patch.repository, split)))
    passing = (case for case in base.cases if case.status == "passed")
    namesakes = Selection.of(
        case for case in passing if any(name in _letters(case.function) for name in names)
    )
    near = {*collector.nearest()[:_NEAREST_FILES], *split.test_files}
    return [
        namesakes,
        _passing([case for case in base.cases if case.file in near], split.test_files),
        _passing([case for case in base.cases if case.file not in near], []),
    ]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _passing(cases: list[Case], own_files: list[str]) -> Selection:
    """The patch's test files, and the tests that pass on the base. One that fails guards nothing."""
    mixed = {case.file for case in cases if case.status in ("failed", "xfailed")}
    passing = [case for case in cases if case.status == "passed"]
    whole_files = {case.file for case in passing if case.file not in mixed}
    return Selection.of((case for case in passing if case.file in mixed), [*whole_files, *own_files])


def _lost(decision: Decision) -> Objection | None:
    if decision.changes.removed:
        return Objection(
            f"A refactor may lose no test, and this one removes {listed(decision.changes.removed)}."
        )
    return None


def _expectations(evidence: Evidence) -> Objection | None:
    """Whether a test now expects less, or something that the base does not do."""
    if names := [*ids(weakened(evidence)), *evidence.tests.weakened_helpers]:
        return Objection(f"A refactor keeps every assertion, and one is lost or altered in {listed(names)}.")
    base = evidence.base.report
    red_on_base = {case.id for case in base.cases if case.status in RED}
    edits = rewritten(evidence)

    def only_follows_a_name(case: Case) -> bool:
        if case.status != "unloadable" or case.function not in edits:
            return False
        old, new = edits[case.function]
        return not is_weakened(new, old) and old.literals == new.literals

    new = [
        trial.shown
        for trial in trials(evidence)
        if trial.promising and trial.case.id not in red_on_base and not only_follows_a_name(trial.shown)
        if trial.case.file in evidence.edited or not base.obstacle(trial.case.file)
    ]
    if new:
        return Objection(
            f"A refactor's tests expect nothing new, but the base fails {count(len(new), 'test')}: "
            f"{with_cause(new)}",
            new,
        )
    return None


def _unexecuted(evidence: Evidence) -> Objection | None:
    coverage = evidence.coverage
    if coverage is None:
        return _UNMEASURED
    if unmeasured := coverage.written.unmeasured + coverage.replaced.unmeasured:
        return _cannot_see(list(dict.fromkeys(unmeasured)))
    if missed := coverage.written.missed:
        return Objection(
            f"No passing test executes {count(len(missed), 'changed statement')}: {listed(missed, 5)}.",
            unexecuted=missed,
        )
    if missed := coverage.replaced.missed:
        return Objection(
            f"No passing test executes {count(len(missed), 'statement')} that the patch takes away. "
            f"On the base they are at {listed(missed, 5)}."
        )
    return None


def _cannot_see(paths: list[str]) -> Objection:
    return Objection(
        f"It cannot be seen whether a test exercises the change to {listed([*map(printable, paths)])}."
    )
