"""Meeting an agent's request in a Python project: the manifest's edit, and the lock file's tool."""

import posixpath
import re
import shlex

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from sandbox.environment.dependencies.manager import MIN_AGE, Difference, Job
from sandbox.environment.dependencies.records import DependencyError, PackageRequest
from sandbox.environment.dependencies.tables import overlay_toml
from sandbox.environment.files import Files, items, lookup, strings, table
from sandbox.environment.uv import TOOLS
from sandbox.languages.python.dependencies import lines, manifests
from sandbox.languages.python.dependencies.install import Index
from sandbox.languages.python.install import declared, requirements
from sandbox.languages.python.install.project import read_project
from sandbox.languages.python.install.versions import oldest_minor

_TABLES = (
    "project.dependencies",
    "project.optional-dependencies",
    "dependency-groups",
    "tool.uv.dev-dependencies",
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.extras",
    "tool.poetry.group",
)
"""All that a lock file's tool gets to see of a patch's pyproject.toml."""
_OTHER_LOCKS = ("pdm.lock", "pylock.toml", "Pipfile.lock")
_POETRY = {"1": "poetry==1.8.5", "2": "poetry==2.5.3"}
# Poetry would build a source release to learn its dependencies, which runs its code.
_POETRY_WITHOUT_BUILDS = """
import sys
from poetry.console.application import main
from poetry.inspection import info
assert info.get_pep517_metadata
info.get_pep517_metadata = lambda path: sys.exit(f"{path.name} has no wheel.")
sys.exit(main())
"""
_BY_HAND = "In setup.py or setup.cfg, edit the list yourself, and then ask again to have it installed."
_UNLOCKED = "The lock file could not be written. What is new must be a wheel, and a week old."


def request(job: Job, asked: PackageRequest) -> dict[str, str]:
    files = job.difference.new
    exact = "==" if asked.version[:1].isdigit() else ""
    wanted = lines.plain(f"{asked.name}{exact}{asked.version}")
    if wanted is None or wanted.marker:
        raise DependencyError("Give a package's name, and perhaps a version such as `>=2.1,<3`.")
    if other := next((lock for lock in _OTHER_LOCKS if lock in files), None):
        raise DependencyError(f"Only uv's and Poetry's lock files can be rewritten, and this has {other}.")
    paths = _manifests(files, asked, wanted.name)
    if not paths:
        if _is_changed(job.difference, asked.folder, wanted.name):
            return {}
        what = f"names {wanted.name}" if asked.remove else "lists the dependencies"
        raise DependencyError(f"Neither pyproject.toml nor a requirements file {what}. {_BY_HAND}")
    index = Index(job)
    if not asked.remove and not wanted.specifier:
        pins = _pins(files, paths[0])
        version, _ = index.newest([wanted], None if pins else oldest_minor(read_project(files)))[wanted.name]
        wanted.specifier = SpecifierSet(f"{'==' if pins else '>='}{version}")
    texts = {path: _edit(files, path, wanted, asked) for path in paths}
    return texts | _compile(job, index, texts) | _lock(job, index, texts)


def _is_changed(difference: Difference, folder: str, name: str) -> bool:
    """Whether the patch asks for this package otherwise than the base does."""
    old, new = (
        [
            each
            for each in lines.parsed(lines.asked_for(difference, tree).get(f"{folder}/", []))
            if each.name == name
        ]
        for tree in (difference.base, difference.tree)
    )
    return old != new


def _manifests(files: Files, asked: PackageRequest, name: str) -> list[str]:
    """Those that name the package already, or else the one that it belongs in, if that can be edited."""
    pyproject = posixpath.join(asked.folder, "pyproject.toml")
    listings = sorted(
        path
        for path in declared.dependency_files(files)
        if path.startswith(asked.folder) and path.endswith((".txt", ".in")) and not _source_of(files, path)
    )
    editable = [pyproject] * (pyproject in files) + listings
    removal = asked.model_copy(update={"remove": True})
    naming = [
        path
        for path in editable
        if _edit(files, path, Requirement(name), removal).strip() != files.text(path).strip()
    ]
    if naming or asked.remove:
        return naming
    content = files.toml(pyproject)
    static = "project" in content and "dependencies" not in strings(content, "project", "dynamic")
    fitting = [path for path in listings if bool(re.search("dev|test", path)) == asked.development]
    fitting = sorted((path for path in fitting if not re.search("doc|constraint", path)), key=len)
    if (static or table(content, "tool", "poetry", "dependencies")) and not (asked.development and fitting):
        return [pyproject]
    packaged = any(re.search("install.requires", files.text(path)) for path in ("setup.py", "setup.cfg"))
    if fitting and (asked.development or not packaged):
        return fitting[:1]
    return [min(listings, key=len)] if listings and not packaged else []


