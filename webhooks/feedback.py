"""Events for what happens after a label: comments, reviews, new commits and checks."""

from typing import Any

from pydantic import AwareDatetime, BaseModel

from webhooks.commands import Command, find_command
from webhooks.events import BRANCH_PREFIX, Asked, Id, Issue, Noticed, Sha, Text
from webhooks.shapes import Payload, PostedIssue

RED = ("failure", "timed_out")
"""The conclusions of a check that a repair might change."""


class _Comment(BaseModel):
    id: Id
    body: Text = ""
    created_at: AwareDatetime
    pull_request_review_id: Id | None = None


class _Review(BaseModel):
    id: Id
    body: Text = ""
    state: Text
    submitted_at: AwareDatetime


class _Head(BaseModel):
    ref: Text
    sha: Sha


class _Pull(BaseModel):
    number: Id
    head: _Head


class _App(BaseModel):
    slug: Text = ""


class _Suite(BaseModel):
    head_branch: Text = ""
    head_sha: Sha


class _Check(BaseModel):
    id: Id
    conclusion: Text = ""
    app: _App | None = None
    check_suite: _Suite


class _CommentPayload(Payload):
    issue: PostedIssue
    comment: _Comment


class _PullPayload(Payload):
    pull_request: _Pull
    comment: _Comment | None = None
    review: _Review | None = None


class _CheckPayload(Payload):
    action: str
    check_run: _Check | None = None
    check_suite: _Suite | None = None


def comment(fields: dict[str, Any]) -> Asked | None:
    payload = _CommentPayload.model_validate(fields)
    issue, posted, on_pull = payload.issue, payload.comment, payload.issue.pull_request is not None
    command = find_command(posted.body)
    if not command and not on_pull:
        command = Command("reply")
    if not command or issue.state != "open":
        return None
    return _asked(payload, issue.words(), command, posted.created_at, on_pull=on_pull, comment=posted.id)


def review(fields: dict[str, Any]) -> Asked | None:
    """A review is announced whole, and once more for each of its inline comments."""
    payload = _PullPayload.model_validate(fields)
    pull, inline, whole = payload.pull_request, payload.comment, payload.review
    if not pull.head.ref.startswith(BRANCH_PREFIX):
        return None
    subject = Issue(number=pull.number, title="")
    if inline and (command := find_command(inline.body)):
        ids = {"comment": inline.id, "review": inline.pull_request_review_id}
        return _asked(payload, subject, command, inline.created_at, on_pull=True, inline=True, **ids)
    if not whole:
        return None
    command = find_command(whole.body)
    if whole.state.lower() == "changes_requested" and command != Command("stop"):
        command = Command("revise", whole.body)
    if not command:
        return None
    return _asked(payload, subject, command, whole.submitted_at, on_pull=True, review=whole.id)


def new_commit(fields: dict[str, Any]) -> Noticed | None:
    payload = _PullPayload.model_validate(fields)
    head, sender = payload.pull_request.head, payload.sender.login if payload.sender else ""
    return _noticed(
        payload, head.ref, head.sha, what="commit", sender=sender, pull=payload.pull_request.number
    )


def check(fields: dict[str, Any]) -> Noticed | None:
    payload = _CheckPayload.model_validate(fields)
    run = payload.check_run
    if not (suite := run.check_suite if run else payload.check_suite):
        return None
    where = suite.head_branch, suite.head_sha
    if payload.action == "rerequested":
        return _noticed(payload, *where, what="rerun", sender=payload.person) if payload.person else None
    if not (run and run.conclusion in RED):
        return None
    owner = f"{run.app.slug}[bot]" if run.app else ""
    return _noticed(payload, *where, what="red check", sender=owner, check=run.id)


def _asked(payload: Payload, subject: Issue, command: Command, at: object, **more: object) -> Asked | None:
    if not payload.person:
        return None
    said = {"sender": payload.person, "at": at, "verb": command.verb, "text": command.text}
    return Asked.model_validate({**_origin(payload), "subject": subject, **said, **more})


def _noticed(payload: Payload, branch: str, commit: str, **more: object) -> Noticed | None:
    if not branch.startswith(BRANCH_PREFIX):
        return None
    return Noticed.model_validate({**_origin(payload), "branch": branch, "commit": commit, **more})


def _origin(payload: Payload) -> dict[str, object]:
    return {"installation_id": payload.installation.id, "repo": payload.repository}
