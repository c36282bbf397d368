"""Installing a recipe's projects, each into a snapshot."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from sandbox.backends.interface import Sandbox, Spec
from sandbox.common.errors import SetupError
from sandbox.config import CONFIG_PATH
from sandbox.environment import submodules
from sandbox.environment.active import ActiveSandbox
from sandbox.environment.diagnosis import explain
from sandbox.environment.files import Files
from sandbox.environment.network import host_network
from sandbox.environment.packages.browser import provide_browser
from sandbox.environment.packages.install import add_packages
from sandbox.environment.recipe import Project
from sandbox.environment.setup import Installed, Installer, Setup, Subject
from sandbox.environment.snapshots import Snapshots
from sandbox.git.repository import Repository
from sandbox.languages.ecosystems import ECOSYSTEMS
from sandbox.languages.registry import PLAIN_INSTALLER

_FORMAT = "2"
"""Raise it when set-up changes, so that older snapshots are not reused."""
_LFS = "Files in Git LFS are present only as pointers."


@dataclass(frozen=True)
class Installation:
    installer: Installer
    spec: Spec
    snapshot: str
    installed: Installed
    has_submodules: bool


class Installations:
    """Those of one commit. Each project is tried once, however many suites share it."""

    def __init__(self, snapshots: Snapshots, repository: Repository, commit: str) -> None:
        self.snapshots = snapshots
        self._repository = repository
        self._commit = commit
        self._files = files = Files(repository, commit)
        self._modules = submodules.declared(files)
        attributes = (path for path in files.entries if path.endswith(".gitattributes"))
        self._uses_lfs = any("filter=lfs" in files.text(path) for path in attributes)
        self._tried: dict[str, Installation | SetupError] = {}

    def has(self, folder: str) -> bool:
        return self._files.has_folder(folder)

    def get(self, project: Project) -> Installation:
        return self._once(repr(project), lambda: self._install(project))

    def _once(self, key: str, install: Callable[[], Installation]) -> Installation:
        if key not in self._tried:
            try:
                self._tried[key] = install()
            except SetupError as error:
                self._tried[key] = error
        outcome = self._tried[key]
        if isinstance(outcome, SetupError):
            raise outcome
        return outcome

    def _install(self, project: Project) -> Installation:
        installer = self._installer(project)
        packages = [*project.packages, *installer.packages, *project.settings.packages]
        spec = add_packages(self.snapshots, installer.spec, packages)
        has_browser = "browser" in packages

        def build(sandbox: Sandbox) -> str:
            return self._build(sandbox, project, installer, has_browser).model_dump_json()

        facts = (_FORMAT, project.folder, self._modules, self._uses_lfs, has_browser, installer.fingerprint)

        def install() -> Installation:
            built = self.snapshots.get(spec, repr(facts), build)
            installed = Installed.model_validate_json(built.record)
            return Installation(installer, spec, built.name, installed, bool(self._modules))

        # A remedy may come to the same set-up by another way, and it would fail again.
        return self._once(repr((spec, facts)), install)

    def _installer(self, project: Project) -> Installer:
        folder = project.folder
        files = self._files.within(folder)
        if not self.has(folder):
            raise SetupError(f"{CONFIG_PATH} names the target {folder}/, and there is no such folder.")
        subject = Subject(
            self._repository.within(folder), self._commit, files, self._files, project, self.snapshots
        )
        return (
            ECOSYSTEMS[project.ecosystem].installer(subject)
            if project.ecosystem
            else PLAIN_INSTALLER(subject)
        )

    def _build(
        self, sandbox: Sandbox, project: Project, installer: Installer, has_browser: bool
    ) -> Installed:
        progress = self.snapshots.progress
        progress(f"Setting up the environment{f' of {project.folder}' if project.folder else ''}")
        sandbox.unpack(self._repository.archive(self._commit))
        setup = Setup(ActiveSandbox(sandbox, {}, project.folder), host_network(), progress)
        missing = submodules.install(setup, self._repository, self._modules)
        try:
            installed = installer.install(setup)
        except SetupError as error:
            causes = [*map(submodules.remedy, missing), explain([error.log], installing=True)]
            raise SetupError(" ".join([*filter(None, causes), str(error)]), error.log) from None
        installed.missing_submodules = missing
        installed.notes += [f"The submodule {path} could not be fetched, and is empty." for path in missing]
        installed.notes += [_LFS] if self._uses_lfs else []
        # Without a browser only the tests that need one fail, and they say so.
        with suppress(SetupError):
            installed.variables |= provide_browser(setup) if has_browser else {}
        installer.finish()
        setup.refuse_kept_credentials()
        return installed
