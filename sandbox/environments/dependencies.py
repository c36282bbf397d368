"""Whether a patch changes what a repository asks to have installed."""

from sandbox.environments import go, rust
from sandbox.environments.files import Files
from sandbox.environments.node import recipe as node
from sandbox.environments.python import declared as python
from sandbox.repository import Repository

_ECOSYSTEMS = (
    (python.dependency_files, python.declarations),
    (node.dependency_files, node.declarations),
    (go.dependency_files, Files.text),
    (rust.dependency_files, rust.declarations),
)


def changed_dependencies(repository: Repository, old_tree: str, new_tree: str) -> list[str]:
    """The paths whose declared dependencies differ. Other edits to the same files do not count."""
    old, new = Files(repository, old_tree), Files(repository, new_tree)
    return sorted(
        path
        for dependency_files, declarations in _ECOSYSTEMS
        for path in dependency_files(old) | dependency_files(new)
        if old.entries.get(path) != new.entries.get(path)
        and declarations(old, path) != declarations(new, path)
    )
