"""What the agents are asked to do in one run, on GitHub or off it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agents.issue import Issue
from agents.issue.discussion import Discussion
from agents.loop.journal import Ledger
from agents.outcome import Outcome
from sandbox.config import ClaimName, RepoConfig
from sandbox.git.repository import Repository

if TYPE_CHECKING:
    from agents.loop.conversation import Steering
    from agents.team.team import Team


@dataclass(frozen=True)
class Task:
    run_id: str
    namespace: str
    repository: Repository
    base: str
    config: RepoConfig
    issue: Issue
    discussion: Callable[[], Discussion] = Discussion
    learn: Callable[[], None] = lambda: None
    """Brings memory up to date, while the environment is being prepared."""
    ledger: Ledger | None = None
    """By default the run's steps are stored under its id, and it shares no cap."""
    addendum: str = ""
    """What the briefing ends with."""
    follow_up: Callable[["Team"], Outcome] | None = None
    """Takes the place of the workflow."""
    claim: ClaimName | None = None
    """The kind of change that a maintainer chose for this issue, whatever the repository's `claims` are."""
    earlier: Outcome | None = None
    """How the run that this one retries ended."""
    steering: "Steering" = dict
    builds: bool = False
    """The issue is a specification, to be built and then probed while it runs."""
    needs_approval: bool = False
    """The run ends once it has a plan or a rubric, for a maintainer to read."""
    is_approved: bool = False
    """A maintainer has approved the plan or the rubric of `earlier`."""
    snapshots: str = ""
    """The namespace of its snapshots, if that is not the repository's."""
