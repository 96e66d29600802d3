"""Whatever a file declares is on the wire, or named as not sent."""

import json
import random
from types import SimpleNamespace

import pytest
from wire_server import Failure, WireServer

from promptvet.models import local
from promptvet.models.parameters import read_tools
from promptvet.models.protocol import Request, Turn
from promptvet.models.runner import Runner
from promptvet.models.selection import open_model
from promptvet.readers import prompt_from_text
from promptvet.readers.declarations import dig, with_request
from promptvet.trials.history import read_turns

CHAT, CLAUDE, GEMINI = "some-model", "anthropic:claude-haiku-4-5", "google:gemini-2.5-flash"
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
CLOSED = {**CITY, "additionalProperties": False}
UPPER = {"type": "OBJECT", "properties": {"city": {"type": "STRING"}}}
SKY = {"name": "sky", "parameters": CITY}
TOOLS = {"tools": [{"type": "function", "function": SKY}, {"name": "clock"}]}
STRICT = {"tools": [{"type": "function", "function": {**SKY, "strict": True}}]}
NAMED = {"name": "place", "strict": True, "schema": CLOSED}
SCHEMA = {"response_format": {"type": "json_schema", "json_schema": NAMED}}
THINKING = {"type": "enabled", "budget_tokens": 2000}
SAFETY = [{"category": "HARM_CATEGORY_HARASSMENT", "threshold": "BLOCK_NONE"}]
SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": 2}
FORCED = {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["sky"]}}
SKY_CALL = {"type": "function", "function": {"name": "sky"}}
BEDROCK = {"name": "sky", "inputSchema": {"json": CITY}}
CONFIG = "generationConfig"


def declared(settings, **options):
    return with_request(prompt_from_text("Hello"), settings, **options)


def request_of(settings, turns=None):
    prompt = declared(settings)
    assert not prompt.refusals and not prompt.unused
    fields = (prompt.parameters, prompt.tools, prompt.response_format, prompt.response_schema)
    return Request(turns or (Turn("user", "Hello"),), *fields)


def sent(name, request):
    with WireServer() as server, Runner() as runner:
        model = open_model(name, base_url=server.root)
        (result,) = runner.run(model, [request])
    assert result.reply, result.error
    return server.calls[0].body, model.unsent(request)


def at(body, path):
    for step in path.split("."):
        body = body[int(step)] if step.isdecimal() else dig(body, step)
    return body


