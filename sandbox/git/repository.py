"""A git repository as immutable trees. Nothing is checked out on the host, and the source is only read."""

import copy
import fcntl
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path

from sandbox.common.errors import PatchError, RepositoryError
from sandbox.git.command import environment, fixed_author, git

FILE = "100644"
EXECUTABLE = "100755"
LINK = "120000"
SUBMODULE = "160000"
_ABSENT = "000000"
# Whole seconds in the past: build tools compare a source's time with that of the files made from it.
_FILE_TIME = 1_000_000_000
_KEPT_FILES = 10
_OBJECT_ID = re.compile("[0-9a-f]{40,64}")
LITTLE_MEMORY = (
    *("-c", "core.bigFileThreshold=16m", "-c", "core.deltaBaseCacheLimit=16m"),
    *("-c", "core.packedGitWindowSize=4m", "-c", "core.packedGitLimit=16m"),
)
"""Options under which git streams a large file, which it then leaves as it is stored."""


@dataclass(frozen=True)
class Entry:
    """What a tree holds at one path."""

    mode: str
    blob: str


@dataclass(frozen=True)
class Change:
    """One path in two trees. A rename is a deletion and an addition."""

    path: str
    old: Entry | None
    new: Entry | None


class Repository:
    """A scratch repository that borrows another's objects. New trees live only as long as it does.

    Wherever a method takes a tree, a commit serves too. It is safe to share between threads.
    """

    def __init__(self, folder: Path, source: Path) -> None:
        self.folder = folder
        self.source = source
        self.prefix = ""
        """What comes before the paths of `entries` and `read`: nothing, or a folder and its slash."""
        self._known_listing = lru_cache(maxsize=2)(partial(_listing, folder))
        self._listing_lock = threading.Lock()

    @classmethod
    @contextmanager
    def borrow(cls, source: Path) -> Iterator["Repository"]:
        if not source.is_dir():
            raise RepositoryError(f"{source} is not a folder.")
        try:
            found = git(
                source, "rev-parse", "--path-format=absolute", "--git-common-dir", "--show-object-format"
            )
        except RepositoryError as error:
            raise RepositoryError(f"{source} cannot be read as a git repository: {error}") from None
        common, object_format = os.fsdecode(found).splitlines()
        with tempfile.TemporaryDirectory(prefix="agent-fix-git-") as scratch:
            folder = Path(scratch)
            git(folder, "init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
            (folder / "objects/info/alternates").write_bytes(os.fsencode(f"{common}/objects\n"))
            if Path(common, "shallow").exists():
                shutil.copy(Path(common, "shallow"), folder)
            # An archive stands for a checkout, so it leaves nothing out and fills nothing in.
            (folder / "info").mkdir(exist_ok=True)
            (folder / "info/attributes").write_text("* -export-ignore -export-subst\n")
            # Versions are often computed from tags.
            tags = git(source, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
            (folder / "packed-refs").write_bytes(tags)
            yield cls(folder, source)

    def within(self, folder: str) -> "Repository":
        """A view whose `entries` and `read` see one folder as the root."""
        view = copy.copy(self)
        view.prefix = f"{folder}/" if folder else ""
        return view

    def git(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        return git(self.folder, *args, stdin=stdin, env=env)

    def commit(self, revision: str) -> str:
        """The id of the commit that a branch, tag or other revision names in the source."""
        try:
            found = git(self.source, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except RepositoryError:
            raise RepositoryError(f"The repository has no commit named {revision!r}.") from None
        return found.decode().strip()

    def empty_commit(self, at: datetime) -> str:
        """A first commit with no files, for local use. Its date chooses the versions that set-up installs."""
        tree = self.git("mktree").decode().strip()
        return self.git("commit-tree", "-m", "Start", tree, env=fixed_author(at.isoformat())).decode().strip()

    def tree(self, commit: str) -> str:
        return self.git("rev-parse", f"{commit}^{{tree}}").decode().strip()

    def date(self, commit: str) -> datetime:
        return datetime.fromtimestamp(int(self.git("log", "-1", "--format=%ct", commit)), UTC)

    def shallow(self) -> set[str]:
        """The commits whose parents a shallow clone lacks."""
        listing = self.folder / "shallow"
        return set(listing.read_text().split()) if listing.exists() else set()

    def entries(self, tree: str) -> dict[str, Entry]:
        """Every path in the tree. Bytes of a name that are not UTF-8 become lone surrogates."""
        if _OBJECT_ID.fullmatch(tree):
            with self._listing_lock:  # Threads that ask together share one listing.
                listed = self._known_listing(tree)
        else:
            # A name, unlike an id, may have moved since it was last listed.
            listed = _listing(self.folder, tree)
        if not self.prefix:
            return dict(listed)
        start = len(self.prefix)
        return {path[start:]: entry for path, entry in listed.items() if path.startswith(self.prefix)}

    def read(self, tree: str, path: str) -> bytes | None:
        """A file's content, or None where the tree has no such file."""
        try:
            return self.git("cat-file", "blob", f"{tree}:{self.prefix}{path}")
        except RepositoryError:
            return None

    def blobs(self, ids: Iterable[str]) -> Iterator[bytes]:
        """The content of each blob in turn, with one in memory at a time."""
        wanted = list(ids)
        with tempfile.TemporaryFile() as requests:
            requests.write("".join(f"{blob}\n" for blob in wanted).encode())
            requests.seek(0)
            command = ["git", "-C", str(self.folder), "cat-file", "--batch", "--buffer"]
            with subprocess.Popen(
                command, stdin=requests, stdout=subprocess.PIPE, env=environment()
            ) as reader:
                assert reader.stdout
                for blob in wanted:
                    header = reader.stdout.readline().split()
                    if len(header) != 3:
                        raise RepositoryError(f"The repository lacks object {blob}. Is it a partial clone?")
                    yield reader.stdout.read(int(header[2]))
                    reader.stdout.read(1)

    def content(self, entry: Entry | None) -> bytes:
        """Empty for anything but a regular file."""
        return b"".join(self.blobs([entry.blob])) if entry and entry.mode in (FILE, EXECUTABLE) else b""

    def store(self, content: bytes) -> str:
        """Add a blob, and return its id."""
        return self.git("hash-object", "-w", "--stdin", stdin=content).decode().strip()

    def changes(self, old: str, new: str) -> list[Change]:
        fields = self.git("diff-tree", "-r", "-z", "--no-renames", old, new).split(b"\0")[:-1]
        found = []
        for details, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_blob, new_blob, _ = details.decode().removeprefix(":").split()
            found.append(Change(_name(path), _entry(old_mode, old_blob), _entry(new_mode, new_blob)))
        return found

    def diff(self, old: str, new: str) -> bytes:
        """The patch that `apply` needs to turn one tree into the other."""
        return self.git("diff-tree", "-r", "--patch", "--binary", "--find-renames", old, new)

    def readable_diff(self, old: str, new: str) -> str:
        """A diff to show, not to apply: binary files are only named."""
        return self.git("diff-tree", "-r", "--patch", "--find-renames", old, new).decode(errors="replace")

    def apply(self, tree: str, patch: bytes) -> str:
        """The tree that results from a patch."""
        if not patch.strip():
            return self.tree(tree)
        with self.index(tree) as index:
            try:
                self.git("apply", "--cached", "--whitespace=nowarn", "-", stdin=patch, env=index)
                return self.git("write-tree", env=index).decode().strip()
            except RepositoryError as error:
                raise PatchError(f"The patch does not apply: {error}") from None

    def overlay(self, tree: str, entries: Mapping[str, Entry | None]) -> str:
        """The tree with these paths replaced; None deletes one."""
        gone = Entry("0", "0" * len(self.tree(tree)))
        ordered = sorted(entries.items(), key=lambda item: item[1] is not None)
        records = "".join(
            f"{(entry or gone).mode} {(entry or gone).blob}\t{path}\0" for path, entry in ordered
        )
        with self.index(tree) as index:
            listing = records.encode(errors="surrogateescape")
            self.git("update-index", "--replace", "-z", "--index-info", stdin=listing, env=index)
            return self.git("write-tree", env=index).decode().strip()

    def archive(self, tree: str) -> Iterator[bytes]:
        """The tree as a tar stream, with each file as git would check it out.

        This repository has no settings but ours, so no filter that the attributes name is defined or run.
        """
        tree = self.tree(tree)

        def write(tar: Path) -> None:
            # The files get the date of the commit.
            author = fixed_author(f"@{_FILE_TIME} +0000")
            commit = self.git("commit-tree", "-m", "Files", tree, env=author).decode().strip()
            options = (*LITTLE_MEMORY, "-c", "tar.umask=022")
            self.git(*options, "archive", "--format=tar", f"--output={tar}", commit)

        return self.cached(f"files-{tree}", write)

    def cached(self, name: str, write: Callable[[Path], None]) -> Iterator[bytes]:
        """Stream the file that `write` makes. A verdict needs each many times, so the latest are kept."""
        folder = self.folder / "cached"
        with (self.folder / "cached.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            folder.mkdir(exist_ok=True)
            if not (folder / name).exists():
                write(folder / "draft")
                (folder / "draft").replace(folder / name)
            (folder / name).touch()
            file = (folder / name).open("rb")
            others = [path for path in folder.iterdir() if path.name != name]
            for old in sorted(others, key=os.path.getmtime)[:-_KEPT_FILES]:
                old.unlink()
        with file:
            yield from iter(lambda: file.read(1 << 20), b"")

    @contextmanager
    def index(self, tree: str) -> Iterator[dict[str, str]]:
        """Variables under which git has an index of its own, which holds the tree."""
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            index = {"GIT_INDEX_FILE": f"{scratch}/index"}
            self.git("read-tree", tree, env=index)
            yield index


def _listing(folder: Path, tree: str) -> dict[str, Entry]:
    found = {}
    for record in git(folder, "ls-tree", "-r", "-z", tree).split(b"\0")[:-1]:
        details, path = record.split(b"\t", 1)
        mode, _, blob = details.decode().split()
        found[_name(path)] = Entry(mode, blob)
    return found


def _name(path: bytes) -> str:
    return path.decode(errors="surrogateescape")


def _entry(mode: str, blob: str) -> Entry | None:
    return None if mode == _ABSENT else Entry(mode, blob)
