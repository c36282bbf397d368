"""One repository's snapshots: each is built once, checked once in a run, and built again if damaged."""

import hashlib
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

from sandbox.backends.interface import ENV, LAYERS, MIB, Fleet, Layer, Limits, Sandbox, Spec
from sandbox.common.errors import SandboxError
from sandbox.common.text import Progress, silent

Build = Callable[[Sandbox], str]
"""Fills a snapshot's folder, with the network, and returns a record of what it did."""

_SEAL = ".seal"
"""A file in each snapshot: the number of its other files on the first line, and then the record."""
_TIMEOUT = 600
# Compilers and unpacked downloads need more room than the tests do.
_SETUP_LIMITS = Limits(memory=4096 * MIB, disk=8192 * MIB)

_building: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
_building_guard = threading.Lock()
_probed: dict[tuple[str, str], str] = {}
_last_used: dict[str, set[str]] = {}
"""The snapshots of each repository's latest run. The next will most likely need the same."""


@dataclass(frozen=True)
class Built:
    name: str
    record: str


@dataclass(frozen=True)
class Snapshots:
    fleet: Fleet
    namespace: str
    """Identifies the repository, and starts the name of each of its snapshots."""
    progress: Progress = silent
    _sound: dict[str, str] = field(default_factory=dict, compare=False)
    """The record of each snapshot that has been checked."""
    _used: set[str] = field(default_factory=set, compare=False)

    def get(self, spec: Spec, facts: str, build: Build) -> Built:
        """A snapshot of ENV. The same facts on the same system and layers give the same one."""
        system = repr((self.fleet.backend.identity(spec), spec.layers))
        return self._get(spec, self._name(facts, system), ENV, build)

    def layer(
        self, spec: Spec, name: str, facts: str, build: Callable[[Sandbox, str], str]
    ) -> tuple[Layer, str]:
        """A layer and its record. `build` is told its folder. The facts alone decide whether it is reused."""
        folder = f"{LAYERS}/{name}"
        built = self._get(spec, self._name(facts, folder), folder, lambda sandbox: build(sandbox, folder))
        return Layer(built.name, folder), built.record

    def probe(self, spec: Spec, command: str) -> str:
        """What a command prints on the bare system, or nothing if it fails. Each system is asked once."""
        key = (self.fleet.backend.identity(spec), command)
        if key not in _probed:
            with self.fleet.start(bare(spec)) as sandbox:
                result = sandbox.run(command, timeout=_TIMEOUT)
            _probed[key] = result.output.strip() if result.ok else ""
        return _probed[key]

    def _name(self, *facts: str) -> str:
        digest = hashlib.sha256("\0".join(facts).encode(errors="surrogateescape")).hexdigest()
        return f"{self.namespace}-{digest[:20]}"

    def _get(self, spec: Spec, name: str, folder: str, build: Build) -> Built:
        with _building_guard:
            lock = _building.setdefault(name, threading.Lock())
        with lock:
            if self.fleet.backend.has_snapshot(name):
                if (record := self._record(spec, name)) is not None:
                    return Built(name, record)
                self.progress("A snapshot is damaged, and is built again")
                self.fleet.backend.remove_snapshots(name)
            if not self.fleet.backend.has_snapshot(name):
                self._sound.pop(name, None)
                with self.fleet.build(replace(spec, limits=_SETUP_LIMITS), name, folder) as sandbox:
                    _seal(sandbox, folder, build(sandbox))
            # Another process may have finished first, and then its record is the true one.
            record = self._record(spec, name)
        if record is None:
            raise SandboxError(f"The snapshot {name} is damaged, and cannot be replaced while it is in use.")
        return Built(name, record)

    def _record(self, spec: Spec, name: str) -> str | None:
        """None if it is damaged. Starting a sandbox costs the most, so a run's first checks them all."""
        likely = [] if self._used else list(_last_used.get(self.namespace, ()))
        self._used.add(name)
        _last_used[self.namespace] = self._used
        if name not in self._sound:
            names = {name, *filter(self.fleet.backend.has_snapshot, likely)}
            layers = tuple(Layer(each, f"{LAYERS}/{each}") for each in names)
            with self.fleet.start(replace(bare(spec), layers=layers)) as sandbox:
                counts = _count_files(sandbox, [layer.folder for layer in layers])
                for layer in layers:
                    if (record := _sealed_record(sandbox, layer.folder, counts[layer.folder])) is not None:
                        self._sound[layer.snapshot] = record
        return self._sound.get(name)


def bare(spec: Spec) -> Spec:
    """The image or host alone, with nothing added to it."""
    return Spec(image=spec.image, fallback_image=spec.fallback_image)


def _seal(sandbox: Sandbox, folder: str, record: str) -> None:
    # A daemon that set-up left running could still add or remove files.
    sandbox.run("kill -KILL -1", timeout=_TIMEOUT)
    sandbox.write(f"{folder}/{_SEAL}", f"{_count_files(sandbox, [folder])[folder]}\n{record}".encode())


def _sealed_record(sandbox: Sandbox, folder: str, files: str) -> str | None:
    """None if files were lost or emptied, as by a crash or by something that cleans the disk."""
    try:
        sealed, _, record = sandbox.read(f"{folder}/{_SEAL}").decode(errors="replace").partition("\n")
    except OSError:
        return None
    return record if sealed == files else None


def _count_files(sandbox: Sandbox, folders: list[str]) -> dict[str, str]:
    """Those that are not empty, in all folders at once."""
    command = "".join(
        f'echo "{each} $(find {each} ! -type d ! -name {_SEAL} -size +0 2>/dev/null | wc -l)" &\n'
        for each in folders
    )
    counted = re.findall(r"(?m)^(\S+) +(\d+)$", sandbox.run(f"{command}wait", timeout=_TIMEOUT).output)
    return dict.fromkeys(folders, "") | dict(counted)
