"""One request to GitHub, what its answer means, and when to try again."""

import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import structlog
from githubkit import GitHub, Response
from githubkit.exception import RequestError, RequestFailed
from pydantic import BaseModel, TypeAdapter, ValidationError
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from app.github.errors import GitHubError, GoneError, UnavailableError

T = TypeVar("T")
Pause = Callable[[float], None]
"""Waits that many seconds. It may raise instead, to abandon the call."""

ATTEMPTS = 6
_LONGEST_WAIT = 3600  # The primary limit's window.

log = structlog.get_logger()


class _Detail(BaseModel):
    message: str = ""
    field: str = ""
    code: str = ""

    def __str__(self) -> str:
        return self.message or f"{self.field} {self.code}"


class _Complaint(BaseModel):
    message: str
    errors: list[_Detail | str] = []


def send(
    client: GitHub[Any],
    method: str,
    path: str,
    shape: type[T],
    body: Mapping[str, object] | None = None,
    query: Mapping[str, str | int] | None = None,
    html: bool = False,
) -> T:
    """Send a request once, and read the fields of `shape` from the answer. `html` asks for `body_html` too.

    No API version is named: an Enterprise Server refuses one newer than itself, and all have these fields.
    """
    what = f"{method} {path}"
    headers = {"Accept": "application/vnd.github.full+json"} if html else None
    try:
        response: Response[Any] = client.request(method, path, json=body, params=query, headers=headers)
    except RequestFailed as error:
        response = error.response
    except RequestError as error:
        cause = f"{type(error.exc).__name__}: {error.exc}"
        raise UnavailableError(f"GitHub did not answer {what} ({cause}).") from None
    except (ValueError, OverflowError) as error:
        # githubkit raises these on a limit's header that it cannot read, such as a date in Retry-After.
        raise UnavailableError(f"GitHub limited {what} ({error}).", backoff=60) from None
    if response.status_code >= 300:
        raise _failure(what, response) from None
    try:
        return TypeAdapter(shape).validate_json(response.content or b"null")
    except ValidationError:
        # A proxy's maintenance page, say. Pydantic's own message would quote the body, which may be a token.
        raise UnavailableError(f"The answer to {what} is not GitHub's.", response.status_code) from None


def retry(pause: Pause, attempt: Callable[[], T]) -> T:
    """Repeat an attempt for as long as GitHub is briefly unavailable."""
    retrying = Retrying(
        retry=retry_if_exception_type(UnavailableError),
        stop=stop_after_attempt(ATTEMPTS),
        wait=_wait,
        sleep=pause,
        before_sleep=_report,
        reraise=True,
    )
    try:
        return retrying(attempt)
    except UnavailableError as error:
        # Another type, so that an enclosing `retry` does not multiply the attempts.
        raise GitHubError(f"{error} Tried {ATTEMPTS} times.", error.status, transient=True) from None


def _wait(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, UnavailableError)
    return min(max(error.at_least, error.backoff * 2.0 ** (state.attempt_number - 1)), _LONGEST_WAIT)


def _report(state: RetryCallState) -> None:
    cause = state.outcome and state.outcome.exception()
    log.warning("waiting for GitHub", seconds=round(state.upcoming_sleep), cause=str(cause))


def _failure(what: str, response: Response[Any]) -> GitHubError:
    status, headers, complaint = response.status_code, response.headers, _complaint(response)
    message = f"GitHub answered {status} to {what}: {complaint.rstrip('.')}."
    if status in (301, 404, 410):
        return GoneError(message, status)
    if status not in (403, 408, 429) and status < 500:
        return GitHubError(message, status)
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return UnavailableError(message, status, at_least=int(seconds))
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return UnavailableError(message, status, at_least=int(reset) - _their_time(headers) + 1)
    # A secondary limit may come with no header at all, and then only its wording tells it from a refusal.
    if status == 429 or "rate limit" in complaint.lower() or "abuse detection" in complaint.lower():
        return UnavailableError(message, status, backoff=60)
    return GitHubError(message, status) if status == 403 else UnavailableError(message, status)


def _their_time(headers: Mapping[str, str]) -> float:
    """A limit resets by GitHub's clock, which ours may be ahead of."""
    try:
        return parsedate_to_datetime(headers.get("date", "")).timestamp()
    except ValueError:
        return time.time()


def _complaint(response: Response[Any]) -> str:
    try:
        complaint = _Complaint.model_validate_json(response.content)
    except ValidationError:
        return response.raw_response.reason_phrase
    return "; ".join([complaint.message, *map(str, complaint.errors)])[:500]