@pytest.mark.parametrize(
    ("name", "settings", "path", "value"),
    [
        (CHAT, {"reasoning_effort": "low"}, "reasoning_effort", "low"),
        (CHAT, {"reasoning": {"effort": "high"}}, "reasoning_effort", "high"),
        (CHAT, {"text": {"verbosity": "low"}}, "verbosity", "low"),
        (CHAT, {"logit_bias": {42: -100}}, "logit_bias", {"42": -100}),
        (CHAT, {"min_p": 0.1}, "min_p", 0.1),
        (CHAT, {CONFIG: {"maxOutputTokens": 50}}, "max_tokens", 50),
        (CHAT, {"passthrough": {"guided_regex": "a+"}}, "guided_regex", "a+"),
        (CHAT, {**TOOLS, "tool_choice": "required"}, "tool_choice", "required"),
        (CHAT, {**TOOLS, "tool_choice": {"type": "tool", "name": "sky"}}, "tool_choice", SKY_CALL),
        (CHAT, {**TOOLS, "toolConfig": FORCED}, "tool_choice", SKY_CALL),
        (CHAT, {**TOOLS, "parallel_tool_calls": False}, "parallel_tool_calls", False),
        (CHAT, {"functions": [SKY]}, "tools.0.function", SKY),
        (CHAT, {"functions": [SKY], "function_call": {"name": "sky"}}, "tool_choice", SKY_CALL),
        (CHAT, {**TOOLS, "toolChoice": {"any": {}}}, "tool_choice", "required"),
        (CHAT, {**TOOLS, "toolChoice": {"tool": {"name": "sky"}}}, "tool_choice", SKY_CALL),
        (CHAT, {"toolConfig": {"tools": [{"toolSpec": BEDROCK}]}}, "tools.0.function", SKY),
        (CHAT, STRICT, "tools", STRICT["tools"]),
        (
            CHAT,
            {"tools": [{"functionDeclarations": [{"name": "sky", "parameters": UPPER}]}]},
            "tools.0.function",
            SKY,
        ),
        (CHAT, SCHEMA, "response_format", SCHEMA["response_format"]),
        (
            CHAT,
            {"text": {"format": {"type": "json_schema", **NAMED}}},
            "response_format.json_schema",
            NAMED,
        ),
        (CHAT, {CONFIG: {"responseSchema": UPPER}}, "response_format.json_schema.schema", CITY),
        (CHAT, {"responseMimeType": "application/json"}, "response_format.type", "json_object"),
        (CLAUDE, {"top_k": 3}, "top_k", 3),
        (CLAUDE, {"thinking": THINKING}, "thinking", THINKING),
        (CLAUDE, {"reasoning_effort": "low"}, "thinking.budget_tokens", 2048),
        ("anthropic:claude-opus-4-7", {"reasoning_effort": "low"}, "output_config.effort", "low"),
        (CLAUDE, {"output_config": {"effort": "high"}}, "output_config.effort", "high"),
        (CLAUDE, {**TOOLS, "tool_choice": "required"}, "tool_choice", {"type": "any"}),
        (CLAUDE, {**TOOLS, "tool_choice": SKY_CALL}, "tool_choice.name", "sky"),
        (
            CLAUDE,
            {**TOOLS, "parallel_tool_calls": False},
            "tool_choice.disable_parallel_tool_use",
            True,
        ),
        (CLAUDE, STRICT, "tools.0", {"name": "sky", "input_schema": CITY, "strict": True}),
        (CLAUDE, {"tools": [SEARCH]}, "tools", [SEARCH]),
        (CLAUDE, {"jsonSchema": CLOSED}, "output_config.format.schema", CLOSED),
        (GEMINI, {CONFIG: {"topK": 3}}, f"{CONFIG}.topK", 3),
        (GEMINI, {"seed": 7}, f"{CONFIG}.seed", 7),
        (GEMINI, {"presence_penalty": 0.5}, f"{CONFIG}.presencePenalty", 0.5),
        (GEMINI, {"safetySettings": SAFETY}, "safetySettings", SAFETY),
        (
            GEMINI,
            {CONFIG: {"thinkingConfig": {"thinkingBudget": 0}}},
            f"{CONFIG}.thinkingConfig",
            {"thinkingBudget": 0},
        ),
        (GEMINI, {"reasoning_effort": "medium"}, f"{CONFIG}.thinkingConfig.thinkingBudget", 8192),
        (GEMINI, {**TOOLS, "toolConfig": FORCED}, "toolConfig", FORCED),
        (GEMINI, {"tools": [{"googleSearch": {}}]}, "tools", [{"googleSearch": {}}]),
        (GEMINI, TOOLS, "tools.0.functionDeclarations.0.parametersJsonSchema", CITY),
        (GEMINI, {"response_format": "json"}, f"{CONFIG}.responseMimeType", "application/json"),
        (GEMINI, {"responseMimeType": "text/x.enum"}, f"{CONFIG}.responseMimeType", "text/x.enum"),
        (GEMINI, {"responseSchema": json.dumps(UPPER)}, f"{CONFIG}.responseJsonSchema", CITY),
    ],
)
def test_a_setting_is_on_the_wire(name, settings, path, value):
    body, unsent = sent(name, request_of(settings))
    assert (at(body, path), unsent) == (value, [])


