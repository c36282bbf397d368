"""Gathering the evidence on one patch, cheapest first. The rules alone say what it means."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from sandbox.common.text import Progress, count
from sandbox.config import RepoConfig
from sandbox.gate.checks import Checks
from sandbox.gate.decision import early_regressions, silenced
from sandbox.gate.evidence import Evidence
from sandbox.gate.patch import Patch
from sandbox.gate.reruns import Reruns
from sandbox.gate.rules.edited_tests import rewritten
from sandbox.gate.rules.matching import origins
from sandbox.gate.rules.red_green import TRIALS, company, trials
from sandbox.gate.rules.regressions import early_suspects, suspects
from sandbox.suite.run import LANES, Job, Suites
from sandbox.suite.runner import Request, Selection

PATIENCE = 5
"""Crashes and hangs that a run of the suite may have beyond the base's."""
SHORT_SUITE = 5
"""Seconds. Such a suite is run three times, for a better chance to see a test that became unsteady."""
LONG_SUITE = 10
"""Seconds. Before such a suite, the tests nearest to the fix get a share of its time."""
NEAR_SHARE = 1 / 8
NEAR_SECONDS = 30


class Collector:
    """The steps that claims share. One that has been taken for an earlier claim is not taken again."""

    def __init__(
        self,
        suites: Suites,
        patch: Patch,
        evidence: Evidence,
        *,
        config: RepoConfig,
        checks: Checks,
        nearest: Callable[[], list[str]],
        progress: Progress,
    ) -> None:
        self.suites = suites
        self.patch = patch
        self.evidence = evidence
        self.nearest = nearest
        """The base's test files that have a tie to the patch, closest first."""
        self.progress = progress
        self._split = patch.split
        self._config = config
        self._checks = checks
        self._ran_own_tests = False
        self._whole_suite = Request(
            patience=evidence.base.report.interruptions + PATIENCE,
            await_exit=not evidence.base.report.lingered,
            progress=progress,
        )
        self._reruns = Reruns(suites, patch, evidence, self._whole_suite, progress)

    def run_suite_first(self) -> None:
        """Where the edited test files are much of a long suite, to run them first would double the work.

        A contribution gets the suite whatever its own tests show, and the suite tells which tests are new.
        """
        evidence = self.evidence
        base = evidence.base
        in_own_files = sum(case.file in self._split.test_files for case in base.report.cases)
        if base.report.seconds * in_own_files <= LONG_SUITE * len(base.report.cases):
            return
        self._run_suites([])
        self._read_tests()
        edits = rewritten(evidence)
        changed = Selection.of(
            case
            for old, case in origins(base.report, evidence.whole[0], base.changing)
            if case.status == "passed" and (not old or old.status != "passed" or case.function in edits)
        )
        self.suites.run_all([self._red(changed) for _ in range(LANES if changed else 0)])

    def run_own_tests(self) -> None:
        """The test files that the patch changes, and the tests that are red on the base."""
        base = self.evidence.base.report
        failed = (case for case in base.cases if case.status == "failed")
        own = Selection.of(failed, [*self._split.test_files, *(each.path for each in base.broken)])
        if own and not self._ran_own_tests:
            self._ran_own_tests = True
            self.progress("Running the patch's tests")
            self.suites.run_all(self._both_sides(own))
            self._read_tests()

    def search_suite(self) -> None:
        """Changed data or helpers can turn a test red anywhere."""
        evidence = self.evidence
        if self._split.changes_support and not any(run.selection is None for run in evidence.red):
            self.progress("Running the suite without the fix and with it")
            jobs = [Job(self._split.tests, replace(self._whole_suite, await_exit=False), evidence.red)]
            if not evidence.whole:
                jobs.append(Job(self._split.whole, self._whole_suite, evidence.whole))
            self.suites.run_all(jobs)
            self._read_tests()

    def look_for_regressions(self, meanwhile: Sequence[Callable[[], None]] = ()) -> None:
        """The checks, the suite and the reruns of suspects. `meanwhile` is work to do beside the suite."""
        evidence = self.evidence
        if self._config.checks and not evidence.checks:
            self.progress(f"Running {count(len(self._config.checks), 'check')}")
            tree = self._split.whole
            evidence.checks = self._checks.run(self.suites.environment_of(tree), tree, self._config.checks)
        if any(check.broken for check in evidence.checks) or early_regressions(evidence):
            return
        if evidence.suite_done:
            self.suites.run_all([], meanwhile)
            return
        # An early rejection saves a repair loop time. Most contributions break nothing, and would only wait.
        may_end_early = self._split.fix_changes and not (evidence.whole or evidence.is_contribution)
        if evidence.base.report.seconds >= LONG_SUITE and may_end_early:
            self._try_nearest_tests()
            if early_regressions(evidence):
                return
        self._run_suites(meanwhile)
        self._read_tests()
        if not silenced(evidence):
            self._try_amended_tests()
            self._reruns.examine_suspects(self._config.tests.suite_timeout)
        evidence.suite_done = True

    def green(self, selection: Selection) -> Job:
        return Job(self._split.whole, self._reruns.request(selection), self.evidence.green)

    def _read_tests(self) -> None:
        evidence = self.evidence
        seen = (case for run in evidence.patched for case in run.cases)
        evidence.tests = self.patch.edited_tests(evidence.base.report.cases, seen)

    def _red(self, selection: Selection) -> Job:
        return Job(self._split.tests, self._reruns.request(selection), self.evidence.red)

    def _both_sides(self, selection: Selection) -> list[Job]:
        green = self.green(selection)
        if not self._split.fix_changes:
            return [green]
        return [Job(self._split.tests, green.request, self.evidence.red), green]

    def _try_nearest_tests(self) -> None:
        """Most regressions are near the fix, and can be shown long before the suite would end."""
        evidence = self.evidence
        base = evidence.base.report
        if not early_suspects(evidence):
            seconds = min(base.seconds * NEAR_SHARE, NEAR_SECONDS)
            sizes = Counter(case.file for case in base.cases)
            lanes = _share_out(self.nearest(), sizes, room=len(base.cases) * seconds / base.seconds)
            self.progress("Running the tests nearest to the fix")
            requests = (Request(Selection(frozenset(lane)), timeout=seconds) for lane in lanes if lane)
            self.suites.run_all([Job(self._split.whole, request, evidence.near) for request in requests])
        self._reruns.examine_early_suspects()

    def _run_suites(self, meanwhile: Sequence[Callable[[], None]]) -> None:
        evidence = self.evidence
        split = self._split
        known = len(evidence.base.report.cases)
        wanted = TRIALS if evidence.base.report.seconds < SHORT_SUITE else 1
        coming = wanted - len(evidence.whole)
        jobs = [Job(split.whole, self._whole_suite, evidence.whole)] * coming
        # A new test file can change other tests by being imported, so only the same tree is the same work.
        if split.test_changes and split.fix_changes and known and not evidence.fix_only:
            jobs.append(Job(split.fix, self._whole_suite, evidence.fix_only))
        if jobs:
            self.progress("Running the suite with the patch" + (f": {count(known, 'test')}" if known else ""))
        self.suites.run_all([*jobs, *self._missing_trials(coming)], meanwhile)

    def _missing_trials(self, coming: int = 0) -> list[Job]:
        """The runs that the promising tests still lack, given some coming runs of the suite."""
        pending = [trial for trial in trials(self.evidence) if trial.promising and not trial.proven]
        selection = company(pending)
        reds = max((TRIALS - len(trial.red) for trial in pending), default=0)
        greens = max((TRIALS - coming - len(trial.green) for trial in pending), default=0)
        if selection.paths:
            # Passing alone shows nothing of a test that passes alone without the fix too.
            greens = max(greens, reds)
        return [*(self._red(selection) for _ in range(reds)), *(self.green(selection) for _ in range(greens))]

    def _try_amended_tests(self) -> None:
        """A changed snapshot or data file can amend a test whose own file is untouched."""
        evidence = self.evidence
        tried = {function for run in evidence.red for function in run.by_function}
        untried = [
            each.case
            for each in suspects(evidence)
            if each.case.function not in tried
            and (not each.with_whole_patch or each.outcome.status == "missing")
        ]
        if untried and self._split.test_changes and self._split.fix_changes:
            self.suites.run_all(self._both_sides(Selection.of(untried)))
        self.suites.run_all(self._missing_trials())


def _share_out(files: list[str], sizes: Counter[str], room: float) -> list[set[str]]:
    """Give each file in turn to the emptiest lane, if its tests fit there."""
    lanes: list[set[str]] = [set() for _ in range(LANES)]

    def load(lane: set[str]) -> int:
        return sum(sizes[file] for file in lane)

    for path in files:
        lane = min(lanes, key=load)
        # A file that is too long for the time still shows what it can, in a lane of its own.
        if sizes[path] and (not lane or load(lane) + sizes[path] <= room):
            lane.add(path)
    return lanes
