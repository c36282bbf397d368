"""The suites on the plain base: each measured once, and kept on disk."""

import contextlib
import hashlib
import tempfile
import threading
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter

from sandbox.common.text import Progress, count
from sandbox.gate.evidence import Baseline
from sandbox.gate.health import assess, together
from sandbox.gate.verdict import Health
from sandbox.suite.run import Suites
from sandbox.suite.runner import Request, Selection
from sandbox.suite.targets import Target, merge

_KEPT = 100
_FORMAT = 4
"""Raise it when a runner would report the same suite differently."""


class Baselines:
    """One for each suite and each scope that is asked for."""

    def __init__(self, suites: Suites, base: str, cache: Path, progress: Progress) -> None:
        self._suites = suites
        self._base = base
        self._cache = cache
        self._progress = progress
        self._lock = threading.Lock()
        self._known: dict[Selection | None, dict[str, tuple[Baseline, Health]]] = {}

    def get(self, scope: Selection | None) -> tuple[Baseline, Health]:
        """All suites as one."""
        each = self.by_suite(scope).values()
        report = merge((baseline.report for baseline, _ in each), None)
        changing = frozenset(function for baseline, _ in each for function in baseline.changing)
        return Baseline(report, changing), together([health for _, health in each], report)

    def by_suite(self, scope: Selection | None) -> dict[str, tuple[Baseline, Health]]:
        """Each is judged apart: a small suite that is all red would be lost in the sum, and guard nothing."""
        if scope is not None:
            # So that patches which differ only in the names of their new files share one.
            scope = Selection(scope.paths.intersection(self._suites.repository.entries(self._base)))
        with self._lock:
            if scope not in self._known:
                self._known[scope] = {each.name: self._find(each, scope) for each in self._suites.targets}
            return self._known[scope]

    def _find(self, target: Target, scope: Selection | None) -> tuple[Baseline, Health]:
        suites = replace(self._suites, scope=scope, only=target.name)
        tree = suites.repository.tree(self._base)
        settings = target.runner.config
        files = None if scope is None else sorted(scope.paths)
        installed = suites.environment.key_of(target.name)
        key = repr((_FORMAT, version("agent-fix"), installed, tree, target.name, settings, files))
        file = self._cache / "base-results" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
        stored = _load(file)
        if stored is None:
            number = target.name.removeprefix(target.folder).lstrip("#")
            suite = f"suite {number}" if number else "the suite"
            what = suite if files is None else count(len(files), "test file")
            where = f" in {target.folder}" if target.folder else ""
            self._progress(f"Running {what}{where} on the base")
        found = stored or self._measure(suites, tree)
        health = assess(
            found.report,
            settings.max_base_failures,
            tests_in=lambda path: len(suites.targets.declared(tree, path)),
            lacks=suites.environment.lacks,
        )
        # Whatever broke the suite may be gone next time.
        if stored is None and health.problem is None:
            _save(file, found)
        return found, health.model_copy(update={"is_sample": files is not None})

    def _measure(self, suites: Suites, tree: str) -> Baseline:
        report = suites.run(tree, Request(await_exit=True, progress=self._progress))
        variable = [case for case in report.cases if case.id != case.function]
        if not variable or report.unfinished:
            return Baseline(report)
        listing = suites.run(tree, Request(Selection.of(variable), seed=2, list_only=True))
        again = {case.id for case in listing.cases}
        return Baseline(report, frozenset(case.function for case in variable if case.id not in again))


def _load(file: Path) -> Baseline | None:
    try:
        return TypeAdapter(Baseline).validate_json(file.read_bytes())
    except (OSError, ValueError):
        return None


def _save(file: Path, baseline: Baseline) -> None:
    """A cache that cannot be written costs time, and is no reason to fail."""
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
            draft.write(TypeAdapter(Baseline).dump_json(baseline))
        Path(draft.name).replace(file)
        for old in sorted(file.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-_KEPT]:
            old.unlink()
