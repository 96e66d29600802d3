"""The thing that a constraint binds, as a set of words. There are none for the whole reply."""

from dataclasses import replace

from promptvet.constraints.content_words import content_words, words_around
from promptvet.constraints.model import REPLY, Constraint, Scope
from promptvet.english import Clause, Matcher, Phrase, Reading, words

# These are read from the words of a clause alone, with no grammar of their own.
LOOSE_KINDS = ("action", "tone", "notation", "bookend")
_NEXT_IN_LIST = Matcher("PUNCT | CONJ | such as | like | even | including | of any")
_PLACES = Matcher("in | into | inside | as")


def scope_words(scope: Scope) -> frozenset[str]:
    if scope.whole or scope.part in ("session", "conversation"):
        return frozenset()
    named = content_words(Reading(f"the {scope.part} {scope.name or ''}").whole) or {scope.part}
    position = {f"number {scope.which}"} if isinstance(scope.which, int) else set()
    return frozenset({*named, *position, *(scope_words(scope.within) if scope.within else ())})


def thing_of(constraint: Constraint) -> frozenset[str]:
    if constraint.kind == "case" and constraint.scope == Scope("word", "each"):
        constraint = replace(constraint, scope=REPLY)
    if constraint.kind in LOOSE_KINDS:
        return constraint.leftover
    whole = constraint.sentence.whole
    left = (whole.cut(at, at + 1) for at, t in enumerate(whole) if t.lemma in constraint.leftover)
    return scope_words(constraint.scope) | content_words(*left)


def other_words(clause: Clause, stated: list[Phrase]) -> frozenset[str]:
    """The content words of a clause, but for its verb and the constraints that it states."""
    verb = clause.phrase.cut(clause.verb_at or 0, clause.rest.start)
    return words_around(clause, verb, clause.label, *stated)


def narrowing_words(ban: Constraint, clause: Clause, stated: list[Phrase]) -> frozenset[str]:
    """What makes a ban less than one on the thing: a table "of contents", to "invent" links."""
    banned = ban.phrase
    joints = list(_NEXT_IN_LIST.finditer(clause.phrase)) if clause.negated else []
    start = max((each.start for each in joints if each.end <= banned.start), default=0)
    end = min((each.end for each in joints if each.start >= banned.end), default=clause.phrase.end)
    listed = content_words(clause.phrase.cut(end=start), clause.phrase.cut(end))
    found = other_words(clause, stated) - listed
    if _PLACES.match(clause.rest.cut(clause.object.end, banned.end)) and not clause.passive:
        found |= content_words(clause.object)
    if ban.kind not in ("word", "starts_with", "ends_with") and banned.end - 1 != clause.verb_at:
        found |= {clause.verb} - {""}
    return found - words("writing_verbs") - words("light_verbs") - words("plain_banning_verbs")
