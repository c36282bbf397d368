"""A repository's own settings, from `.github/agent-fix.toml`."""

import difflib
import tomllib
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from sandbox.errors import ConfigError
from sandbox.repository import Repository
from sandbox.text import decode

CONFIG_PATH = ".github/agent-fix.toml"


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Strings = Annotated[list[str], BeforeValidator(_listed)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class EnvironmentConfig(_Table):
    image: str | None = None
    """The Docker image to build on."""
    python: Annotated[str, Field(pattern=r"^3\.\d+(\.\d+)?$")] | None = None
    setup: Strings | None = None
    """Shell commands that replace the detected installation. They alone have the network."""
    before_tests: Strings = []
    """Shell commands run in each fresh sandbox, offline."""
    limits: Literal["default", "strict"] = "default"


class TestsConfig(_Table):
    __test__ = False

    runner: Literal["pytest"] | None = None
    command: str | None = None
    """How to start the runner."""
    report: str | None = None
    """Where `command` writes JUnit XML."""
    paths: Strings = []
    """The files and folders that make up the suite."""
    scope: Literal["all", "affected"] = "all"
    max_base_failures: Annotated[int, Field(ge=0)] | None = None
    test_timeout: Positive = 120
    suite_timeout: Positive = 1800


class RepoConfig(_Table):
    workflow: str = "qa-first"
    base_branch: str | None = None
    max_cost_usd: Positive | None = None
    protected_paths: Strings = []
    """Patterns, as in .gitignore, that a patch may not touch. `.github/` is always protected."""
    allow_changed_tests: bool = True
    publish: Literal["always", "on-approval", "never"] = "always"
    environment: EnvironmentConfig = EnvironmentConfig()
    tests: TestsConfig = TestsConfig()


_KEYS = {
    **{name: name for name in RepoConfig.model_fields},
    **{name: f"environment.{name}" for name in EnvironmentConfig.model_fields},
    **{name: f"tests.{name}" for name in TestsConfig.model_fields},
}


def load_config(repository: Repository, commit: str) -> RepoConfig:
    return parse_config(repository.read(commit, CONFIG_PATH) or b"")


def parse_config(content: bytes) -> RepoConfig:
    try:
        return RepoConfig.model_validate(tomllib.loads(decode(content)))
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{CONFIG_PATH} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise ConfigError(f"{CONFIG_PATH}: {' '.join(map(_explain, error.errors()))}") from None


def _explain(problem: ErrorDetails) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        (nearest,) = difflib.get_close_matches(str(problem["loc"][-1]).lower(), _KEYS, n=1, cutoff=0)
        return f"`{key}` is not a setting; the nearest is `{_KEYS[nearest]}`."
    if problem["type"] == "model_type":
        return f"`{key}` should be a table, written [{key}]."
    quotes = " Put it in quotes." if problem["type"] == "string_type" else ""
    return f"`{key}` is {problem['input']!r}, but {problem['msg'].replace('Input', 'it', 1)}.{quotes}"
