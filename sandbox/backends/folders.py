"""Bubblewrap's snapshots, as folders on the host. A sandbox wrote what is in them, so none of it is trusted."""

import fcntl
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sandbox.backends.layout import checked_name


class SnapshotFolders:
    """Each snapshot's files lie one level down, in a folder of ours whose mode no sandbox can change."""

    def __init__(self, root: Path) -> None:
        self._published = root / "snapshots"
        self._scratch = root / "scratch"

    def files(self, snapshot: str) -> Path:
        return self._published / checked_name(snapshot) / "env"

    def publish(self, holder: Path, snapshot: str) -> None:
        """Rename a folder that holds `env` into place. That is atomic, and the first build wins."""
        self._published.mkdir(mode=0o700, exist_ok=True)
        try:
            holder.rename(self.files(snapshot).parent)
        except OSError:
            if not self.files(snapshot).is_dir():
                raise

    def remove(self, prefix: str) -> None:
        for folder in self._published.glob("*"):
            if folder.name.startswith(prefix):
                # Moved away first, so that nobody finds half a snapshot.
                with self.scratch() as scratch, suppress(FileNotFoundError):
                    folder.rename(scratch / "removed")

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A private folder, locked for as long as the block lasts and this process lives."""
        self._scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
        while True:
            folder = Path(tempfile.mkdtemp(dir=self._scratch))
            with _claim(folder) as ours:
                if ours:  # Otherwise a sweep came between making it and locking it.
                    yield folder
                    return

    def sweep(self) -> None:
        """Remove the scratch folders of dead processes."""
        for folder in self._scratch.glob("*"):
            with _claim(folder):
                pass


@contextmanager
def _claim(folder: Path) -> Iterator[bool]:
    """Try to lock a folder. Whoever gets the lock deletes the folder at the end."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except (FileNotFoundError, NotADirectoryError):
        yield False
        return
    ours = False
    try:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            ours = folder.exists()
        yield ours
    finally:
        if ours:
            _delete(folder)
        os.close(descriptor)


def _delete(folder: Path) -> None:
    """Unlike shutil.rmtree, these cope with any depth and any mode. Neither follows a link it meets."""
    remove = ["rm", "-rf", "--", str(folder)]
    if subprocess.run(remove, capture_output=True).returncode:
        subprocess.run(["chmod", "-R", "u+rwX", "--", str(folder)], capture_output=True)
        subprocess.run(remove, capture_output=True)
