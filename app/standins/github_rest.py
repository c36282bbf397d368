"""The GitHub stand-in's repositories, issues, comments and pull requests."""

from collections.abc import Sequence
from typing import TypeVar

from githubkit_schemas.latest import models

from app.standins.github_auth import BOT, timestamp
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
    if pull := repo.pull(int(number)):
        return {
            "number": pull.number,
            "title": pull.title,
            "state": pull.state,
            "labels": [],
            "pull_request": {},
        }
    return _issue(repo, number).payload()


def list_events(repo: HostedRepo, call: Call, number: str) -> object:
    merge = _found(repo.pull(int(number))).merge_commit
    return _page(call, [{"event": "merged", "commit_id": merge}] if merge else [])


def list_comments(repo: HostedRepo, call: Call, number: str) -> object:
    return [_comment(repo, comment) for comment in _page(call, _found(repo.thread(int(number))).comments)]


def create_comment(repo: HostedRepo, call: Call, number: str) -> object:
    body = call.fields(models.ReposOwnerRepoIssuesIssueNumberCommentsPostBody)["body"]
    return _comment(
        repo, repo.add_comment(_issue(repo, number).number, BOT, _limited("body", body, _MAX_BODY))
    )


def edit_comment(repo: HostedRepo, call: Call, comment_id: str) -> object:
    """Write access to issues lets an App edit anybody's comment."""
    body = call.fields(models.ReposOwnerRepoIssuesCommentsCommentIdPatchBody)["body"]
    for issue in list(repo.issues.values()):
        for comment in issue.comments:
            if comment.id == int(comment_id):
                comment.history.append(_limited("body", body, _MAX_BODY))
                return _comment(repo, comment)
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


def get_pull(repo: HostedRepo, _: Call, number: str) -> object:
    return _pull(repo, _found(repo.pull(int(number))))


def list_pull_commits(repo: HostedRepo, call: Call, number: str) -> object:
    return [
        {"sha": sha, "commit": {"message": git(repo.path, "log", "-1", "--format=%B", sha).decode().strip()}}
        for sha in _page(call, _found(repo.pull(int(number))).commit_ids)
    ]


def list_pull_files(repo: HostedRepo, call: Call, number: str) -> object:
    commits = _found(repo.pull(int(number))).commit_ids
    diff = ("diff", f"{commits[0]}^", commits[-1])
    names = git(repo.path, *diff, "--name-only", "-z").decode().split("\0")[:-1]
    return [
        {"filename": name, "patch": git(repo.path, *diff, "--", name).decode(errors="replace")}
        for name in _page(call, names)
    ]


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
    return _found(repo.issues.get(int(number)))


def _found(thing: T | None) -> T:
    if thing is None:
        raise not_found()
    return thing


def _limited(name: str, text: str, limit: int) -> str:
    if len(text) > limit:
        raise invalid(f"{name} is too long (maximum is {limit} characters)")
    return text


def _page(call: Call, items: Sequence[T]) -> Sequence[T]:
    size = min(int(call.query.get("per_page", 30)), 100)
    start = (int(call.query.get("page", 1)) - 1) * size
    return items[start : start + size]


def _comment(repo: HostedRepo, comment: Comment) -> object:
    return {
        "id": comment.id,
        "body": comment.body,
        "user": user(comment.author),
        "author_association": "COLLABORATOR" if comment.author in repo.permissions else "NONE",
        "created_at": timestamp(comment.created),
        "updated_at": timestamp(comment.updated),
        "minimized": {"reason": "spam"} if comment.minimized else None,
    }


def _pull(repo: HostedRepo, pull: HostedPull) -> object:
    return {
        "number": pull.number,
        "html_url": f"{repo.html_url}/pull/{pull.number}",
        "state": pull.state,
        "title": pull.title,
        "body": pull.body or None,
        "draft": pull.draft,
        "closed_at": pull.closed and timestamp(pull.closed),
        "merged_at": pull.merge_commit and pull.closed and timestamp(pull.closed),
        "base": {"ref": pull.base, "repo": {"id": repo.id, "full_name": repo.full_name}},
        "head": {"ref": pull.head, "repo": pull.head_repo_id and {"id": pull.head_repo_id}},
    }
