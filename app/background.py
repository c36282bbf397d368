"""What every worker does besides runs. Each task is claimed in the store, so any number may run this."""

from collections.abc import Callable

from app.job import Services
from app.memory.upkeep import Upkeep
from app.store.runs import Runs
from sandbox.backends.interface import Backend


def start_background(services: Services, backend: Backend, wake: Callable[[], None]) -> None:
    """Works until the process ends. `wake` is called when a run has been queued."""
    Upkeep(services.settings, services.database, services.github, backend).start(Runs(services.database).busy)
