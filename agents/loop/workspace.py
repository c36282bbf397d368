"""The sandbox in which one role works. Its changes come out as a patch, and are applied on the host."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from typing import Self

from sandbox.backends.interface import MIB, Sandbox
from sandbox.common.errors import PatchError, SandboxError
from sandbox.environment.dependencies.changes import is_lock_file
from sandbox.environment.dependencies.records import Dependency, DependencyError, PackageRequest
from sandbox.environment.dependencies.request import request_package
from sandbox.environment.prepare import Environment
from sandbox.git.checkout import start_editing
from sandbox.git.repository import Repository
from sandbox.languages.registry import LANGUAGES

MAX_PATCH = 8 * MIB
_PRIVATE = "/tmp/.agent-fix"

# HEAD moves back to where the role began, so that `git status` shows the role's own changes.
_RESUME = f"""
set -e
git reset --quiet --soft refs/base
stage() {{ if [ -s "$1" ]; then git apply --cached --whitespace=nowarn "$@"; fi; }}
stage {_PRIVATE}/to-start
git diff --cached --quiet || git commit --quiet --no-verify --message 'Work handed over by earlier roles'
stage {_PRIVATE}/to-now
"""

# A copy of the index leaves the model's own staging alone, and still honours its `git add --force`.
_DIFF = f"""
set -e
mkdir -p {_PRIVATE}
export GIT_INDEX_FILE={_PRIVATE}/index
cp -p .git/index "$GIT_INDEX_FILE"
git add --all
git diff-index --cached --patch --binary --ignore-submodules refs/base -- > {_PRIVATE}/patch
"""


class Undone(Exception):
    """The workspace could not be read, and was put back to its last good state."""


class Scratchpad:
    """A sandbox whose changes are thrown away. It needs no installed environment, and not even git.

    The sandbox starts on first use, so that replaying recorded steps costs nothing.
    """

    def __init__(self, open_sandbox: Callable[[], AbstractContextManager[Sandbox]]) -> None:
        self._open_sandbox = open_sandbox
        self._stack = ExitStack()
        self._sandbox: Sandbox | None = None
        self.targets = [""]
        """The names of the suites."""
        self.target = ""
        """The suite whose tools the sandbox has."""
        self.patch = b""
        """Everything that differs from the base, as far as it is kept."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._discard()

    @property
    def sandbox(self) -> Sandbox:
        if self._sandbox is None:
            self._sandbox = self._open()
        return self._sandbox

    def enter(self, target: str) -> None:
        """Move to a sandbox with the tools of one of `targets`."""
        if target != self.target:
            self._discard()
            self.target = target

    def restore(self, patch: bytes) -> None:
        """Move to the state that a recorded step left."""

    def refresh(self) -> None:
        """Bring `patch` up to date with the sandbox. Raises `Undone`."""

    def _open(self) -> Sandbox:
        return self._stack.enter_context(self._open_sandbox())

    def _discard(self) -> None:
        self._sandbox = None
        self._stack.close()


class Workspace(Scratchpad):
    """A sandbox with the project's environment, whose changes are kept."""

    def __init__(
        self,
        environment: Environment,
        repository: Repository,
        base: str,
        patch: bytes,
        handouts: Mapping[str, bytes] | None = None,
    ) -> None:
        """`handouts` are files to put in the sandbox, by their absolute paths."""
        super().__init__(lambda: self.fresh_sandbox(self.tree, self.target))
        self._environment = environment
        self._repository = repository
        self._base = base
        self._handouts = handouts or {}
        self.targets = [suite.name for suite in environment.suites]
        self.target = self.targets[0]
        self.patch = patch
        self.start = repository.apply(base, patch)
        self.tree: str = self.start

    @property
    def base_tree(self) -> str:
        return self._repository.tree(self._base)

    def fresh_sandbox(self, tree: str, target: str) -> AbstractContextManager[Sandbox]:
        """A sandbox with this tree, and with the dependencies that it declares."""
        try:
            environment = self._environment.for_tree(tree)
        except DependencyError:
            # The role needs a sandbox in which to mend that. The gate will say what is wrong.
            environment = self._environment
        return environment.open(tree, target)

    def request_package(self, request: PackageRequest) -> tuple[list[str], list[Dependency]]:
        """Go on in a sandbox where the request is met. Raises `DependencyError`, and then changes nothing.

        Returns the files that were written, and how the installed packages now differ from the base's.
        """
        tree = request_package(self._environment.sites, self.tree, request)
        dependencies = self._environment.for_tree(tree).dependencies
        written = [change.path for change in self._repository.changes(self.tree, tree)]
        self._discard()  # A list that the role edited itself leaves the patch as it is.
        self.restore(self._repository.diff(self._base, tree))
        return written, list(dependencies)

    def restore(self, patch: bytes) -> None:
        if patch != self.patch:
            self._discard()
            self.tree = self._repository.apply(self._base, patch)
            self.patch = patch

    def refresh(self) -> None:
        done = self.sandbox.run(_DIFF, timeout=120, max_output=1000)
        try:
            if not done.ok:
                raise OSError(done.output.strip())
            patch = self.sandbox.read(f"{_PRIVATE}/patch", MAX_PATCH)
            if patch != self.patch:
                self._adopt(patch)
        except (OSError, PatchError) as error:
            self._discard()
            raise Undone(
                f"The workspace's changes could not be read ({error}), so it was rebuilt as it stood before "
                "this call, with an empty /tmp. Leave .git and the ref `base` alone, "
                f"and keep changes under {MAX_PATCH // MIB} MB."
            ) from None

    def _adopt(self, patch: bytes) -> None:
        """Only `request_package` writes a lock file. A command can only put back the base's."""
        repository = self._repository
        tree = repository.apply(self._environment.commit, patch)
        locks = [change for change in repository.changes(self.tree, tree) if is_lock_file(change.path)]
        if locks:
            on_base = repository.entries(self._base)
            kept = {change.path: change.old for change in locks if change.new != on_base.get(change.path)}
            tree = repository.overlay(tree, kept)
        # In a build the sandbox's patch leaves out the scaffold, and ours must hold it.
        if locks or self._environment.commit != self._base:
            patch = repository.diff(self._base, tree)
        self.tree = tree
        self.patch = patch

    def _open(self) -> Sandbox:
        sandbox = super()._open()
        for path, content in self._handouts.items():
            sandbox.write(path, content)
        script = start_editing(name for language in LANGUAGES for name in language.artefacts)
        if self.tree != self.start:
            sandbox.write(f"{_PRIVATE}/to-start", self._repository.diff(self.tree, self.start))
            sandbox.write(f"{_PRIVATE}/to-now", self._repository.diff(self.start, self.tree))
            script += _RESUME
        started = sandbox.run(script, timeout=600, max_output=2000)
        if not started.ok:
            raise SandboxError(f"The workspace could not be prepared: {started.output.strip()}")
        return sandbox
