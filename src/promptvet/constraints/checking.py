"""Checking a reply against a prompt's constraints."""

from promptvet.constraints.kinds.framing import Separator
from promptvet.constraints.model import Constraint, Judgement, Result
from promptvet.constraints.replies import Passage
from promptvet.constraints.spec import Spec


def check_reply(spec: Spec, reply: str, assume_conditions: bool = False) -> list[Judgement]:
    """A judgement on each constraint. One with a condition is unchecked unless that is assumed."""
    separators = (c.requirement.text for c in spec.typed if isinstance(c.requirement, Separator))
    passage = Passage(reply, next(separators, None))
    results = ((c, check_constraint(c, passage, assume_conditions)) for c in spec.constraints)
    return [Judgement(constraint, result.outcome, result.detail) for constraint, result in results]


def check_constraint(constraint: Constraint, reply: Passage, assume_conditions: bool) -> Result:
    if not constraint.checkable:
        return Result.unchecked(constraint.doubt or "code cannot decide this")
    if constraint.condition and not assume_conditions:
        return Result.unchecked(f"it applies only under a condition: {constraint.condition}")
    scope = constraint.scope
    results = [constraint.requirement.check(part) for part in reply.parts(scope)]
    if not results:
        return Result.unchecked(f"could not find its part of the reply: {scope}")
    if scope.whole:
        return results[0]
    for outcome in ("fail", "unchecked"):
        for number, result in enumerate(results, 1):
            if result.outcome == outcome:
                where = f"{scope.part} {number}" if scope.which == "each" else scope
                return Result(result.outcome, f"{where}: {result.detail}")
    detail = results[0].detail if len(results) == 1 else f"all {len(results)} meet it"
    return Result("pass", f"{scope}: {detail}")
