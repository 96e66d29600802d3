"""The pairs of constraints that are worth comparing, found through an index."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations, product

from msgspec.structs import replace

from promptvet.constraints.conflicts.bindings import Binding, bind_together
from promptvet.constraints.kinds.length import Length
from promptvet.constraints.model import Conflict, Requirement

# A rule with more words than this beyond those of a wider one is about something else.
_MOST_BEYOND = 2


def clashing_pairs(bindings: list[Binding]) -> Iterator[Conflict]:
    """For each constraint, the first that it cannot be met together with."""
    rules = distinct(bindings)
    index: dict[Hashable, list[Binding]] = defaultdict(list)
    # A rule may hold beyond its heading, so each is also filed, once, under no heading.
    wide = distinct(rules, placed=False)
    for rule, place in [*((r, r.place) for r in rules), *((r, ()) for r in wide if r.place)]:
        requirement = rule.constraint.requirement
        for topic, thing in product(requirement.topics, {rule.thing, rule.thing | rule.mentions}):
            index[topic, requirement.forbids, thing, place, rule.occasion].append(rule)
    for rule in rules:
        for other in _candidates(rule, index):
            first, second = sorted((rule.constraint, other.constraint), key=lambda c: c.span)
            one, two = first.requirement, second.requirement
            clash = one.clash(two) or two.clash(one)
            evidence = (
                clash and not _complete_each_other(rule, other) and bind_together(rule, other)
            )
            if clash and evidence:
                clash = clash if evidence == "firm" else replace(clash, severity="medium")
                yield Conflict(clash, ((first, first.describe()), (second, second.describe())))
                break


def distinct(bindings: Iterable[Binding], *, placed: bool = True) -> list[Binding]:
    """Of rules that bind alike, each requirement once; of limits, only the tightest."""
    groups: dict[tuple[Hashable, Hashable], dict[Requirement, Binding]] = defaultdict(dict)
    for each in (bindings := list(bindings)):
        constraint = each.constraint
        place = each.place if placed else bool(each.place)
        where = (each.thing, place, each.occasion, each.mentions, each.request, constraint.scope)
        standing = (each.is_certain, each.is_order, each.universal, each.where.is_aside)
        unit = constraint.kind in ("length", "count") and constraint.params.get("unit")
        groups[unit, (where, standing)].setdefault(constraint.requirement, each)
    kept: set[Binding] = set()
    for (unit, _), group in groups.items():
        if unit:
            limits = {each: r.bounds for r, each in group.items() if isinstance(r, Length)}
            kept.add(min(limits, key=lambda each: limits[each].high))
            kept.add(max(limits, key=lambda each: limits[each].low))
        else:
            kept.update(group.values())
    return [each for each in bindings if each in kept]


def _candidates(rule: Binding, index: dict[Hashable, list[Binding]]) -> Iterator[Binding]:
    """The rules on its topics that bind as much as it does, or more."""
    requirement = rule.constraint.requirement
    topics = [*requirement.topics, *["markup"] * bool(requirement.markup)]
    for literal in requirement.literals:
        spaced = "".join(each if each.isalnum() else " " for each in literal.lower())
        topics += ("literal", *(f"word {word}" for word in spaced.split()))
    # Two bans never clash.
    polarities = (False,) if requirement.forbids else (True, False)
    things = dict.fromkeys((*_wider(rule.thing), *_wider(rule.thing | rule.mentions)))
    places = dict.fromkeys((rule.place, ()))
    occasions = dict.fromkeys((rule.occasion, frozenset()))
    for key in product(dict.fromkeys(topics), polarities, things, places, occasions):
        yield from (other for other in index.get(key, ()) if other is not rule)


def _wider(thing: frozenset[str]) -> list[frozenset[str]]:
    sizes = range(len(thing) - 1, max(0, len(thing) - _MOST_BEYOND - 1), -1)
    parts = (frozenset(part) for size in sizes for part in combinations(sorted(thing), size))
    return [thing, *(parts if len(thing) < 9 else ()), *[frozenset[str]()] * bool(thing)]


def _complete_each_other(one: Binding, other: Binding) -> bool:
    """One sentence says one thing: "JSON as plain text", "do not guess the date, guess a year"."""
    first, second = one.constraint, other.constraint
    if first.sentence is not second.sentence or first.kind != second.kind:
        return first.sentence is second.sentence and "bookend" in (first.kind, second.kind)
    if first.kind == "format":
        return first.polarity == second.polarity
    return first.kind in ("action", "language", "notation", "tone", "bookend")
