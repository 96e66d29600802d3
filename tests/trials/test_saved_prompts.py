"""GitHub Models and LangChain."""

import json

import pytest
from command_line import save
from filling import prompt_in, request_for, text_for, turns_for

from promptvet.errors import InputError

EARLIER = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yes?"}]
FEW = """_type: few_shot
input_variables: [word]
prefix: Give the opposite.
example_prompt: {input_variables: [a, b], template: "{a} -> {b}"}
examples: [{a: up, b: down}, {a: yes, b: no}]
suffix: "{word} ->"
"""
SHOTS = "Give the opposite.\n\nup -> down\n\nyes -> no\n\nhot ->"


def github(content, more=""):
    return f"messages:\n  - role: user\n    content: {json.dumps(content)}\n{more}"


@pytest.mark.parametrize(
    ("content", "row", "sent"),
    [
        ("To {{home-town}}", {"home-town": "<Oslo>", "input": "spare"}, "To <Oslo>"),
        ("{{a.b}} {{first name}}", {"a.b": 1, "first name": "Ann"}, "1 Ann"),
        ("{{#if x}}{{x}}{{else}}{{/if}} {{{x}}}", {"x": 1}, "{{#if x}}1{{else}}{{/if}} {1}"),
        ("{{x}}", {"x": [1, True, None, {"b": 1, "a": "z"}]}, "[1 true <nil> map[a:z b:1]]"),
    ],
)
def test_github_replaces_and_no_more(content, row, sent):
    assert text_for("a.prompt.yml", github(content), row) == sent


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (github("{{ x }}"), "remove its spaces"),
        (github("{{X}}"), "`X`"),
        (github("{{x}}", "responseFormat: xml"), "responseFormat"),
        (github("{{x}}", "responseFormat: json_schema\njsonSchema: '{'"), "jsonSchema"),
        (github("{{x}}", "testData: [a]"), "testData"),
    ],
)
def test_github_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        request_for("a.prompt.yml", text, {"x": 1})


def test_github_s_test_data_keeps_its_spelling_and_an_idle_schema_is_named():
    more = 'testData: [{x: 3.10, y: no, z: 2}]\njsonSchema: \'{"name": "a", "schema": {}}\''
    prompt = prompt_in("a.prompt.yml", github("{{x}}", more))
    assert prompt.cases == ({"x": "3.10", "y": "no", "z": 2},)
    assert (prompt.unused, prompt.response_schema) == (("jsonSchema",), None)


@pytest.mark.parametrize(
    ("format", "template", "sent"),
    [
        ("f-string", " {{x}} {xs} {flag} {v}\n", " {x} ['<a>', 'b'] True 1.10\n"),
        (
            "jinja2",
            "{{ xs }} {{ flag }} {{ xs | tojson }}\n",
            """['<a>', 'b'] True ["\\u003ca\\u003e", "b"]""",
        ),
        (
            "mustache",
            "{{#xs}}\n{{.}} {{{.}}}\n{{/xs}}\n{{^flag}}no{{/flag}}",
            "&lt;a&gt; <a>\nb b\n",
        ),
    ],
)
def test_langchain_s_formats(format, template, sent):
    text = f"_type: prompt\ntemplate_format: {format}\npartial_variables: {{v: 1.10}}\n"
    row = {"xs": ["<a>", "b"], "flag": True, "input": "spare"}
    assert text_for("a.yaml", f"{text}template: {json.dumps(template)}", row) == sent


def test_few_shot():
    assert text_for("a.yaml", FEW, {"word": "hot"}) == SHOTS
    joined = text_for("a.yaml", FEW + "example_separator: ' | '", {"word": "hot"})
    assert joined == SHOTS.replace("\n\n", " | ")


