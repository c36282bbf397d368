"""No issue, test name or model text yields anything live in what the bot writes."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agents.loop.journal import Spend
from agents.outcome import Agreement, Comparison, Fix, Note, Outcome
from agents.roles.handoffs import Explanation
from app.comments import escaping, messages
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
        "- [x] ",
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
        "</details>",
        "<!-- /agent-fix proof -->",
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
OUR_FOLDS = re.compile(r"<details><summary>[\w ,:]+</summary>\n|</details>\n")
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
    words = Explanation.model_construct(title=text, cause=text, fix=text, caution=text, form=text)
    return Fix(
        patch=b"",
        proof=proof,
        explanation=words,
        comparisons=[Comparison(command=text, before=text, after=f"{text}.")] * tests,
        agreement=Agreement(result="disputed", failures=proof.fail_to_pass, reason=text),
        settings=text,
    )


def outcome_of(text, tests=1):
    attempts, failures = [Note(who="Coder", what=text)] * tests, [Failure(test=text, message=text)] * tests
    return Outcome(
        state="not_fixed",
        reason=text,
        log=text,
        reproduction=text,
        unproven=text,
        settings=text,
        attempts=attempts,
        failures=failures,
    )


def pages(text, tests=1):
    """All that the bot can write, with the number of headings that are its own and the words that end it."""
    fix, outcome, small_print = fix_of(text, tests), outcome_of(text, tests), str(RECEIPT)
    without_form = fix.model_copy(update={"explanation": fix.explanation.model_copy(update={"form": ""})})
    return [
        (messages.pull_request(without_form, 1, RECEIPT), 2, small_print),
        (messages.pull_request(fix, 1, RECEIPT, "c" * 40, first=False), None, small_print),
        (messages.ending(outcome, None, RECEIPT), 5, small_print),
        (messages.held(fix, text, RECEIPT, on_pull=True), 1, small_print),
        (messages.revised(outcome, None, [text] * min(tests, 4), RECEIPT), 4, small_print),
        (messages.revised(outcome, "c" * 40, [text], RECEIPT), 0, small_print),
        (messages.reply(text, "c" * 40), 0, "As of cccccccccc."),
        (messages.check_passed(fix.proof, "c" * 40), 0, "on the base 0000000000."),
        (messages.check_failed(outcome), 4, ""),
    ]


@given(hostile)
@settings(max_examples=200, derandomize=True, deadline=None)
def test_untrusted_text_stays_text(text):
    check(text)


def check(text, tests=1):
    for page, headings, ending in pages(text, tests):
        assert len(page) <= messages.ROOM
        page, marks = re.subn(r"<!-- /?agent-fix \w+ -->", "", page)
        assert marks in (0, 4)
        blocks = MarkdownIt("commonmark").enable("table").parse(page)
        tokens = [*blocks, *(child for block in blocks for child in block.children or [])]
        kinds = [token.type for token in tokens if not OUR_FOLDS.fullmatch(token.content)]
        folds = [token.content[:2] for token in blocks if token.type == "html_block"]
        assert folds == ["<d", "</"] * (len(folds) // 2)
        assert not {"html_block", "html_inline", "image", "link_open", "table_open"} & set(kinds)
        assert headings in (None, kinds.count("heading_open"))
        shown = " ".join(token.content for token in tokens if token.type == "text")
        assert not re.search(r"@\w|://", shown)
        assert shown.endswith(ending)
        assert not CLOSING.search(page)
    for plain in (
        messages.commit_message(fix_of(text), 1),
        messages.title(fix_of(text)),
        messages.revision_message(text),
    ):
        assert not CLOSING.search(plain)
        assert not re.search(r"@\w", plain)


def test_ordinary_words_are_left_alone():
    sentence = "Fixes `parse_all()` so that `@cached` values close cleanly, e.g. snake_case ones."
    assert escaping.prose(sentence) == sentence


def test_a_commit_message_cannot_switch_off_the_repositorys_ci():
    assert "[skip ci]" not in messages.commit_message(fix_of("Mend it [skip ci]"), 1)


@pytest.mark.parametrize("piece", ["`", "@a <b>\x01"])
def test_a_huge_text_fits_githubs_limit_and_still_stays_text(piece):
    check("x" + piece * (70_000 // len(piece)), tests=17)


def test_a_description_shrinks_into_the_room_that_others_leave():
    assert len(messages.pull_request(fix_of("word " * 2000, tests=30), 1, RECEIPT, room=8000)) <= 8000


def test_a_diff_shows_the_characters_that_could_disguise_it():
    assert "if\\u200b admin\\u202e" in escaping.diff("+if\u200b admin\u202e")


def test_the_pull_request_names_what_its_tests_do_not_hold():
    fix = fix_of("t")
    strength = Strength(executed=["a.py:1"], unexecuted=["a.py:9"], needed=["a.py:1"], spare=["a.py:8"])
    proof = fix.proof.model_copy(update={"strength": strength})
    body = messages.pull_request(fix.model_copy(update={"proof": proof, "symptom": "line 7"}), 1, RECEIPT)

    assert "execute 1 of the 2 changed statements. They leave out `a.py:9`." in body
    assert "stay green if any one of these hunks is reverted: `a.py:8`." in body
    assert "the output showed `line 7`" in body


def test_the_first_screen_has_the_issues_example_then_what_else_changed_and_folds_the_rest():
    comparisons = [
        Comparison(command="other", before="kept\n1", after="kept\n2\n3"),
        Comparison(command="unchanged", before="1", after="1"),
        Comparison(command="example", before="wrong", after="right", is_issue_example=True),
        Comparison(command="mistyped", before="error", after="error", is_issue_example=True),
    ]
    fix = fix_of("t").model_copy(update={"comparisons": comparisons, "agreement": Agreement(result="agreed")})
    shown, _, folded = messages.pull_request(fix, 1, RECEIPT).partition("<details>")

    assert re.findall(r"```diff\n(.*?)\n```", shown, re.DOTALL) == [
        "$ example\n- wrong\n+ right",
        "$ other\n  kept\n- 1\n+ 2\n+ 3",
    ]
    assert "three times out of three" in shown and "each one's fix passes the other's tests" in shown
    assert "hunks" in folded and "hunks" not in shown


@pytest.mark.parametrize("result", ["same edit", "agreed", "settled", "disputed", "alone"])
def test_only_the_same_edit_raises_confidence(result):
    fix = fix_of("t").model_copy(update={"agreement": Agreement(result=result)})
    shown = messages.pull_request(fix, 1, RECEIPT).partition("<details>")[0]
    assert ("Confidence is higher" in shown) == (result == "same edit")


def test_work_that_is_not_allowed_is_answered_with_the_command_that_allows_it():
    comment = messages.ending(
        Outcome(state="not_fixed", reason="Types.", wanted_claim="refactor"), None, RECEIPT
    )
    assert "comment `/agent-fix refactor`" in comment and "retry" not in comment
