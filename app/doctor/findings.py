"""What a check says."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """The fields are public, in `doctor --json`."""

    check: str
    status: Literal["ok", "warning", "problem", "skipped"]
    message: str
    remedy: str = ""
    """Empty where the message already names it."""
