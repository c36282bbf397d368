"""Questions, approval, the repository's customs, caps, and what can happen to an issue in mid-run."""

import time

import pytest

from app.demo.fake_github.calls import failure
from app.demo.fake_github.people import Person
from app.demo.fake_github.records import HostedPull
from app.demo.fake_model.script import answer, call
from tests.app.reviews.project import BUG, SOURCE, WORDS, change, edit, note, triage
from tests.cluster import until
from tests.scripts import said_to, speakers

pytestmark = pytest.mark.xdist_group("on_sqlite")
ASK = [answer(call("submit_plan", decision="ask", cause="Which number?"))]


def test_a_question_is_asked_once_and_a_maintainer_resumes_the_work(office):
    assert office.fix(Planner=ASK)["state"] == "needs_info"
    assert office.vet(Person(office.repo, "reporter").comment(office.issue, "It was three.")) is None

    assert office.after(office.ann.comment(office.issue, "Thanks, go on."))["state"] == "not_fixed"

    for expected in ("Which number?", "It was three.", "Thanks, go on.", "asks only once"):
        assert expected in said_to(office.model, "Planner")
    office.send(office.ann.comment(office.issue, "Just chatting."))
    office.repo.unlabel(office.issue)
    office.lines(Planner=ASK)
    office.after(office.ann.comment(office.issue, "/agent-fix retry Look at calc.py"))
    assert "<guidance>\nLook at calc.py\n" in said_to(office.model, "Planner")
    assert office.repo.reactions[office.repo.comments(office.issue)[-2].id] == "eyes"


def test_on_approval_nothing_is_pushed_until_the_diff_is_approved(office):
    branches = office.repo.branches().keys()

    def approve_unseen():
        office.configure('publish = "on-approval"')
        office.vet(office.ann.comment(office.issue, "/agent-fix approve"))
        # The diff must not be shown within the same second.
        until(lambda: time.time() > office.repo.comments(office.issue)[-1].created + 1)

    assert office.fix_while(approve_unseen)["reason"].startswith("Awaits approval.")
    assert "came before the diff was shown" in office.next_ending()["reason"]
    assert "+    return n / 2" in office.repo.notified("maintainer", office.issue)[-2]
    assert office.vet(Person(office.repo, "stranger").comment(office.issue, "/agent-fix approve")) is None
    assert office.repo.branches().keys() == branches

    office.lines()
    assert office.after(office.ann.comment(office.issue, "/agent-fix approve"))["state"] == "fixed"
    pull = office.repo.pull_requests[-1]
    assert (pull.state, office.model.exchanges, len(office.checks(pull.tip))) == ("open", [], 1)
    assert (
        "Nothing here awaits"
        in office.after(office.ann.comment(office.issue, "/agent-fix approve"))["reason"]
    )

    # A revision is held too, and later feedback waits behind it.
    office.lines(Reviser=triage("code"), Coder=note("tidy"))
    office.after(*office.ann.review(pull, inline={(SOURCE, 1): "Explain it."}))
    assert (pull.commits, "+# tidy" in office.said(pull.number), len(pull.inline)) == (1, True, 1)
    office.lines()
    assert office.vet(office.ann.comment(pull.number, "/agent-fix why?")) == "revision"
    assert office.after(office.ann.comment(pull.number, "/agent-fix approve"))["state"] == "fixed"
    assert (pull.commits, "Done." in pull.inline[-1].body) == (2, True)
    assert office.next_ending()["state"] == "ignored"
    assert "# tidy" in said_to(office.model, "Reviser")


def test_publish_never_does_not_even_react(office):
    office.configure('publish = "never"')
    office.lines(Planner=ASK)
    number, seen = office.repo.open_issue("Secret", ""), len(office.github.calls)
    office.vet(office.ann.comment(number, "/agent-fix help"))
    assert office.after(office.ann.comment(number, "/agent-fix retry"))["state"] == "needs_info"
    office.configure('publish = "never"\nbase_branch = "gone"')
    assert office.after(office.repo.label(number))["state"] == "error"
    writes = [call.path for call in office.github.calls[seen:] if call.method != "GET"]
    assert [
        path for path in writes if not path.endswith(("access_tokens", "git-upload-pack", "graphql"))
    ] == []


