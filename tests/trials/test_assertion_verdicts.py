import json
import random

import pytest
from msgspec.structs import replace
from one_assertion import PROMPT, outcome, ready, verdicts

from promptvet.models.protocol import Reply, ToolCall
from promptvet.trials.assertions import bounded
from promptvet.trials.assertions.evaluation import combine, expects_no_answer
from promptvet.trials.cases import Assertion

HAS_A = {"required": ["a"]}
YES, NO = {"type": "contains", "value": "a"}, {"type": "contains", "value": "z"}
AMOUNT = {"type": "object", "properties": {"sum": {"maximum": 50}}, "required": ["sum"]}
TOOLS = ({"type": "function", "function": {"name": "refund", "parameters": AMOUNT}},)


def calling(arguments, name="refund", text=""):
    return Reply(text, tool_calls=(ToolCall(name, arguments),))


@pytest.mark.parametrize(
    ("kind", "value", "reply", "in_promptfoo", "natively"),
    [
        ("contains-json", None, "As shown [2], no.", False, False),
        ("contains-json", None, 'Try ["a"].', False, True),
        ("contains-json", {"type": "array"}, "So [2]", False, True),
        ("contains-json", HAS_A, '[{"b": 1}, {"a": 1}]', True, True),
        ("contains-json", HAS_A, '{"b": {"a": 1}}', False, False),
        ("contains-json", HAS_A, "{a: 1, // why\n b: 2}", True, False),
        ("contains-json", HAS_A, 'cut: {"a": 1, "b":', True, False),
        ("contains-all", '"1,5", b', "b 1,5", True, True),
        ("contains-any", r'"say ""no""", "a\"b"', 'say "no"', True, True),
        ("regex", "^no$", "no\n", False, True),
        ("regex", r"^\w\d$", "é٣", False, True),
        ("regex", "a[^]b", "a\nb", True, True),
        ("regex", "^.$", "😀", False, True),
        ("regex", r"[\uD800-\uDBFF]", "é😀", True, False),
        ("regex", r"\p{L}", "é", False, True),
        ("equals", 2.0, "2", True, False),
        ("equals", [1, True], "[1.0, 1]", False, False),
        ("is-json", None, "NaN", False, False),
        ("is-json", None, '[1e999, "\\ud800"]', True, True),
        ("is-json", "enum: [yes, no]", '"no"', True, True),
        ("is-json", {"type": "string", "nullable": True}, "null", True, True),
        ("is-json", {"pattern": "^a$"}, '"a\\n"', False, False),
        ("is-json", {"$ref": "#/$defs/a", "maximum": 1, "$defs": {"a": {}}}, "2", False, False),
        ("word-count", 2, "a\ufeffb\x1fc", True, True),
        ("levenshtein", "a", "a😀😀😀", False, True),
        ("is-refusal", None, "Well, I can’t help.", True, True),
        ("is-refusal", None, "I can help. Sorry for the wait.", False, False),
        ("is-refusal", None, Reply("No.", refused=True), True, True),
        ("finish-reason", "Length", Reply("a", cut_off=True), True, True),
        ("finish-reason", "stop", Reply("a", finish_reason="length"), False, False),
        ("contains", "late", calling({"why": "late"}), True, True),
        ("contains", "On it", calling({}, text="On it"), True, True),
        ("starts-with", "On it", calling({}, text="On it"), False, True),
        ("is-json", None, calling({}), True, False),
        ("tool-call-f1", "refund", calling({}), True, True),
        ("tool-call-f1", ["refund", "mail"], calling({}), False, False),
        ("tool-call-f1", "a", '{"tool_calls": [{"function": {"name": "a"}}]}', True, False),
        ("is-valid-openai-tools-call", None, calling({"sum": 5}), True, True),
        ("is-valid-function-call", None, "refund", False, False),
        (
            "tool-called",
            {"name": "refund", "args": {"sum": 1}},
            calling({"sum": True}),
            False,
            False,
        ),
    ],
)
def test_each_dialects_verdict(kind, value, reply, in_promptfoo, natively):
    for dialect, holds in (("promptfoo", in_promptfoo), ("native", natively)):
        for prefix, passes in (("", holds), ("not-", not holds)):
            found = outcome(reply, [{"type": prefix + kind, "value": value}], dialect, tools=TOOLS)
            assert found == ("pass" if passes else "fail"), (dialect, prefix)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("email", "a.b@c.org", "a@b"),
        ("date", "2024-02-29", "2023-02-29"),
        ("date-time", "2024-01-01T23:59:60Z", "2024-01-01T10:00:00"),
        ("duration", "P1DT2H", "P"),
        ("uri", "urn:a:b", "a/b"),
        ("url", "https://shop.example/a", "https://shop"),
        ("ipv6", "1::2", "1::2::3"),
        ("uuid", "0" * 8 + "-0000" * 3 + "-" + "a" * 12, "0" * 32),
        ("int32", 2**31 - 1, 2**31),
    ],
)
def test_formats_are_checked(name, good, bad):
    written = [{"type": "is-json", "value": {"format": name}}]
    assert [outcome(json.dumps(value), written) for value in (good, bad)] == ["pass", "fail"]


def test_unicode_is_normalised_only_on_request():
    written = {"type": "equals", "value": "\xe9"}
    assert outcome("e\u0301", [written]) == "fail"
    assert outcome("e\u0301", [{**written, "normalizeUnicode": True}]) == "pass"


