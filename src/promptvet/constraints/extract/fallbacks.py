"""The other replies that a prompt asks for on some occasion: a refusal, or a fixed answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from promptvet.constraints.extract.context import Context
from promptvet.constraints.extract.discourse import Discourse, covers_every_reply
from promptvet.constraints.grammar.literals import has_stand_in, shouted_at, terms_at
from promptvet.constraints.grammar.mentions import verb_class
from promptvet.constraints.kinds.choice import plain_words
from promptvet.constraints.model import Constraint
from promptvet.constraints.replies import Passage
from promptvet.document import Document
from promptvet.english import Clause, Matcher, Reading, words

_OCCASION = Matcher("@subordinators.if | @subordinators.unless | otherwise | where | ^ for")
_SWAPS = Matcher("instead | in place of | @reply_verbs.removes | swap | replace")
_EVERY_TIME = Matcher(
    "before | after | from | given | based | using | for ( this | the following )"
)
_ADDS = Matcher("also | still | too | as well")
_REPLACES = Matcher("only | just | nothing | no | empty | refuse | decline")
_FOR_SOME = Matcher("( for | on | to ) ( ADJ | NOUN | PARTICIPLE ){1,3} @request_nouns~")
_ANSWER = Matcher(
    "( only | just | exactly | simply | with | back | the | this | exact | single | literal"
    " | word | text | phrase"
    " | string | token | message | following | , | : )*"
)


@dataclass(frozen=True, slots=True)
class Fallback:
    clause: Clause
    # Its words, if the prompt gives them.
    text: str | None = None

    def excuses(self, constraint: Constraint, reply: Passage, *, is_usual: bool) -> bool:
        """Whether a reply that breaks the constraint may be this one.

        `is_usual` says that it has something else that the usual reply is to have.
        """
        clause, requirement = self.clause, constraint.requirement
        is_beside = clause.phrase.source is constraint.sentence
        if is_beside and (constraint.condition or constraint.phrase.end - 1 in clause.phrase):
            return False
        if self.text is not None and not self.text.endswith(":"):
            said, fixed = plain_words(reply.unfenced), plain_words(self.text)
            is_quoted = len(fixed.split()) > 2 and f" {fixed} " in f" {said} "
            return said == fixed or (is_quoted and requirement.is_left_out(reply))
        named = {token.lemma for token in clause.rest if token.tag == "NOUN"}
        is_aimed = clause.negated and not named.isdisjoint(constraint.sentence.terms)
        replaces = not clause.negated and clause.verb != "make" and _REPLACES.search(clause.phrase)
        if replaces and requirement.kind == "section":
            return not requirement.forbids
        if is_aimed or replaces or _SWAPS.search(clause.phrase):
            return requirement.is_left_out(reply)
        # Whatever a reply has to say, it can still be signed as usual.
        is_firm = requirement.family == "lexical" and not clause.negated
        is_firm = is_firm or any(map(covers_every_reply, constraint.sentence.clauses))
        is_other = (
            clause.verb == "ask" and "?" not in reply.text and "please" not in reply.text.lower()
        )
        return not (is_firm or is_usual or is_other) and requirement.is_left_out(reply)


def find_fallbacks(document: Document, discourse: Discourse) -> Iterator[Fallback]:
    for sentence in document.sentences:
        found: list[Fallback] = []
        for clause in discourse.clauses(sentence):
            if clause.mood != "command" or _ADDS.search(clause.phrase):
                continue
            if is_occasional(clause, discourse.context(sentence)):
                found += _fallback(clause)
            elif clause.verb in words("interviewing_verbs") and not clause.negated:
                found += () if "question" in clause.phrase.lemmas else (Fallback(clause),)
        # Where it gives the words, the rest of the sentence only describes them.
        yield from [each for each in found if each.text] or found


def is_occasional(clause: Clause, context: Context) -> bool:
    """Whether it may hold for only some replies."""
    # What follows a question mostly says how to answer it.
    governors = (
        each
        for each in context.narrowing
        if not (each.text.endswith("?") or _EVERY_TIME.match(each.reading))
    )
    is_cased = any(each.effect != "ban" for each in governors) or follows_a_case(clause)
    is_conditional = any(
        each.kind != "unless" and not _EVERY_TIME.match(each.phrase) for each in clause.restrictions
    )
    is_purposed = bool(clause.reason) and clause.reason.start < clause.phrase.start
    return is_cased or is_conditional or is_purposed or _FOR_SOME.search(clause.rest) is not None


def follows_a_case(clause: Clause) -> bool:
    """ "Guests are another matter: answer in one line." """
    source = clause.phrase.source
    clauses = source.clauses if isinstance(source, Reading) else []
    earlier = [each for each in clauses if each.phrase.start <= clause.phrase.start]
    return any(b.joint == ":" and a.mood != "command" for a, b in pairwise(earlier))


def is_dictated(reply: Passage, document: Document) -> bool:
    """Whether the reply is, letter for letter, words that a sentence gives for some occasion."""
    said = reply.unfenced.strip("\"'. ")
    return len(said) > 1 and any(
        said in each.text
        and _OCCASION.search(each)
        and f" {plain_words(said)} " in f" {plain_words(each.text)} "
        for each in document.sentences
    )


def _fallback(clause: Clause) -> Iterator[Fallback]:
    answers = clause.verb in words("answering_verbs")
    if clause.negated:
        # "Give no choices", "skip the recipe".
        is_omitted = verb_class(clause) == "makes" or clause.verb_at is None
        if is_omitted and not (clause.is_absolute or clause.passive):
            yield Fallback(clause)
    elif (answers or (clause.verb == "use" and not _SWAPS.search(clause.phrase))) and (
        text := _fixed_answer(clause)
    ):
        yield Fallback(clause, text)
    elif (
        answers
        or clause.verb in words("declining_verbs")
        or verb_class(clause) == "makes"
        or _SWAPS.search(clause.phrase)
    ):
        yield Fallback(clause)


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
    return rest.text if is_cited or is_short else None
