"""The items of a list of bans: "Never:", "Things to avoid", "You must refuse to:"."""

from typing import Literal

from msgspec.structs import replace

from promptvet.constraints.extract.context import Governor
from promptvet.english import Clause, Matcher

# An item is "banned", or is a "rule" of its own that needs no lead-in, or is "unclear".
Standing = Literal["banned", "rule", "unclear"]

_NEGATIVE = Matcher(
    "( EMOJI | PUNCT | @openers.neutral )* ( ( you | WORD{1,3} ) ( MODAL | AUX ) )? ADV?"
    " ( @openers.ban | NOT !GERUND | no | avoid | refrain )"
)
_POSITIVE = Matcher("( EMOJI | PUNCT )* ( always | prefer | only | please | @openers.ensure )")
_INSTEAD = Matcher("instead !of")
_COORDINATORS = ("and", "or", "nor")


def item_standing(clauses: list[Clause], ban: Governor) -> Standing:
    """How a ban bears on the clauses that directly follow it."""
    if not clauses:
        return "unclear"
    first = clauses[0]
    if states_itself(first):
        return "rule"
    is_bare = first.mood == "fragment" or (first.mood == "command" and not first.subject)
    if not is_bare or _POSITIVE.match(first.phrase):
        return "unclear"
    # Under "Never guess:", an order says what to do instead.
    if ban.verb and first.mood == "command":
        return "unclear"
    # "Not citing" and "use no source" would be negated twice.
    if first.negated and not {"no", "not"}.isdisjoint(first.phrase.words):
        return "unclear"
    after = clauses[_reach(clauses) :][:1]
    may_be_banned = any(
        c.joint in (";", ",") and c.is_order and not states_itself(c) for c in after
    )
    return "unclear" if may_be_banned else "banned"


def states_itself(clause: Clause) -> bool:
    """Whether it is a ban in its own words, or the alternative to one."""
    if _INSTEAD.search(clause.phrase):
        return True
    # "Do not skip it" is a rule of its own, though its two negations cancel.
    return (clause.negated and bool(clause.subject)) or _NEGATIVE.match(clause.phrase) is not None


def negated(clauses: list[Clause], ban: Governor) -> list[Clause]:
    """The clauses of a banned item. Its reason or alternative stays as it is."""
    reach = _reach(clauses)
    # Under "Never:", "omit the source" asks for one.
    banned = [
        replace(
            clause,
            negated=not clause.negated,
            mood="command",
            modality="must",
            verb=clause.verb or ban.verb or "use",
        )
        for clause in clauses[:reach]
    ]
    return banned + clauses[reach:]


def _reach(clauses: list[Clause]) -> int:
    """How many clauses are coordinated with the first."""
    for at, clause in enumerate(clauses[1:], 1):
        in_series = clause.joint == "," and any(c.joint in _COORDINATORS for c in clauses[at:])
        is_joined = clause.joint in _COORDINATORS or in_series
        if not is_joined or clause.subject or states_itself(clause):
            return at
    return len(clauses)
