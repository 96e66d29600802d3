"""Whether two constraints can bind the same text at the same time."""

import re
from functools import lru_cache

from promptvet.constraints.concepts import concepts, stem
from promptvet.constraints.model import Constraint, Scope
from promptvet.constraints.noun_phrases import is_known
from promptvet.constraints.vocabulary import Pattern, meaning, words
from promptvet.document.prompt import Prompt
from promptvet.english.masking import mask

_POLARITY = re.compile(r"\b(?:not|no|unless|without|otherwise|under|over|before|after|off)\b|n't\b")
_EACH_TURN = Pattern(r"\b(?:each|every) (?:message|reply|response|answer|turn)\b")
_CODE = re.compile(r"`[^`]+`")
_WORD = re.compile(r"[a-z]+")
_OWN_STEP = re.compile(r"(?i)(?:when|once) you (?!are|'re|can|do not|don't|have|need)")
_CONNECTIVES = frozenset({"if", "when", "whenev", "onli", "ask"})


def coincide(one: Constraint, other: Constraint, prompt: Prompt) -> bool:
    """Whether both apply at once, with no stated exception or priority between them."""
    return not (
        one.yields
        or other.yields
        or _in_different_requests(one, other, prompt)
        or _differ(one.about, other.about)
        or _in_different_places(one, other)
        or _for_different_occasions(one, other)
        or _escapes(one, other)
        or _escapes(other, one)
        or _about_different_fields(one, other)
        or ("internal" in one.sentence.words) != ("internal" in other.sentence.words)
        or _under_different_topics(one, other)
        or _in_exclusive_branches(one, other)
    ) and _conditions_meet(one, other)


def share_scope(one: Constraint, other: Constraint) -> bool:
    """Whether both are about one part. A ban on the whole reply covers each of its parts."""
    if _name_one_part(one, other):
        return True
    if _named_apart(one.stated, other.stated):
        return False
    if {one.scope.part, other.scope.part} == {"turn", "reply"}:
        return all(_EACH_TURN.search(c.sentence.masked) for c in (one, other) if c.scope.whole)
    if _speaks_of(one, other) or _speaks_of(other, one):
        return True
    return (
        one.scope.same_as(other.scope)
        or one.stated.same_as(other.stated)
        or any(
            wide.scope.whole
            and _pervades(wide)
            and not narrow.requirement.forbids
            and (
                wide.absolute or is_known(narrow.scope.part.split()[-1]) or wide.kind == narrow.kind
            )
            for wide, narrow in ((one, other), (other, one))
        )
    )


def _speaks_of(wide: Constraint, narrow: Constraint) -> bool:
    """Whether a rule that states no part is, by its other words, about the part of another."""
    if wide.target and wide.target.same_as(narrow.stated):
        return True
    is_there = wide.place and not narrow.stated.whole and _names(narrow, wide.place)
    if wide.scope.whole and (
        is_there or str(wide.about).removeprefix("the ") == narrow.stated.part
    ):
        return True
    counts_things = wide.kind == "count" and not wide.requirement.checkable
    return (
        (counts_things or wide.kind in ("case", "language"))
        and wide.scope.whole
        and wide.sentence is not narrow.sentence
        and not narrow.stated.whole
        and (_names(wide, narrow.stated.part) or (counts_things and _is_the_product(narrow.stated)))
    )


def _is_the_product(scope: Scope) -> bool:
    """Whether it is one thing that is no part of a text, such as "the deck"."""
    return scope.which is None and not scope.name and not is_known(scope.part.split()[-1])


def _name_one_part(one: Constraint, other: Constraint) -> bool:
    """ "Flashcard definitions" are "definitions on the flashcards"."""
    mine, theirs = one.stated, other.stated
    return (
        mine.part != theirs.part
        and not (mine.whole or theirs.whole or mine.name or theirs.name)
        and not set(map(stem, mine.part.split())).isdisjoint(map(stem, theirs.part.split()))
        and (_refers_back(one, other) or (_names(other, mine.part) and _names(one, theirs.part)))
    )


def _refers_back(one: Constraint, other: Constraint) -> bool:
    """ "The minutes", said after "the meeting minutes", are those."""
    earlier, later = sorted((one, other), key=lambda constraint: constraint.span)
    part = later.stated.part
    return earlier.stated.part.endswith(f" {part}") and f"the {part}" in later.sentence.masked


def _named_apart(one: Scope, other: Scope) -> bool:
    """ "The label" and "the explanation" are two things, though either alone would be the reply."""
    both_texts = words("genres").issuperset(scope.part.split()[-1] for scope in (one, other))
    # "Outage updates" are one sort of text among several.
    both_texts &= not any(" " in scope.part and scope.which for scope in (one, other))
    return not (one.whole or other.whole or both_texts or one.same_as(other))


def same_condition(one: Constraint, other: Constraint) -> bool:
    return _meanings(one) == _meanings(other) and not _in_exclusive_branches(one, other)


def _pervades(constraint: Constraint) -> bool:
    requirement = constraint.requirement
    if constraint.place:
        return False
    if constraint.kind in ("case", "language", "notation"):
        return constraint.absolute or requirement.forbids or "only" in constraint.sentence.words
    if getattr(requirement, "format", "") in ("plain_text", "prose"):
        return constraint.absolute or "only" in constraint.sentence.words
    return constraint.requirement.forbids and constraint.kind in _PERVASIVE


_PERVASIVE = ("word", "letter", "punctuation", "emoji", "format")


def _differ(one: str | None, other: str | None) -> bool:
    """Whether both are given, and one does not just say more of the same thing."""
    shorter, longer = sorted(
        (str(text).lower().removeprefix("raw ") for text in (one, other)), key=len
    )
    return bool(one and other) and not f"{longer},".startswith(f"{shorter},")


