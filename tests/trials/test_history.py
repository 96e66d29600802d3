"""Conversations are read as written, or refused by name."""

import pytest

from promptvet.errors import InputError
from promptvet.models.protocol import ToolCall, Turn
from promptvet.trials.history import read_history, read_turns

ASKED = {"role": "user", "content": "Is it raining?"}
OSLO = {"city": "Oslo"}


def test_openai_calls_keep_their_ids_names_and_spelling():
    function = {"name": "sky", "arguments": '{"mm": 1.50}'}
    turns = read_turns(
        [
            {"role": "developer", "content": "Be brief.", "name": "ops"},
            {
                "role": "assistant",
                "content": None,
                "refusal": None,
                "tool_calls": [{"id": "c1", "type": "function", "function": function}],
            },
            {"role": "tool", "tool_call_id": "c1", "content": "wet"},
        ]
    )
    assert turns == (
        Turn("system", "Be brief.", name="ops", developer=True),
        Turn("assistant", "", (ToolCall("sky", '{"mm": 1.50}', "c1"),)),
        Turn("tool", "wet", tool_call_id="c1"),
    )


def test_anthropic_blocks_become_turns_in_their_order():
    use = {"type": "tool_use", "id": "t1", "name": "sky", "input": OSLO}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": "down", "is_error": True}
    turns = read_turns(
        [
            {"role": "assistant", "content": [{"type": "text", "text": "Looking."}, use]},
            {"role": "user", "content": [result, {"type": "text", "text": "Well?"}]},
        ]
    )
    assert turns == (
        Turn("assistant", "Looking.", (ToolCall("sky", OSLO, "t1"),)),
        Turn("tool", "down", tool_call_id="t1", is_error=True),
        Turn("user", "Well?"),
    )


@pytest.mark.parametrize(
    "messages",
    [
        [
            {"role": "model", "parts": [{"functionCall": {"name": "sky", "args": OSLO}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "sky", "response": OSLO}}]},
        ],
        [
            {"role": "assistant", "function_call": {"name": "sky", "arguments": OSLO}},
            {"role": "function", "name": "sky", "content": OSLO},
        ],
        [
            {"type": "function_call", "call_id": "c", "name": "sky", "arguments": OSLO},
            {"type": "function_call_output", "call_id": "c", "output": OSLO},
        ],
    ],
)
def test_an_answer_shares_the_id_of_its_call(messages):
    asking, answer = read_turns(messages)
    (call,) = asking.tool_calls
    assert (call.name, call.arguments) == ("sky", OSLO)
    assert call.id
    assert (answer.role, answer.text, answer.tool_call_id) == ("tool", '{"city": "Oslo"}', call.id)


def test_short_form_and_text_parts():
    parts = [{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]
    first, second = read_turns([{"user": 7}, {"role": "user", "content": parts}])
    assert first == Turn("user", "7")
    assert (second.text, second.texts) == ("a\nb", ("a", "b"))


@pytest.mark.parametrize(
    ("message", "named"),
    [
        ({"role": "user", "content": [{"type": "image_url", "image_url": {}}]}, "'image_url'"),
        ({"role": "user", "parts": [{"inlineData": {"data": "AA"}}]}, "'inlineData'"),
        ({"role": "model", "parts": [{"text": "Hm.", "thought": True}]}, "'thought'"),
        ({"role": "narrator", "content": "Later."}, "'narrator'"),
        ({"role": "tool", "tool_call_id": "c9", "content": "wet"}, "'c9'"),
        ({"role": "user", "content": "Hi", "images": ["a.png"]}, "'images'"),
        ({"role": "user", "content": None}, "no content"),
        ("Hello", "is str"),
    ],
)
def test_what_would_be_lost_is_refused_by_name(message, named):
    with pytest.raises(InputError, match=f"history: message 2 .*{named}"):
        read_history([ASKED, message])


@pytest.mark.parametrize("value", ["none", "[1", ["a", "b"], [{"role": "Chef", "years": 2}], 3])
def test_other_values_are_left_to_a_placeholder(value):
    assert read_history(value) == ()
