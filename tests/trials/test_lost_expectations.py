"""Ways in which a file or a caller could lose an expectation, and ordinary files that must run."""

import io
import json
import random
import re
from xml.etree import ElementTree

import pytest
from command_line import run, save

from promptvet import InputError, load, test
from promptvet.trials.case_files import read_cases

CAP = "Use at most 20 words."
CONFIG = "promptfooconfig.yaml"


def tried(cases, prompt=CAP, **options):
    return test(prompt, cases, lambda request: "ok", judge="none", **options)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "id,input,expected_sum\n4,2+2,4\n", "`expected_sum`"),
        ("a.csv", "input,Answer (FR)\na,oui\n", "`__metadata:Answer (FR)`"),
        ("a.csv", "input,expected,required_keywords\na,ok,tea\n", "`required_keywords`"),
        ("a.csv", "Why?,Because\nHow?,So\n", "no placeholder"),
        ("a.tsv", 'input\texpected\n"Hi\tno\nA 9"\tok\n', "a quote that opens"),
        ("a.yaml", "- input: a\n  expected: #00FF00\n", "as a comment"),
        ("a.yaml", "- input: a\n  assert:\n  - type: contains\n    value: ok #12\n", "comment"),
        ("a.yaml", "- {input: a, expected: null}", "is null"),
        ("a.yaml", "cases: [a]\nall: {assert: [is-json]}", "`all.assert`"),
        ("a.yaml", "cases: [a]\nold: [{input: b, expected: c}]", "`old.expected`"),
        ("a.yaml", "- {input: a, threshold: 0, assert: [is-json]}", "no assertion could fail"),
        ("a.yaml", r'- {input: a, assert: [{type: not-regex, value: "\bok"}]}', "backspace"),
        ("a.yaml", "- {input: a, assert: [{type: not-regex, value: /OK/i}]}", "no slashes"),
    ],
)
def test_a_file_that_would_lose_an_expectation_is_refused_under_its_own_name(name, text, cause):
    [prompt] = load(save("p.md", CAP))
    with pytest.raises(InputError, match=re.escape(cause)) as raised:
        tried(save(name, text), prompt)
    assert raised.value.path == name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "input,category,response_time\na,small talk,3\n"),
        ("a.csv", "input,expected,label\na,ok,easy\nb,,hard\n"),
        ("a.csv", "input,expected,check_in,gold_member,contains_pii\na,ok,May,yes,no\n"),
        ("a.csv", "input,__metadata:expected_delivery\na,May\n"),
        ("a.csv", "Input\n\nid,input,expected\n1,a,ok\n"),
        ("a.tsv", 'input\texpected\n"if x:\n\ty"\tok\n'),
        ("a.yaml", "- input: a #short\n  expected: ok # 1\n  topic: # none\n"),
        ("a.yaml", "tests: [{input: a, expected: ok}]"),
        ("a.yaml", "- {vars: {input: a}, expected: ok}"),
    ],
)
def test_an_ordinary_file_runs(name, text):
    assert tried(save(name, text)).cases.rate == 1


@pytest.mark.parametrize(
    "text", ["tests: [{input: a, expected: b}]", "- {vars: {input: a}, expected: b}"]
)
def test_expected_is_checked_in_promptfoo_like_lists(text):
    assert tried(save("a.yaml", text)).cases.failed == 1


def test_a_column_of_the_prompts_own_labels_holds_the_answers():
    rows = [{"input": "a", "Abteilung": "sales"}, {"input": "b", "Abteilung": "legal"}]
    with pytest.raises(InputError, match="Abteilung"):
        tried(rows, "Reply with sales or legal.")


def test_a_variable_of_another_prompt_stops_nothing(serve):
    files = save("a.md", f"Say {{{{input}}}}. {CAP}"), save("b.md", "{{input}} in {{output_style}}")
    found = serve().json(*files, "--cases", save("a.csv", "input,output_style\na,verse\n"))
    assert "not used in the cases: `output_style`" in found["notes"]


def test_front_matter_hides_no_expectation():
    [prompt] = load(save("p.md", f"---\nmetadata: {{owner: me, expected: tea}}\n---\n{CAP}"))
    with pytest.raises(InputError, match=r"metadata\.expected"):
        tried(["a"], prompt)


def test_code_uses_only_the_variables_that_it_names():
    save("c.py", "def get_assert(output, context): return output == context['vars']['ideal']")
    row = {"input": "a", "ideal": "ok", "assert": [{"type": "python", "value": "file://c.py"}]}
    assert tried([row], allow_code=True).cases.passed == 1
    with pytest.raises(InputError, match="`expected_tone` in"):
        tried([{**row, "expected_tone": "warm"}], allow_code=True)


def test_a_threshold_is_used_and_fills_no_placeholder():
    row = {"input": "a", "threshold": 0.5, "assert": ["contains: ok", "is-json"]}
    assert (tried([row]).cases.passed, tried([row]).notes) == (1, ())
    with pytest.raises(InputError, match="another name"):
        tried([row], "Flag scores above {{threshold}}.")


