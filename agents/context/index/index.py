"""The repository index: which files, definitions and tests does this text point to?"""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from agents.context.index.results import Hit
from agents.context.index.terms import terms
from sandbox.repository import Repository

if TYPE_CHECKING:
    from agents.context.index.snapshot import Snapshot

__all__ = ["Hit", "Index"]


class Index:
    """Safe to share between threads, and its cache between processes. The cache may be deleted."""

    def __init__(self, repository: Repository, cache: Path) -> None:
        self._repository = repository
        self._cache = cache
        self._lock = threading.Lock()
        self._latest: tuple[str, Snapshot] | None = None

    def refresh(self, commit: str) -> None:
        """Index the blobs not seen yet."""
        self._snapshot(commit)

    def search(self, commit: str, title: str, body: str = "", *, top: int = 10) -> list[Hit]:
        """The files that best match, best first. Nothing later than the commit has a say."""
        snapshot = self._snapshot(commit)
        weights = {t: snapshot.rarity(t) for t in terms(f"{title} {body}")}
        totals = snapshot.view.totals("words", weights)
        found = [Hit(path, total) for key, total in totals.items() for path in snapshot.paths[key]]
        return sorted(
            found, key=lambda hit: (snapshot.roles[hit.path].value != "source", -hit.score, hit.path)
        )[:top]

    def _snapshot(self, commit: str) -> "Snapshot":
        # tantivy and the grammars load here, so that a server which has searched nothing stays small.
        from agents.context.index.snapshot import Snapshot

        with self._lock:
            if self._latest is None or self._latest[0] != commit:
                self._latest = commit, Snapshot(self._repository, commit, self._cache)
            return self._latest[1]