def _under_different_topics(one: Constraint, other: Constraint) -> bool:
    """Whether their headings differ, and one of them needs its heading to be understood."""
    names_one_part = not one.stated.whole and one.stated.same_as(other.stated)
    leans = (one.leans or other.leans) and not (names_one_part and " " in one.stated.part)
    return leans and _differ(one.topic, other.topic) and not (one.absolute and other.absolute)


def _in_different_places(one: Constraint, other: Constraint) -> bool:
    """Whether each is narrowed, at least one of them to a place that the other does not name."""
    return any(
        placed.place is not None
        and bool(rival.place or rival.condition)
        and not _names(rival, placed.place)
        and not (rival.place and _names(placed, rival.place))
        for placed, rival in ((one, other), (other, one))
    )


def _escapes(narrow: Constraint, rival: Constraint) -> bool:
    """Whether one rule is limited to something, and the other can be met apart from that."""
    if not _is_limited(narrow, rival):
        return False
    is_universal = _allows_none(rival) and not (rival.condition or _is_limited(rival, narrow))
    is_cap = narrow.kind == "count" and narrow.params["max"] and _is_lower(narrow, rival)
    return bool(narrow.requirement.restricts or is_cap or not is_universal)


def _is_limited(narrow: Constraint, rival: Constraint) -> bool:
    # A cap on "priority tags" is none on tags.
    is_sorted = narrow.about and narrow.kind == "count" and narrow.params["max"] is not None
    sort = (narrow.about,) if is_sorted and _is_lower(narrow, rival) else ()
    return not all(_names(rival, str(limit)) for limit in (*narrow.limits, *sort))


def _is_lower(one: Constraint, other: Constraint) -> bool:
    return bool(one.params["max"] < (other.params.get("min") or 0))


def _about_different_fields(one: Constraint, other: Constraint) -> bool:
    """Whether each amount follows a name in code that the other sentence lacks."""
    mine, theirs = (
        set(_CODE.findall(each.sentence.text.partition(each.quote)[0])) for each in (one, other)
    )
    return one.kind in ("length", "count") and bool(mine and theirs) and mine.isdisjoint(theirs)


def _for_different_occasions(one: Constraint, other: Constraint) -> bool:
    """Whether each names its own channel, audience or mode: "on SMS", and "in every email"."""
    mine, theirs = _occasions(one.sentence.masked), _occasions(other.sentence.masked)
    return any(mine[sort].isdisjoint(theirs[sort]) for sort in mine.keys() & theirs.keys())


_OCCASION = Pattern(
    r"(?:^\W*|\b(?=@turns)|\b(?:in|on|for|with|to|of|over|via|by|our|every|each) (?:@word ){0,2}?)"
    r"(?:(?P<channels>@channels)|(?P<audiences>@audiences)|(?P<turns>@turns)|(?P<mode>@word)"
    r"(?= mode\b))"
)


@lru_cache(maxsize=256)
def _occasions(text: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for match in _OCCASION.finditer(text):
        sort = match.lastgroup or ""
        name = match[sort] if sort == "mode" else meaning(sort, match[sort])
        found.setdefault(sort, set()).add(name)
    return found


def _names(constraint: Constraint, phrase: str) -> bool:
    """Whether a constraint's sentence holds all the words of a phrase, in any form."""
    wanted = set(_WORD.findall(phrase)) - words("determiners")
    return set(map(stem, wanted)) <= set(map(stem, constraint.sentence.words))


def _in_different_requests(one: Constraint, other: Constraint, prompt: Prompt) -> bool:
    """A user's later turn replaces what an earlier one asked for."""
    turns = {one.span.message, other.span.message}
    return len(turns) == 2 and all(prompt.messages[turn].role == "user" for turn in turns)


def _in_exclusive_branches(one: Constraint, other: Constraint) -> bool:
    shorter, longer = sorted((one.sentence.branches, other.sentence.branches), key=len)
    return any(
        mine != theirs and (mine.test != theirs.test or mine.test == "otherwise")
        for mine, theirs in zip(shorter, longer, strict=False)
    )


def _conditions_meet(one: Constraint, other: Constraint) -> bool:
    mine, theirs = _meanings(one), _meanings(other)
    # A narrower rule reads as an exception to a wider one, unless the wider allows none.
    return (
        mine == theirs
        or (mine < theirs and (_allows_none(one) or _is_a_step(other)))
        or (theirs < mine and (_allows_none(other) or _is_a_step(one)))
    )


def _is_a_step(constraint: Constraint) -> bool:
    """ "When you hand over the copy" is a point in every task, not an exception."""
    clauses = constraint.condition.clauses if constraint.condition else ()
    is_plain = constraint.kind != "action" and not constraint.sentence.branches
    return is_plain and all(map(_OWN_STEP.match, clauses))


def _allows_none(constraint: Constraint) -> bool:
    # "Always run the tests" is routinely followed by a case in which to skip them.
    if constraint.kind == "action":
        return constraint.absolute and constraint.requirement.forbids
    is_ban = constraint.requirement.forbids and constraint.kind in _PERVASIVE
    return (
        constraint.absolute or is_ban or not constraint.sentence.words.isdisjoint(("only", "just"))
    )


def _meanings(constraint: Constraint) -> set[frozenset[str]]:
    clauses = constraint.condition.clauses if constraint.condition else ()
    masks = ((mask(clause), clause) for clause in clauses)
    return {
        frozenset((*concepts(masked, clause), *_POLARITY.findall(masked))) - _CONNECTIVES
        for masked, clause in masks
    }
