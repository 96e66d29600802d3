"""Whether a sentence is shown to be a plain rule: one that says how to work, on no condition.

The burden of proof is on the sentence: one that is not recognised is taken to depend on its place,
and to govern its neighbours.
"""

from functools import lru_cache

from promptvet.constraints import Spec
from promptvet.constraints.model import Constraint
from promptvet.document.parts import Sentence
from promptvet.english import Clause, Matcher, Phrase, words
from promptvet.guards.ties import is_untied

_THE_REPLY = Matcher("<whole_reply> | responses | answers | replies")
_JUST_THE_REPLY = Matcher("( <whole_reply> | @whole_reply_nouns~ | it | only )+")
_SETTING = Matcher(
    "( in | inside | within | with | to | toward | towards | on | at | among | around )"
    " !( most | least | NUM | LITERAL | <whole_reply> | the ( point | end ) )"
)


def typed_in(spec: Spec, sentence: Sentence) -> list[Constraint]:
    """Its constraints of a kind that code can check, be they certain or not."""
    return _typed_by_sentence(spec).get(sentence, [])


def stated_in(spec: Spec, sentence: Sentence) -> list[Constraint]:
    return _stated_by_sentence(spec).get(sentence, [])


def is_understood(spec: Spec, sentence: Sentence) -> bool:
    """Whether it states only certain constraints, or else is an open-ended order."""
    if typed := typed_in(spec, sentence):
        return all(each.certain for each in typed)
    return spec.discourse.role(sentence) == "order"


def is_ban(sentence: Sentence) -> bool:
    return bool(sentence.clauses) and sentence.clauses[0].bans


def is_bare_order(spec: Spec, sentence: Sentence) -> bool:
    """Whether it is an order, of any kind, that is tied to no case and to no other sentence."""
    return is_untied(sentence) and bool(spec.discourse.orders(sentence))


def is_plain_rule(spec: Spec, sentence: Sentence) -> bool:
    """A pronoun in it, and what governs an open-ended one, are left to the caller."""
    if not (is_untied(sentence) and is_understood(spec, sentence)):
        return False
    return all(_says_how(spec, sentence, clause) for clause in spec.discourse.clauses(sentence))


def brings_part(spec: Spec, sentence: Sentence) -> bool:
    """Whether it may ask for a part, as "Include a quiz" does. Examples and words are none."""
    asks = (clause for clause in sentence.clauses if clause.is_order and not clause.negated)
    if "example" in sentence.terms or all(c.verb not in words("part_verbs") for c in asks):
        return False
    typed = typed_in(spec, sentence)
    return not typed or any(c.family != "lexical" and c.kind != "heading_level" for c in typed)


def names_the_whole(sentence: Sentence) -> bool:
    return _THE_REPLY.search(sentence) is not None


def is_the_reply(phrase: Phrase) -> bool:
    return _JUST_THE_REPLY.fullmatch(phrase) is not None


def is_narrowed(spec: Spec, sentence: Sentence) -> bool:
    """Whether it may be for one occasion, as "Use lists in guides", and so be an exception."""
    if is_ban(sentence):
        return False
    stated = [each.phrase for each in typed_in(spec, sentence)]
    # Right after the verb, the phrase only completes it: "Focus on safety".
    return any(
        (before := clause.rest.cut(end=setting.start)) and not is_the_reply(before)
        for clause in sentence.clauses
        for setting in _SETTING.finditer(clause.rest)
        if not any(setting.end in phrase for phrase in stated)
    )


def is_self_contained(spec: Spec, sentence: Sentence) -> bool:
    """Whether it is a ban or an understood rule of form or tone, and so brings in no new thing."""
    if not is_plain_rule(spec, sentence):
        return False
    if is_ban(sentence):
        return True
    stated = stated_in(spec, sentence)
    known = bool(stated) and all(c.requirement.checkable or c.family == "stylistic" for c in stated)
    return known and not (brings_part(spec, sentence) or is_narrowed(spec, sentence))


def _says_how(spec: Spec, sentence: Sentence, clause: Clause) -> bool:
    typed = [each for each in typed_in(spec, sentence) if each.phrase.end - 1 in clause.phrase]
    if not clause.is_order:
        return clause.mood == "fragment" and bool(typed)
    if clause.subject and clause.subject.words != ("you",):
        is_style = any(each.family == "stylistic" for each in stated_in(spec, sentence))
        return bool(typed) or is_style or clause.bans or is_the_reply(clause.subject)
    if clause.bans or clause.verb in words("manner_verbs"):
        return True
    if clause.verb in words("replying_verbs"):
        is_form = any(
            each.kind != "count" and clause.object.end - 1 in each.phrase for each in typed
        )
        return is_form or not clause.object or is_the_reply(clause.object)
    return clause.verb in words("part_verbs") and clause.rest.lemmas[-1:] == ("example",)


@lru_cache(maxsize=4)
def _typed_by_sentence(spec: Spec) -> dict[Sentence, list[Constraint]]:
    return _by_sentence([each for each in spec.typed if each.requirement.checkable])


@lru_cache(maxsize=4)
def _stated_by_sentence(spec: Spec) -> dict[Sentence, list[Constraint]]:
    return _by_sentence(spec.constraints)


def _by_sentence(constraints: list[Constraint]) -> dict[Sentence, list[Constraint]]:
    found: dict[Sentence, list[Constraint]] = {}
    for constraint in constraints:
        found.setdefault(constraint.sentence, []).append(constraint)
    return found
