import json
import subprocess
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest
from command_line import PROGRAM, run, save
from wire_server import Answer, Failure

from promptvet import test
from promptvet.errors import PromptvetError
from promptvet.trials.statistics import wilson

EXAMPLES = Path(__file__).parents[2] / "examples"
REPORTS = ("text", "markdown", "junit", "json")


def suite(count):
    """A prompt and cases that pass on the reply "ok"."""
    rows = "".join(f"{number},ok\n" for number in range(count))
    return save("p.md", "{{x}}"), "--cases", save("cases.csv", f"x,expected\n{rows}")


def counts(found):
    return [found["cases"][key] for key in ("passed", "failed", "errors", "unchecked")]


def test_repeats_are_samples_that_a_rerun_reuses_and_not_new_cases(serve):
    server = serve(lambda call: "ok" if call.number else "no")
    first, again = (server.json(*suite(1), "--repeat", 5) for _ in range(2))
    assert (first["calls"], again["calls"], len(server.calls)) == (5, 0, 5)
    assert first["replies"] == again["replies"]
    (row,) = first["assertions"]
    assert (counts(first), row["passed"], row["failed"]) == ([0, 1, 0, 0], 4, 1)
    assert row["interval"] == pytest.approx(wilson(0.8, 1))
    assert server.json(*suite(1), "--no-cache")["calls"] == 1


def test_an_error_stays_in_the_denominator_and_is_not_cached(serve):
    server = serve(lambda call: Failure(400) if call.user == "0" and call.number < 2 else "ok")
    first, again = (server.json(*suite(2)) for _ in range(2))
    assert (counts(first), first["cases"]["rate"], first["exit"]) == ([1, 0, 1, 0], 0.5, 1)
    assert (counts(again), again["calls"], again["exit"]) == ([2, 0, 0, 0], 1, 0)


def test_one_time_out_errs_and_the_run_goes_on(serve):
    server = serve(lambda call: Answer("ok", delay=30 * (call.user == "1")))
    found = server.json(*suite(3), "--timeout", 1, "--retries", 0)
    assert [sample["outcome"] for sample in found["replies"]] == ["pass", "error", "pass"]


def test_a_rate_limit_is_waited_out(serve):
    limit = Failure(429, headers={"Retry-After": "0.1"})
    found = serve(lambda call: "ok" if call.number else limit).json(*suite(1))
    assert (found["calls"], found["exit"]) == (2, 0)


@pytest.mark.parametrize(
    ("failure", "cause"),
    [(Failure(401), "key"), (Failure(429, "no credit", "insufficient_quota"), "quota")],
)
def test_a_hopeless_fault_stops_at_once(serve, failure, cause):
    server = serve(lambda call: failure)
    result = server.test(*suite(5), "--concurrency", 1)
    assert (result.exit_code, len(server.calls), cause in result.stderr) == (2, 1, True)


def test_reasoning_is_removed_and_a_cut_reply_is_marked(serve):
    answers = ["<think>hm</think>ok", Answer("o", cut_off=True), Answer("<think>h", cut_off=True)]
    server = serve(lambda call: answers[int(call.user)])
    found = server.json(*suite(3))
    marks = [(sample["outcome"], sample["cut_off"]) for sample in found["replies"]]
    assert marks == [("pass", False), ("fail", True), ("fail", True)]
    assert "cut off" in server.test(*suite(3)).stdout


def test_no_temperature_is_sent_to_the_model_or_the_judge(serve, careful_judge):
    server = serve(judge=careful_judge(lambda *seen: True))
    server.test("--text", "Use a friendly tone.")
    assert ["temperature" in call.body for call in server.calls] == [False, False]


def test_a_missing_variable_is_named_before_any_call(serve):
    server = serve()
    save("cases.jsonl", '{"a": 1, "b": 2}\n{"a": 1}\n')
    result = server.test("--text", "Add {{a}} and {{b}}.", "--cases", "cases.jsonl")
    assert (result.exit_code, server.calls) == (2, [])
    assert "case 2: no value for the variable `b`" in result.stderr


def test_a_killed_run_resumes(serve):
    reached = threading.Event()

    def respond(call):
        if call.number == 3:
            reached.set()
        return Answer("ok", delay=60 * (call.number == 3))

    server = serve(respond)
    arguments = [*map(str, suite(6)), "--concurrency", "1"]
    with subprocess.Popen([*PROGRAM, "test", *server.options, *arguments]) as process:
        assert reached.wait(60)
        process.kill()
    assert counts(server.json(*arguments)) == [6, 0, 0, 0]
    assert "".join(call.user for call in server.calls) == "0123345"


def test_the_budget_is_said_first_and_never_exceeded(serve):
    server = serve()
    result = server.test(*suite(5), "--budget", 3)
    assert (len(server.calls), result.exit_code) == (3, 1)
    assert "budget leaves 3 calls" in result.stderr
    assert "3 passed, 0 failed, 2 errors" in result.stdout


def test_a_tool_call_leaves_text_rules_unchecked(serve):
    server = serve(lambda call: Answer(tool_calls=[("weather", {"city": "Oslo"})]))
    chat = {"system": "Do not use any commas.", "tools": [{"name": "weather"}]}
    save("cases.csv", "input,__expected\nOslo?,tool-called: weather\n")
    found = server.json(save("p.json", json.dumps(chat)), "--cases", "cases.csv")
    assert (found["instructions"][0]["unchecked"], counts(found)) == (1, [1, 0, 0, 0])
    assert server.calls[0].body["tools"][0]["function"]["name"] == "weather"


@pytest.mark.parametrize(("share", "code"), [("0.75", 0), ("75%", 0), ("76", 1), ("lots", 2)])
def test_min_pass(serve, share, code):
    server = serve(lambda call: "no" if call.user == "0" else "ok")
    assert server.test(*suite(4), "--min-pass", share).exit_code == code


