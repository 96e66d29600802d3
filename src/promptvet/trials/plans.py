"""What a run would send and take, worked out without calling a model."""

from collections.abc import Sequence

from msgspec import Struct

from promptvet.document.prompt import Source
from promptvet.models.protocol import Request, Turn, estimate_tokens
from promptvet.models.runner import Estimate
from promptvet.trials.harness import Harness

# A judge's reply is one small JSON object.
_VERDICT_TOKENS = 60


class Preview(Struct, frozen=True):
    """The messages of one case, which counts from 1."""

    source: Source
    case: int
    messages: tuple[Turn, ...]


class Plan(Struct, frozen=True):
    """`planned_calls` leaves out retries and stored replies. `judge_calls` is a ceiling."""

    planned_calls: int
    judge_calls: int
    cached: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    previews: tuple[Preview, ...]
    notes: tuple[str, ...] = ()
    # What a dry run sends.
    calls: int = 0
    version: int = 1


def plan_run(harnesses: Sequence[Harness], repeat: int, notes: Sequence[str] = ()) -> Plan:
    replies = [b.runner.estimate(b.model, b.requests(samples=range(repeat))) for b in harnesses]
    grades = [_judging(harness, repeat) for harness in harnesses]
    previews = [
        Preview(harness.prompt.source, number + 1, request.messages)
        for harness in harnesses
        if harness.model is harnesses[0].model
        for number in range(len(harness.cases))
        for request in harness.requests(cases=[number])
    ]
    about = (note for harness in harnesses for note in (*harness.notes, *harness.unsent()))
    return _plan(replies, grades, previews, [*notes, *dict.fromkeys(about)])


def plan_writing(source: Source, requests: Sequence[Request], estimate: Estimate) -> Plan:
    """For a prompt whose cases a model has yet to write."""
    note = "these calls only write the cases; running them takes more"
    previews = [Preview(source, n, request.messages) for n, request in enumerate(requests, 1)]
    return _plan([estimate], [], previews, [note])


def _plan(
    replies: list[Estimate], grades: list[Estimate], previews: list[Preview], notes: Sequence[str]
) -> Plan:
    parts = replies + grades
    costs = [part.cost for part in parts]
    return Plan(
        planned_calls=sum(part.calls for part in parts),
        judge_calls=sum(part.calls for part in grades),
        cached=sum(part.cached for part in replies),
        input_tokens=sum(part.input_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        cost=None if None in costs else sum(filter(None, costs), 0.0),
        previews=tuple(previews),
        notes=tuple(notes),
    )


def _judging(harness: Harness, repeat: int) -> Estimate:
    sizes = [estimate_tokens(request) for request in harness.judge_requests()]
    prices = [harness.judge.price(size, _VERDICT_TOKENS) for size in sizes if harness.judge]
    calls = len(sizes) * repeat
    cost = None if None in prices else repeat * sum(filter(None, prices), 0.0)
    return Estimate(calls, 0, sum(sizes) * repeat, calls * _VERDICT_TOKENS, cost)
