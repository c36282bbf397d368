"""Whether a patch changes what a repository asks to have installed."""

from sandbox.environments.files import Files
from sandbox.environments.python.declared import declarations, dependency_files
from sandbox.repository import Repository


def changed_dependencies(repository: Repository, old_tree: str, new_tree: str) -> list[str]:
    """The paths whose declared dependencies differ. Other edits to the same files do not count."""
    old, new = Files(repository, old_tree), Files(repository, new_tree)
    return sorted(
        path
        for path in dependency_files(old) | dependency_files(new)
        if old.entries.get(path) != new.entries.get(path)
        and declarations(old, path) != declarations(new, path)
    )
