"""No issue, test name or model text yields anything live in what the bot writes."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agents.handoffs import Explanation
from agents.journal import Spend
from agents.outcome import Attempt, Fix, Outcome
from app import markdown, messages
from sandbox.gate.verdict import Failure, Proof, Strength

PIECES = [
    *(
        "`",
        "``",
        "```",
        "~~~",
        "\n",
        "\n\n",
        "\r",
        " ",
        "    ",
        "\\",
        "x",
        "|",
        "#",
        "# ",
        "-",
        "===",
        ">",
        ":",
        "*",
        "_",
    ),
    *(
        "@octocat",
        "&#64;octocat",
        "<img src=x>",
        "<!--",
        "![a](//e.test/i)",
        "[a]: //e.test",
        "https://e.test/a",
    ),
    *(
        "Fixes",
        "closed",
        "resolve",
        " #2",
        " a/b#2",
        " GH-2",
        " https://github.com/a/b/issues/2",
        "\x00",
        "\x1b[0m",
    ),
]
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).filter(str.strip)
RECEIPT = messages.Receipt("abc", "model", Spend(1, 2, 3))
CLOSING = re.compile(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:\S*#|GH-|https\S*/issues/)2")


def fix_of(text, tests=1):
    proof = Proof(
        base="0" * 40,
        tree="1" * 40,
        fail_to_pass=[Failure(test=text, message=text)] * tests,
        still_passing=2,
        already_failing=[text] * tests,
        flaky=[text] * tests,
        changed_tests=[text] * tests,
        command=text,
        notes=[text] * tests,
        strength=Strength(**dict.fromkeys(Strength.model_fields, [text] * tests)),
    )
    words = Explanation.model_construct(title=text, cause=text, fix=text, caution=text)
    return Fix(patch=b"", proof=proof, explanation=words)


def comment_of(text, tests=1):
    attempts, failures = [Attempt(who="Coder", what=text)] * tests, [Failure(test=text, message=text)] * tests
    outcome = Outcome(state="not_fixed", reason=text, log=text, attempts=attempts, failures=failures)
    return messages.ending(outcome, None, RECEIPT)


@given(hostile)
@settings(max_examples=600, derandomize=True, deadline=None)
def test_untrusted_text_stays_text(text):
    for page, headings in ((messages.pull_request(fix_of(text), 1, RECEIPT), 1), (comment_of(text), 3)):
        blocks = MarkdownIt("commonmark").enable("table").parse(page)
        tokens = [*blocks, *(child for block in blocks for child in block.children or [])]
        kinds = [token.type for token in tokens]
        assert not {"html_block", "html_inline", "image", "link_open", "table_open"} & set(kinds)
        assert kinds.count("heading_open") == headings
        shown = " ".join(token.content for token in tokens if token.type == "text")
        assert not re.search(r"@\w|://", shown)
        assert shown.endswith(str(RECEIPT))
        assert not CLOSING.search(page)
    for plain in (messages.commit_message(fix_of(text), 1), messages.title(fix_of(text))):
        assert not CLOSING.search(plain)
        assert not re.search(r"@\w", plain)


def test_ordinary_words_are_left_alone():
    sentence = "Fixes `parse_all()` so that `@cached` values close cleanly, e.g. snake_case ones."
    assert markdown.prose(sentence) == sentence


def test_a_commit_message_cannot_switch_off_the_repositorys_ci():
    assert "[skip ci]" not in messages.commit_message(fix_of("Mend it [skip ci]"), 1)


def test_everything_fits_githubs_limit():
    huge = "<" * 70_000
    assert len(messages.pull_request(fix_of(huge, tests=200), 1, RECEIPT)) < 65_000
    assert len(comment_of(huge, tests=200)) < 65_000


def test_the_pull_request_names_what_its_tests_do_not_hold():
    fix = fix_of("t")
    strength = Strength(executed=["a.py:1"], unexecuted=["a.py:9"], needed=["a.py:1"], spare=["a.py:8"])
    proof = fix.proof.model_copy(update={"strength": strength})
    body = messages.pull_request(fix.model_copy(update={"proof": proof, "symptom": "line 7"}), 1, RECEIPT)

    assert "execute 1 of the 2 changed statements. Never executed: `a.py:9`." in body
    assert "stay green if any one of these hunks is reverted: `a.py:8`." in body
    assert "the output showed `line 7`" in body
