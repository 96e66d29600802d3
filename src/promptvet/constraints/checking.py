"""Checking a reply against a prompt's constraints."""

from msgspec.structs import replace

from promptvet.constraints.excuses import Excuses
from promptvet.constraints.kinds.framing import Separator
from promptvet.constraints.locating import locate
from promptvet.constraints.model import Constraint, Judgement, Result, Scope
from promptvet.constraints.replies import Passage
from promptvet.constraints.spec import Spec
from promptvet.english import Matcher

_SPACED = Matcher("<spaced_paragraphs>")
_KEYS = Matcher("key~ | field~ | property~ | attribute~ | schema")
_EXCUSED = "it may be the reply that the prompt asks for on some occasion"


def check_reply(
    spec: Spec, reply: str, assume_conditions: bool = False, request: str | None = None
) -> list[Judgement]:
    """A judgement on each constraint. One with a condition is unchecked unless that is assumed.

    `request` is all that the user has said, which may show that an exception does not apply.
    """
    separators = (c.requirement.text for c in spec.typed if isinstance(c.requirement, Separator))
    passage = Passage(reply, next(separators, None))
    if spec.extraction.is_one_off:
        sentences = spec.document.sentences
        passage.is_spaced = any(map(_SPACED.search, sentences))
        passage.chose_keys = "{" not in spec.prompt.text and not any(map(_KEYS.search, sentences))
    excuses = Excuses(spec, passage, request, _check_as_stated)
    judgements = []
    for constraint in spec.constraints:
        result = check_constraint(constraint, passage, assume_conditions)
        is_excepted = any(each.inferred for each in constraint.doubts) and not constraint.condition
        strict = _check_as_stated(constraint, passage) if is_excepted else result
        if strict.outcome == "fail" and not excuses.cover(constraint):
            result = strict
        elif result.outcome == "fail":
            result = Result.unchecked(_EXCUSED)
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


def _check_as_stated(constraint: Constraint, reply: Passage) -> Result:
    """As if its condition held, and nothing else in the prompt made an exception to it."""
    doubts = tuple(each for each in constraint.doubts if not each.inferred)
    return check_constraint(replace(constraint, doubts=doubts), reply, assume_conditions=True)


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
