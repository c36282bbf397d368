import gzip
import json

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from tests.builders import commit, patch

FILES = {
    "cart.py": "def apply_discount(price):\n    return price\n",
    "mail.py": "def send():\n    pass\n",
    "tests/test_cart.py": "# the discount is wrong\n",
}


@pytest.fixture
def row(tmp_path):
    repo = tmp_path / "repos/acme/shop"
    base = commit(repo, FILES)

    def make(issue="The discount is wrong\nBy half.", fixed="cart.py", **other):
        fix = patch(repo, {fixed: "fixed\n"}).decode()
        found = {
            "repo": "acme/shop",
            "instance_id": "shop-1",
            "base_commit": base,
            "problem_statement": issue,
        }
        return json.dumps(found | {"patch": fix} | other).encode() + b"\n"

    return make


@pytest.fixture
def locate(tmp_path):
    def run(data, *flags):
        if data is not None:
            (tmp_path / "issues").write_bytes(data)
        paths = ["--dataset", str(tmp_path / "issues"), "--repos", str(tmp_path / "repos")]
        return CliRunner().invoke(
            cli, ["bench", "locate", *paths, *flags], env={"AGENT_FIX_EMBEDDINGS": "off"}
        )

    return run


def test_it_reports_hits_and_misses_beside_plain_bm25(row, locate):
    rows = row() + row("send fails", "mail.py") + row("send fails", "cart.py") + row("zebra")
    result = locate(gzip.compress(rows), "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["issues"]) == (0, 4)
    assert report["index"] == dict.fromkeys(("1", "3", "5", "10"), 50)
    # Plain BM25 does not see `discount` in `apply_discount`.
    assert report["plain_bm25"]["10"] == 25
    # With no preference for source, the test that repeats the title comes first.
    assert (report["without"]["source_first"]["1"], report["without"]["source_first"]["3"]) == (25, 50)
    assert "4/4 shop-1" in result.stderr


def test_memory_draws_only_on_the_history_before_each_base(row, locate, tmp_path):
    repo, issue = tmp_path / "repos/acme/shop", "Receipts arrive twice"
    later = commit(repo, {"mail.py": "def send():\n    return 1\n"}, "Fix receipts that arrive twice")
    rows = row(issue, "mail.py") + row(issue, "mail.py", base_commit=later) + row(issue, base_commit=later)
    assert json.loads(locate(rows, "--json").stdout)["recalls"] == {
        "lexical_only": "embeddings are turned off",
        "issues": 2,
        "issues_touching": 1,
        "episodes": 2,
        "episodes_touching": 1,
    }


def test_the_table_shows_what_each_signal_adds(row, locate):
    lines = [line.split() for line in locate(row()).stdout.splitlines()]
    assert ["Index", "100.0", "100.0", "100.0", "100.0"] in lines
    assert ["Plain", "BM25", "0.0", "0.0", "0.0", "0.0"] in lines
    assert ["source_first", "100.0", "0.0", "0.0", "0.0"] in lines


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda row: None, "cannot be read: No such file"),
        (lambda row: b"\n", "holds no issues"),
        (lambda row: gzip.compress(row())[:-9], "cannot be read"),
        (lambda row: row() + b"{", "line 2: Invalid JSON"),
        (lambda row: row(patch=None), "line 1: patch:"),
        (lambda row: row(repo="acme/other"), "no clone of acme/other"),
        (lambda row: row(base_commit="f" * 40), "no commit named 'ffff"),
    ],
)
def test_bad_input_names_its_cause(row, locate, data, cause):
    result = locate(data(row), "--json")
    assert result.exit_code == 2
    assert cause in result.stderr
    assert cause in json.loads(result.stdout)["reason"]
