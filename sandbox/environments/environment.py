"""A repository's installed dependencies: built once with the network, then opened offline for any tree."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from sandbox.backends.interface import ENV, LIMITS, MIB, Fleet, Limits, Sandbox
from sandbox.config import CONFIG_PATH, RepoConfig
from sandbox.environments.active import ActiveSandbox
from sandbox.environments.network import host_network
from sandbox.environments.python.recipe import detect_python
from sandbox.environments.recipe import Installed, Recipe, Setup, advice, log_end
from sandbox.errors import SetupError
from sandbox.repository import Repository
from sandbox.text import Progress, silent

_DETECTORS = (detect_python,)
_RECORD = f"{ENV}/installed.json"
_FORMAT = "1"
"""Raise it when set-up changes, so that older snapshots are not reused."""
# Compilers and unpacked downloads need more room than the tests do.
_SETUP_LIMITS = Limits(memory=4096 * MIB, disk=8192 * MIB)

_building: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
_building_guard = threading.Lock()


@dataclass(frozen=True)
class Environment:
    key: str
    """Changes whenever what is installed could differ."""
    summary: str
    _fleet: Fleet
    _repository: Repository
    _config: RepoConfig
    _recipe: Recipe
    _snapshot: str
    _installed: Installed

    @contextmanager
    def open(self, tree: str) -> Iterator[Sandbox]:
        """A fresh offline sandbox with this tree at REPO, ready for its tests. Safe from any thread."""
        spec = replace(self._recipe.spec, limits=LIMITS[self._config.environment.limits])
        blobs = {path: entry.blob for path, entry in self._repository.entries(tree).items()}
        with self._fleet.start(spec, self._snapshot) as bare:
            sandbox = ActiveSandbox(bare, self._installed.variables)
            sandbox.unpack(self._repository.archive(tree))
            self._recipe.restore(sandbox, self._installed, blobs)
            for command in self._config.environment.before_tests:
                result = sandbox.run(command, timeout=self._config.tests.suite_timeout)
                if not result.ok:
                    ending = "timed out" if result.timed_out else f"ended with status {result.exit_code}"
                    raise SetupError(
                        f"`{command}`, from `before_tests` in {CONFIG_PATH}, {ending}. "
                        "It runs without the network; downloads belong in `setup`.",
                        log_end(result.output),
                    )
            yield sandbox


def prepare_environment(
    fleet: Fleet,
    repository: Repository,
    commit: str,
    config: RepoConfig,
    *,
    namespace: str,
    progress: Progress = silent,
) -> Environment:
    """The namespace identifies the repository, and starts the name of each of its snapshots."""
    recipe = _detect(fleet, repository, commit, config)
    snapshot = f"{namespace}-{_digest(_FORMAT, recipe.fingerprint, fleet.backend.identity(recipe.spec))}"
    with _building_guard:
        lock = _building.setdefault(snapshot, threading.Lock())
    with lock:
        if not fleet.backend.has_snapshot(snapshot):
            progress("Setting up the environment")
            with fleet.build(replace(recipe.spec, limits=_SETUP_LIMITS), snapshot) as sandbox:
                sandbox.unpack(repository.archive(commit))
                setup = Setup(sandbox, host_network(), progress)
                sandbox.write(_RECORD, recipe.install(setup).model_dump_json().encode())
                setup.refuse_kept_credentials()
    with fleet.start(recipe.spec, snapshot) as sandbox:
        installed = Installed.model_validate_json(sandbox.read(_RECORD))
    # A snapshot that was deleted and built again may hold other versions under the same name.
    key = _digest(snapshot, config.environment.model_dump_json(), *installed.packages)
    return Environment(key, installed.summary, fleet, repository, config, recipe, snapshot, installed)


def _detect(fleet: Fleet, repository: Repository, commit: str, config: RepoConfig) -> Recipe:
    for detect in _DETECTORS:
        if recipe := detect(repository, commit, config.environment, fleet.backend):
            return recipe
    raise SetupError(
        "This does not look like a Python repository: it has no .py file, and only Python is supported. "
        + advice('setup = ["pip install pytest"]  # if pytest can test it all the same')
    )


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogateescape")).hexdigest()[:20]
