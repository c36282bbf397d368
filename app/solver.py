"""From a commit and an issue to an outcome: all that `run` and `serve` have in common."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

from agents.cancellation import Cancellation
from agents.claude import Claude
from agents.context.briefing import write_briefing
from agents.context.index.index import Index
from agents.context.memory import Episode, recall
from agents.journal import Journal, Spend
from agents.outcome import Fix, Outcome, Record
from agents.prices import tariff
from agents.project import Issue, Project
from agents.team import Team
from agents.workflows import conduct, find_workflow
from app.settings import Settings
from app.store.database import Database
from app.store.episodes import Episodes
from app.store.ledger import StoredLedger
from sandbox.backends.interface import Backend, Fleet
from sandbox.config import RepoConfig
from sandbox.environments.environment import prepare_environment
from sandbox.errors import JobError, SetupError
from sandbox.gate.gate import Gate
from sandbox.repository import Repository
from sandbox.text import Progress, clip, count, printable

MAX_CALLS = 400


@dataclass(frozen=True)
class Task:
    run_id: str
    namespace: str
    repository: Repository
    base: str
    config: RepoConfig
    issue: Issue


class Briefing(Record):
    """Recorded, because a resumed run must show the model the same bytes."""

    text: str


class Solver:
    def __init__(self, settings: Settings, database: Database, backend: Backend) -> None:
        settings.require("anthropic_api_key")
        self._settings = settings
        self._database = database
        self._backend = backend
        self._tariff = tariff(settings.model, settings.prices)

    def solve(self, task: Task, cancellation: Cancellation, stage: Progress, progress: Progress) -> Outcome:
        """Safe to call again after a crash or a `JobError`: it goes on from the last recorded step."""
        workflow = find_workflow(task.config.workflow)
        journal = Journal(StoredLedger(self._database, task.run_id), self._budget(task.config), cancellation)
        with closing(self._backend.fleet(task.run_id)) as fleet, closing(self._model(cancellation)) as model:
            cancellation.on_cancel(fleet.close)
            project = self._prepare(task, fleet, stage, progress)
            briefing = journal.step("briefing", Briefing, lambda: self._brief(task, project, stage, progress))
            return conduct(
                workflow, Team(project, briefing.text, model, journal, stage, progress), task.issue
            )

    def remember(self, task: Task, fix: Fix, url: str | None) -> None:
        repository, tree = task.repository, task.repository.apply(task.base, fix.patch)
        episode = Episode(
            issue=task.issue.number,
            title=task.issue.title,
            body=clip(task.issue.body, 8_000),
            cause=fix.explanation.cause,
            files=[printable(change.path) for change in repository.changes(task.base, tree)],
            diff=clip(repository.readable_diff(task.base, tree), 20_000),
            tests=[failure.test for failure in fix.proof.fail_to_pass],
            url=url,
            as_of=repository.date(task.base),
        )
        Episodes(self._database, task.namespace).put(f"run-{task.run_id}", episode)

    def failure(self, error: Exception) -> Outcome:
        """The outcome of a run that this error ended."""
        reason = (
            str(error)
            if isinstance(error, JobError)
            else f"agent-fix hit a fault of its own ({type(error).__name__})."
        )
        log = error.log if isinstance(error, SetupError) else ""
        redact = self._settings.redact
        return Outcome(state="error", reason=printable(redact(reason)), log=printable(redact(log)))

    def _prepare(self, task: Task, fleet: Fleet, stage: Progress, progress: Progress) -> Project:
        stage("Preparing the environment")
        repository, cache = task.repository, self._settings.cache
        index = Index(repository, cache(task.namespace, "index"))
        with ThreadPoolExecutor(1) as pool:
            indexed = pool.submit(index.refresh, task.base)
            environment = prepare_environment(
                fleet, repository, task.base, task.config, namespace=task.namespace, progress=progress
            )
            indexed.result()
        gate = Gate(
            repository,
            task.base,
            task.config,
            environment,
            cache=cache(task.namespace, "gate"),
            progress=progress,
        )
        return Project(repository, task.base, task.config, environment, gate, index)

    def _brief(self, task: Task, project: Project, stage: Progress, progress: Progress) -> Briefing:
        stage("Running the suite before any change")
        health = project.gate.health()
        if health.problem:
            raise JobError(health.problem)
        known = Episodes(self._database, task.namespace).all()
        episodes = recall(known, task.issue, task.repository.date(task.base))
        progress(f"{count(health.passed, 'test')} passed; {count(len(episodes), 'similar issue')} recalled")
        return Briefing(text=write_briefing(project, task.issue, health, episodes))

    def _budget(self, config: RepoConfig) -> Spend:
        allowed = self._settings.max_cost_usd
        return Spend(min(allowed, config.max_cost_usd or allowed), MAX_CALLS, self._settings.max_minutes * 60)

    def _model(self, cancellation: Cancellation) -> Claude:
        settings = self._settings
        assert settings.anthropic_api_key
        key = settings.anthropic_api_key.get_secret_value()
        return Claude(
            settings.model, self._tariff, cancellation, api_key=key, base_url=settings.anthropic_base_url
        )
