import json

from app.demo.fake_model.script import Script, answer, call
from app.demo.fake_model.server import ModelStandIn
from sandbox.config import CONFIG_PATH, parse_config
from tests.app.conftest import agent_fix, clean_environ
from tests.builders import commit
from tests.conftest import need
from tests.sandbox.suite.samples import SAMPLES


def test_init_finds_the_projects_writes_their_settings_and_then_tries_yours(tmp_path):
    need("npm")
    repo, environ = tmp_path / "repo", clean_environ(tmp_path / "home")
    files = {
        f"{folder}/{path}": text for folder in ("a b", "web") for path, text in SAMPLES["node"].files.items()
    }
    commit(repo, {**files, "docs/package.json": "{}"})

    first = agent_fix("init", "--json", cwd=repo / "web", env=environ)
    said, file = json.loads(first.stdout), repo / CONFIG_PATH
    assert (first.returncode, said["healthy"], said["passed"]) == (0, True, 2)
    written = parse_config(file.read_bytes()).targets
    assert {each.folder: each.runner for each in written} == said["runners"] == {"a b": "node", "web": "node"}

    mine = '[[targets]]\nfolder = "web"\nrunner = "node"\ncommand = "absent"\n'
    file.write_text(mine)
    second = agent_fix("init", cwd=repo, env=environ)
    assert (second.returncode, file.read_text()) == (1, mine)
    assert "absent: command not found" in second.stdout


def test_a_small_suite_that_only_fails_is_not_called_healthy(tmp_path):
    need("npm")
    commit(tmp_path / "repo", {"package.json": "{}", "a.test.js": "require('absent');"})
    done = agent_fix("init", cwd=tmp_path / "repo", env=clean_environ(tmp_path / "home"))
    assert (done.returncode, "No test passes" in done.stdout) == (1, True)


def test_repair_is_asked_for_a_small_suite_that_fails_for_no_known_reason(tmp_path):
    need("npm")
    test = "require('node:test')('mode', () => { if (!process.env.MODE) throw new Error('Wrong mode.'); });"
    commit(tmp_path / "repo", {"package.json": "{}", "a.test.js": test})
    repair = call("submit_repair", summary="A mode.", solved=True, changes={"env": {"MODE": "on"}})
    with ModelStandIn(Script({"Environment": [answer(repair)]})) as model:
        keys = {"ANTHROPIC_API_KEY": model.api_key, "ANTHROPIC_BASE_URL": model.url}
        environ = clean_environ(tmp_path / "home", **keys)
        plain = agent_fix("init", "--json", cwd=tmp_path / "repo", env=environ)
        assert (plain.returncode, "Wrong mode." in plain.stdout, model.exchanges) == (1, True, [])
        done = agent_fix("init", "--repair", cwd=tmp_path / "repo", env=environ)
    assert (done.returncode, 'MODE = "on"' in done.stdout) == (0, True), done.stdout + done.stderr
    assert "Node.js" in json.dumps(model.exchanges[0].request["messages"])
