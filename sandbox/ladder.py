"""From a commit to a gate with healthy suites. Each rung changes the recipe, and the base's tests judge it.

The rungs are what the repository declares, its manifests, rules for known symptoms, and a model's changes.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from sandbox.backends.interface import Fleet, Sandbox, Spec
from sandbox.common.errors import ConfigError, SetupError
from sandbox.common.text import Progress, count, silent
from sandbox.config import RepoConfig
from sandbox.environment.changes import Changes
from sandbox.environment.diagnosis import explain, gathered, wants_service
from sandbox.environment.discover import Discovery, named_suites
from sandbox.environment.install import Installations
from sandbox.environment.prepare import Environment, Prepared, prepare_suite
from sandbox.environment.recipe import NotRun, Suite
from sandbox.environment.remedies import Evidence, History, Notebook, Remedy, remedies
from sandbox.environment.setup import log_end
from sandbox.environment.snapshots import Snapshots
from sandbox.environment.written import write_recipe
from sandbox.gate.collect import LONG_SUITE
from sandbox.gate.gate import Gate
from sandbox.gate.health import sort_failures
from sandbox.git.repository import Repository
from sandbox.suite.run import Visit
from sandbox.suite.runner import Report, Selection

TRIES = 4
"""For a model's changes."""
_MAX_REMEDIES = 8
_UNTRIED = "It was left out, since another suite is broken."


@dataclass(frozen=True)
class _Rung:
    """One suite's result under one recipe."""

    suite: Suite
    evidence: Evidence
    problem: str | None
    passed: int = 0
    collected: int = 0
    prepared: Prepared | None = None
    ready: tuple[Gate, Environment] | None = None
    """For this suite alone."""
    error: SetupError | ConfigError | None = None
    spot: Report | None = None
    """If the suite is long and healthy: its files in which tests are red or lack a service."""

    @property
    def score(self) -> tuple[bool, bool, int]:
        return self.error is None, self.problem is None, self.passed


@dataclass(frozen=True)
class Trial:
    problem: str | None
    """None if the suites are healthy."""
    log: str
    """What set-up or the red tests printed: untrusted text."""
    collected: int
    """How many tests were found in the suite that has the problem, or else in the main one."""
    repaired: bool
    """A model's changes are part of the recipe."""
    _config: RepoConfig
    _suites: list[Suite]
    _outcome: tuple[Gate, Environment] | SetupError | ConfigError

    @property
    def settings(self) -> str:
        """The recipe, written down as the repository's configuration file."""
        return write_recipe(self._config, self._suites)

    @property
    def installed(self) -> str:
        """What the recipe came to. Empty if set-up failed."""
        return "" if isinstance(self._outcome, Exception) else self._outcome[1].summary

    def ready(self) -> tuple[Gate, Environment]:
        """Raises what stopped set-up. An unhealthy suite still gives a gate, whose `health` says so."""
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome


