"""What else in a prompt can excuse a rule for some reply."""

from collections import defaultdict
from collections.abc import Iterator

from promptvet.constraints.extract.certainty import fills, is_floor
from promptvet.constraints.extract.discourse import Discourse
from promptvet.constraints.extract.fallbacks import is_occasional
from promptvet.constraints.kinds.length import Length
from promptvet.constraints.model import Constraint, Doubt, Requirement
from promptvet.document import Document
from promptvet.document.parts import Sentence
from promptvet.english import Clause, Matcher, words

# How many other rules on its quantity each is compared with, which keeps the time linear.
_MOST_COMPARED = 40
_WAIVERS = {
    "length": Matcher("<length_waiver>"),
    "starts_with": Matcher("<start_waiver>"),
    "ends_with": Matcher("<end_waiver>"),
    "": Matcher("<general_waiver>"),
}
_TAKES_BACK = Matcher(
    '"("? ( the? ( only | one )? exception~ | except | unless | but if | but when'
    " | however ,? ( if | when | for ) )"
)


class Exceptions:
    def __init__(self, document: Document, discourse: Discourse) -> None:
        self._document = document
        self._discourse = discourse
        self._found: dict[str, list[Clause]] = {}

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
        is_liftable = not (is_floor(requirement) or requirement.forbids)
        for sort in ("", requirement.kind) if is_liftable else ("",):
            if waiver := next((each for each in self._waivers(sort) if each is not clause), None):
                return waiver.phrase.source.text
        return None

    def _waivers(self, kind: str) -> list[Clause]:
        """The clauses that lift rules of this kind, or with none any rule, on some occasion."""
        if kind in _WAIVERS and kind not in self._found:
            matches = map(_WAIVERS[kind].search, self._document.sentences)
            self._found[kind] = [
                clause
                for sentence, match in zip(self._document.sentences, matches, strict=True)
                if match and (clause := sentence.clause_at(match.start))
                if match["firm"] or self._lifts(sentence, clause)
            ]
        return self._found.get(kind, [])

    def _lifts(self, sentence: Sentence, clause: Clause) -> bool:
        context = self._discourse.context(sentence)
        return not clause.bans and (clause.modality == "may" or is_occasional(clause, context))


def _quantity(requirement: Requirement) -> str:
    """Rules with the same one can be exceptions to each other."""
    if requirement.kind in ("length", "count", "format", "choice", "section", "heading_level"):
        return "shape"
    return "edge" if requirement.kind.endswith("_with") else requirement.kind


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
