"""What a delivery means: work is asked for or taken back, a repository changed, or the App came or went."""

import re
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field

LABEL = "agent-fix"

# JSON can spell NULs and lone surrogates, but PostgreSQL refuses the first and UTF-8 the second.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def _storable(value: object) -> object:
    if value is None:
        return ""
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value) if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_storable)]
Id = Annotated[int, Field(strict=True, gt=0, lt=2**63)]
Request = Literal["labeled", "opened", "reopened"]
Reason = Literal["unlabelled", "closed", "deleted", "transferred"]


def is_our_label(name: str) -> bool:
    return name.lower() == LABEL


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Repo(_Record):
    id: Id
    """Unlike the name, it survives a rename or a transfer."""
    full_name: Text


class Issue(_Record):
    number: Id
    title: Text
    body: Text = ""


class Labelled(_Record):
    """A person put the label on an open issue. Whether they may ask for work is not yet known."""

    action: Request = "labeled"
    installation_id: Id
    repo: Repo
    issue: Issue
    sender: Text
    at: AwareDatetime
    """When the issue last changed, in whole seconds. Deliveries arrive in any order."""


class Withdrawn(_Record):
    """Whatever was asked for on this issue is no longer wanted."""

    repo: Repo
    number: Id
    at: AwareDatetime
    reason: Reason


class Changed(_Record):
    """The default branch moved, or a pull request was closed or reopened. GitHub is asked for the rest."""

    installation_id: Id
    repo: Repo
    pull_request: Id | None = None


class Installed(_Record):
    installation_id: Id
    repos: list[Repo]


class Uninstalled(_Record):
    installation_id: Id
    repos: list[Repo] | None = None
    """None is all of them."""


Event = Labelled | Withdrawn | Changed | Installed | Uninstalled