class Ladder:
    def __init__(
        self,
        fleet: Fleet,
        repository: Repository,
        base: str,
        config: RepoConfig,
        *,
        namespace: str,
        cache: Path,
        progress: Progress = silent,
        origin: str | None = None,
    ) -> None:
        """`cache` is the gate's folder for this repository, and `origin` is as for the gate."""
        self._origin = origin
        self.repository = repository
        self.base = base
        self.discovery = Discovery(repository, base, config)
        self._fleet = fleet
        self._config = config
        self._cache = cache
        self._progress = progress
        self._installations = Installations(Snapshots(fleet, namespace, progress), repository, base)
        self._recipe = self.discovery.recipe()
        self._notebook = Notebook(cache / "recipes", repository.tree(base))
        self._histories = {suite.name: self._notebook.read(suite) for suite in self._recipe.suites}
        self._rungs: dict[str, _Rung] = {}
        """The last result of each suite, by its name in the first recipe."""
        self._gates: dict[str, Gate] = {}
        self._troubled = self._recipe.suites[0]
        self._most_collected = 0

    def climb(self) -> Trial:
        """As far as the rules lead, from whatever mended this recipe before."""
        for suite in self._recipe.suites:
            history = self._histories[suite.name]
            if suite.name not in self._rungs and not history.left_out:
                self._rungs[suite.name], self._histories[suite.name] = self._mend(suite, history)
                self._remember(suite)
            if not suite.is_optional and self._rungs[suite.name].problem:
                self._troubled = suite
                break
        return self._trial(self._rungs[self._troubled.name])

    def attempt(self, changes: Changes) -> Trial:
        """Lay a model's changes over the recipe that `climb` left, in place of any tried before."""
        suite = self._troubled
        history = self._histories[suite.name]
        accepted = [*history.accepted, Remedy(changes=changes, by_model=True)]
        rung, history = self._mend(suite, History(accepted=accepted))
        if not rung.problem and rung.collected < self._most_collected:
            fewer = f"{count(rung.collected, 'test')} were collected, and {self._most_collected:,} before."
            rung = replace(rung, problem=f"{fewer} A repair may not leave tests out.")
        elif not (rung.problem or rung.passed):
            rung = replace(rung, problem="No test passes.")
        self._rungs[suite.name] = rung
        if rung.problem:
            return self._trial(rung)
        self._histories[suite.name] = history
        self._remember(suite)
        return self.climb()

    @contextmanager
    def open(self) -> Iterator[Sandbox]:
        """An offline sandbox with the base's tree, and with as much of the last trial as could be set up."""
        prepared = self._rungs[self._troubled.name].prepared
        with ExitStack() as stack:
            try:
                if prepared is None:
                    raise SetupError("Nothing is installed.")
                plain = replace(prepared, suite=replace(prepared.suite, before_tests=()))
                sandbox = stack.enter_context(self._environment([plain], []).open(self.base))
            except SetupError:
                sandbox = stack.enter_context(
                    open_bare(self._fleet, self.repository, self.base, self._config)
                )
            yield sandbox

    def _mend(self, first: Suite, history: History) -> tuple[_Rung, History]:
        """Try each remedy that the failures suggest, and keep those that help."""
        accepted, refused = list(history.accepted), list(history.refused)
        rung = self._judge(first, accepted)
        for _ in range(_MAX_REMEDIES):
            suggested = remedies(self.discovery, rung.suite, rung.evidence)
            remedy = next((each for each in suggested if each not in accepted + refused), None)
            if remedy is None:
                break
            self._progress(f"Trying again {remedy.describe()}")
            tried = self._judge(first, [*accepted, remedy], rung.spot)
            if self._is_progress(rung, tried, remedy):
                accepted.append(remedy)
                rung = tried
            else:
                refused.append(remedy)
        return rung, History(accepted=accepted, refused=refused)

    def _is_progress(self, before: _Rung, after: _Rung, remedy: Remedy) -> bool:
        """One missing thing often hides the next, so it is enough that a symptom has gone."""
        if after.score != before.score or not before.evidence.is_broken or not remedy.is_for_symptom:
            return after.score > before.score
        return remedy not in remedies(self.discovery, before.suite, after.evidence)

    def _judge(self, first: Suite, applied: list[Remedy], spot: Report | None = None) -> _Rung:
        """With a `spot`, the whole suite runs only if more tests pass there than did."""
        suite = first
        for remedy in applied:
            suite = remedy.applied_to(suite, self.discovery)
        prepared = None
        try:
            prepared = prepare_suite(self._installations, suite)
            others = (each for each in self._recipe.suites if each.name != first.name)
            left_out = [each.left_out(_UNTRIED) for each in others] + _replaced(first, suite)
            environment = self._environment([prepared], left_out)
            # A remedy may change nothing, as when the best toolchain is in use already.
            key = repr((environment.key, suite.name, suite.tests))
            gate = self._gates.get(key) or self._gates.setdefault(key, self._gate(environment))
            if spot and spot.selection:
                again = gate.observe(self.repository.tree(self.base), spot.selection.paths, Visit())
                if _passed(again) <= _passed(spot):
                    return _Rung(suite, Evidence("", is_broken=False), "No more tests pass.")
            report, health = gate.suites()[suite.name]
        except (SetupError, ConfigError) as error:
            log = error.log if isinstance(error, SetupError) else ""
            evidence = Evidence(log, is_broken=True, is_hopeless=isinstance(error, ConfigError))
            return _Rung(suite, evidence, str(error), prepared=prepared, error=error)
        failed, _ = sort_failures(report)
        texts = [f"{file.message}\n{file.details}" for file in report.broken]
        texts += [f"{case.message}\n{case.details}" for case in failed]
        skipped = (wants_service(case) for case in report.cases if case.status == "skipped")
        nothing_passes = bool(texts) and not health.passed
        problem = health.problem or (explain(texts) if nothing_passes else None)
        if problem or nothing_passes:
            texts = [*(f"$ {step}\n{log}" for step, log in prepared.failed_steps.items()), *texts]
        evidence = Evidence(
            gathered(texts),
            is_broken=bool(problem) or nothing_passes,
            has_run=True,
            is_hopeless=bool(report.unfinished),
            wanted_services=tuple(dict.fromkeys(filter(None, skipped))),
        )
        rung = _Rung(
            suite, evidence, problem, health.passed, len(report.cases), prepared, (gate, environment)
        )
        if evidence.is_broken or report.seconds < LONG_SUITE:
            return rung
        lacking = [case for case in report.cases if case.status == "skipped" and wants_service(case)]
        files = Selection(
            frozenset([*(each.file for each in failed + lacking), *(each.path for each in report.broken)])
        )
        return replace(
            rung, spot=Report([case for case in report.cases if files.covers(case)], selection=files)
        )

    def _remember(self, suite: Suite) -> None:
        """Only what ended well is kept, so that a passing fault is not."""
        rung, history = self._rungs[suite.name], self._histories[suite.name]
        if suite.is_optional and (rung.problem or not rung.passed):
            reason = rung.problem or (
                "No test passes." if rung.evidence.output else "It has no tests that run."
            )
            self._histories[suite.name] = History(left_out=suite.left_out(reason))
        elif rung.problem:
            return
        if self._histories[suite.name] != History() or history != History():
            self._notebook.write(suite, self._histories[suite.name])

    def _trial(self, troubled: _Rung) -> Trial:
        self._most_collected = max(self._most_collected, troubled.collected)
        histories = self._histories
        kept = [rung for name, rung in self._rungs.items() if not histories[name].left_out]
        repaired = any(remedy.by_model for history in histories.values() for remedy in history.accepted)
        suites = [rung.suite for rung in kept]
        is_alone = troubled.problem or len(self._recipe.suites) == 1
        outcome = troubled.error or (troubled.ready if is_alone else self._assemble(kept))
        assert outcome
        log = log_end(troubled.evidence.output)
        return Trial(troubled.problem, log, troubled.collected, repaired, self._config, suites, outcome)

    def _assemble(self, rungs: list[_Rung]) -> tuple[Gate, Environment]:
        """One gate for all. Each healthy suite's results on the base are in the gate's cache by now."""
        not_run = [history.left_out for history in self._histories.values() if history.left_out]
        not_run += _replaced(self._troubled, self._rungs[self._troubled.name].suite)
        suites = named_suites([rung.suite for rung in rungs])
        prepared = [
            replace(rung.prepared, suite=suite)
            for rung, suite in zip(rungs, suites, strict=True)
            if rung.prepared
        ]
        environment = self._environment(prepared, not_run)
        return self._gate(environment), environment

    def _environment(self, prepared: list[Prepared], left_out: list[NotRun]) -> Environment:
        return Environment(
            self._installations.snapshots,
            self.repository,
            self.base,
            prepared,
            [*left_out, *self._recipe.not_run],
        )

    def _gate(self, environment: Environment) -> Gate:
        return Gate(
            self.repository,
            self.base,
            self._config,
            environment,
            cache=self._cache,
            progress=self._progress,
            origin=self._origin,
        )


@contextmanager
def open_bare(fleet: Fleet, repository: Repository, base: str, config: RepoConfig) -> Iterator[Sandbox]:
    """An offline sandbox with the base's files, and nothing installed."""
    with fleet.start(Spec(image=config.environment.image)) as sandbox:
        sandbox.unpack(repository.archive(base))
        yield sandbox


def _passed(report: Report) -> int:
    return sum(case.status == "passed" for case in report.cases)


def _replaced(first: Suite, now: Suite) -> list[NotRun]:
    """A model may choose another folder, and the proof must then name the first."""
    is_replaced = first.folder != now.folder and first.project.ecosystem
    return [first.left_out("It could not be set up.")] if is_replaced else []
