"""The opening that every role reads, and that the model's cache holds for all of them."""

from collections.abc import Sequence

from agents.briefing.guides import read_guides
from agents.briefing.handouts import Handout, attached_files, earlier_patches
from agents.issue import Issue
from agents.issue.discussion import Comment, Discussion
from agents.issue.markup import images, visible
from agents.llm.tokens import estimate, fit, fit_start
from agents.loop.tools import describe_hit
from agents.memory.episode import Episode, source_first
from agents.memory.recall import Recollection
from agents.outcome import Outcome
from agents.project import Project
from agents.roles.prompts import render
from agents.search.index import Index
from agents.search.results import Hit
from sandbox.gate.verdict import Health

# In tokens. With the parts whose size is fixed, they hold a briefing's text to `MAX_TOKENS`.
_TITLE = 200
_BODY = 7_000
_DISCUSSION = 3_000
_COMMENT = 1_000
_ATTACHMENTS = 3_000
_GUIDES = 5_000
_FILES = 1_500
_LAYOUT = 500
_NOTES = 150
_EPISODE_TEXT = 150
_EPISODE_DIFF = 900
_EARLIER_PATCHES = 5_000
MAX_TOKENS = 37_000
_FATES = {
    "proposed": "passed its tests, but nobody has reviewed it yet",
    "merged": "merged",
    "rejected": "closed without being merged",
    "reverted": "merged, and then reverted",
}


def relevant_files(index: Index, base: str, issue: Issue, recalled: Recollection) -> list[Hit]:
    return index.search(base, visible(issue.title), visible(issue.body), top=8, remembered=recalled.files())


def write_briefing(
    project: Project,
    issue: Issue,
    health: Health,
    discussion: Discussion,
    recalled: Recollection,
    hits: Sequence[Hit],
    earlier: Outcome | None = None,
) -> str:
    """`hits` are the relevant files, and `earlier` is the run that this one retries."""
    title = visible(issue.title)
    body = visible(issue.body)
    paths = project.repository.entries(project.base)
    comments = latest_comments(discussion.comments, _DISCUSSION)
    episodes = [match.episode for match in recalled.matches]
    pictures = images(issue.body, *(comment.body for comment in discussion.comments))
    return render(
        "briefing",
        number=issue.number,
        title=fit(title, _TITLE),
        body=fit(body, _BODY),
        comments=comments,
        comments_left_out=len(discussion.comments) - len(comments),
        gap=discussion.gap,
        guidance=fit(visible(issue.guidance), _COMMENT),
        question=fit(issue.question, _TITLE),
        screenshots=[fit(screenshot.url, 60) for screenshot in discussion.screenshots],
        images_left_out=len(pictures) - len(discussion.screenshots),
        layout=fit(" ".join(sorted({"".join(path.partition("/")[:2]) for path in paths})[:80]), _LAYOUT),
        environment=project.environment.summary,
        lacks=fit(" ".join(project.environment.notes), _NOTES),
        instructions=project.gate.instructions(),
        checks=[
            fit(command, 100) for command in [*project.config.checks.values(), *project.config.lint][:10]
        ],
        health=health,
        guides=read_guides(project.repository, paths, [hit.path for hit in hits], _GUIDES),
        attachments=_excerpts(attached_files(discussion), _ATTACHMENTS),
        missing=[fit(each.url, 60) for each in discussion.attachments if each.text is None][:10],
        earlier=earlier,
        objection=fit(earlier.reason, _COMMENT) if earlier else "",
        earlier_patches=_excerpts(earlier_patches(earlier), _EARLIER_PATCHES),
        hits=fit("\n".join(map(describe_hit, hits)), _FILES),
        examples=[_describe(episode) for episode in episodes if not episode.is_warning],
        warnings=[_describe(episode) for episode in episodes if episode.is_warning],
    )


def latest_comments(comments: Sequence[Comment], tokens: int) -> list[Comment]:
    """As many as fit, in their own order. Maintainers' and the bot's come first, and then the latest."""

    def priority(place: int) -> tuple[bool, int]:
        return comments[place].is_maintainer or comments[place].is_bot, place

    kept = {}
    for place in sorted(range(len(comments)), key=priority, reverse=True):
        body = fit(visible(comments[place].body), _COMMENT)
        cost = estimate(body) + 30
        if cost <= tokens:
            kept[place] = comments[place].model_copy(update={"body": body})
            tokens -= cost
    return [kept[place] for place in sorted(kept)]


def _excerpts(handouts: Sequence[Handout], tokens: int) -> dict[str, str]:
    """As much of each file as its share of the tokens holds, by its path."""
    return {each.path: fit(each.text, tokens // len(handouts)) for each in handouts}


def _describe(episode: Episode) -> str:
    facts = {
        "Reported": visible(episode.body),
        "Cause": visible(episode.cause),
        "Files": ", ".join(episode.files),
        "Tests": ", ".join(episode.tests),
        "Fate": _FATES[episode.fate],
        "Reviewers said": " / ".join(map(visible, episode.feedback)),
        "Objection": visible(episode.objection),
    }
    lines = "\n".join(f"{name}: {fit(text, _EPISODE_TEXT)}" for name, text in facts.items() if text)
    diff = fit_start(source_first(episode.diff), _EPISODE_DIFF)
    return f"{fit(visible(episode.title), _EPISODE_TEXT)}\n\n{lines}\n\n{diff}"
