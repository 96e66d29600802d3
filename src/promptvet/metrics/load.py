"""How much a prompt asks at once, of how many families, and in what order. All are heuristics."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from promptvet.constraints import Spec
from promptvet.constraints.model import Constraint, Family
from promptvet.english import Matcher

Band = Literal["low", "medium", "high", "critical"]
Order = Literal["optimal", "suboptimal", "poor"]

CRITICAL_COUNT = 8
_BANDS: dict[Band, int] = {"critical": CRITICAL_COUNT, "high": 5, "medium": 3, "low": 0}
REASONING = Matcher("<reasoning_request>")
_JOINED = Matcher("with ( a | an )?")


class Density(Struct, frozen=True):
    count: int
    band: Band


def entries(spec: Spec) -> list[Constraint]:
    """The constraints as a reader counts them: "3 paragraphs with headers" and a repeat are one."""
    distinct: dict[object, Constraint] = {}
    previous = None
    for constraint in spec.constraints:
        if not (previous and _one_phrase(previous, constraint)):
            said = constraint.describe() if constraint.checkable else constraint.quote
            key = said.lower(), constraint.polarity, constraint.scope, constraint.condition
            distinct.setdefault(key, constraint)
        previous = constraint
    return list(distinct.values())


# Every score and several rules ask this of one prompt in turn.
@lru_cache(maxsize=1)
def counted_constraints(spec: Spec) -> list[Constraint]:
    """The entries that shape the reply. Behaviour and chain of thought do not."""
    return [
        constraint
        for constraint in entries(spec)
        if constraint.family != "behavioural" and not REASONING.search(constraint.phrase)
    ]


def at_once(constraints: Iterable[Constraint]) -> list[Constraint]:
    """The most constraints that one condition, with those around it, makes apply."""
    groups: dict[tuple[object, ...], list[Constraint]] = defaultdict(list)
    for constraint in constraints:
        condition = constraint.condition
        path = (*condition.branches, *map(str.lower, condition.clauses)) if condition else ()
        groups[path].append(constraint)

    def applying(path: tuple[object, ...]) -> list[list[Constraint]]:
        return [groups.get(path[:depth], []) for depth in range(len(path) + 1)]

    fullest = max(groups, key=lambda path: sum(map(len, applying(path))), default=())
    return sorted((each for group in applying(fullest) for each in group), key=lambda c: c.span)


def density(spec: Spec) -> Density:
    """Tool definitions count as one structural constraint."""
    count = len(at_once(counted_constraints(spec))) + bool(spec.prompt.tools)
    return Density(count, next(band for band, floor in _BANDS.items() if count >= floor))


def families(spec: Spec) -> set[Family]:
    found = {constraint.family for constraint in counted_constraints(spec)}
    return found | {"structural"} if spec.prompt.tools else found


def meaning_and_form(spec: Spec) -> tuple[list[Constraint], list[Constraint]]:
    """The semantic and stylistic constraints, and the structural and lexical ones."""
    meaning: list[Constraint] = []
    form: list[Constraint] = []
    for constraint in counted_constraints(spec):
        if constraint.family not in ("semantic", "stylistic"):
            form.append(constraint)
        # Words that were read both ways do not come after themselves.
        elif not (form and form[-1].span.overlaps(constraint.span)):
            meaning.append(constraint)
    return meaning, form


def order(spec: Spec) -> Order:
    meaning, form = meaning_and_form(spec)
    if not meaning or not form or meaning[-1].span <= form[0].span:
        return "optimal"
    return "poor" if form[-1].span < meaning[0].span else "suboptimal"


def _one_phrase(first: Constraint, second: Constraint) -> bool:
    if first.sentence is not second.sentence or not first.family == second.family == "structural":
        return False
    # The second may quote the "with" itself.
    joint = _JOINED.match(first.sentence.whole.cut(first.phrase.end))
    return first.span.overlaps(second.span) or (
        joint is not None and joint.end >= second.phrase.start
    )
