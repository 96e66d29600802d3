"""A case's assertions: filled in with its values, then checked on a reply."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.models.protocol import Reply, Request
from promptvet.trials.assertions.checks import CHECKS, UncheckableError
from promptvet.trials.assertions.reading import Assertion
from promptvet.trials.cases import Case
from promptvet.trials.templates.jinja import Values, render_jinja
from promptvet.trials.values import as_text
from promptvet.trials.verdicts import Outcome, Verdict, worst

SET, RUBRIC, EVALUATOR, PYTHON = "assert-set", "llm-rubric", "llm", "python"

# GitHub's string evaluators ignore letter case, apart from `equals`.
_STRING_EVALUATORS = {
    "equals": "equals",
    "contains": "icontains",
    "startsWith": "istarts-with",
    "endsWith": "iends-with",
}
_ON_ANY_REPLY = ("tool-called", "latency", "cost")
_OPPOSITE: dict[Outcome, Outcome] = {"pass": "fail", "fail": "pass"}


@dataclass(frozen=True, slots=True)
class Evidence:
    """What assertions are checked on."""

    request: Request
    reply: Reply
    # The judge's verdict on an assertion that `judged` lists.
    ask: Callable[[Assertion], Verdict]
    # What a `python` assertion gets as its `context`; None if code may not run.
    context: Mapping[str, Any] | None = field(default=None)


def assertions_for(prompt: Prompt, case: Case, values: Values) -> tuple[Assertion, ...]:
    """The case's assertions, its `expected`, and what the prompt's file asks of every reply."""
    evaluators = (found for entry in prompt.evaluators for found in _evaluator(entry))
    assertions = [_filled(assertion, values) for assertion in (*case.assertions, *evaluators)]
    # Beside evaluators, `expected` is a variable for them to use.
    if case.expected is not None and not prompt.evaluators:
        assertions.insert(0, Assertion("expected", case.expected))
    if prompt.response_schema or prompt.response_format == "json":
        assertions.append(Assertion("response-format", prompt.response_schema, weight=0))
    return tuple(assertions)


def judged(assertions: Sequence[Assertion]) -> Iterator[Assertion]:
    """Those that need a judge, members of sets included."""
    for assertion in assertions:
        if not assertion.obstacle:
            if assertion.type.removeprefix("not-") in (RUBRIC, EVALUATOR):
                yield assertion
            yield from judged(assertion.members)


def check(assertion: Assertion, evidence: Evidence) -> Verdict:
    verdict = _affirmed(assertion, evidence)
    verdict = replace(verdict, quote=describe(assertion), kind=assertion.type)
    if assertion.type.startswith("not-") and verdict.outcome in _OPPOSITE:
        return replace(verdict, outcome=_OPPOSITE[verdict.outcome], score=None)
    return verdict


def combine(
    assertions: Sequence[Assertion], verdicts: Sequence[Verdict], threshold: float | None
) -> Outcome:
    """All must pass, or else the weighted mean must reach `threshold` whatever the unknown say."""
    if threshold is None:
        # promptfoo lets an assertion of no weight fail nothing.
        needed = [v for a, v in zip(assertions, verdicts, strict=True) if _binds(a)]
        return worst(verdict.counted for verdict in needed)
    if any(v.kind == "response-format" and v.outcome == "fail" for v in verdicts):
        return "fail"
    if _mean(assertions, verdicts, unknown=0) >= threshold - 1e-9:
        return "pass"
    if _mean(assertions, verdicts, unknown=1) < threshold - 1e-9:
        return "fail"
    return "error" if any(verdict.counted == "error" for verdict in verdicts) else "unchecked"


def describe(assertion: Assertion) -> str:
    """`contains: Paris`."""
    limit = "" if assertion.threshold is None else f"({assertion.threshold:g})"
    value = assertion.value
    if assertion.type == EVALUATOR and isinstance(value, Mapping):
        value = value.get("name")
    if assertion.type == "response-format":
        value = "JSON that fits the schema" if value else "JSON"
    text = as_text(value) or "; ".join(describe(member) for member in assertion.members)
    return f"{assertion.type}{limit}: {text}" if text else f"{assertion.type}{limit}"


def _binds(assertion: Assertion) -> bool:
    return assertion.weight > 0 or assertion.type == "response-format"


def _affirmed(assertion: Assertion, evidence: Evidence) -> Verdict:
    """The verdict, before any `not-`."""
    kind = assertion.type.removeprefix("not-")
    if assertion.obstacle:
        return _verdict("unchecked", assertion.obstacle)
    if kind == SET:
        return _check_set(assertion, evidence)
    if evidence.reply.tool_calls and kind not in _ON_ANY_REPLY:
        return _verdict("unchecked", "the reply is a tool call")
    if kind in (RUBRIC, EVALUATOR):
        return evidence.ask(assertion)
    if kind == PYTHON:
        if evidence.context is None:
            return _verdict("unchecked", "`python` assertions run only with --allow-code")
        from promptvet.trials.assertions.user_code import run_python

        return run_python(assertion, evidence.reply.text, evidence.context)
    if kind not in CHECKS:
        return _verdict("unchecked", f"`{kind}` assertions are not supported")
    try:
        holds, detail = CHECKS[kind](assertion, evidence.reply)
    except UncheckableError as error:
        return _verdict("unchecked", str(error))
    except InputError as error:
        return _verdict("error", error.cause)
    return _verdict("pass" if holds else "fail", detail)


def _check_set(assertion: Assertion, evidence: Evidence) -> Verdict:
    verdicts = [check(member, evidence) for member in assertion.members]
    outcome = combine(assertion.members, verdicts, assertion.threshold)
    faults = [f"{v.quote} ({v.detail})" for v in verdicts if v.counted != "pass"]
    score = _mean(assertion.members, verdicts, unknown=0)
    return replace(_verdict(outcome, "; ".join(faults) or "all hold"), score=score)


def _verdict(outcome: Outcome, detail: str) -> Verdict:
    return Verdict("", "", outcome, detail)


def _mean(assertions: Sequence[Assertion], verdicts: Sequence[Verdict], unknown: float) -> float:
    total = 0.0
    for assertion, verdict in zip(assertions, verdicts, strict=True):
        if verdict.counted not in _OPPOSITE:
            total += assertion.weight * unknown
        else:
            passed = verdict.outcome == "pass"
            total += assertion.weight * (passed if verdict.score is None else verdict.score)
    weight = sum(assertion.weight for assertion in assertions)
    return total / weight if weight else unknown


def _evaluator(entry: Mapping[str, Any]) -> Iterator[Assertion]:
    tests, judge = entry.get("string"), entry.get("llm")
    if isinstance(tests, Mapping) and tests:
        yield from (Assertion(_STRING_EVALUATORS.get(k, str(k)), v) for k, v in tests.items())
    elif isinstance(judge, Mapping):
        yield Assertion(EVALUATOR, {**judge, "name": entry.get("name")})
    else:
        name = as_text(entry.get("uses") or entry.get("name"))
        yield Assertion("evaluator", name, obstacle=f"the evaluator `{name}` is not supported")


def _filled(assertion: Assertion, values: Values) -> Assertion:
    kind = assertion.type.removeprefix("not-")
    if kind == SET:
        return replace(assertion, members=tuple(_filled(m, values) for m in assertion.members))
    # A value is never pasted into code, which reads it from `context` instead.
    if assertion.obstacle or (kind not in CHECKS and kind != RUBRIC):
        return assertion
    try:
        return replace(assertion, value=_rendered(assertion.value, values))
    except InputError as error:
        raise InputError(f"in the assertion {describe(assertion)}: {error.cause}") from None


def _rendered(value: object, values: Values) -> object:
    if isinstance(value, list):
        return [_rendered(item, values) for item in value]
    if isinstance(value, str) and ("{{" in value or "{%" in value):
        return render_jinja(value, values)
    return value
