"""Which models do the work, and where they are reached."""

from typing import Annotated

from pydantic import BeforeValidator, Field, Json, SecretStr

from agents.ablation import switched_off
from agents.prices import Price
from app.settings.fields import Section, Url


class ModelSettings(Section):
    anthropic_api_key: SecretStr | None = None
    anthropic_base_url: Url | None = None
    provider_key: SecretStr | None = None
    model: str = "claude-sonnet-5-6"
    prices: Json[dict[str, Price]] = Field(default_factory=dict)
    without: Annotated[frozenset[str], BeforeValidator(switched_off)] = frozenset()

    def model_names(self) -> list[str]:
        """Each model that a run may use, the default first."""
        return [self.model]
