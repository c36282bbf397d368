import json

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from tests.builders import commit


@pytest.fixture
def memory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commit(tmp_path / "shop", {"cart.py": "twice\n"})
    commit(tmp_path / "shop", {"cart.py": "once\n"}, "Fix the discount being applied twice")
    commit(tmp_path / "shop", {"mail.py": "send\n"}, "Fix the sender")
    env = {
        "AGENT_FIX_HOME": str(tmp_path / "home"),
        "AGENT_FIX_EMBEDDINGS": "off",
        "AGENT_FIX_DATABASE_URL": "",
    }
    return lambda *args: CliRunner().invoke(cli, ["memory", *args], env=env)


def test_list_search_and_forget(memory):
    assert "Nothing is remembered" in memory("list").stdout
    assert "merged    Fix the sender" in memory("list", "--repo", "shop").stdout
    searched = memory("search", "discount applied twice", "--json")
    (found,) = json.loads(searched.stdout)
    assert (found["files"], found["fate"]) == (["cart.py"], "merged")
    assert "lexical only: embeddings are turned off" in searched.stderr

    assert memory("forget", found["id"]).exit_code == 0

    left = json.loads(memory("list", "--repo", "shop", "--json").stdout)
    assert [episode["title"] for episode in left] == ["Fix the sender"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["forget", "pull-1"], "No episode has the id 'pull-1'"),
        (["list", "--repo", "acme/shop"], "neither a folder nor"),
        (["search", " "], "The query is empty"),
    ],
)
def test_bad_input_names_its_cause(memory, args, cause):
    done = memory(*args, "--json")
    assert (done.exit_code, cause in json.loads(done.stdout)["reason"]) == (2, True)
