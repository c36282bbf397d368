"""Finding `/agent-fix` in a comment. It counts at the start of a line of the writer's own words."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from markdown_it import MarkdownIt

from webhooks.events import COMMAND, Verb

_BARE = ("stop", "update", "approve", "help")
_LINE = re.compile(rf"(?i){COMMAND}(?:[\s:,]+|$)(.*)")
_QUOTING = re.compile(r"(?i)<(/?)(?:blockquote|pre|code)\b")


@dataclass(frozen=True)
class Command:
    verb: Verb
    text: str = ""
    """The guidance after `retry`, or the whole comment for `revise`."""


def find_command(comment: str) -> Command | None:
    found = (_LINE.fullmatch(line) for line in _own_lines(comment)) if COMMAND in comment.lower() else ()
    if not (match := next(filter(None, found), None)):
        return None
    words = re.findall(r"[\w`]+", re.split(r"[,.;:!](?:\s|$)", match[1].lower())[0])
    if words[:1] == ["retry"]:
        return Command("retry", re.sub(rf"(?im)^ *{COMMAND}\W+retry[:,.]? *", "", comment).strip())
    # "stop using a regular expression" is feedback.
    word = " ".join(word for word in words if word not in ("please", "now", "thanks", "it", "lgtm"))
    # So is "approve, but rename it first".
    if word == "stop" or (
        word in _BARE and re.search(r"[,.;:!]\s+(?!please|thanks)\w", match[1], re.I) is None
    ):
        return Command(cast(Verb, word))
    mistyped = (
        word.isalpha()
        and word not in _BARE
        and difflib.get_close_matches(word, [*_BARE, "retry"], cutoff=0.7)
    )
    return Command("help") if mistyped or comment.strip().lower() == COMMAND else Command("revise", comment)


def _own_lines(comment: str) -> Iterator[str]:
    """With code spans left in their backticks, and without quotations, lists or blocks of code."""
    depth = 0
    for block in MarkdownIt("commonmark").parse(comment):
        if block.type == "html_block":
            depth = _deepened(depth, block.content)
        if block.type != "inline" or block.level > 1:
            continue
        text = ""
        for piece in block.children or ():
            if piece.type == "html_inline":
                depth = _deepened(depth, piece.content)
            elif piece.type in ("softbreak", "hardbreak"):
                text += "\n"
            elif not depth:
                text += f"`{piece.content}`" if piece.type == "code_inline" else piece.content
        yield from map(str.strip, text.split("\n"))


def _deepened(depth: int, html: str) -> int:
    return max(depth + sum(-1 if closing else 1 for closing in _QUOTING.findall(html)), 0)
