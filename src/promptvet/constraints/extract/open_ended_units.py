"""The stretches of a sentence that can each be quoted as one instruction."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from promptvet.english import Clause, Matcher, Phrase, is_negated

_ADDED_DEMAND = Matcher("<added_demand>")
_LEAD_UP = Matcher(
    "( please | kindly | also | additionally | furthermore | moreover | finally | then | and | but"
    " | PUNCT | SYM | EMOJI | i ( want | need | would like ) you to"
    " | your ( task | job | role | goal ) is to )+"
)


class Unit(NamedTuple):
    """A clause with its conditions, and any clauses that cannot be quoted apart from it."""

    phrase: Phrase
    # The first of its clauses.
    clause: Clause


def units(clauses: list[Clause]) -> list[Unit]:
    found: list[Unit] = []
    previous = None
    for clause in clauses:
        if not clause.phrase:
            continue
        whole = clause.phrase.source.whole
        own = [each.phrase for each in clause.conditions if each.phrase.start >= clause.phrase.end]
        end = max(part.end for part in (clause.phrase, *own))
        inside = whole.cut(clause.phrase.start, end).words
        end += inside.count("(") > inside.count(")") and whole.words[end : end + 1] == (")",)
        if previous and (found[-1].phrase.end > clause.phrase.start or _goes_on(previous, clause)):
            start = found[-1].phrase.start
            found[-1] = Unit(whole.cut(start, max(end, found[-1].phrase.end)), found[-1].clause)
        else:
            since = found[-1].phrase.end if found else 0
            found.append(Unit(whole.cut(_start(clause, since), end), clause))
        previous = clause
    return found


def _start(clause: Clause, since: int) -> int:
    before = [each.phrase for each in clause.conditions if each.fronted]
    # "Warm" means little without its "Tone:".
    before += [clause.label] if clause.label and clause.mood == "fragment" else []
    if starts := [each.start for each in before if each.start >= since]:
        return min(starts)
    lead_up = _LEAD_UP.match(clause.phrase)
    return lead_up.end if lead_up and lead_up.end < clause.phrase.end else clause.phrase.start


def _goes_on(previous: Clause, clause: Clause) -> bool:
    """Whether a clause takes its object, negation or frame from the one before, or gives it one."""
    if clause.joint in ("then", "(", ":"):
        return clause.negated == previous.negated
    if clause.joint not in ("and", "nor", ","):
        return clause.joint == "or"
    lacks_words = not previous.rest or not clause.rest or clause.mood == "fragment"
    is_bare = clause.verb_at == clause.phrase.start
    return lacks_words or previous.rest is clause.rest or (is_bare and previous.negated)


def parts(unit: Unit) -> list[Phrase]:
    """The unit's head, then each phrase that may add a demand to it."""
    starts = [unit.phrase.start, *_added_demands(unit.clause), unit.phrase.end]
    return [unit.phrase.cut(start, end).trimmed() for start, end in pairwise(starts)]


def _added_demands(clause: Clause) -> Iterator[int]:
    if clause.negated:
        return
    for match in _ADDED_DEMAND.finditer(clause.rest):
        before = clause.rest.cut(end=match.start).words
        if before.count("(") <= before.count(")") and not is_negated(clause, match.start):
            yield match.start
