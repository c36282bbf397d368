"""`agent-fix verify` on a revision, and the report that it writes."""

import json
from datetime import date

import pytest

from app.comments.messages import verdict_report
from sandbox.environment.dependencies.records import Dependency
from sandbox.gate.verdict import CaughtMutation, Failure, Proof, Untested, Verdict
from sandbox.git.command import git
from tests.app import test_cli
from tests.builders import commit

cli = test_cli.cli
repo = test_cli.repo

RED = Failure(test="tests/test_a.py::test_new", message="assert 1 == 2")
FACTS = {"base": "b" * 40, "tree": "t" * 40, "still_passing": 3, "command": ""}
LISTS = {"fail_to_pass": [], "already_failing": [], "flaky": [], "changed_tests": []}


def verified(claim, proof=None, **fields):
    shown = Proof(claim=claim, **FACTS | LISTS | (proof or {}))
    return Verdict(verdict="verified", reason="It holds.", claim=claim, proof=shown, **fields)


@pytest.mark.parametrize(
    ("verdict", "start"),
    [
        (verified("fix", {"fail_to_pass": [RED]}), "**A proven fix."),
        (verified("refactor"), "**Behaviour kept,** which is a weaker proof"),
        (
            verified(
                "tests", {"mutation": CaughtMutation(place="a.py:1", before="<", after=">=", caught_by=RED)}
            ),
            "**Stronger tests,** which is a weaker proof",
        ),
        (
            Verdict(verdict="rejected", reason="No.", regression_free=True),
            "**No regression, but nothing proven.",
        ),
        (Verdict(verdict="rejected", reason="No.", regression_free=False, failures=[RED]), "**A regression."),
        (Verdict(verdict="rejected", reason="No."), "**Nothing proven,** and the suite was not run."),
        (Verdict(verdict="error", reason="No."), "**The gate could not finish."),
    ],
)
def test_the_first_line_says_what_holds(verdict, start):
    assert verdict_report(verdict).startswith(start)


def test_the_report_goes_from_what_is_untested_to_what_is_unexecuted_and_stays_text():
    untested = Untested(
        paths=["web/app.ts"],
        suites={"playwright in web/": "Ask @everyone <img src=x>"},
        without_service={"redis": ["test_cache"]},
    )
    package = Dependency(
        ecosystem="python", name="six", new="1.16.0", released=date(2024, 1, 1), licence="MIT"
    )
    verdict = verified(
        "fix",
        {"fail_to_pass": [RED], "untested": untested, "day": date(2024, 1, 31)},
        untested=untested,
        changed_tests=["test_changed"],
        removed_tests=["test_gone"],
        dependencies=[package],
        unexecuted=["a.py:7"],
    )
    report = verdict_report(verdict)
    shown = [
        "web/app.ts",
        RED.test,
        "playwright",
        "redis",
        "test_changed",
        "test_gone",
        "30 days old",
        "a.py:7",
    ]
    assert sorted(shown, key=report.index) == shown
    assert "@everyone" not in report
    assert " <img" not in report


def test_a_revision_is_judged_against_its_merge_base(cli, repo, tmp_path):
    git(repo, "switch", "--quiet", "--create", "docs")
    head = commit(repo, {"README.md": "How to parse a duration.\n"})
    git(repo, "switch", "--quiet", "main")
    fork = git(repo, "rev-parse", "HEAD").decode().strip()
    commit(repo, {"later.json": "{}"})

    done = cli(
        "verify", "--repo", repo, "--head", "docs", "--claim", "auto", "--markdown", "out.md", "--json"
    )

    verdict = json.loads(done.stdout)
    assert (done.returncode, verdict["claim"], verdict["proof"]["base"]) == (0, "refactor", fork)
    assert (verdict["removed_tests"], verdict["dependencies"]) == ([], [])
    assert f"Proven for commit {head[:10]}" in (tmp_path / "out.md").read_text()


def test_a_change_out_of_bounds_is_refused_before_anything_is_set_up(cli, repo):
    commit(repo, {".github/agent-fix.toml": '[environment]\nsetup = ["false"]'})
    commit(repo, {".github/CODEOWNERS": "* @somebody"})

    done = cli("verify", "--repo", repo, "--base", "HEAD^", "--head", "HEAD", "--json")

    verdict = json.loads(done.stdout)
    assert (done.returncode, verdict["claim"]) == (1, "fix")
    assert "protected path: .github/CODEOWNERS" in verdict["reason"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [([], "either --patch FILE or --head"), (["--head", "main"], "no commit that HEAD lacks")],
)
def test_a_question_that_cannot_be_answered_is_reported_too(cli, repo, tmp_path, flags, cause):
    done = cli("verify", "--repo", repo, *flags, "--markdown", "out.md", "--json")
    assert done.returncode == 2
    assert cause in json.loads(done.stdout)["reason"]
    assert cause in (tmp_path / "out.md").read_text()
