"""The model: its key and its price."""

from collections.abc import Iterator

from agents.prices import tariff
from app.doctor.findings import Finding
from app.settings import Settings


def check(settings: Settings) -> Iterator[Finding]:
    if not settings.anthropic_api_key:
        yield Finding("model", "problem", "There is no key.", "Set ANTHROPIC_API_KEY.")
    tariff(settings.model, settings.prices)
    yield Finding("model", "ok", f"{settings.model} has a price.")
