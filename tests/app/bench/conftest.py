import json

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.settings import VARIABLES


@pytest.fixture(scope="session")
def bench_home(tmp_path_factory):
    """Shared, so that each environment is built once."""
    return tmp_path_factory.mktemp("bench-home")


@pytest.fixture
def bench(bench_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own = {
        "AGENT_FIX_HOME": str(bench_home),
        "AGENT_FIX_SANDBOX": "bubblewrap",
        "AGENT_FIX_EMBEDDINGS": "off",
    }

    def bench(*args, **settings):
        env = dict.fromkeys(VARIABLES) | own | settings
        return CliRunner().invoke(cli, ["bench", *map(str, args)], env=env)

    return bench


@pytest.fixture
def run(bench, tmp_path):
    """`bench run --json` on these rows."""

    def run(rows, *flags, out="out", **settings):
        (tmp_path / "tasks.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        done = bench("run", "--dataset", "tasks.jsonl", "--out", out, "--json", *flags, **settings)
        return done.exit_code, json.loads(done.stdout)

    return run


def reasons(report):
    """Why each task that is not resolved failed."""
    return {task["id"]: task["reason"] for task in report["tasks"] if not task["resolved"]}


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def account(model):
    return {"ANTHROPIC_API_KEY": model.api_key, "ANTHROPIC_BASE_URL": model.url}
