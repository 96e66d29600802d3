"""What comes back: how a reply ended, which errors pass, and keys that a server repeats."""

import json
import random
import string
import threading

import pytest
from wire_server import Answer, Failure, WireServer

from promptvet.errors import ModelError
from promptvet.models.endpoint import find_endpoint
from promptvet.models.failures import http_failure
from promptvet.models.function import FunctionModel
from promptvet.models.protocol import CallError, Reply, Request, ToolCall, Turn
from promptvet.models.redaction import hide_keys
from promptvet.models.runner import Runner
from promptvet.models.selection import open_model

CHAT, CLAUDE, GEMINI = "some-model", "anthropic:claude-haiku-4-5", "google:gemini-2.5-flash"
KEY = "sk-live-7Hq2Zx9Lm4Np8Rt6Vw3Y"
QUOTA = "You exceeded your current quota, please check your plan and billing details."


def ask(text="hi"):
    return Request((Turn("user", str(text)),))


def run(name, respond, count=1, **options):
    with WireServer(respond) as server, Runner(backoff=0, concurrency=1, **options) as runner:
        return runner.run(open_model(name, base_url=server.root), [*map(ask, range(count))])


def raw(body, status=200):
    return Failure(status, raw=json.dumps(body))


@pytest.mark.parametrize(
    ("name", "word", "reason", "refused"),
    [
        (CHAT, "eos", "stop", False),
        (CHAT, "model_length", "length", False),
        (CHAT, "function_call", "tool_calls", False),
        (CHAT, "content_filter", "content_filter", True),
        (CHAT, "abort", "abort", False),
        (CHAT, "", None, False),
        (CLAUDE, "stop_sequence", "stop", False),
        (CLAUDE, "model_context_window_exceeded", "length", False),
        (CLAUDE, "refusal", "refusal", True),
        (CLAUDE, "pause_turn", "pause_turn", False),
        (GEMINI, "STOP", "stop", False),
        (GEMINI, "SAFETY", "SAFETY", True),
        (GEMINI, "MALFORMED_FUNCTION_CALL", "MALFORMED_FUNCTION_CALL", False),
    ],
)
def test_how_a_reply_ended(name, word, reason, refused):
    reply = run(name, lambda call: Answer("Well", finish=word))[0].reply
    assert (reply.finish_reason, reply.refused) == (reason, refused)
    assert reply.cut_off == (reason == "length")


@pytest.mark.parametrize(
    ("name", "body"),
    [
        (CHAT, {"choices": [{"message": {"content": None, "refusal": "No."}}]}),
        (CHAT, {"choices": [{"message": {"content": [{"type": "refusal", "refusal": "No."}]}}]}),
        (GEMINI, {"promptFeedback": {"blockReason": "OTHER"}}),
    ],
)
def test_a_refusal_is_marked(name, body):
    assert run(name, lambda call: raw(body))[0].reply.refused


def test_a_call_in_the_older_form_is_a_call():
    body = {"choices": [{"message": {"function_call": {"name": "f", "arguments": "{}"}}}]}
    assert run(CHAT, lambda call: raw(body))[0].reply.tool_calls == (ToolCall("f", {}),)


