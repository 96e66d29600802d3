"""What a constraint binds, where and when; and whether two are shown to bind the same."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal

from promptvet.constraints.content_words import content_words, words_around
from promptvet.constraints.extract.discourse import Discourse
from promptvet.constraints.model import Constraint, Scope
from promptvet.document import Document
from promptvet.document.parts import Sentence
from promptvet.english import Clause, Matcher, Phrase, Reading, table, words

Evidence = Literal["firm", "weak"]

_EVERY_REPLY = Matcher(
    "( each | every | all | any ) ( single | of )? your? ( reply~ | response~ | answer~ | message~"
    " | output~ | turn~ ) | ( whole | entire ) ( reply | response | answer | output )"
)
_SOLE = Matcher(f"{_EVERY_REPLY.pattern} | only | exclusively | nothing ( else | but )")
_NEXT_IN_LIST = Matcher("PUNCT | CONJ | such as | like | even | including | of any")
_PRIORITY = Matcher("@priority_words~")
_THE_REST = Matcher("elsewhere | ( anywhere | everywhere | everything | anyone | everyone ) else")
_TAKES_BACK = Matcher(
    "PUNCT* ( the? ( only | one )? exception~ | except | unless | but | however )"
)
_CONTRAST = Matcher("not | no | never | unless | otherwise | off")
LOOSE_KINDS = ("action", "tone", "notation", "bookend")
_NEAR = 8
_UNDERSTOOD = ("general", "ban", "condition")
# A ban on one of these is a ban in each part of the reply.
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
            is_of_text = constraint.kind in ("case", "language")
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
    if one.setting == other.setting:
        # Rules that name no part need two of three signs that they are about the reply.
        is_near = abs(first.index - second.index) <= _NEAR and first.lead_in is second.lead_in
        signs = (is_near, not one.place, one.is_order and other.is_order)
        if one.thing or sum(signs) > 1:
            return "firm"
    found: Evidence | None = None
    for wide, narrow in ((one, other), (other, one)):
        covers = wide.thing == narrow.thing or (wide.pervades and wide.thing < narrow.thing)
        lasts = wide.allows_no_exception and wide.occasion < narrow.occasion
        if not covers or not (lasts or wide.occasion == narrow.occasion):
            continue
        is_sweeping = wide.allows_no_exception and wide.is_order and narrow.is_order
        if wide.place == narrow.place[: len(wide.place)] and (is_certain or is_sweeping):
            return "firm"
        # Under a heading of its own, "always" may mean only there.
        if is_sweeping and wide.universal and (wide.thing, lasts) == (narrow.thing, False):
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
    rules = [each for each in constraints if _is_firm(each, discourse)]
    rules = sorted(
        (c for c in rules if not _is_settled(c.sentence, document)), key=lambda c: c.span
    )
    # "In Hindi or Tamil" asks for neither alone.
    languages = Counter(
        c.sentence for c in rules if (c.kind, c.polarity) == ("language", "require")
    )
    rules = [each for each in rules if each.kind != "language" or languages[each.sentence] < 2]
    stated: dict[Sentence, list[Phrase]] = defaultdict(list)
    for each in rules:
        stated[each.sentence] += [] if each.kind in LOOSE_KINDS else [each.phrase]
    return [_binding(each, stated[each.sentence], document, discourse) for each in rules]


def scope_words(scope: Scope) -> frozenset[str]:
    if scope.whole:
        return frozenset()
    named = content_words(Reading(f"the {scope.part} {scope.name or ''}").whole) or {scope.part}
    position = {f"number {scope.which}"} if isinstance(scope.which, int) else set()
    return frozenset({*named, *position, *(scope_words(scope.within) if scope.within else ())})


def _is_firm(constraint: Constraint, discourse: Discourse) -> bool:
    # Two slots that are filled in order look alike, and hold different values.
    is_slot = "SLOT" in constraint.sentence.terms and "SLOT" in constraint.phrase.words
    # In "it is basic: no bold" and "no data, no chart", "no" says how things are.
    clauses = constraint.sentence.clauses
    describes = constraint.phrase.first.word == "no" and not all(c.is_order for c in clauses)
    return (
        not (is_slot or describes or _THE_REST.search(constraint.sentence))
        and all(doubt.inferred or doubt.about != "exception" for doubt in constraint.doubts)
        and discourse.role(constraint.sentence) in ("order", "note", "description")
    )


def _is_settled(sentence: Sentence, document: Document) -> bool:
    """Whether the next words make an exception to it, or say which rule wins."""
    near = document.sentences[sentence.index : sentence.index + 3]
    return any(map(_PRIORITY.search, near)) or any(map(_TAKES_BACK.match, near[1:2]))


def _binding(
    constraint: Constraint, stated: list[Phrase], document: Document, discourse: Discourse
) -> Binding:
    """`stated` has the words of each typed constraint in its sentence."""
    sentence, synonyms = constraint.sentence, table("synonyms")
    clause = sentence.clause_at(constraint.phrase.end - 1)
    thing = {synonyms.get(word, word) for word in constraint.leftover} - words("idle_words")
    thing |= scope_words(constraint.scope)
    mentions: frozenset[str] = frozenset()
    if clause and constraint.kind not in LOOSE_KINDS:
        verb = clause.phrase.cut(clause.verb_at or 0, clause.rest.start)
        mentions = words_around(clause, verb, *stated)
        if constraint.requirement.forbids:
            thing |= (mentions - _beside(clause, constraint.phrase)) | _done_with(
                clause, constraint
            )
            thing -= words("writing_verbs") | words("light_verbs")
        elif constraint.kind == "case" and not thing and not constraint.certain:
            thing |= (
                content_words(clause.object)
                if any(d.about == "part" for d in constraint.doubts)
                else set()
            )
    governors = discourse.context(sentence).governors
    place: list[Hashable] = [
        g.text if g.form == "label" else g.source for g in governors if g.effect not in _UNDERSTOOD
    ]
    block = sentence.block
    if (
        place
        and document.text(block.message, block.start, block.content_start).strip()[:1].isdigit()
    ):
        # Under such a heading, a numbered item may be a step.
        place.append(block)
    conditions = constraint.condition.clauses if constraint.condition else ()
    sweeps = _SOLE if constraint.kind in ("format", "language", "case") else _EVERY_REPLY
    return Binding(
        constraint,
        thing=frozenset(thing),
        place=tuple(place),
        occasion=frozenset((*map(_occasion, conditions), *sentence.branches)),
        mentions=mentions - thing,
        is_order=discourse.role(sentence) == "order",
        universal=constraint.absolute or bool(clause and sweeps.search(clause.phrase)),
        request=sentence.message
        if document.prompt.messages[sentence.message].role == "user"
        else None,
    )


def _done_with(clause: Clause, ban: Constraint) -> frozenset[str]:
    """A ban on doing something with a thing is none on the thing: do not "invent" links."""
    is_plain = (
        clause.verb in words("plain_banning_verbs")
        or ban.family == "lexical"
        and ban.kind == "word"
    )
    is_plain = (
        is_plain or ban.kind in ("starts_with", "ends_with") or ban.phrase.end - 1 == clause.verb_at
    )
    link = clause.rest.cut(clause.object.end, ban.phrase.end)
    is_elsewhere = link and link.first.word in ("in", "into", "inside", "as") and not clause.passive
    return content_words(clause.object if is_elsewhere else link.cut(end=0)) | (
        set() if is_plain else {clause.verb}
    )


def _beside(clause: Clause, banned: Phrase) -> frozenset[str]:
    """The other things in a list of bans. Any further word narrows a ban: a table "of contents"."""
    joints = list(_NEXT_IN_LIST.finditer(clause.phrase)) if clause.negated else []
    start = max((each.start for each in joints if each.end <= banned.start), default=0)
    end = min((each.end for each in joints if each.start >= banned.end), default=clause.phrase.end)
    return content_words(clause.label, clause.phrase.cut(end=start), clause.phrase.cut(end))


def _occasion(condition: str) -> frozenset[str]:
    whole = Reading(condition).whole
    return content_words(whole) | {match.text.lower() for match in _CONTRAST.finditer(whole)}
