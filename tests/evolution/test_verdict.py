"""What may be called improved, and what it may cost."""

import pytest
from evolution.simulation import PROMPT, Simulated, shows_examples, states_labels, tickets

from promptvet import evolve
from promptvet.errors import SettingsError
from promptvet.evolution.verdict import cases_needed, compare
from promptvet.models.protocol import CallError, Reply
from promptvet.trials.verdicts import Graded


def graded(outcomes, repeat=1):
    names = {"+": "pass", "-": "fail", "!": "error", "?": "unchecked"}
    return [
        Graded(case, sample, names[mark], Reply(""), None, (), ())
        for case, mark in enumerate(outcomes)
        for sample in range(repeat)
    ]


def test_six_gains_are_the_fewest_that_confirm():
    assert compare(graded("-" * 5), graded("+" * 5)).p_value == 1 / 32
    assert compare(graded("-" * 6), graded("+" * 6)).p_value == 1 / 64


def test_repeats_of_a_case_are_not_new_cases():
    held = compare(graded("---", repeat=20), graded("+++", repeat=20))
    assert (held.cases, held.better, held.p_value) == (3, 3, 1 / 8)


def test_an_error_never_helps_the_candidate():
    held = compare(graded("!!!!!!!+"), graded("+++++++!"))
    assert (held.better, held.worse, held.errors) == (0, 1, 8)
    assert (held.before, held.after) == (1 / 8, 7 / 8)


def test_a_smaller_gain_needs_more_cases():
    assert cases_needed(0.05, 0.05) > cases_needed(0.1, 0.05) > cases_needed(0.5, 0.05) >= 6


def test_equal_candidates_are_not_demonstrated_and_leave_the_prompt():
    results = [evolve(PROMPT, tickets(60), Simulated(n), budget=150, seed=n) for n in range(8)]
    unproven = [result for result in results if result.verdict == "not_demonstrated"]
    # The test allows a false claim in one run of 40; benchmarks/evolve.py measures the rate.
    assert len(unproven) >= 7 and {result.prompt for result in unproven} == {PROMPT}
    fooled = [result for result in unproven if result.candidate]
    assert len(fooled) >= 3 and all(r.held_out.cases_needed > r.held_out.cases for r in fooled)


@pytest.mark.parametrize("helps", [states_labels, shows_examples])
def test_a_real_gain_is_found_and_confirmed(helps):
    result = evolve(PROMPT, tickets(100), Simulated(base=0.3, gain=0.6, helps=helps), budget=250)
    assert result.verdict == "improved" and helps(result.prompt)
    held = result.held_out
    assert 0 < held.interval[0] < held.after - held.before < held.interval[1]


def test_held_out_cases_meet_only_the_original_and_the_winner_and_only_at_the_end():
    model = Simulated(base=0.3, gain=0.4)
    result = evolve(PROMPT, tickets(60), model, budget=200)
    assert (result.plan.search_cases, result.plan.held_out_cases) == (30, 30)
    search, verdict = model.requests[:-60], model.requests[-60:]
    held_out = {request.messages[-1].text for request in verdict}
    seen = "\n".join(turn.text for request in search for turn in request.messages)
    assert len(held_out) == 30 and not any(text in seen for text in held_out)
    assert {request.messages[0].text for request in verdict} == {PROMPT, result.candidate}


def test_a_repeated_case_is_not_on_both_sides():
    rows = tickets(20)
    rows += [{**row, "input": row["input"].upper() + "!"} for row in rows]
    result = evolve(PROMPT, rows, Simulated(), budget=100)
    assert result.plan.search_cases + result.plan.held_out_cases == 20
    assert any("repeat another" in note for note in result.notes)


@pytest.mark.parametrize("count", [1, 2, 5, 10])
def test_few_cases_still_run_and_say_what_they_cannot_show(count):
    result = evolve(PROMPT, tickets(count), Simulated(base=0, gain=1, helps=lambda t: t != PROMPT))
    assert (result.verdict, result.prompt) == ("not_demonstrated", PROMPT)
    assert result.candidate and "no verdict is within reach" in result.plan.notes[0]
    assert "--generate" in result.plan.notes[0]


@pytest.mark.parametrize("budget", [22, 23, 37, 60, 111])
@pytest.mark.parametrize("flaky", [0, 0.1, 0.6])
def test_the_budget_holds_with_retries(budget, flaky):
    model = Simulated(budget, gain=0.3, flaky=flaky, broken=0.02)
    result = evolve(PROMPT, tickets(40), model, budget=budget)
    assert result.calls == model.calls <= budget


def test_the_search_cannot_spend_the_calls_of_the_verdict():
    model = Simulated(base=0.2, gain=0.3)
    result = evolve(PROMPT, tickets(200), model, budget=80, repeat=2)
    assert result.stopped == "budget" and not result.held_out.errors
    assert result.held_out.cases == result.plan.held_out_cases >= 6


def test_a_budget_too_small_is_said_before_any_call():
    model = Simulated()
    with pytest.raises(SettingsError, match="too small to search: these cases need at least 22"):
        evolve(PROMPT, tickets(40), model, budget=21)
    with pytest.raises(SettingsError, match="too small to write cases"):
        evolve("Translate {{text}} into French.", None, model, budget=20)
    assert not model.calls


def test_a_model_that_only_errs_grades_nothing():
    def broken(request):
        raise CallError("no")

    result = evolve(PROMPT, tickets(40), broken)
    assert (result.stopped, result.verdict) == ("nothing_graded", "not_demonstrated")
    assert result.iterations[0].analysis[0].name == "error"


@pytest.mark.parametrize(
    "options",
    [{"repeat": 0}, {"target_seconds": float("nan")}, {"target_tokens": 0}, {"send_as": "tool"}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(SettingsError):
        evolve(PROMPT, tickets(20), Simulated(), **options)
