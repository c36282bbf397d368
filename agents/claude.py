"""The Anthropic client: streaming, prompt caching, retries and the cost of each reply."""

from collections.abc import Sequence
from typing import Any, cast

import anthropic
import httpx2
import tenacity

from agents.cancellation import Cancellation
from agents.model import MALFORMED, Json, ModelError, Reply, Request, Usage
from agents.prices import Tariff

MAX_OUTPUT_TOKENS = 32_000
ATTEMPTS = 6
_LONGEST_WAIT = 120
_SPENDING_CAPS = {"enforced_spend_limit_reached", "contract_spend_limit_reached"}
# An error in mid-stream arrives with status 200, so only its type says what it is.
_PASSING_TROUBLE = {"overloaded_error", "api_error", "rate_limit_error", "timeout_error"}
_ADVICE = {
    401: " Check ANTHROPIC_API_KEY.",
    402: " Check the account's billing.",
    404: " Check AGENT_FIX_MODEL and ANTHROPIC_BASE_URL.",
}


class _Interrupted(Exception):
    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Claude:
    def __init__(
        self, model: str, tariff: Tariff, cancellation: Cancellation, *, api_key: str, base_url: str | None
    ) -> None:
        self._model = model
        self._tariff = tariff
        self._cancellation = cancellation
        self._client = anthropic.Anthropic(api_key=api_key, base_url=base_url, max_retries=0)

    def close(self) -> None:
        self._client.close()

    def reply(self, request: Request) -> Reply:
        billed: list[Usage] = []
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Interrupted),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=_backoff,
            sleep=self._cancellation.pause,
            reraise=True,
        )
        try:
            content, stop_reason = retrying(self._cancellation.race, lambda: self._attempt(request, billed))
        except _Interrupted as error:
            raise ModelError(
                f"The model gave no reply in {ATTEMPTS} tries: {error}", transient=True
            ) from None
        cost = sum(map(self._tariff, billed))
        return Reply(
            content=content, stop_reason=stop_reason, usage=billed[-1], cost_usd=cost, model=self._model
        )

    def _attempt(self, request: Request, billed: list[Usage]) -> tuple[list[Json], str]:
        try:
            return self._stream(request, billed)
        except anthropic.APIStatusError as error:
            raise _classify(error) from None
        except (anthropic.APIConnectionError, httpx2.TransportError) as error:
            raise _Interrupted(f"the connection failed ({type(error).__name__}).") from None

    def _stream(self, request: Request, billed: list[Usage]) -> tuple[list[Json], str]:
        message = None
        with self._client.messages.stream(
            model=self._model,
            max_tokens=MAX_OUTPUT_TOKENS,
            tools=cast(Any, request.tools),
            system=request.system,
            messages=cast(Any, with_breakpoints(request.messages)),
        ) as stream:
            try:
                for _ in stream:
                    message = stream.current_message_snapshot
                    self._cancellation.check()
            except ValueError:  # the SDK's word for tool input that is not JSON
                if message:
                    return [], MALFORMED
            finally:
                if message:
                    billed.append(_usage(message.usage))
        if not message or not message.stop_reason:
            raise _Interrupted("its stream ended early.")
        content = [_block(block) for block in message.content]
        if any(block["type"] == "tool_use" and not isinstance(block["input"], dict) for block in content):
            return [], MALFORMED
        return content, message.stop_reason


def with_breakpoints(messages: Sequence[Json]) -> list[Json]:
    """Mark what to cache: the briefing that all roles share, after its images, and the last two user turns.

    The briefing is kept for an hour because a suite may run between two roles. A breakpoint looks back
    only 20 blocks, so marking the turn before the last keeps the hit after many parallel tool calls.
    """
    marked = [{**message, "content": list(message["content"])} for message in messages]
    for message in [message for message in marked if message["role"] == "user"][-2:]:
        message["content"][-1] = {**message["content"][-1], "cache_control": {"type": "ephemeral"}}
    opening = marked[0]["content"]
    briefing = next(place for place, block in enumerate(opening) if block["type"] == "text")
    opening[briefing] = {**opening[briefing], "cache_control": {"type": "ephemeral", "ttl": "1h"}}
    return marked


def _block(block: anthropic.BaseModel) -> Json:
    return block.model_dump(mode="json", exclude_none=True, exclude={"parsed_output"}, warnings=False)


def _usage(usage: anthropic.types.Usage) -> Usage:
    for_an_hour = usage.cache_creation.ephemeral_1h_input_tokens if usage.cache_creation else 0
    return Usage(
        input=usage.input_tokens,
        output=usage.output_tokens,
        cache_read=usage.cache_read_input_tokens or 0,
        cache_write_5m=(usage.cache_creation_input_tokens or 0) - for_an_hour,
        cache_write_1h=for_an_hour,
    )


def _classify(error: anthropic.APIStatusError) -> Exception:
    said = f"{error.type or error.status_code}: {error.api_message or 'no reason given'}".rstrip(".") + "."
    if error.error_code in _SPENDING_CAPS:
        return ModelError(f"The Anthropic account has reached its spending limit ({said})")
    if error.status_code in (408, 409, 429) or error.status_code >= 500 or error.type in _PASSING_TROUBLE:
        retry_after = error.response.headers.get("retry-after", "")
        return _Interrupted(said, float(retry_after) if retry_after.isdecimal() else 0)
    return ModelError(f"The model's API refused the request with {said}{_ADVICE.get(error.status_code, '')}")


def _backoff(state: tenacity.RetryCallState) -> float:
    assert state.outcome
    asked = cast(_Interrupted, state.outcome.exception()).retry_after
    return min(max(asked, tenacity.wait_exponential_jitter(1)(state)), _LONGEST_WAIT)