def google_429(message, *details):
    body = {"error": {"message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}
    return http_failure(find_endpoint(GEMINI, None, None), KEY, 429, body, {})


@pytest.mark.parametrize(
    ("message", "detail", "wait"),
    [
        (f"{QUOTA} Please retry in 412.5ms.", {"retryDelay": "0s"}, 0.4125),
        (QUOTA, {"retryDelay": "21s"}, 21),
        (QUOTA, {"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}, 15),
        (QUOTA, {}, None),
        ("Please try again in 1m2.5s.", {}, 62.5),
        ("Please retry after 6 seconds.", {}, 6),
    ],
)
def test_a_passing_limit_is_waited_out(message, detail, wait):
    failure = google_429(message, detail)
    assert failure.retry and failure.wait == pytest.approx(wait)


def test_a_quota_for_the_day_or_of_nothing_ends_the_run():
    daily = google_429(f"{QUOTA} Please retry in 9s.", {"quotaId": "GenerateRequestsPerDay"})
    none = google_429("Quota exceeded for metric: requests, limit: 0. Please retry in 9s.")
    assert isinstance(daily, ModelError) and isinstance(none, ModelError)


@pytest.mark.parametrize(
    "failure",
    [
        raw({"choices": [{"message": {"content": "Ha"}, "error": {"code": 502, "message": "x"}}]}),
        raw({"choices": [{"error": {"code": "server_error", "message": "x"}}]}),
        raw({"choices": [{"message": {"content": "Ha"}, "finish_reason": "error"}]}),
        raw({"error": {"code": "503", "message": "x"}}),
        raw([{"error": {"code": 429, "message": f"{QUOTA} Please retry in 2ms."}}], 429),
        Failure(402, "Too much in flight", headers={"Retry-After": "0"}),
    ],
)
def test_a_gateways_passing_fault_is_retried(failure):
    assert run(CHAT, lambda call: "ok" if call.number else failure)[0].reply.text == "ok"


@pytest.mark.parametrize(
    "error",
    [
        {"message": "Request blocked: prompt injection patterns detected"},
        {"message": "Refused", "metadata": {"flagged_input": "API key not valid"}},
        {"message": "Forbidden"},
    ],
)
def test_one_forbidden_request_errs_alone(error):
    first, second = run(CHAT, lambda call: "ok" if call.number else raw({"error": error}, 403), 2)
    assert "HTTP 403" in first.error and second.reply.text == "ok"


@pytest.mark.parametrize("message", ["Key limit exceeded", "Your API key lacks permission"])
def test_a_forbidden_key_ends_the_run(message):
    with pytest.raises(ModelError):
        run(CHAT, lambda call: Failure(403, message), 2)


@pytest.mark.parametrize("odd_one", [0, 1])
def test_a_403_that_speaks_of_access_errs_alone_if_other_calls_are_answered(odd_one):
    denied = Failure(403, "You may not access this site")
    results = run(CHAT, lambda call: denied if call.number == odd_one else "ok", 3)
    assert [bool(result.reply) for result in results] == [n != odd_one for n in range(3)]
    assert "blocked the request" in results[odd_one].error


def test_a_404_after_a_reply_errs_alone_until_it_lasts():
    results = run(CHAT, lambda call: Failure(404) if call.number == 1 else "ok", 3)
    assert [bool(result.reply) for result in results] == [True, False, True]
    with pytest.raises(ModelError, match="in a row"):
        run(CHAT, lambda call: Failure(404) if call.number else "ok", 40)


@pytest.mark.parametrize("failure", [Failure(498), Failure(200, raw=" \n")])
def test_a_full_tier_or_a_blank_answer_is_retried(failure):
    assert run(CHAT, lambda call: "ok" if call.number else failure)[0].reply.text == "ok"


def completion(message, finish="stop", **more):
    return {"choices": [{"message": message, "finish_reason": finish, **more}]}


@pytest.mark.parametrize(
    "body",
    [
        completion({"content": "ok", "refusal": False, "function_call": {}}),
        completion({"content": "ok", "function_call": {"name": "", "arguments": ""}}),
        completion({"content": [{"type": "output_text", "text": "ok"}]}),
        completion({"content": "ok"}) | {"usage": {"prompt_tokens": 3.0}},
    ],
)
def test_a_loosely_written_completion_is_read(body):
    reply = run(CHAT, lambda call: raw(body))[0].reply
    assert (reply.text, reply.refused, reply.tool_calls) == ("ok", False, ())


def test_a_gateways_own_word_on_the_end_counts():
    cut = completion({"content": "It"}, None, native_finish_reason="length")
    assert run(CHAT, lambda call: raw(cut))[0].reply.cut_off
    broken = completion({"content": "It"}, None) | {"error": {"message": "died", "code": 400}}
    assert "died" in run(CHAT, lambda call: raw(broken))[0].error


def stored(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


@pytest.mark.parametrize("name", [CHAT, CLAUDE, GEMINI])
def test_an_echoed_key_is_graded_as_it_came_and_never_stored(name, monkeypatch, tmp_path):
    monkeypatch.setenv("PROMPTVET_API_KEY", KEY)
    answer = Answer(f"got {KEY}", tool_calls=[(KEY, {KEY: [{"deep": KEY}]})], finish=KEY)
    results = []
    with WireServer(lambda call: answer) as server:
        for _ in range(2):
            with Runner(tmp_path / "store") as runner:
                results += runner.run(open_model(name, base_url=server.root), [ask(KEY)])
    first, again = results
    assert first.reply.text == f"got {KEY}" and first.reply.tool_calls[0].name == KEY
    assert again.cached and again.reply == first.reply
    assert KEY.encode() not in stored(tmp_path) and KEY not in repr(hide_keys(first))


def test_a_reply_whose_key_is_no_longer_known_is_asked_again(monkeypatch, tmp_path):
    def answer():
        with Runner(tmp_path / "store", reuse=True) as runner:
            return runner.run(FunctionModel(lambda request: "pw 4f9Xk2-aa", "f"), [ask()])[0]

    monkeypatch.setenv("DB_PASSWORD", "4f9Xk2-aa")
    assert not answer().cached and answer().cached
    monkeypatch.delenv("DB_PASSWORD")
    result = answer()
    assert (result.cached, result.reply.text) == (False, "pw 4f9Xk2-aa")


@pytest.mark.parametrize(
    ("name", "value", "hidden"),
    [
        ("ROUTING_KEY", "billing_questions_queue", False),
        ("CACHE_KEY", "orders:v2:by-customer", False),
        ("DB_PASSWORD", "postgres", False),
        ("DB_PASSWORD", "staple_horse_battery", True),
        ("GATEWAY_KEY", "c41d8cd98f00b204e980", True),
    ],
)
def test_which_variables_hold_secrets(name, value, hidden, monkeypatch):
    monkeypatch.setenv(name, value)
    assert hide_keys(f"<{value}>") == ("<[hidden]>" if hidden else f"<{value}>")


@pytest.mark.parametrize("spelt", ["a1%2FbQ%2B77x%3D9zk", "a1/bQ%2B77x%3D9zk", "a1\\/bQ+77x=9zk"])
def test_an_escaped_key_is_hidden_and_not_stored(spelt, monkeypatch, tmp_path):
    monkeypatch.setenv("SOME_API_KEY", "a1/bQ+77x=9zk")
    with Runner(tmp_path / "store") as runner:
        (result,) = runner.run(FunctionModel(lambda request: f"<{spelt}>", "f"), [ask()])
    assert hide_keys(result.reply.text).endswith("[hidden]>")
    assert spelt.encode() not in stored(tmp_path)


def test_a_clipped_or_recased_key_is_hidden(monkeypatch):
    chance = random.Random(0)
    for _ in range(20):
        key = "".join(chance.choices(string.ascii_letters + string.digits, k=40))
        monkeypatch.setenv("SOME_API_KEY", key)
        size = chance.randrange(12, 41)
        reply = Reply(f"{key[:size]}… …{key[-size:].lower()}")
        assert hide_keys(reply).text == "[hidden]… …[hidden]"


def test_a_request_keeps_its_retries_while_others_get_through():
    limited = threading.Semaphore(0)
    answered = threading.Semaphore(0)
    refusals = iter(range(4))

    def respond(request):
        if request.messages[0].text != "0":
            limited.acquire(timeout=5)
            return "ok"
        if next(refusals, None) is None:
            return "at last"
        limited.release()
        answered.acquire(timeout=5)
        raise CallError("too many", retry=True, wait=0.001)

    with Runner(retries=1, backoff=0) as runner:
        model, requests = FunctionModel(respond, concurrency=2), [*map(ask, range(5))]
        results = runner.run(model, requests, lambda done, _: done and answered.release())
    assert results[0].reply.text == "at last"
