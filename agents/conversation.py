"""The one tool loop that every role runs: ask the model, carry out its calls, stop when it hands off."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic

from pydantic import ValidationError

from agents.context.discussion import Screenshot
from agents.journal import Journal
from agents.model import MALFORMED, Json, Model, Reply, Request
from agents.outcome import Record, Stop
from agents.prompts import render
from agents.roles import H, Role, tool_definitions
from agents.tools import TOOLS, Desk, ToolError
from agents.workspace import Undone
from sandbox.text import Progress, printable

MAX_WASTED_TURNS = 3
WARN_AT_REPEATS, STOP_AT_REPEATS = 3, 6
MAX_REFUSED_HANDOFFS = 5
LAST_TURNS = 4

# A reply that ends for one of these reasons may stop in mid-call, so none of it is run or kept.
_DISCARDED = {
    "max_tokens": "Your reply ran past the output limit and was discarded. Take a smaller step.",
    "schema_enforcement_failed": "Your reply did not fit the tools' schemas and was discarded. Try again.",
    MALFORMED: "A tool call's input was not a valid JSON object, so your reply was discarded. Try again.",
}
_FATAL = {
    "refusal": "The model refused to continue as the {role}.",
    "model_context_window_exceeded": "The {role} filled the model's context before finishing.",
}


class ToolResult(Record):
    output: str
    is_error: bool = False
    patch: bytes | None = None
    """The workspace's whole patch, if the call changed it."""


@dataclass
class Conversation(Generic[H]):
    role: Role[H]
    cast: Sequence[Role[Any]]
    model: Model
    journal: Journal
    desk: Desk
    accept: Callable[[H], str]
    """Checks a hand-off: returns what the check saw, or raises `ToolError` to send the role back to work."""
    progress: Progress
    _repeats: Counter[str] = field(default_factory=Counter)
    _refused: int = 0

    def run(self, name: str, briefing: str, task: str, screenshots: Sequence[Screenshot]) -> tuple[H, str]:
        """The role's hand-off, and what `accept` said of it."""
        messages = [_message("user", [*(shot.block() for shot in screenshots), _text(briefing), _text(task)])]
        request = Request(tool_definitions(self.cast), render("system"), messages)
        # Replies belong to the prompt that they answered. After an upgrade changes it, the role starts again.
        opening = hashlib.sha256(json.dumps([request.tools, request.system, messages]).encode()).hexdigest()
        wasted = 0
        for turn in range(1, self.role.max_turns + 1):
            step = f"{name}/{opening[:8]}/{turn}"
            reply = self.journal.ask(step, self.model, request)
            if reply.stop_reason in _FATAL:
                raise Stop("not_fixed", _FATAL[reply.stop_reason].format(role=self.role.name))
            if reply.stop_reason in _DISCARDED or not reply.calls:
                wasted += 1
                if wasted > MAX_WASTED_TURNS:
                    raise Stop("not_fixed", f"The {self.role.name} gave {wasted} unusable replies in a row.")
                messages += self._prod(reply)
                continue
            wasted, answers = 0, []
            for number, call in enumerate(reply.calls, 1):
                result = self._result(f"{step}/{number}", call)
                if call["name"] == self.role.submit and not result.is_error:
                    return self.role.handoff.model_validate(call["input"]), result.output
                answers.append(self._answer(call, result))
            if 0 < (left := self.role.max_turns - turn) <= LAST_TURNS:
                answers.append(_text(f"Replies left before the run fails: {left}. Call {self.role.submit}."))
            messages += [_message("assistant", _kept(reply)), _message("user", answers)]
        raise Stop("not_fixed", f"The {self.role.name} did not finish within {self.role.max_turns} turns.")

    def _prod(self, reply: Reply) -> list[Json]:
        """The messages that follow a reply with nothing to carry out."""
        kept = [] if reply.stop_reason in _DISCARDED else _kept(reply)
        if reply.stop_reason == "pause_turn":
            return [_message("assistant", kept)] if kept else []
        nudge = f"Nobody reads plain replies. Go on with a tool, or finish with {self.role.submit}."
        return [
            _message("assistant", kept or [_text("(no usable reply)")]),
            _message("user", [_text(_DISCARDED.get(reply.stop_reason, nudge))]),
        ]

    def _result(self, step: str, call: Json) -> ToolResult:
        result = self.journal.step(step, ToolResult, lambda: self._carry_out(call))
        if result.patch is not None:
            self.desk.workspace.restore(result.patch)
        return result

    def _carry_out(self, call: Json) -> ToolResult:
        workspace = self.desk.workspace
        before = workspace.patch
        self.progress(f"{self.role.name}: {_headline(call)}")
        try:
            output, is_error = self._dispatch(call["name"], call["input"]), False
        except (ToolError, Undone) as error:
            output, is_error = str(error), True
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, p['loc'])) or 'input'}: {p['msg']}" for p in error.errors())
            output, is_error = f"Wrong input for {call['name']}. {'; '.join(problems)}", True
        patch = None if workspace.patch == before else workspace.patch
        return ToolResult(output=printable(output), is_error=is_error, patch=patch)

    def _dispatch(self, name: str, arguments: Json) -> str:
        if name in TOOLS:
            return TOOLS[name].model_validate(arguments).use(self.desk)
        if name == self.role.submit:
            return self.accept(self.role.handoff.model_validate(arguments))
        problem = (
            "belongs to another role" if any(name == role.submit for role in self.cast) else "does not exist"
        )
        raise ToolError(f"The tool {name} {problem}. You have {', '.join(TOOLS)} and {self.role.submit}.")

    def _answer(self, call: Json, result: ToolResult) -> Json:
        """The result as the model gets it, unless the role is going round in circles."""
        self._refused += call["name"] == self.role.submit
        if self._refused >= MAX_REFUSED_HANDOFFS:
            raise Stop(
                "not_fixed", f"The {self.role.name}'s work was refused {self._refused} times. {result.output}"
            )
        same = json.dumps([call["name"], call["input"], self.desk.workspace.tree], sort_keys=True)
        self._repeats[same] += 1
        if self._repeats[same] >= STOP_AT_REPEATS:
            raise Stop("not_fixed", f"The {self.role.name} kept repeating itself: {_headline(call)}")
        output = result.output
        if self._repeats[same] >= WARN_AT_REPEATS:
            output += (
                f"\n[You have made this call {self._repeats[same]} times on the same code. Try another way.]"
            )
        return {
            "type": "tool_result",
            "tool_use_id": call["id"],
            "content": output,
            "is_error": result.is_error,
        }


def _kept(reply: Reply) -> list[Json]:
    """The API returns empty text blocks, but does not take them back."""
    return [block for block in reply.content if block["type"] != "text" or block["text"].strip()]


def _headline(call: Json) -> str:
    subject = next((call["input"][key] for key in ("command", "path", "query") if key in call["input"]), "")
    return " ".join(f"{call['name']} {subject}".split())[:100]


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _message(role: str, content: list[Json]) -> Json:
    return {"role": role, "content": content}
