"""One run on GitHub: what it was asked, where it reports, and its way to the agents."""

import errno
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import structlog

from agents.cancellation import Cancellation, Cancelled
from agents.issue import Issue
from agents.outcome import Outcome, Stop
from app.comments import messages
from app.comments.markers import run_marker
from app.comments.posting import post_last_word
from app.github.client import GitHubRepository, Repositories
from app.github.discussion import read_discussion
from app.github.errors import GitHubError
from app.github.mirror import mirror_commit, sync_mirror
from app.runs.caps import lower_cap
from app.runs.failure import outcome_of
from app.runs.steps import Steps
from app.runs.task import Task
from app.settings import Settings
from app.store.database import Database
from app.store.episodes import Episodes
from app.store.lease import Lease, Superseded
from app.store.ledger import DailyCaps, StoredLedger
from app.store.orders import Feedback, Proposal, Start
from app.store.pulls import Pulls
from app.store.repositories import namespace_of
from app.store.runs import Runs
from sandbox.backends.interface import Backend
from sandbox.common.errors import JobError, RepositoryError
from sandbox.config import RepoConfig, load_config
from sandbox.git.command import git
from sandbox.git.repository import Repository

if TYPE_CHECKING:
    from app.runs.solve import Solver

_NOTICEABLE_WAIT = 5


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    github: Repositories
    backend: Backend

    @property
    def solver(self) -> "Solver":
        from app.runs.solve import Solver  # A pull request's check needs no agents.

        return Solver(self.settings, self.database, self.backend)


@dataclass
class Report:
    """What the run will say at its end. It is set between steps, so that a replay sets it again."""

    may_comment: bool = False
    url: str | None = None
    """Of the pull request."""
    commit: str | None = None
    """The one that this run added to an open pull request."""
    feedback: Sequence[Feedback] = ()
    held: Proposal | None = None
    """A proven fix that `/agent-fix approve` will publish."""
    owes_check: bool = False
    """The conclusion of a contribution's check could not be posted."""


