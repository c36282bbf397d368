"""The packages of a JavaScript repository, and the workspaces that they form."""

import posixpath
from fnmatch import fnmatchcase
from weakref import WeakKeyDictionary

from sandbox.environment.files import Files, Table, items, lookup, strings, table
from sandbox.languages.node.install.managers import LOCKS

_members: WeakKeyDictionary[Files, dict[str, dict[str, str]]] = WeakKeyDictionary()
"""By a workspace's root. An idle server must not keep the trees of past runs for it."""


def manifest(files: Files, folder: str) -> Table:
    return files.json(posixpath.join(folder, "package.json"))


def scripts(files: Files, folder: str) -> dict[str, str]:
    return {
        name: line
        for name, line in table(manifest(files, folder), "scripts").items()
        if isinstance(line, str)
    }


def dependencies(files: Files, folder: str) -> Table:
    package = manifest(files, folder)
    return table(package, "dependencies") | table(package, "devDependencies")


def has_lock(files: Files, folder: str) -> bool:
    return any(posixpath.join(folder, name) in files for name in LOCKS)


def members(files: Files, root: str) -> dict[str, str]:
    """The name of each package of the workspace, by its folder."""
    known = _members.setdefault(files, {})
    if root not in known:
        known[root] = _find_members(files, root)
    return known[root]


def _find_members(files: Files, root: str) -> dict[str, str]:
    package = manifest(files, root)
    patterns = items(package, "workspaces") or items(package, "workspaces", "packages")
    patterns += items(files.yaml(posixpath.join(root, "pnpm-workspace.yaml")), "packages")
    patterns = strings(patterns)

    def matches(folder: str, pattern: str) -> bool:
        whole = posixpath.normpath(posixpath.join(root, pattern))
        return fnmatchcase(folder, whole) and ("**" in whole or folder.count("/") == whole.count("/"))

    folders = (
        posixpath.dirname(path) for path in files.entries if patterns and path.endswith("/package.json")
    )
    return {
        folder: str(lookup(manifest(files, folder), "name"))
        for folder in folders
        if any(matches(folder, each) for each in patterns)
        and not any(matches(folder, each[1:]) for each in patterns if each.startswith("!"))
    }


def workspace_root(files: Files, folder: str) -> str:
    """The folder itself, unless it is a member of a workspace."""
    above = folder
    while above:
        above = posixpath.dirname(above)
        if folder in members(files, above):
            return above
    return folder


def needed_members(files: Files, folder: str) -> list[str]:
    """The workspace's packages that this one depends on, each after those that it depends on."""
    by_name = {name: each for each, name in members(files, workspace_root(files, folder)).items()}
    seen = {folder}
    ordered = []

    def visit(dependent: str) -> None:
        for needed in map(by_name.get, dependencies(files, dependent)):
            if needed and needed not in seen:
                seen.add(needed)
                visit(needed)
                ordered.append(needed)

    visit(folder)
    return ordered
