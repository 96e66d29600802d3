"""Replies that only look like an answer."""

import pytest

from promptvet import test
from promptvet.models.protocol import Reply, ToolCall

CAP = "Use at most 20 words."
BAN = {"input": "a", "assert": [{"type": "not-contains", "value": "sorry"}]}


@pytest.mark.parametrize(
    "reply",
    [
        Reply("\u200b\ufeff"),
        Reply("Let me look.", finish_reason="tool_calls"),
        Reply("", tool_calls=(ToolCall("undeclared", {}),)),
    ],
    ids=["invisible", "a call that is missing", "a tool that the prompt lacks"],
)
def test_it_keeps_no_ban(reply):
    assert test(CAP, [BAN], lambda request: reply, judge="none").cases.failed == 1
