"""JavaScript's projects, commands and complaints."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence

from sandbox.config import TestsConfig
from sandbox.environment.declared.shell import Command, Purpose
from sandbox.environment.files import Files, strings, table
from sandbox.environment.recipe import NotRun, suite_title
from sandbox.environment.setup import Installer, Subject
from sandbox.languages.ecosystem import Checks, Ecosystem, Found
from sandbox.languages.node import commands as node_commands
from sandbox.languages.node import packages
from sandbox.languages.node.install.recipe import NodeRecipe
from sandbox.languages.node.scripts import invocations

_RUNNER_SETTINGS = re.compile(r"(jest|vitest)\.(config|workspace)\.\w+|vite\.config\.\w+|\.mocharc\.\w+")
_ONE_PROJECT = re.compile(r" --(project|selectProjects)=\S+")
_DOWNLOADED = {
    "browser": re.compile(r"@vitest/browser"),
    "mongodb": re.compile(r"mongodb-memory-server|@shelf/jest-mongodb"),
}
"""System packages, and the libraries that would try to download them while the tests run."""


class NodeEcosystem(Ecosystem):
    title = "JavaScript"
    manifests = ("package.json",)
    sources = r"\.[cm]?[jt]sx?$"
    runners = ("jest", "vitest", "mocha", "bun", "node")
    offline = {"npm_config_fetch_retries": "0", "YARN_HTTP_RETRY": "0"}
    missing_variable = (r"Environment variable not found: (\w+)", r'Configuration key "(\w+)" does not exist')

    def installer(self, subject: Subject) -> Installer:
        return NodeRecipe(subject)

    def purpose(self, command: Command) -> Purpose | None:
        return node_commands.purpose(command)

    def inside(self, command: Command, files: Files) -> list[Command] | None:
        return node_commands.inside(command, files)

    def usual_commands(self, files: Files, folder: str) -> list[str]:
        """A package may have a script of another name, or only the runner."""
        return ["npm test", *(found.line for found in invocations(packages.manifest(files, folder)))]

    def suites(self, files: Files, commands: Sequence[Command]) -> Iterator[Found | NotRun]:
        folder = commands[0].folder
        seen: set[str] = set()
        for command in commands:
            found = node_commands.invocation(command)
            if other := node_commands.other_runner(command):
                reason = f"The gate cannot read the results of {other}."
                yield NotRun(suite=suite_title(other, folder), folder=folder, reason=reason)
            elif found and seen.isdisjoint((found.line, _ONE_PROJECT.sub("", found.line))):
                seen.add(found.line)
                # In the command, the gate can add its own options to those of the project.
                options = command.env.get("NODE_OPTIONS")
                line = (f"NODE_OPTIONS={shlex.quote(options)} " if options else "") + found.line
                tests = TestsConfig.model_validate({"runner": found.runner, "command": line})
                yield Found(command, tests, _packages(files, folder), _builds(files, folder))

    def root(self, files: Files, folder: str) -> str:
        return packages.workspace_root(files, self.nearest_project(files, folder))

    def nearest_project(self, files: Files, folder: str) -> str:
        """A package with its own lock file stands alone, even among another's tests."""
        return folder if packages.has_lock(files, folder) else super().nearest_project(files, folder)

    def covers(self, files: Files, outer: str, inner: str) -> bool:
        def settings(folder: str) -> list[str]:
            own = (path for path in files.entries if posixpath.dirname(path) == folder)
            return [path for path in own if _RUNNER_SETTINGS.fullmatch(posixpath.basename(path))]

        if packages.has_lock(files, inner):
            return False
        gathers = any("workspace" in path or "projects" in files.text(path) for path in settings(outer))
        return gathers or not settings(inner)

    def checks(self, files: Files, folder: str, commands: Sequence[Command]) -> Checks:
        scripts, installed = packages.scripts(files, folder), packages.dependencies(files, folder)
        formatters = {"prettier": "prettier --write .", "@biomejs/biome": "biome format --write ."}
        typing = next(
            (name for name in scripts if re.fullmatch(r"(check:?)?types?[:-]?(check)?|tsc", name)), None
        )
        has_types = "typescript" in installed and posixpath.join(folder, "tsconfig.json") in files
        types = f"npm run {typing}" if typing else "tsc --noEmit"
        return Checks(
            format=[command for name, command in formatters.items() if name in installed][:1],
            lint=["npm run lint"] if "lint" in scripts else [],
            types={"tsc": types} if typing or has_types else {},
        )


def _packages(files: Files, folder: str) -> tuple[str, ...]:
    names = packages.dependencies(files, folder)
    return tuple(package for package, users in _DOWNLOADED.items() if any(map(users.match, names)))


def _builds(files: Files, folder: str) -> tuple[Command, ...]:
    """A package's tests import the built form of the workspace's other packages, and perhaps its own."""
    own = [folder] if _is_built_before_tests(files, folder) else []
    return tuple(
        Command(("npm", "run", "build"), member, purpose="build")
        for member in [*packages.needed_members(files, folder), *own]
        if "build" in packages.scripts(files, member)
    )


def _is_built_before_tests(files: Files, folder: str) -> bool:
    """As Turborepo is told. Its first version called the tasks a pipeline."""
    return any(
        "build" in strings(task, "dependsOn")
        for place in (folder, packages.workspace_root(files, folder))
        for key in ("tasks", "pipeline")
        for name, task in table(files.json(posixpath.join(place, "turbo.json")), key).items()
        if name.startswith("test")
    )
