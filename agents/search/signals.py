"""Signals that the inverted index gives for every file at once. Each maps paths to strengths near 0 to 1."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping

from agents.search.clues import Clues
from agents.search.snapshot import Snapshot
from agents.search.store import rarity
from agents.search.terms import phrases, terms

Signal = dict[str, float]

_MOST_TERMS = 400
_SIMILAR_COMMITS = 50
_USUAL_SUBJECT = 8
# A plain word may be the name of a definition by chance.
_PLAIN_WORD = 0.3


def saturated(times: float, length: float = 1, *, k1: float = 1.2, b: float = 0.75) -> float:
    """BM25's worth of a repeated term, in a text of `length` times the usual."""
    return times * (k1 + 1) / (times + k1 * (1 - b + b * length))


def relative(signal: Mapping[str, float]) -> Signal:
    best = max(signal.values(), default=0) or 1
    return {path: strength / best for path, strength in signal.items()}


def term_weights(snapshot: Snapshot, counts: Counter[str]) -> dict[str, float]:
    """The most telling of a text's terms, each with its weight."""
    weights = {term: snapshot.rarity(term) * saturated(times, k1=2) for term, times in counts.items()}
    return dict(heapq.nlargest(_MOST_TERMS, weights.items(), key=lambda item: (item[1], item[0])))


def shared_terms(snapshot: Snapshot, weights: Mapping[str, float]) -> Signal:
    """An estimate of BM25 that takes each term to occur once."""
    return relative(
        {
            path: total * saturated(1, snapshot.length(path), b=0.2)
            for path, total in snapshot.totals("words", weights).items()
        }
    )


def path_words(snapshot: Snapshot, clues: Clues) -> Signal:
    found: Signal = defaultdict(float)
    for term, times in clues.text.items():
        paths = snapshot.path_terms.get(term, [])
        weight = rarity(snapshot.rivals(paths), snapshot.sources) * saturated(times, k1=2)
        for path in paths:
            found[path] += weight
    return relative(found)


def named_files(snapshot: Snapshot, clues: Clues) -> Signal:
    """Files given by path or, which counts for less, as a dotted module."""
    groups = [(snapshot.by_path(path), 1.0) for path in clues.paths]
    groups += [(snapshot.by_dotted_name(name), 0.1) for name in clues.names]
    found: Signal = defaultdict(float)
    for paths, strength in groups:
        for path in paths:
            found[path] = max(found[path], strength / len(paths))
    return found


def frames(snapshot: Snapshot, clues: Clues) -> Signal:
    """Files in a stack trace; the nearer the failure, the stronger."""
    found: Signal = {}
    for depth, paths in enumerate(filter(None, map(snapshot.by_path, clues.frames)), 1):
        for path in paths:
            found.setdefault(path, (depth * len(paths)) ** -0.5)
    return found


def defined_names(snapshot: Snapshot, clues: Clues) -> Signal:
    """Files that define what the text names, letter for letter."""
    strengths: dict[tuple[str, ...], float] = defaultdict(float)
    for name, is_code in clues.names.items():
        for part in (name[start : start + size] for start in range(len(name)) for size in (1, 2)):
            strengths[part] = max(strengths[part], 1 if is_code else _PLAIN_WORD)
    found: Signal = defaultdict(float)
    for name, strength in strengths.items():
        if (words := terms(name[-1])) and (paths := snapshot.holders("names", ".".join(name))):
            share = strength * (1 + snapshot.rarity(words[0])) / snapshot.rivals(paths) ** 0.7
            for path in paths:
                found[path] += share
    return {path: math.log1p(total) / 3 for path, total in found.items()}


def messages(snapshot: Snapshot, clues: Clues) -> Signal:
    """Files with a string literal that the text quotes."""
    found: Signal = defaultdict(float)
    for phrase in sorted(clues.phrases):
        paths = snapshot.holders("phrases", phrase)
        share = 1 / snapshot.rivals(paths)
        for path in paths:
            found[path] += share
    return {path: math.log1p(total) / 3 for path, total in found.items()}


def exact(snapshot: Snapshot, clues: Clues) -> Signal:
    """Where the whole query is one name, path or message, it is a look-up, and this is the answer."""
    if not clues.look_up:
        return {}
    wanted = phrases(clues.look_up) if " " in clues.look_up else set()
    held = Counter(path for phrase in wanted for path in snapshot.holders("phrases", phrase))
    found = {path: (times / len(wanted)) ** 2 for path, times in held.items()}
    paths = snapshot.by_path(clues.look_up) if clues.paths else []
    if name := clues.sole_name:
        paths = paths or snapshot.holders("names", ".".join(name[-2:])) or snapshot.holders("names", name[-1])
    return found | dict.fromkeys(paths, 1)


def history(snapshot: Snapshot, clues: Clues) -> Signal:
    """Files changed by earlier commits whose subjects are like the title."""
    weights = {
        term: rarity(len(holders), len(snapshot.commits)) * saturated(times, k1=2)
        for term, times in clues.title.most_common(_MOST_TERMS)
        if (holders := snapshot.view.holders("subject", term))
    }
    likeness = {
        commit: total * saturated(1, snapshot.view.lengths[commit] / _USUAL_SUBJECT)
        for commit, total in snapshot.view.totals("subject", weights).items()
    }
    found: Signal = defaultdict(float)
    for commit in heapq.nlargest(
        _SIMILAR_COMMITS, likeness, key=lambda c: (likeness[c], -snapshot.commits[c])
    ):
        paths = snapshot.touched(commit)
        for path in paths:
            found[path] += likeness[commit] ** 3 / snapshot.rivals(paths)
    return relative({path: math.sqrt(total) for path, total in found.items()})
