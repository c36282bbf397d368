"""What the gate answers. These records are stored with runs, so a new field needs a default."""

from datetime import date
from typing import Literal

from sandbox.common.record import Record
from sandbox.config import ClaimName
from sandbox.environment.dependencies.records import Dependency

Result = Literal["fixed", "passed", "failed", "skipped"]
"""With the patch. `fixed` went from red to green."""


class Failure(Record):
    """A red test. Both texts come from the sandbox, and are untrusted."""

    test: str
    message: str
    """One line, such as `AssertionError: assert 1 == 2`."""
    details: str = ""
    """The traceback, cut to head and tail."""


class Health(Record):
    """The suite on the plain base."""

    passed: int
    skipped: int
    failing: list[str]
    offline: list[str] = []
    """The tests that fail because they need the internet or Docker. They are not among `failing`."""
    seconds: float
    problem: str | None = None
    """Set when the environment is presumed broken: what is wrong, and what would help."""
    is_sample: bool = False
    """Only some of the suite's files ran."""


class Reproduction(Record):
    """The tests of a patch, run once on the base without any fix."""

    failures: list[Failure]
    """The tests that a fix could turn from red to green."""
    problem: str | None = None
    """Set when no fix could make these tests a proof, with the reason."""
    passed: list[str] = []
    """Those of the named existing tests that passed."""
    passing_new: list[str] = []
    """The new tests that passed. They pin what the base does, as a refactor wants."""
    unknown: list[str] = []
    """Those of the watched names that the runner does not have. Empty if a changed file did not load."""


class Strength(Record):
    """How firmly the tests hold the change. Places are given as `path:line`."""

    executed: list[str] = []
    unexecuted: list[str] = []
    """Changed statements that the tests never run."""
    needed: list[str] = []
    spare: list[str] = []
    """Hunks that can be reverted, one at a time, with the tests still green."""
    untried: list[str] = []
    """Hunks for which there was no time."""


class Untested(Record):
    """What the suites that ran say nothing about. Every text is untrusted."""

    paths: list[str] = []
    """Changed files that belong only to suites that did not run."""
    suites: dict[str, str] = {}
    """Why each suite did not run, by its name."""
    without_service: dict[str, list[str]] = {}
    """The tests that were skipped for want of each service."""
    offline: list[str] = []
    """The tests that fail because they need the internet or Docker."""


class CaughtMutation(Record):
    """A small change to the code, which the base's suite lets through and new tests do not."""

    place: str
    """As `path:line`."""
    before: str
    after: str
    caught_by: Failure


class Proof(Record):
    """The gate's word that one tree passed every rule against one base. Only the gate builds it."""

    claim: ClaimName = "fix"
    base: str
    tree: str
    fail_to_pass: list[Failure]
    """Each test that went from red to green, with the failure it showed. Only a `fix` has any."""
    new_tests: list[str] = []
    mutation: CaughtMutation | None = None
    """With `new_tests`, what the claim `tests` rests on."""
    still_passing: int
    """How many tests that pass on the base pass with the patch too."""
    already_failing: list[str]
    flaky: list[str]
    changed_tests: list[str]
    removed_tests: list[str] = []
    moved_tests: dict[str, str] = {}
    """The new name of each test that was renamed or moved, by its old one."""
    dependencies: list[Dependency] = []
    day: date | None = None
    """When the dependencies were judged, from which their age is counted."""
    manifests: list[str] = []
    """The files whose declared dependencies change, whether or not a suite installs them."""
    checks: list[str] = []
    """The names of the repository's checks that pass with the patch."""
    command: str
    """A shell command that runs the fail-to-pass or new tests in a checkout. Empty for a refactor."""
    guards: int = 0
    """How many new tests pass without the fix too."""
    strength: Strength = Strength()
    untested: Untested = Untested()
    notes: list[str] = []
    """What a reviewer should know about the limits of this proof, a sentence each."""

    @property
    def needs_review(self) -> bool:
        """Whether its pull request should open as a draft."""
        return bool(self.changed_tests or self.removed_tests or self.manifests)


class Verdict(Record):
    verdict: Literal["verified", "rejected", "error"]
    reason: str
    """One or two sentences."""
    claim: ClaimName | None = None
    """The claim that was judged. With `auto`, the one that holds, if any does."""
    fail_to_pass: list[str] = []
    regressions: list[str] = []
    regression_free: bool | None = None
    """False if the patch breaks a test, a check or the runner. None if the gate did not find out."""
    flaky: list[str] = []
    changed_tests: list[str] = []
    removed_tests: list[str] = []
    dependencies: list[Dependency] = []
    failed_check: str | None = None
    """The check or lint command that the patch breaks."""
    unexecuted: list[str] = []
    """Changed statements that the tests were seen not to run, as `path:line`."""
    untested: Untested = Untested()
    failures: list[Failure] = []
    """The first few red tests behind a rejection."""
    proof: Proof | None = None
    """Present exactly when the verdict is `verified`."""
    watched: dict[str, Result] = {}
    """Those of the watched names that ran."""
