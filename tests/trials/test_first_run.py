"""With no options, `test` asks little of the embedded model, and says how long it will take."""

import json

from command_line import run, save

from promptvet import test
from promptvet.cli.call_progress import CallProgress

RULES = "".join(f"- Never recommend the brand Acme{number}.\n" for number in range(30))
LONG = f"You are the assistant of a shop.\n\n{RULES}- Do not use any commas.\n"


def plan(*arguments):
    return json.loads(run("test", *arguments, "--dry-run", "--format", "json").stdout)


def test_the_embedded_model_writes_few_cases_about_what_code_can_check():
    found = plan(save("system.md", LONG))
    assert found["planned_calls"] == 2
    assert "<rule>\nDo not use any commas." in found["previews"][0]["messages"][-1]["text"]
    assert plan("system.md", "--model", "exec:cat")["planned_calls"] == 20


def test_the_embedded_model_judges_only_when_named():
    arguments = save("system.md", LONG), "--cases", save("a.csv", "input\nHi\n")
    assert plan(*arguments)["judge_calls"] == 0
    assert plan(*arguments, "--judge", "local")["judge_calls"] > 0


def test_the_report_says_what_a_stronger_model_would_add(serve):
    shown = serve().test(save("system.md", LONG), "--cases", save("a.csv", "input\nHi\n")).stdout
    assert "A stronger model would add verdicts on" in shown
    assert shown.count("Acme") <= 5


def test_the_time_left_goes_by_the_calls_that_were_sent(capsys):
    times = iter([0, 0, 20, 25, 60])
    progress = CallProgress(lambda: next(times))
    for done in (10, 11, 12, 20):
        progress("replies", done, 20)
    assert capsys.readouterr().err == "replies: 11 of 20, about 3 min left\n"


def test_a_list_item_that_opens_with_a_condition_binds_no_ordinary_reply():
    prompt = '- Use no emoji.\n- If a parcel is lost, apologise. Include the word "TRACE".'
    trial = test(prompt, ["Hello"], lambda request: "Good day.", judge="none")
    assert trial.cases.passed == 1
