"""Lines in the format of pip's requirements files."""

import posixpath
import re
from collections.abc import Iterable

from packaging.utils import canonicalize_name

from sandbox.environment.files import Files

_INCLUDE = re.compile(r"(?:-[rc]\s*|--(?:requirement|constraint)[=\s]\s*)(\S+)")
_NAME = re.compile(r"([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(<>=!~;@])")
_FILE = re.compile(
    r"(^|/)(([^/]*[-_.])?(requirements?|constraints)([-_.][^/]*)?|(requirements|reqs)/.+)\.(txt|in|pip)$",
    re.IGNORECASE,
)


def is_requirements_file(path: str) -> bool:
    return path.lower().endswith((".txt", ".in", ".pip")) and bool(_FILE.search(path))


def parse(text: str) -> list[str]:
    """The lines that say something, without comments."""
    lines = (re.sub(r"(^|\s)#.*", "", line) for line in text.replace("\\\n", " ").splitlines())
    return [" ".join(line.split()) for line in lines if line.strip()]


def name_of(line: str) -> str | None:
    """The package that a line asks for, unless it is an option or a path."""
    match = _NAME.match(line)
    return canonicalize_name(match[1]) if match else None


def included(files: Files, lines: Iterable[str]) -> list[str]:
    """The files that these lines bring in with -r or -c, however indirectly."""
    found: list[str] = []
    pending = [("", line) for line in lines]
    while pending:
        folder, line = pending.pop()
        if match := _INCLUDE.match(line):
            path = posixpath.normpath(posixpath.join(folder, match[1]))
            if path in files and path not in found:
                found.append(path)
                pending += [(posixpath.dirname(path), inner) for inner in parse(files.text(path))]
    return found


def names(files: Files, lines: Iterable[str]) -> set[str]:
    """Every package that these lines and their included files name."""
    every = list(lines)
    every += [line for path in included(files, every) for line in parse(files.text(path))]
    return {name for line in every if (name := name_of(line))}