@pytest.mark.parametrize(
    ("name", "settings", "named", "trace"),
    [
        (CHAT, {"tools": [{"type": "web_search"}]}, "tools.web_search", "search"),
        (CHAT, {"tools": [{"googleSearch": {}}]}, "tools.googleSearch", "Search"),
        (CHAT, {"safetySettings": SAFETY}, "safety_settings", "HARM"),
        (CHAT, {"tool_choice": "required"}, "tool_choice", "required"),
        (CLAUDE, {"seed": 77}, "seed", "77"),
        (CLAUDE, {"temperature": 0.5, "top_p": 0.75}, "top_p", "0.75"),
        (CLAUDE, {"temperature": 0.25, "thinking": THINKING}, "temperature", "0.25"),
        ("anthropic:claude-opus-4-7", {"temperature": 0.25}, "temperature", "0.25"),
        (CLAUDE, {"response_format": {"type": "json_object"}}, "response_format", "json"),
        (CLAUDE, SCHEMA, "schema_name", "place"),
        (CLAUDE, {"jsonSchema": {"type": "integer", "maximum": 9}}, "schema.maximum", '"maximum"'),
        (GEMINI, {"tools": [SEARCH]}, "tools.web_search", "search"),
        (GEMINI, STRICT, "tools.sky.strict", "strict"),
        ("google:gemini-2.0-flash", {"reasoning_effort": "low"}, "reasoning_effort", "think"),
        ("google:gemini-3.5-flash-lite", {"temperature": 0.25}, "temperature", "0.25"),
    ],
)
def test_what_a_model_does_not_take_is_named(name, settings, named, trace):
    body, unsent = sent(name, request_of(settings))
    assert unsent == [named] and trace not in json.dumps(body)


@pytest.mark.parametrize("name", [CHAT, CLAUDE, GEMINI, "google:gemini-3.5-flash-lite"])
def test_any_setting_is_named_exactly_when_its_value_is_not_on_the_wire(name):
    numbers = "temperature top_p min_p frequency_penalty presence_penalty repeat_penalty".split()
    pool = {key: 0.101 + n / 8 for n, key in enumerate(numbers)}
    pool |= {"seed": 4441, "top_k": 4442, "max_tokens": 4443, "stop": ["HALT"]}
    pool |= {"logit_bias": {"9": 1}, "thinking": THINKING, "safety_settings": SAFETY}
    chance = random.Random(0)
    requests = [request_of(dict(chance.sample(list(pool.items()), 5))) for _ in range(25)]
    with WireServer() as server, Runner() as runner:
        model = open_model(name, base_url=server.root)
        for number, request in enumerate(requests):
            runner.run(model, [Request(request.messages, request.parameters, sample=number)])
            body, given = json.dumps(server.calls[number].body), request.parameters.items()
            missing = {key for key, value in given if json.dumps(value) not in body}
            assert set(model.unsent(request)) == missing


def test_other_keys_are_unused_unless_descriptive_or_the_callers():
    settings = {"n": 3, "tags": ["a"], "prompt": "Hi", CONFIG: {"warmth": 1}, "tools": "Read, Grep"}
    prompt = declared(("config", settings), consumed=["Prompt"])
    assert prompt.unused == ("config.n", "config.tools", "config.generationConfig.warmth")
    assert declared({"tools": [{**SKY, "examples": [1]}]}).unused == ("tools.sky.examples",)
    assert declared({"max_tokens": 5, "maxOutputTokens": 6}).unused == ("max_tokens",)
    assert declared({"passthrough": {"stream": True}}).unused == ("passthrough.stream",)


@pytest.mark.parametrize(
    "settings",
    [
        {"temperature": "warm"},
        {"max_tokens": 0},
        {"seed": True},
        {"stop": [1, {}]},
        {"tool_choice": {"type": "file_search"}},
        {"tools": [{"description": "It has no name."}]},
        {"response_format": "xml"},
        {"response_format": {"type": "json_schema", "json_schema": "file://place.json"}},
    ],
)
def test_a_value_that_cannot_be_sent_is_refused_by_name(settings):
    (refusal,) = declared(settings).refusals
    assert refusal.startswith(next(iter(settings)))


