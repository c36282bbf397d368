"""Python's projects, commands and complaints."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from packaging.utils import canonicalize_name

from sandbox.config import CONFIG_PATH
from sandbox.environment.changes import Changes
from sandbox.environment.declared.shell import Command, Purpose
from sandbox.environment.files import Files
from sandbox.environment.recipe import NotRun
from sandbox.environment.setup import Installer, Subject
from sandbox.languages.ecosystem import Checks, Ecosystem, Found
from sandbox.languages.python import commands as python_commands
from sandbox.languages.python.install import requirements
from sandbox.languages.python.install.project import read_project, workspace_members
from sandbox.languages.python.install.recipe import PythonRecipe
from sandbox.languages.python.linters import find_linters, propose
from sandbox.languages.python.suites import find_suite

_DECLARING = ("pyproject.toml", "setup.py", "requirements.txt", "Pipfile", "requirements/base.txt")
_MAX_ADDED = 20
_UNCONFIGURED = re.compile(r"settings are not configured|Apps aren't loaded yet")
_DJANGO_SETTINGS = re.compile(r"""DJANGO_SETTINGS_MODULE["'],\s*["']([\w.]+)""")
_TEST_SETTINGS = re.compile(
    r"(?:src/)?((?:\w+/)*settings[/_]test(?:s|ing)?|(?:(?!tests?/)\w+/)?test_settings)\.py"
)


class PythonEcosystem(Ecosystem):
    title = "Python"
    manifests = (*_DECLARING, "setup.cfg", "tox.ini", "manage.py")
    sources = r"\.py$"
    runners = ("pytest", "unittest", "django")
    needs_manifest = False
    offline = {
        "PIP_RETRIES": "0",
        "UV_HTTP_RETRIES": "0",
        "HF_HUB_ETAG_TIMEOUT": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    missing_variable = (
        r"KeyError: '([A-Z][A-Z0-9_]+)'",
        r"(?m)^(?:E +)?(\w+)\nE? +[Ff]ield required",
        r"([A-Z][A-Z0-9_]+) not found\. Declare it as envvar",
        r"The ([A-Z][A-Z0-9_]+) setting must not be empty",
    )
    missing_module = r"No module named '([A-Za-z]\w*)'"
    module_advice = (
        f"name the package in `requirements`, `groups` or `extras` under [environment] in {CONFIG_PATH}"
    )

    def installer(self, subject: Subject) -> Installer:
        return PythonRecipe(subject)

    def usual_commands(self, files: Files, folder: str) -> list[str]:
        """It names no runner for certain, so the project's files decide."""
        return ["python -m unittest"]

    def purpose(self, command: Command) -> Purpose | None:
        return python_commands.purpose(command)

    def inside(self, command: Command, files: Files) -> list[Command] | None:
        return python_commands.inside(command, files)

    def suites(self, files: Files, commands: Sequence[Command]) -> Iterator[Found | NotRun]:
        return find_suite(files, commands, self.own_tests(files))

    def root(self, files: Files, folder: str) -> str:
        """The nearest folder that declares dependencies, or the workspace that it is a member of."""
        above = [folder]
        while above[-1]:
            above.append(posixpath.dirname(above[-1]))
        declaring = [
            each for each in above if any(posixpath.join(each, name) in files for name in _DECLARING)
        ]
        nearest = next((each for each in declaring if each == self.nearest_project(files, each)), "")
        for outer in declaring:
            if posixpath.relpath(nearest or ".", outer or ".") in workspace_members(files.within(outer)):
                return outer
        return nearest if declaring else self.nearest_project(files, folder)

    def checks(self, files: Files, folder: str, commands: Sequence[Command]) -> Checks:
        return propose(find_linters(files, [command for command in commands if command.folder == folder]))

    def remedy(self, files: Files, output: str) -> Changes:
        missing = _declared(files, set(re.findall(self.missing_module, output)))
        missing += ["setuptools<58"] if "use_2to3 is invalid" in output else []
        settings = _django_settings(files, output) if output and not missing else None
        return Changes(requirements=missing, env={"DJANGO_SETTINGS_MODULE": settings} if settings else {})


def _django_settings(files: Files, output: str) -> str | None:
    """The module that is named for tests, or else the usual one if Django complains of having none."""
    if "manage.py" not in files:
        return None
    for_tests = [found[1] for found in map(_TEST_SETTINGS.fullmatch, files.entries) if found]
    if for_tests:
        return min(for_tests, key=len).replace("/", ".")
    usual = _DJANGO_SETTINGS.search(files.text("manage.py"))
    return usual[1] if usual and _UNCONFIGURED.search(output) else None


def _declared(files: Files, modules: set[str]) -> list[str]:
    """A module's name is no proof of a package's, so only what the project declares is taken."""
    if not modules:
        return []
    project = read_project(files)
    lines = [line for named in (project.groups, project.extras) for each in named.values() for line in each]
    lines += [f"-r {path}" for path in files.entries if requirements.is_requirements_file(path)]
    names = "|".join(map(canonicalize_name, modules))
    alike = re.compile(rf"(py|python-|django-)?({names})(-py|-python|-binary|-boy|\d)?")
    found = sorted(filter(alike.fullmatch, requirements.names(files, lines)))[:_MAX_ADDED]
    # These came with every Python once, so projects do not declare them.
    return found + (["setuptools<81"] if modules & {"pkg_resources", "distutils", "setuptools"} else [])
