import json

import pytest
from command_line import save

from promptvet.errors import InputError
from promptvet.trials.case_files import read_cases
from promptvet.trials.cases import Assertion

FILES = {
    "plain.csv": "input,expected\nbún,no\nb,007\n",
    "excel.csv": "\ufeffMy cases;\r\n\r\nInput;Expected\r\nbún;no\r\n;\r\nb;007\r\n",
    "wide.tsv": "input\texpected\nbún\tno\nb\t007\n".encode("utf-16"),
    "a.jsonl": '{"input": "bún", "expected": "no"}\n\n{"input": "b", "expected": "007"}\n',
    "a.json": '[{"input": "bún", "expected": "no"}, {"input": "b", "expected": "007"}]',
    "a.yaml": "- {input: bún, expected: no}\n- {input: b, expected: 007}\n",
    "merged.yaml": "- &a {input: bún, expected: no}\n- {<<: *a, input: b, expected: 007}\n",
    "a.prompt.yml": "testData:\n- {input: bún, expected: no}\n- {input: b, expected: 007}\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_cases(name):
    suite = read_cases(save(name, FILES[name]))
    found = [(case.values["input"], case.expected) for case in suite.cases]
    assert (found, suite.errors) == ([("bún", "no"), ("b", "007")], ())


@pytest.mark.parametrize(
    ("cell", "assertion"),
    [
        ("Paris", Assertion("equals", "Paris")),
        ("note: none", Assertion("equals", "note: none")),
        ("cost", Assertion("equals", "cost")),
        ("is-json", Assertion("is-json")),
        ("not-icontains: a", Assertion("not-icontains", "a")),
        ("levenshtein(2): a", Assertion("levenshtein", "a", 2)),
        ("grade: is polite", Assertion("llm-rubric", "is polite")),
        ("fn: output", Assertion("javascript", "output")),
    ],
)
def test_expected_columns(cell, assertion):
    (case,) = read_cases(save("a.csv", f"x,__expected1,__metric\n1,{cell},m\n")).cases
    assert (case.assertions, case.values) == ((assertion,), {"x": "1"})


def test_a_bad_row_is_named_and_the_rest_run(serve):
    save("a.jsonl", '{"input": "a", "expected": "ok"}\n{"input": \n')
    result = serve().test("--text", "Echo.", "--cases", "a.jsonl")
    assert (result.exit_code, "a.jsonl:2" in result.stderr) == (2, True)
    assert "1 passed" in result.stdout


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", "", "no cases"),
        ("a.yaml", "hello", "holds a list"),
        ("a.yaml", "- [1]", "must be a mapping"),
        ("a.yaml", "- {input: a, assert: [{value: 1}]}", "`type`"),
        ("a.yaml", "tests: [{$ref: '#/tests/0'}]", "back to itself"),
        ("a.yaml", "tests: [{$ref: '#/gone'}]", "points to nothing"),
        ("a.yaml", "tests: file://gone.csv", "gone.csv is missing"),
        ("a.yaml", "tests: file://make.py:tests", "not run"),
        ("a.yaml", "tests: https://example.invalid/a.csv", "not fetched"),
        ("a.yaml", "tests: [{provider: 'promptfoo:simulated-user'}]", "multi-turn"),
        ("a.yaml", "tests: [{options: {storeOutputAs: a}}]", "storeOutputAs"),
        ("a.json", json.dumps([{"vars": {n: [*"0123456789"] for n in "abcdef"}}]), "100,000"),
    ],
)
def test_bad_files(name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_cases(save(name, text))


def test_only_promptfoo_tests_read_files():
    save("note.txt", "private")
    plain, test = read_cases([{"x": "file://note.txt"}, {"vars": {"x": "file://note.txt"}}]).cases
    assert (plain.values["x"], test.values["x"]) == ("file://note.txt", "private")


CONFIG = """
prompts: [file://prompt.txt]
providers:
  - id: openai:gpt-4o
    config: {apiKey: private-key, temperature: 0.3}
shared: {lang: {type: contains, value: '{{lang}}'}}
defaultTest:
  vars: {lang: French, text: none}
  assert: [{$ref: '#/shared/lang'}]
tests:
  - vars: {lang: [Thai, Greek], text: [Yes, 'file://long.txt']}
  - file://more/*.csv
  - vars: {input: unused}
    providerOutput: German
scenarios:
  - config: [{vars: {lang: Dutch}}]
    tests: [{vars: {text: hi}, options: {prefix: '> '}}]
"""


def test_a_promptfoo_config_runs_unchanged(serve):
    save("suite/prompt.txt", "{{text}} in {{lang}}")
    save("suite/long.txt", "a story\n")
    save("suite/more/a.csv", "text,__expected\nrow,starts-with: row\n")
    server = serve(lambda call: call.user)
    found = server.json(save("suite/promptfooconfig.yaml", CONFIG))
    assert sorted(call.user for call in server.calls) == [
        *("> hi in Dutch", "Yes in Greek", "Yes in Thai"),
        *("a story in Greek", "a story in Thai", "row in French"),
    ]
    assert {call.body["temperature"] for call in server.calls} == {0.3}
    assert (found["cases"]["passed"], found["cases"]["failed"], found["exit"]) == (6, 1, 1)
    quotes = [verdict["quote"] for verdict in found["replies"][4]["verdicts"][-2:]]
    assert quotes == ["contains: French", "starts-with: row"]
    assert "private-key" not in json.dumps(found)


def test_a_chat_written_inline_keeps_its_roles(serve):
    chat = '[{"role": "system", "content": "Be kind."}, {"role": "user", "content": "{{x}}"}]'
    config = {"prompts": [chat], "providers": ["echo"], "tests": [{"vars": {"x": 'a "b"'}}]}
    server = serve()
    server.test(save("promptfooconfig.json", json.dumps(config)))
    assert server.calls[0].turns == [("system", "Be kind."), ("user", 'a "b"')]


def test_a_prompt_with_an_image_is_refused(serve):
    parts = [{"type": "text", "text": "What is it?"}, {"type": "image_url", "image_url": {}}]
    result = serve().test(save("p.json", json.dumps([{"role": "user", "content": parts}])))
    assert (result.exit_code, "image" in result.stderr) == (2, True)


GITHUB = """
model: openai/gpt-4o
modelParameters: {temperature: 0.5, maxTokens: 20}
messages: [{role: user, content: '{{input}}'}]
testData: [{input: a, expected: no}, {input: b, expected: maybe}]
evaluators:
  - {name: has, string: {contains: '{{expected}}'}}
  - name: tone
    llm:
      prompt: 'Is "{{completion}}" a good reply to {{input}}?'
      choices: [{choice: good, score: 1}, {choice: bad, score: 0}]
"""


def test_a_github_prompt_file_brings_cases_parameters_and_evaluators(serve, careful_judge):
    probes = careful_judge(None)
    server = serve(lambda call: "NO way", lambda call: probes(call) if call.system else "Good.")
    found = server.json(save("a.prompt.yml", GITHUB))
    rows = [(row["kind"], row["passed"], row["failed"]) for row in found["assertions"]]
    assert rows == [("icontains", 1, 1), ("llm", 2, 0)]
    assert server.calls[0].body["max_tokens"] == 20
    assert 'Is "NO way" a good reply to b?' in [call.user for call in server.calls]
    assert "names the model openai/gpt-4o" in found["notes"][0]


def test_a_prompty_sample_is_a_case(serve):
    server = serve()
    server.test(save("a.prompty", "---\nsample:\n  x: {name: Ada}\n---\nuser:\nHi {{x.name}}"))
    assert [call.user for call in server.calls] == ["Hi Ada"]
