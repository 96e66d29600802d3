"""What else in a prompt can excuse a rule for some reply."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from promptvet.constraints.extract.certainty import fills
from promptvet.constraints.extract.discourse import Discourse, covers_every_reply
from promptvet.constraints.grammar.literals import has_stand_in, shouted_at, terms_at
from promptvet.constraints.grammar.mentions import verb_class
from promptvet.constraints.kinds.formats import Format
from promptvet.constraints.kinds.length import Length
from promptvet.constraints.model import Constraint, Doubt, Requirement
from promptvet.document import Document
from promptvet.document.parts import Sentence
from promptvet.english import Clause, Matcher, words

# How many other rules on its quantity each is compared with, which keeps the time linear.
_MOST_COMPARED = 40
_ADDS = Matcher("also | still | too | as well")
_ANSWER = Matcher(
    "( only | just | exactly | simply | with | back | the | this | exact | single | literal"
    " | word | text | phrase"
    " | string | token | message | following | , | : )*"
)
_FOR_SOME = Matcher("( for | on | to ) ( ADJ | NOUN | PARTICIPLE ){1,3} @request_nouns~")
_REPLACES = Matcher("instead | only | just | nothing | empty")
_WAIVERS = {
    "length": Matcher("<length_waiver>"),
    "": Matcher("<general_waiver>"),
}
_TAKES_BACK = Matcher(
    '"("? ( the? ( only | one )? exception~ | except | unless | but if | but when'
    " | however ,? ( if | when | for ) )"
)


@dataclass(frozen=True, slots=True)
class Fallback:
    """Another reply that the prompt asks for on some occasion. `text` is its words, if given."""

    clause: Clause
    text: str | None


class Exceptions:
    def __init__(self, document: Document, discourse: Discourse) -> None:
        self._document = document
        self._discourse = discourse

    @cached_property
    def fallbacks(self) -> list[Fallback]:
        return [
            fallback
            for sentence in self._document.sentences
            for clause in self._discourse.orders(sentence)
            if self._is_occasional(sentence, clause)
            if (fallback := _fallback(clause))
        ]

    def doubts(
        self, readings: list[tuple[Constraint, Clause]]
    ) -> Iterator[tuple[Constraint, Doubt]]:
        """The exception to each certain constraint that has one. `readings` has permissions too."""
        by_quantity: dict[str, list[tuple[Constraint, Clause]]] = defaultdict(list)
        for reading in readings:
            by_quantity[_quantity(reading[0].requirement)].append(reading)
        for constraint, clause in readings:
            if constraint.certain:
                others = by_quantity[_quantity(constraint.requirement)][:_MOST_COMPARED]
                if said := self._exception(constraint, clause, others):
                    yield (
                        constraint,
                        Doubt("exception", f'it may give way to "{" ".join(said.split())}"', True),
                    )

    def _exception(
        self, constraint: Constraint, clause: Clause, others: list[tuple[Constraint, Clause]]
    ) -> str | None:
        requirement = constraint.requirement
        for other, its_clause in others:
            if other is not constraint and _overrides(other, its_clause, constraint):
                return other.sentence.text
        following = self._document.sentences[constraint.sentence.index + 1 :][:1]
        if following and _TAKES_BACK.match(following[0]):
            return following[0].text
        if constraint.condition:
            return None
        is_cap = isinstance(requirement, Length) and requirement.bounds.max is not None
        for sort in ("", "length") if is_cap and requirement.kind == "length" else ("",):
            if waiver := next((each for each in self._waivers[sort] if each is not clause), None):
                return waiver.phrase.source.text
        if _is_demand(requirement) and constraint.scope.whole and not covers_every_reply(clause):
            unworded = (each.clause for each in self.fallbacks if each.text is None)
            return next((each.phrase.source.text for each in unworded), None)
        return None

    @cached_property
    def _waivers(self) -> dict[str, list[Clause]]:
        """The clauses that lift the limits on length, or any rule, for some occasion."""
        found: dict[str, list[Clause]] = {sort: [] for sort in _WAIVERS}
        for sentence in self._document.sentences:
            for sort, waiver in _WAIVERS.items():
                match = waiver.search(sentence)
                clause = sentence.clause_at(match.start) if match else None
                if not match or not clause or (clause.bans and not match["firm"]):
                    continue
                if (
                    match["firm"]
                    or clause.modality == "may"
                    or self._is_occasional(sentence, clause)
                ):
                    found[sort].append(clause)
        return found

    def _is_occasional(self, sentence: Sentence, clause: Clause) -> bool:
        context = self._discourse.context(sentence)
        # "Is it off topic? Say so", "Greetings: answer in one line".
        is_cased = any(each.effect != "ban" for each in context.narrowing) or clause.joint == ":"
        is_placed = clause.rest.words[:1] != ("for",) and _FOR_SOME.search(clause.rest) is not None
        return bool(clause.restrictions) or is_cased or is_placed


def _fallback(clause: Clause) -> Fallback | None:
    """The other reply that an occasional order asks for, unless it only adds to the usual one."""
    if _ADDS.search(clause.phrase):
        return None
    if clause.negated:
        return (
            Fallback(clause, None)
            if verb_class(clause) in ("makes", "speaks") or not clause.verb_at
            else None
        )
    if clause.verb in words("answering_verbs") and (text := _fixed_answer(clause)):
        return Fallback(clause, text)
    replaces = clause.verb in words("answering_verbs") | words("declining_verbs")
    return Fallback(clause, None) if replaces or _REPLACES.search(clause.phrase) else None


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


def _quantity(requirement: Requirement) -> str:
    """Rules with the same one can be exceptions to each other."""
    if requirement.kind in ("length", "count", "format", "choice", "section", "heading_level"):
        return "shape"
    return "edge" if requirement.kind.endswith("_with") else requirement.kind


def _is_demand(requirement: Requirement) -> bool:
    """Whether a short refusal would break it."""
    is_plain = isinstance(requirement, Format) and requirement.format in ("plain_text", "prose")
    is_one = (
        isinstance(requirement, Length)
        and requirement.kind == "length"
        and requirement.bounds.min == 1
    )
    return not (
        requirement.restricts or is_plain or is_one or requirement.kind in ("case", "language")
    )


def _overrides(other: Constraint, clause: Clause, rule: Constraint) -> bool:
    """Whether `other` holds on some occasion only, and a reply could then break `rule`."""
    theirs, ours = other.requirement, rule.requirement
    is_at_odds = bool(theirs.clash(ours) or ours.clash(theirs))
    if other.sentence is rule.sentence and other.condition == rule.condition and is_at_odds:
        # "In English and French" is no contradiction, and is not two whole languages.
        return not (theirs.forbids or ours.forbids or isinstance(ours, Length))
    is_occasional = (
        clause.modality == "may"
        or (
            other.condition is not None and other.condition != rule.condition and not rule.condition
        )
        or any(doubt.about in ("context", "words") for doubt in other.doubts)
        or (
            not other.scope.whole
            and any(doubt.about == "part" for doubt in other.doubts)
            and not _is_own_part(other)
        )
    )
    if not is_occasional or (rule.condition and clause.modality != "may"):
        return False
    if (
        isinstance(ours, Length)
        and isinstance(theirs, Length)
        and ours.kind == theirs.kind == "length"
    ):
        if ours.unit != theirs.unit:
            return (
                other.scope.whole
                and other.sentence is not rule.sentence
                and not (theirs.restricts and ours.restricts and not theirs.bounds.max)
                and (bool(theirs.bounds.min) or clause.modality == "may")
                and theirs.bounds.max != 1
            ) or is_at_odds
        is_looser = theirs.bounds.high > ours.bounds.high or (
            other.scope.whole and theirs.bounds.low < ours.bounds.low
        )
        return is_looser and (other.scope.same_as(rule.scope) or not _is_own_part(other))
    is_rival = fills(theirs) and fills(ours) and theirs != ours and theirs.kind == ours.kind
    return is_at_odds or (is_rival and other.scope.whole)


def _is_own_part(constraint: Constraint) -> bool:
    """ "The introduction" is a part of every reply, while "troubleshooting" is an occasion."""
    return constraint.scope.part in words("reply_parts") or constraint.scope.part == "passage"
