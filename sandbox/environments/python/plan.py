"""Everything that decides what set-up installs. Commits with equal plans share a snapshot."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from sandbox.config import EnvironmentConfig
from sandbox.environments.files import Files, strings
from sandbox.environments.python import locks
from sandbox.environments.python.building import Build, Tag, read_build, version_tag
from sandbox.environments.python.declared import dependency_files
from sandbox.environments.python.generated import is_native_source
from sandbox.environments.python.needs import Need, find_needs
from sandbox.environments.python.project import Project
from sandbox.repository import Repository

_MAX_PATHSPECS = 200


@dataclass(frozen=True)
class Plan:
    project: Project
    commands: list[str] | None
    """The configuration's `setup`, which replaces the installation of the project and its needs."""
    needs: list[Need]
    lock: str | None
    constraints: list[str]
    overrides: list[str]
    cutoff: date
    """Releases from this day on are too new."""
    build: Build
    tag: Tag | None
    roots: list[str]
    """The folders to import from."""
    own_image: bool
    inputs: dict[str, str]
    """The blob of each file that set-up depends on."""


def make_plan(
    repository: Repository, commit: str, files: Files, project: Project, config: EnvironmentConfig
) -> Plan:
    declaring = sorted(dependency_files(files))
    # A script that `setup` names says what is installed, as the commands themselves do.
    named = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", " ".join(config.setup or []))}
    if "make" in named:
        named.add("Makefile")
    native = filter(is_native_source, files.entries) if project.installable else ()
    lock = next((name for name in locks.LOCK_FILES if name in files), None)
    pyproject = files.toml("pyproject.toml")
    return Plan(
        project=project,
        commands=config.setup,
        needs=find_needs(files, project),
        lock=lock,
        constraints=locks.constraints(files, lock) if lock else [],
        overrides=strings(pyproject, "tool", "uv", "override-dependencies"),
        cutoff=_cutoff(repository, commit, declaring),
        build=read_build(files),
        tag=version_tag(repository, commit, files),
        roots=_roots(files, project),
        own_image=config.image is not None,
        inputs={
            path: files.entries[path].blob for path in sorted({*declaring, *named, *native}) if path in files
        },
    )


def _cutoff(repository: Repository, commit: str, declaring: list[str]) -> date:
    """The start of the commit's month, or the day after its dependencies last changed if that is later.

    The commit's own day would make a snapshot a day, and any later one lets in releases it never met.
    """
    month = repository.date(commit).date().replace(day=1)
    if not declaring:
        return month
    paths = sorted(declaring, key=lambda path: path.count("/"))[:_MAX_PATHSPECS]
    changed = repository.git("log", "-1", "--first-parent", "--format=%ct", commit, "--", *paths)
    return max(month, datetime.fromtimestamp(int(changed or 0), UTC).date() + timedelta(days=1))


def _roots(files: Files, project: Project) -> list[str]:
    has_src = any(path.startswith("src/") and path.endswith(".py") for path in files.entries)
    if not has_src or "src/__init__.py" in files:
        return ["."]
    return ["src"] if project.installable else ["src", "."]
