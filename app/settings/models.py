"""Which models do the work, and where they are reached."""

from pydantic import Field, Json, SecretStr

from agents.prices import Price
from app.settings.fields import Section, Url


class ModelSettings(Section):
    anthropic_api_key: SecretStr | None = None
    anthropic_base_url: Url | None = None
    model: str = "claude-sonnet-5-6"
    prices: Json[dict[str, Price]] = Field(default_factory=dict)
