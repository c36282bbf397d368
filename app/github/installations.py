"""Where the App is installed."""

from collections.abc import Callable
from itertools import count
from typing import TypeVar

from pydantic import SecretStr

from app.github.api import PAGE
from app.github.credentials import Credentials
from app.github.records import Record
from app.github.transport import send
from webhooks.events import Repo

T = TypeVar("T")


class _Installation(Record):
    id: int
    suspended_at: object = None


class _Token(Record):
    token: SecretStr


class _Repositories(Record):
    repositories: list[Repo]


def installations(credentials: Credentials) -> dict[int, list[Repo] | None]:
    """The repositories of each. None for one that is suspended."""
    app = credentials.as_the_app

    def repositories(installation: int) -> list[Repo]:
        path, body = f"/app/installations/{installation}/access_tokens", {"permissions": {"metadata": "read"}}
        client = credentials.client(send(app, "POST", path, _Token, body).token.get_secret_value())
        return _all(
            lambda q: send(client, "GET", "/installation/repositories", _Repositories, query=q).repositories
        )

    listed = _all(lambda query: send(app, "GET", "/app/installations", list[_Installation], query=query))
    return {each.id: None if each.suspended_at else repositories(each.id) for each in listed}


def _all(page: Callable[[dict[str, int]], list[T]]) -> list[T]:
    found: list[T] = []
    for number in count(1):
        found += (listed := page({"per_page": PAGE, "page": number}))
        if len(listed) < PAGE:
            break
    return found
