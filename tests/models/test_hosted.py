import json
import os
import socket
import sys
import time
from contextlib import suppress
from email.utils import formatdate

import pytest
from genai_prices import Usage, calc_price
from wire_server import Answer, Failure, WireServer

from promptvet.errors import ModelError, SettingsError
from promptvet.models.endpoint import find_endpoint
from promptvet.models.failures import http_failure
from promptvet.models.protocol import Request, ToolCall, Turn
from promptvet.models.runner import Runner
from promptvet.models.selection import open_model

KEY = "sk-test-0123456789abcdef"
OPENAI, ANTHROPIC, GOOGLE = (
    "openai:gpt-4o",
    "anthropic:claude-haiku-4-5",
    "google:gemini-3.5-flash-lite",
)
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
every_vendor = pytest.mark.parametrize("name", [OPENAI, ANTHROPIC, GOOGLE])


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI", "OLLAMA", "PROMPTVET_API")):
            monkeypatch.delenv(name)


def ask(text="hi", **fields):
    return Request((Turn("user", str(text)),), **fields)


def run(name, server, requests, **options):
    url = server.root if name == GOOGLE else server.url
    with Runner(backoff=0, **options) as runner:
        try:
            return runner.run(open_model(name, base_url=url), requests)
        finally:
            assert runner.calls == len(server.calls)


@every_vendor
def test_a_reply_has_its_text_tokens_and_cost_but_not_its_reasoning(name):
    turns = (("system", "Be brief."), ("user", "a"), ("assistant", "b"), ("user", "c"))
    with WireServer(lambda call: Answer("Paris", reasoning="hm", usage=(1000, 100))) as server:
        (result,) = run(name, server, [Request(tuple(Turn(*turn) for turn in turns))])
    reply, (call,) = result.reply, server.calls
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("Paris", 1000, 100)
    vendor, model = name.split(":")
    listed = calc_price(Usage(input_tokens=1000, output_tokens=100), model, provider_id=vendor)
    assert reply.cost == pytest.approx(float(listed.total_price)) and reply.cost > 0
    assert reply.seconds > 0 and not reply.cut_off
    assert [text for _, text in call.turns] == [text for _, text in turns]
    assert call.system == "Be brief."


@every_vendor
def test_a_cut_reply_is_marked(name):
    with WireServer(lambda call: Answer("Once upon", cut_off=True)) as server:
        assert run(name, server, [ask()])[0].reply.cut_off


# Gemini 3.5 Flash-Lite ignores a temperature, so it is sent none.
@pytest.mark.parametrize("name", [OPENAI, ANTHROPIC, "google:gemini-2.5-flash"])
def test_only_parameters_that_the_file_set_are_sent(name):
    request = ask(parameters={"temperature": "0.25", "maxOutputTokens": 77, "stop": "END", "x": 1})
    with WireServer() as server:
        run(name, server, [ask(), request], concurrency=1)
    plain, tuned = (call.body.get("generationConfig", call.body) for call in server.calls)
    assert "temperature" not in plain
    assert tuned["temperature"] == 0.25
    assert 77 in tuned.values() and ["END"] in tuned.values()
    assert "x" not in tuned and open_model(name).unsent(request) == ["x"]


@every_vendor
@pytest.mark.parametrize(
    "tool",
    [
        {"type": "function", "function": {"name": "weather", "parameters": SCHEMA}},
        {"name": "weather", "input_schema": SCHEMA},
        {"functionDeclarations": [{"name": "weather", "parameters": SCHEMA}]},
    ],
)
def test_tools_are_sent_and_their_calls_recorded(name, tool):
    with WireServer(lambda call: Answer(tool_calls=[("weather", {"city": "Oslo"})])) as server:
        (result,) = run(name, server, [ask(tools=(tool,))])
    id_ = {OPENAI: "call_0", ANTHROPIC: "toolu_0"}.get(name)
    assert result.reply.tool_calls == (ToolCall("weather", {"city": "Oslo"}, id_),)
    sent = json.dumps(server.calls[0].body["tools"])
    assert '"weather"' in sent and '"city"' in sent


@every_vendor
def test_the_response_schema_is_sent_beside_the_messages(name):
    with WireServer() as server:
        run(name, server, [ask(response_schema=SCHEMA)])
    assert '"required": ["city"]' in json.dumps(server.calls[0].body)
    assert server.calls[0].turns == [("user", "hi")]


