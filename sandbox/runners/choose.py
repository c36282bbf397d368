"""Picking the runner for a repository."""

from sandbox.config import CONFIG_PATH, TestsConfig
from sandbox.errors import ConfigError
from sandbox.repository import Repository
from sandbox.runners.interface import Runner
from sandbox.runners.pytest.runner import PytestRunner


def choose_runner(repository: Repository, base: str, config: TestsConfig) -> Runner:
    if config.report is not None:
        raise ConfigError(
            f"{CONFIG_PATH}: `tests.report` is not supported yet. Remove it: pytest needs none."
        )
    return PytestRunner(repository, base, config)
