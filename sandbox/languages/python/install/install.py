"""Carrying out a plan with uv, in the set-up sandbox."""

import re
import shlex
from datetime import UTC, date, datetime, timedelta

from sandbox.backends.interface import ENV, REPO
from sandbox.environment.setup import Setup, advice
from sandbox.environment.uv import TOOLS, UV, lend_uv
from sandbox.languages.python.install import generated
from sandbox.languages.python.install.attempts import Attempt, Attempts
from sandbox.languages.python.install.building import BUILD_TOOLS, EDITABLE_SINCE
from sandbox.languages.python.install.interpreters import Interpreter
from sandbox.languages.python.install.plan import Plan
from sandbox.languages.python.install.requirements import name_of
from sandbox.languages.python.install.versions import released

VENV = f"{ENV}/venv"
_BUILD_PACKAGES = f"{ENV}/build"
# Until then every new environment held setuptools, and projects imported pkg_resources unasked.
_SETUPTOOLS_ASSUMED_UNTIL = date(2023, 10, 1)
_SETTLING = timedelta(days=7)
_PYTEST_4_UNTIL = date(2020, 7, 1)
# Most of a small environment's files, which pytest never loads.
_SELDOM_IMPORTED = (
    "/pip/|/(mypyc?|pylint|astroid|black|isort)/|/pygments/lexers/(?!python|diff|__init__|_mapping)"
)


