import pytest

from promptvet import test
from promptvet.models.protocol import Reply, ToolCall

SCHEMA = {"type": "object", "required": ["a"]}
CALL = Reply("", tool_calls=(ToolCall("weather", {"city": "Oslo", "unit": "C"}),))
YES, NO = {"type": "contains", "value": "a"}, {"type": "contains", "value": "z"}
UNKNOWN = {"type": "javascript", "value": "true"}


def outcome(reply, *assertions, allow_code=False, **more):
    case = {"vars": {"x": "a"}, "assert": list(assertions), **more}
    trial = test("{{x}}", [case], lambda request: reply, judge="none", allow_code=allow_code)
    return trial.replies[0].outcome


@pytest.mark.parametrize(
    ("kind", "value", "threshold", "passing", "failing"),
    [
        ("equals", "Yes", None, "Yes", "yes"),
        ("equals", {"a": 1, "b": 2}, None, '{"b": 2.0, "a": 1}', '{"a": true, "b": 2}'),
        ("contains", "{{x}}!", None, "a!", "A!"),
        ("contains", 0, None, "10", "1"),
        ("icontains", "AB", None, "cab", "ba"),
        ("contains-any", "a, b", None, "b", "B"),
        ("icontains-all", ["a", "B"], None, "Ab", "a"),
        ("starts-with", "a", None, "ab", "ba"),
        ("regex", r"(?<year>\d{4})$", None, "in 1999", "1999 on"),
        ("is-json", None, None, "[1]", "```json\n[1]\n```"),
        ("is-json", SCHEMA, None, '{"a": 1}', "{}"),
        ("contains-json", SCHEMA, None, 'so {} {{ {"a": 1}.', 'so {"b": {"a": 1}}'),
        ("word-count", 2, None, "a  b", "a"),
        ("word-count", {"min": 2}, None, "a b c", "a"),
        ("levenshtein", "kitten", 1, "mitten", "sitting"),
        ("latency", None, 100, Reply("a", seconds=0.05), Reply("a", seconds=0.2)),
        ("cost", None, 0.01, Reply("a", cost=0.0), Reply("a", cost=0.02)),
        ("tool-called", "weather", None, CALL, "weather"),
        ("tool-called", {"name": "weather", "arguments": {"city": "Oslo"}}, None, CALL,
         Reply("", tool_calls=(ToolCall("weather", {"city": "Rome"}),))),
    ],
)  # fmt: skip
def test_each_type_and_its_negation(kind, value, threshold, passing, failing):
    for prefix, outcomes in (("", ["pass", "fail"]), ("not-", ["fail", "pass"])):
        assertion = {"type": prefix + kind, "value": value, "threshold": threshold}
        assert [outcome(reply, assertion) for reply in (passing, failing)] == outcomes


@pytest.mark.parametrize(
    ("reply", "assertions", "more", "result"),
    [
        ("a", [YES, UNKNOWN], {}, "unchecked"),
        ("a", [NO, UNKNOWN], {}, "fail"),
        ("a", [{"type": "not-similar", "value": "b"}], {}, "unchecked"),
        ("a", [{"type": "python", "value": "True"}], {}, "unchecked"),
        ("a", [{"type": "llm-rubric", "value": "kind"}], {}, "unchecked"),
        ("a", [{"type": "cost", "threshold": 1}], {}, "unchecked"),
        ("a", [{**NO, "transform": "output"}], {}, "unchecked"),
        ("a", [NO], {"options": {"transform": "output"}}, "unchecked"),
        (CALL, [{"type": "not-contains", "value": "Oslo"}], {}, "fail"),
        ("a", [YES, {**NO, "weight": 0}], {}, "pass"),
        ("a", [{**YES, "weight": 3}, NO], {"threshold": 0.75}, "pass"),
        ("a", [YES, NO], {"threshold": 0.75}, "fail"),
        ("a", [YES, UNKNOWN], {"threshold": 0.5}, "unchecked"),
        ("a", [{"type": "assert-set", "threshold": 0.5, "assert": [YES, NO]}], {}, "pass"),
        ("a", [{"type": "assert-set", "assert": [YES, NO]}], {}, "fail"),
    ],
)
def test_how_assertions_add_up(reply, assertions, more, result):
    assert outcome(reply, *assertions, **more) == result


@pytest.mark.parametrize(
    ("code", "result"),
    [
        ("output == context['vars']['x']", "pass"),
        ("print('noise')\nreturn math.floor(0.5)", "fail"),
        ("{'pass': True, 'score': 0.1}", "pass"),
        ("file://check.py:short", "pass"),
        ("1 / 0", "error"),
        ("'yes'", "error"),
    ],
)
def test_python_runs_when_allowed(code, result, tmp_path):
    (tmp_path / "check.py").write_text("def short(output, context):\n    return len(output) < 3")
    assert outcome("a", {"type": "python", "value": code}, allow_code=True) == result


@pytest.mark.parametrize(
    ("expected", "reply", "passed"),
    [
        ("Billing", " billing.\n", 1),
        ("billing", "It is billing", 0),
        (0, "0", 1),
        ("cafe\u0301", "Caf\u00e9", 1),
        ("?", "!", 0),
        ({"a": [1]}, '{"a":[1]}', 1),
        ("{{x}}", "{{x}}", 1),
    ],
)
def test_expected(expected, reply, passed):
    trial = test("{{x}}", [{"x": "a", "expected": expected}], lambda r: reply, judge="none")
    assert (trial.cases.passed, trial.cases.failed) == (passed, 1 - passed)
