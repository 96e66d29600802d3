"""`evolve --format html`."""

from command_line import run, save
from evolution.simulation import PROMPT, Simulated, tickets
from reports.pages import parse, program

import promptvet
from promptvet.reports.evolve.html import evolution_html


def evolved(model, cases):
    result = promptvet.evolve(PROMPT, tickets(cases), model, judge="none", proposer="none")
    return result, parse(evolution_html(result))


def test_an_improvement_has_its_held_out_bars_its_diff_and_a_point_for_each_iteration():
    result, page = evolved(Simulated(base=0, gain=1), 24)
    verdict, change, search = page.all("section")
    assert verdict.one("h2").text == "Improved"
    assert [bar.attributes["width"] for bar in verdict.all("rect.fill")] == ["0.00%", "100.00%"]
    lines = [line.text for line in change.one(".diff").walk() if "hunk" not in line.classes]
    assert lines == result.candidate.splitlines()
    assert "one of" in change.all("ins")[-1].text
    assert all(assumption[1:] in change.text for assumption in result.assumptions)
    heights = [point.attributes["cy"] for point in search.all("circle.point")]
    assert heights == [f"{1 - step.metrics.measures.success:.2%}" for step in result.iterations]
    assert len(search.all(".iteration")) == len(heights) > 1


def test_a_gain_on_too_few_cases_is_not_drawn_as_one():
    _, page = evolved(Simulated(base=0, gain=1), 8)
    verdict, change, _ = page.all("section")
    assert verdict.one("h2").text == "Not demonstrated"
    assert "The prompt stays as it was" in verdict.text
    assert change.one("h2").text == "The best candidate, unproven"
    assert not page.all(".good")


def test_a_run_that_graded_nothing_draws_no_chart():
    result, page = evolved(Simulated(broken=1), 8)
    assert result.stopped == "nothing_graded"
    assert "no reply was graded" in page.one(".verdict").text
    assert not page.all(".chart")


def test_the_command_prints_the_page_even_without_a_candidate():
    cases = save("cases.csv", "input,expected\n" + "".join(f"{n},{n}\n" for n in range(4)))
    options = ["--model", program("m.py", "text"), "--judge", "none", "--proposer", "none"]
    result = run("evolve", save("p.md", PROMPT), "--cases", cases, *options, "--format", "html")
    page = parse(result.stdout)
    assert result.exit_code == 0
    assert "No candidate beat the original" in page.one(".verdict").text
    assert "Candidate" not in page.one(".held-out").text
