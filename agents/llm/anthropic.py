"""The Anthropic SDK's clients: streaming, prompt caching, retries and the cost of each reply."""

import re
import ssl
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from functools import cache
from typing import Any, cast

import anthropic
import httpx2
import tenacity

from agents.cancellation import Cancellation
from agents.llm.context_window import DEFAULT_CONTEXT, Window
from agents.llm.model import CONTEXT_FULL, MALFORMED, Json, ModelError, Reply, Request, Usage
from agents.llm.prices import Tariff
from agents.llm.providers import Effort, Provider
from agents.llm.repair_calls import repair_calls

ATTEMPTS = 6
_LONGEST_WAIT = 120
# A model on a CPU can read for many minutes before its first word.
_LOCAL_TIMEOUT = httpx2.Timeout(1800, connect=5)
_SPENDING_CAPS = {"enforced_spend_limit_reached", "contract_spend_limit_reached"}
# An error in mid-stream arrives with status 200, so only its type says what it is.
_PASSING_TROUBLE = {
    *("overloaded_error", "api_error", "rate_limit_error", "timeout_error"),
    *("throttlingException", "serviceUnavailableException", "internalServerException"),
    *("modelStreamErrorException", "modelTimeoutException"),
}
# No provider has a code for these.
_TOO_LONG = re.compile(
    r"(?i)(prompt|input|request|conversation|messages?) (is |are |was )?too (long|large)"
    r"|context[ _](length|window|size|limit)|exceeds? (the )?(\S+ ){0,3}context|too many (input )?tokens"
    r"|maximum (prompt|input) length|(input|prompt) (token count|tokens?|length)\b.{0,40}\bexceed"
    r"|reduce the length|longer than the max"
)
_NO_CREDIT = re.compile(r"(?i)credit balance|insufficient[ _](credits?|funds|balance|quota)")
_UNPARSED_CALL = re.compile(
    r"(?i)pars\w+ tool call|tool call pars|XML syntax error|failed to parse (json|xml)|invalid tool call"
)
_THINKS_ONLY_IF_ASKED = re.compile(r"opus-4-[78]")
_PROBE = Request(
    [{"name": "ready", "description": "Say that you are ready.", "input_schema": {"type": "object"}}],
    "This is a check of the connection.",
    [{"role": "user", "content": [{"type": "text", "text": "Say OK."}]}],
)


