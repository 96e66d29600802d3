"""How the verdicts of a case, or of a set, add up."""

from collections.abc import Sequence

from promptvet.trials.assertion_types import SET
from promptvet.trials.cases import Assertion
from promptvet.trials.verdicts import Outcome, Verdict, worst


def combine(
    assertions: Sequence[Assertion], verdicts: Sequence[Verdict], threshold: float | None
) -> Outcome:
    """All must pass, or else the weighted mean must reach `threshold`. Either way all must run."""
    pairs = list(zip(assertions, verdicts, strict=True))
    outcomes = [_at_best(*pair) for pair in pairs]
    outcomes += [verdict.counted for assertion, verdict in pairs if assertion.binding]
    if threshold is None:
        outcomes += [verdict.counted for assertion, verdict in pairs if _binds(assertion)]
    elif written := [assertion for assertion in assertions if not assertion.binding]:
        # promptfoo makes no allowance for rounding.
        slack = 0 if written[0].dialect == "promptfoo" else 1e-9
        outcomes.append("pass" if mean(assertions, verdicts) >= threshold - slack else "fail")
    return worst(outcomes)


def mean(assertions: Sequence[Assertion], verdicts: Sequence[Verdict]) -> float:
    """The weighted mean, if all that did not run had passed."""
    total = weight = 0.0
    # Sets last, as promptfoo adds them, since the order decides the last digit.
    pairs = sorted(zip(assertions, verdicts, strict=True), key=lambda pair: pair[0].kind == SET)
    for assertion, verdict in pairs:
        if not assertion.binding:
            score = verdict.outcome == "pass" if verdict.score is None else verdict.score
            total += assertion.weight * (score if ran(assertion, verdict) else 1)
            weight += assertion.weight
    return total / weight if weight else 0


def ran(assertion: Assertion, verdict: Verdict) -> bool:
    """A set can fail although a member did not run. It then has no score."""
    is_whole = assertion.kind != SET or verdict.score is not None
    return is_whole and verdict.counted in ("pass", "fail")


def _binds(assertion: Assertion) -> bool:
    """promptfoo lets an assertion of no weight fail nothing, unless it is a set."""
    return bool(assertion.weight) or (assertion.kind == SET and assertion.dialect == "promptfoo")


def _at_best(assertion: Assertion, verdict: Verdict) -> Outcome:
    if ran(assertion, verdict):
        return "pass"
    return "error" if verdict.counted == "error" else "unchecked"
