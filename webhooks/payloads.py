"""From the bytes of a delivery to an event. Only the fields in use are checked: GitHub's others change."""

import json
from typing import Any, get_args
from urllib.parse import parse_qs

from pydantic import AwareDatetime, BaseModel, ValidationError

from webhooks.events import (
    Changed,
    Event,
    Id,
    Installed,
    Issue,
    Labelled,
    Reason,
    Repo,
    Request,
    Text,
    Uninstalled,
    Withdrawn,
    is_our_label,
)

_MAX_DEPTH = 64
_REQUESTS: dict[str, Request] = {action: action for action in get_args(Request)}
_WITHDRAWALS: dict[str, Reason] = {
    "unlabeled": "unlabelled",
    "closed": "closed",
    "deleted": "deleted",
    "transferred": "transferred",
}


class MalformedError(Exception):
    """The body is not one that GitHub would send. The message quotes none of it."""


class _Label(BaseModel):
    name: Text


class _Sender(BaseModel):
    login: Text
    type: Text = "User"


class _Installation(BaseModel):
    id: Id


class _Issue(Issue):
    updated_at: AwareDatetime
    state: Text = "open"
    labels: list[_Label | None] | None = None
    pull_request: object = None

    @property
    def labelled(self) -> bool:
        return any(label and is_our_label(label.name) for label in self.labels or ())


class _IssuePayload(BaseModel):
    action: str
    installation: _Installation
    repository: Repo
    issue: _Issue
    sender: _Sender | None = None
    label: _Label | None = None


class _Numbered(BaseModel):
    number: Id


class _PullPayload(BaseModel):
    installation: _Installation
    repository: Repo
    pull_request: _Numbered


class _PushedRepo(Repo):
    default_branch: Text


class _PushPayload(BaseModel):
    installation: _Installation
    repository: _PushedRepo
    ref: Text


class _InstallationPayload(BaseModel):
    action: str
    installation: _Installation
    repositories: list[Repo] | None = None
    repositories_added: list[Repo] = []
    repositories_removed: list[Repo] = []


def parse(kind: str, content_type: str, body: bytes) -> Event | None:
    """The event in a delivery of this `X-GitHub-Event` kind, or None if it is not for us."""
    fields = _decode(content_type, body)
    if fields.get("installation") is None:
        return None
    try:
        return _event(kind, fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise MalformedError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.") from None


def _event(kind: str, fields: dict[str, Any]) -> Event | None:
    match kind, fields.get("action"):
        case "issues", str(action) if action in _REQUESTS or action in _WITHDRAWALS:
            payload = _IssuePayload.model_validate(fields)
            if payload.issue.pull_request is not None:
                return None
            return _request(payload) if action in _REQUESTS else _withdrawal(payload)
        case "push", _:
            return _push(_PushPayload.model_validate(fields))
        case "pull_request", "closed" | "reopened":
            pull = _PullPayload.model_validate(fields)
            number = pull.pull_request.number
            return Changed(installation_id=pull.installation.id, repo=pull.repository, pull_request=number)
        case ("installation", "created" | "deleted") | ("installation_repositories", "added" | "removed"):
            return _installation(_InstallationPayload.model_validate(fields))
    return None


def _push(payload: _PushPayload) -> Changed | None:
    repo = payload.repository
    if payload.ref != f"refs/heads/{repo.default_branch}":
        return None
    return Changed(installation_id=payload.installation.id, repo=Repo(id=repo.id, full_name=repo.full_name))


def _installation(payload: _InstallationPayload) -> Installed | Uninstalled:
    installation_id = payload.installation.id
    if payload.action in ("created", "added"):
        return Installed(
            installation_id=installation_id, repos=payload.repositories or payload.repositories_added
        )
    repos = payload.repositories_removed if payload.action == "removed" else None
    return Uninstalled(installation_id=installation_id, repos=repos)


def _request(payload: _IssuePayload) -> Labelled | None:
    issue, sender, label = payload.issue, payload.sender, payload.label
    asked = (label and is_our_label(label.name)) if payload.action == "labeled" else issue.labelled
    if not asked or issue.state != "open" or sender is None or sender.type == "Bot":
        return None
    return Labelled(
        action=_REQUESTS[payload.action],
        installation_id=payload.installation.id,
        repo=payload.repository,
        issue=Issue(number=issue.number, title=issue.title, body=issue.body),
        sender=sender.login,
        at=issue.updated_at,
    )


def _withdrawal(payload: _IssuePayload) -> Withdrawn | None:
    issue, label = payload.issue, payload.label
    # GitHub's schema lets `unlabeled` omit the label; what is left on the issue then decides.
    if payload.action == "unlabeled" and not (is_our_label(label.name) if label else not issue.labelled):
        return None
    return Withdrawn(
        repo=payload.repository, number=issue.number, at=issue.updated_at, reason=_WITHDRAWALS[payload.action]
    )


def _decode(content_type: str, body: bytes) -> dict[str, Any]:
    try:
        text = body.decode()
        if content_type.partition(";")[0].strip().lower() == "application/x-www-form-urlencoded":
            text = parse_qs(text, errors="strict", max_num_fields=10)["payload"][0]
        fields = json.loads(text)
    except RecursionError:
        raise MalformedError("The body is nested too deeply.") from None
    except (ValueError, KeyError):
        raise MalformedError("The body is neither JSON nor a form with JSON in `payload`.") from None
    if not isinstance(fields, dict):
        raise MalformedError("The body is not a JSON object.")
    _check_depth(fields)
    return fields


def _check_depth(fields: dict[str, Any]) -> None:
    """The depth at which `json` itself gives up differs between versions of Python."""
    level: list[Any] = [fields]
    for _ in range(_MAX_DEPTH):
        children = (child for item in level for child in (item.values() if isinstance(item, dict) else item))
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return
    raise MalformedError("The body is nested too deeply.")
