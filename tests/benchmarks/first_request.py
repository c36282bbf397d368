"""From a delivery to the first model request, on a real server with warm caches.

    python -m tests.benchmarks.first_request REPOSITORY

The repository gets a commit that cuts its set-up to pytest and its suite to one test. Both are cached after
the first run, so that only shortens the wait for the measurement. It exits with 1 if a target is missed.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from app.demo.deployment import deploy
from app.demo.fake_github.server import GitHubStandIn
from app.demo.fake_model.script import answer, call
from app.demo.fake_model.server import ModelStandIn
from app.settings import load_settings
from app.store.repositories import namespace_of
from app.wiring import fetch_embeddings, open_backend
from app.worker.memory import TRIM_INTERVAL
from sandbox.config import CONFIG_PATH
from sandbox.git.command import git
from sandbox.git.repository import Repository
from tests.app.conftest import World, sandbox_settings
from tests.benchmarks.deliveries import MAX_IDLE_MB, megabytes
from tests.benchmarks.index import Cost, messages
from tests.builders import commit

MAX_SECONDS = 1
RUNS = 5
ONE_TEST = {
    CONFIG_PATH: (
        '[environment]\nsetup = ["pip install pytest"]\n'
        '[tests]\ncommand = "python -m pytest"\npaths = ["one/test_one.py"]\n'
    ),
    "one/pytest.ini": "",
    "one/test_one.py": "def test_one():\n    pass\n",
}


def cpu_seconds(process):
    """Its own, and that of the children that have ended."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def first_request(world, title, body):
    def now():
        return time.perf_counter(), cpu_seconds(world.server.process)

    def planner(_):
        asked.append(now())
        return answer(call("submit_plan", decision="ask", cause="Which version?"))

    asked, world.model.script = [], planner
    delivery, sent = world.repo.label(world.repo.open_issue(title, body)), now()
    world.send(delivery)
    ending = world.next_ending()
    assert ending["state"] == "needs_info", ending
    return Cost(asked[0][0] - sent[0], asked[0][1] - sent[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repository", type=Path)
    source = parser.parse_args().repository.absolute()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = load_settings().model_copy(update={"home": folder / "home"})
        backend, embeddings = open_backend(settings), fetch_embeddings(settings, print)
        git(folder, "clone", "--quiet", "--shared", str(source), "source")
        head = commit(folder / "source", ONE_TEST)
        with Repository.borrow(folder / "source") as repository:
            issues = messages(repository, head)[: RUNS + 1]
        github = stack.enter_context(GitHubStandIn(folder / "github"))
        model = stack.enter_context(ModelStandIn(None))
        repo = github.add_repository("bench/repository", folder / "source")
        stack.callback(backend.remove_snapshots, f"{namespace_of(repo.id)}-")
        chosen = sandbox_settings(backend) | {"AGENT_FIX_EMBEDDINGS": str(embeddings.folder or "off")}
        world = World(github, model, stack.enter_context(deploy(folder, github, model, chosen)), repo)

        world.send(repo.installed())
        world.server.wait_for("Chore done", nth=2)
        cold, *warm = (first_request(world, title, body) for title, body in issues)
        time.sleep(TRIM_INTERVAL + 3)
        idle = megabytes(world.server.process)
        notes = {entry["detail"] for entry in world.server.log if "lexical" in entry.get("detail", "")}

    median = Cost(statistics.median(c.wall for c in warm), statistics.median(c.cpu for c in warm))
    print(f"Delivery to first model request, on {backend.name}", *notes, sep="\n")
    for name, cost in (
        ("with set-up", cold),
        ("warm, median", median),
        ("warm, slowest", max(warm, key=lambda c: c.wall)),
    ):
        print(f"  {name:<20}{cost}")
    met = median.wall < MAX_SECONDS and idle < MAX_IDLE_MB
    print(f"Idle server afterwards: {idle:.0f} MB")
    print(f"Target (warm < {MAX_SECONDS} s, idle < {MAX_IDLE_MB} MB): {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
