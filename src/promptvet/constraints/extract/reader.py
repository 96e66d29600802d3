"""Reading typed constraints: each kind finds its mentions, and one account judges them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from types import ModuleType

from promptvet.constraints.extract.accounting import EXAMPLE
from promptvet.constraints.extract.certainty import ClauseReading, as_clause
from promptvet.constraints.extract.discourse import Discourse
from promptvet.constraints.extract.exceptions import Exceptions
from promptvet.constraints.extract.parts import noun_phrase_at
from promptvet.constraints.extract.tasks import Tasks
from promptvet.constraints.grammar.mentions import Mention, verb_class
from promptvet.constraints.kinds import (
    case,
    choice,
    count,
    edges,
    formats,
    framing,
    language,
    length,
    marks,
    repetition,
    sections,
    wording,
)
from promptvet.constraints.model import Condition, Constraint
from promptvet.document import Document
from promptvet.document.parts import Sentence
from promptvet.english import Clause, Matcher, Phrase, negator, words

# Of two mentions that claim the same token, the earlier kind's is kept.
_KINDS = (
    repetition,
    framing,
    choice,
    edges,
    sections,
    length,
    count,
    case,
    language,
    formats,
    marks,
    wording,
)
# A clause with more is a list of something else. The limit also keeps the time linear.
_MOST_MENTIONS = 30
_LONGEST_CLAUSE = 400
_IS_NOT_RULE = Matcher(
    "was | were | had | did | may | might | can | could | would | often | usually | attached"
    " | below | above"
)


class Reader:
    """Sentences are parsed only if their words cue a kind."""

    def __init__(self, document: Document, discourse: Discourse) -> None:
        self._document = document
        self._discourse = discourse
        self._tasks = Tasks(document, discourse)
        self._exceptions = Exceptions(document, discourse)

    @cached_property
    def constraints(self) -> list[Constraint]:
        readings = [each for sentence in self._document.sentences for each in self._read(sentence)]
        for constraint, doubt in list(self._exceptions.doubts(readings)):
            constraint.doubts += (doubt,)
        return [each for each, clause in readings if clause.modality != "may"]

    def _read(self, sentence: Sentence) -> Iterator[tuple[Constraint, Clause]]:
        if sentence.terms.isdisjoint(_cue_words()) or not (kinds := _cued(sentence)):
            return
        # A sentence's context costs more than its clauses. Only a bare phrase needs it to be read.
        own = map(_removal_as_ban, sentence.clauses)
        if not any(each.mood == "fragment" or self._mentions(each, kinds, set()) for each in own):
            return
        role = self._discourse.role(sentence)
        if role not in ("order", "note", "description", "heading", "question"):
            return
        clauses = self._discourse.clauses(sentence)
        taken: set[int] = set()
        for number, clause in enumerate(map(_removal_as_ban, clauses)):
            if not _may_rule(clause, role, self._tasks) or not (
                mentions := self._mentions(clause, kinds, taken)
            ):
                continue
            previous = clauses[number - 1] if number else self._clause_before(sentence)
            context = self._discourse.context(sentence)
            reading = ClauseReading(clause, mentions, taken, context, self._tasks, previous)
            for mention, verdict in zip(mentions, reading.verdicts(), strict=True):
                if clause.mood != "command" and len(verdict.leftover) > 1:
                    continue
                quoted = _quoted(clause, mention, mentions)
                start, end = (sentence.start + offset for offset in quoted.offsets)
                is_conditional = verdict.conditions or sentence.branches
                yield (
                    Constraint(
                        mention.requirement,
                        quoted.text,
                        self._document.span(sentence.message, start, end),
                        sentence,
                        verdict.scope,
                        Condition(verdict.conditions, sentence.branches)
                        if is_conditional
                        else None,
                        absolute=clause.is_absolute,
                        doubts=tuple(verdict.doubts),
                        leftover=frozenset(token.lemma for token in verdict.leftover),
                    ),
                    clause,
                )

    def _mentions(self, clause: Clause, kinds: list[ModuleType], taken: set[int]) -> list[Mention]:
        """The clause's mentions in order. `taken` holds the tokens that its sentence has used."""
        settings = (each.phrase for each in clause.conditions if each.kind == "setting")
        parts = [
            clause,
            *(as_clause(clause, phrase) for phrase in settings if phrase.first.word != "for"),
        ]
        examples = list(EXAMPLE.finditer(clause.phrase))
        kept: list[Mention] = []
        for mention in (
            m for kind in kinds for part in parts for m in kind.read(part, self._document)
        ):
            name = mention.claims[0]
            is_example = any(
                each.start < name.start < each.end
                and each.start not in taken
                and each.start < mention.start
                for each in examples
            )
            if (
                not is_example
                and taken.isdisjoint(range(name.start, name.end))
                and len(kept) < _MOST_MENTIONS
            ):
                kept.append(mention)
                taken.update(at for claim in mention.claims for at in range(claim.start, claim.end))
        return sorted(kept, key=lambda mention: mention.claims[0].start)

    def _clause_before(self, sentence: Sentence) -> Clause | None:
        previous = self._document.sentences[sentence.index - 1] if sentence.index else None
        if previous is None or previous.block is not sentence.block:
            return None
        return next(reversed(self._discourse.clauses(previous)), None)


def _removal_as_ban(clause: Clause) -> Clause:
    is_removal = verb_class(clause) == "removes" and clause.is_order and not clause.negated
    return replace(clause, negated=True) if is_removal else clause


@cache
def _cue_words() -> frozenset[str]:
    return frozenset(term for kind in _KINDS for cue in kind.CUES for term in cue.needs[0])


def _cued(sentence: Sentence) -> list[ModuleType]:
    return [kind for kind in _KINDS if any(cue.search(sentence) for cue in kind.CUES)]


def _may_rule(clause: Clause, role: str, tasks: Tasks) -> bool:
    """A statement may be meant as a rule: "each slide has 4 bullets"."""
    if len(clause.phrase) > _LONGEST_CLAUSE or not clause.phrase:
        return False
    if clause.mood == "command":
        return role != "heading" or clause.is_absolute or clause.bans
    if role in ("heading", "question") or clause.mood == "question":
        return False
    if clause.mood == "fragment":
        return True
    noun = noun_phrase_at(clause.subject)
    is_named = noun is None or noun.last.tag == "NOUN" or noun.words == ("each",)
    is_named = is_named and clause.subject.words != ("you",) and not tasks.is_input(noun)
    is_shaping = (
        verb_class(clause) in ("shapes", "adds")
        or (clause.passive and clause.verb in ("write", "capitalize"))
        or clause.verb in words("opening_verbs") | words("closing_verbs") | {"appear"}
    )
    return is_named and is_shaping and not _IS_NOT_RULE.search(clause.phrase)


def _quoted(clause: Clause, mention: Mention, mentions: list[Mention]) -> Phrase:
    """The mention, from the verb or negation that stands right before it."""
    whole, start = clause.phrase.source.whole, mention.start
    negation = negator(clause, mention.claims[0].start)
    is_amount = mention.requirement.kind in ("length", "count")
    opening = negation if negation is not None else None if is_amount else clause.verb_at
    if opening is not None and not any(
        opening <= other.claims[0].start < start for other in mentions
    ):
        start = min(start, opening) if negation is not None or start - opening <= 4 else start
    return whole.cut(start, mention.end)
