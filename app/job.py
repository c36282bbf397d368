"""The steps of a run that began with a label. Each can be repeated after a crash at any point."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import structlog

from agents.cancellation import Cancellation, Cancelled
from agents.outcome import Fix, Outcome, Record, Stop
from agents.project import Issue
from app import messages
from app.fence import Fence, unfenced
from app.github import publisher
from app.github.client import GitHubApp, GitHubRepository
from app.github.discussion import read_discussion
from app.github.errors import GitHubError
from app.github.mirror import sync_mirror
from app.github.past import Past
from app.github.records import PullRequest
from app.memory.commits import learn_history
from app.memory.pulls import PullReader
from app.settings import Settings
from app.solver import Solver, Task
from app.store.chores import ask_for_backfill
from app.store.database import Database
from app.store.episodes import Episodes
from app.store.intake import namespace_of
from app.store.ledger import StoredLedger
from app.store.runs import Runs
from sandbox.config import CONFIG_PATH, RepoConfig, load_config
from sandbox.errors import ConfigError, RepositoryError
from sandbox.repository import Repository


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    github: GitHubApp
    solver: Solver


class Start(Record):
    """What the run is pinned to, whatever happens to the repository afterwards."""

    base: str
    base_branch: str
    config: RepoConfig


class Job:
    def __init__(self, services: Services, run_id: str, fence: Fence = unfenced) -> None:
        self.fence = fence
        self.id = run_id
        self.cancellation = Cancellation()
        self.may_comment = False
        self.log = structlog.get_logger().bind(run=run_id)
        self._services = services
        self._runs = Runs(services.database)
        self._request = request = self._runs.request(run_id)
        self.namespace = namespace_of(request.repo.id)
        self._mirror = services.settings.cache(self.namespace, "mirror")
        self._issue = request.issue.number
        self._branches = f"{publisher.BRANCH_PREFIX}issue-{self._issue}-"
        self._branch = self._branches + run_id
        ids = request.installation_id, request.repo.id
        self._github = services.github.repository(*ids, pause=self.cancellation.pause, fence=fence)
        # Tidying up must go on after a cancellation.
        self._github_to_the_end = services.github.repository(*ids, fence=fence)

    def authorise(self) -> None:
        self._runs.advance(self.id, "Checking the request")
        self.log.info("Run started", repository=self._request.repo.full_name, issue=self._issue)
        if not self._github.can_write(self._request.sender):
            raise Stop("ignored", f"{self._request.sender} does not have write access.")
        self._check_still_wanted()

    def prepare(self) -> Start:
        default_branch = self._github.info().default_branch
        sync_mirror(self._github, self._mirror)
        with Repository.borrow(self._mirror) as repository:
            config = load_config(repository, _tip(repository, default_branch))
            base_branch = config.base_branch or default_branch
            start = Start(base=_tip(repository, base_branch), base_branch=base_branch, config=config)
        if config.publish == "on-approval":
            raise ConfigError(
                f'{CONFIG_PATH}: publish = "on-approval" is not available. Use "always" or "never".'
            )
        return start

    def check_first(self) -> None:
        if other := self._github.open_pull_request(self._branches):
            raise Stop("ignored", f"Pull request #{other.number} is already open for this issue.")

    def solve(self, start: Start) -> Outcome:
        with self._task(start) as task:
            self._catch_up(task)
            return self._services.solver.solve(task, self.cancellation, self._announce, self._progress)

    def push(self, start: Start, fix: Fix) -> None:
        self._announce("Opening the pull request")
        self._check_still_wanted()
        self.check_first()
        with self._task(start) as task:
            task.repository.apply(start.base, fix.patch)
            message = messages.commit_message(fix, self._issue)
            publisher.push(self._github, task.repository, fix.proof, branch=self._branch, message=message)

    def open_pull_request(self, start: Start, fix: Fix) -> PullRequest:
        self._check_still_wanted()
        return publisher.open_pull_request(
            self._github_to_the_end,
            fix.proof,
            branch=self._branch,
            base_branch=start.base_branch,
            title=messages.title(fix),
            body=messages.pull_request(fix, self._issue, self._receipt()),
            draft=bool(fix.proof.changed_tests),
        )

    def retract(self, fix: Fix) -> None:
        publisher.retract(self._github_to_the_end, fix.proof, self._branch)

    def remember(self, start: Start, fix: Fix, pull: PullRequest | None) -> None:
        with self._task(start) as task:
            self._services.solver.remember(task, fix, pull)

    def report(self, outcome: Outcome, url: str | None) -> None:
        self._comment(self._github_to_the_end, messages.ending(outcome, url, self._receipt()))

    def finish(self, outcome: Outcome, url: str | None) -> None:
        self._runs.finish(self.id, outcome, url)
        # This may be the first that the server has heard of the repository.
        if outcome.state != "ignored":
            with self._services.database.writing() as connection:
                ask_for_backfill(
                    connection, self.namespace, self._request.installation_id, self._request.repo.id
                )
        self.log.info("Run ended", state=outcome.state, reason=outcome.reason, pull_request=url)

    def withdrawal(self) -> str | None:
        """Why the run was cancelled, if it was."""
        return self._runs.cancelled([self.id]).get(self.id)

    def _check_still_wanted(self) -> None:
        """Asks GitHub too, since the delivery that says otherwise may be late or lost."""
        if self.withdrawal():
            raise Cancelled
        state = self._github.issue_state(self._issue)
        if not (state.open and state.labelled):
            raise Stop("cancelled", "The label was removed." if state.open else "The issue was closed.")

    def _catch_up(self, task: Task) -> None:
        """Memory must be right about what was rejected or reverted, even if no delivery told of it."""
        episodes = Episodes(self._services.database, self.namespace)
        try:
            PullReader(episodes, Past(self._github.api), task.repository).follow_up()
        except GitHubError as error:
            self.log.warning("The fate of earlier pull requests was not checked", error=str(error))
        learn_history(episodes, task.repository, task.base)

    @contextmanager
    def _task(self, start: Start) -> Iterator[Task]:
        # The mirror is a cache, and may have been deleted while the server was down.
        if not self._mirror.exists():
            sync_mirror(self._github, self._mirror)
        issue = Issue(self._request.issue.title, self._request.issue.body, self._issue)
        discussion = partial(read_discussion, self._github, self._request.issue, self._request.at)
        with Repository.borrow(self._mirror) as repository:
            ledger = StoredLedger(self._services.database, self.id, fence=self.fence)
            yield Task(
                self.id, self.namespace, repository, start.base, start.config, issue, discussion, ledger
            )

    def _progress(self, detail: str) -> None:
        self.log.info("Progress", detail=detail)

    def _announce(self, stage: str) -> None:
        self.log.info("Stage", stage=stage)
        self._runs.advance(self.id, stage)
        if not self.may_comment:
            return
        try:
            self._comment(self._github, messages.working(stage, self._receipt()))
        except GitHubError as error:
            self.log.warning("The status comment was not updated", error=str(error))

    def _comment(self, github: GitHubRepository, body: str) -> None:
        known = self._runs.comment_id(self.id)
        comment_id = github.put_comment(self._issue, f"agent-fix run {self.id}", body, known)
        if comment_id != known:
            self._runs.remember_comment(self.id, comment_id)

    def _receipt(self) -> messages.Receipt:
        spend = StoredLedger(self._services.database, self.id).spent()
        return messages.Receipt(self.id, self._services.settings.model, spend)


def _tip(repository: Repository, branch: str) -> str:
    try:
        return repository.commit(f"refs/heads/{branch}")
    except RepositoryError:
        raise RepositoryError(f"The repository has no branch named `{branch}`.") from None
