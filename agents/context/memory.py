"""Episodes, which are a repository's solved issues, and recalling those that resemble a new one."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime

from pydantic import BaseModel

from agents.context.index.terms import terms
from agents.project import Issue

RELEVANCE_FLOOR = 0.25
"""Cosine similarity. A poor example does more harm than none."""


class Episode(BaseModel):
    """Stored, so a new field needs a default."""

    issue: int | None
    title: str
    body: str
    cause: str
    files: list[str]
    diff: str
    tests: list[str]
    url: str | None
    """Its pull request."""
    as_of: datetime
    """The date of the commit that it was solved on."""


def recall(episodes: Sequence[Episode], issue: Issue, as_of: datetime, top: int = 3) -> list[Episode]:
    """The closest episodes, none later than `as_of`.

    An issue's own earlier fix is left out: being asked again means that it was not good enough.
    """
    known = [episode for episode in episodes if episode.as_of <= as_of and not _same(episode, issue)]
    bags = [_bag(episode.title, f"{episode.body}\n{episode.cause}") for episode in known]
    spread = Counter(term for bag in bags for term in bag)

    def vector(bag: Mapping[str, int]) -> dict[str, float]:
        weights = {
            term: (1 + math.log(times)) * (1 + math.log((1 + len(bags)) / (1 + spread[term])))
            for term, times in bag.items()
        }
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}

    query = vector(_bag(issue.title, issue.body))
    scores = [sum(weight * query.get(term, 0) for term, weight in vector(bag).items()) for bag in bags]
    ranked = sorted(zip(scores, known, strict=True), key=lambda pair: -pair[0])
    return [episode for score, episode in ranked[:top] if score >= RELEVANCE_FLOOR]


def _same(episode: Episode, issue: Issue) -> bool:
    return episode.title == issue.title if issue.number is None else episode.issue == issue.number


def _bag(title: str, body: str) -> Counter[str]:
    return Counter(terms(title) * 3 + terms(body[:4000]))
