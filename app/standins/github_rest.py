"""The GitHub stand-in's repositories, issues, comments and pull requests."""

from collections.abc import Sequence
from typing import TypeVar

from githubkit_schemas.latest import models

from app.standins.github_auth import BOT
from app.standins.github_hosted import Comment, HostedIssue, HostedPull, HostedRepo, user
from app.standins.github_http import Call, RefusalError, invalid, not_found
from sandbox.git import git

T = TypeVar("T")
_MAX_BODY = 65_536
_MAX_TITLE = 256
_COARSE_ROLES = {"maintain": "write", "triage": "read"}


def get_repository(repo: HostedRepo, _: Call) -> object:
    return {
        "id": repo.id,
        "full_name": repo.full_name,
        "default_branch": repo.default_branch,
        "html_url": repo.html_url,
        "clone_url": f"{repo.html_url}.git",
    }


def get_permission(repo: HostedRepo, _: Call, login: str) -> object:
    role = repo.permissions.get(login, "none")
    return {"permission": _COARSE_ROLES.get(role, role), "role_name": role, "user": user(login)}


def get_issue(repo: HostedRepo, _: Call, number: str) -> object:
    return _issue(repo, number).payload()


def list_comments(repo: HostedRepo, call: Call, number: str) -> object:
    return [_comment(comment) for comment in _page(call, _issue(repo, number).comments)]


def create_comment(repo: HostedRepo, call: Call, number: str) -> object:
    body = call.fields(models.ReposOwnerRepoIssuesIssueNumberCommentsPostBody)["body"]
    return _comment(repo.add_comment(_issue(repo, number).number, BOT, _limited("body", body, _MAX_BODY)))


def edit_comment(repo: HostedRepo, call: Call, comment_id: str) -> object:
    """Write access to issues lets an App edit anybody's comment."""
    body = call.fields(models.ReposOwnerRepoIssuesCommentsCommentIdPatchBody)["body"]
    for issue in list(repo.issues.values()):
        for comment in issue.comments:
            if comment.id == int(comment_id):
                comment.history.append(_limited("body", body, _MAX_BODY))
                return _comment(comment)
    raise not_found()


def list_pulls(repo: HostedRepo, call: Call) -> object:
    state, head = call.query.get("state", "open"), call.query.get("head")
    owner = repo.full_name.partition("/")[0]
    pulls = [
        pull
        for pull in reversed(repo.pull_requests)
        if state in ("all", pull.state) and head in (None, f"{owner}:{pull.head}")
    ]
    return [_pull(repo, pull) for pull in _page(call, pulls)]


def list_pull_commits(repo: HostedRepo, call: Call, number: str) -> object:
    for pull in repo.pull_requests:
        if pull.number == int(number):
            return [{"sha": sha} for sha in _page(call, pull.commit_ids)]
    raise not_found()


def create_pull(repo: HostedRepo, call: Call) -> object:
    fields = call.fields(models.ReposOwnerRepoPullsPostBody)
    head, base, draft = fields["head"], fields["base"], fields.get("draft", False)
    title = _limited("title", fields.get("title", ""), _MAX_TITLE)
    body = _limited("body", fields.get("body", ""), _MAX_BODY)
    branches = repo.branches()
    if not title.strip():
        raise invalid("title is missing")
    if head not in branches or base not in branches:
        raise invalid(f"{'base' if head in branches else 'head'} is invalid")
    if draft and not repo.supports_drafts:
        raise RefusalError(422, "Draft pull requests are not supported in this repository.")
    same = (repo.id, head, base, "open")
    if any((pull.head_repo_id, pull.head, pull.base, pull.state) == same for pull in repo.pull_requests):
        raise invalid(f"A pull request already exists for {head}.")
    commits = git(repo.path, "rev-list", "--reverse", f"{branches[base]}..{branches[head]}").decode().split()
    if not commits:
        raise invalid(f"No commits between {base} and {head}")
    pull = HostedPull(next(repo.numbers), title, body, head, base, repo.id, commits, draft)
    repo.pull_requests.append(pull)
    return _pull(repo, pull)


def _issue(repo: HostedRepo, number: str) -> HostedIssue:
    if int(number) not in repo.issues:
        raise not_found()
    return repo.issues[int(number)]


def _limited(name: str, text: str, limit: int) -> str:
    if len(text) > limit:
        raise invalid(f"{name} is too long (maximum is {limit} characters)")
    return text


def _page(call: Call, items: Sequence[T]) -> Sequence[T]:
    size = min(int(call.query.get("per_page", 30)), 100)
    start = (int(call.query.get("page", 1)) - 1) * size
    return items[start : start + size]


def _comment(comment: Comment) -> object:
    return {"id": comment.id, "body": comment.body, "user": user(comment.author)}


def _pull(repo: HostedRepo, pull: HostedPull) -> object:
    return {
        "number": pull.number,
        "html_url": f"{repo.html_url}/pull/{pull.number}",
        "state": pull.state,
        "draft": pull.draft,
        "head": {"ref": pull.head, "repo": pull.head_repo_id and {"id": pull.head_repo_id}},
    }
