from pathlib import Path

import pytest
from command_line import save
from one_assertion import outcome, ready, verdicts

from promptvet.errors import InputError
from promptvet.models.protocol import Reply, ToolCall
from promptvet.trials.assertions.evaluation import obstacles
from promptvet.trials.assertions.reading import read_assertions
from promptvet.trials.assertions.user_code import with_code_found
from promptvet.workspace.boundary import Boundary, OutsideError


@pytest.mark.parametrize(
    ("code", "threshold", "result"),
    [
        ("'{{word}}' not in output", None, "fail"),
        ("len(output) == {{ size }} and {{ words | dump }} == ['a']", None, "pass"),
        ("json.dumps({'pass': True, 'score': 0.4})", None, "pass"),
        ("{'pass_': True, 'score': 0.4}", 0.5, "fail"),
        ("{'pass': True}", 0.5, "pass"),
        ("'False'", None, "fail"),
        ("-1", 0, "fail"),
        ("float('nan')", None, "error"),
        ("{'pass': True, 'score': float('inf')}", None, "error"),
        ("'3 faults'", None, "error"),
        ("raise SystemExit", None, "error"),
        ("while True: print('x' * 9999)", None, "error"),
    ],
)
def test_what_code_returns(code, threshold, result):
    written = [{"type": "python", "value": code, "threshold": threshold}]
    assert outcome("plum", written, values={"word": "plum", "size": 4, "words": ["a"]}) == result


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("'{{v}}' in output", "' or True or '"),
        ("'{{v}}' in output", "it's"),
        ("len(output) > {{v}}", "print(1)"),
        ("f'{{v}}' in output", "{print(1)}"),
        ("return True # {{v}}", "\nprint(1)"),
        ("output.{{v}}()", "isupper"),
        ("'{{v | upper}}' in output", "a"),
    ],
)
@pytest.mark.parametrize("dialect", ["promptfoo", "native"])
def test_a_value_never_becomes_code(code, value, dialect):
    assertions = ready([{"type": "python", "value": code}], dialect, {"v": value})
    (sentence,) = obstacles(assertions, allow_code=True, judge=True)
    assert "context['vars']" in sentence


def test_an_f_string_keeps_its_braces_in_our_own_cases():
    code = """output == f'{{"a": {1}}}'"""
    assert outcome('{"a": 1}', [{"type": "python", "value": code}], "native") == "pass"


@pytest.mark.parametrize(
    ("dialect", "code"),
    [
        ("native", "output == '' and context['tool_calls'][0]['arguments']['to'] == 'Bo'"),
        ("promptfoo", "json.loads(output[0]['function']['arguments'])['to'] == 'Bo'"),
    ],
)
def test_code_sees_tool_calls(dialect, code):
    reply = Reply("", tool_calls=(ToolCall("mail", {"to": "Bo"}),))
    assert outcome(reply, [{"type": "python", "value": code}], dialect) == "pass"


def test_a_file_of_code_is_found_beside_the_cases_and_inside_the_project():
    save("project/own.py", "def short(output, context):\n    return len(output) < 3")
    save("other.py", "")

    def found(value):
        assertions = read_assertions([{"type": "python", "value": value}])
        return with_code_found(assertions, Path("project"), Boundary.of_folder("project"))

    assert verdicts(found("file://own.py:short"), "a")[0].outcome == "pass"
    with pytest.raises(OutsideError):
        found("file://../other.py")
    with pytest.raises(InputError, match="no Python file"):
        found("file://other.py")
