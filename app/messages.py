"""The words that the bot writes on GitHub. Each untrusted piece is bounded, so that the whole fits."""

import textwrap
from dataclasses import dataclass
from functools import cache

import jinja2

from agents.journal import Spend
from agents.outcome import Fix, Outcome
from app import markdown
from sandbox.text import clip, count
from webhooks.events import LABEL


@dataclass(frozen=True)
class Receipt:
    """The small print under everything that a run writes."""

    run_id: str
    model: str
    spend: Spend

    def __str__(self) -> str:
        cost = f"${self.spend.cost_usd:.2f} in {count(self.spend.calls, 'call')} to {self.model}"
        return f"agent-fix run {self.run_id} · {cost} · {duration(self.spend.seconds)}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def title(fix: Fix) -> str:
    return markdown.plain(markdown.one_line(fix.explanation.title, 100))


def commit_message(fix: Fix, issue: int) -> str:
    paragraphs = (markdown.one_line(text, 1500) for text in (fix.explanation.cause, fix.explanation.fix))
    wrapped = (textwrap.fill(text, 72, break_long_words=False, break_on_hyphens=False) for text in paragraphs)
    # The body is made safe as a whole, because a keyword and its number could straddle two paragraphs.
    words = markdown.plain("\n\n".join([markdown.one_line(fix.explanation.title, 100), *wrapped]))
    return f"{words}\n\nFixes #{issue}\n"


def pull_request(fix: Fix, issue: int | None, receipt: Receipt) -> str:
    # A failure's one line may only say what was expected.
    shown = any(fix.symptom in failure.message for failure in fix.proof.fail_to_pass)
    return _render("pull_request", shown=shown, **dict(fix), issue=issue, receipt=receipt)


def working(stage: str, receipt: Receipt) -> str:
    return _render("working", stage=stage, receipt=receipt)


def ending(outcome: Outcome, pull_request_url: str | None, receipt: Receipt) -> str:
    return _render("ending", outcome=outcome, url=pull_request_url, receipt=receipt)


def _render(name: str, **values: object) -> str:
    return _templates().get_template(f"{name}.md").render(values, label=LABEL).strip()


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("app"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "prose": lambda text: markdown.prose(clip(text, 3000)),
        "line": lambda text: markdown.prose(markdown.one_line(text, 600)),
        "code": lambda text: markdown.code(markdown.one_line(text, 200)),
        "block": lambda text, language="": markdown.block(clip(text, 3000), language),
        "count": count,
    }
    return templates
