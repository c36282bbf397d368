"""Applying a patch's requirements to a copy of the base's environment.

A wheel can hold a .pth file, which runs whenever the environment's Python starts. So that Python is
started once, by the one command that installs, and never afterwards.
"""

import posixpath
import re
import shlex
from collections.abc import Iterable
from datetime import date, datetime
from importlib import resources

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pydantic import BaseModel, TypeAdapter

from sandbox.environment.dependencies.manager import Job, short_licence
from sandbox.environment.dependencies.records import Dependency
from sandbox.environment.files import items, lookup, parse_toml
from sandbox.environment.uv import TOOLS, lend_uv
from sandbox.languages.python.dependencies import lines
from sandbox.languages.python.install.project import read_project

_INDEX_OPTION = re.compile(r"(-i|--index-url|--extra-index-url|-f|--find-links|--trusted-host)\b")
_KEPT = ("pytest", "pip", "setuptools")
"""Set-up installs these whether or not a project asks for them."""


class _Package(BaseModel):
    name: str
    version: str
    requires: list[str]
    licence: str
    from_index: bool


_PACKAGES = TypeAdapter(list[_Package])
Packages = dict[str, _Package]


class Index:
    """uv, held to the base's indexes, to wheels and to releases that are a week old."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.venv = job.variables["VIRTUAL_ENV"]
        self.python = shlex.quote(job.read(f"readlink -f {self.venv}/bin/python", "No Python.").strip())
        """The interpreter outside the environment, which loads nothing from it."""
        self.uv = lend_uv(job.setup, self.python)
        job.setup.variables |= {"UV_PYTHON_DOWNLOADS": "never", "UV_LINK_MODE": "copy"}
        asked = lines.asked_for(job.difference, job.difference.base).values()
        self._options = list(
            dict.fromkeys(line for each in asked for line in each if _INDEX_OPTION.match(line))
        )
        self.limits = f"--only-binary :all: --exclude-newer {job.cutoff.isoformat()}"

    def listing(self, name: str, requirements: Iterable[object]) -> str:
        """The path of a requirements file with these, and the base's options for indexes."""
        path = f"{TOOLS}/{name}.txt"
        self._job.write(path, "\n".join([*self._options, *map(str, requirements)]))
        return path

    def newest(
        self, requirements: Iterable[object], minor: int | None = None
    ) -> dict[str, tuple[str, date | None]]:
        """The version that each would get, and the day of its release. `minor` names another Python 3."""
        listing = self.listing("asked", requirements)
        command = f"{self.uv} pip compile {listing} -q --python {self.python} --no-deps {self.limits}"
        problem = "The index has no such release that is a wheel and a week old."
        if minor:
            command += f" --python-version 3.{minor}"
            problem += (
                f" It must run on Python 3.{minor}, which the project supports, unless you name a version."
            )
        found = {}
        for package in items(
            parse_toml(self._job.read(f"{command} --format pylock.toml", problem)), "packages"
        ):
            times = [lookup(wheel, "upload-time") for wheel in items(package, "wheels")]
            days = [time.date() for time in times if isinstance(time, datetime)]
            found[package["name"]] = (package["version"], min(days, default=None))
        return found


def install(job: Job) -> list[Dependency]:
    index = Index(job)
    old = lines.asked_for(job.difference, job.difference.base)
    new = lines.asked_for(job.difference, job.difference.tree)
    before = _installed(job, index)
    _add(job, index, _wanted(job, old, new, before), _constraints(job, new, before))
    after = _installed(job, index)
    unneeded = _unneeded(_requirements(old), _requirements(new), after) & before.keys()
    if unneeded:
        command = f"{index.uv} pip uninstall --python {index.python} --prefix {index.venv} --"
        job.setup.run(f"{command} {shlex.join(sorted(unneeded))}", "Dropped packages could not be removed.")
    direct = {each.name for each in (*_requirements(old), *_requirements(new))}
    fresh = {name: each for name, each in after.items() if each != before.get(name)}
    releases = index.newest(lines.parsed(f"{name}=={each.version}" for name, each in fresh.items()))
    return [
        Dependency(
            ecosystem="python",
            name=name,
            old=before[name].version if name in before else None,
            new=None if name in unneeded else after[name].version,
            released=releases.get(name, ("", None))[1],
            licence=short_licence(after[name].licence),
            direct=name in direct,
        )
        for name in {*fresh, *unneeded}
    ]