@every_vendor
@pytest.mark.parametrize(
    "failure",
    [Failure(500), Failure(529), Failure(0), Failure(429, headers={"Retry-After": "0"})],
    ids=lambda failure: str(failure.status),
)
def test_passing_faults_are_retried_by_the_runner_alone(name, failure):
    with WireServer(lambda call: failure if call.number < 2 else "ok") as server:
        assert run(name, server, [ask()])[0].reply.text == "ok"
    assert len(server.calls) == 3


@pytest.mark.parametrize(
    ("name", "failure", "cause"),
    [
        (OPENAI, Failure(401, "Incorrect API key provided", "invalid_api_key"), "rejected the key"),
        (ANTHROPIC, Failure(401, "invalid x-api-key", "authentication_error"), "rejected the key"),
        (GOOGLE, Failure(400, "API key not valid.", "INVALID_ARGUMENT"), "rejected the key"),
        (OPENAI, Failure(429, "Check your plan.", "insufficient_quota"), "quota .* exhausted"),
        (ANTHROPIC, Failure(400, "Your credit balance is too low"), "quota .* exhausted"),
        (ANTHROPIC, Failure(402, "Payment required", "billing_error"), "quota .* exhausted"),
        (OPENAI, Failure(404, "No such model", "model_not_found"), "has no model 'gpt-4o'"),
        (OPENAI, Failure(200, raw='{"error": {"code": 402, "message": "Pay"}}'), "quota"),
    ],
)
def test_a_hopeless_fault_stops_at_once_and_names_its_cause(name, failure, cause, monkeypatch):
    monkeypatch.setenv("PROMPTVET_API_KEY", KEY)
    with WireServer(lambda call: failure) as server, pytest.raises(ModelError, match=cause):
        run(name, server, [ask(number) for number in range(40)], concurrency=2)
    assert len(server.calls) <= 2


def test_googles_limit_per_minute_is_no_exhausted_quota():
    body = {"error": {"message": "You exceeded your current quota. Please retry in 26.5s."}}
    failure = http_failure(find_endpoint(GOOGLE, None, None), KEY, 429, body, {})
    assert (failure.retry, failure.wait) == (True, 26.5)


def test_retry_after_may_be_a_date_or_nonsense():
    def wait(value):
        endpoint = find_endpoint(OPENAI, None, None)
        return http_failure(endpoint, KEY, 429, "", {"retry-after": value}).wait

    assert 60 < wait(formatdate(time.time() + 120, usegmt=True)) <= 120
    assert wait("soon") is None


