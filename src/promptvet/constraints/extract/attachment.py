"""Which noun phrase of its own clause a mention is attached to."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from promptvet.constraints.extract.accounting import Account, Place
from promptvet.constraints.extract.parts import EACH, IT, inside, is_known
from promptvet.constraints.grammar.mentions import Mention
from promptvet.constraints.kinds.length import Length
from promptvet.constraints.model import Doubt, Scope
from promptvet.english import Clause, Matcher
from promptvet.english.lemmas import singular

# "One bullet per change, beginning with ..." is not how the reply begins.
_OF_UNIT = Matcher("per WORD{1,2} ,? ( starting | beginning | ending )")
_NEW_VERB = Matcher("( , | and | but ) ( MODAL | NOT | be | have | VERB )")
_NEW_PHRASE = Matcher(", and? ( all | entirely )? ( in | with | without | using | limited )")
_SINGLES_OUT = Matcher("each | every | one | per | WH")
_IN_ALL = Matcher("total | in all | overall | altogether | combined")


class Attachment(NamedTuple):
    # None where the clause names no part.
    scope: Scope | None
    places: tuple[Place, ...] = ()
    doubt: Doubt | None = None


def without_preamble(account: Account, resolve: Callable[[Scope], Scope]) -> Account:
    """In "the story must suit children and be under 90 words", the children do not matter."""
    rest, first = account.clause.rest, account.mentions[0].start
    is_task = account.task is not None and account.task.is_one_off
    is_ours = any(p.role == "subject" and resolve(p.scope).whole for p in account.places)
    joints = (_NEW_PHRASE if is_task else _NEW_VERB).finditer(rest.cut(end=first + 1))
    joint = max((each.start for each in joints), default=None)
    if joint is None or account.clause.negated or not (is_task or is_ours):
        return account
    said = rest.cut(end=joint)
    passed = [
        p for p in account.places if p.phrase.start in said and not account.is_product(p.phrase)
    ]
    if _SINGLES_OUT.search(said) or (is_task and any(is_known(p.scope) for p in passed)):
        return account
    return replace(
        account,
        places=[place for place in account.places if place not in passed],
        leftover=[
            token for token in account.leftover if token.start > said.source.tokens[joint].start
        ],
    )


def attach(mention: Mention, account: Account) -> Attachment:
    """The part that the clause itself names for a mention."""
    name = mention.claims[0]
    clause = account.clause
    others = [each for each in account.mentions if each is not mention]
    before = [place for place in account.places if place.phrase.start < name.start]
    after = next(
        (
            p
            for p in account.places
            if p.phrase.start >= name.end and _reaches_back(mention, p, others)
        ),
        None,
    )
    if mention.scope:
        return Attachment(mention.scope, (after,) if after and after.role == "modified" else ())
    counted = next(
        (
            m
            for m in reversed(others)
            if m.claims[0].end <= name.start and isinstance(m.requirement, Length)
        ),
        None,
    )
    if counted and before and before[-1].phrase.start > counted.start and before[-1].scope != EACH:
        counted = None
    outer = _governing([p for p in before if not (counted and p.scope == EACH)], others)
    if (
        counted
        and isinstance(mention.requirement, Length)
        and (each := _of_each(clause, mention, counted, after))
    ):
        used = [p for p in (*before, after) if p and p.scope == EACH]
        return each._replace(places=(*used, *outer.places))
    if counted and _OF_UNIT.fullmatch(clause.phrase.cut(counted.end, mention.start + 1)):
        unit = singular(counted.requirement.params()["unit"])
        return Attachment(Scope(unit, "each"), doubt=Doubt("part", "it may be for one passage"))
    if after is None:
        return outer
    scope = after.scope
    if scope == EACH:
        scope = (
            replace(outer.scope, which="each") if outer.scope and not outer.scope.whole else scope
        )
    elif outer.scope and outer.scope != IT:
        is_inner = scope.which == "each" and is_known(scope)
        scope = inside(scope, outer.scope) if is_inner else inside(outer.scope, scope)
    return Attachment(scope, (after, *outer.places))


def _reaches_back(mention: Mention, place: Place, others: list[Mention]) -> bool:
    """In "no bold or emoji in titles", the place is for both."""
    between = [
        m for m in others if mention.claims[0].start < m.claims[0].start < place.phrase.start
    ]
    if any(not (m.requirement.forbids and mention.requirement.forbids) for m in between):
        return False
    # A later mention takes the noun before it: "3 bullets, each under 10 words".
    is_taken = any(0 <= m.claims[0].start - place.phrase.end <= 2 for m in others)
    # "Title-case every heading".
    is_its_object = place.phrase.start == mention.claims[0].end and place.phrase.first.tag != "NUM"
    # In "4 columns, each with a heading", "each" opens something new.
    is_apart = place.phrase.source.token_words[place.phrase.start - 1] in (",", "and")
    is_free = ((place.scope == EACH and not is_apart) or is_its_object) and not is_taken
    return place.role in ("located", "modified") or is_free


def _governing(before: list[Place], others: list[Mention]) -> Attachment:
    """The subject, and the nearest noun before the mention that no earlier mention has taken."""
    subject = next((place for place in before if place.role == "subject"), None)
    nearer = [place for place in before if place.role != "subject"]
    if (
        nearer
        and nearer[-1].role == "located"
        and any(m.end <= nearer[-1].phrase.start for m in others)
    ):
        nearer.pop()
    places = [place for place in (nearer[-1] if nearer else None, subject) if place]
    if not places:
        return Attachment(None)
    scope = inside(places[0].scope, places[1].scope) if places[1:] else places[0].scope
    return Attachment(scope, tuple(places))


def _of_each(
    clause: Clause, mention: Mention, counted: Mention, after: Place | None
) -> Attachment | None:
    """ "8 bullets of 16 words" limits each bullet."""
    count, own = counted.requirement, mention.requirement
    assert isinstance(count, Length)
    assert isinstance(own, Length)
    link = clause.phrase.cut(counted.claims[0].end, mention.claims[0].start).words
    says_each = "each" in link or (after is not None and after.scope == EACH)
    is_same = count.unit == own.unit or count.unit in ("words", "characters", "rows", "columns")
    if is_same or count.bounds.max == 1 or (after and not says_each):
        return None
    part = singular(count.unit).removeprefix("numbered_")
    if says_each or link[:1] == ("of",):
        return Attachment(Scope(part, "each"))
    is_apart = not {",", "and", "in", "on", "using"}.isdisjoint(link) and "with" not in link
    if _IN_ALL.search(clause.phrase.cut(counted.end)) or is_apart:
        return None
    return Attachment(
        Scope(part, "each"), doubt=Doubt("part", "it may be for each, or for all together")
    )