def test_every_part_may_be_in_a_file():
    save("first.txt", "Give the opposite.")
    save("last.txt", "{word} ->")
    save("pairs.yaml", "[{a: up, b: down}, {a: yes, b: no}]")
    save("pair.json", '{"input_variables": ["a", "b"], "template_path": "pair.txt"}')
    save("pair.txt", "{a} -> {b}")
    text = (
        "_type: few_shot\ninput_variables: [word]\nprefix_path: first.txt\nsuffix_path: last.txt\n"
        "examples: pairs.yaml\nexample_prompt_path: pair.json"
    )
    assert text_for("a.yaml", text, {"word": "hot"}) == SHOTS


def test_a_path_stays_inside_the_project():
    save("secret.txt", "hidden {x}")
    for path in ("../secret.txt", "secret.txt", "missing.txt", "notes.env"):
        prompt = prompt_in("project/a.yaml", f"_type: prompt\ntemplate_path: {path}")
        assert "hidden" not in prompt.text
        assert "template_path" in prompt.refusals[0]


def saved(kind, **arguments):
    return {"lc": 1, "type": "constructor", "id": ["langchain", kind], "kwargs": arguments}


def turn(role, template):
    return saved(f"{role}MessagePromptTemplate", prompt=saved("PromptTemplate", template=template))


def chat(*middle):
    messages = [turn("System", "Be {mood}."), *middle, turn("Human", "{q}")]
    return json.dumps(
        saved("ChatPromptTemplate", messages=messages, partial_variables={"mood": "kind"})
    )


@pytest.mark.parametrize(
    "given",
    [{"past": EARLIER}, {"history": EARLIER}, {"past": [["human", "Hi"], ["ai", "Yes?"]]}],
)
def test_a_saved_chat(given):
    fixed = saved("AIMessage", content="{as is}", type="ai", tool_calls=[])
    text = chat(saved("MessagesPlaceholder", variable_name="past"), fixed)
    assert turns_for("a.json", text, {"q": "Go", **given}) == [
        *[("system", "Be kind."), ("user", "Hi"), ("assistant", "Yes?")],
        *[("assistant", "{as is}"), ("user", "Go")],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (chat(saved("MessagesPlaceholder", variable_name="past")), "`past`"),
        (chat(saved("FewShotChatMessagePromptTemplate")), "FewShotChat"),
        (chat(saved("HumanMessagePromptTemplate", prompt=[saved("ImagePromptTemplate")])), "Image"),
        (json.dumps(saved("RunnableSequence", first=json.loads(chat()))), "RunnableSequence"),
        ('{"_type": "prompt", "template": "Say {q.real}"}', "only a name"),
        ('{"_type": "prompt", "template": "Say {q} }"}', "cannot be read"),
        ('{"_type": "prompt", "template": "Say {q}", "template_format": "erb"}', "erb"),
    ],
)
def test_langchain_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        request_for("a.json", text, {"q": "Go"})


def test_earlier_turns_never_follow_the_question():
    steps = saved("MessagesPlaceholder", variable_name="steps", optional=True)
    text = json.dumps(saved("ChatPromptTemplate", messages=[turn("Human", "{q}"), steps]))
    with pytest.raises(InputError, match="no place left"):
        turns_for("a.json", text, {"q": "Go", "history": EARLIER})


def test_a_saved_tool_call_is_sent_with_its_answer():
    call = {"name": "find", "args": {"what": "tea"}, "id": "7", "type": "tool_call"}
    asks = saved("AIMessage", content="", type="ai", tool_calls=[call], invalid_tool_calls=[])
    answers = saved("ToolMessage", content="Aisle 3", type="tool", tool_call_id="7")
    _, asked, answered, _ = request_for("a.json", chat(asks, answers), {"q": "Go"}).messages
    assert [(each.name, each.arguments) for each in asked.tool_calls] == [("find", {"what": "tea"})]
    assert (answered.text, answered.tool_call_id) == ("Aisle 3", "7")


def test_a_structured_prompt_asks_for_its_schema():
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
    text = json.dumps(saved("StructuredPrompt", messages=[turn("Human", "{q}")], schema_=schema))
    assert request_for("a.json", text, {"q": "Go"}).response_schema == schema
