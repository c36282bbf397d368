"""Installing a JavaScript project's packages, and lending them to each tree."""

import os
import posixpath
import re
import shlex
from collections.abc import Mapping
from datetime import date
from importlib import resources
from pathlib import Path
from typing import Any

from sandbox.backends.interface import ENV, LAYERS, REPO, Sandbox
from sandbox.common.errors import SetupError
from sandbox.environment.files import Files, table
from sandbox.environment.hosts import unreached_hosts
from sandbox.environment.setup import TIMEOUT, Installed, Installer, Setup, Subject, advice, log_end
from sandbox.environment.toolchains import Version, Wish, choose_toolchain
from sandbox.languages.node.install.addresses import Detour, stand_in
from sandbox.languages.node.install.managers import LOCKS, WITHOUT_SCRIPTS, choose_manager
from sandbox.languages.node.install.versions import allows, tested_majors, usual_major
from sandbox.languages.node.packages import workspace_root

_TOOLS, _SCRIPT = f"{ENV}/tools", f"{ENV}/inside.py"
_SETTINGS = ("package.json", "pnpm-workspace.yaml", ".npmrc", ".yarnrc", ".yarnrc.yml")
_KINDS = re.compile(r"\w*[dD]ependencies|overrides|resolutions|pnpm|workspaces")
_SAMPLES = re.compile(r"(^|/)(node_modules|_*fixtures?_*|testdata|__tests__|tests?/[^/]+)/")
_VARIABLES = {
    "CI": "true",
    "YARN_NODE_LINKER": "node-modules",
    "npm_config_update_notifier": "false",
    "pnpm_config_verify_deps_before_run": "false",
}
_INSTALLING = {"HUSKY": "0", "npm_config_audit": "false", "npm_config_fund": "false"}
_MANAGED = (".nvm/versions/node/*", ".volta/tools/image/node/*", ".asdf/installs/nodejs/*")
_BUILDS_FIRST = re.compile(r"\b(npm run|pnpm( run)?|yarn( run)?) build(?![:\w-])")
_FIND_HEADERS = (
    'prefix=$(dirname "$(dirname "$(readlink -f "$(command -v node)")")") && '
    'test -f "$prefix/include/node/node.h" && printf "%s\\n" "$prefix" "${CPATH:+$CPATH:}$prefix/include"'
)
_ESSENTIAL_SCRIPTS = r"""
find . -regextype posix-extended -regex '.*/node_modules/(@[^/]+/)?[^/]+/binding\.gyp' -printf '%h\n' |
    while read -r addon; do (cd "$addon" && npm run install </dev/null); done
npm run postinstall --if-present
"""
"""One script that fails, as a rule on a download, should not cost the native addons and the project's own."""


def dependency_files(files: Files) -> set[str]:
    named = (path for path in files.entries if posixpath.basename(path) in (*_SETTINGS, *LOCKS))
    return {path for path in named if not _SAMPLES.search(path)}


def declarations(files: Files, path: str) -> Any:
    if posixpath.basename(path) != "package.json":
        return files.text(path)
    return {key: value for key, value in files.json(path).items() if value and _KINDS.fullmatch(key)}


def _binaries(folder: str) -> str:
    return posixpath.join(REPO, folder, "node_modules/.bin")


def _wish(subject: Subject, cutoff: date) -> Wish:
    files, project = subject.files, subject.project
    tested = tested_majors(files, subject.all_files, project.versions.get("node", []))
    tested = [int(subject.config.node)] if subject.config.node else tested
    major = tested[0] if tested else usual_major(files, cutoff)

    def suits(version: Version) -> bool:
        if subject.config.node or project.strictness == "best":
            return version[0] == major
        return (
            version[0] in tested if tested and project.strictness == "declared" else allows(files, version[0])
        )

    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    managed = [prefix for pattern in _MANAGED for prefix in Path.home().glob(pattern)]
    return Wish(
        "Node.js",
        ("node", "--version"),
        f"node:{major}",
        [*managed, *data.glob("fnm/node-versions/*/installation"), *data.glob("mise/installs/node/*")],
        lambda version, _: (version[0] == major, allows(files, version[0]), abs(version[0] - major) <= 2),
        f"nodejs={major}",
        suits,
    )


def _offer_headers(setup: Setup) -> None:
    """node-gyp would download them from nodejs.org, which a registry's mirror does not serve."""
    match setup.attempt(_FIND_HEADERS).output.splitlines():
        case [prefix, includes]:
            setup.variables["npm_config_nodedir"] = prefix
            if prefix.startswith(LAYERS):  # conda-forge keeps libuv's and OpenSSL's apart from Node's.
                setup.variables["CPATH"] = includes