class _Interrupted(Exception):
    def __init__(self, message: str, retry_after: float = 0, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail
        self.retry_after = retry_after


class _Unusable(Exception):
    """An error that the conversation can recover from. The message is the stop reason that it gets."""


class Claude:
    def __init__(
        self,
        name: str,
        tariff: Tariff,
        cancellation: Cancellation,
        provider: Provider,
        *,
        effort: Effort | None = None,
        context: int = DEFAULT_CONTEXT,
    ) -> None:
        self.name = name
        self.context = context
        self._tariff = tariff
        self._cancellation = cancellation
        self._provider = provider
        self._effort = None if provider.is_local else effort
        window = Window(context)
        self._max_tokens = window.long_reply if self._effort in ("xhigh", "max") else window.reply
        self._client = _connect(provider)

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
            content, stop_reason = retrying(self._send_in_thread, request, billed)
        except _Unusable as error:
            content = []
            stop_reason = str(error)
        except _Interrupted as error:
            raise ModelError(
                f"The model gave no reply in {ATTEMPTS} tries: {error}",
                detail=error.detail,
                transient=True,
                cost_usd=sum(map(self._tariff, billed)),
            ) from None
        usage = billed[-1] if billed else Usage()
        cost = sum(map(self._tariff, billed))
        return Reply(content=content, stop_reason=stop_reason, usage=usage, cost_usd=cost, model=self.name)

    def probe(self) -> None:
        """One short request, without retries. Raises `ModelError`."""
        patience = 300 if self._provider.is_local else 30
        try:
            with self._sorted_errors(), self._open(_PROBE, max_tokens=16, timeout=patience) as stream:
                answered = next(iter(stream), None)
        except (_Interrupted, _Unusable) as error:
            detail = error.detail if isinstance(error, _Interrupted) else ""
            raise ModelError(f"The model gave no reply: {error}", detail=detail, transient=True) from None
        if not answered:
            raise ModelError(f"That is not a model's answer. Check {self._provider.place_setting}.")

    def _send_in_thread(self, request: Request, billed: list[Usage]) -> tuple[list[Json], str]:
        """Nothing can wake a thread that reads from a silent server, so a cancelled run leaves it behind."""
        result: Future[tuple[list[Json], str]] = Future()

        def send() -> None:
            try:
                result.set_result(self._send(request, billed))
            except BaseException as error:  # noqa: BLE001 - raised again in the waiting thread
                result.set_exception(error)

        threading.Thread(target=send, daemon=True).start()
        wait([result, self._cancellation.signal], return_when=FIRST_COMPLETED)
        self._cancellation.check()
        return result.result()

    def _send(self, request: Request, billed: list[Usage]) -> tuple[list[Json], str]:
        message = None
        with self._sorted_errors(), self._open(request, max_tokens=self._max_tokens) as stream:
            try:
                for _ in stream:
                    message = stream.current_message_snapshot
                    self._cancellation.check()
            except ValueError:  # the SDK's word for tool input that is not JSON
                if message:
                    raise _Unusable(MALFORMED) from None
            finally:
                if message:
                    billed.append(_usage(message.usage))
        if message and not message.stop_reason and self._provider.is_local:
            # Ollama drops an error that comes after its first chunk, and would fail the same way again.
            raise ModelError(
                "The local model's reply broke off. See its server's log.", about_the_request=True
            )
        if not message or not message.stop_reason:
            raise _Interrupted("its stream ended early.")
        content = [_block(block) for block in message.content]
        if self._provider.is_local:
            content = repair_calls(content, request.tools)
        if any(block["type"] == "tool_use" and not isinstance(block["input"], dict) for block in content):
            raise _Unusable(MALFORMED)
        return content, message.stop_reason

    def _open(self, request: Request, **options: Any) -> anthropic.MessageStreamManager[Any]:
        messages = request.messages if self._provider.is_local else with_breakpoints(request.messages)
        return self._client.messages.stream(
            model=self.name,
            tools=cast(Any, request.tools),
            system=request.system,
            messages=cast(Any, messages),
            output_config={"effort": self._effort} if self._effort else anthropic.omit,
            thinking={"type": "adaptive"} if _THINKS_ONLY_IF_ASKED.search(self.name) else anthropic.omit,
            **options,
        )

    @contextmanager
    def _sorted_errors(self) -> Iterator[None]:
        """By what should happen next."""
        provider = self._provider
        try:
            yield
        except anthropic.APIStatusError as error:
            raise _classify(error, provider) from None
        except (anthropic.APIConnectionError, httpx2.TransportError) as error:
            raise _Interrupted(
                f"the connection failed ({type(error).__name__}). Check {provider.place_setting}."
            ) from None
        except Exception as error:
            if not _is_about_credentials(error):
                raise
            # Its text may quote an address or an account.
            raise ModelError(
                f"Signing in to {provider.name.capitalize()} failed ({type(error).__name__}). "
                f"Check {provider.key_setting}."
            ) from None


def _connect(
    provider: Provider,
) -> anthropic.Anthropic | anthropic.AnthropicBedrock | anthropic.AnthropicVertex:
    key = provider.key
    common: dict[str, Any] = {
        "base_url": provider.url,
        "max_retries": 0,
        "http_client": anthropic.DefaultHttpxClient(verify=_trust()),
    }
    if provider.name == "bedrock":
        return anthropic.AnthropicBedrock(api_key=key, aws_region=provider.region, **common)
    if provider.name == "vertex":
        assert provider.region and provider.project
        return anthropic.AnthropicVertex(
            access_token=key, region=provider.region, project_id=provider.project, **common
        )
    if provider.is_local:
        # Without a key, the SDK would send the one in the environment.
        return anthropic.Anthropic(api_key=key or "none", timeout=_LOCAL_TIMEOUT, **common)
    return anthropic.Anthropic(api_key=key, **common)


@cache
def _trust() -> ssl.SSLContext:
    """The SDK would read the certificate authorities anew for each client."""
    return httpx2.create_ssl_context()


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


def _classify(error: anthropic.APIStatusError, provider: Provider) -> Exception:
    body = error.body if isinstance(error.body, dict) else {}
    reason = str(error.api_message or body.get("message") or body.get("error") or "no reason given")
    status = error.status_code
    kind = error.type if re.fullmatch(r"[A-Za-z_]{1,40}", error.type or "") else f"status {status}"
    if error.error_code in _SPENDING_CAPS:
        return ModelError("The model's account has reached its spending limit.", detail=reason)
    if status == 402 or _NO_CREDIT.search(reason):
        return ModelError("The model's account is out of credit, or has a billing problem.", detail=reason)
    is_throttled = status == 429 or error.type in ("rate_limit_error", "throttlingException")
    # A rate limit, too, may speak of too many tokens.
    if status == 413 or (not is_throttled and _TOO_LONG.search(reason)):
        return _Unusable(CONTEXT_FULL)
    if provider.is_local and _UNPARSED_CALL.search(reason):
        return _Unusable(MALFORMED)
    if status in (408, 409, 429) or status >= 500 or error.type in _PASSING_TROUBLE:
        retry_after = error.response.headers.get("retry-after", "")
        return _Interrupted(f"{kind}.", float(retry_after) if retry_after.isdecimal() else 0, reason)
    advice = {
        401: provider.key_setting,
        403: f"{provider.key_setting}, and the account's access to the model",
        404: f"AGENT_FIX_MODEL, AGENT_FIX_ROLES and {provider.place_setting}",
    }.get(status, "AGENT_FIX_MODEL, AGENT_FIX_EFFORT and AGENT_FIX_ROLES")
    return ModelError(
        f"The model's API refused the request with {kind}. Check {advice}.",
        detail=reason,
        about_the_request=status in (400, 422),
    )


def _is_about_credentials(error: Exception) -> bool:
    from_a_cloud_library = type(error).__module__.startswith(("botocore.exceptions", "google.auth"))
    return from_a_cloud_library or (isinstance(error, RuntimeError) and "Could not resolve" in str(error))


def _backoff(state: tenacity.RetryCallState) -> float:
    assert state.outcome
    asked = cast(_Interrupted, state.outcome.exception()).retry_after
    return min(max(asked, tenacity.wait_exponential_jitter(1)(state)), _LONGEST_WAIT)
