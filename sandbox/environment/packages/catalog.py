"""From Debian's names, and from a failed build's complaints, to the packages of catalog.toml."""

import re
import tomllib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from importlib import resources

from pydantic import BaseModel

_PACKAGE = re.compile(r"[a-z0-9_][a-z0-9_.+-]{0,63}(=[0-9][0-9a-z.]{0,31})?")
_NEEDLESS = re.compile(
    r"(lib)?python3?([.-].*)?|git|bash|tar|sudo|wget|ca-certificates|locales|tzdata|apt-.*"
    r"|lsb-release|postgresql-(client|common|contrib).*|redis-tools|(default-)?(mysql|mariadb)-client.*"
    r"|apparmor.*|software-properties-common"
)
"""Debian's packages that every sandbox has, that a service brings along, or that serve only apt itself."""
_HEADER = r"(?:error: |include file: )['‘]?{}['’]?(?:: No such file| file not found)"  # noqa: RUF001
_LIBRARY = (
    r"cannot find -l{0}\b|lib{0}[.-]so[.\d]*: cannot open|(?:load|find) library '(?:lib)?{0}\b"
    r"|(?:not|to) (?:load|find) (?:lib{0}\b|{0} (?:shared )?library)"
)
_PROGRAM = (
    r"(?<![\w.+-]){0}['\"]?:? (?:command |executable )?not found|command '{0}' failed: No such file"
    r"|No such file or directory: b?'{0}'|spawn(?:Sync)? {0} ENOENT|unable to execute '{0}'"
    r"|env: .?{0}.?: No such file"
)
_MODULE = r"[Pp]ackage '?{0}'?(?:, required by \S+)? (?:was not |not )?found|[Dd]ependency \"{0}\" not found"


class Package(BaseModel, frozen=True, extra="forbid"):
    conda: tuple[str, ...] = ()
    apt: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    symptoms: tuple[str, ...] = ()
    variables: dict[str, str] = {}
    """Paths inside its prefix that its users must be told."""


@cache
def catalog() -> dict[str, Package]:
    tables = tomllib.loads((resources.files(__package__) / "catalog.toml").read_text())
    return {name: Package(**table) for name, table in tables.items()}


def checked_package(text: str) -> str:
    """A name with perhaps a version, and never a channel or an address."""
    if not _PACKAGE.fullmatch(text):
        raise ValueError('it should be a package of conda-forge, like "libpq" or "cmake=3.30"')
    return text


def from_apt(names: Iterable[str]) -> tuple[list[str], list[str]]:
    """The packages that stand for these of Debian's, and the names for which none is known."""
    known = []
    unknown = []
    for name in names:
        plain = re.split(r"[=:/]", name)[0]
        found = [key for key, package in catalog().items() if any(fnmatchcase(plain, p) for p in package.apt)]
        known += found
        if not found and not _NEEDLESS.fullmatch(plain):
            unknown.append(name)
    return list(dict.fromkeys(known)), unknown


def from_log(output: str) -> list[str]:
    """The packages whose absence this output complains of."""
    complaints = "\n".join(filter(_may_complain, output.splitlines()))
    return [
        name
        for name, package in catalog().items()
        if any(symptom in output for symptom in package.symptoms) or re.search(_pattern(package), complaints)
    ]


def _may_complain(line: str) -> bool:
    return any(word in line for word in ("No such", "found", "cannot", " lib", "ENOENT", "unable"))


def _pattern(package: Package) -> str:
    forms = (
        (_HEADER, package.headers),
        (_LIBRARY, package.libraries),
        (_PROGRAM, package.programs),
        (_MODULE, package.modules),
    )
    return "|".join(form.format(re.escape(name)) for form, names in forms for name in names)