def test_a_run_that_grades_nothing_exits_with_2(serve):
    result = serve().test("--text", "Use a friendly tone.")
    assert (result.exit_code, "nothing was graded" in result.stderr) == (2, True)


def test_a_dry_run_sends_and_writes_nothing(serve, careful_judge):
    server = serve(judge=careful_judge(lambda *seen: True))
    arguments = ("--text", "Use a friendly tone.", "--cases", save("a.csv", "input\nHi\nBye\n"))
    shown = server.test(*arguments, "--dry-run").stdout
    assert "system:\n    Use a friendly tone.\n  user:\n    Bye" in shown
    plan = server.json(*arguments, "--dry-run")
    assert (server.calls, Path("cache").exists()) == ([], False)
    assert plan["planned_calls"] == server.json(*arguments)["calls"] == 4


def test_assertions_that_cannot_run_for_one_reason_get_one_warning(serve):
    rows = [{"input": n, "assert": [{"type": "javascript", "value": f"a{n}"}]} for n in range(30)]
    result = serve().test("--text", "Be brief.", "--cases", save("a.json", json.dumps(rows)))
    assert result.exit_code != 0 and result.stderr.count("cannot run") == 1
    assert "`javascript: a0` and 29 more cannot run" in result.stderr


def test_a_dry_run_shows_the_tool_calls_of_earlier_turns(serve):
    call = {"id": "c1", "type": "function", "function": {"name": "sky", "arguments": "{}"}}
    history = [
        {"role": "user", "content": "Rain?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "wet"},
    ]
    cases = save("a.jsonl", json.dumps({"input": "And now?", "history": history}))
    shown = serve().test("--text", "Be brief.", "--cases", cases, "--dry-run").stdout
    assert "assistant:\n    [calls the tool sky with {}]\n  tool:\n    wet" in shown


def test_prompts_and_models_are_compared_case_by_case(serve):
    server = serve(lambda call: "ok" if call.user[0] == "!" or call.user == "0" else "no")
    arguments = (*suite(9), save("q.md", "!{{x}}"), "--model", "other")
    found = server.json(*arguments)
    pairs = [(c["run"]["source"]["path"], c["better"], c["worse"]) for c in found["comparisons"]]
    assert pairs == [("p.md", 0, 0), ("q.md", 8, 0), ("q.md", 8, 0)]
    assert found["comparisons"][1]["interval"][0] > 0
    shown = server.test(*arguments).stdout
    assert "no difference shown" in shown
    assert "better. +89 points" in shown


def writer(call):
    if "Shape" not in call.user:
        return "ok"
    values = ({"topic": f"{call.number} {kind} {{{{x}}}}"} for kind in "ab")
    return json.dumps(dict(zip(("ordinary", "tempting"), values, strict=True)))


def test_cases_are_written_once_saved_and_never_overwritten(serve):
    server = serve(writer)
    prompt = save("p.md", "Describe {{topic}}.\nDo not use any commas.")
    assert server.json(prompt, "--dry-run")["planned_calls"] == 2
    first = server.json(prompt)
    assert (counts(first), first["calls"]) == ([4, 0, 0, 0], 6)
    saved = Path("p.cases.yaml")
    assert "tempting: Do not use any commas." in saved.read_text()
    assert server.json(prompt)["calls"] == 0
    saved.write_text("- topic: mine\n")
    assert counts(server.json(prompt)) == [1, 0, 0, 0]
    assert counts(server.json(prompt, "--generate", 3)) == [3, 0, 0, 0]
    assert (saved.read_text(), Path("p.cases-2.yaml").exists()) == ("- topic: mine\n", True)


def test_a_model_that_writes_no_cases_saves_no_file(serve):
    result = serve().test(save("p.md", "Describe {{topic}}."))
    assert (result.exit_code, "--cases" in result.stderr) == (2, True)
    assert not Path("p.cases.yaml").exists()


def test_a_reply_stays_text_in_every_report(serve):
    server = serve(lambda call: "ok" if call.user == "0" else "\x1b[2J\x00\uffff]]><b> | ```")
    shown = {name: server.test(*suite(2), "--format", name).stdout for name in REPORTS}
    assert not any("\x1b" in report for report in shown.values())
    assert all("hold for the model tested" in report for report in shown.values())
    assert "| expected: ok | 50% | 1/2 | 9-91% | code |" in shown["markdown"]
    assert "````text\n" in shown["markdown"]
    assert "reply: \\x1b[2J" in shown["text"]
    root = ElementTree.fromstring(shown["junit"].encode())
    assert (root.get("tests"), root.get("failures")) == ("2", "1")
    assert "]]><b>" in root.find("testsuite/testcase/failure").text


@pytest.mark.parametrize(
    "arguments", [[], ["gone.md"], ["."], ["--text", "a", "--cases", "no.csv"]]
)
def test_wrong_usage(arguments):
    result = run("test", *arguments)
    assert (result.exit_code, result.stdout, bool(result.stderr)) == (2, "", True)


def test_the_example_loads():
    folder = EXAMPLES / "support"
    result = run("test", folder / "prompt.md", "--cases", folder / "cases.csv", "--dry-run")
    assert (result.exit_code, result.stdout.count("user:")) == (0, 4)


def test_the_python_function():
    trial = test("Echo {{x}}", suite(2)[2], model=lambda request: "OK!", judge="none")
    assert (trial.calls, trial.cases.passed) == (2, 2)
    with pytest.raises(AttributeError):
        trial.calls = 0
    with pytest.raises(PromptvetError, match="case 2"):
        test("Echo {{x}}", [{"x": 1}, 7], model=lambda request: "")
