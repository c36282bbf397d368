"""The files and settings in which a Python repository declares its dependencies."""

import itertools
import posixpath
from typing import Any

from sandbox.environment.files import Files, Table, lookup, parse_ini, strings, table
from sandbox.languages.python.install import requirements
from sandbox.languages.python.install.locks import LOCK_FILES
from sandbox.languages.python.install.setup_py import SetupPy
from sandbox.languages.python.install.tox import read_tox

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "tox.toml", "hatch.toml", "Pipfile")
_SETUP_ARGUMENTS = ("install_requires", "extras_require", "tests_require", "setup_requires")
_TOX_KEYS = ("deps", "extras", "dependency_groups")
_HATCH_KEYS = ("dependencies", "extra-dependencies", "features", "dependency-groups")
_PYPROJECT_KEYS = (
    "build-system.requires",
    "project.dependencies",
    "project.optional-dependencies",
    "dependency-groups",
    "tool.flit.metadata.requires",
    "tool.flit.metadata.requires-extra",
    "tool.pdm.dev-dependencies",
    "tool.pdm.resolution.overrides",
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.extras",
    "tool.poetry.group",
    "tool.setuptools.dynamic.dependencies",
    "tool.setuptools.dynamic.optional-dependencies",
    "tool.uv.constraint-dependencies",
    "tool.uv.dev-dependencies",
    "tool.uv.override-dependencies",
    "tool.uv.sources",
)
_SAMPLE_FOLDERS = {"test", "tests", "testing", "fixtures", "testdata", "test_data"}


def dependency_files(files: Files) -> set[str]:
    found = {path for path in files.entries if _declares(path) and not _is_sample(path)}
    files.read_ahead([path for path in found if posixpath.basename(path) not in LOCK_FILES])
    dynamic = table(files.toml("pyproject.toml"), "tool", "setuptools", "dynamic")
    pointers = [dynamic.get("dependencies"), *table(dynamic, "optional-dependencies").values()]
    listed = [path for pointer in pointers for path in strings(pointer, "file")]
    for line in itertools.chain(*_ini(files.ini("setup.cfg")).values()):
        listed += line.removeprefix("file:").replace(",", " ").split() if line.startswith("file:") else []
    read = SetupPy(files.text("setup.py")).strings_behind(_SETUP_ARGUMENTS)
    listed += [path for path in read if path.endswith((".txt", ".in"))]
    listed += filter(requirements.is_requirements_file, found)
    lines = [*(f"-r {path}" for path in listed), *read_tox(files).lines]
    found.update(requirements.included(files, lines))
    return found | {target for path in found if (target := files.target(path)) in files}


def declarations(files: Files, path: str) -> Any:
    """A value that is equal for two versions of a dependency file if they ask for the same packages."""
    match posixpath.basename(path):
        case "pyproject.toml":
            return _pyproject(files.toml(path))
        case "setup.py":
            return SetupPy(files.text(path)).code_behind(_SETUP_ARGUMENTS)
        case "setup.cfg" | "tox.ini":
            return _ini(files.ini(path))
        case "tox.toml":
            return _tox(files.toml(path))
        case "hatch.toml":
            return _pick(table(files.toml(path), "envs"), _HATCH_KEYS)
        case "Pipfile":
            return [table(files.toml(path), key) for key in ("packages", "dev-packages")]
        case name if name in LOCK_FILES:
            return files.text(path)
    return sorted(requirements.parse(files.text(path)))


def _declares(path: str) -> bool:
    return posixpath.basename(path) in MANIFESTS + LOCK_FILES or requirements.is_requirements_file(path)


def _is_sample(path: str) -> bool:
    """Packaging tools keep whole projects as test data. tests/requirements.txt is not one."""
    folders = [folder for folder in path.split("/")[:-1] if folder != "requirements"]
    return len(folders) > 1 and not _SAMPLE_FOLDERS.isdisjoint(folders[:-1])


def _pyproject(content: Table) -> Table:
    tox = table(content, "tool", "tox")
    found = {key: _unordered(lookup(content, *key.split("."))) for key in _PYPROJECT_KEYS}
    found["hatch"] = _pick(table(content, "tool", "hatch", "envs"), _HATCH_KEYS)
    found["tox"] = _tox(tox) | _ini(parse_ini(str(tox.get("legacy_tox_ini", ""))))
    return {key: value for key, value in found.items() if value}


def _tox(content: Table) -> Table:
    return _pick({"": content.get("env_run_base"), **table(content, "env")}, _TOX_KEYS)


def _ini(sections: dict[str, dict[str, str]]) -> Table:
    return {
        f"{section}.{key}": sorted(lines)
        for section, settings in sections.items()
        for key, value in settings.items()
        if section == "options.extras_require" or key.replace("-", "_") in _SETUP_ARGUMENTS + _TOX_KEYS
        if (lines := requirements.parse(value))
    }


def _pick(tables: Table, keys: tuple[str, ...]) -> Table:
    return {
        f"{name}.{key}": _unordered(value)
        for name in tables
        for key in keys
        if (value := lookup(tables, name, key))
    }


def _unordered(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unordered(inner) for key, inner in value.items()}
    return sorted(value, key=repr) if isinstance(value, list) else value
