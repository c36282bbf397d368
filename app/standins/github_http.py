"""Requests and refusals, as the GitHub stand-in and the tests that intercept it see them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError
from starlette.responses import JSONResponse, Response

API_ROOT = "/api/v3"


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    query: Mapping[str, str]
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)

    def fields(self, schema: type[BaseModel]) -> dict[str, Any]:
        """The body, once it has passed one of githubkit's schemas."""
        try:
            schema.model_validate_json(self.body, extra="forbid")
        except ValidationError as error:
            raise RefusalError(422, f"Invalid request. {error}") from None
        return dict(self.json())


def failure(status: int, message: str = "Server Error", headers: Mapping[str, str] | None = None) -> Response:
    """An error in GitHub's form."""
    return JSONResponse({"message": message, "status": str(status)}, status, headers)


class RefusalError(Exception):
    """Ends a request with an error. GitHub puts the cause of a failed validation in a list of its own."""

    def __init__(self, status: int, message: str, detail: str | None = None) -> None:
        errors = {"errors": [{"code": "custom", "message": detail}]} if detail else {}
        self.response = JSONResponse({"message": message, "status": str(status), **errors}, status)


def invalid(detail: str) -> RefusalError:
    return RefusalError(422, "Validation Failed", detail)


def not_found() -> RefusalError:
    return RefusalError(404, "Not Found")
