"""Solved issues, read from a file in SWE-bench's format."""

import gzip
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from sandbox.errors import JobError

_CHANGED_FILE = re.compile(r"^--- a/([^\t\r\n]+)", re.MULTILINE)


class DatasetError(JobError):
    """The data set is unreadable, or a clone that it needs is missing."""


class _Row(BaseModel):
    repo: str = Field(pattern=r"^[\w-]+/[\w.-]+$")
    instance_id: str
    base_commit: str
    problem_statement: str
    patch: str


@dataclass(frozen=True)
class Case:
    id: str
    repository: str
    base: str
    title: str
    body: str
    fixed: frozenset[str]
    """The files at the base that the real fix changed."""


def load(path: Path) -> list[Case]:
    """Read JSON Lines, gzipped or not."""
    try:
        data = path.read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error) as error:
        raise DatasetError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None
    cases = [_case(line, f"{path}, line {n}") for n, line in enumerate(data.splitlines(), 1) if line.strip()]
    if not cases:
        raise DatasetError(f"{path} holds no issues.")
    return cases


def clone(folder: Path, repository: str) -> Path:
    name = repository.partition("/")[2]
    for place in (repository, f"{repository}.git", name, f"{name}.git"):
        if (folder / place / ".git").exists() or (folder / place / "objects").is_dir():
            return folder / place
    raise DatasetError(f"There is no clone of {repository} at {folder / repository} or {folder / name}.")


def _case(line: bytes, where: str) -> Case:
    try:
        row = _Row.model_validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
        raise DatasetError(": ".join((where, *map(str, problem["loc"]), f"{problem['msg']}."))) from None
    title, _, body = row.problem_statement.strip().partition("\n")
    return Case(
        row.instance_id, row.repo, row.base_commit, title, body, frozenset(_CHANGED_FILE.findall(row.patch))
    )
