"""The words that the bot writes on GitHub. Each untrusted piece is bounded, so that the whole fits."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from typing import TYPE_CHECKING

import jinja2

from agents.loop.journal import Spend
from agents.outcome import Comparison, Fix, Outcome
from app.comments import escaping
from app.comments.markers import ASKS
from sandbox.common.text import clip, count
from sandbox.gate.verdict import Proof, Verdict
from webhooks.events import COMMAND, LABEL

if TYPE_CHECKING:
    from app.store.orders import Order
    from app.store.runs import Run

ROOM = 64_000
"""Characters. GitHub takes 65,535, and hidden markers need some."""
MOST_COMPARISONS = 3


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
    return escaping.plain(escaping.one_line(fix.explanation.title, 100))


def commit_message(fix: Fix, issue: int, signer: str = "") -> str:
    paragraphs = (escaping.one_line(text, 1500) for text in (fix.explanation.cause, fix.explanation.fix))
    wrapped = (textwrap.fill(text, 72, break_long_words=False, break_on_hyphens=False) for text in paragraphs)
    # The body is made safe as a whole, because a keyword and its number could straddle two paragraphs.
    words = escaping.plain("\n\n".join([escaping.one_line(fix.explanation.title, 100), *wrapped]))
    return _signed(f"{words}\n\nFixes #{issue}", signer)


def revision_message(subject: str, signer: str = "") -> str:
    return _signed(escaping.plain(escaping.one_line(subject, 100)), signer)


def pull_request(
    fix: Fix, issue: int | None, receipt: Receipt, commit: str = "", *, room: int = ROOM, first: bool = True
) -> str:
    """`first` is false once people may have read the pull request, or added to it."""
    # A failure's one line may only say what was expected.
    shown = any(fix.symptom in failure.message for failure in fix.proof.fail_to_pass)
    values = {**dict(fix), "symptom": "" if shown else fix.symptom, "issue": issue, "commit": commit}
    values["comparisons"] = _worth_showing(fix.comparisons)
    return _render("pull_request", room, **values, first=first, receipt=receipt)


def working(stage: str, receipt: Receipt, *, on_pull: bool = False) -> str:
    return _render("working", stage=stage, receipt=receipt, on_pull=on_pull)


def last_word(
    order: "Order",
    outcome: Outcome,
    receipt: Receipt,
    url: str | None = None,
    commit: str | None = None,
    answers: Sequence[str] = (),
) -> str:
    """How a run ended. `url` is the pull request that it opened, and `commit` the one that it added."""
    if order.kind == "prove":
        return _render("offer", outcome=outcome, commit=order.commit, receipt=receipt)
    return revised(outcome, commit, answers, receipt) if order.pull else ending(outcome, url, receipt)


def ending(outcome: Outcome, pull_request_url: str | None, receipt: Receipt) -> str:
    return _render(
        "ending", outcome=outcome, url=pull_request_url, next_step=next_step(outcome), receipt=receipt
    )


def next_step(outcome: Outcome) -> str:
    """What a maintainer can do about a run that gave no fix. Empty if there is nothing to do."""
    return _render("next_step", outcome=outcome)


def held(fix: Fix, diff: str, receipt: Receipt, *, on_pull: bool) -> str:
    return _render("held", fix=fix, diff=diff, receipt=receipt, on_pull=on_pull)


def revised(outcome: Outcome, commit: str | None, answers: Sequence[str], receipt: Receipt) -> str:
    """`answers` are the replies that belong to no thread."""
    return _render("revised", outcome=outcome, commit=commit, answers=answers, receipt=receipt)


def reply(text: str, commit: str | None) -> str:
    return _render("reply", text=text, commit=commit)


def check_title(proof: Proof) -> str:
    if proof.claim == "refactor":
        return "Proven as a refactor: no test lost, no regressions"
    if proof.claim == "tests":
        return f"Proven as tests: {count(len(proof.new_tests), 'new test')}, no regressions"
    return f"Proven: {count(len(proof.fail_to_pass), 'test')} from red to green, no regressions"


def check_passed(proof: Proof, commit: str) -> str:
    return _render("check", proof=proof, commit=commit)


def check_failed(outcome: Outcome) -> str:
    return _render("check", proof=None, outcome=outcome)


def verdict_report(verdict: Verdict, commit: str = "") -> str:
    return _render("verdict", verdict=verdict, commit=commit)


def contribution_summary(name: str, commit: str, **values: object) -> str:
    return _render(f"contribution_{name}", commit=commit, **values)


def job_summary(runs: Sequence["Run"]) -> str:
    return _render("job", runs=runs)


def help_text(*, on_pull: bool, is_ours: bool = True) -> str:
    return _render("help", on_pull=on_pull) if is_ours else _render("contribution_help")


def _worth_showing(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """The issue's own example, and then other commands whose output changed."""
    latest = {each.command: each for each in comparisons}.values()
    examples = [each for each in latest if each.is_issue_example]
    # Earlier tries at the example were often mistyped, and failed alike on both trees.
    shown = [each for each in examples if each.differs][-1:] or examples[-1:]
    shown += [each for each in latest if each.differs and not each.is_issue_example]
    return shown[:MOST_COMPARISONS]


def _transcript(comparison: Comparison, characters: int) -> str:
    """The command and its outputs as a diff, so that GitHub colours them."""
    command, before, after = (
        clip(text, characters).split("\n")
        for text in (comparison.command, comparison.before, comparison.after)
    )
    lines = [f"$ {command[0]}", *(f"> {line}" for line in command[1:])]
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind == "equal":
            lines += [f"  {line}" for line in before[start:end]]
        else:
            lines += [f"- {line}" for line in before[start:end]]
            lines += [f"+ {line}" for line in after[new_start:new_end]]
    return escaping.diff("\n".join(lines))


def _signed(message: str, signer: str) -> str:
    return f"{message}\n\nSigned-off-by: {signer}\n" if signer else f"{message}\n"


def _render(name: str, room: int = ROOM, /, **values: object) -> str:
    """Cutting the finished text could cut a fence, and bring what it holds to life. So the pieces shrink."""
    for share in (1, 0.7, 0.5, 0.25, 0.1, 0.03):
        text = _templates(share).get_template(f"{name}.md").render(values).strip()
        if len(text) <= room:
            break
    return text


@cache
def _templates(share: float) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("app.comments"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def size(characters: int) -> int:
        return round(characters * share)

    templates.globals |= {"label": LABEL, "command": COMMAND, "asks": ASKS, "size": size}
    templates.filters |= {
        "prose": lambda text: escaping.prose(clip(text, size(3000))),
        "form": lambda text: escaping.form(clip(text, size(6000))),
        "line": lambda text: escaping.prose(escaping.one_line(text, size(600))),
        "code": lambda text: escaping.code(escaping.one_line(text, size(200))),
        "block": lambda text, language="": escaping.block(clip(text, size(3000)), language),
        "diff": lambda text, most: escaping.diff(clip(text, size(most))),
        "transcript": lambda comparison: _transcript(comparison, size(700)),
        "count": count,
        "duration": duration,
        "cell": lambda text: (
            escaping.prose(escaping.one_line(text, size(200))).replace("\\|", "|").replace("|", "\\|")
        ),
    }
    return templates
