"""`evolve` calls no prompt better on expectations that did not run."""

import pytest

from promptvet import InputError, evolve

TEAMS = ["sales", "legal", "repairs"]
ROWS = [{"input": f"note {n} for {TEAMS[n % 3]}", "expected": TEAMS[n % 3]} for n in range(36)]


def model(request):
    team = request.messages[-1].text.split()[-1]
    return team if "legal" in request.messages[0].text else f"Ask the desk for {team}"


def evolved(rows, **options):
    return evolve("Route each note.", rows, model, judge="none", proposer="none", **options)


def asserting(assertion, step):
    return [row | ({} if n % step else {"assert": [assertion]}) for n, row in enumerate(ROWS)]


def test_an_assertion_that_the_first_replies_show_cannot_run_ends_the_search():
    rows = asserting("cost(0.01)", 2)
    with pytest.raises(InputError, match="price"):
        evolved(rows)
    result = evolved(rows, allow_unchecked=True)
    assert (result.verdict, result.held_out.after, result.not_run) == ("improved", 1, 0)
    assert any("did not run" in note for note in result.notes)


@pytest.mark.parametrize("seed", range(6))
def test_one_case_that_did_not_run_is_enough_wherever_it_falls(seed):
    try:
        found = evolved(asserting("cost(0.01)", 100), seed=seed).verdict
    except InputError:
        found = "refused"
    assert found != "improved"


def test_code_that_always_raises_did_not_run():
    result = evolved(asserting("python: 1 / 0", 9), allow_code=True)
    assert (result.verdict, result.not_run > 0) == ("not_demonstrated", True)


@pytest.mark.parametrize(("check", "better"), [("contains: desk", 0), ("not-contains: sorry", 18)])
def test_rows_with_one_input_count_once_and_all_bind(check, better):
    result = evolved(ROWS + [{"input": row["input"], "assert": [check]} for row in ROWS])
    assert (result.held_out.cases, result.held_out.better) == (18, better)
