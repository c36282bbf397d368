"""Hands stored runs to DBOS, and tells running ones when they have been cancelled.

The receiver only writes to the store. That keeps its answer quick, and a crash between storing a run
and queueing it loses nothing.
"""

import threading
import time

import structlog
from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, SetWorkflowID

from app.durable import DurableRun
from app.heap import give_back_memory
from app.job import Job, Services
from app.store.runs import Runs

QUEUE = "runs"
WORKFLOW_VERSION = "1"
"""Pinned: by default DBOS hashes the source, and any edit would strand the runs in flight."""
_AHEAD = 10
"""Runs that wait in DBOS's queue. The rest wait in the store, so that a burst costs one write each."""
_LOOK_INTERVAL = 0.05

log = structlog.get_logger()


class Worker:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._runs = Runs(services.database)
        self._jobs: dict[str, Job] = {}
        self._news = threading.Event()

    def start(self) -> None:
        """Resumes the runs that an earlier process left unfinished. Runs until the process ends."""
        config: DBOSConfig = {
            "name": "agent-fix",
            "system_database_url": self._services.database.url.render_as_string(hide_password=False),
            "application_version": WORKFLOW_VERSION,
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
        }
        DBOS(config=config)

        @DBOS.workflow(name="fix_issue")
        def fix_issue(run_id: str) -> None:
            self._work(run_id)

        self._workflow = fix_issue
        DBOS.launch()
        DBOS.register_queue(QUEUE, worker_concurrency=self._services.settings.concurrency)
        threading.Thread(target=self._watch, name="dispatcher", daemon=True).start()

    def wake(self) -> None:
        """Say that the store has changed."""
        self._news.set()

    def _work(self, run_id: str) -> None:
        job = self._jobs[run_id] = Job(self._services, run_id)
        try:
            if job.withdrawal():
                job.cancellation.cancel()
            DurableRun(job, self._services.solver.failure).run()
        finally:
            del self._jobs[run_id]
            DBOS.wake_queue(QUEUE)
            self.wake()
            if not self._jobs:
                give_back_memory()

    def _watch(self) -> None:
        while True:
            self._news.wait(1)
            self._news.clear()
            try:
                self._cancel()
                self._dispatch()
            except Exception:
                log.exception("Could not look for work; trying again")
            time.sleep(_LOOK_INTERVAL)

    def _cancel(self) -> None:
        jobs = dict(self._jobs)
        for run_id in self._runs.cancelled(jobs.keys()):
            jobs[run_id].cancellation.cancel()

    def _dispatch(self) -> None:
        if not (waiting := self._runs.undispatched(self._services.settings.concurrency + _AHEAD)):
            return
        for run_id in waiting:
            # DBOS runs an id once, however often it is enqueued.
            with SetWorkflowID(run_id):
                DBOS.enqueue_workflow(QUEUE, self._workflow, run_id)
        self._runs.mark_dispatched(waiting)
        DBOS.wake_queue(QUEUE)