class Context:
    def __init__(self, services: Services, run_id: str, lease: Lease) -> None:
        self.id = run_id
        self.services = services
        self._lease = lease
        self._log = structlog.get_logger().bind(run=run_id)
        self.runs = Runs(services.database)
        self.order = self.runs.request(run_id)
        self.namespace = namespace_of(self.order.repo.id)
        self.pulls = Pulls(services.database, self.namespace)
        self.episodes = Episodes(services.database, self.namespace)
        self.report = Report()
        self.cancellation = Cancellation()
        self.steps = Steps(lease.check, self.cancellation, self.explain, self._wait_for)
        self.github = self._open_github(self.cancellation.pause)
        # Tidying up must go on after a cancellation.
        self.github_to_the_end = self._open_github(time.sleep)
        self._mirror = services.settings.cache(self.namespace, "mirror")

    def begin(self) -> None:
        order = self.order
        self.runs.advance(self.id, "Checking the request")
        self._log.info(
            "Run started", repository=order.repo.full_name, issue=order.issue.number, kind=order.kind
        )

    def withdrawal(self) -> str | None:
        """Why the run was cancelled, if it was."""
        return self.runs.cancelled([self.id]).get(self.id)

    def check_not_withdrawn(self) -> None:
        if self.withdrawal():
            raise Cancelled

    def latest(self, base_branch: str | None = None) -> Start:
        """Fetch, and read the settings and the tip of the base branch as they are now."""
        default_branch = self.github.info().default_branch
        sync_mirror(self.github, self._mirror)
        with Repository.borrow(self._mirror) as repository:
            config = load_config(repository, _tip(repository, default_branch))
            base_branch = base_branch or config.base_branch or default_branch
            if not _has_branch(repository, base_branch):
                base_branch = self.github.branch_name(base_branch)
            return Start(base=_tip(repository, base_branch), base_branch=base_branch, config=config)

    @contextmanager
    def repository(self, *commits: str) -> Iterator[Repository]:
        """The mirror, with these commits. It is a cache, and may have been filled on another machine."""
        for commit in commits:
            mirror_commit(self.github, self._mirror, commit)
        with Repository.borrow(self._mirror) as repository:
            yield repository

    def task(self, repository: Repository, start: Start, scope: str = "") -> Task:
        order = self.order
        issue = Issue(order.issue.title, order.issue.body, order.issue.number, order.guidance, order.question)
        discussion = partial(read_discussion, self.github, order.issue, order.at)
        ledger = self.ledger(start.config, scope)
        return Task(
            self.id, self.namespace, repository, start.base, start.config, issue, discussion, ledger=ledger
        )

    def solve(self, task: Task) -> Outcome:
        return self.services.solver.solve(task, self.cancellation, self.announce, self.progress)

    def ledger(self, config: RepoConfig, scope: str = "") -> StoredLedger:
        settings = self.services.settings
        own = lower_cap(config, "max_daily_usd", settings, "max_repository_daily_usd")
        caps = DailyCaps(self.namespace, own.amount, settings.max_daily_usd, own.source)
        return StoredLedger(self.services.database, self.id, scope, caps, self._lease.check)

    def receipt(self, run_id: str | None = None) -> messages.Receipt:
        spend = StoredLedger(self.services.database, run_id or self.id).spent()
        return messages.Receipt(run_id or self.id, ", ".join(self.services.settings.model_names()), spend)

    def announce(self, stage: str) -> None:
        self._log.info("Stage", stage=stage)
        self._lease.renew()
        self.runs.advance(self.id, stage)
        if not self.report.may_comment:
            return
        try:
            self._show_status(messages.working(stage, self.receipt(), on_pull=bool(self.order.pull)))
        except GitHubError as error:
            self._log.warning("The status comment was not updated", error=str(error))
        except Superseded:
            # A worker that was frozen in mid-request may just have commented after its successor's last word.
            if self.runs.last_word(self.id):
                with suppress(GitHubError):
                    unfenced = GitHubRepository(self.github_to_the_end.api.unfenced())
                    unfenced.delete_comment(self.order.subject, run_marker(self.id))
            raise

    def progress(self, detail: str) -> None:
        self._lease.renew()
        self._log.info("Progress", detail=detail)

    def say_last_word(self, body: str) -> None:
        self.runs.remember_last_word(self.id, body)
        self.runs.remember_comment(
            self.id, post_last_word(self.github_to_the_end, self.order.subject, self.id, body)
        )

    def new_words(self) -> dict[str, str]:
        """What maintainers have written since the fix was ordered, by the run that is queued for it."""
        queued = self.runs.queued_fixes(self.namespace, self.order.issue.number)
        # Another claim needs another workflow, and so a run of its own.
        return {
            run_id: order.words
            for run_id, order in queued.items()
            if order.words and order.claim in (None, self.order.claim) and order.builds == self.order.builds
        }

    def explain(self, error: Exception) -> Outcome:
        """The outcome of a run that this error ended."""
        if reason := self.withdrawal():
            return Outcome(state="cancelled", reason=reason)
        if isinstance(error, Stop):
            return Outcome(state=error.state, reason=str(error))
        self._lease.give_up_if_at_fault(error)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            error = JobError("The worker's disk is too full for this run.")
        return outcome_of(error, self.services.settings)

    def _open_github(self, sleep: Callable[[float], None]) -> GitHubRepository:
        def pause(seconds: float) -> None:
            if seconds >= _NOTICEABLE_WAIT:
                self._wait_for("GitHub")
            self._lease.renew(seconds)
            sleep(seconds)

        where = self.order.installation_id, self.order.repo.id
        return self.services.github.repository(*where, pause=pause, fence=self._lease.check)

    def _wait_for(self, what: str) -> None:
        self._lease.renew()
        self.runs.wait_for(self.id, what)

    def _show_status(self, body: str) -> None:
        known = self.runs.comment_id(self.id)
        comment_id = self.github.put_comment(self.order.subject, run_marker(self.id), body, known)
        self._lease.check()
        if comment_id != known:
            self.runs.remember_comment(self.id, comment_id)


def _has_branch(repository: Repository, branch: str) -> bool:
    return bool(git(repository.source, "for-each-ref", f"refs/heads/{branch}"))


def _tip(repository: Repository, branch: str) -> str:
    try:
        return repository.commit(f"refs/heads/{branch}")
    except RepositoryError:
        problem = f"The repository has no branch named `{branch}`."
        if not git(repository.source, "for-each-ref", "--count=1"):
            problem = "The repository is empty, and a pull request needs a base. Commit a README first."
        raise RepositoryError(problem) from None
