import pytest
from one_assertion import PROMPT, outcome, ready

from promptvet.errors import InputError
from promptvet.trials.assertion_types import UnknownAssertionError
from promptvet.trials.assertions.evaluation import judged, obstacles, remarks, variables_used
from promptvet.trials.assertions.reading import cell_assertions, read_assertions
from promptvet.trials.cases import Assertion
from promptvet.trials.values import spelled


@pytest.mark.parametrize(
    ("written", "suggestion"),
    [
        ({"type": "contians", "value": "a"}, "`contains`"),
        ({"type": "not_regex", "value": "a"}, "`not-regex`"),
        ({"type": "assert-set", "assert": [{"type": "isjson"}]}, "`is-json`"),
        ({"type": "is-json", "vaule": {}}, "`value`"),
        ({"type": "contains-any", "values": ["a"]}, "`value`"),
        ({"type": "contains", "value": "a", "obstacle": "b"}, "`obstacle`"),
        ({"type": "contains", "value": "a", "assert": ["is-json"]}, "`assert-set`"),
        ({"value": "a"}, "no `type`"),
        ("icontians: a", "`icontains`"),
        ("Contains: a", "`contains`"),
        ("not-contain: a", "`not-contains`"),
        ("starts_with: a", "`starts-with`"),
        ("levenstein(2): a", "`levenshtein`"),
        ("pyhton: True", "`python`"),
        ("is-jsn", "`is-json`"),
        ("is-valid-yaml", "not a type"),
    ],
)
def test_a_misspelling_is_named(written, suggestion):
    with pytest.raises(UnknownAssertionError, match=suggestion):
        read_assertions([written])


@pytest.mark.parametrize(
    "cell", ["Python: a snake", "container: box", "costs: 5", "Word count: 5", "pin: 1", "equal"]
)
def test_an_answer_that_looks_a_little_like_a_type(cell):
    assert cell_assertions({"__expected": cell}) == (Assertion("equals", cell),)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ({"type": "not-contains"}, "no value"),
        ({"type": "not-contains", "value": "{{blank}}"}, "no value"),
        ({"type": "not-contains", "value": ["a", "b"]}, "not-contains-any"),
        ({"type": "contains-all", "value": []}, "no value"),
        ({"type": "contains-any", "value": ["a", ""]}, "empty"),
        ({"type": "contains-any", "value": '"a, b'}, "not closed"),
        ({"type": "not-regex", "value": "("}, "not valid"),
        ({"type": "regex", "value": "(?i)a"}, "JavaScript"),
        ({"type": "is-json", "value": {"type": 3}}, "not valid"),
        ({"type": "is-json", "value": {"requried": ["a"]}}, "`required`"),
        ({"type": "is-json", "value": {"items": {"pattern": "["}}}, "not valid"),
        ({"type": "is-json", "value": {"items": {"$ref": "other.json"}}}, "nothing is fetched"),
        ({"type": "is-json", "value": {"$ref": "#/title", "title": "a"}}, "no schema"),
        ({"type": "is-json", "value": {"$id": "a://["}}, "cannot be used"),
        ({"type": "equals", "value": "a", "normalizeUnicode": 1}, "NFC"),
        ({"type": "word-count", "value": {}}, "number"),
        ({"type": "word-count", "value": {"min": 3, "max": 2}}, "number"),
        ({"type": "assert-set", "assert": []}, "no assertions"),
        ({"type": "llm-rubric"}, "no value"),
        ({"type": "python", "value": "output =="}, "not valid Python"),
        ({"type": "tool-call-f1", "value": " , "}, "names of tools"),
        ({"type": "not-tool-called", "value": {"name": "a", "argument": {}}}, "`arguments`"),
        ({"type": "levenshtein", "value": "a", "threshold": "nan"}, "number"),
        ({"type": "contains", "value": "a", "weight": float("inf")}, "number"),
        ("cost: 0.01", "threshold"),
    ],
)
def test_what_can_never_work_is_refused_before_any_reply(written, cause):
    with pytest.raises(InputError, match=cause):
        ready([written], values={"blank": ""})


