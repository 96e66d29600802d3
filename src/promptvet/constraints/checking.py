"""Checking a reply against a prompt's constraints."""

from promptvet.constraints.extract.fallbacks import is_dictated
from promptvet.constraints.kinds.framing import Separator
from promptvet.constraints.locating import locate
from promptvet.constraints.model import Constraint, Judgement, Result, Scope
from promptvet.constraints.replies import Passage
from promptvet.constraints.spec import Spec


def check_reply(spec: Spec, reply: str, assume_conditions: bool = False) -> list[Judgement]:
    """A judgement on each constraint. One with a condition is unchecked unless that is assumed."""
    separators = (c.requirement.text for c in spec.typed if isinstance(c.requirement, Separator))
    passage = Passage(reply, next(separators, None))
    results = {
        each: check_constraint(each, passage, assume_conditions) for each in spec.constraints
    }
    kept = (each.requirement for each, result in results.items() if result.outcome == "pass")
    is_usual = any(each.literals or each.markup or each.kind == "section" for each in kept)
    judgements = []
    for constraint, result in results.items():
        if result.outcome == "fail" and _is_excused(constraint, passage, spec, is_usual=is_usual):
            why = "it may be the reply that the prompt asks for on some occasion"
            judgements.append(Judgement(constraint, "unchecked", why))
        else:
            judgements.append(Judgement(constraint, result.outcome, result.detail))
    return judgements


def check_constraint(constraint: Constraint, reply: Passage, assume_conditions: bool) -> Result:
    scopes = locate(constraint, reply) if constraint.requirement.checkable else []
    if not scopes:
        is_doubted = constraint.requirement.checkable and constraint.doubts
        return Result.unchecked(
            constraint.doubts[0].why if is_doubted else "code cannot decide this"
        )
    if constraint.condition and not assume_conditions:
        return Result.unchecked(f"it applies only under a condition: {constraint.condition}")
    results = [_check_parts(constraint, scope, reply) for scope in scopes]
    return next((each for each in results if each.outcome != "fail"), results[0])


def _check_parts(constraint: Constraint, scope: Scope, reply: Passage) -> Result:
    parts = reply.parts(scope)
    is_listed = scope == Scope("item", "each") and scope != constraint.scope
    is_short = constraint.requirement.restricts or constraint.scope.part == "title"
    if not parts and is_listed and is_short:
        parts = [Passage(line) for line in reply.lines if not line.endswith((":", ".", "!"))]
    results = [constraint.requirement.check(part) for part in parts]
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


def _is_excused(constraint: Constraint, reply: Passage, spec: Spec, *, is_usual: bool) -> bool:
    """Whether the reply may be one that the prompt asks for on some occasion."""
    is_fallback = any(each.excuses(constraint, reply, is_usual=is_usual) for each in spec.fallbacks)
    return is_fallback or (not constraint.condition and is_dictated(reply, spec.document))
