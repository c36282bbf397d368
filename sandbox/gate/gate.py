"""The gate: a base commit and a patched tree go in, a verdict comes out, and no model has a say."""

import hashlib
import posixpath
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from sandbox.config import CONFIG_PATH, RepoConfig
from sandbox.environments.environment import Environment
from sandbox.errors import ConfigError, JobError, SandboxError
from sandbox.gate import baseline
from sandbox.gate.bounds import Bounds
from sandbox.gate.evidence import Baseline, Evidence
from sandbox.gate.inquiry import Inquiry
from sandbox.gate.proof import write_verdict
from sandbox.gate.reproduction import Reproducer
from sandbox.gate.rig import Rig
from sandbox.gate.split import Split, split_patch
from sandbox.gate.verdict import Health, Reproduction, Verdict
from sandbox.repository import Repository
from sandbox.runners.choose import choose_runner
from sandbox.runners.interface import Report
from sandbox.text import Progress, printable, silent


class Gate:
    """Judges trees against one base. It is safe to share between threads."""

    def __init__(
        self,
        repository: Repository,
        base: str,
        config: RepoConfig,
        environment: Environment,
        *,
        cache: Path,
        progress: Progress = silent,
    ) -> None:
        """`base` is a commit's id, and `cache` is this repository's own folder."""
        if config.tests.scope != "all":
            raise ConfigError(
                f'{CONFIG_PATH}: `tests.scope = "{config.tests.scope}"` is not supported yet. '
                "Remove it, and narrow a long suite with `tests.paths`."
            )
        self._repository, self._base, self._config = repository, base, config
        self._cache, self._progress = cache, progress
        self._runner = choose_runner(repository, base, config.tests)
        self._rig = Rig(environment, self._runner)
        self._bounds = Bounds(repository, base, config.protected_paths)
        self._lock = threading.Lock()
        # A repair loop tends to break the same tests again, and what they do on the base is known by then.
        self._base_reruns: list[Report] = []
        self._measured: tuple[Baseline, Health] | None = None

    def health(self) -> Health:
        return self._baseline()[1]

    def instructions(self) -> str:
        """A few lines that tell an agent how to run one test, and where tests live."""
        return self._runner.instructions()

    def side(self, path: str) -> Literal["tests", "fix", "protected"]:
        """For a file that holds the runner's settings among others this is `fix`; `split` looks inside."""
        path = posixpath.normpath(path)
        if path.partition("/")[0] in ("", "..") or self._bounds.protects(path):
            return "protected"
        return "tests" if self._runner.is_test_side(path) else "fix"

    def split(self, tree: str) -> Split:
        return split_patch(self._repository, self._base, tree, self._runner)

    def out_of_bounds(self, tree: str) -> str | None:
        """Why the tree breaks rule 6, if it does. This needs no sandbox."""
        return self._bounds.violation(tree)

    def reproduce(
        self, tree: str, *, allow_changed_tests: bool, existing: Sequence[str] = ()
    ) -> Reproduction:
        """Run the tree's new and changed tests, and the named existing ones, once without any fix."""
        if problem := self.out_of_bounds(tree) or self.health().problem:
            return Reproduction(failures=[], problem=problem)
        self._progress("Running the new tests without a fix")
        reproducer = Reproducer(self._rig, self._base, self._baseline()[0], self.split(tree), existing)
        return reproducer.run(allow_changed_tests=allow_changed_tests)

    def verify(self, tree: str, *, allow_changed_tests: bool) -> Verdict:
        """Raises only `SandboxError`, which is also how a cancelled run ends."""
        try:
            return self._verify(tree, allow_changed_tests)
        except SandboxError:
            raise
        except Exception as error:  # noqa: BLE001 - the verdict is where a failure of the gate is recorded.
            cause = str(error) if isinstance(error, JobError) else repr(error)
            return Verdict(verdict="error", reason=printable(f"The gate could not finish: {cause}"))

    def _verify(self, tree: str, allow_changed_tests: bool) -> Verdict:
        if reason := self.out_of_bounds(tree):
            return Verdict(verdict="rejected", reason=reason)
        split = self.split(tree)
        if not split.fix_changes:
            what = "changes only tests and their settings" if split.test_changes else "is empty"
            return Verdict(verdict="rejected", reason=f"The patch {what}, so there is no fix to prove.")
        base, health = self._baseline()
        if health.problem:
            return Verdict(verdict="error", reason=health.problem)
        edited = frozenset(change.path for change in split.test_changes)
        evidence = Evidence(base, allow_changed_tests, edited, base_reruns=list(self._base_reruns))
        inquiry = Inquiry(
            self._rig,
            self._base,
            split,
            evidence,
            rerun_seconds=self._config.tests.suite_timeout,
            progress=self._progress,
        )
        decision = inquiry.conduct()
        self._base_reruns = evidence.base_reruns
        return write_verdict(decision, evidence, base=self._base, tree=tree, runner=self._runner)

    def _baseline(self) -> tuple[Baseline, Health]:
        with self._lock:
            if self._measured is None:
                self._measured = self._measure()
            return self._measured

    def _measure(self) -> tuple[Baseline, Health]:
        tree = self._repository.tree(self._base)
        settings = self._config.model_dump_json(include={"tests", "environment"})
        key = "\0".join([self._rig.environment.key, tree, settings, self._runner.identity])
        file = self._cache / "base-results" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
        found = stored = baseline.load(file)
        if found is None:
            self._progress("Running the suite on the base")
            found = baseline.measure(self._rig, tree)
        health = baseline.assess(
            found.report,
            self._config.tests.max_base_failures,
            lambda path: len(self._runner.declared(tree, path)),
        )
        # Whatever broke the suite may be gone next time.
        if stored is None and health.problem is None:
            baseline.save(file, found)
        return found, health
