"""Reading a document's constraints: kinds find requirements, and context completes them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from types import ModuleType

from promptvet.constraints import measures, qualifiers  # noqa: F401
from promptvet.constraints.clauses import Clause, split_clauses
from promptvet.constraints.conditions import opening_conditions
from promptvet.constraints.context import Contexts, under_label
from promptvet.constraints.deliverables import Deliverables
from promptvet.constraints.doubts import PARTLY_UNDERSTOOD, find_doubt
from promptvet.constraints.kinds import (
    bookends,
    notation,
    tone,
    wording,
)
from promptvet.constraints.limits import find_limits
from promptvet.constraints.model import REPLY, Condition, Constraint, Mention, Scope
from promptvet.constraints.overlaps import distinct
from promptvet.constraints.pronouns import with_antecedent
from promptvet.constraints.scopes import object_scope
from promptvet.constraints.scoping import Scoper, laid_out
from promptvet.constraints.vocabulary import Pattern, define, table
from promptvet.document import Document
from promptvet.document.parts import Block, Sentence
from promptvet.english.masking import SLOT

# Of two mentions that cover the same words, the earlier kind's is kept.
_KINDS = (tone,)
_CONVENTIONS = (bookends, notation)
_EMOJI = re.compile(wording.EMOJI)
_DIGIT = re.compile("[0-9]")
_ORDER = Pattern(r"\W*(?:always|never|do not|don't) \w+ \w")
_REPLIES = Pattern(r"\b(?:respon[sd]\w*|repl(?:y|ies)|answers?|messages?)\b")

define("cannot_show", r"(?:can't|cannot|not|n't) (?:render|display)")
# A statement about the input, the past or what may happen is no rule.
_MAY_RULE = Pattern(
    r"(?!\W*(?:i|he|she|they|it|this|that|these|those|my|some|many|most|\w+ing)\b)"
    r"(?!.*\b(?:@anyone~|you(?! (?:write|send|give|produce))|inputs?|was|were|had|did|may|might"
    r"|can(?!'t)|often|attached"
    r"|below|above)\b)|.*@cannot_show"
)
_FOR_EXAMPLE = Pattern(r"\W*for (?:example|instance)")
_STATES_A_BAN = Pattern(
    r"\W*(?:we |(?:(?:our|the) )?(?:@word )?(?:style|brand|policy|compliance|legal)|.*@cannot_show)"
)


@cache
def _triggers_of(kinds: tuple[ModuleType, ...]) -> frozenset[str]:
    return frozenset[str]().union(*(kind.TRIGGERS for kind in kinds))


def _cued(kinds: tuple[ModuleType, ...], sentence: Sentence) -> list[ModuleType]:
    """The kinds that may find something in a sentence. Most sentences need no parsing at all."""
    triggers = _triggers_of(kinds)
    cues = sentence.words & triggers
    if "#" in triggers:
        masked = sentence.masked
        cues |= {mark for mark in ('"', SLOT) if mark in masked}
        if _DIGIT.search(masked):
            cues |= {"#"}
        if not sentence.text.isascii() and _EMOJI.search(sentence.text):
            cues |= {"☺"}
    triggered = (kind for kind in kinds if not cues.isdisjoint(kind.TRIGGERS)) if cues else ()
    return [k for k in triggered if not hasattr(k, "CUE") or k.CUE.search(sentence.masked)]


def _instructs(sentence: Sentence) -> bool:
    return sentence.block.kind != "heading" or _ORDER.match(sentence.masked) is not None


class Reader:
    """Reads one document. Clauses are worked out only for the sentences that need them."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.contexts = Contexts(document)
        self._deliverables = Deliverables(document)
        self._scoper = Scoper(document, self.clauses)
        self._clauses: dict[Sentence, list[Clause]] = {}

    def clauses(self, sentence: Sentence) -> list[Clause]:
        """The clauses of a sentence that ask for something."""
        return [clause for clause in self._all_clauses(sentence) if clause.mood != "statement"]

    def _all_clauses(self, sentence: Sentence) -> list[Clause]:
        """Those, and the statements that may be meant as rules: "each slide gets 4 bullets"."""
        if sentence not in self._clauses:
            context = self.contexts.of(sentence)
            instructs = _instructs(sentence)
            # A negative list negates its items, not the reasons that follow them.
            negated = context.negated and sentence.start <= sentence.block.content_start + 4
            negated |= (
                context.negated and sentence.block.kind == "paragraph" and bool(sentence.lead_in)
            )
            self._clauses[sentence] = [
                clause
                for clause in (split_clauses(sentence, negated=negated) if instructs else ())
                if clause.mood == "command"
                or (
                    not context.descriptive
                    and (clause.mood == "fragment" or _MAY_RULE.match(clause.text, clause.head))
                )
            ]
        return self._clauses[sentence]

    def typed(self) -> list[Constraint]:
        """The constraints of the kinds that have parameters."""
        return [constraint for constraint in self._readings if not constraint.implied]

    def untyped(self) -> list[Constraint]:
        """Readings that serve only to find conflicts: conventions, and what is only implied."""
        implied = (constraint for constraint in self._readings if constraint.implied)
        return [*implied, *self._read(_CONVENTIONS)]

    @cached_property
    def _readings(self) -> list[Constraint]:
        return self._read(_KINDS)

    def _read(self, kinds: tuple[ModuleType, ...]) -> list[Constraint]:
        constraints: list[Constraint] = []
        for sentence in self.document.sentences:
            cued = _cued(kinds, sentence) if _instructs(sentence) else []
            for clause in self._all_clauses(sentence) if cued else ():
                mentions = self._mentions(clause, cued)
                constraints += (self.complete(clause, mention, mentions) for mention in mentions)
        return constraints

    def _mentions(self, clause: Clause, kinds: list[ModuleType]) -> list[Mention]:
        read = with_antecedent(clause) or clause
        mentions = [mention for kind in kinds for mention in kind.read(read, self.document)]
        if read is not clause:
            end = len(clause.text.rstrip(". "))
            return [replace(each, start=clause.head, end=end, scope=REPLY) for each in mentions[:1]]
        return distinct(clause, mentions)

    def complete(
        self, clause: Clause, mention: Mention, others: Sequence[Mention] = ()
    ) -> Constraint:
        """The constraint that a mention makes beside `others` in its clause, under its headings."""
        sentence = clause.sentence
        outer = self.contexts.of(sentence)
        context = under_label(outer, _label(clause), clause.label) if clause.label else outer
        stated = self._scoper.stated(clause, mention)
        absolute = qualifiers.is_absolute(sentence)
        general = absolute and (stated.whole if stated else bool(_REPLIES.search(clause.text)))
        # A rule for all replies outlives its heading's mode, but not that of its own label.
        modes = context.modes[len(outer.modes) :] if general else context.modes
        own = (mention.condition,) if mention.condition else qualifiers.audience(clause, mention)
        own = clause.conditions + own or (() if general else self._opening_of_item(sentence))
        conditions = context.conditions + modes + own
        is_conditional = conditions or sentence.branches
        start, end = _trimmed(clause, mention)
        doubt = find_doubt(clause, mention, context, others)
        scope = self._scoper.placed(clause, mention, stated, None if general else context.scope)
        return Constraint(
            requirement=mention.requirement,
            quote=sentence.text[start:end],
            span=self.document.span(sentence.message, sentence.start + start, sentence.start + end),
            sentence=sentence,
            scope=self._deliverables.resolve(scope),
            condition=Condition(conditions, sentence.branches) if is_conditional else None,
            yields=self._yields(clause, mention, scope, doubt),
            doubt=mention.doubt or doubt,
            absolute=absolute,
            topic=None if general else context.topic,
            leans=context.topic != outer.topic or _leans(clause, mention, stated),
            about=mention.about or laid_out(clause, mention),
            place=qualifiers.place(clause, mention),
            limits=find_limits(clause, mention),
            stated=scope,
            target=self._target(clause, mention) if scope.whole else None,
            implied=mention.implied or _is_only_stated(clause, mention),
        )

    def _opening_of_item(self, sentence: Sentence) -> tuple[str, ...]:
        """The condition that a list item opens with, which governs its later sentences."""
        first = self._item_openers.get(sentence.block, sentence)
        return () if first is sentence else opening_conditions(first, 0)[0]

    @cached_property
    def _item_openers(self) -> dict[Block, Sentence]:
        return {s.block: s for s in reversed(self.document.sentences) if s.block.kind == "item"}

    def _yields(self, clause: Clause, mention: Mention, scope: Scope, doubt: str | None) -> bool:
        # Wherever exactly a word is to stand, it is needed.
        requirement = mention.requirement
        is_needed = (
            doubt == PARTLY_UNDERSTOOD
            and requirement.literals
            and "edges" not in requirement.topics
        )
        return (
            mention.yields
            or (doubt is not None and not is_needed)
            or (clause.mood == "statement" and self._deliverables.is_input(scope))
            or qualifiers.is_hedged(clause)
            or qualifiers.shares_a_limit(clause, mention)
            or clause.sentence.index in self._ranked
        )

    def _target(self, clause: Clause, mention: Mention) -> Scope | None:
        target = None if clause.subject else object_scope(clause, mention.end - 1)
        if target is None or target.whole or target.part in table("parts").values():
            return None
        return None if self._deliverables.is_input(target) else target

    @cached_property
    def _ranked(self) -> set[int]:
        return qualifiers.ranked_sentences(self.document.sentences)


