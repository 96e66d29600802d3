"""The other replies that a prompt asks for on some occasion, and how each can be recognised."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from promptvet.constraints.extract.circumstances import is_occasional
from promptvet.constraints.extract.discourse import Discourse
from promptvet.constraints.grammar.literals import has_stand_in, shouted_at, terms_at
from promptvet.constraints.grammar.mentions import verb_class
from promptvet.document import Document
from promptvet.document.parts import Sentence
from promptvet.english import Clause, Matcher, Phrase, is_negated, words

_OMISSION = Matcher("<omission>")
_USUAL = Matcher("@usual_words")
_ADDS = Matcher("also | still | too | as well")
_SOLE = Matcher("<sole_reply>")
_SWAPS = Matcher("instead | swap | replace | switch")
_EVERYONE = Matcher("you | your | we | it | output~ | @plain_reply_nouns~")
_HAPPENS = Matcher("<some_occasion>")
_TRIGGER = Matcher("<trigger>")
_DEMANDS = Matcher("<verbatim_demand>")
_LOOSELY = Matcher("or | <example_opener> | like | similar | along the lines")
_ANSWER = Matcher(
    "( only | just | exactly | simply | with | back | the | this | exact | single | literal"
    " | word | text | phrase | string | token | message | following | , | : )*"
)


class Fallback(Struct, frozen=True):
    # It "dictates" a reply's words, "omits" a part of the usual one or "adds" one, "replaces" it
    # with one of another sort, or "treats" some matter in a reply that may be as usual.
    effect: Literal["dictates", "omits", "adds", "replaces", "treats"]
    sentence: Sentence
    clause: Clause
    # The words that are dictated, or that name what is omitted.
    text: str = ""
    omitted: Phrase | None = None


def find_fallbacks(document: Document, discourse: Discourse) -> Iterator[Fallback]:
    for sentence in document.sentences:
        found: list[Fallback] = []
        for clause in discourse.clauses(sentence):
            on_occasion = is_occasional(clause, discourse.context(sentence))
            for omitted in _omitted(clause, on_occasion=on_occasion):
                yield Fallback("omits", sentence, clause, omitted=omitted)
            if not clause.is_order and _SWAPS.search(clause.phrase) and _HAPPENS.search(sentence):
                yield Fallback("replaces", sentence, clause)
            if clause.mood != "command" or clause.negated:
                continue
            if verb_class(clause) == "adds" or _ADDS.search(clause.phrase):
                found += [Fallback("adds", sentence, clause)] if on_occasion else []
            elif on_occasion:
                found += _other_reply(sentence, clause)
            elif clause.verb in words("interviewing_verbs") and "question" not in sentence.terms:
                found.append(Fallback("treats", sentence, clause))
        # Where it gives the words, the rest of the sentence only describes them.
        yield from [each for each in found if each.text] or found


def marks_of(sentence: Sentence, *, described: bool = False) -> list[str]:
    """What any reply that obeys the sentence holds: quoted words, a tag, a number to call."""
    if len(conditions_of(sentence)) > 1:
        return []
    return [
        demand["mark"].unquoted
        for clause in sentence.clauses
        if clause.is_order or (clause.mood == "statement" and described)
        if not clause.is_hedged and not _LOOSELY.search(clause.phrase)
        for demand in _DEMANDS.finditer(clause.phrase)
        if not is_negated(clause, demand["mark"].start)
        if not has_stand_in(demand["mark"].unquoted)
        if demand["mark"].first.tag != "NUM" or len(demand["mark"].text) > 2
    ]


def conditions_of(sentence: Sentence) -> list[Phrase]:
    found = (each.phrase for clause in sentence.clauses for each in clause.restrictions)
    return list({each.start: each for each in found}.values())


def triggers_in(occasion: Phrase) -> Iterator[Phrase]:
    """The words by which a user calls up an occasion: /explain, NEG, "debrief"."""
    for match in _TRIGGER.finditer(occasion):
        word = match["word"]
        is_shouted = word.text.isupper() and len(word.text) > 1 and not occasion.text.isupper()
        if is_shouted or word.first.word == "/" or word.first.tag in ("QUOTE", "CODE"):
            yield word


def _omitted(clause: Clause, *, on_occasion: bool) -> Iterator[Phrase]:
    """To speak of leaving out "the greeting" shows an exception, even if no occasion is seen."""
    # Where no main clause was found, it is hidden in the condition.
    is_read = clause.mood != "fragment" or not clause.conditions
    is_read = is_read and "once" not in clause.phrase.source.terms
    phrase = clause.phrase if is_read else clause.phrase.source.whole
    # "Complaints get no sign-off" names its occasion in its subject.
    subject = clause.subject
    is_some = bool(subject) and subject.first.word != "no" and not _EVERYONE.search(subject)
    on_occasion = on_occasion or (is_some and "no" not in phrase.cut(end=subject.start).words)
    for match in _OMISSION.finditer(phrase):
        is_kept = match["verb"] and phrase.cut(end=match.start).words[-1:] in (("not",), ("never",))
        is_named = match["verb"] and not {"the", "once", "first"}.isdisjoint(match.words)
        is_kept = is_kept or (clause.mood == "statement" and match.first.word == "rather")
        if not is_kept and (on_occasion or is_named or _USUAL.search(match)):
            yield match["what"]


def _other_reply(sentence: Sentence, clause: Clause) -> Iterator[Fallback]:
    answers = clause.verb in words("answering_verbs")
    replaces = _SWAPS.search(clause.phrase) is not None
    is_declining = clause.verb in words("declining_verbs")
    if (answers or (clause.verb == "use" and not replaces)) and (text := _fixed_answer(clause)):
        yield Fallback("replaces" if text.endswith(":") else "dictates", sentence, clause, text)
    elif (
        _SOLE.search(clause.phrase)
        and clause.verb != "make"
        and (is_declining or verb_class(clause))
    ):
        yield Fallback("replaces", sentence, clause)
    elif replaces or answers or is_declining or verb_class(clause) in ("makes", "treats"):
        yield Fallback("treats", sentence, clause)


def _fixed_answer(clause: Clause) -> str | None:
    whole = clause.phrase.source.whole
    lead = _ANSWER.match(whole, clause.rest.start)
    rest = whole.cut(lead.end if lead else clause.rest.start)
    if rest.words[:1] == ("{",):
        return rest.text[: rest.text.rfind("}") + 1]
    if terms := terms_at(clause, rest.start) or shouted_at(clause, rest.start):
        return (
            terms.texts[0] if len(terms.texts) == 1 and not has_stand_in(terms.texts[0]) else None
        )
    is_cited = lead and ":" in lead.words
    is_short = clause.verb in ("return", "output") and len(rest.trimmed()) <= 2
    own = clause.rest.cut(rest.start).trimmed()
    if len(own) == 1 and own.text.istitle():
        return own.text
    return rest.text if is_cited or is_short else None
