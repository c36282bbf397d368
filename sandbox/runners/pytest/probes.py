"""Copies of a fix's Python files that leave a mark when a changed line runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from sandbox.repository import EXECUTABLE, FILE, Change, Entry, Repository
from sandbox.runners.pytest.statements import Statement, changed, statements
from sandbox.text import printable


@dataclass(frozen=True)
class Probes:
    files: dict[str, bytes]
    lines: tuple[str, ...]
    unmeasured: tuple[str, ...]


@dataclass(frozen=True)
class _Edited:
    source: bytes
    statements: list[Statement]
    changed: list[Statement]


def make_probes(repository: Repository, fix: Sequence[Change], mark: str) -> Probes:
    edited, unmeasured = {}, []
    for change in (change for change in fix if change.new):
        source = _content(repository, change.new)
        is_python = change.path.endswith(".py") or (
            source[:2] == b"#!" and b"python" in source.split(b"\n")[0]
        )
        new = statements(source) if is_python else None
        if new is None:
            unmeasured.append(printable(change.path))
        else:
            old = statements(_content(repository, change.old)) or []
            edited[change.path] = _Edited(source, new, changed(old, new))
    # Importing a module runs its top level, which says little about a fix that has more to it.
    deep = any(statement.in_function for file in edited.values() for statement in file.changed)
    probed, lines = {}, []
    for path, file in edited.items():
        if watched := [statement for statement in file.changed if statement.in_function or not deep]:
            probed[path] = _with_tracer(file, watched, mark)
            lines += [f"{printable(path)}:{statement.lines[0]}" for statement in watched]
    return Probes(probed, tuple(lines), tuple(unmeasured))


def _content(repository: Repository, entry: Entry | None) -> bytes:
    return b"".join(repository.blobs([entry.blob])) if entry and entry.mode in (FILE, EXECUTABLE) else b""


def _with_tracer(file: _Edited, watched: list[Statement], mark: str) -> bytes:
    """The source with one more line, after the docstring and `__future__` imports that must come first."""
    first = next(each for each in file.statements if not (each.only_text or each.is_future_import))
    lines = {line + 1: each.one_line_function for each in watched for line in each.lines}
    tracer = files("sandbox.runners.pytest.inside").joinpath("tracer.py").read_text()
    program = f"{tracer}\nwatch({lines}, {mark!r})"
    rows = file.source.removeprefix(b"\xef\xbb\xbf").split(b"\n")
    rows.insert(first.lines[0] - 1, f"exec({program!a}, {{}})".encode())
    return b"\n".join(rows)
