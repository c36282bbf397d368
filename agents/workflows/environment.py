"""When rules cannot make the base's tests run, the Environment role changes the recipe, a few times at most.

The role is not shown the issue: what it hands back is cached for the repository's later runs.
"""

from dataclasses import dataclass
from functools import cache, partial

from agents.llm.model import ModelError
from agents.loop.tools import ToolError
from agents.outcome import Stop
from agents.roles.environment import ENVIRONMENT, Repair
from agents.roles.prompts import render
from agents.team.consulting import Consulting, Prompt
from agents.team.turn import ACCEPTED, round_label
from sandbox.common.errors import SetupError
from sandbox.common.record import Record
from sandbox.common.text import printable
from sandbox.environment.changes import Changes
from sandbox.ladder import TRIES, Ladder, Trial


class _Result(Record):
    """What came of a repair. It is recorded for its time, which counts against the run's budget."""

    problem: str | None


@dataclass(frozen=True)
class EnvironmentRepair:
    ladder: Ladder
    consulting: Consulting

    def ready(self, may_ask: bool) -> Trial:
        """A healthy trial: by the rules if they suffice, and else by the role. Raises `JobError`."""
        trial = self.ladder.climb()
        if not trial.problem:
            return trial
        log = ""
        try:
            trial.ready()
        except SetupError as error:
            # A mistake in the settings is a `ConfigError`, which only a maintainer can mend.
            log = error.log
        problem = trial.problem
        if may_ask and self.consulting.cast.has(ENVIRONMENT):
            try:
                return self.mend(trial)
            except (Stop, ModelError) as error:
                if isinstance(error, ModelError) and error.transient:
                    raise
                problem += f"\n\nA model could not repair that either. {error}"
        raise SetupError(problem, log)

    def mend(self, broken: Trial) -> Trial:
        """A healthy trial. Raises `Stop` if the role gives up, or runs out of tries or budget."""
        tried: list[tuple[Repair, Trial]] = []
        for number in range(1, TRIES + 1):
            repair = self._ask(number, broken, tried)
            if not repair.solved:
                raise Stop("not_fixed", repair.summary)
            self.consulting.progress(f"Environment: {printable(repair.summary)}")
            trial = self._try(number, repair.changes)
            if not trial.problem:
                return trial
            tried.append((repair, trial))
        raise Stop("not_fixed", f"None of {TRIES} tries was enough. After the last: {trial.problem}")

    def _try(self, number: int, changes: Changes) -> Trial:
        """A resumed run builds its tries again, mostly from caches, and is charged for them once."""
        self.consulting.stage("Setting up the environment with those changes")
        attempt = cache(partial(self.ladder.attempt, changes))
        self.consulting.journal.step(f"repair/{number}", _Result, lambda: _Result(problem=attempt().problem))
        return attempt()

    def _ask(self, number: int, broken: Trial, tried: list[tuple[Repair, Trial]]) -> Repair:
        def check(repair: Repair) -> str:
            earlier = [Changes(), *(each.changes for each, _ in tried)]
            if repair.solved and repair.changes in earlier:
                raise ToolError(
                    "That recipe has been tried. Change something, or submit with `solved` false."
                )
            return ACCEPTED

        briefing = render("environment_briefing", broken=broken)
        task = render("environment", round=round_label(number), tried=tried, left=TRIES - number)
        prompt = Prompt("environment_system", briefing, task)
        return self.consulting.turn(
            ENVIRONMENT, ENVIRONMENT.step(number), number, prompt, self.ladder.open, check
        )
