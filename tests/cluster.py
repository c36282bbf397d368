"""A receiver and any number of real workers, each with a home of its own, on one PostgreSQL database."""

import os
import time
from contextlib import closing

from app.standins.deployment import Server, deploy
from app.standins.github import GitHubStandIn
from app.standins.model import ModelStandIn
from app.store.claims import Claims
from app.store.database import Database
from app.store.runs import Runs
from app.store.schema import ACTIVE
from tests import tiny

NO_CAPS = dict.fromkeys(
    ("AGENT_FIX_MAX_DAILY_USD", "AGENT_FIX_MAX_REPOSITORY_DAILY_USD", "AGENT_FIX_MAX_OPEN_PULL_REQUESTS"),
    "100000",
)


def until(condition, seconds=300, every=0.1):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s."
        time.sleep(every)
    return value


class Cluster:
    def __init__(self, stack, folder, database_url, *, repositories=1, sandbox="bubblewrap", **settings):
        self.folder, self._stack = folder, stack
        self.github = stack.enter_context(GitHubStandIn(folder / "github"))
        self.model = stack.enter_context(ModelStandIn(tiny.script()))
        source = tiny.create_project(folder / "source")
        self.repos = [self.github.add_repository(f"acme/shop-{n}", source) for n in range(repositories)]
        self._settings = {
            **NO_CAPS,
            **{
                name: os.environ.get(name, "")
                for name in ("AGENT_FIX_SANDBOX_IMAGE", "AGENT_FIX_SETUP_NETWORK")
            },
            "AGENT_FIX_SANDBOX": sandbox,
            "AGENT_FIX_DATABASE_URL": database_url,
            "AGENT_FIX_CONCURRENCY": "1",
            **settings,
        }
        receiving = {**self._settings, "AGENT_FIX_CONCURRENCY": "0"}
        self.receiver = stack.enter_context(deploy(folder, self.github, self.model, receiving))
        self.database = stack.enter_context(closing(Database(folder, database_url)))
        self.workers = []

    def add_workers(self, count, **settings):
        """They start side by side."""
        for _ in range(count):
            home = {"AGENT_FIX_HOME": str(self.folder / f"worker-{len(self.workers)}")}
            environ = {**self.receiver.environ, **self._settings, **home, **settings}
            self.workers.append(Server(self.folder, environ, arguments=["worker"]))
            self.workers[-1].launch()
            self._stack.callback(self.workers[-1].kill)
        for worker in self.workers[-count:]:
            worker.wait_for("Working")
        return self.workers[-count:]

    def label(self, repo=None, body=""):
        """Open an issue, and return its number once the receiver has accepted the label."""
        repo = repo or self.repos[0]
        number = repo.open_issue(tiny.TITLE, body)
        delivery = repo.label(number)
        until(lambda: delivery.send(self.receiver.webhook_url) == 202, every=0.5)
        return number

    def runs(self):
        """Oldest first."""
        return Runs(self.database).all()[::-1]

    def is_done(self):
        return not (any(run.state in ACTIVE for run in self.runs()) or Claims(self.database).namespaces())

    def logged(self, event):
        return [entry for worker in self.workers for entry in worker.log if entry["event"] == event]
