"""A role is a prompt, the side of the patch that it may change, and a typed result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel

from agents.handoffs import Change, Explanation, Plan, Review, Tests
from agents.model import Json
from agents.tools import TOOLS

H = TypeVar("H", bound=BaseModel)


@dataclass(frozen=True)
class Role(Generic[H]):
    name: str
    activity: str
    may_change: Literal["tests", "fix", "both"] | None
    handoff: type[H]
    max_turns: int
    prompt: str = ""
    """Its file in prompts/, where that is not named after the role."""

    @property
    def submit(self) -> str:
        return f"submit_{self.handoff.__name__.lower()}"


PLANNER = Role("Planner", "looking for the cause", None, Plan, 50)
TESTER = Role("Tester", "writing tests that show the problem", "tests", Tests, 50)
CODER = Role("Coder", "writing the fix", "fix", Change, 50)
DEBUGGER = Role("Debugger", "mending the fix", "fix", Change, 40)
CRITIC = Role("Critic", "reviewing the proven fix", None, Review, 25)
EXPLAINER = Role("Explainer", "writing the summary", None, Explanation, 8)
ROLES: tuple[Role[Any], ...] = (PLANNER, TESTER, CODER, DEBUGGER, CRITIC, EXPLAINER)


def tool_definitions(cast: Sequence[Role[Any]] = ROLES) -> list[Json]:
    """Every role is sent every tool, because the tools begin the cached prefix that all of them share."""
    shapes: dict[str, type[BaseModel]] = {**TOOLS, **{role.submit: role.handoff for role in cast}}
    return [_definition(name, shape.model_json_schema()) for name, shape in shapes.items()]


def _definition(name: str, schema: Json) -> Json:
    properties = {
        field: {key: value for key, value in details.items() if key not in ("title", "minLength")}
        for field, details in schema["properties"].items()
    }
    return {
        "name": name,
        "description": " ".join(schema["description"].split()),
        "input_schema": {"type": "object", "properties": properties, "required": schema["required"]},
    }
