"""`test --format html`."""

import json

from command_line import run, save
from reports.pages import parse, program, prompt_text

import promptvet
from promptvet.models.protocol import CallError, Reply, ToolCall
from promptvet.readers import as_prompt
from promptvet.reports.test.html import SHOWN_FAILURES, trial_html

RULES = "Answer in at most 5 words. Do not use commas.\nUse a friendly tone.\n"


def page_for(cases, model=lambda request: request.messages[-1].text, judge="none"):
    rows = [{"input": case} if isinstance(case, str) else case for case in cases]
    prompt = as_prompt(RULES)
    return parse(trial_html(promptvet.test(prompt, rows, model, judge=judge), [prompt]))


def instructions(page):
    return page.one(".listing").all("details")


def shades(page):
    return [(tag.classes[1], tag.text) for d in instructions(page) for tag in d.all(".tag")]


def test_each_instruction_is_shaded_and_opens_onto_its_own_failures():
    page = page_for(["a, b", "c, d", "e, f", "one two three four five six"])
    assert shades(page) == [("partly", "75%"), ("rarely", "25%"), ("unknown", "unchecked")]
    length, commas, tone = instructions(page)
    assert prompt_text(length) == "Answer in at most 5 words. "
    assert [reply.text for reply in length.all(".reply")] == ["one two three four five six"]
    assert [reply.text for reply in commas.all(".reply")] == ["a, b", "c, d", "e, f"]
    assert "it needs a judge" in tone.text
    assert commas.all(page.one(".tiles").one("a").attributes["href"])


def test_failures_beyond_the_first_are_counted_and_stand_among_the_replies():
    page = page_for(["fine", *(f"a, {n}" for n in range(SHOWN_FAILURES + 2))])
    commas = instructions(page)[1]
    assert len(commas.all(".failure")) == SHOWN_FAILURES
    assert "2 more replies not shown" in commas.words
    outcomes = [sample.one(".pill").text for sample in page.all(".sample")]
    assert outcomes == ["fail"] * (SHOWN_FAILURES + 2) + ["pass"]


def test_an_error_counts_against_a_rate_but_grades_no_unchecked_instruction():
    def model(request):
        if request.messages[-1].text == "bad":
            raise CallError("it timed out")
        return "fine"

    page = page_for(["good", "bad"], model)
    assert shades(page) == [("partly", "50%"), ("partly", "50%"), ("unknown", "unchecked")]
    assert "Error: it timed out" in instructions(page)[0].words
    assert "Least obeyed" not in page.text


def test_an_unreliable_judge_shades_nothing():
    def agreeable(_request):
        return json.dumps({**{str(n): "yes" for n in range(1, 30)}, "quality": 5})

    page = page_for([f"these are words, number {n}" for n in range(8)], judge=agreeable)
    assert shades(page)[-1] == ("unknown", "100%?")


def test_assertions_open_onto_their_own_failures():
    shared = [{"type": "contains", "value": "a"}]
    cases = [{"input": text, "expected": "ab", "assert": shared} for text in ("ab", "ac", "bc")]
    rows = page_for(cases).all("section")[1].all("details")
    found = {row.one(".tag").text: [reply.text for reply in row.all(".reply")] for row in rows}
    assert found == {"33%": ["ac", "bc"], "67%": ["bc"]}


def test_tool_calls_and_cut_or_empty_replies_are_told_apart():
    replies = {
        "tool": Reply("", tool_calls=(ToolCall("find", {"id": 1}),)),
        "cut": Reply("so far", cut_off=True),
        "none": Reply(""),
    }
    page = page_for(replies, lambda request: replies[request.messages[-1].text])
    shown = {sample.one(".reply").text for sample in page.all(".sample")}
    assert shown == {'find({"id": 1})', "so far cut off at the token limit", "empty"}


def test_several_prompts_are_compared_instruction_by_instruction():
    prompts = save("a.md", "Do not use commas."), save("b.md", "Answer in at most 5 words.")
    options = ["--cases", save("cases.csv", 'input\n"a, b"\n'), "--judge", "none"]
    result = run("test", *prompts, *options, "--model", program("m.py", "text"), "--format", "html")
    page = parse(result.stdout)
    assert result.exit_code == 1
    cells = [[cell.text for cell in row.all("td")] for row in page.one("tbody").all("tr")]
    assert cells == [
        ["Do not use commas.", "0%", "absent"],
        ["Answer in at most 5 words.", "absent", "100%"],
    ]
    assert "no difference shown" in page.one(".runs").text
    shown = [prompt_text(each.one(".line")) for each in page.all(".result")]
    assert shown == [path.read_text() for path in prompts]