def test_the_repositorys_customs_are_followed(office):
    office.ann.push(
        "main", {".github/PULL_REQUEST_TEMPLATE.md": "## Checklist\n<!-- Be honest -->\n- [ ] Tests"}
    )
    office.configure(
        "sign_off = true\n"
        "format = \"sed -i 's/ *$//' calc.py; echo '# formatted' >> tests/__init__.py\"\n"
        'lint = ["! grep -n TODO calc.py", "false"]'
    )
    form = "Fixes #7\n\nCloses: #\n## Checklist\n<!-- Be honest -->\n- [x] Tests, @octocat"
    # What fails after the pull request has opened does not make the run a failure.
    office.github.intercept("POST", "/check-runs$", lambda _: failure(403, "Resource not accessible"))

    ended = office.fix(
        Coder=change(edit(SOURCE, BUG, "    return n / 2   \n    # TODO\n")),
        Debugger=change(edit(SOURCE, "    # TODO\n", "")),
        Explainer=[answer(call("submit_explanation", **WORDS, form=form))],
    )

    pull = office.repo.pull_requests[-1]
    assert (ended["state"], "**Opened" in office.said(office.issue)) == ("fixed", True)
    assert "3:    # TODO" in said_to(office.model, "Debugger")
    assert all(words in said_to(office.model, "Explainer") for words in ("calc: add half", "Be honest"))
    assert "## Checklist\n\n- [x] Tests, @\u200boctocat" in pull.body
    assert (pull.body.count("ixes #"), pull.body.count("loses")) == (1, 0)
    diff = office.git("diff", "main", pull.tip)
    assert ("+    return n / 2\n" in diff, "formatted" in diff) == (True, False)
    signed = "Signed-off-by: agent-fix[bot] <99+agent-fix[bot]@users.noreply.127.0.0.1>"
    assert office.git("log", "-1", "--format=%B", pull.tip).endswith(f"\n\n{signed}")

    # The issue gets no second pull request, and the repository none past its cap.
    assert office.after(office.ann.comment(office.issue, "/agent-fix retry"))["state"] == "ignored"
    office.configure("max_open_pull_requests = 1")
    assert (office.fix()["state"], office.model.exchanges) == ("over_budget", [])
    assert "cap of 1 open pull request" in office.said(office.issue)
    office.configure("max_daily_usd = 0.001")
    assert (office.fix()["state"], office.model.exchanges) == ("over_budget", [])
    assert "0.001 a day" in office.said(office.issue)


def test_a_pull_request_that_someone_opens_meanwhile_is_not_doubled(office):
    def someone_opens_one():
        office.repo.full_name = "acme/renamed"
        closes = f"Closes acme/renamed#{office.issue}"
        office.repo.pull_requests.append(
            HostedPull(next(office.repo.numbers), "", closes, "x", "main", 1, [])
        )

    assert office.fix_while(someone_opens_one)["state"] == "ignored"
    assert f"#{office.repo.pull_requests[-1].number} is already open" in office.said(office.issue)


def test_a_renamed_repository_gets_its_pull_request_and_a_transferred_issue_none(office):
    assert office.fix_while(lambda: setattr(office.repo, "full_name", "other/name"))["state"] == "fixed"
    assert "/other/name/pull/" in office.said(office.issue)

    def transfer():
        office.github.intercept(
            "GET", f"/issues/{office.issue}$", lambda _: failure(301, "Moved"), times=None
        )

    branches = office.repo.branches()
    assert (office.fix_while(transfer)["state"], office.repo.branches()) == ("cancelled", branches)


def test_a_plan_can_wait_for_a_maintainer_who_amends_it_and_then_approves(office):
    office.configure("approve_plans = true")
    assert office.fix()["state"] == "needs_info"
    assert "**Approach.** Divide." in office.said(office.issue)
    assert speakers(office.model) == ["Planner"]

    office.lines()
    assert office.after(office.ann.comment(office.issue, "Keep integers exact."))["state"] == "needs_info"
    assert all(
        words in said_to(office.model, "Planner") for words in ("Approach: Divide.", "Keep integers exact.")
    )

    office.lines()
    assert office.after(office.ann.comment(office.issue, "/agent-fix approve"))["state"] == "fixed"
    assert "Planner" not in speakers(office.model)
