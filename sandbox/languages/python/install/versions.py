"""Which versions of Python suit a commit, best first."""

import re
from datetime import date, timedelta

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from sandbox.environment.files import Files
from sandbox.languages.python.install.project import Project

_MINORS = range(6, 21)
_NEWEST_KNOWN = 14
# Wheels and test tools take a while to catch up with a release.
_SETTLING = timedelta(days=180)
_IRREGULAR = {6: date(2016, 12, 23), 7: date(2018, 6, 27)}


def released(minor: int) -> date:
    """Since 3.8 there has been a release each October."""
    return _IRREGULAR.get(minor) or date(2011 + minor, 10, 31)


def suitable_minors(files: Files, project: Project, day: date) -> list[int]:
    """The newest Python that the project knew of on that day, then older ones, then newer ones."""
    allowed = [minor for minor in _MINORS if _allows(project.requires_python, minor)]
    settled = max((m for m in range(7, _NEWEST_KNOWN + 1) if released(m) + _SETTLING <= day), default=7)
    listed = [int(minor) for minor in re.findall(r"Python :: 3\.(\d\d?)\b", "\n".join(project.classifiers))]
    ideal = max(7, min(settled, max(listed, default=settled)))
    pinned = re.search(r"^(?:c?python[-@]?)?3\.(\d\d?)\b", files.text(".python-version"), re.MULTILINE)
    wanted = int(pinned[1]) if pinned else None
    # No setuptools for 3.6 can install in editable mode.
    return sorted(allowed, key=lambda minor: (minor == 6, minor != wanted, minor > ideal, abs(minor - ideal)))


def tested_minors(files: Files, versions: list[str], suitable: list[int]) -> list[int]:
    """Those of the suitable ones that CI runs, or that a developer's tools are pinned to."""
    named = re.findall(
        r"(?m)^(?:c?python[-@]?)?3\.(\d\d?)\b", "\n".join([*versions, files.text(".python-version")])
    )
    return [minor for minor in suitable if str(minor) in named]


def oldest_minor(project: Project) -> int | None:
    """The oldest that the project says it supports, and that uv can resolve for."""
    allowed = (minor for minor in _MINORS if minor >= 7 and _allows(project.requires_python, minor))
    return next(allowed, None) if project.requires_python else None


def _allows(requirement: str, minor: int) -> bool:
    try:
        specifiers = SpecifierSet(requirement)
    except InvalidSpecifier:
        return True
    return any(f"3.{minor}.{patch}" in specifiers for patch in range(30))
