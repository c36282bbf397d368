"""A monorepo: one project under pytest, and one under a command that writes JUnit XML."""

import pytest

from agents.loop.workspace import Workspace
from sandbox.gate import collect
from sandbox.gate.health import assess, together
from sandbox.suite.runner import Case, Report
from sandbox.suite.targets import merge
from tests.sandbox.gate.project import FILES, NEW_TEST, QUANTITY, RIGHT, code, open_project

pytestmark = pytest.mark.xdist_group("targets")

CONFIG = code("""
    [[targets]]
    folder = "api"
    before_tests = "python3 -m http.server -b 127.0.0.1 8123 >/dev/null 2>&1 &"

    [[targets]]
    folder = "tools"
    setup = "mkdir /env/bin && ln -s /bin/sh /env/bin/own-shell"
    command = "own-shell check.sh"
    report = "out/**/*.xml"
""")
CHECK = code("""
    mkdir -p out/all; . ./lib.sh; . ../shared.sh
    { echo '<testsuite name="sh">'
      for test in tests/*; do
        echo "<testcase name='${test#tests/}'>$( (. "./$test") || echo '<failure/>')</testcase>"
      done
      echo '</testsuite>'; } > out/all/report.xml
""")
SERVICE = code("""
    import socket, time
    def test_what_before_tests_started_is_still_there():
        while socket.socket().connect_ex(("127.0.0.1", 8123)):
            time.sleep(0.02)
""")


def under(folder, files):
    return {f"{folder}/{path}": content for path, content in files.items()}


TOOLS = {"check.sh": CHECK, "lib.sh": "LIMIT=1\n", "tests/name": '[ "$NAME" = till ]\n'}
BASE = {
    "shared.sh": "NAME=till\n",
    **under("api", FILES | {"tests/test_db.py": SERVICE}),
    **under("tools", TOOLS),
}
LIMIT = under("tools", {"lib.sh": "LIMIT=2\n", "tests/limit": '[ "$LIMIT" = 2 ]\n'})
CART = under("api", {"till/cart.py": RIGHT, **NEW_TEST})


@pytest.fixture(scope="module")
def project(any_backend, tmp_path_factory):
    with open_project(tmp_path_factory.mktemp("monorepo"), any_backend, BASE, CONFIG) as opened:
        yield opened


@pytest.fixture(autouse=True)
def one_suite(monkeypatch):
    monkeypatch.setattr(collect, "SHORT_SUITE", 0)


def test_a_fix_in_both_is_proven_and_the_proof_names_what_it_could_not_check(project):
    verdict = project.verify(CART | LIMIT, config=CONFIG)

    assert verdict.fail_to_pass == [f"api/{QUANTITY}", "tools/sh::limit"], verdict.reason
    proof = verdict.proof
    assert (proof.still_passing, proof.strength.executed) == (4, ["api/till/cart.py:2"])
    assert proof.command == f"(cd api && python -m pytest {QUANTITY}) && (cd tools && own-shell check.sh)"
    assert "not checked that it still reports a failing test" in proof.notes[0]


def test_a_fix_for_one_cannot_break_the_other(project):
    verdict = project.verify(CART | {"shared.sh": "NAME=other\n"}, config=CONFIG)
    assert (verdict.verdict, verdict.regressions) == ("rejected", ["tools/sh::name"])


def test_a_test_that_two_suites_run_counts_once():
    report = Report([Case("a", "a", "t", "passed"), Case("b", "b", "t", "failed")])
    health = assess(report, None, len)
    both = together([health, health], merge([report, report], None))
    assert (both.passed, both.failing) == (1, ["b"])


def test_an_agent_can_reach_each_ones_tools(project):
    assert project.gate(config=CONFIG).side("tools/check.sh") == "tests"
    with Workspace(project.environment, project.repository, project.base, b"") as workspace:
        assert workspace.sandbox.run("python -m pytest --version && echo x > note", timeout=60).ok
        workspace.refresh()
        workspace.enter("tools")
        assert workspace.sandbox.run("own-shell -c 'cat note'", timeout=60).output == "x\n"
