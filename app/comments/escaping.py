"""Keeping untrusted text as text on GitHub: no live mention, closing keyword, link, image or HTML."""

import re

from sandbox.common.text import printable

_BREAK = "\u200b"  # a zero-width space: GitHub's patterns stop at it, and readers do not see it
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]|\x1b\\[[0-9;]*m")
_KEYWORD = re.compile(
    r"(?i)(c(?=lose[sd]?\W)|f(?=ix(?:e[sd])?\W)|r(?=esolve[sd]?\W))(\w+\W+?)(?=\S*(?:#\d|GH-\d|/\d))"
)
_LAST_KEYWORD = re.compile(r"(?i)(c(?=lose[sd]?:?\Z)|f(?=ix(?:e[sd])?:?\Z)|r(?=esolve[sd]?:?\Z))")
_SKIP_CI = re.compile(r"(?i)\[(?=(?:skip|no) (?:ci|actions)\]|(?:ci|actions) skip\])")
_CODE_OR_LINK = re.compile(r"`([^`\n]+)`|((?:[a-zA-Z]{3,6}://|(?i:www)\.)[^\s`]*[^\s`.,;:)])")
_OUR_MARKER = re.compile("<(?=!-- /?agent-fix)")
_HIDDEN = re.compile(r"<!--.*?-->", re.DOTALL)
_FORM_LINE = re.compile(r"#{1,6} +|[-*] \[[ xX]\] +")
_CLOSING_LINE = re.compile(r"(?im)^[-* ]*(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? *#\d*\.? *\r?$\n*")
_MARKUP = re.compile(r"[\\`<>\[\]&|~$]|^#|^[-=:](?=[-=: ]*$)")


def plain(text: str) -> str:
    """For commit messages and titles, where no escape or code span counts."""
    return _SKIP_CI.sub(f"[{_BREAK}", _inert(text).replace("@", f"@{_BREAK}"))


def one_line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def prose(text: str) -> str:
    """Sentences, of whose Markdown only paragraphs, lists, emphasis and `code` survive."""
    # The next piece of the page could begin with an issue's number.
    closed = _LAST_KEYWORD.sub(rf"\1{_BREAK}", _inert(text).strip())
    return "\n".join(_prose_line(line.strip()) for line in closed.split("\n"))


def form(text: str) -> str:
    """A filled-in template: prose, with its headings and checkboxes. The page names its issue by itself."""
    lines = []
    for line in _inert(_CLOSING_LINE.sub("", _HIDDEN.sub("", text))).strip().split("\n"):
        lead = _FORM_LINE.match(line.strip())
        lines.append(lead[0] + _prose_line(line.strip()[lead.end() :]) if lead else _prose_line(line.strip()))
    return "\n".join(lines)


def diff(text: str) -> str:
    """A reader must see the characters that show as nothing, since they can disguise code."""
    shown = (c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text.replace("\r\n", "\n"))
    return block("".join(shown), "diff")


def code(text: str) -> str:
    """A code span on one line."""
    line = " ".join(_inert(text).split()) or " "
    fence = _fence(line, 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def block(text: str, language: str = "") -> str:
    """A fenced block. It must start a line of its own, outside any list."""
    content = _inert(text).strip("\n")
    fence = _fence(content, 3)
    return f"{fence}{language}\n{content}\n{fence}"


def _inert(text: str) -> str:
    """Closing keywords are broken even inside code, since a squash merge makes a commit message of it."""
    return _KEYWORD.sub(rf"\1{_BREAK}\2", _OUR_MARKER.sub(f"<{_BREAK}", _CONTROL.sub("", printable(text))))


def _prose_line(line: str) -> str:
    pieces = []
    position = 0
    for match in _CODE_OR_LINK.finditer(line):
        # Two spans that touch would read as one longer fence.
        pieces += [
            _escaped(line[position : match.start()]) or (_BREAK if position else ""),
            code(match[1] or match[2]),
        ]
        position = match.end()
    return "".join([*pieces, _escaped(line[position:])])


def _escaped(text: str) -> str:
    # What is left of a link must not run on into the code span that follows it.
    unlinked = re.sub(r"(?i)(?<=:)(?=//)|(?<=www)(?=\.)", _BREAK, text)
    return _MARKUP.sub(r"\\\g<0>", unlinked).replace("@", f"@{_BREAK}")


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
