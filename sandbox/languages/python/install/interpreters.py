"""Finding an interpreter: in the image on Docker, on the host for bubblewrap, or else from conda-forge."""

import functools
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from sandbox.backends.interface import Spec
from sandbox.common.errors import SetupError
from sandbox.environment.setup import Setup, Subject, advice
from sandbox.environment.toolchains import add_toolchain

# An interpreter that was compiled without these cannot install packages, or run most suites.
_PROBE = (
    "import ctypes, platform, ssl, sys, zlib; "
    "print(platform.python_version(), sys.executable, sys.base_prefix, sep='\\n')"
)
_EARLY = re.compile(r"3\.\d+\.[0-2](?!\d)")


@dataclass(frozen=True)
class Interpreter:
    version: str
    executable: Path
    prefix: Path

    @property
    def minor(self) -> int:
        return int(self.version.split(".")[1])


@dataclass(frozen=True)
class Wanted:
    minors: list[int]
    """Best first."""
    requirement: str
    """As the project or the configuration states it."""
    allowed: list[int] = field(default_factory=list)
    """What may do if none of `minors` can be had."""
    settled: bool = False
    """Not one of a version's first releases. CI has the latest, and packages come to rely on that."""

    def accepts(self, interpreter: Interpreter) -> bool:
        try:
            allowed = SpecifierSet(self.requirement).contains(interpreter.version, prereleases=True)
        except (InvalidSpecifier, ValueError):
            allowed = True
        is_early = bool(_EARLY.match(interpreter.version))
        return allowed and interpreter.minor in self.minors and not (self.settled and is_early)


@dataclass(frozen=True)
class Choice:
    spec: Spec
    interpreter: Interpreter | None
    """None for one from conda-forge, in this folder."""
    prefix: Path = Path()

    def find(self, setup: Setup) -> Interpreter:
        problem = "The Python from conda-forge does not run in this sandbox."
        found = self.interpreter or _parse(setup.run(f'{self.prefix}/bin/python3 -I -c "{_PROBE}"', problem))
        if found is None:
            raise SetupError(problem)
        return found


def choose_interpreter(subject: Subject, wanted: Wanted) -> Choice:
    if not wanted.minors:
        raise SetupError(
            f"The repository asks for Python {wanted.requirement}, and only 3.6 or later can be set up. "
            + advice('python = "3.11"')
        )
    config = subject.config
    version = config.python or f"3.{wanted.minors[0]}"
    is_docker = subject.backend.name == "docker"
    spec = Spec(image=config.image, fallback_image=f"python:{version}") if is_docker else Spec()

    def own(asked: Wanted) -> Choice | None:
        return _in_image(subject, spec, asked) if is_docker else _on_host(asked)

    tolerable = Wanted(wanted.allowed, wanted.requirement)
    # A repository that names an image has chosen among the versions in it.
    found = own(wanted) or (own(tolerable) if is_docker and config.image else None)
    # The system's own may lack the headers that a package is compiled with.
    if found and not (is_docker and not config.image and "c-compiler" in config.packages):
        return found
    exact = re.fullmatch(r"==\s*(3\.\d+\.\d+)", wanted.requirement)
    try:
        spec, prefix = add_toolchain(subject.snapshots, spec, f"python={exact[1] if exact else version}")
    except SetupError as error:
        if found := own(tolerable):
            return found
        problem = f"The sandbox has no Python {wanted.requirement or version}. {error} "
        raise SetupError(problem + advice(f'python = "3.{sys.version_info.minor}"'), error.log) from None
    return Choice(spec, None, prefix)


def _in_image(subject: Subject, spec: Spec, wanted: Wanted) -> Choice | None:
    names = " ".join([*(f"python3.{minor}" for minor in wanted.minors), "python3", "python"])
    said = subject.snapshots.probe(
        spec, f'for name in {names}; do $name -I -c "{_PROBE}" 2>/dev/null && echo; done; true'
    )
    found = (each for each in map(_parse, said.split("\n\n")) if each and wanted.accepts(each))
    return next((Choice(spec, each) for each in found), None)


def _on_host(wanted: Wanted) -> Choice | None:
    for path in (path for minor in wanted.minors for path in _host_candidates(minor)):
        found = _probe(path, path.stat().st_mtime)
        if found and wanted.accepts(found) and _is_own(found.prefix):
            toolchains = () if found.prefix.is_relative_to("/usr") else (found.prefix,)
            return Choice(Spec(toolchains=toolchains), found)
    return None


def _host_candidates(minor: int) -> Iterator[Path]:
    home = Path.home()
    data = Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")
    collections = (
        Path(os.environ.get("PYENV_ROOT") or home / ".pyenv", "versions"),
        Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or data / "uv/python"),
    )
    folders = [Path(folder) for folder in os.get_exec_path()]
    folders += [folder for root in collections for folder in sorted(root.glob("*/bin"), reverse=True)]
    for folder in (*folders, Path(sys.base_prefix, "bin"), Path("/usr/bin")):
        path = folder / f"python3.{minor}"
        # What a version manager's shim starts depends on the working folder.
        if folder.is_absolute() and folder.name != "shims" and os.access(path, os.X_OK):
            yield path.resolve()


@functools.cache
def _probe(path: Path, _modified: float) -> Interpreter | None:
    try:
        done = subprocess.run([path, "-I", "-c", _PROBE], capture_output=True, text=True, timeout=60, cwd="/")
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = _parse(done.stdout)
    return found if found and found.executable.is_relative_to(found.prefix) else None


def _parse(output: str) -> Interpreter | None:
    match output.splitlines():
        case [version, executable, prefix] if version.startswith("3."):
            return Interpreter(version, Path(executable), Path(prefix))
    return None


def _is_own(prefix: Path) -> bool:
    """The sandbox sees the whole prefix, so it must not be a folder that holds a person's files too."""
    return not (Path.home() / ".local").is_relative_to(prefix)
