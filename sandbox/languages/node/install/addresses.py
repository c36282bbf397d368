"""Packages that come from an address of their own, and doing without those whose host is out of reach."""

import json
import posixpath
import re
from collections.abc import Collection, Iterable
from datetime import date
from typing import Any

from sandbox.environment.files import Files, Table, table
from sandbox.environment.setup import Setup
from sandbox.languages.node.packages import members

_ADDRESS = re.compile(r"(?:[\w+]+://(?:[^/@]*@)?|git@)([\w.-]+)")
_SHORTHANDS = {
    r"github:|[\w-][\w.-]*/[\w.-]+(#|$)": "github.com",
    "gitlab:": "gitlab.com",
    "bitbucket:": "bitbucket.org",
}
_TARBALL = re.compile(
    r'https?://(?P<host>[\w.-]+)(?::\d+)?/(?:[^\s"/]+/)*?(?P<name>(?:@[\w.-]+/)?[\w.-]+)/(?:-|download)/'
    r'(?:@[\w.-]+/)?(?P<file>[\w.+-]+\.tgz)(?:\?[^\s"#]*)?'
    r'(?=#[0-9a-f]{40}|",?\s+"?integrity\b)'
)
_NEEDS = ("dependencies", "devDependencies", "optionalDependencies")
_OVERRIDES = ("overrides", "resolutions")
_LOCK = "package-lock.json"
_NAME = re.compile(r"(@\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_STAND_INS = "node_modules/.stand-ins"


class Detour:
    """The manifests and locks, changed to do without these hosts."""

    def __init__(self, files: Files, paths: Iterable[str], hosts: Collection[str]) -> None:
        self._hosts = hosts
        self.left_out: dict[str, str] = {}
        """The host of each package."""
        self.changed: dict[str, str] = {}
        """The new content, by path."""
        installed = {"", *members(files, "")}
        for path in sorted(path for path in paths if posixpath.dirname(path) in installed):
            name = posixpath.basename(path)
            text = files.text(path)
            prune = {"package.json": self._manifest, _LOCK: self._lock}.get(name)
            if prune and (pruned := prune(files.json(path))) != files.json(path):
                text = json.dumps(pruned, indent=2)
            if name in (_LOCK, "yarn.lock"):
                text = _TARBALL.sub(self._from_registry, text)
            if text != files.text(path):
                self.changed[path] = text

    def _from_registry(self, tarball: re.Match[str]) -> str:
        """A lock names whichever mirror its author used. A file with a checksum can come from any."""
        if tarball["host"] not in self._hosts:
            return tarball[0]
        return f"https://registry.npmjs.org/{tarball['name']}/-/{tarball['file']}"

    def _manifest(self, manifest: Table) -> Table:
        pruned = dict(manifest)
        for kind in filter(manifest.get, (*_NEEDS, *_OVERRIDES)):
            asked = table(manifest, kind)
            down = {name: host for name, source in asked.items() if (host := self._host_down(source))}
            pruned[kind] = {name: source for name, source in asked.items() if name not in down}
            prefix = "The override of " if kind in _OVERRIDES else ""
            self.left_out |= {prefix + name: host for name, host in down.items()}
        return pruned

    def _lock(self, lock: Table) -> Table:
        """npm would keep to the locked fork of a package, even once nothing overrides it."""
        packages = table(lock, "packages")
        kept = {
            path: each
            for path, each in packages.items()
            if not (str(source := table(each).get("resolved")).startswith("git") and self._host_down(source))
        }
        return {**lock, "packages": kept} if packages else lock

    def _host_down(self, source: Any) -> str | None:
        """GitHub's archives come from a host under its own."""
        host = _host(source) if isinstance(source, str) else None
        return host if host and any(f".{each}".endswith(f".{host}") for each in self._hosts) else None


def stand_in(setup: Setup, name: str, cutoff: date) -> bool:
    """Link the registry's package of that name into node_modules, if it has one.

    It may be a stranger's, so none of its code runs before the network is gone. One that is there already
    is some other package's dependency.
    """
    options = f"--prefix {_STAND_INS} --before {cutoff} --ignore-scripts --legacy-peer-deps --git false"
    script = (
        f"test -e node_modules/{name} || {{ "
        f"mkdir -p {_STAND_INS} $(dirname node_modules/{name}) && ln -sf ../../.npmrc {_STAND_INS}/ && "
        f"npm install {options} {name} && "
        f"ln -srT {_STAND_INS}/node_modules/{name} node_modules/{name}; }}"
    )
    return bool(_NAME.fullmatch(name)) and setup.attempt(script).ok


def _host(source: str) -> str | None:
    if address := _ADDRESS.match(source):
        return address[1]
    return next((host for start, host in _SHORTHANDS.items() if re.match(start, source)), None)