class NodeRecipe(Installer):
    def __init__(self, subject: Subject) -> None:
        files, project = subject.files, subject.project
        declaring = dependency_files(files)
        self._cutoff = cutoff = subject.cutoff(declaring)
        installs = [command for command in project.commands if command.purpose == "install"]
        self._toolchain = choose_toolchain(subject, _wish(subject, cutoff))
        # Where CI installs only a part of a workspace, the whole is as a rule very large.
        is_partial = (
            any(command.values("--filter") for command in installs) and project.folder not in project.members
        )
        only = [member.removeprefix(subject.repository.prefix) for member in project.members if is_partial]
        self._manager = choose_manager(files, cutoff, only)
        # A project may import from a neighbour, whose packages CI then installs too.
        neighbours = {workspace_root(subject.all_files, command.folder) for command in installs} - {
            project.folder
        }
        beside = {folder: subject.all_files.within(folder) for folder in sorted(neighbours)}
        self._neighbours = {
            folder: choose_manager(own, cutoff) for folder, own in beside.items() if "package.json" in own
        }
        self._commands = subject.config.setup
        scripts = table(files.json("package.json"), "scripts")
        self._tools = {
            manager.name: manager.package for manager in (*self._neighbours.values(), self._manager)
        }
        if "bun" in project.versions or re.search(r"\bbunx?\b", str(scripts.get("test"))):
            self._tools.setdefault("bun", "bun@1")
        self._folder = project.folder
        self._files = files
        self._hosts_down: list[str] = []
        self._detour = Detour(files, [], [])
        # Tests that are meant to follow a build import its output.
        first = f"{scripts.get('pretest')} {str(scripts.get('test')).partition('&&')[0]}"
        self._builds = (
            "build" in scripts and bool(_BUILDS_FIRST.search(first)) and project.folder in project.members
        )
        self.spec = self._toolchain.spec
        patches = (path for path in files.entries if path.startswith(("patches/", ".yarn/patches/")))
        inputs = [subject.inputs([*declaring, *patches])]
        inputs += [
            {name: own.entries[name].blob for name in (*_SETTINGS, *LOCKS) if name in own}
            for own in beside.values()
        ]
        self.fingerprint = repr(
            (self._toolchain, self._manager, self._neighbours, self._tools, self._commands, inputs)
        )

    def variables_in(self, installed: Installed, folder: str) -> dict[str, str]:
        """As in a package's scripts, its own programs come first."""
        return installed.variables | {"PATH": f"{_binaries(folder)}:{installed.variables['PATH']}"}

    def install(self, setup: Setup) -> Installed:
        setup.variables = _VARIABLES | _INSTALLING
        name = self._toolchain.activate(setup, _binaries(self._folder), f"{_TOOLS}/node_modules/.bin")
        _offer_headers(setup)
        for package in filter(None, self._tools.values()):
            setup.run(
                f"cd /tmp && npm install --prefix {_TOOLS} {shlex.quote(package)}",
                f"{package} could not be installed. Is the registry reachable?",
            )
        how = self._detected(setup) if self._commands is None else setup.run_configured(self._commands)
        for folder, manager in self._neighbours.items() if self._commands is None else ():
            setup.attempt(f"cd {REPO}/{shlex.quote(folder or '.')} && {{ {' || '.join(manager.attempts)}; }}")
        unreached = self._detour.left_out
        stand_ins = [each for each in unreached if stand_in(setup, each, self._cutoff)]
        packages = setup.attempt("cat node_modules/*/package.json | cksum").output.splitlines()
        setup.sandbox.write(_SCRIPT, (resources.files(__package__) / "inside.py").read_bytes())
        setup.run(f"python3 -I {_SCRIPT} keep {REPO}", "The installed packages could not be kept.")
        if self._builds:
            how += "; `npm run build` must be run after a change"
        variables = _VARIABLES | {"PATH": setup.variables["PATH"]}
        return Installed(
            summary=f"{name}, {how}",
            packages=packages,
            variables=variables,
            unreached=unreached,
            stand_ins=stand_ins,
        )

    def restore(self, sandbox: Sandbox, installed: Installed, blobs: Mapping[str, str]) -> None:
        result = sandbox.run(f"python3 -IS {_SCRIPT} restore {REPO}", timeout=TIMEOUT)
        if not result.ok:
            raise SetupError("The installed packages could not be restored.", log_end(result.output))
        if self._builds:
            # Code that does not build is a fault of the tree: its tests fail for want of the output.
            sandbox.run("npm run build", timeout=TIMEOUT)

    def _detected(self, setup: Setup) -> str:
        failures = []
        for command, words in self._manager.attempts.items():
            result = setup.attempt(command)
            while not result.ok and self._avoid(setup, unreached_hosts(result.output)):
                result = setup.attempt(command)
            if result.ok:
                if words.endswith(WITHOUT_SCRIPTS):
                    setup.attempt(_ESSENTIAL_SCRIPTS)
                return f"installed by {self._manager.name}, {words}"
            failures.append(result)
        raise setup.failure(
            f"{self._manager.name} could not install the dependencies. "
            + advice(
                f'setup = ["{self._manager.name} install"]  # the commands that install it for testing',
                'node = "22"  # the Node.js that it needs',
            ),
            failures[0],
        )

    def _avoid(self, setup: Setup, hosts: list[str]) -> bool:
        """Whether doing without these hosts too changes what is installed."""
        self._hosts_down += hosts
        detour = Detour(self._files, dependency_files(self._files), self._hosts_down)
        if detour.changed == self._detour.changed:
            return False
        for path, text in detour.changed.items():
            setup.sandbox.write(posixpath.join(REPO, self._folder, path), text.encode())
        self._detour = detour
        return True
