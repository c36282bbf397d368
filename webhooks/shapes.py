"""The parts that many of GitHub's payloads share. Only the fields in use are checked: the others change."""

from pydantic import AwareDatetime, BaseModel

from webhooks.events import Id, Issue, Repo, Text, is_our_label


class Label(BaseModel):
    name: Text


class User(BaseModel):
    login: Text
    type: Text = "User"


class Installation(BaseModel):
    id: Id


class Payload(BaseModel):
    installation: Installation
    repository: Repo
    sender: User | None = None

    @property
    def person(self) -> str | None:
        """The sender's name, unless it is a bot's."""
        return self.sender.login if self.sender and self.sender.type != "Bot" else None


class PostedIssue(Issue):
    updated_at: AwareDatetime
    state: Text = "open"
    labels: list[Label | None] | None = None
    pull_request: object = None

    @property
    def labelled(self) -> bool:
        return any(label and is_our_label(label.name) for label in self.labels or ())

    def words(self) -> Issue:
        return Issue(number=self.number, title=self.title, body=self.body)
