import pytest

from webhooks.commands import Command, find_command


@pytest.mark.parametrize(
    ("comment", "verb", "text"),
    [
        ("/agent-fix stop", "stop", ""),
        ("Thanks!\r\n  /Agent-Fix Update, please.\r\n", "update", ""),
        ("> old words\n\n/agent-fix approve", "approve", ""),
        ("/agent-fix retry", "retry", ""),
        ("/agent-fix retry: use `re`\nand keep *this*", "retry", "use `re`\nand keep *this*"),
        ("Use X.\n/agent-fix retry", "retry", "Use X."),
        ("/agent-fix stop, wrong approach", "stop", ""),
        ("/agent-fix approve LGTM", "approve", ""),
        ("/agent-fix", "help", ""),
        ("/agent-fix aprove", "help", ""),
        ("/agent-fix stop using a regular expression", "revise", None),
        ("/agent-fix update the docstring", "revise", None),
        ("/agent-fix `approve`", "revise", None),
        ("/agent-fix approve, but rename it first", "revise", None),
        ("/agent-fix why?", "revise", None),
        ("This is slow.\n/agent-fix", "revise", None),
    ],
)
def test_commands(comment, verb, text):
    assert find_command(comment) == Command(verb, comment if text is None else text)


@pytest.mark.parametrize(
    "comment",
    [
        "> /agent-fix approve",
        "> They said:\n/agent-fix approve",
        "```\n/agent-fix approve\n```",
        "~~~sh\n/agent-fix approve",
        "    /agent-fix approve",
        "`/agent-fix approve`",
        "Try `this\n/agent-fix approve` now",
        "- /agent-fix approve",
        "<!--\n/agent-fix approve\n-->",
        "<blockquote>\n\n/agent-fix approve\n\n</blockquote>",
        "See <code>\n/agent-fix approve\n</code>",
        "You could say /agent-fix approve",
        "/agent-fixes approve",
    ],
)
def test_what_is_only_mentioned_is_no_command(comment):
    assert find_command(comment) is None
