import json
import random

import pytest
from command_line import save
from filling import prompt_in, request_for, text_for, turns_for

from promptvet.errors import InputError
from promptvet.readers.rows import rows_of
from promptvet.trials.data_files import read_data

ASK = {"role": "user", "content": "Where is parcel {{n}}?"}
CALL = {"id": "c1", "type": "function", "function": {"name": "track", "arguments": '{"n":"{{n}}"}'}}
VENDORS = [
    [
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": "late"},
    ],
    [
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "c1", "name": "track", "input": {"n": "{{n}}"}}],
        },
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "late"}],
        },
    ],
    [
        {"role": "model", "parts": [{"functionCall": {"name": "track", "args": {"n": "{{n}}"}}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "track", "response": "late"}}]},
    ],
    [
        {"type": "function_call", "call_id": "c1", "name": "track", "arguments": '{"n":"{{n}}"}'},
        {"type": "function_call_output", "call_id": "c1", "output": "late"},
    ],
]


@pytest.mark.parametrize("name", ["a.json", "a.yaml", "a.jsonl"])
@pytest.mark.parametrize("turns", VENDORS)
def test_tool_turns_are_sent(name, turns):
    text = json.dumps({"system": "Be kind.", "messages": [ASK, *turns]})
    system, user, calling, answer = request_for(name, text, {"n": '7"'}).messages
    (call,) = calling.tool_calls
    assert (system.text, user.text) == ("Be kind.", 'Where is parcel 7"?')
    assert (calling.role, call.name, call.arguments) == ("assistant", "track", {"n": '7"'})
    assert (answer.role, answer.text, answer.tool_call_id) == ("tool", "late", call.id)


def test_names_parts_and_the_developer_role_are_kept():
    parts = [{"type": "text", "text": "A {{n}}"}, {"type": "text", "text": "B"}]
    chat = [
        {"role": "developer", "content": "Hi"},
        {"role": "user", "name": "ann", "content": parts},
    ]
    first, second = request_for("a.json", json.dumps(chat), {"n": 1}).messages
    assert (first.developer, second.name, second.parts) == (True, "ann", ("A 1", "B"))


@pytest.mark.parametrize(
    ("turn", "cause"),
    [
        ({"role": "user", "content": [{"type": "image_url", "image_url": {"url": "a"}}]}, "image"),
        ({"role": "user", "parts": [{"text": "a"}, {"inlineData": {"data": "a"}}]}, "media"),
        ({"role": "user", "content": [{"type": "text", "text": "a"}, {"type": "smell"}]}, "smell"),
        ({"role": "narrator", "content": "Once."}, "narrator"),
        ({"role": "{{who}}", "content": "Once."}, "who"),
        ({"content": "Once."}, "no role"),
        ("Once.", "no role"),
        ({"role": "assistant"}, "no content"),
        ({"role": "user", "content": {"n": None}}, "mapping"),
        ({"role": "tool", "tool_call_id": "lost", "content": "a"}, "lost"),
    ],
)
def test_a_turn_that_cannot_be_sent_is_refused_and_still_checked(turn, cause):
    text = json.dumps([ASK, turn])
    assert prompt_in("a.json", text).messages[0].text == ASK["content"]
    with pytest.raises(InputError, match=cause):
        request_for("a.json", text, {"n": 1})


def test_no_turn_and_no_key_is_dropped():
    rng = random.Random(8)
    for _ in range(40):
        contents = rng.choices(["Say it.", "", 3.5, [{"type": "text", "text": "a"}], ["b"]], k=4)
        chat = [{"role": rng.choice(["user", "assistant"]), "content": each} for each in contents]
        extras = rng.sample(["tests", "assert", "prompt", "expected", "zebra"], 2)
        chat[0] |= {"weight": 0}
        text = json.dumps({"messages": [*chat, ASK], **dict.fromkeys(extras, "Some words here.")})
        assert len(request_for("a.json", text, {"n": 1}).messages) == 5
        assert set(prompt_in("a.json", text).unused) == {*extras, "messages.weight"}


@pytest.mark.parametrize(
    ("name", "text", "unused"),
    [
        ("a.yaml", "seed: 1\nbot:\n  greeting_prompt: Say hello to me.\n  x: 1", {"seed", "bot.x"}),
        ("a.jsonl", '{"custom_id": 1, "url": "/", "tests": 1, "body": {"prompt": "a"}}', {"tests"}),
        ("a.yaml", "prompt: Say hello to me.\n---\ntests: [1]", {"tests"}),
        ("a.csv", "id,prompt,expected,empty\n1,Say hello to me.,hi,\n", {"expected"}),
        ("a.json", '{"prompt": "---\\nseed: 1\\n---\\nSay hi."}', {"seed"}),
    ],
)
def test_keys_around_a_prompt_are_named(name, text, unused):
    assert set(prompt_in(name, text).unused) == unused


@pytest.mark.parametrize("written", ["3.10", "no", "007", "12:30", "1e3", "True", "2024-01-05"])
def test_a_scalar_keeps_its_spelling(written):
    assert text_for("a.yaml", f"- role: user\n  content: {written}") == written
    assert text_for("a.yaml", f"- role: user\n  content: [{{text: {written} }}]") == written


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "prompt: Say hello to me.\nprompt: Say bye to me."),
        ("a.json", '{"messages": [{"role": "user", "content": "a", "content": "b"}]}'),
        ("a.jsonl", '{"prompt": "Say hi.", "seed": 1, "seed": 2}'),
        ("prompts.yaml", "a: Say hello to me.\na: Say bye to me."),
    ],
)
def test_a_repeated_key_is_refused_and_still_checked(name, text):
    assert prompt_in(name, text).text
    with pytest.raises(InputError, match="written twice"):
        request_for(name, text)


def test_a_repeated_key_in_a_file_of_cases():
    with pytest.raises(InputError, match="`assert` is written twice") as raised:
        read_data(str(save("c.yaml", "- input: a\n  assert: [x]\n  assert: [y]\n")))
    assert raised.value.line == 3
    with pytest.raises(InputError, match="`a` is written twice"):
        read_data(str(save("c.json", '[{"vars": {"a": 1, "a": 2}}]')))
    bad, good = rows_of(['{"a": 1, "a": 2}\n{"a": 3}\n'], "c.jsonl", ())
    assert ("written twice" in bad.cause, good) == (True, (2, {"a": 3}))


def test_a_merged_key_may_be_overridden():
    text = "- &one {a: 1, b: 1}\n- &two {<<: *one, a: 2}\n- {<<: *two, b: 3}"
    assert read_data(str(save("c.yaml", text)))[2] == {"a": 2, "b": 3}


def test_a_cell_under_no_name_is_kept():
    rows = [row for _, row in rows_of(["input,,expected\na,b,c\nd,,f\n"], "c.csv", ())]
    assert [row.get("column 2") for row in rows] == ["b", None]


def test_a_template_s_settings_are_those_of_its_filled_form():
    loop = "{% for q in qs %}\n- {role: user, content: {{ q }} }\n{% endfor %}"
    text = "seed: {{ n }}\nmessages:\n" + loop
    row = {"n": 4, "qs": ["a: }", "- b"]}
    assert request_for("a.yaml", text, row).parameters == {"seed": 4}
    assert turns_for("a.yaml", text, row) == [("user", "a: }"), ("user", "- b")]
    with pytest.raises(InputError, match="`tests`"):
        request_for("a.yaml", f"tests: 1\n{text}", row)
