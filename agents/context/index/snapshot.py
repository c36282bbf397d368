"""One commit as the search sees it: its files, and statistics drawn from them and their past alone."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from agents.context.index import store
from agents.context.index.documents import Content, commit_documents, file_documents, file_key, recent_commits
from agents.context.index.files import Role, module, searchable
from agents.context.index.terms import terms
from sandbox.repository import Repository


class Snapshot:
    """Building one indexes whatever the cache lacks. It never changes afterwards."""

    def __init__(self, repository: Repository, commit: str, cache: Path) -> None:
        files = {file: file_key(file) for file in searchable(repository, commit)}
        by_key = {key: file for file, key in files.items()}
        commits = recent_commits(repository, commit)

        def build(missing: set[int]) -> Iterator[store.Document]:
            yield from file_documents(repository, {k: file for k, file in by_key.items() if k in missing})
            yield from commit_documents(repository, [found for k, found in commits.items() if k in missing])

        self.view = store.view(cache, by_key.keys() | commits.keys(), build)
        self.keys = {file.path: key for file, key in files.items() if self.view.lengths[key]}
        self.roles = {file.path: file.role for file in files if file.path in self.keys}
        self.paths: dict[int, list[str]] = defaultdict(list)
        self.path_terms: dict[str, list[str]] = defaultdict(list)
        self.modules: dict[str, list[tuple[tuple[str, ...], str]]] = defaultdict(list)
        """Each file's module name and path, under the last part of that name."""
        for path, key in self.keys.items():
            name = module(path)
            self.paths[key].append(path)
            self.modules[name[-1]].append((name, path))
            for term in set(terms(" ".join(name))):
                self.path_terms[term].append(path)

        # Words are weighed by how well they tell source files apart, as those are what a search is for.
        sources = {self.keys[path] for path, role in self.roles.items() if role is Role.SOURCE} or set(
            self.paths
        )
        self.sources = len(sources)
        self.average_length = sum(self.view.lengths[key] for key in sources) / (len(sources) or 1)
        self._holders = self.view.counts("words", sources)

        self.commits = {key: age for age, key in enumerate(commits)}
        self.subject_counts = self.view.counts("subject", commits)
        self.changes = {_path(term): times for term, times in self.view.counts("touched", commits).items()}

    def rarity(self, term: str) -> float:
        return store.rarity(self._holders.get(term, 0), self.sources)

    def length(self, path: str) -> int:
        return self.view.lengths[self.keys[path]]

    def content(self, path: str) -> Content:
        return Content.load(self.view.payload(self.keys[path]))

    def holders(self, field: str, term: str) -> list[str]:
        return sorted(path for key in self.view.holders(field, term) for path in self.paths[key])

    def touched(self, commit: int) -> list[str]:
        """The files that a past commit changed, of those that still exist."""
        paths = map(_path, self.view.payload(commit).decode().split())
        return [path for path in paths if path in self.keys]


def _path(term: str) -> str:
    return unquote(term, errors="surrogateescape")
