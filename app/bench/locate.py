"""How often the index ranks a file that the real fix changed among its first few."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agents.context.index.index import Index
from agents.context.index.ranking import WEIGHTS, ordered
from app.bench.baseline import PlainBM25
from app.bench.dataset import Case, DatasetError, clone
from sandbox.errors import RepositoryError
from sandbox.repository import Repository
from sandbox.text import Progress, silent

CUTOFFS = (1, 3, 5, 10)

Accuracy = dict[int, float]
"""For each cutoff, the percentage of issues with a fixed file at that rank or better."""


@dataclass(frozen=True)
class Report:
    issues: int
    index: Accuracy
    plain_bm25: Accuracy
    without: dict[str, Accuracy]
    """The index with one signal's weight at zero, ranking the same short list."""


@dataclass(frozen=True)
class _Ranks:
    """Where each ranking put its first fixed file, counting from 1."""

    index: int | None
    plain_bm25: int | None
    without: dict[str, int | None]


def measure(cases: list[Case], clones: Path, progress: Progress = silent) -> Report:
    groups: dict[Path, list[Case]] = defaultdict(list)
    for case in cases:
        groups[clone(clones, case.repository)].append(case)
    # A missing commit is found now, and not at the end of a long run.
    plan = {source: _oldest_first(source, group) for source, group in groups.items()}
    ranks: list[_Ranks] = []
    for source, group in plan.items():
        for case, found in _rank(source, group):
            ranks.append(found)
            progress(f"{len(ranks)}/{len(cases)} {case.id}")
    return Report(
        len(cases),
        _accuracy([found.index for found in ranks]),
        _accuracy([found.plain_bm25 for found in ranks]),
        {signal: _accuracy([found.without[signal] for found in ranks]) for signal in WEIGHTS},
    )


def _oldest_first(source: Path, cases: list[Case]) -> list[Case]:
    """In this order, each commit shares most of its blobs with the one before."""
    with Repository.borrow(source) as repository:
        try:
            return sorted(cases, key=lambda case: repository.date(repository.commit(case.base)))
        except RepositoryError as error:
            raise DatasetError(f"{source}: {error}") from None


def _rank(source: Path, cases: list[Case]) -> Iterator[tuple[Case, _Ranks]]:
    with (
        Repository.borrow(source) as repository,
        tempfile.TemporaryDirectory(prefix="agent-fix-bench-") as cache,
    ):
        index, baseline = Index(repository, Path(cache)), PlainBM25(repository)
        for case in cases:
            commit = repository.commit(case.base)
            candidates = index.candidates(commit, case.title, case.body)
            plain = baseline.search(commit, f"{case.title}\n{case.body}")
            without = {
                signal: _first(case, [found.path for found in ordered(candidates, WEIGHTS | {signal: 0})])
                for signal in WEIGHTS
            }
            yield (
                case,
                _Ranks(_first(case, [found.path for found in candidates]), _first(case, plain), without),
            )


def _first(case: Case, paths: list[str]) -> int | None:
    return next((rank for rank, path in enumerate(paths, 1) if path in case.fixed), None)


def _accuracy(ranks: list[int | None]) -> Accuracy:
    found = [rank for rank in ranks if rank]
    return {cutoff: round(100 * sum(rank <= cutoff for rank in found) / len(ranks), 1) for cutoff in CUTOFFS}