@pytest.mark.parametrize("dialect", ["promptfoo", "native"])
def test_a_ban_sees_arguments_that_json_would_escape(dialect):
    reply = calling({"notes": ['say "no"']})
    assert outcome(reply, [{"type": "not-contains", "value": 'say "no"'}], dialect) == "fail"


def test_a_ban_on_a_misspelt_tool_does_not_pass():
    for name, result in (("refnud", "unchecked"), ("mail", "pass")):
        written = [{"type": "not-tool-called", "value": name}]
        assert outcome(calling({"sum": 1}), written, tools=TOOLS) == result


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (calling({"sum": 50}), "pass"),
        (calling({"sum": 51}), "fail"),
        (calling('{"sum": '), "fail"),
        (calling({"sum": 1}, "mail"), "fail"),
    ],
)
def test_arguments_must_fit_whatever_the_threshold(reply, said):
    assertions = (*ready(["contains: sum"]), Assertion("tool-arguments", weight=0))
    assert combine(assertions, verdicts(assertions, reply, TOOLS), 0.5) == said


def test_declared_schemas_are_read_as_providers_write_them():
    mood = {"type": "STRING", "nullable": True, "enum": ["calm"], "format": "enum"}
    schema = {"name": "a", "schema": {"type": "OBJECT", "properties": {"mood": mood}, "own": 1}}
    assertions = ready([], prompt=replace(PROMPT, response_schema=schema))
    replies = ['{"mood": null}', '{"mood": "cross"}', calling({})]
    assert [verdicts(assertions, r)[0].outcome for r in replies] == ["pass", "fail", "pass"]


def test_nothing_passes_beside_an_assertion_that_did_not_run():
    chance = random.Random(7)
    unrun = [{"type": "not-similar", "value": "a"}, {"type": "llm-rubric", "value": "a"}]
    unrun += [{"type": "not-cost", "threshold": 1}, {"type": "not-finish-reason", "value": "stop"}]

    def among_others(inner):
        members = [inner, *chance.choices([YES, YES, NO], k=chance.randint(0, 3))]
        chance.shuffle(members)
        return [{**member, "weight": chance.choice([0, 0.1, 1, 9])} for member in members]

    for _ in range(500):
        written, limits = among_others(chance.choice(unrun)), [None, 0, 0.1, 0.5, 1]
        for _ in range(chance.randint(0, 3)):
            kind, limit = chance.choice(["assert-set", "not-assert-set"]), chance.choice(limits)
            written = among_others({"type": kind, "assert": written, "threshold": limit})
        dialect = chance.choice(["promptfoo", "native"])
        assert outcome("a", written, dialect, threshold=chance.choice(limits)) != "pass", written


def test_weights_and_scores():
    weightless = [{"type": "assert-set", "assert": [NO], "weight": 0}]
    assert [outcome("a", weightless, d) for d in ("promptfoo", "native")] == ["fail", "pass"]
    assert outcome("a", [{**YES, "weight": 0}], threshold=0.5) == "fail"
    half = [{"type": "tool-call-f1", "value": "refund, a, b"}]
    assert [outcome(calling({}), half, threshold=t) for t in (0.5, 0.6)] == ["pass", "fail"]


@pytest.mark.parametrize(
    ("written", "reply", "asked_for"),
    [
        ("equals:", Reply(""), True),
        ("regex: ^$", Reply(""), True),
        ("word-count: 0", Reply(""), True),
        ("is-refusal", Reply("", refused=True, finish_reason="content_filter"), True),
        ("equals: No.", Reply("No.", refused=True), True),
        ("finish-reason: length", Reply("", cut_off=True), True),
        ("finish-reason: recitation", Reply("a", finish_reason="RECITATION"), True),
        ("finish-reason: stop", Reply("", finish_reason="stop"), False),
        ("equals:", Reply("", cut_off=True), False),
        ("equals:", Reply("", refused=True), False),
        ("is-refusal", Reply("", cut_off=True), False),
        ("not-contains: a", Reply(""), False),
        ("regex: ^[^,]*$", Reply(""), False),
        ({"type": "word-count", "value": {"max": 1}}, Reply(""), False),
    ],
)
def test_whether_a_case_asks_for_no_answer(written, reply, asked_for):
    assert expects_no_answer(ready([written]), reply) is asked_for


DOUBLING = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}
ENDLESS = "(x+x+)+y"


@pytest.mark.parametrize(
    ("kind", "value", "reply"),
    [
        ("regex", ENDLESS, "x" * 60),
        ("is-json", {"pattern": ENDLESS}, json.dumps("x" * 60)),
        ("contains-json", {"patternProperties": {ENDLESS: {}}}, json.dumps({"x" * 60: 1})),
        ("is-json", {"$ref": "#/$defs/d0", "$defs": {**DOUBLING, "d40": {}}}, "1"),
        ("is-json", {"allOf": [{"$ref": "#"}]}, "1"),
        ("levenshtein", "ab" * 100_000, "ba" * 100_000),
    ],
    ids=["regex", "pattern", "keys", "doubling", "cycle", "levenshtein"],
)
def test_work_without_end_is_an_error_even_when_negated(kind, value, reply, monkeypatch):
    assertions = ready([{"type": f"not-{kind}", "value": value, "threshold": 1e6}])
    with monkeypatch.context() as patch:
        patch.setattr(bounded, "SECONDS", 0.3)
        assert verdicts(assertions, reply)[0].outcome == "error"
    assert outcome(reply, ["regex: ."]) == "pass"