class Installation:
    def __init__(self, setup: Setup, plan: Plan, interpreter: Interpreter) -> None:
        self._setup = setup
        self._plan = plan
        self._interpreter = interpreter
        # Packages that are older than the interpreter seldom run on it.
        self._cutoff = max(plan.cutoff, released(interpreter.minor))
        self.attempts = Attempts(plan)

    def create(self) -> dict[str, str]:
        """Make the empty environment, and return the variables that activate it."""
        setup, python = self._setup, shlex.quote(str(self._interpreter.executable))
        problem = f"Python {self._interpreter.version} could not make an environment. " + advice(
            self._other_python(), 'image = "python:3.11"  # on Docker'
        )
        lend_uv(setup, python)
        path = setup.path(f"{VENV}/bin")
        setup.variables = {
            "VIRTUAL_ENV": VENV,
            "PATH": f"{path}:{TOOLS}/bin",
            "UV_PROJECT_ENVIRONMENT": VENV,
            "UV_PYTHON": f"{VENV}/bin/python",
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_LINK_MODE": "copy",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        }
        shared = "--system-site-packages" if self._plan.own_image else ""
        setup.run(f"{UV} venv --no-project --python {python} {shared} {VENV}", problem)
        generated.add_script(setup.sandbox)
        return {"VIRTUAL_ENV": VENV, "PATH": path}

    def install(self) -> str:
        """Install the project and what its tests need, and say how."""
        plan, setup = self._plan, self._setup
        if plan.build.pyproject and plan.commands is None:
            setup.sandbox.write("pyproject.toml", plan.build.pyproject.encode())
        if plan.tag and not setup.attempt(plan.tag.command()).ok:
            setup.variables |= plan.tag.variables()
        how = self._detected() if plan.commands is None else self._configured(plan.commands)
        setup.run(
            generated.script("link", *plan.roots), "Set-up left the environment without a working Python."
        )
        self._replace_copies()
        self._replace_ancient_pytest()
        return how

    def compile(self, *, project: bool) -> None:
        """ENV is read-only later. Some packages ship files that do not compile, so failure is ignored."""
        self._setup.attempt(
            f"python -I -m compileall -qq -j 2 -x '{_SELDOM_IMPORTED}' {VENV}/lib {_BUILD_PACKAGES}"
        )
        if project:
            self._setup.attempt(generated.script("precompile"))

    def add_linters(self) -> None:
        """Those that the project's own lists left out. None may change a version that the tests use."""
        present = self.packages()
        self._setup.sandbox.write(f"{TOOLS}/present.txt", "\n".join(present).encode())
        for name, *pinned in self._plan.linters:
            if name not in map(name_of, present):
                locked = [line for line in self._plan.constraints if name_of(line) == name and not pinned]
                command = f"{UV} pip install --constraints {TOOLS}/present.txt {self._dates()}"
                self._setup.attempt(f"{command} {shlex.join([name, *pinned, *locked])} || {command} {name}")

    def add_playwright(self) -> None:
        """Of the `requirements` it alone comes early, since it must run to fetch its browser."""
        if "playwright" in self._plan.requirements:
            self._add_wheels(["playwright"])

    def add_requirements(self) -> None:
        """Call it last: no program of the environment may run with the network once these are in it."""
        if self._plan.requirements:
            self._setup.variables["PATH"] = self._setup.path()
            self._add_wheels(list(self._plan.requirements))

    def _add_wheels(self, requirements: list[str]) -> None:
        settled = (datetime.now(UTC) - _SETTLING).date()
        self._setup.run(
            f"{UV} pip install --only-binary :all: --exclude-newer {settled} {shlex.join(requirements)}",
            f"The `requirements` {', '.join(requirements)} could not be installed. "
            "Each needs a wheel that is at least a week old.",
        )

    def packages(self) -> list[str]:
        listing = self._setup.run(f"{UV} pip list --format freeze -q", "The environment cannot be listed.")
        return listing.splitlines()

    def allow_rebuilding(self) -> None:
        """Keep the build's tools, so that a tree can compile its own extensions offline."""
        build, tag = self._plan.build, self._plan.tag
        command = f"{UV} pip install --target {_BUILD_PACKAGES} {shlex.join(build.requires)}"
        problem = "The tools that compile the project's extensions could not be installed."
        self._setup.run(f"{command} {self._dates()} || {command}", problem)
        variables = {"PYTHONPATH": _BUILD_PACKAGES, **(tag.variables() if tag else {})}
        lines = [
            shlex.join(["export", *(f"{name}={value}" for name, value in variables.items())]),
            f'cd {shlex.quote(self._plan.folder)} && export PATH="$PATH:{_BUILD_PACKAGES}/bin"',
            shlex.join(["python", generated.SCRIPT, "rebuild", build.backend, *build.backend_path]),
        ]
        self._setup.sandbox.write(generated.REBUILD, "\n".join(lines).encode())

    def _other_python(self) -> str:
        minor = self._interpreter.minor
        other = minor - 1 if minor > 8 else minor + 1
        return f'python = "3.{other}"  # the version that the project is tested on'

    def _replace_copies(self) -> None:
        """After a plain `pip install .`, every tree would silently test the base's source."""
        problem = "A package of the repository was installed as a copy, and cannot be made editable. "
        problem += advice('setup = ["pip install -e ."]')
        for folder in self._setup.run(generated.script("copies", REPO), problem).splitlines():
            command = f"{UV} pip install --no-deps -e {shlex.quote(folder)}"
            self._setup.run(f"{command} {self._dates()} || {command}", problem)

    def _replace_ancient_pytest(self) -> None:
        """The gate's plugin needs pytest 4. Its last release runs most older suites, up to Python 3.9."""
        present = self.packages()
        is_too_old = any(re.match(r"pytest==[0-3]\b", line) for line in present)
        if is_too_old and self._plan.project.name != "pytest":
            wanted = "pytest>=4.6,<5" if self._interpreter.minor < 10 else "pytest>=7"
            plugins = [line.partition("==")[0] for line in present if line.startswith("pytest-")]
            upgrades = (word for name in plugins for word in ("--upgrade-package", name, name))
            command = f"{UV} pip install {shlex.join([wanted, *upgrades])}"
            self._setup.run(
                f"{command} --exclude-newer {max(self._cutoff, _PYTEST_4_UNTIL)}T00:00:00Z || {command}",
                "The project's pytest is older than version 4, and could not be replaced.",
            )

    def _configured(self, commands: list[str]) -> str:
        setup = self._setup
        setup.run(f"{UV} pip install pip", "pip could not be installed. Is the package index reachable?")
        how = setup.run_configured(commands)
        setup.run(
            f"python -I -c 'import pytest' || {UV} pip install pytest", "pytest could not be installed."
        )
        return how

    def _detected(self) -> str:
        attempts = self.attempts
        while attempt := attempts.next():
            result = self._setup.attempt(self._command(attempt))
            if result.ok:
                return attempt.describe(self._plan, self._cutoff)
            attempts.failed(attempt, result.output)
        raise self._setup.failure(
            f"The dependencies could not be installed on Python {self._interpreter.version}. "
            + advice(
                self._other_python(),
                "setup = [\"pip install -e '.[test]'\"]  # the commands that install it for testing",
                'packages = ["libpq"]  # the system libraries that it is compiled with',
            ),
            result,
        )

    def _command(self, attempt: Attempt) -> str:
        plan, project = self._plan, self._plan.project
        needs = [need for need in plan.needs if need.label != attempt.without]
        extras = sorted({extra for need in needs for extra in need.extras})
        lines = [line for need in needs for line in need.lines]
        if attempt.editable:
            lines.append(f"-e .[{','.join(extras)}]" if extras else "-e .")
        else:
            lines = project.unpackaged(lines, extras)
        lines = [project.sources.get(name_of(line) or "", line) for line in self.attempts.reachable(lines)]
        if self._cutoff < _SETUPTOOLS_ASSUMED_UNTIL and project.name != "setuptools":
            lines.append("setuptools")
        options = [self._dates()] if attempt.dated else []
        for option, listed in (
            ("build-constraints", [line for line in plan.requirements if "[" not in line]),
            ("constraints", plan.constraints if attempt.locked else []),
            (
                "overrides",
                [*plan.overrides, *(f"{name}; os_name == 'none'" for name in self.attempts.unreached)],
            ),
        ):
            if listed:
                self._setup.sandbox.write(f"{TOOLS}/{option}.txt", "\n".join(listed).encode())
                options.append(f"--{option} {TOOLS}/{option}.txt")
        # Read from standard input, the lines' paths are relative to the project.
        listing = "\n".join(dict.fromkeys(lines)).replace("{root:uri}", f"file://{plan.folder}")
        self._setup.sandbox.write(f"{TOOLS}/needs.txt", listing.encode(errors="replace"))
        return f"{UV} pip install {' '.join(options)} -r - <{TOOLS}/needs.txt"

    def _dates(self) -> str:
        options = [f"--exclude-newer {self._cutoff}T00:00:00Z"]
        if self._cutoff < EDITABLE_SINCE:
            options += [f"--exclude-newer-package {tool}={EDITABLE_SINCE}T00:00:00Z" for tool in BUILD_TOOLS]
        return " ".join(options)
