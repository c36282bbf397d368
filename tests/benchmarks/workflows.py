"""What each workflow costs before any real work, and how much of a long run is read from the cache.

`python -m tests.benchmarks.workflows`, and with `--demos` the demo of every workflow too.
The model is scripted, and tokens are the stand-in's count of four bytes each.
"""

import argparse
import inspect
import json
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from agents.briefing.briefing import relevant_files, write_briefing
from agents.issue import Issue
from agents.issue.discussion import Discussion
from agents.memory.recall import Recollection
from agents.workflows.fix import WORKFLOWS
from app.demo.fake_model.rules import cached_blocks, tokens
from app.demo.fake_model.script import answer, call
from app.demo.fake_model.server import ModelStandIn
from app.store.database import Database
from app.store.ledger import StoredLedger
from app.store.runs import new_run_id
from sandbox.backends.choose import choose_backend
from tests.agents import tiny
from tests.agents.rig import Rig, open_project
from tests.agents.tiny import OTHER, RIGHT, SOURCE, TESTS, WRONG, codes, says
from tests.builders import commit

CALLS = {"Planner": 12, "Tester": 9, "Coder": 8, "Debugger": 6, "Critic": 4, "Explainer": 1}
CACHE_TARGET = 0.9
WITHIN = 0.02
"""How far below the most that the rules allow the share may be, where that is under the target."""
USUAL_LINES = 85
"""About 735 tokens a call, which is the most that runs on real issues have averaged."""
ISSUE = Issue("double() does not double", "`double(3)` returns 3, and should return 6.")
WITH_READING = {**tiny.FILES, "reading.txt": inspect.getsource(argparse)}

_SOLUTION = call("submit_solution", title="Double", cause="A slip.", fix="Doubled.", files=[SOURCE, TESTS])
_PARTS = [{"files": [SOURCE], "task": "Double it."}, {"files": [OTHER], "task": "Check the name."}]
_UNCHANGED = says("submit_change", summary="Nothing to change.", files=[])
# Each role is right at once, and hands off in its first reply.
BRISK = {
    **tiny.LINES,
    "Author": [answer(tiny.EDIT_TESTS, tiny.EDIT_SOURCE, _SOLUTION)],
    "Previewer": says("submit_preview", problems=[], techniques=[]),
    "Reviewer": says("submit_comments", comments=[]),
    "Manager": says("submit_ruling", decision="approve", reason="Good."),
    "Optimizer": _UNCHANGED,
}
PARTICULAR = {
    "blueprint": {"Architect": says("submit_blueprints", blueprints=[{"steps": "Double it.", "score": 90}])},
    "swarm": {
        "Coder (2 of 3)": codes("n * 2"),
        "Coder (3 of 3)": codes("n + n"),
        "Critic (choosing)": says("submit_choice", candidate=1, reason="Plain."),
    },
    "squad": {"Architect": says("submit_division", parts=_PARTS), "Coder (2 of 2)": _UNCHANGED},
    "layers": {"Architect": says("submit_division", parts=_PARTS), "Coder (round 2)": _UNCHANGED},
    "adversarial": {"Adversary": says("submit_tests", summary="It held.", reproduced=False)},
    "competing": {"Coder (round 2)": codes("n * 2")},
    "rotation": {"Coder": codes(RIGHT, tool="submit_handover", note="Nothing is left.")},
}


def long_run(lines_each):
    """Forty calls. All but the hand-offs read another stretch of real source code."""
    last = {**tiny.LINES, "Coder": codes(WRONG)}
    starts = count(1, 50)

    def reads():
        start = next(starts)
        return answer(call("view", path="reading.txt", start=start, end=start + lines_each - 1))

    return {role: [*(reads() for _ in range(calls - 1)), *last[role]] for role, calls in CALLS.items()}


@contextmanager
def sample(backend, folder, files):
    commit(folder / "repo", files)
    with open_project(backend, folder, "workflows") as project, closing(Database(folder)) as database:
        yield project, database


def input_tokens(model):
    """All of them, and those that were read from the cache."""
    kinds = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    fresh, written, read = (sum(each.usage[kind] for each in model.exchanges) for kind in kinds)
    return fresh + written + read, read


def most_cacheable(model):
    """The tokens that would be read if every block were a breakpoint that never expired.

    By the rules, only a prefix that an earlier request began with can be read, so no client can do better.
    """
    seen = set()
    readable = 0
    for exchange in model.exchanges:
        prefix = ()
        for block in cached_blocks(exchange.request):
            prefix = (hash(prefix), json.dumps(block))
            if prefix in seen:
                readable += tokens(block)
            seen.add(prefix)
    return readable


def briefing(project):
    hits = relevant_files(project.index, project.base, ISSUE, Recollection())
    return write_briefing(project, ISSUE, project.gate.health(), Discussion(), Recollection(), hits)


def measure(project, database, workflow, lines, text):
    """With a cold cache."""
    with ModelStandIn(None) as model:
        ledger = StoredLedger(database, new_run_id())
        outcome = Rig(project, model, ledger, lines).run(workflow, briefing=text)
    assert outcome.state == "fixed" and not model.violations, outcome.reason
    return ledger.spent(), model, len(outcome.rounds)


def overheads(project, database):
    print("| Workflow | Calls | Input tokens | Not from the cache | Dollars | Times `solo` | Verdicts |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    rows = {
        name: measure(project, database, name, BRISK | PARTICULAR.get(name, {}), briefing(project))
        for name in WORKFLOWS
    }
    for name, (spent, model, verdicts) in sorted(rows.items(), key=lambda row: row[1][0].cost_usd):
        total, read = input_tokens(model)
        dollars = f"{spent.cost_usd:.3f} | {spent.cost_usd / rows['solo'][0].cost_usd:.1f}"
        print(f"| `{name}` | {spent.calls} | {total:,} | {total - read:,} | {dollars} | {verdicts} |")


def caching(project, database):
    print("\n| Lines in each result | Read from the cache | The most that the rules allow |\n|--:|--:|--:|")
    met = True
    for size in (30, USUAL_LINES, 300):
        _, model, _ = measure(project, database, "qa-first", long_run(size), briefing(project))
        total, read = input_tokens(model)
        most = most_cacheable(model) / total
        print(f"| {size} | {read / total:.1%} | {most:.1%} |", flush=True)
        met = met and read / total >= min(CACHE_TARGET, most - WITHIN)
    return met


def demo(workflow):
    command = [sys.executable, "-m", "app", "demo", "--workflow", workflow, "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    proven = (
        done.returncode == 0
        and "three times out of three" in json.loads(done.stdout)["pull_requests"][0]["body"]
    )
    print(f"demo {workflow}: {'a proven pull request' if proven else done.stderr[-2000:]}", flush=True)
    return proven


def main():
    with tempfile.TemporaryDirectory() as scratch:
        backend = choose_backend("bubblewrap", home=(folder := Path(scratch)))
        with sample(backend, folder / "brisk", tiny.FILES) as opened:
            overheads(*opened)
        with sample(backend, folder / "long", WITH_READING) as (project, database):
            met = caching(project, database)
    demos = [demo(workflow) for workflow in WORKFLOWS] if "--demos" in sys.argv else []
    return 0 if met and all(demos) else 1


if __name__ == "__main__":
    sys.exit(main())