def test_no_value_under_any_key_breaks_the_reader_or_a_back_end():
    keys = """tools functions functionDeclarations tool_choice toolConfig response_format schema
        json_schema name function parameters mode reasoning effort thinking text format logit_bias
        type passthrough strict properties allowed_tools kind declaration
        responseSchema stop""".split()
    chance = random.Random(1)
    models = [open_model(name, base_url="http://unused.invalid") for name in (CHAT, CLAUDE, GEMINI)]

    def value(depth):
        kind = chance.randrange(4) if depth else 0
        if kind == 0:
            return chance.choice([None, True, 3, "", "auto", "json_schema", "function", "OBJECT"])
        if kind == 1:
            return [value(depth - 1) for _ in range(chance.randrange(3))]
        return {key: value(depth - 1) for key in chance.sample(keys, 3)}

    for _ in range(3000):
        prompt = declared({chance.choice(keys): value(3)})
        fields = (prompt.parameters, prompt.tools, prompt.response_format, prompt.response_schema)
        for model in models:
            names = model.unsent(Request((Turn("user", "Hello"),), *fields))
            assert all(isinstance(name, str) for name in names)


def test_a_tools_schema_is_json_schema():
    maybe = {"type": "OBJECT", "properties": {"type": {"type": "STRING", "nullable": True}}}
    tools = [{"functionDeclarations": [{"name": "f", "parameters": maybe}], "googleSearch": {}}]
    (tool,) = read_tools(request_of({"tools": tools}))
    assert tool.parameters == {
        "type": "object",
        "properties": {"type": {"type": ["string", "null"]}},
    }


CALLS = [
    {"id": f"c{n}", "type": "function", "function": {"name": "sky", "arguments": f'{{"n": {n}}}'}}
    for n in (1, 2)
]
TALK = [
    {"role": "user", "content": "Rain?"},
    {"role": "assistant", "content": None, "tool_calls": CALLS},
    {"role": "tool", "content": '{"mm": 4}', "tool_call_id": "c1"},
    {"role": "tool", "content": "dry", "tool_call_id": "c2"},
]


def test_tool_turns_reach_chat_completions_as_written():
    body, _ = sent(CHAT, request_of(TOOLS, read_turns(TALK)))
    assert body["messages"] == TALK


def test_tool_turns_reach_anthropic_as_blocks():
    _, asking, answers = sent(CLAUDE, request_of(TOOLS, read_turns(TALK)))[0]["messages"]
    assert asking["content"] == [
        {"type": "tool_use", "id": f"c{n}", "name": "sky", "input": {"n": n}} for n in (1, 2)
    ]
    assert answers["role"] == "user"
    assert answers["content"] == [
        {"type": "tool_result", "tool_use_id": "c1", "content": '{"mm": 4}'},
        {"type": "tool_result", "tool_use_id": "c2", "content": "dry"},
    ]


def test_tool_turns_reach_gemini_as_parts():
    _, asking, answers = sent(GEMINI, request_of(TOOLS, read_turns(TALK)))[0]["contents"]
    assert [part["functionCall"]["args"] for part in asking["parts"]] == [{"n": 1}, {"n": 2}]
    assert [part["functionResponse"] for part in answers["parts"]] == [
        {"id": "c1", "name": "sky", "response": {"mm": 4}},
        {"id": "c2", "name": "sky", "response": {"output": "dry"}},
    ]


def test_tool_turns_reach_the_embedded_models_server(monkeypatch, tmp_path):
    def respond(call):
        return Failure(200, raw='{"input_tokens": 9}') if "input_tokens" in call.path else "ok"

    properties = {
        "default_generation_settings": {"n_ctx": 4096},
        "chat_template_caps": {"supports_tools": True},
    }
    (tmp_path / "tiny.gguf").touch()
    request = request_of({**TOOLS, "tool_choice": SKY_CALL, "verbosity": "low"}, read_turns(TALK))
    with WireServer(respond, pages={"/props": properties}) as server, Runner() as runner:
        stand_in = SimpleNamespace(url=server.root, key="k", stop=lambda: None)
        monkeypatch.setattr(local, "LlamaServer", lambda *arguments: stand_in)
        model = open_model(f"local:{tmp_path / 'tiny.gguf'}")
        assert runner.run(model, [request])[0].reply.text == "ok"
    body = server.calls[-1].body
    assert (body["messages"], body["tool_choice"], len(body["tools"])) == (TALK, "required", 1)
    assert model.unsent(request) == ["verbosity"]
