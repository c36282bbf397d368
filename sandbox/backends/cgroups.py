"""Memory, CPU and process limits for bubblewrap, through whichever control groups this user may create."""

import errno
import subprocess
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sandbox.backends.folders import untouched_for
from sandbox.backends.interface import Limits
from sandbox.backends.layout import CPU_PERIOD, cpu_quota

CONTROLLERS = ("memory", "cpu", "pids")
LONGEST_ENTRY = 30
"""Seconds from the making of a group until its sandbox is in it."""


@dataclass(frozen=True)
class Group:
    """One control group. Version 1 has a tree for each controller; version 2 has one for all."""

    folder: Path
    version: int
    controllers: tuple[str, ...]

    @property
    def door(self) -> Path:
        """A process joins by writing 0 here."""
        return self.folder / ("tasks" if self.version == 1 else "cgroup.procs")

    @property
    def oom_counter(self) -> Path:
        return self.folder / ("memory.oom_control" if self.version == 1 else "memory.events")


def usable_parents(tag: str) -> list[Group]:
    """The groups under which this process has been seen to make a limited group and enter it."""
    try:
        membership = Path("/proc/self/cgroup").read_text()
    except OSError:
        return []
    return [parent for parent in candidates(Path("/sys/fs/cgroup"), membership) if _works(parent, tag)]


def candidates(root: Path, membership: str) -> Iterator[Group]:
    for line in membership.splitlines():
        _, names, path = line.split(":", 2)
        if controllers := tuple(name for name in names.split(",") if name in CONTROLLERS):
            yield Group(root / controllers[0] / path.lstrip("/"), 1, controllers)
        elif not names:
            # A version 2 group that holds processes cannot limit children, unless it is the root.
            own = root / path.lstrip("/")
            parent = own if own == root else own.parent
            with suppress(OSError):
                enabled = (parent / "cgroup.subtree_control").read_text().split()
                if controllers := tuple(name for name in CONTROLLERS if name in enabled):
                    yield Group(parent, 2, controllers)


def settings(group: Group, limits: Limits) -> dict[str, int | str]:
    quota = cpu_quota(limits)
    files: dict[str, int | str]
    if group.version == 1:
        files = {"memory.limit_in_bytes": limits.memory, "memory.memsw.limit_in_bytes": limits.memory}
        files |= {"cpu.cfs_period_us": CPU_PERIOD, "cpu.cfs_quota_us": quota}
    else:
        files = {"memory.max": limits.memory, "memory.swap.max": 0, "cpu.max": f"{quota} {CPU_PERIOD}"}
    files["pids.max"] = limits.processes
    return {name: value for name, value in files.items() if name.partition(".")[0] in group.controllers}


@contextmanager
def limited(parent: Group, limits: Limits, tag: str) -> Iterator[Group]:
    """The tag keeps apart the groups of installations that share a host."""
    group = Group(parent.folder / f"agent-fix-{tag}-{uuid.uuid4().hex}", parent.version, parent.controllers)
    group.folder.mkdir()
    try:
        for name, value in settings(group, limits).items():
            _set(group.folder / name, value)
        yield group
    finally:
        _remove(group.folder)


def sweep(parent: Group, tag: str) -> None:
    """Remove the groups whose maker was killed before a sandbox entered. One that holds a process stays."""
    for folder in parent.folder.glob(f"agent-fix-{tag}-*"):
        with suppress(OSError):
            if untouched_for(folder, LONGEST_ENTRY):
                folder.rmdir()


def _set(file: Path, value: int | str) -> None:
    if ("swap" in file.name or "memsw" in file.name) and not file.exists():
        return  # This kernel does not account for swap.
    try:
        file.write_text(str(value))
    except OSError as error:
        # Version 1 refuses a CPU quota above the parent's, which is then the tighter limit.
        if (file.name, error.errno) != ("cpu.cfs_quota_us", errno.EINVAL):
            raise


def _works(parent: Group, tag: str) -> bool:
    try:
        with limited(parent, Limits(), tag) as group:
            enter = ["/bin/sh", "-c", 'echo 0 >"$0"', str(group.door)]
            return subprocess.run(enter, capture_output=True).returncode == 0
    except OSError:
        return False


def _remove(folder: Path) -> None:
    """Killed processes take a moment to leave."""
    for _ in range(2000):
        try:
            return folder.rmdir()
        except OSError as error:
            if error.errno != errno.EBUSY:
                break
            time.sleep(0.005)
    return None
