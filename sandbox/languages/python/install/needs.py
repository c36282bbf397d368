"""Choosing, from all that a project declares, what its tests need."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from packaging.utils import canonicalize_name

from sandbox.environment.files import Files, Table, strings, table
from sandbox.languages.python.install import requirements
from sandbox.languages.python.install.project import Project
from sandbox.languages.python.install.tox import read_tox

_TEST = ("test", "tests", "testing", "unit-tests", "pytest", "tests-require", "hatch-test")
_DEVELOPMENT = ("dev", "devel", "develop", "development", "local", "default", "ci")
_PLUGIN_OPTIONS = {
    r"--(no-)?cov\b": "pytest-cov",
    r"(^|\s)(-n\s*(\d|auto|logical)|--numprocesses|--dist\b)": "pytest-xdist",
    r"--timeout\b": "pytest-timeout",
    r"--benchmark-": "pytest-benchmark",
    r"--asyncio-mode|^asyncio_mode$": "pytest-asyncio",
    r"--(ds|reuse-db|no-?migrations)\b|(?i:^DJANGO_SETTINGS_MODULE$)": "pytest-django",
}


@dataclass(frozen=True)
class Need:
    label: str
    """Where it is declared, for people. Empty for what goes without saying."""
    lines: Sequence[str] = ()
    extras: Sequence[str] = ()


def find_needs(files: Files, project: Project, declared: Sequence[Need] = ()) -> list[Need]:
    """Sets meant for tests come first. Those for development are large, and serve if pytest is not found."""
    needs = [] if project.installable and project.dependencies else list(_plain_requirements(files))
    needs += [*_named(files, project, _TEST), *declared, *_tox(files, project)]
    needs += named_sets(project, project.default_groups, [])
    if "pytest" not in _names(files, project, needs) and not (needs and project.name == "pytest"):
        needs += _named(files, project, _DEVELOPMENT) or _plain_requirements(files)
    if not needs and "extras_require" in files.text("setup.py"):
        # setup.py may compute its extras, and asking for one that does not exist is harmless.
        needs.append(Need("", extras=_TEST[:3]))
    implied = {"pytest", *_configured(files, project)} - {project.name}
    return [*{need.label: need for need in needs}.values(), Need("", sorted(implied))]


def named_sets(project: Project, groups: Sequence[str], extras: Sequence[str]) -> list[Need]:
    """Those of these that the project has. setup.py may compute extras that cannot be seen."""
    return [
        *(
            Need(f"the `{name}` group", project.groups[name])
            for name in map(canonicalize_name, groups)
            if name in project.groups
        ),
        *(
            Need(f"the `{name}` extra", extras=[name])
            for name in map(canonicalize_name, extras)
            if name in project.extras or project.computed
        ),
    ]


def member_needs(files: Files, folder: str, member: Project, declared: Sequence[Need]) -> list[Need]:
    """A member of the workspace and what its own tests need, in lines that hold at the workspace's root."""
    needs = find_needs(files.within(folder), member, declared)
    extras = sorted({extra for need in needs for extra in need.extras})
    lines = member.unpackaged([line for need in needs for line in need.lines], extras)
    lines = [
        re.sub(r"^(-[rce] )(?!\w+[+:])", lambda option: f"{option[1]}./{folder}/", line) for line in lines
    ]
    is_package = "build-system" in files.toml(f"{folder}/pyproject.toml")
    own = [Need("", [f"-e {shlex.quote(f'./{folder}')}"])] if is_package else []
    return [*own, Need(f"the needs of {folder}", lines)]


def _names(files: Files, project: Project, needs: list[Need]) -> set[str]:
    lines = [line for need in needs for line in need.lines]
    lines += [line for need in needs for extra in need.extras for line in project.extras.get(extra, [])]
    return requirements.names(files, lines)


def _plain_requirements(files: Files) -> list[Need]:
    paths = ("requirements.txt", "requirements/base.txt", "requirements.in")
    return [Need(path, [f"-r {path}"]) for path in paths if path in files][:1]


def _named(files: Files, project: Project, names: tuple[str, ...]) -> list[Need]:
    hatch = table(files.toml("pyproject.toml"), "tool", "hatch", "envs") | table(
        files.toml("hatch.toml"), "envs"
    )
    found = []
    for name in names:
        if name in project.extras:
            found.append(Need(f"the `{name}` extra", extras=[name]))
        if name in project.groups:
            found.append(Need(f"the `{name}` group", project.groups[name]))
        if name in hatch:
            found += _hatch(project, hatch, name)
        found += [Need(path, [f"-r {path}"]) for path in _requirement_files(name) if path in files][:1]
    return found


def _requirement_files(name: str) -> Iterator[str]:
    for suffix in ("txt", "in", "pip"):
        yield from (f"requirements{joint}{name}.{suffix}" for joint in "/-_.")
        yield from (f"{name}{joint}requirements.{suffix}" for joint in "/-_")
        yield f"requirements/requirements-{name}.{suffix}"


def _hatch(project: Project, environments: Table, name: str) -> list[Need]:
    own = table(environments, name)
    inherits = name != "hatch-test" and not own.get("detached")
    settings = (table(environments, str(own.get("template", "default"))) if inherits else {}) | own
    lines = strings(settings, "dependencies") + strings(settings, "extra-dependencies")
    groups, extras = strings(settings, "dependency-groups"), strings(settings, "features")
    return _gather(f"hatch's `{name}` environment", project, lines, groups, extras)


def _tox(files: Files, project: Project) -> list[Need]:
    tox = read_tox(files)
    return _gather("tox's dependencies", project, tox.lines, tox.groups, tox.extras)


def _gather(
    label: str, project: Project, lines: list[str], groups: list[str], extras: list[str]
) -> list[Need]:
    lines = lines + [line for group in groups for line in project.groups.get(canonicalize_name(group), [])]
    return [Need(label, lines, [canonicalize_name(extra) for extra in extras])] if lines or extras else []


def _configured(files: Files, project: Project) -> Iterator[str]:
    """Packages without which pytest would refuse or ignore its own configuration."""
    modern = table(files.toml("pyproject.toml"), "tool", "pytest")
    settings = (
        table(files.toml("pytest.toml"), "pytest")
        or table(files.ini("pytest.ini"), "pytest")
        or table(modern, "ini_options")
        or modern
        or table(files.ini("tox.ini"), "pytest")
        or table(files.ini("setup.cfg"), "tool:pytest")
    )
    said = "\n".join([" ".join(strings(settings, "addopts")), *settings])
    yield from (plugin for pattern, plugin in _PLUGIN_OPTIONS.items() if re.search(pattern, said, re.M))
    plugins = " ".join(strings(settings, "required_plugins")).split()
    yield from filter(None, map(requirements.name_of, plugins))
    # A module's name is no proof of a package's, so only what the project declares somewhere is taken.
    optional = [line for lines in (*project.extras.values(), *project.groups.values()) for line in lines]
    categories = (rule.split(":")[2] for rule in strings(settings, "filterwarnings") if rule.count(":") > 1)
    modules = {canonicalize_name(category.split(".")[0].strip()) for category in categories}
    yield from modules & requirements.names(files, optional)
