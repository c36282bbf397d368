"""What a run works on: an issue, and a repository at one commit that is ready to be tested."""

from dataclasses import dataclass

from agents.context.index.index import Index
from sandbox.config import RepoConfig
from sandbox.environments.environment import Environment
from sandbox.gate.gate import Gate
from sandbox.repository import Repository


@dataclass(frozen=True)
class Issue:
    title: str
    body: str
    number: int | None = None
    """None for an issue read from a file."""


@dataclass(frozen=True)
class Project:
    repository: Repository
    base: str
    config: RepoConfig
    environment: Environment
    gate: Gate
    index: Index
