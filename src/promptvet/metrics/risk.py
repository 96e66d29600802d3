"""The chance that a reply breaks a prompt's checkable constraints."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import prod
from statistics import fmean

from msgspec import Struct

from promptvet.constraints import Spec
from promptvet.constraints.model import Conflict, Constraint
from promptvet.document.spans import Span
from promptvet.metrics.quoting import quoted
from promptvet.metrics.risk_models import find_model, known_models
from promptvet.metrics.risk_weights import (
    MOST_CONSTRAINTS,
    Weights,
    features_of,
    load_weights,
    numbers_of,
    topic_of,
)

__all__ = ["ConstraintRisk", "Risk", "estimate_risk", "find_model", "known_models"]

# Only a contradiction makes failure certain.
LEAST, MOST = 0.01, 0.99
NAMED_TOPICS = 4


class ConstraintRisk(Struct, frozen=True):
    """The chance that a reply breaks one constraint, given that it applies."""

    quote: str
    span: Span
    kind: str
    failure: float


class Risk(Struct, frozen=True):
    """`failure` is the chance that a reply breaks any checkable constraint; None without one."""

    failure: float | None
    # Whose rates these are; None for the average of the known models.
    model: str | None
    riskiest: ConstraintRisk | None
    constraints: tuple[ConstraintRisk, ...]
    basis: str
    caveats: tuple[str, ...]


def estimate_risk(spec: Spec, model: str | None = None) -> Risk:
    """A prompt's risk with `model`, which is a SettingsError unless `find_model` knows it."""
    model = None if model is None else find_model(model)
    constraints = checkable_constraints(spec)
    if not constraints:
        return Risk(None, model, None, (), "It has no instruction that code can check.", ())
    weights = load_weights()
    failure, chances = failure_chances(constraints, spec.prompt.text, weights, model)
    risks = tuple(
        ConstraintRisk(constraint.quote, constraint.span, constraint.kind, _rounded(chance))
        for constraint, chance in zip(constraints, chances, strict=True)
    )
    impossible = any(map(_is_unsatisfiable, spec.conflicts))
    return Risk(
        failure=1.0 if impossible else _rounded(failure),
        model=model,
        riskiest=risks[chances.index(max(chances))],
        constraints=risks,
        basis=_basis(weights, model),
        caveats=(*_conflicts(spec.conflicts, impossible), *_extrapolations(constraints, weights)),
    )


def checkable_constraints(spec: Spec) -> list[Constraint]:
    """Those of a checkable kind, certain or not. Each once: a repeat makes nothing harder."""
    distinct: dict[object, Constraint] = {}
    for each in spec.typed:
        if each.requirement.checkable:
            distinct.setdefault((each.requirement, each.scope, each.condition), each)
    return list(distinct.values())


def failure_chances(
    constraints: Sequence[Constraint], text: str, weights: Weights, model: str | None
) -> tuple[float, list[float]]:
    """The chance of breaking any of the constraints of the prompt `text`, and of breaking each."""
    models = [model] if model else list(weights.models)
    rows = [weights.chances(features, models) for features in features_of(constraints, text)]
    by_condition = defaultdict(list)
    for constraint, row in zip(constraints, rows, strict=True):
        by_condition[constraint.condition].append(row)
    always = _all_kept(by_condition.pop(None, []), len(models))
    # Conditions often exclude each other, so only the riskiest is taken to hold.
    situations = (_all_kept(group, len(models)) for group in (*by_condition.values(), []))
    # A weak model breaks many at once, so chances are multiplied before models are averaged.
    kept = min(fmean(map(prod, zip(always, further, strict=True))) for further in situations)
    return 1 - kept, [fmean(row) for row in rows]


def _all_kept(rows: list[list[float]], models: int) -> list[float]:
    return [prod(1 - row[model] for row in rows) for model in range(models)]


def _rounded(chance: float) -> float:
    return round(min(MOST, max(LEAST, chance)), 3)


def _is_unsatisfiable(conflict: Conflict) -> bool:
    return conflict.clash.severity == "critical" and all(
        side.checkable and not side.condition for side, _ in conflict.sides
    )


def _basis(weights: Weights, model: str | None) -> str:
    whose = f"with the rates of {model}" if model else "and averaged over them"
    return (
        f"Fitted on {weights.replies:,} replies to {weights.prompts} IFEval prompts by "
        f"{len(weights.models)} models of 2024, {whose}; newer models may do better."
    )


def _conflicts(conflicts: Sequence[Conflict], impossible: bool) -> Iterator[str]:
    if impossible:
        sides = next(filter(_is_unsatisfiable, conflicts)).sides
        quotes = " and ".join(quoted(side.quote) for side, _ in sides)
        yield f"Failure is certain: no reply can satisfy {quotes}."
    elif conflicts:
        yield "Some instructions conflict, which the estimate does not allow for."


def _extrapolations(constraints: Sequence[Constraint], weights: Weights) -> Iterator[str]:
    if len(constraints) > MOST_CONSTRAINTS:
        yield (
            f"It has {len(constraints):,} checkable constraints; "
            f"the data has at most {MOST_CONSTRAINTS} a prompt."
        )
    unseen, outside = [], []
    for constraint in constraints:
        topic = topic_of(constraint)
        if topic not in weights.topics:
            unseen.append(topic)
            continue
        low, high = weights.topics[topic]
        if any(not low <= number <= high for number in numbers_of(constraint)):
            outside.append(f"{topic} ({low:,} to {high:,})")
    if unseen:
        yield f"The data has few or no constraints of these kinds: {_listed(unseen)}."
    if outside:
        yield f"Its numbers lie outside the data's range for {_listed(outside)}."
    if any(not constraint.scope.whole for constraint in constraints):
        yield "Some constraints are on a part of the reply, which is rare in the data."
    if any(constraint.condition for constraint in constraints):
        yield "Some constraints have a condition; the riskiest condition is taken to hold."


def _listed(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    hidden = len(distinct) - NAMED_TOPICS
    return "; ".join(distinct[:NAMED_TOPICS]) + (f"; and {hidden} more" if hidden > 0 else "")