def _label(clause: Clause) -> str:
    """The clause's label as written, where it is at hand."""
    is_own = clause.start == 0 and clause.text.startswith(clause.label)
    return clause.raw[: len(clause.label)] if is_own else clause.label


def _leans(clause: Clause, mention: Mention, stated: Scope | None) -> bool:
    sentence = clause.sentence
    if mention.implied or sentence.lead_in or not (clause.mood == "command" or clause.label):
        return True
    if mention.requirement.kind not in ("length", "count", "notation", "action"):
        return False
    block = sentence.block
    stands_alone = block.kind == "paragraph" and sentence.start == block.content_start
    return not (stands_alone or _REPLIES.search(clause.text) or (stated and not stated.whole))


def _is_only_stated(clause: Clause, mention: Mention) -> bool:
    is_ban = mention.requirement.forbids and _STATES_A_BAN.match(clause.text, clause.head)
    if mention.requirement.literals and _FOR_EXAMPLE.match(clause.sentence.masked):
        return True
    return clause.mood == "statement" and not is_ban


def _trimmed(clause: Clause, mention: Mention) -> tuple[int, int]:
    """Where in its sentence a mention stands, without the space and commas around it."""
    start = clause.start + mention.start
    piece = clause.sentence.text[start : clause.start + mention.end]
    return start + len(piece) - len(piece.lstrip(" ,:\n")), start + len(piece.rstrip(" ,\n"))
