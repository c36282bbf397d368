"""What each ecosystem provides, and the sandbox in which it installs."""

import time
from collections.abc import Mapping
from typing import Protocol

from pydantic import BaseModel

from sandbox.backends.interface import ENV, Result, Sandbox, Spec
from sandbox.config import CONFIG_PATH
from sandbox.environments.network import Network
from sandbox.errors import SetupError
from sandbox.text import Progress

TIMEOUT = 1800
_LOG_SIZE = 6000
# A shorter secret could be in some package by chance.
_RECOGNISABLE = 12


class Installed(BaseModel):
    """The record that set-up leaves in its snapshot."""

    summary: str
    packages: list[str]
    variables: dict[str, str]
    """What activates the environment."""
    generated: list[str]
    """The paths that set-up added to the tree."""
    sources: dict[str, str]
    """The blob of each tracked file that a compiled one was made from."""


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


class Recipe(Protocol):
    """How to install one commit of a repository."""

    spec: Spec
    fingerprint: str
    """Equal for commits that can share a snapshot."""

    def install(self, setup: Setup) -> Installed:
        """Fill ENV, given the commit's tree at REPO."""

    def restore(self, sandbox: Sandbox, installed: Installed, blobs: Mapping[str, str]) -> None:
        """Add the generated files to the tree at REPO, whose files have these blobs, without the network."""


def log_end(output: str) -> str:
    return output[-_LOG_SIZE:].strip()


def advice(*lines: str) -> str:
    """The close of an error message: the settings that would help."""
    settings = "".join(f"\n    {line}" for line in ("[environment]", *lines))
    return f"Settings like these in {CONFIG_PATH} may help:\n{settings}"
