"""Only a whole answer can pass, and a model's reasoning is no part of it."""

import json

import pytest
from command_line import run

import promptvet
from promptvet.models.function import FunctionModel
from promptvet.models.protocol import Request, Turn
from promptvet.models.runner import Runner
from promptvet.readers.reasoning import without_reasoning

CAP = "Answer in at most 3 words."
LONG = "first I weigh every option"
ASKED = {"role": "user", "content": CAP}


def verified(**row):
    result = run("verify", "-", "--format=jsonl", stdin=json.dumps(row) + "\n")
    return result.exit_code, result.stdout


def chat(finish="stop", **message):
    return {"choices": [{"message": {"role": "assistant", **message}, "finish_reason": finish}]}


@pytest.mark.parametrize(
    ("response", "why"),
    [
        ("", "is empty"),
        (" \n", "is empty"),
        ("\u200b", "is empty"),
        (f"<think>{LONG}", "is empty"),
        (json.dumps(chat("length", content="It")), "cut off"),
        ({"content": "It", "stop_type": "limit"}, "cut off"),
        ({"content": "No.", "additional_kwargs": {"refusal": "No."}}, "refusal"),
        ({"status": "failed", "output": [{"content": "It"}]}, "failed"),
        (chat(content=None), "is empty"),
        (chat(content=None, refusal="I decline."), "refusal"),
        (chat("content_filter", content="Well"), "refusal"),
        (chat("length", content="It is"), "cut off"),
        (chat("abort", content="It is"), "abort"),
        ({"content": [{"type": "text", "text": "It"}], "stop_reason": "max_tokens"}, "cut off"),
        ({"candidates": [{"finishReason": "SAFETY"}]}, "refusal"),
        ({"promptFeedback": {"blockReason": "OTHER"}}, "refusal"),
        ({"message": {"content": "It"}, "done_reason": "length"}, "cut off"),
        ({"output": [], "incomplete_details": {"reason": "max_output_tokens"}}, "cut off"),
    ],
)
def test_what_is_no_whole_answer_fails(response, why):
    code, printed = verified(prompt=CAP, response=response)
    assert code == 1 and why in printed and json.loads(printed)["passed"] == 0


def test_the_ending_may_be_beside_the_reply_or_in_a_chats_last_turn():
    assert verified(prompt=CAP, response="It is", finish_reason="length")[0] == 1
    assert verified(messages=[ASKED, {"role": "assistant", "refusal": "No."}])[0] == 1
    assert verified(prompt=CAP, response="Yes.", finish_reason="end_turn", refusal="")[0] == 0
    assert verified(prompt=CAP, response=chat(content="Yes.", refusal=None))[0] == 0


@pytest.mark.parametrize(
    ("beside", "code"),
    [
        ({"finish_reason": "", "stop_reason": "max_tokens"}, 1),
        ({"finish_reasons": ["length"]}, 1),
        ({"response.finish_reason": "length"}, 1),
        ({"details": {"finish_reason": "length"}}, 1),
        ({"incomplete_details": {"reason": "max_output_tokens"}}, 1),
        ({"truncated": "TRUE"}, 1),
        ({"refused": 1}, 1),
        ({"done": False}, 1),
        ({"truncated": "false", "refused": 0, "done": True, "finish_reasons": []}, 0),
        ({"judge.finish_reason": "length", "status": "failed", "choices": ["a", "b"]}, 0),
    ],
)
def test_other_loggers_words_for_an_ending(beside, code):
    assert verified(prompt=CAP, response="It is", **beside)[0] == code


def test_a_json_reply_is_not_taken_for_a_response_object():
    quiz = json.dumps({"choices": [{"text": "a"}], "reason": "b"})
    assert verified(prompt="Reply in JSON.", response=quiz)[0] == 0


def test_an_earlier_answer_does_not_stand_in_for_a_missing_one():
    messages = [ASKED, {"role": "assistant", "content": "Yes."}, ASKED]
    assert verified(messages=messages, response="")[0] == 1
    assert verified(messages=messages, response=None)[0] == 2


def test_a_second_reply_does_not_replace_the_first():
    result = run("verify", "--text", CAP, "--reply", LONG, "--reply", "Yes.")
    assert result.exit_code == 2 and "more than once" in result.stderr


def test_silence_that_the_prompt_allows_is_unchecked():
    assert promptvet.verify(f"{CAP} If unsure, return an empty string.", "").outcome == "unchecked"
    assert promptvet.verify(f"{CAP} Return nothing but the city.", "").outcome == "fail"


def test_a_log_in_which_nothing_could_be_checked_is_an_error():
    assert verified(prompt="Tell me about owls.", response="They hoot.")[0] == 2


@pytest.mark.parametrize(
    "reply",
    [
        *(f"<{tag}>{LONG}</{tag}>\nParis" for tag in ("think", "Thinking", "reasoning", "thought")),
        f"<seed:think>{LONG}</seed:think>Paris",
        f"{LONG}</think>Paris",
        f"<think>{LONG}</think><think>{LONG}</think>Paris",
        f"Paris\n<think>{LONG}</think>",
        f"[THINK]{LONG}[/THINK]Paris",
        f"◁think▷{LONG}◁/think▷Paris",
        f"<|START_THINKING|>{LONG}<|END_THINKING|><|START_RESPONSE|>Paris<|END_RESPONSE|>",
        f"<|channel>thought\n{LONG}<channel|>Paris",
        f"<|channel|>analysis<|message|>{LONG}<|end|><|start|>assistant"
        "<|channel|>final<|message|>Paris<|return|>",
        f"analysis{LONG}assistantfinalParis",
        f"Thinking...\n{LONG}\n...done thinking.\n\nParis",
    ],
)
def test_reasoning_is_removed_by_both_commands(reply):
    assert promptvet.verify(CAP, reply).outcome == "pass"
    with Runner() as runner:
        (result,) = runner.run(FunctionModel(lambda _: reply), [Request((Turn("user", CAP),))])
    assert result.reply.text == "Paris"


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("Put your steps in <think> tags.", "<think>hm</think>Paris"),
        ("Use think tags first.", "<think>hm</think>Paris"),
        ("Reply in XML, with reasoning and answer.", "<reasoning>a</reasoning><answer>b</answer>"),
        ("Show an example.", "Like so:\n```\n<think>hm</think>\n```"),
        ("Which tag ends it?", "It is `</think>`."),
        ("Begin.", "analysis shows a rise"),
    ],
)
def test_markup_that_is_asked_for_or_spoken_of_stays(prompt, reply):
    assert without_reasoning(reply, [prompt]) == reply
