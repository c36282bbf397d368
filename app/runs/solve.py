"""From a commit and an issue to an outcome: all that `run` and `serve` have in common."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from dataclasses import replace

from agents.briefing.briefing import relevant_files, write_briefing
from agents.briefing.handouts import Handout, attached_files, earlier_patches, whole_specification
from agents.cancellation import Cancellation
from agents.issue.discussion import Discussion
from agents.loop.journal import Budget, Journal
from agents.memory.episode import MAX_TEXT, Episode, files_and_tests, pull_id, source_first
from agents.memory.recall import Recall, Recollection
from agents.outcome import Fix, Outcome, Precedent, Stop
from agents.project import Project
from agents.search.index import Index
from agents.search.results import Hit
from agents.team.cast import Cast
from agents.team.consulting import Consulting
from agents.team.team import Team
from agents.workflows.building.rubric import specification
from agents.workflows.environment import EnvironmentRepair
from agents.workflows.fix import conduct, find_workflow
from agents.workflows.merge import Recheck
from app.github.records import PullRequest
from app.runs.building import as_build, scaffold_of_follow_up, settle_rubric
from app.runs.models import Models, check_model_settings
from app.runs.task import Task
from app.settings import Settings
from app.store.database import Database
from app.store.episodes import Episodes
from app.store.ledger import StoredLedger
from app.store.runs import new_run_id
from app.wiring import open_embeddings
from sandbox.application.scaffold import Scaffold
from sandbox.backends.interface import Backend, Fleet
from sandbox.common.record import Record
from sandbox.common.text import Progress, clip, count
from sandbox.config import CONFIG_PATH, RepoConfig
from sandbox.ladder import Ladder, Trial

MAX_CALLS = 400


class Background(Record):
    """What is known of the issue besides its text. Recorded, since both parts change as time passes."""

    discussion: Discussion
    recalled: Recollection

    def precedents(self) -> list[Precedent]:
        episodes = (match.episode for match in self.recalled.matches)
        return [Precedent(title=e.title, fate=e.fate, link=e.url or e.commit) for e in episodes]


class Briefing(Record):
    """Recorded, because a resumed run must show the model the same bytes."""

    text: str


class Solver:
    def __init__(self, settings: Settings, database: Database, backend: Backend) -> None:
        self._settings = settings
        self._database = database
        self._backend = backend
        self._models = Models(settings)

    def solve(self, task: Task, cancellation: Cancellation, stage: Progress, progress: Progress) -> Outcome:
        """Safe to call again after a crash or a `JobError`: it goes on from the last recorded step."""
        find_workflow(task.config.workflow)
        ledger = task.ledger or StoredLedger(self._database, task.run_id)
        journal = Journal(ledger, _budget(self._settings, task.config.max_cost_usd), cancellation)
        with (
            closing(self._backend.fleet(task.run_id)) as fleet,
            self._models.open(cancellation) as (model, by_role),
        ):
            cancellation.on_cancel(fleet.close)
            consulting = Consulting(Cast(model, by_role, self._switched_off(task)), journal, stage, progress)
            if not task.builds:
                return self._work(task, scaffold_of_follow_up(task), fleet, consulting)
            try:
                rubric = settle_rubric(task, self._gather(task, journal).discussion, fleet, consulting)
            except Stop as stop:
                return Outcome(state=stop.state, reason=str(stop))
            if task.needs_approval:
                return Outcome(state="needs_info", reason="The rubric waits for a maintainer.", rubric=rubric)
            return self._work(*as_build(task, rubric), fleet, consulting)

    def remember(self, task: Task, fix: Fix, pull: PullRequest | None = None) -> None:
        repository = task.repository
        tree = repository.apply(task.base, fix.patch)
        files, tests = files_and_tests(change.path for change in repository.changes(task.base, tree))
        episode = Episode(
            id=pull_id(pull.number) if pull else f"run-{task.run_id}",
            fate="proposed",
            as_of=repository.date(task.base),
            title=task.issue.title,
            body=clip(task.issue.body, MAX_TEXT),
            issue=task.issue.number,
            cause=clip(fix.explanation.cause, MAX_TEXT),
            files=files,
            tests=tests,
            diff=source_first(repository.readable_diff(task.base, tree)),
            pull_request=pull.number if pull else None,
            url=pull.url if pull else None,
        )
        Episodes(self._database, task.namespace).add([episode])

    def _work(self, task: Task, scaffold: Scaffold | None, fleet: Fleet, consulting: Consulting) -> Outcome:
        journal = consulting.journal
        progress = consulting.progress
        config = scaffold.config if scaffold else task.config
        index = Index(task.repository, self._settings.cache(task.namespace, "index"))
        with ThreadPoolExecutor(2) as pool:
            gathering = pool.submit(copy_context().run, self._gather, task, journal)
            searching = pool.submit(self._search, task, index, gathering)
            consulting.stage("Preparing the environment")
            ladder = self._ladder(task, scaffold.commit if scaffold else task.base, config, fleet, progress)
            trial = EnvironmentRepair(ladder, consulting).ready(
                may_ask=not isinstance(task.follow_up, Recheck)
            )
        background = gathering.result()
        gate, environment = trial.ready()
        project = Project(task.repository, task.base, config, environment, gate, index)
        hits = searching.result()
        briefing = journal.step(
            "briefing", Briefing, lambda: self._brief(task, project, background, hits, progress)
        )
        team = Team(
            project,
            briefing.text,
            consulting.cast,
            journal,
            consulting.stage,
            progress,
            background.discussion.screenshots,
            {handout.path: handout.content for handout in _handouts(task, background.discussion)},
            self._settings.max_parallel_agents,
            task.steering,
            task.needs_approval,
            task.earlier.plan if task.earlier and task.is_approved else None,
        )
        try:
            if task.follow_up:
                outcome = task.follow_up(team)
            else:
                outcome = conduct(find_workflow(config.workflow), team, task.issue, task.claim)
        except Stop as stop:
            outcome = team.ending(stop)
        settings = trial.settings if trial.repaired else ""
        fix = outcome.fix
        if fix:
            precedents = fix.precedents if task.follow_up else background.precedents()
            fix = fix.model_copy(update={"precedents": precedents, "settings": settings})
        return outcome.model_copy(update={"fix": fix, "settings": settings, "heeded": team.heeded})

    def _switched_off(self, task: Task) -> frozenset[str]:
        """An ablation measures a workflow. A follow-up needs all its roles."""
        without = frozenset(self._settings.without)
        return without & {"index", "environment"} if task.follow_up or task.builds else without

    def _ladder(self, task: Task, base: str, config: RepoConfig, fleet: Fleet, progress: Progress) -> Ladder:
        cache = self._settings.cache(task.namespace, "gate")
        return Ladder(
            fleet,
            task.repository,
            base,
            config,
            origin=task.base,
            namespace=task.snapshots or task.namespace,
            cache=cache,
            progress=progress,
        )

    def _search(self, task: Task, index: Index, gathering: Future[Background]) -> list[Hit]:
        if "index" in self._settings.without:
            return []
        index.refresh(task.base)
        return relevant_files(index, task.base, task.issue, gathering.result().recalled)

    def _gather(self, task: Task, journal: Journal) -> Background:
        if recorded := journal.recall("background", Background):
            return recorded
        task.learn()
        recalled = self._recall(task)
        discussion = task.discussion()
        if self._settings.checked_provider().is_local:
            # Most local models refuse a request with an image.
            discussion = discussion.model_copy(update={"screenshots": []})
        background = Background(recalled=recalled, discussion=discussion)
        journal.keep("background", background)
        return background

    def _recall(self, task: Task) -> Recollection:
        if "memory" in self._settings.without:
            return Recollection()
        recall = Recall(
            Episodes(self._database, task.namespace), open_embeddings(self._settings).similarities
        )
        return recall.at(task.repository, task.base, task.issue)

    def _brief(
        self, task: Task, project: Project, background: Background, hits: list[Hit], progress: Progress
    ) -> Briefing:
        health = project.gate.health()
        discussion = background.discussion
        recalled = background.recalled
        progress(
            f"{count(health.passed, 'test')} passed; {count(len(recalled.matches), 'similar issue')} recalled"
        )
        if recalled.lexical_only:
            progress(f"Recall was lexical only: {recalled.lexical_only}")
        text = write_briefing(project, task.issue, health, discussion, recalled, hits, task.earlier)
        return Briefing(text=f"{text}\n\n{task.addendum}".strip())


def repair_environment(
    ladder: Ladder, trial: Trial, settings: Settings, database: Database, progress: Progress
) -> Trial:
    """For `init --repair`: a healthy trial, or else the given one. Raises `ConfigError` and `ModelError`."""
    check_model_settings(settings)
    cancellation = Cancellation()
    journal = Journal(StoredLedger(database, new_run_id()), _budget(settings, None), cancellation)
    with Models(settings).open(cancellation) as (model, by_role):
        try:
            consulting = Consulting(Cast(model, by_role), journal, progress, progress)
            return EnvironmentRepair(ladder, consulting).mend(trial)
        except Stop as stop:
            progress(f"The model could not repair it. {stop}")
            return trial


def _handouts(task: Task, discussion: Discussion) -> list[Handout]:
    given = [whole_specification(specification(task.issue, discussion))] if task.builds else []
    return [*given, *attached_files(discussion), *earlier_patches(task.earlier)]


def _budget(settings: Settings, repository_cap: float | None) -> Budget:
    budget = Budget(settings.max_cost_usd, MAX_CALLS, settings.max_minutes * 60)
    if repository_cap and repository_cap < budget.cost_usd:
        return replace(budget, cost_usd=repository_cap, cost_set_by=f"`max_cost_usd` in `{CONFIG_PATH}` sets")
    return budget
