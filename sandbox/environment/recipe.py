"""A recipe is data: a repository's suites, what is installed for each, and what it runs beside."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from sandbox.common.record import Record
from sandbox.common.text import printable
from sandbox.config import EnvironmentConfig, TestsConfig
from sandbox.environment.declared.shell import Command
from sandbox.environment.services.service import Service

Strictness = Literal["declared", "best", "any"]
"""Which toolchain will do: one that the repository is tested on, only the best, or any that it allows."""


class NotRun(Record):
    """A suite that the repository has and the gate does not run. Its texts are untrusted."""

    suite: str
    folder: str
    reason: str


@dataclass(frozen=True)
class Project:
    """One installation. The suites of a workspace share it."""

    folder: str
    ecosystem: str | None
    settings: EnvironmentConfig
    members: tuple[str, ...] = ()
    """The folders of the suites that use it, from the repository's root."""
    commands: tuple[Command, ...] = ()
    """Those of CI that install or lint. They are read for what they name, and never run."""
    versions: Mapping[str, list[str]] = field(default_factory=dict)
    """For each tool, the versions that the repository is tested on."""
    strictness: Strictness = "declared"
    packages: tuple[str, ...] = ()
    """The system packages that the repository declares."""


@dataclass(frozen=True)
class Suite:
    name: str
    """Its folder, with a number from the second suite of a folder on: `web`, `web#2`."""
    folder: str
    project: Project
    tests: TestsConfig
    env: Mapping[str, str] = field(default_factory=dict)
    services: tuple[Service, ...] = ()
    steps: tuple[Command, ...] = ()
    """What CI runs between installing and testing. Each sandbox repeats them, and goes on if one fails."""
    builds: bool = False
    """Whether the steps that build are repeated too. They are slow, and wait until a test needs them."""
    before_tests: tuple[str, ...] = ()
    source: str = ""
    """The file that declared these facts."""
    is_optional: bool = False
    """It was found beside the main suite, and is left out if it cannot run."""
    absence: str = ""
    """A sentence on the packages and containers of CI that a sandbox does not get."""

    @property
    def title(self) -> str:
        return suite_title(self.tests.command or self.tests.runner or "the tests", self.folder)

    @property
    def due_steps(self) -> list[Command]:
        return [step for step in self.steps if self.builds or step.purpose != "build"]

    def left_out(self, reason: str) -> NotRun:
        return NotRun(suite=printable(self.title), folder=printable(self.folder), reason=printable(reason))


@dataclass(frozen=True)
class Recipe:
    suites: list[Suite]
    """The main one comes first."""
    not_run: list[NotRun] = field(default_factory=list)


def suite_title(runner: str, folder: str) -> str:
    return f"{runner} in {folder}/" if folder else runner