@pytest.mark.parametrize("seed", range(60))
def test_no_row_under_the_header_is_taken_for_a_title(seed):
    chance = random.Random(seed)
    words = ["tea", "input", "expected", "prompt", "", ""]
    rows = [[f"q{n}", *chance.choices(words, k=3)] for n in range(chance.randint(2, 6))]
    rows[0][1:] = "tea", "", ""
    title = chance.choice([[], [["My cases"]], [["Prompt"]]])
    text = "\n".join(map(",".join, [*title, ["input", "expected", "", ""], *rows]))
    found = read_cases(save("a.csv", text)).cases
    assert [case.values["input"] for case in found] == [row[0] for row in rows]


class Frame(list):
    columns = ("question", "expected")


@pytest.mark.parametrize(
    "cases",
    [
        Frame(Frame.columns),
        io.StringIO("question\na\n"),
        ["cases.csv"],
        ["question,expected", "a,b"],
        {"input": ["a"], "expected": ["b"]},
        [{"input": "a", None: ["b"]}],
        [{"input": "a", "assert": [{"type": "not-contains", "value": b"ok"}]}],
    ],
)
def test_what_is_not_a_list_of_cases_is_refused(cases):
    with pytest.raises(InputError):
        tried(cases)


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("not-regex", re.compile("OK", re.IGNORECASE)),
        ("not-contains-any", ("ok", "no")),
        ("not-contains-any", {"ok", "no"}),
    ],
)
def test_a_ban_may_be_a_python_value(kind, value):
    assert tried([{"input": "a", "assert": [{"type": kind, "value": value}]}]).cases.failed == 1


@pytest.mark.parametrize("option", ["--cases", "--text", "--judge", "--min-pass", "--field"])
def test_an_option_given_twice_drops_nothing(option):
    result = run("test", "p.md", option, "1", option, "0")
    assert (result.exit_code, "more than once" in result.stderr) == (2, True)


@pytest.mark.parametrize("form", ["text", "markdown", "html", "json", "junit"])
def test_every_report_names_what_was_not_read(serve, form):
    cases = save("a.csv", "input,expected\na,ok\nb,c,d\n")
    result = serve().test("--text", CAP, "--cases", cases, "--format", form)
    assert (result.exit_code, "3 cells under 2 columns" in result.stdout) == (2, True)
    if form == "junit":
        assert ElementTree.fromstring(result.stdout.encode()).get("errors") == "1"


def config(**keys):
    return save(CONFIG, json.dumps({"prompts": ["Say {{q}}"], "providers": ["echo"], **keys}))


def test_another_tools_variable_is_only_named(serve):
    github = """
        messages: [{role: user, content: '{{q}}'}]
        testData: [{q: a, expected: b}]
        evaluators: [{name: n, string: {contains: ok}}]
    """
    tests = [{"vars": {"q": "a", "expected": "b"}, "assert": [{"type": "equals", "value": "ok"}]}]
    for path in (save("a.prompt.yml", github), config(tests=tests)):
        found = serve().json(path)
        assert (found["exit"], "not used in the cases: `expected`" in found["notes"]) == (0, True)


def test_other_cases_do_not_escape_the_default_assertions(serve):
    path = config(defaultTest={"assert": [{"type": "is-json"}]})
    result = serve().test(path, "--cases", save("a.csv", "q,expected\na,ok\n"))
    assert (result.exit_code, "defaultTest.assert" in result.stderr) == (2, True)


def test_a_test_for_another_provider_is_not_run_and_not_lost(serve):
    check = [{"type": "equals", "value": "ok"}]
    tests = [{"vars": {"q": q}, "providers": [q], "assert": check} for q in ("a", "b")]
    path, server = config(providers=["a:x", {"id": "c", "label": "b"}], tests=tests), serve()
    assert (server.test(path).exit_code, server.calls) == (2, [])
    assert "another provider" in server.json(path, "--allow-unchecked")["notes"][-1]
    assert [call.user for call in server.calls] == ["Say a"]


@pytest.mark.parametrize(("name", "strict"), [("responses", True), ("chat", False)])
def test_a_schema_is_strict_for_the_responses_api(serve, name, strict):
    form = {"type": "json_schema", "json_schema": {"name": "a", "schema": {"type": "object"}}}
    provider, server = {"id": f"openai:{name}:m", "config": {"response_format": form}}, serve()
    server.test(config(providers=[provider], tests=[{"vars": {"q": "a"}}]))
    assert server.calls[0].body["response_format"]["json_schema"]["strict"] is strict


def test_a_configs_prompts_are_found_under_its_base_path():
    save("inner/p.md", CAP)
    assert [each.text for each in load(config(basePath="inner", prompts=["file://p.md"]))] == [CAP]