@every_vendor
def test_an_unreachable_server_stops_at_once(name):
    with socket.socket() as closed, Runner(concurrency=1) as runner:
        closed.bind(("127.0.0.1", 0))
        model = open_model(name, base_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(ModelError, match=r"cannot connect to 127\.0\.0\.1"):
            runner.run(model, [ask(1), ask(2)])
    assert runner.calls == 1


@pytest.mark.parametrize("name", [OPENAI, ANTHROPIC])
def test_one_time_out_errs_and_the_run_goes_on(name):
    with WireServer(lambda call: Answer("ok", delay=60 if call.user == "1" else 0)) as server:
        results = run(name, server, [ask(n) for n in range(3)], timeout=1.5, concurrency=1)
    assert [result.error for result in results] == [None, "timed out after 1.5 s", None]


@every_vendor
@pytest.mark.parametrize("raw", ["<html>Welcome</html>", "{}", "", '{"choices": []}'])
def test_an_answer_that_is_no_reply_is_an_error(name, raw):
    with WireServer(lambda call: Failure(200, raw=raw)) as server:
        (result,) = run(name, server, [ask()])
    assert result.reply is None and result.error


def test_broken_tool_arguments_and_missing_figures_are_kept_as_they_are():
    with WireServer(lambda call: Answer(tool_calls=[("f", '{"a": ')], usage=None)) as server:
        reply = run(OPENAI, server, [ask()])[0].reply
    assert reply.tool_calls == (ToolCall("f", '{"a": ', "call_0"),)
    assert (reply.input_tokens, reply.cost) == (None, None)


def test_what_cannot_be_sent_costs_no_call():
    requests = [ask("word " * 200_000), ask(parameters={"temperature": "hot"}), ask(tools=({},))]
    with WireServer() as server:
        errors = [result.error for result in run(OPENAI, server, requests)]
    assert "do not fit" in errors[0] and "temperature" in errors[1] and "tool" in errors[2]
    assert not server.calls


@pytest.mark.parametrize("name", [OPENAI, ANTHROPIC, GOOGLE, "ollama:qwen3:8b", "qwen3:8b"])
def test_a_vendors_key_does_not_go_to_another_server(name, monkeypatch):
    for vendor in ("OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI", "OLLAMA"):
        monkeypatch.setenv(f"{vendor}_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", KEY)
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", f"X-Gateway-Key: {KEY}")
    with WireServer() as server:
        assert run(name, server, [ask()])[0].reply
    assert KEY not in str(server.calls[0])


@pytest.mark.parametrize("vendor", ["openai", "anthropic"])
def test_a_vendors_key_goes_to_the_server_paired_with_it(vendor, monkeypatch):
    with WireServer() as server, Runner() as runner:
        monkeypatch.setenv(f"{vendor.upper()}_API_KEY", KEY)
        variable = f"{vendor.upper()}_API_KEY"
        runner.run(open_model(f"{vendor}:a", base_url=server.url, key_variable=variable), [ask()])
        monkeypatch.setenv(f"{vendor.upper()}_BASE_URL", server.url)
        runner.run(open_model(f"{vendor}:b"), [ask()])
    assert [KEY in str(call.headers) for call in server.calls] == [True, True]


@every_vendor
def test_a_redirect_is_not_followed(name):
    with WireServer() as other:
        moved = Failure(307, headers={"Location": f"{other.url}/chat/completions"})
        with WireServer(lambda call: moved) as server, suppress(ModelError):
            run(name, server, [ask()])
    assert server.calls and not other.calls


@every_vendor
def test_a_key_that_the_server_repeats_is_neither_shown_nor_stored(name, monkeypatch, tmp_path):
    monkeypatch.setenv("PROMPTVET_API_KEY", f"{KEY}\n")
    outcomes = [f"got {KEY}", Failure(400, f"odd {KEY}"), Failure(401, f"bad \x1b[2J{KEY}")]
    with (
        WireServer(lambda call: outcomes[call.number]) as server,
        pytest.raises(ModelError) as caught,
    ):
        run(name, server, [ask(n) for n in range(3)], store=tmp_path / "store", concurrency=1)
    assert KEY in str(server.calls[0].headers)
    assert KEY not in str(caught.value) and str(caught.value).isprintable()
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"odd [hidden]" in stored and KEY.encode() not in stored


def test_a_missing_key_is_named_before_any_call():
    with pytest.raises(ModelError, match="set ANTHROPIC_API_KEY"):
        open_model(ANTHROPIC).start()


def test_an_estimate_needs_no_key_and_knows_what_it_does_not_know():
    requests = [ask("abcd" * 996, parameters={"max_tokens": 100}, sample=n) for n in range(2)]
    with Runner() as runner:
        known = runner.estimate(open_model(OPENAI), requests)
        unknown = runner.estimate(open_model("openai:not-yet-invented"), requests)
    assert (known.calls, known.input_tokens, known.output_tokens) == (2, 2000, 200)
    assert known.cost == pytest.approx(0.007)
    assert unknown.cost is None


@pytest.mark.parametrize("end", ["/v1", "/v1/", "/v1/chat/completions"])
def test_a_url_may_be_pasted_with_more_of_its_path(end):
    with WireServer() as server, Runner() as runner:
        runner.run(open_model("org/name:8b", base_url=server.root + end), [ask()])
    (call,) = server.calls
    assert (call.path, call.body["model"]) == ("/v1/chat/completions", "org/name:8b")


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("gpt-4o", None),
        ("openai:", None),
        ("", None),
        ("a", "host:80"),
        ("a", "http://h:x"),
        (3, None),
    ],
)
def test_a_senseless_model_is_refused(name, url):
    with pytest.raises(SettingsError):
        open_model(name, base_url=url)


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [("local", "xllamacpp", "local"), (GOOGLE, "pydantic_ai", "models")],
)
def test_a_missing_extra_says_how_to_install_it(name, module, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ModelError, match=rf"needs the {extra} extra: pip install .*\[{extra}\]"):
        open_model(name)
