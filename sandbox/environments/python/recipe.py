"""Detecting a Python repository, and its recipe."""

from collections.abc import Mapping

from sandbox.backends.interface import Backend, Sandbox
from sandbox.config import EnvironmentConfig
from sandbox.environments.files import Files
from sandbox.environments.python import generated
from sandbox.environments.python.install import Installer
from sandbox.environments.python.interpreters import Choice, Wanted, choose_interpreter
from sandbox.environments.python.plan import Plan, make_plan
from sandbox.environments.python.project import read_project
from sandbox.environments.python.versions import suitable_minors
from sandbox.environments.recipe import Installed, Recipe, Setup
from sandbox.repository import Repository


class PythonRecipe:
    def __init__(self, plan: Plan, choice: Choice, blobs: Mapping[str, str]) -> None:
        self.spec = choice.spec
        self.fingerprint = repr((plan, choice))
        self._plan = plan
        self._choice = choice
        self._blobs = blobs

    def install(self, setup: Setup) -> Installed:
        interpreter = self._choice.find(setup)
        installer = Installer(setup, self._plan, interpreter)
        variables = installer.create()
        summary = f"Python 3.{interpreter.minor}, {installer.install()}"
        kept = generated.keep(setup, self._blobs)
        sources = generated.sources(kept, self._blobs) if self._plan.project.installable else {}
        if sources:
            installer.allow_rebuilding()
            summary += f"; `bash {generated.REBUILD}` compiles its extensions again"
        installer.compile()
        return Installed(
            summary=summary,
            packages=installer.packages(),
            variables=variables,
            generated=kept,
            sources=sources,
        )

    def restore(self, sandbox: Sandbox, installed: Installed, blobs: Mapping[str, str]) -> None:
        generated.restore(sandbox, installed, blobs)


def detect_python(
    repository: Repository, commit: str, config: EnvironmentConfig, backend: Backend
) -> Recipe | None:
    files = Files(repository, commit)
    if config.setup is None and not any(path.endswith(".py") for path in files.entries):
        return None
    project = read_project(files)
    plan = make_plan(repository, commit, files, project, config)
    if config.python:
        wanted = Wanted([int(config.python.split(".")[1])], f"=={config.python}.*")
    else:
        wanted = Wanted(suitable_minors(files, project, plan.cutoff), project.requires_python)
    blobs = {path: entry.blob for path, entry in files.entries.items()}
    return PythonRecipe(plan, choose_interpreter(backend, config, wanted), blobs)
