"""The recipe for a Python project."""

from collections.abc import Mapping

from sandbox.backends.interface import Sandbox
from sandbox.environment.setup import Installed, Installer, Setup, Subject
from sandbox.languages.python.install import generated
from sandbox.languages.python.install.install import Installation
from sandbox.languages.python.install.interpreters import Wanted, choose_interpreter
from sandbox.languages.python.install.plan import make_plan
from sandbox.languages.python.install.project import read_project
from sandbox.languages.python.install.versions import suitable_minors, tested_minors

_FEW_MODULES = 10
"""So few are compiled sooner than their bytecode could be put into each sandbox."""


class PythonRecipe(Installer):
    def __init__(self, subject: Subject) -> None:
        files, config = subject.files, subject.config
        project = read_project(files)
        self._plan = plan = make_plan(subject, project)
        if config.python:
            wanted = Wanted([int(config.python.split(".")[1])], f"=={config.python}.*")
        else:
            minors = suitable_minors(files, project, plan.cutoff)
            tested = tested_minors(files, subject.project.versions.get("python", []), minors)
            enough = {"declared": tested or minors, "best": (tested or minors)[:1], "any": minors}
            strictness = subject.project.strictness
            wanted = Wanted(enough[strictness], project.requires_python, minors, settled=strictness == "best")
        self._choice = choose_interpreter(subject, wanted)
        self._blobs = {path: entry.blob for path, entry in files.entries.items()}
        self.spec = self._choice.spec
        self.fingerprint = repr((plan, self._choice))

    def install(self, setup: Setup) -> Installed:
        interpreter = self._choice.find(setup)
        installer = Installation(setup, self._plan, interpreter)
        variables = installer.create()
        summary = f"Python 3.{interpreter.minor}, {installer.install()}"
        installer.add_linters()
        kept = generated.keep(setup, self._blobs)
        sources = generated.sources(kept, self._blobs) if self._plan.project.installable else {}
        if sources:
            installer.allow_rebuilding()
            summary += f"; `bash {generated.REBUILD}` compiles its extensions again"
        has_bytecode = sum(path.endswith(".py") for path in self._blobs) > _FEW_MODULES
        installer.compile(project=has_bytecode)
        packages = installer.packages()
        installer.add_playwright()
        self._installation = installer
        return Installed(
            summary=summary,
            packages=packages,
            variables=variables,
            generated=kept,
            sources=sources,
            has_bytecode=has_bytecode,
            unreached=installer.attempts.unreached,
        )

    def finish(self) -> None:
        self._installation.add_requirements()

    def restore(self, sandbox: Sandbox, installed: Installed, blobs: Mapping[str, str]) -> None:
        generated.restore(sandbox, installed, blobs)
