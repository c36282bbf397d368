"""Recorded steps and the budget they count against: why a restarted run pays for nothing twice.

Steps are found by name, not by position, so conversations do not disturb each other's replay.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from pydantic import BaseModel

from agents.cancellation import Cancellation
from agents.model import Model, Reply, Request
from agents.outcome import Stop

R = TypeVar("R", bound=BaseModel)


@dataclass(frozen=True)
class Spend:
    cost_usd: float = 0
    calls: int = 0
    seconds: float = 0
    """Time spent working. Time in the queue, or with the server down, is not counted."""


class Ledger(Protocol):
    """Where one run's steps are kept."""

    def read(self, name: str) -> str | None: ...

    def write(self, name: str, value: str, spend: Spend) -> None: ...

    def spent(self) -> Spend: ...

    def shared_cap(self) -> str | None:
        """A sentence on the cap that this run shares with others, once that has been reached."""


class Journal:
    def __init__(self, ledger: Ledger, budget: Spend, cancellation: Cancellation) -> None:
        self._ledger = ledger
        self._budget = budget
        self._cancellation = cancellation

    def recall(self, name: str, kind: type[R]) -> R | None:
        value = self._ledger.read(name)
        return None if value is None else kind.model_validate_json(value)

    def keep(self, name: str, value: BaseModel) -> None:
        """Record the result of other steps, which costs nothing more."""
        self._ledger.write(name, value.model_dump_json(), Spend())

    def step(self, name: str, kind: type[R], work: Callable[[], R]) -> R:
        """The recorded result if there is one; otherwise do the work and record it."""
        self._cancellation.check()
        if (recorded := self.recall(name, kind)) is not None:
            return recorded
        started = time.monotonic()
        value = work()
        # What a killed sandbox made of the work is not its result.
        self._cancellation.check()
        cost, calls = (value.cost_usd, 1) if isinstance(value, Reply) else (0, 0)
        self._ledger.write(name, value.model_dump_json(), Spend(cost, calls, time.monotonic() - started))
        return value

    def ask(self, name: str, model: Model, request: Request) -> Reply:
        def call() -> Reply:
            if limit := exceeded(self._ledger.spent(), self._budget):
                raise Stop("over_budget", f"The run reached its limit of {limit}.")
            if cap := self._ledger.shared_cap():
                raise Stop("over_budget", cap)
            return model.reply(request)

        return self.step(name, Reply, call)


def exceeded(spent: Spend, budget: Spend) -> str | None:
    if spent.cost_usd >= budget.cost_usd:
        return f"${budget.cost_usd:g}"
    if spent.calls >= budget.calls:
        return f"{budget.calls} model calls"
    if spent.seconds >= budget.seconds:
        return f"{budget.seconds / 60:g} minutes"
    return None