def _add(job: Job, index: Index, wanted: list[Requirement], constraints: list[Requirement]) -> None:
    if wanted:
        listings = f"-r {index.listing('wanted', wanted)} -c {index.listing('constraints', constraints)}"
        job.run(
            f"{index.uv} pip install --python {index.venv}/bin/python {index.limits} {listings}",
            "The changed dependencies could not be installed. What is new must be a wheel, and a week old.",
        )


def _wanted(
    job: Job, old: dict[str, list[str]], new: dict[str, list[str]], installed: Packages
) -> list[Requirement]:
    """What the patch adds or changes. A constraint or a lock counts only for what is installed."""
    wanted = [pin for pin in lines.new_pins(job.difference) if pin.name in installed]
    for place, listed in new.items():
        added = lines.parsed(line for line in listed if line not in old.get(place, []))
        wanted += [each for each in added if each.name in installed or not _constrains(place)]
    # The index may have a stranger's package under the name of one that comes from a folder or from git.
    own = {name for name, package in installed.items() if not package.from_index}
    project = read_project(job.difference.old)
    return [each for each in wanted if each.name not in {*own, *project.sources, project.name}]


def _constraints(job: Job, new: dict[str, list[str]], installed: Packages) -> list[Requirement]:
    """The patch's lock, and every limit that the base's environment meets and the patch keeps."""
    pins = lines.new_pins(job.difference)
    limits = _requirements(new)
    limits += [
        each for package in installed.values() if package.from_index for each in _needs(package, set())
    ]
    changing = {each.name for each in (*pins, *_requirements(new)) if not _is_met(each, installed)}
    # A package that is about to be replaced has no say in what replaces it.
    replaced = [each for name in changing & installed.keys() for each in _needs(installed[name], set())]
    kept = [each for each in limits if _is_met(each, installed) and each not in replaced]
    for each in kept:
        each.extras = set()
    return [*pins, *(each for each in kept if each.specifier and each.name not in changing)]


def _unneeded(old: list[Requirement], new: list[Requirement], installed: Packages) -> set[str]:
    """The dropped packages, and those that only they needed."""
    dropped = _closure([each for each in old if each.name not in {other.name for other in new}], installed)
    others = [Requirement(name) for name in (installed.keys() - dropped) | {*_KEPT} if lines.plain(name)]
    unneeded = dropped - _closure([*new, *others], installed)
    return {name for name in unneeded if installed[name].from_index}


def _closure(roots: list[Requirement], installed: Packages) -> set[str]:
    """The project's own metadata is the base's, and so is not followed."""
    seen: set[tuple[str, frozenset[str]]] = set()
    pending = list(roots)
    while pending:
        each = pending.pop()
        key = (each.name, frozenset(each.extras))
        if each.name in installed and key not in seen:
            seen.add(key)
            if installed[each.name].from_index:
                pending += _needs(installed[each.name], each.extras)
    return {name for name, _ in seen}


def _needs(package: _Package, extras: set[str]) -> list[Requirement]:
    """On any platform."""
    found = []
    for each in lines.parsed(package.requires):
        named = set(map(canonicalize_name, re.findall(r'extra == "([^"]*)"', str(each.marker))))
        if not named or named & set(map(canonicalize_name, extras)):
            found.append(each)
    return found


def _is_met(requirement: Requirement, installed: Packages) -> bool:
    package = installed.get(requirement.name)
    return package is not None and requirement.specifier.contains(package.version, prereleases=True)


def _requirements(asked: dict[str, list[str]]) -> list[Requirement]:
    return lines.parsed(line for place, listed in asked.items() if not _constrains(place) for line in listed)


def _constrains(place: str) -> bool:
    return "constraint" in posixpath.basename(place)


def _installed(job: Job, index: Index) -> Packages:
    script = f"{TOOLS}/inside.py"
    job.write(script, (resources.files(__package__) / "inside.py").read_text())
    listing = job.read(f"{index.python} -IS {script} {index.venv}", "The environment cannot be listed.")
    return {canonicalize_name(each.name): each for each in _PACKAGES.validate_json(listing)}
