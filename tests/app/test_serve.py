"""A real `serve` process, from signed delivery to pull request."""

import io
import subprocess
import sys

from PIL import Image

from app.demo.fake_model.script import Script, answer, call
from app.demo.story import fix as story
from sandbox.git.command import git
from tests.app.conftest import open_world
from tests.builders import commit
from tests.scripts import coder, said_to, script, speakers


def test_a_label_becomes_a_pull_request_whose_tests_pass(stack, tmp_path, any_backend):
    """test_crashes.py takes the same road on Docker."""
    world = open_world(stack, tmp_path, any_backend, default_branch="release/trunk")
    world.model.script = Script(story.LINES)
    number = world.repo.open_issue(story.TITLE, story.BODY)
    labelled = world.repo.label(number, name="Agent-Fix")
    for delivery in (labelled, labelled, world.repo.opened(number)):
        world.send(delivery)

    assert world.next_ending()["state"] == "fixed"

    (pull,) = world.repo.pull_requests
    assert (pull.title, pull.base, pull.commits, pull.draft) == (
        "Add up every unit in a duration",
        "release/trunk",
        1,
        False,
    )
    for expected in (
        f"Fixes #{number}",
        "test_combined_units[1h30m-5400]",
        "assert 3600 == 5400",
        "4 other tests",
        "$0.0",
    ):
        assert expected in pull.body
    (comment,) = world.repo.comments(number)
    assert f"/pull/{pull.number}" in comment.body
    assert any(b"Debugger: mending the fix" in call.body for call in world.github.calls)
    assert comment.body in world.repo.notified("maintainer", number)
    assert speakers(world.model) == ["Planner", "Tester", "Coder", "Debugger", "Critic", "Explainer"]
    assert f"(number {number})" in said_to(world.model, "Coder")
    assert "is refused again" in said_to(world.model, "Explainer")
    assert "from red to green execute every changed statement." in pull.body
    assert "DID NOT RAISE" in said_to(world.model, "Debugger")
    assert all(exchange.usage["cache_read_input_tokens"] for exchange in world.model.exchanges[1:])
    assert world.model.violations == []
    (run,) = world.runs()
    assert (run["repository"], run["issue"], run["state"]) == ("acme/timespan", number, "fixed")

    git(tmp_path, "clone", "--branch", pull.head, str(world.repo.path), "clone")
    assert (
        git(tmp_path / "clone", "rev-parse", "HEAD^{tree}").decode().strip()
        == world.runs(run["id"])["proof"]["tree"]
    )
    pytest = [sys.executable, "-m", "pytest", "-q", "-o", "pythonpath=src"]
    assert "6 passed" in subprocess.run(pytest, cwd=tmp_path / "clone", capture_output=True, text=True).stdout

    # An issue has one open pull request.
    world.send(world.repo.unlabel(number))
    world.send(world.repo.label(number))
    assert world.next_ending()["state"] == "ignored"
    assert len(world.repo.pull_requests) == 1

    # Once it is turned down, the next attempt is warned, though no delivery told of the closure.
    world.repo.add_comment(pull.number, "maintainer", "Use the tokenizer instead.")
    world.repo.close_pull(pull)
    Image.new("RGB", (40, 30), "red").save(picture := io.BytesIO(), "PNG")
    world.repo.add_comment(number, "ann", f"Still so: ![]({world.repo.attach(picture.getvalue())})")
    world.model.script, first_call = script(), len(world.model.exchanges)
    world.send(world.repo.unlabel(number))
    world.send(world.repo.label(number))
    assert world.next_ending()["state"] == "fixed"
    for expected in ("<failed_fix>\nparse() drops the minutes", "Use the tokenizer instead.", "Still so"):
        assert expected in said_to(world.model, "Planner")
    planner, *others = world.model.exchanges[first_call:]
    assert planner.request["messages"][0]["content"][0]["source"]["media_type"] == "image/png"
    assert all(exchange.usage["cache_read_input_tokens"] for exchange in others)
    assert f"/pull/{pull.number}: parse() drops the minutes" in world.repo.pull_requests[1].body

    # Uninstalling leaves no mirror or cache.
    seen = len(world.server.log)
    world.send(world.repo.uninstalled())
    while world.server.wait_for("Chore done", after=seen, timeout=120)["chore"] != "erase":
        seen += 1
    assert list((tmp_path / "home/cache").iterdir()) == []

    kept = (
        b"".join(path.read_bytes() for path in (tmp_path / "home").glob("agent-fix.db*"))
        + str(world.server.log).encode()
    )
    for secret in (world.model.api_key, world.github.webhook_secret, "ghs_", "PRIVATE KEY"):
        assert secret.encode() not in kept


def test_awkward_files_arrive_intact_and_an_amended_test_makes_a_draft(stack, tmp_path, any_backend):
    old_test = 'from timespan import parse\n\n\ndef test_old():\n    assert parse("1h1s") == 3600\n'
    source = story.create_project(tmp_path / "source")
    commit(source, {"dos.txt": b"one\r\ncaf\xe9\r\n", "old.txt": "moved\n", "tests/test_old.py": old_test})
    world = open_world(stack, tmp_path, any_backend, source)
    world.model.script = script(
        Tester=[
            answer(call("edit", path="tests/test_old.py", old="3600", new="3601")),
            answer(
                call("submit_tests", summary="Amended.", files=["tests"], expected_failure="3600 == 3601")
            ),
        ],
        Coder=[
            coder(story.FIX)[0],
            answer(
                call("edit", path="dos.txt", old="one\n", new="one\ntwo\n"),
                call("shell", command=r"git mv old.txt new.txt; printf '\0\377' > tool; chmod +x tool"),
                call(
                    "submit_change",
                    summary="Done.",
                    files=[story.SOURCE, "dos.txt", "old.txt", "new.txt", "tool"],
                ),
            ),
        ],
    )
    world.label_new_issue()
    assert world.next_ending()["state"] == "fixed"

    (pull,) = world.repo.pull_requests
    assert pull.draft
    assert "tests/test_old.py::test_old" in pull.body.split("**Cause.**")[0]
    assert git(world.repo.path, "show", f"{pull.head}:dos.txt") == b"one\r\ntwo\r\ncaf\xe9\r\n"
    assert git(world.repo.path, "show", f"{pull.head}:tool") == b"\0\xff"
    summary = git(world.repo.path, "diff", "--summary", "main", pull.head).decode()
    assert "rename old.txt => new.txt (100%)" in summary
    assert "create mode 100755 tool" in summary
