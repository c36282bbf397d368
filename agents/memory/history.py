"""What git alone tells of earlier fixes: which commits they are, what they changed, and which were undone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from agents.memory.episode import MAX_TEXT, Episode, commit_id, files_and_tests, pull_id, source_first
from agents.search import commits
from agents.search.files import Role, role
from sandbox.common.errors import RepositoryError
from sandbox.common.text import clip
from sandbox.git.repository import Repository

_FIX = re.compile(r"(?i)\b((bug|hot)?fix(e[sd]|ing)?|bugs?|regression|crash(es|ing)?)\b")
_NOT_A_FIX = re.compile(r"(?i)^(revert|fixup!)|\b(typos?|spelling|whitespace|lint(ing)?|flake8|pep-?8)\b")
_CLOSES = re.compile(
    r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+"
    r"(?:([\w.-]+/[\w.-]+)?#|GH-|https?://[^/\s]+/([\w.-]+/[\w.-]+)/issues/)([1-9]\d{0,8})\b"
)
_REVERTS_COMMIT = re.compile(r"This reverts commit ([0-9a-f]{7,64})\b")
_REVERTS_PULL = re.compile(r"(?m)^Reverts [\w.-]+/[\w.-]+#(\d{1,9})\b")
_TRAILER = re.compile(r"(?im)^(\w+(-\w+)*-by|change-id|git-svn-id): .*$")
_LONGEST_TITLE = 400


@dataclass(frozen=True)
class Commit:
    id: str
    parent: str
    date: datetime
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0][:_LONGEST_TITLE]

    @property
    def is_fix(self) -> bool:
        claimed = _FIX.search(self.subject) or closed_issues(self.message)
        return bool(claimed) and not _NOT_A_FIX.search(self.subject)


@dataclass(frozen=True)
class Revert:
    episode_id: str
    by: Commit
    stands: bool
    """False once the revert was itself reverted."""


def recent(repository: Repository, tip: str) -> list[Commit]:
    """Newest first."""
    return log(repository, *commits.RECENT, tip)


def log(repository: Repository, *selection: str) -> list[Commit]:
    listed = repository.git("log", "-z", "--format=%H%n%P%n%ct%n%B", *selection).decode(errors="replace")
    records = (record.split("\n", 3) for record in listed.split("\0")[:-1])
    return [
        Commit(commit, parents.partition(" ")[0], _date(seconds), clip(message.strip(), MAX_TEXT))
        for commit, parents, seconds, message in records
    ]


def closed_issues(text: str, full_name: str = "") -> list[int]:
    """The issues of this repository that a message or a description says it closes."""
    return [
        int(number)
        for short, linked, number in _CLOSES.findall(text)
        if (short or linked or full_name).lower() == full_name.lower()
    ]


def fix_episodes(repository: Repository, fixes: Sequence[Commit]) -> Iterator[Episode]:
    """An episode for each of these commits that changed source code and was no sweep."""
    by_id = {commit.id: commit for commit in fixes}
    for found, _, names in commits.changes(repository, list(by_id)):
        commit = by_id[found]
        paths = [name.decode(errors="surrogateescape") for name in names]
        if len(paths) > commits.WIDEST or Role.SOURCE not in map(role, paths):
            continue
        files, tests = files_and_tests(paths)
        yield Episode(
            id=commit_id(commit.id),
            fate="merged",
            as_of=commit.date,
            title=commit.subject,
            issue=next(iter(closed_issues(commit.message)), None),
            cause=_TRAILER.sub("", commit.message.partition("\n")[2]).strip(),
            files=files,
            tests=tests,
            parent=commit.parent,
            commit=commit.id,
        )


def reverts(history: Sequence[Commit]) -> list[Revert]:
    """The reverts in a history that is given newest first, oldest first."""
    found: list[Revert] = []
    undone: set[str] = set()
    for commit in (each for each in history if "everts " in each.message):
        targets = [pull_id(int(number)) for number in _REVERTS_PULL.findall(commit.message)]
        targets += [
            commit_id(_in_full(written, history)) for written in _REVERTS_COMMIT.findall(commit.message)
        ]
        # A squash merge puts the number of its pull request at the end of the subject.
        names = {commit_id(commit.id), *(pull_id(int(n)) for n in re.findall(r"\(#(\d+)\)$", commit.subject))}
        stands = not names & undone
        if stands:
            undone.update(targets)
        found += [Revert(target, commit, stands) for target in targets]
    return found[::-1]


def holds(repository: Repository, tip: str, commit: str) -> bool:
    """Whether the commit is the tip or one of its ancestors."""
    try:
        repository.git("merge-base", "--is-ancestor", commit, tip)
    except RepositoryError:
        return False
    return True


def with_diff(repository: Repository, episode: Episode) -> Episode:
    """The episode with its diff: that of the source first."""
    if not (episode.parent and episode.commit):
        return episode
    command = ("diff-tree", "-r", "--patch", episode.parent, episode.commit, "--")
    try:
        parts = [repository.git(*command, *paths) for paths in (episode.files, episode.tests) if paths]
    except RepositoryError:  # A partial clone lacks old blobs.
        return episode
    return episode.model_copy(update={"diff": source_first(b"".join(parts).decode(errors="replace"))})


def _in_full(written: str, history: Sequence[Commit]) -> str:
    is_short = len(written) < len(history[0].id)
    return next((c.id for c in history if c.id.startswith(written)), written) if is_short else written


def _date(seconds: str) -> datetime:
    """Imported histories hold commits whose dates are missing or absurd."""
    return datetime.fromtimestamp(min(int(seconds or 0), 2**33), UTC)
