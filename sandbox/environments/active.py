"""A sandbox whose commands find the installed tools first."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sandbox.backends.interface import MIB, REPO, Result, Sandbox


@dataclass(frozen=True)
class ActiveSandbox:
    _sandbox: Sandbox
    _variables: Mapping[str, str]

    def run(
        self, command: str, *, timeout: float, env: Mapping[str, str] | None = None, max_output: int = 64_000
    ) -> Result:
        variables = {**self._variables, **(env or {})}
        return self._sandbox.run(command, timeout=timeout, env=variables, max_output=max_output)

    def read(self, path: str, limit: int = 64 * MIB) -> bytes:
        return self._sandbox.read(path, limit)

    def write(self, path: str, content: bytes) -> None:
        self._sandbox.write(path, content)

    def unpack(self, tar: Iterable[bytes], folder: str = REPO) -> None:
        self._sandbox.unpack(tar, folder)
