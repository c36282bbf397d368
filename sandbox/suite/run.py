"""Running tests on trees, each run in a fresh sandbox."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from sandbox.backends.interface import Sandbox
from sandbox.environment.active import ActiveSandbox
from sandbox.environment.prepare import Environment
from sandbox.git.repository import Change, Repository
from sandbox.suite.probes.probes import Reach, make_probes
from sandbox.suite.runner import Case, Report, Request, Selection
from sandbox.suite.targets import Target, Targets, merge

LANES = 2
_TRACING_SLOWDOWN = 5


@dataclass(frozen=True)
class Job:
    tree: str
    request: Request
    into: list[Report]
    """The part of the evidence that gets the report."""


@dataclass(frozen=True)
class Visit:
    """For a caller who wants more of a run than its report."""

    variables: Mapping[str, str] = field(default_factory=dict)
    before: Callable[[Sandbox], None] | None = None
    after: Callable[[Sandbox], None] | None = None


@dataclass(frozen=True)
class Suites:
    """A repository's suites, with the environment in which they run."""

    repository: Repository
    environment: Environment
    targets: Targets
    scope: Selection | None = None
    """What stands for the whole suite, if not all of it."""
    only: str | None = None
    """The name of the one suite to run, if not all."""
    follows_manifests: bool = False
    """Each tree gets the dependencies that its own manifests ask for, and not those of the base."""
    _environments: dict[str, Environment] = field(default_factory=dict)

    def environment_of(self, tree: str) -> Environment:
        """Raises `DependencyError` if the tree asks for what may not or cannot be installed."""
        if not self.follows_manifests:
            return self.environment
        if tree not in self._environments:
            self._environments[tree] = self.environment.for_tree(tree)
        return self._environments[tree]

    def run(self, tree: str, request: Request, visit: Visit | None = None) -> Report:
        visit = visit or Visit()
        reports = []
        for target, narrowed in self._shares(request):
            with self.environment_of(tree).open(tree, target.name, visit.before) as sandbox:
                reports.append(target.run(ActiveSandbox(sandbox, visit.variables), tree, narrowed))
                if visit.after:
                    visit.after(sandbox)
        return merge(reports, request.selection)

    def run_all(self, jobs: Sequence[Job], meanwhile: Sequence[Callable[[], None]] = ()) -> None:
        """Side by side, and beside any other work. Reports are filed in the order of the jobs."""
        pool = ThreadPoolExecutor(LANES, thread_name_prefix="gate")
        try:
            others = [pool.submit(work) for work in meanwhile]
            running = [pool.submit(self.run, job.tree, job.request) for job in jobs]
            for job, future in zip(jobs, running, strict=True):
                job.into.append(future.result())
            for other in others:
                other.result()
        finally:
            # After Ctrl-C, waiting here would keep the caller from closing the fleet, which ends the runs.
            pool.shutdown(wait=False, cancel_futures=True)

    def reach(self, tree: str, fix: Sequence[Change], cases: Sequence[Case]) -> Reach:
        """Run these tests once more, to see which lines of the fix they execute."""
        request = Request(Selection.of(cases), ids=frozenset(case.id for case in cases))
        return self._trace(tree, fix, [request], [self.targets.owner(case) for case in cases])

    def trace(self, tree: str, changes: Sequence[Change], *parts: Selection) -> Reach:
        """The same for any parts of the suite, one after another."""
        return self._trace(tree, changes, [Request(part) for part in parts if part], self.targets)

    def _trace(
        self, tree: str, changes: Sequence[Change], requests: Sequence[Request], owners: Iterable[Target]
    ) -> Reach:
        """It ends as soon as every statement has run."""
        languages = {language for target in owners for language in target.runner.languages}
        probes = make_probes(self.repository, changes, languages)
        marks: set[str] = set()
        visit = Visit(probes.variables, probes.lay, lambda sandbox: marks.update(probes.marks(sandbox)))
        for request in requests:
            if not (awaited := probes.awaited(marks)):
                break
            report = self.run(tree, replace(request, slowdown=_TRACING_SLOWDOWN, until=awaited), visit)
            if not marks and report.broken and probes.rewrites:
                # The compiler refused the probes.
                return Reach(None, unmeasured=tuple(change.path for change in changes))
        return probes.reach(marks)

    def _shares(self, request: Request) -> Iterator[tuple[Target, Request]]:
        for target in self.targets:
            narrowed = target.narrow(replace(request, scope=self.scope))
            if narrowed and self.only in (None, target.name):
                yield target, narrowed
