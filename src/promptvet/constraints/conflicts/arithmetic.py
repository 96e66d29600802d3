"""Conflicts that take a sum: 3 paragraphs of 100 words against a cap of 50 words."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from promptvet.constraints.conflicts.bindings import Binding, bind_together
from promptvet.constraints.conflicts.pairs import distinct
from promptvet.constraints.conflicts.things import scope_words
from promptvet.constraints.kinds.length import LIMITS_CLASH, Length, amount_of
from promptvet.constraints.model import REPLY, Conflict
from promptvet.english import words
from promptvet.english.lemmas import singular

_LISTS = ("bullets", "numbered_items")
# How many of the second unit one of the first takes: at the very least, and in any real text.
_TAKES = {
    ("words", "characters"): (1, 4),
    ("words", "tokens"): (1, 1),
    ("sentences", "words"): (1, 3),
    ("sentences", "characters"): (2, 15),
    ("paragraphs", "sentences"): (1, 1),
    ("paragraphs", "lines"): (1, 1),
    ("paragraphs", "words"): (1, 10),
    ("paragraphs", "characters"): (2, 50),
    ("lines", "words"): (1, 1),
    ("pages", "words"): (1, 150),
    ("pages", "sentences"): (1, 8),
    ("stanzas", "lines"): (1, 2),
    ("sections", "paragraphs"): (0, 1),
    ("sections", "sentences"): (1, 1),
    ("sections", "words"): (1, 5),
    ("rows", "lines"): (1, 1),
    ("items", "lines"): (0, 1),
    ("items", "words"): (1, 1),
    **dict.fromkeys(product(_LISTS, ("words", "lines", "sentences")), (1, 1)),
    # No real sentence runs to 80 words, nor a paragraph to 600.
    ("words", "sentences"): (0, 1 / 80),
    ("words", "lines"): (0, 1 / 150),
    ("words", "paragraphs"): (0, 1 / 600),
    ("characters", "words"): (0, 1 / 12),
    ("characters", "sentences"): (0, 1 / 500),
}
_UNREALISTIC = replace(
    LIMITS_CLASH, message="no natural reply can satisfy both limits", severity="high"
)


class _Total(Struct, frozen=True):
    """What some constraints together imply for the amount of one unit in one thing."""

    unit: str
    low: int
    high: float
    # Each as if it were about that thing.
    sources: tuple[Binding, ...]

    @property
    def setting(self) -> Hashable:
        return self.sources[0].setting


def sums_that_fail(bindings: list[Binding]) -> Iterator[Conflict]:
    stated = [
        _Total(length.unit, length.bounds.low, length.bounds.high, (each,))
        for each in distinct(b for b in bindings if isinstance(b.constraint.requirement, Length))
        if isinstance(length := each.constraint.requirement, Length)
    ]
    totals = [*_products(stated), *stated, *_sums_of_parts(stated)]
    # The lowest cap of each unit in each setting, and of those that hold in every setting.
    caps: dict[Hashable, dict[str, _Total]] = defaultdict(dict)
    for total in sorted(totals, key=lambda total: total.high):
        first = total.sources[0]
        caps[total.setting].setdefault(total.unit, total)
        if first.universal and not first.occasion:
            caps[first.thing].setdefault(total.unit, total)
    for floor in totals:
        for cap in (*caps[floor.setting].values(), *caps[floor.sources[0].thing].values()):
            conflict = _overflow(cap, floor)
            pairs = product(cap.sources, floor.sources) if conflict else ()
            evidence = {bind_together(*ends) for ends in pairs}
            if conflict and None not in evidence:
                weak = replace(conflict, clash=replace(conflict.clash, severity="medium"))
                yield weak if "weak" in evidence else conflict


def _overflow(cap: _Total, floor: _Total) -> Conflict | None:
    strict, real = (1, 1) if cap.unit == floor.unit else _TAKES.get((floor.unit, cap.unit), (0, 0))
    impossible = floor.low * strict > cap.high
    needed = floor.low * strict if impossible else math.ceil(floor.low * real)
    caps, floors = ([each.constraint for each in total.sources] for total in (cap, floor))
    # Two counts of one thing need no sum: their own kind reports them.
    is_pair = cap.unit == floor.unit and {each.kind for each in (*caps, *floors)} == {"count"}
    if needed <= cap.high or set(caps) & set(floors) or (is_pair and len(caps + floors) == 2):
        return None
    labels = {source: source.describe() for source in (*caps, *floors)}
    if len(caps) > 1:
        labels[caps[-1]] = f"at most {amount_of(int(cap.high), cap.unit)} in all"
    if len(floors) > 1 or cap.unit != floor.unit:
        how = "at least" if impossible else "needs some"
        labels[floors[-1]] = f"{how} {amount_of(needed, cap.unit)}"
    sides = tuple(sorted(labels.items(), key=lambda side: side[0].span))
    return Conflict(LIMITS_CLASH if impossible else _UNREALISTIC, sides)


def _products(stated: list[_Total]) -> Iterator[_Total]:
    """So many parts, of so much each."""
    counts: dict[Hashable, list[_Total]] = defaultdict(list)
    for total in stated:
        counts[total.setting, _sort(singular(total.unit))].append(total)
    for each in stated:
        [rule] = each.sources
        scope, part = rule.constraint.scope, _sort(rule.constraint.scope.part)
        if scope.which != "each":
            continue
        within = scope_words(scope.within or REPLY)
        outer = replace(rule, thing=rule.thing - scope_words(scope) | within)
        for count in counts[outer.setting, part]:
            # Only parts that make up the whole text bound it from above.
            fills = count.unit in ("sentences", "paragraphs", "lines", "bullets")
            high = count.high * each.high if fills and each.high and count.high else math.inf
            yield _Total(each.unit, count.low * each.low, high, (*count.sources, outer))


def _sort(part: str) -> str:
    return "item" if f"{part}s" in _LISTS else part


def _sums_of_parts(stated: list[_Total]) -> Iterator[_Total]:
    """An introduction of so much and a conclusion of so much are both in the reply."""
    sums: dict[Hashable, dict[frozenset[str], _Total]] = defaultdict(dict)
    for total in stated:
        [rule] = total.sources
        if total.low and rule.constraint.scope.part in words("parts_of_any_reply"):
            named = scope_words(rule.constraint.scope)
            whole = replace(rule, thing=rule.thing - named, mentions=rule.mentions | named)
            part = replace(total, high=math.inf, sources=(whole,))
            yield part
            if rule.constraint.scope.which != "each":
                sums[part.setting, part.unit][rule.thing] = part
    for parts in (list(named.values()) for named in sums.values() if len(named) > 1):
        sources = tuple(part.sources[0] for part in parts)
        yield _Total(parts[0].unit, sum(part.low for part in parts), math.inf, sources)
