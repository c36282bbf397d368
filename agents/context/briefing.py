"""The opening that every role reads, and that the model's cache holds for all of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agents.context.memory import Episode
from agents.project import Issue, Project
from agents.prompts import render
from agents.tools import describe_hit
from sandbox.gate.verdict import Health
from sandbox.text import clip, decode

# In characters. Together they hold a briefing to about 12,000 tokens.
MAX_BODY, MAX_GUIDE, MAX_EPISODE = 24_000, 6_000, 4_000
_GUIDES = [
    f"{folder}{name}"
    for name in ("AGENTS.md", "CONTRIBUTING.md", "CONTRIBUTING.rst", "CONTRIBUTING")
    for folder in ("", ".github/", "docs/")
]
_CODE_OR_COMMENT = re.compile(
    r"(?P<code>^ {0,3}(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^ {0,3}(?P=fence)|\Z)|`[^`\n]+`)"
    r"|<!--.*?(?:-->|\Z)",
    re.DOTALL | re.MULTILINE,
)
_CONVENTION = re.compile(
    r"(?i)change ?log|(?-i:CHANGES)|\bnews\b|style|convention|docstring|naming|(add|write|include) .*test"
)
_WORKFLOW = re.compile(r"(?i)\bfork|git (clone|push|commit|checkout)|pip install|virtualenv")
_TAG_CHARACTERS = re.compile("[\U000e0000-\U000e007f]")


@dataclass(frozen=True)
class _Guide:
    path: str
    text: str


def write_briefing(project: Project, issue: Issue, health: Health, episodes: Sequence[Episode]) -> str:
    title, body = visible(issue.title), visible(issue.body)
    paths = project.repository.entries(project.base)
    return render(
        "briefing",
        number=issue.number,
        title=title,
        body=clip(body, MAX_BODY),
        layout=sorted({"".join(path.partition("/")[:2]) for path in paths})[:80],
        environment=project.environment.summary,
        instructions=project.gate.instructions(),
        health=health,
        guide=next((_guide(project, path) for path in _GUIDES if path in paths), None),
        hits=[describe_hit(hit) for hit in project.index.search(project.base, title, body, top=8)],
        episodes=[clip(_describe(episode), MAX_EPISODE) for episode in episodes],
    )


def visible(markdown: str) -> str:
    """Without what the maintainer could not see when they applied the label."""
    return _TAG_CHARACTERS.sub("", _CODE_OR_COMMENT.sub(lambda match: match["code"] or "", markdown)).strip()


def _guide(project: Project, path: str) -> _Guide | None:
    text = visible(decode(project.repository.read(project.base, path) or b""))
    if not path.endswith("AGENTS.md"):
        # A guide for people is mostly about forks, chat rooms and installation.
        useful = (
            part for part in text.split("\n\n") if _CONVENTION.search(part) and not _WORKFLOW.search(part)
        )
        text = "\n\n".join(useful)
    return _Guide(path, clip(text, MAX_GUIDE)) if text else None


def _describe(episode: Episode) -> str:
    files = ", ".join(episode.files)
    return f"{visible(episode.title)}\n\nCause: {episode.cause}\nFiles: {files}\n\n{episode.diff}"
