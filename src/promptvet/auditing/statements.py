"""Where a prompt says who the model is, and what it is to do."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from promptvet.auditing.cues import names_part
from promptvet.constraints.extract.discourse import Discourse
from promptvet.document.parts import Sentence
from promptvet.english import Matcher, Phrase, Token, is_negated, words

# A task that nothing announces is looked for among this many opening sentences.
OPENING_SENTENCES = 8

_PERSONA = Matcher("<persona_opening>")
# After "you are", only these or a capital show a role, and not a state: "you are ready".
_NAMES_ROLE = Matcher(
    "a | an | the | my | our | SLOT | LITERAL | expert | senior | in WORD{1,5} mode"
    " | _ , ( a | an | the )"
)
_ANNOUNCED = Matcher("<task_opening>")
_GOOD_AT = Matcher("you are WORD{1,4}? ( at | in ) !!GERUND")


class Statement(NamedTuple):
    sentence: Sentence
    # From the role's name, or the task's verb, to the end of the sentence.
    phrase: Phrase


def find_personas(discourse: Discourse, sentences: Iterable[Sentence]) -> Iterator[Statement]:
    for sentence in sentences:
        for match in _PERSONA.finditer(sentence):
            role = sentence.whole.cut(match.end)
            is_name = role.text[:1].isupper() and not sentence.text.isupper()
            is_cast = is_name or not match["copula"] or _NAMES_ROLE.match(role)
            if is_cast and _is_affirmed(discourse, sentence, match.end - 1):
                yield Statement(sentence, role)
                break


def find_task(discourse: Discourse, sentences: Sequence[Sentence]) -> Statement | None:
    """A task that is announced as one; else the first order or description of work."""
    for sentence in sentences[: 3 * OPENING_SENTENCES]:
        if (match := _ANNOUNCED.search(sentence)) and _is_affirmed(
            discourse, sentence, match.start
        ):
            return Statement(sentence, sentence.whole.cut(match.end))
    for sentence in sentences[:OPENING_SENTENCES]:
        for at in _orders(discourse, sentence):
            if is_work(sentence.tokens[at]):
                return Statement(sentence, sentence.whole.cut(at))
    return None


def is_work(token: Token) -> bool:
    """Whether it can be a verb that names a piece of work: "reviews", but not "be" or "keep"."""
    return bool(token.verb) and token.verb not in words("task_words.light_verbs")


def _is_affirmed(discourse: Discourse, sentence: Sentence, at: int) -> bool:
    if discourse.role(sentence) not in ("order", "note", "description", "input"):
        return False
    return not any(at in c.phrase and is_negated(c, at) for c in discourse.clauses(sentence))


def _orders(discourse: Discourse, sentence: Sentence) -> Iterator[int]:
    """The verbs of what the model is to do in every case. Of lists, only that of tasks counts."""
    if sentence.block.kind == "item":
        governors = discourse.context(sentence).governors
        if not (governors and names_part("task", governors[-1].reading)):
            return
    if good_at := _GOOD_AT.match(sentence):
        yield good_at.end
    # In "Guidance to find bugs, catch slips and save time", the later verbs are no orders.
    if any(clause.mood == "fragment" for clause in discourse.clauses(sentence)[:1]):
        return
    for clause in discourse.orders(sentence):
        in_case = any(each.fronted and each.kind != "setting" for each in clause.restrictions)
        is_plain = not (clause.negated or clause.passive or clause.is_hedged or in_case)
        if is_plain and clause.subject.words in ((), ("you",)) and clause.verb_at is not None:
            yield clause.verb_at
