"""What an installer is given and what it leaves, and the sandbox in which it installs."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from pydantic import BaseModel

from sandbox.backends.interface import ENV, Backend, Result, Sandbox, Spec
from sandbox.common.errors import SetupError
from sandbox.common.text import Progress
from sandbox.config import CONFIG_PATH, EnvironmentConfig
from sandbox.environment.files import Files
from sandbox.environment.network import Network
from sandbox.environment.recipe import Project
from sandbox.environment.snapshots import Snapshots
from sandbox.git.repository import Repository

TIMEOUT = 1800
_LOG_SIZE = 6000
_MAX_PATHSPECS = 200
# A shorter secret could be in some package by chance.
_RECOGNISABLE = 12


class Installed(BaseModel):
    """The record that set-up leaves in its snapshot."""

    summary: str
    packages: list[str] = []
    variables: dict[str, str]
    """What activates the environment."""
    generated: list[str] = []
    """The paths that set-up added to the tree."""
    sources: dict[str, str] = {}
    """The blob of each tracked file that a compiled one was made from."""
    has_bytecode: bool = True
    """The project's own modules were compiled, for each tree to start from."""
    missing_submodules: list[str] = []
    unreached: dict[str, str] = {}
    """The packages that were left out, each with the host that set-up could not reach."""
    stand_ins: list[str] = []
    """Those of them for which the package index gave one of the same name."""
    notes: list[str] = []
    """What the tests have to do without, a sentence each."""


@dataclass(frozen=True)
class Subject:
    """What an installer is made for: one project's folder at one commit."""

    repository: Repository
    commit: str
    files: Files
    """The folder's own."""
    all_files: Files
    """The repository's."""
    project: Project
    snapshots: Snapshots

    @property
    def config(self) -> EnvironmentConfig:
        return self.project.settings

    @property
    def backend(self) -> Backend:
        return self.snapshots.fleet.backend

    def inputs(self, paths: Iterable[str]) -> dict[str, str]:
        """The blob of each of these files, and of any script that `setup` names."""
        named = {
            word.removeprefix("./") for word in re.findall(r"[\w./-]+", " ".join(self.config.setup or []))
        }
        if "make" in named:
            named.add("Makefile")
        return {
            path: self.files.entries[path].blob for path in sorted({*paths, *named}) if path in self.files
        }

    def cutoff(self, declaring: Iterable[str]) -> date:
        """The start of the commit's month, or the day after its dependencies last changed if that is later.

        The commit's own day would make a snapshot a day, and any later one lets in releases it never met.
        """
        repository = self.repository
        month = repository.date(self.commit).date().replace(day=1)
        nearest = sorted(declaring, key=lambda path: (path.count("/"), path))[:_MAX_PATHSPECS]
        if not nearest:
            return month
        paths = (repository.prefix + path for path in nearest)
        changed = repository.git("log", "-1", "--first-parent", "--format=%ct", self.commit, "--", *paths)
        return max(month, datetime.fromtimestamp(int(changed or 0), UTC).date() + timedelta(days=1))


class Setup:
    """The one sandbox with the network. Whatever it prints is masked before anyone sees it."""

    def __init__(self, sandbox: Sandbox, network: Network, progress: Progress) -> None:
        self.sandbox = sandbox
        self.progress = progress
        self.variables: dict[str, str] = {}
        self._network = network
        self._lent = network.lend(sandbox)
        self._deadline = time.monotonic() + TIMEOUT

    def attempt(self, command: str) -> Result:
        remaining = max(1, self._deadline - time.monotonic())
        result = self.sandbox.run(command, timeout=remaining, env=self._lent | self.variables)
        if result.timed_out:
            raise self.failure(f"Set-up did not finish in {TIMEOUT // 60} minutes.", result)
        if result.out_of_memory and not result.ok:
            raise self.failure("Set-up ran out of memory.", result)
        return result

    def run(self, command: str, problem: str) -> str:
        result = self.attempt(command)
        if not result.ok:
            raise self.failure(problem, result)
        return result.output

    def run_configured(self, commands: Iterable[str]) -> str:
        """Run the configuration's `setup`, and say so."""
        for command in commands:
            self.run(command, f"`{command}`, from `setup` in {CONFIG_PATH}, failed.")
        return "installed by the configured `setup`"

    def path(self, *first: object) -> str:
        """The sandbox's search path, after these folders."""
        own = self.sandbox.run('printf %s "$PATH"', timeout=TIMEOUT).output
        return ":".join([*map(str, first), own])

    def failure(self, message: str, result: Result) -> SetupError:
        return SetupError(self._network.mask(message), log_end(self._network.mask(result.output)))

    def refuse_kept_credentials(self) -> None:
        if secrets := [secret for secret in self._network.secrets if len(secret) >= _RECOGNISABLE]:
            self.sandbox.write("/tmp/agent-fix/secrets", "\n".join(secrets).encode())
            found = self.attempt(f"grep -rlsF -f /tmp/agent-fix/secrets {ENV}")
            if found.output:
                raise self.failure(
                    "Set-up saved a credential of the package index or proxy in a file that tests could "
                    "read. The log names the file: have set-up delete it, or write it under /tmp.",
                    found,
                )


class Installer(ABC):
    """How to install one commit of a repository."""

    spec: Spec
    fingerprint: str
    """Equal for commits that can share a snapshot."""
    packages: tuple[str, ...] = ()
    """The system packages that it cannot do without."""

    @abstractmethod
    def install(self, setup: Setup) -> Installed:
        """Fill ENV, given the commit's tree at REPO. Commands start in the project's folder."""

    def finish(self) -> None:  # noqa: B027 - most installers have nothing to add
        """Add what a model may have chosen. Nothing installed runs with the network after this."""

    @abstractmethod
    def restore(self, sandbox: Sandbox, installed: Installed, blobs: Mapping[str, str]) -> None:
        """Make a fresh sandbox ready, without the network. The project's files have these blobs."""

    def variables_in(self, installed: Installed, folder: str) -> dict[str, str]:
        """What activates the environment for commands that start in a folder of the repository."""
        return installed.variables


def log_end(output: str) -> str:
    return output[-_LOG_SIZE:].strip()


def advice(*lines: str) -> str:
    """The close of an error message: the settings that would help."""
    settings = "".join(f"\n    {line}" for line in ("[environment]", *lines))
    return f"Settings like these in {CONFIG_PATH} may help:\n{settings}"
