"""One commit as the search sees it: its files, and statistics drawn from them and their past alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from agents.search import store
from agents.search.documents import Content, commit_documents, file_documents, file_key, recent_commits
from agents.search.files import File, Role, holds_tests, searchable
from agents.search.terms import terms
from sandbox.common.errors import RepositoryError
from sandbox.common.text import count
from sandbox.git.repository import Repository
from sandbox.languages.names import module, subject
from sandbox.syntax.imports import Modules

_DEEPEST_MODULE = 12


class Snapshot:
    """Building one indexes whatever the cache lacks. It never changes afterwards."""

    def __init__(self, repository: Repository, commit: str, cache: Path) -> None:
        files = {file: file_key(file) for file in searchable(repository, commit)}
        commits = recent_commits(repository, commit)
        self.view = _view(repository, files, commits, cache)
        self._keys = {file.path: key for file, key in files.items() if self.view.lengths.get(key)}
        self.roles = {file.path: file.role for file in files if file.path in self._keys}

        self._paths: dict[int, list[str]] = defaultdict(list)
        self.modules = Modules((path, module(path)) for path in self._keys)
        self.path_terms: dict[str, list[str]] = defaultdict(list)
        self.tests_of: dict[str, list[str]] = defaultdict(list)
        for path in self._keys:
            self._list(path)

        # A term is weighed by how well it tells source files apart, as those are what a search is for.
        self._sources = {path for path, role in self.roles.items() if role is Role.SOURCE} or set(self.roles)
        self.sources = len(self._sources)
        keys = {self._keys[path] for path in self._sources}
        self._average_length = sum(self.view.lengths[key] for key in keys) / (len(keys) or 1)
        self._word_counts = self.view.counts("words", keys)

        self.commits = {key: age for age, key in enumerate(commits)}

    def _list(self, path: str) -> None:
        name = module(path)
        self._paths[self._keys[path]].append(path)
        for term in set(terms(" ".join(name))):
            self.path_terms[term].append(path)
        if self.roles[path] is Role.TEST and holds_tests(path):
            self.tests_of[subject(path)].append(path)

    def rarity(self, term: str) -> float:
        return store.rarity(self._word_counts.get(term, 0), self.sources)

    def rivals(self, paths: Iterable[str]) -> int:
        """Among how many source files a clue is shared; at least one."""
        return len(self._sources.intersection(paths)) or 1

    def length(self, path: str) -> float:
        """As a multiple of the average source file's."""
        return self.view.lengths[self._keys[path]] / self._average_length

    def content(self, path: str) -> Content:
        return Content.load(self.view.payload(self._keys[path]))

    def holders(self, field: str, term: str) -> list[str]:
        return [path for key in self.view.holders(field, term) for path in self._paths[key]]

    def totals(self, field: str, weights: Mapping[str, float]) -> dict[str, float]:
        found = self.view.totals(field, weights)
        return {path: total for key, total in found.items() for path in self._paths[key]}

    def touched(self, commit: int) -> list[str]:
        """The files that a past commit changed, of those that still exist."""
        paths = (
            unquote(path, errors="surrogateescape") for path in self.view.payload(commit).decode().split()
        )
        return [path for path in paths if path in self._keys]

    def by_path(self, written: str) -> list[str]:
        """The files that a path may mean, though it was cut short or comes from another machine."""
        parts = written.split("/")
        for ending in self.modules.endings(module(written)):
            # The name alone is not enough where the folders differ: every library has a `utils.py`.
            paths = [
                path
                for path in self.modules.by_ending[ending]
                if path.rpartition("/")[2] == parts[-1]
                and (len(ending) > 1 or _ends_with(path, written) or _ends_with(written, _unrooted(path)))
            ]
            if paths:
                return [written] if written in paths and "/" in written else paths
        return []

    def by_dotted_name(self, name: tuple[str, ...]) -> list[str]:
        """The module in a name such as `pkg.module.Class.method`."""
        starts = (name[:end] for end in range(min(len(name), _DEEPEST_MODULE), 1, -1))
        return next(
            (self.modules.by_ending[start] for start in starts if start in self.modules.by_ending), []
        )


def _view(
    repository: Repository, files: Mapping[File, int], commits: Mapping[int, str], cache: Path
) -> store.View:
    by_key = {key: file for file, key in files.items()}

    def build(missing: set[int]) -> Iterator[store.Document]:
        yield from file_documents(repository, {key: file for key, file in by_key.items() if key in missing})
        yield from commit_documents(repository, [commit for key, commit in commits.items() if key in missing])

    view = store.view(cache, by_key.keys() | commits.keys(), build)
    # A clone may leave out its largest blobs. One that leaves out many would give wrong answers.
    absent = by_key.keys() - view.lengths.keys()
    if len(absent) > len(by_key) / 10:
        raise RepositoryError(f"The repository lacks {count(len(absent), 'file')}. Is it a partial clone?")
    return view


def _ends_with(path: str, ending: str) -> bool:
    return f"/{path}".endswith(f"/{ending}")


def _unrooted(path: str) -> str:
    """As it is once installed."""
    return path.removeprefix("src/").removeprefix("lib/")