def _edit(files: Files, path: str, wanted: Requirement, asked: PackageRequest) -> str:
    line = None if asked.remove else wanted
    if path.endswith(".toml"):
        return manifests.edit_pyproject(files.text(path), wanted.name, line, development=asked.development)
    return manifests.edit_requirements(files.text(path), wanted.name, line)


def _pins(files: Files, path: str) -> bool:
    """Whether most of a requirements file's lines name one exact version."""
    listed = [] if path.endswith(".toml") else lines.parsed(requirements.parse(files.text(path)))
    return 2 * sum("==" in str(each.specifier) for each in listed) > len(listed)


def _source_of(files: Files, path: str) -> str | None:
    """The file that pip-compile or uv made this one from."""
    source = path.removesuffix(".txt") + ".in"
    return source if path.endswith(".txt") and source in files else None


def _compile(job: Job, index: Index, texts: dict[str, str]) -> dict[str, str]:
    """Each compiled requirements file is made again. It starts as the base's, so its other versions stay."""
    files = job.difference.new
    outputs = [path for path in sorted(declared.dependency_files(files), key=len) if _source_of(files, path)]
    sources = {path: str(_source_of(files, path)) for path in outputs}
    if texts.keys().isdisjoint(sources.values()):
        return {}
    for source in sources.values():
        known = requirements.parse(job.difference.old.text(source))
        listed = requirements.parse(texts.get(source) or files.text(source))
        job.write(
            source, "\n".join(line if line in known else str(lines.plain(line) or "") for line in listed)
        )
    compiled = {}
    for path, source in sources.items():
        before = job.difference.old.text(path)
        hashes = "--generate-hashes" if "--hash=" in before else ""
        command = f"{index.uv} pip compile -q --no-header --python {index.python} {index.limits} {hashes}"
        job.run(f"{command} -o {shlex.quote(f'./{path}')} -- {shlex.quote(source)}", _UNLOCKED)
        header = re.match(r"(#.*\n|-.*\n|\n)*", before)
        compiled[path] = (header[0] if header else "") + job.text(path)
    return compiled


def _lock(job: Job, index: Index, texts: dict[str, str]) -> dict[str, str]:
    old = job.difference.old
    new = job.difference.new
    lock = next((lock for lock in ("uv.lock", "poetry.lock") if lock in old), None)
    if lock is None or not any(path.endswith(".toml") for path in texts):
        return {}
    for path in declared.dependency_files(old):
        if posixpath.basename(path) == "pyproject.toml":
            patched = texts.get(path) or new.text(path)
            job.write(path, overlay_toml(old.text(path), patched, [key.split(".") for key in _TABLES]))
    if lock == "uv.lock":
        _lock_with_uv(job, index)
    else:
        _lock_with_poetry(job, index)
    return {lock: job.text(lock)}


def _lock_with_uv(job: Job, index: Index) -> None:
    """Only what the base already builds from source may be built."""
    locked = items(job.difference.old.toml("uv.lock"), "package")
    built = [f"--no-binary-package={lookup(each, 'name')}" for each in locked if not lookup(each, "wheels")]
    command = f"{TOOLS}/bin/uv lock --python {index.python} --no-build {shlex.join(built)}"
    # The second run keeps the first's versions, and takes the date out of the file again.
    job.run(f"{command} --exclude-newer {job.cutoff.isoformat()} && {command}", _UNLOCKED)


def _lock_with_poetry(job: Job, index: Index) -> None:
    major = "2" if "Poetry 2." in job.difference.old.text("poetry.lock")[:200] else "1"
    folder = f"{TOOLS}/poetry"
    options = f"--python {index.python} --only-binary :all: --target {folder}"
    job.setup.run(f"{index.uv} pip install {options} {_POETRY[major]}", "Poetry could not be installed.")
    job.write(f"{folder}/without_builds.py", _POETRY_WITHOUT_BUILDS)
    settings = f"POETRY_VIRTUALENVS_CREATE=false POETRY_SOLVER_MIN_RELEASE_AGE={MIN_AGE.days}"
    keep = "--no-update" if major == "1" else ""
    job.run(f"{settings} {index.python} -s {folder}/without_builds.py lock --no-plugins {keep}", _UNLOCKED)