def test_config_columns_set_thresholds():
    row = {"__expected1": "is-json", "__expected2": "levenshtein: a"}
    assert cell_assertions(row)[1].threshold == 0.75
    row["__config:__expected2:threshold"] = "3"
    assert [assertion.threshold for assertion in cell_assertions(row)] == [None, 3]
    assert cell_assertions({key.upper(): row[key] for key in row}) == cell_assertions(row)
    with pytest.raises(InputError, match="filled cell"):
        cell_assertions({**row, "__expected1": ""})
    with pytest.raises(UnknownAssertionError, match="weight"):
        cell_assertions({**row, "__config:__expected:weight": "2"})


def test_a_cell_of_a_table_may_hold_the_list_as_json():
    assert outcome("cab", '[{"type": "contains", "value": "a"}]', "native") == "pass"


def test_each_assertion_that_cannot_run_is_named():
    members = [{"type": "python", "value": "1"}, {"type": "llm-rubric", "value": "kind"}, "is-json"]
    assertions = ready(
        [
            {"type": "assert-set", "assert": members},
            {"type": "similar", "value": "a"},
            {"type": "equals", "value": "a", "transform": "output.x"},
            {"type": "not-contains-any", "value": ["file://words.txt"]},
            {"type": "is-json", "value": {"format": "phone"}},
        ]
    )
    said = list(obstacles(assertions, allow_code=False, judge=False))
    causes = ["--allow-code", "--judge", "`similar`", "`transform`", "words.txt", "`phone`"]
    assert all(cause in sentence for cause, sentence in zip(causes, said, strict=True))
    assert list(obstacles(assertions, allow_code=True, judge=True)) == said[2:]


def test_keys_that_change_nothing_are_named():
    rubric = {"type": "llm-rubric", "value": "a", "provider": "x", "metric": "m", "name": "n"}
    first, second = remarks(ready([rubric, {"type": "equals", "value": "a", "threshold": 0.5}]))
    assert "`provider`" in first
    assert "`threshold`" in second


def test_the_judge_is_told_a_rubrics_threshold():
    (asked,) = judged(ready([{"type": "llm-rubric", "value": "Is kind", "threshold": 0.8}]))
    assert "at least 0.8" in asked.value


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ({"type": "contains-any", "value": ["{{a}}", "{{ b.c }}", 1]}, {"a", "b"}),
        ({"type": "assert-set", "assert": ["grade: says {{a}}"]}, {"a"}),
        ({"type": "python", "value": "len(output) < 9"}, set()),
        ({"type": "python", "value": "context['vars']['a']"}, {"vars", "a"}),
        ({"type": "context-recall", "value": "a"}, None),
    ],
)
def test_variables_used(written, names):
    assert variables_used(read_assertions([written]), PROMPT) == names


def test_a_number_is_spelt_as_written_in_text_and_counts_as_a_number_elsewhere():
    version, two = spelled(3.1, "3.10"), spelled(2.0, "2.00")
    for kind in ("contains", "equals", "starts-with"):
        written = [{"type": kind, "value": version}]
        assert [outcome(r, written, "native") for r in ("3.10", "3.1")] == ["pass", "fail"]
    assert outcome("2", [{"type": "equals", "value": two}]) == "pass"
    assert outcome("[3.1]", [{"type": "equals", "value": [version]}]) == "pass"
    assert outcome("3.2", [{"type": "is-json", "value": {"maximum": version}}]) == "fail"
    assert (
        outcome("true", [{"type": "is-json", "value": {"const": spelled(True, "True")}}]) == "pass"
    )
    assert outcome("a b", [{"type": "word-count", "value": two, "weight": two}]) == "pass"
    assert outcome("abc", [{"type": "levenshtein", "value": "a", "threshold": two}]) == "pass"
