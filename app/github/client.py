"""The App, and what it asks and tells one repository."""

import time
from contextlib import suppress
from urllib.parse import quote

from app.fence import Fence, unfenced
from app.github.api import Api
from app.github.credentials import Credentials
from app.github.errors import GoneError
from app.github.records import IssueState, Pull, PullRequest, Record, RepoInfo
from app.github.transport import Pause
from sandbox.text import clip, printable
from webhooks.events import is_our_label

_MAX_BODY = 65_536


class _Permission(Record):
    permission: str
    """The roles maintain and triage appear here as write and read."""


class _Label(Record):
    name: str


class _Issue(Record):
    state: str
    labels: list[_Label]


class _User(Record):
    login: str


class _Comment(Record):
    id: int
    user: _User | None
    body: str = ""


class GitHubApp:
    """Make one for the process: it holds the tokens, and is safe to share between threads."""

    def __init__(self, app_id: str, private_key: str, api_url: str) -> None:
        self._credentials = Credentials(app_id, private_key, api_url)

    def repository(
        self, installation_id: int, repo_id: int, *, pause: Pause = time.sleep, fence: Fence = unfenced
    ) -> "GitHubRepository":
        return GitHubRepository(Api(self._credentials, installation_id, repo_id, pause, fence))


class GitHubRepository:
    def __init__(self, api: Api) -> None:
        self.api = api

    def info(self) -> RepoInfo:
        return self.api.get("", RepoInfo)

    def can_write(self, login: str) -> bool:
        found = self.api.find(f"/collaborators/{quote(login, safe='')}/permission", _Permission)
        return found is not None and found.permission in ("admin", "write")

    def issue_state(self, number: int) -> IssueState:
        issue = self.api.find(f"/issues/{number}", _Issue)
        if issue is None:
            return IssueState(open=False, labelled=False)
        labelled = any(is_our_label(label.name) for label in issue.labels)
        return IssueState(open=issue.state == "open", labelled=labelled)

    def open_pull_request(self, branch_prefix: str) -> PullRequest | None:
        """An open pull request from one of this repository's own branches with that prefix."""
        for pull in self.api.each("/pulls", Pull, state="open"):
            if pull.comes_from(self.api.repo_id) and pull.head.ref.startswith(branch_prefix):
                return pull.summary()
        return None

    def put_comment(self, number: int, marker: str, body: str, comment_id: int | None = None) -> int:
        """Create or edit the App's comment with this marker, which becomes a hidden first line.

        Passing the id that an earlier call returned saves the search.
        """
        hidden = f"<!-- {marker.removeprefix('<!--').removesuffix('-->').strip()} -->"
        fields = {"body": fit_body(f"{hidden}\n{body}")}
        if comment_id is not None and self._edit_comment(comment_id, fields):
            return comment_id
        found = self._find_comment(number, hidden)
        if found is not None and self._edit_comment(found.id, fields):
            return found.id
        path = f"/issues/{number}/comments"
        return self.api.create(path, _Comment, fields, lambda: self._find_comment(number, hidden)).id

    def _find_comment(self, number: int, hidden: str) -> _Comment | None:
        for comment in self.api.each(f"/issues/{number}/comments", _Comment):
            if comment.body.startswith(hidden) and comment.user and comment.user.login == self.api.login():
                return comment
        return None

    def _edit_comment(self, comment_id: int, fields: dict[str, str]) -> bool:
        with suppress(GoneError):
            self.api.write("PATCH", f"/issues/comments/{comment_id}", _Comment, fields)
            return True
        return False


def fit_body(text: str) -> str:
    """A text that GitHub will take as a comment or description. Better a gap in it than none at all."""
    text = printable(text)
    return text if len(text) <= _MAX_BODY else clip(text, _MAX_BODY - 100)
