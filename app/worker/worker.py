"""A worker: its parts, and the threads that keep them going."""

import faulthandler
import os
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import sqlalchemy as sa
import structlog

from app.github.identity import check_identity
from app.runs.models import check_model_settings
from app.settings import Settings
from app.store.claims import Workers
from app.store.database import Database
from app.wiring import open_backend
from app.worker.cleanup import EXPIRY_INTERVAL, Cleanup
from app.worker.dispatcher import Dispatcher
from app.worker.heartbeat import Heartbeat
from app.worker.memory import TRIM_INTERVAL, give_back_memory, use_one_heap
from app.worker.scratch import Scratch
from sandbox.common.errors import JobError

if TYPE_CHECKING:
    from app.github.client import Repositories
    from app.worker.handlers import Handlers

log = structlog.get_logger()


class Worker:
    def __init__(
        self, settings: Settings, database: Database, *, poll: bool = False, job: "Repositories | None" = None
    ) -> None:
        """`poll` has it ask GitHub for news, in place of deliveries.

        `job` is GitHub as a job in Actions sees it. The worker then needs no App, and looks for no news.
        """
        # A worker that is set up wrongly must end before it takes any work.
        if not job:
            assert settings.app_id
            check_identity(settings.app_id, settings.private_key(), settings.github_api_url)
        check_model_settings(settings)
        self._settings = settings
        self._poll = poll
        self._job = job
        self._database = database.patient()
        backend = open_backend(settings)
        if backend.unenforced:
            log.warning(
                "This host cannot enforce every sandbox limit", unenforced=", ".join(backend.unenforced)
            )
        log.info("Sandbox chosen", sandbox=backend.name)
        self._backend = backend
        self._loading = threading.Lock()
        self._loaded: Handlers | None = None
        self._scratch = Scratch(settings.home)
        self._workers = Workers(database)
        self._heartbeat = Heartbeat(self._workers, self._scratch, settings.worker_timeout_seconds)
        self._dispatcher = Dispatcher(settings, database, self._scratch, lambda: self._handlers().services)
        self._engine = self._dispatcher.engine
        self._cleanup = Cleanup(settings, self._database, backend, self._scratch, self._engine)
        self._gone = False
        self.id = self._scratch.worker

    def start(self) -> None:
        use_one_heap()
        tempfile.tempdir = str(self._scratch.folder)
        self._repeat("heartbeat", self._beat, partial(time.sleep, self._heartbeat.interval))
        self._engine.launch({"requests": self._vet, "chores": self._do_chore}, self._redeliver)
        self._repeat("dispatcher", self._dispatcher.dispatch, self._dispatcher.wait_for_news)
        self._repeat("recovery", self._recover, partial(time.sleep, self._heartbeat.interval))
        self._repeat("sweep", self._cleanup.sweep, partial(time.sleep, self._settings.worker_timeout_seconds))
        self._repeat("expiry", self._cleanup.expire, partial(time.sleep, EXPIRY_INTERVAL))
        log.info("Working", worker=self.id)
        self._repeat("memory", give_back_memory, partial(time.sleep, TRIM_INTERVAL))
        if self._poll:
            self._repeat(
                "polling", lambda: self._handlers().poll(), partial(time.sleep, self._settings.poll_seconds)
            )
        else:
            threading.Thread(target=partial(self._redeliver, starting=True), daemon=True).start()

    def wake(self) -> None:
        """Say that the store has changed."""
        self._dispatcher.wake()

    def drain(self) -> None:
        self._dispatcher.drain()

    def is_idle(self) -> bool:
        return self._dispatcher.is_idle()

    def leave(self) -> None:
        """Give up what is left at once. The process must end after this."""
        self._gone = True
        self._dispatcher.stop()
        try:
            self._workers.leave(self.id)
        except (sa.exc.DBAPIError, JobError) as error:
            log.warning("The other workers could not be told", error=str(error))
        else:
            self._scratch.vacate()

    def _beat(self) -> None:
        self._heartbeat.beat()
        self._dispatcher.wake()
        if self._dispatcher.has_stalled(self._heartbeat.interval):
            # A heartbeat would keep its runs from the other workers for ever.
            log.error("The worker has stalled, and ends so that its runs can be resumed")
            faulthandler.dump_traceback()
            os._exit(2)

    def _recover(self) -> None:
        self._engine.recover_tasks(self._workers.ids, self._settings.stall_seconds)

    def _handlers(self) -> "Handlers":
        with self._loading:
            if not self._loaded:
                from app.worker.handlers import Handlers

                self._loaded = Handlers(self._settings, self._database, self._backend, self._job)
            return self._loaded

    def _vet(self, payload: str) -> None:
        self._handlers().vet(payload)
        self._dispatcher.wake()

    def _do_chore(self, payload: str) -> None:
        self._handlers().do_chore(payload)

    def _redeliver(self, *, starting: bool = False) -> None:
        if not (self._poll or self._job):
            self._handlers().redeliver(starting=starting)

    def _repeat(self, name: str, work: Callable[[], None], wait: Callable[[], None]) -> None:
        """For what concerns this process alone, which DBOS's timers cannot be aimed at."""

        def loop() -> None:
            last_complaint = None
            while not self._gone:
                complaint = _try(name, work)
                if complaint and complaint != last_complaint:
                    log.warning("A task is held up", task=name, error=complaint)
                last_complaint = complaint
                wait()

        threading.Thread(target=loop, name=name, daemon=True).start()


def _try(name: str, work: Callable[[], None]) -> str | None:
    """Returns the outage that kept the work from being done, if any."""
    try:
        work()
    except (sa.exc.OperationalError, JobError) as error:
        return str(getattr(error, "orig", error))
    except Exception:
        log.exception("A task failed; trying again", task=name)
    return None
