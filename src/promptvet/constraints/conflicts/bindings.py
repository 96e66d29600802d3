"""What a constraint binds, where and when; and whether two are shown to bind the same."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal

from promptvet.constraints.conflicts.things import (
    LOOSE_KINDS,
    narrowing_words,
    other_words,
    thing_of,
)
from promptvet.constraints.content_words import content_words
from promptvet.constraints.extract.discourse import Discourse
from promptvet.constraints.model import Constraint
from promptvet.document import Document
from promptvet.document.parts import Sentence
from promptvet.english import Matcher, Reading

# A conflict on weak evidence is reported as medium.
Evidence = Literal["firm", "weak"]

_EVERY_REPLY = Matcher(
    "( each | every | all | any ) ( single | of )? your? ( reply~ | response~ | answer~ | message~"
    " | output~ | turn~ ) | ( whole | entire ) ( reply | response | answer | output )"
)
_SOLE = Matcher(f"{_EVERY_REPLY.pattern} | only | exclusively | nothing ( else | but )")
_PRIORITY = Matcher("@priority_words~")
_THE_REST = Matcher(
    "elsewhere | ( anywhere | everywhere | everything | anyone | everyone ) else"
    " | <!( no | without | any ) exception !( NOUN | PREP&!to )"
)
_TAKES_BACK = Matcher(
    "PUNCT* ( the? ( only | one )? exception~ | except | unless | but | however )"
)
_CONTRAST = Matcher("not | no | never | unless | otherwise | off")
# How many sentences apart two rules still stand together.
_NEAR = 8
_ALL_THROUGH = ("lower", "upper", "plain_text", "prose")
_UNDERSTOOD = ("general", "ban", "condition")
# A ban or cap on one of these is one in each part of the reply.
_PERVASIVE = ("word", "letter", "punctuation", "emoji", "format", "case", "language", "count")


@dataclass(slots=True, eq=False)
class Binding:
    constraint: Constraint
    # The words of its scope, and those left over. There are none for the whole reply.
    thing: frozenset[str]
    # The headings and lead-ins over it that are not understood.
    place: tuple[Hashable, ...]
    # Its conditions and template branches.
    occasion: frozenset[Hashable]
    # The other nouns of its clause. Rules that each have their own are about different things.
    mentions: frozenset[str]
    is_order: bool
    # It says "always", "never" or "every reply".
    universal: bool
    # The number of its turn, if that is a user's: a later request replaces an earlier one.
    request: int | None

    @property
    def is_certain(self) -> bool:
        """Whether it is, but for the other rules that it is compared with."""
        return all(doubt.inferred for doubt in self.constraint.doubts)

    @property
    def setting(self) -> Hashable:
        return self.thing, self.place, self.occasion

    @property
    def pervades(self) -> bool:
        """Whether it also binds each part, and each narrower sort, of its thing."""
        constraint = self.constraint
        if constraint.kind == "count":
            return constraint.requirement.restricts and self.is_certain and not self.thing
        if constraint.kind in _PERVASIVE and not self.thing:
            style = constraint.params.get(constraint.kind)
            is_of_text = constraint.kind == "language" or style in _ALL_THROUGH
            return constraint.requirement.forbids or (is_of_text and self.universal)
        return constraint.requirement.forbids and constraint.kind in ("action", "tone", "notation")

    @property
    def allows_no_exception(self) -> bool:
        """Otherwise a rule under a further condition reads as an exception to it."""
        constraint = self.constraint
        if constraint.kind == "action":
            # "Always run the tests" is routinely followed by a case in which to skip them.
            return self.universal and constraint.requirement.forbids
        return self.universal or (self.pervades and constraint.kind in _PERVASIVE)


def bind_together(one: Binding, other: Binding) -> Evidence | None:
    """The evidence that both bind the same thing at the same time, if there is any."""
    first, second = one.constraint.sentence, other.constraint.sentence
    is_certain = one.is_certain and other.is_certain
    if _are_apart(one, other) or (first is second and not is_certain):
        return None
    is_near = abs(first.index - second.index) <= _NEAR and first.lead_in is second.lead_in
    are_orders = one.is_order and other.is_order
    # Rules that name no part need two of three signs that they are about the reply.
    if one.setting == other.setting and (one.thing or is_near + are_orders + (not one.place) > 1):
        return "firm"
    found: Evidence | None = None
    for wide, narrow in ((one, other), (other, one)):
        is_same = wide.thing == narrow.thing
        covers = is_same or (wide.pervades and wide.thing < narrow.thing)
        lasts = wide.allows_no_exception and wide.occasion < narrow.occasion
        if not covers or not (lasts or wide.occasion == narrow.occasion):
            continue
        is_plain = all(doubt.about != "role" for doubt in wide.constraint.doubts)
        is_sweeping = wide.allows_no_exception and are_orders and is_plain
        reaches = wide.place == narrow.place[: len(wide.place)]
        if reaches and (is_certain or (is_sweeping and (is_same or is_near))):
            return "firm"
        # Far off, a part may be an exception; and under its own heading, "always" may stay there.
        if is_sweeping and (reaches or (wide.universal and is_same and not lasts)):
            found = "weak"
    return found


def _are_apart(one: Binding, other: Binding) -> bool:
    if None not in (one.request, other.request) and one.request != other.request:
        return True
    is_nested = one.mentions <= other.mentions or other.mentions <= one.mentions
    return not (is_nested or one.pervades or other.pervades)


def bindings_of(
    constraints: Iterable[Constraint], document: Document, discourse: Discourse
) -> list[Binding]:
    """Those of the constraints that are rules, with no exception or stated priority."""
    stated: dict[Sentence, list[Constraint]] = defaultdict(list)
    for constraint in constraints:
        stated[constraint.sentence].append(constraint)
    bindings = (
        _binding(each, [c for c in group if c.kind not in LOOSE_KINDS], document, discourse)
        for sentence, group in stated.items()
        if discourse.role(sentence) in ("order", "note", "description")
        and not _has_exception(sentence, document)
        for each in group
        if _is_firm(each, group)
    )
    return sorted(bindings, key=lambda each: each.constraint.span)


def _has_exception(sentence: Sentence, document: Document) -> bool:
    """Whether it or the next words make one, or say which rule wins."""
    near = document.sentences[sentence.index : sentence.index + 3]
    is_taken_back = _THE_REST.search(sentence) or any(map(_TAKES_BACK.match, near[1:2]))
    return bool(is_taken_back) or any(map(_PRIORITY.search, near))


def _is_firm(constraint: Constraint, group: list[Constraint]) -> bool:
    phrase, sentence = constraint.phrase, constraint.sentence
    before = sentence.whole.cut(end=phrase.start).words
    asked = (each for each in group if (each.kind, each.polarity) == ("language", "require"))
    return not (
        any(doubt.about == "exception" and not doubt.inferred for doubt in constraint.doubts)
        or any(each.kind == "unless" for clause in sentence.clauses for each in clause.conditions)
        # In "no capitals in links", the links are where the ban holds.
        or (constraint.requirement.forbids and _is_a_place(constraint, group))
        # Two slots that are filled in order look alike, and hold different values.
        or "SLOT" in phrase.words
        # In "it is basic: no bold" and "no data, no chart", "no" says how things are.
        or (
            constraint.requirement.forbids
            and phrase.first.word == "no"
            and not all(each.is_order for each in sentence.clauses)
        )
        # "Hindi or Tamil" asks for neither alone, and "the text (bullets)" only says which text.
        or (constraint.kind == "language" and len(list(asked)) > 1)
        or (constraint.kind == "format" and before[-1:] == ("(",))
    )


def _is_a_place(constraint: Constraint, group: list[Constraint]) -> bool:
    start = constraint.phrase.start
    is_placed = constraint.sentence.whole.cut(start - 1, start).words in (
        ("in",),
        ("on",),
        ("for",),
    )
    return is_placed and any(each.phrase.end < start for each in group)


def _binding(
    constraint: Constraint, typed: list[Constraint], document: Document, discourse: Discourse
) -> Binding:
    """`typed` has the typed constraints of its sentence."""
    sentence, thing, mentions = constraint.sentence, thing_of(constraint), frozenset[str]()
    clause = sentence.clause_at(constraint.phrase.end - 1)
    if clause and constraint in typed:
        mentions = other_words(clause, [each.phrase for each in typed])
        if constraint.requirement.forbids or (clause.bans and constraint.kind == "case"):
            banned = (each for each in typed if not _is_a_place(each, typed))
            named = [each.phrase for each in banned if each.kind not in ("length", "count")]
            thing |= narrowing_words(constraint, clause, [*named, constraint.phrase])
        elif constraint.kind == "case" and any(d.about == "part" for d in constraint.doubts):
            thing = thing or content_words(clause.object)
    conditions = constraint.condition.clauses if constraint.condition else ()
    conditions = tuple(each for each in conditions if not each.lower().startswith("wherever"))
    sweeps = _SOLE if constraint.kind in ("format", "language", "case") else _EVERY_REPLY
    is_request = document.prompt.messages[sentence.message].role == "user"
    return Binding(
        constraint,
        thing,
        _place(sentence, document, discourse),
        occasion=frozenset((*map(_occasion, conditions), *sentence.branches)),
        mentions=frozenset(word for word in mentions - thing if " in " not in word),
        is_order=discourse.role(sentence) == "order" or all(d.inferred for d in constraint.doubts),
        universal=constraint.absolute or bool(clause and sweeps.search(clause.phrase)),
        request=sentence.message if is_request else None,
    )


def _place(sentence: Sentence, document: Document, discourse: Discourse) -> tuple[Hashable, ...]:
    unknown = (g for g in discourse.context(sentence).governors if g.effect not in _UNDERSTOOD)
    place = tuple(each.text if each.form == "label" else each.source for each in unknown)
    block = sentence.block
    marker = document.text(block.message, block.start, block.content_start)
    # Under such a heading, a numbered item may be a step.
    return (*place, block) if place and marker.strip()[:1].isdigit() else place


def _occasion(condition: str) -> frozenset[str]:
    whole = Reading(condition).whole
    return content_words(whole) | {match.text.lower() for match in _CONTRAST.finditer(whole)}
