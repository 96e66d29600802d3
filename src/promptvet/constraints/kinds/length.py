"""Length in characters, words, sentences, paragraphs or lines."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from promptvet.constraints.bounds import Bounds
from promptvet.constraints.grammar.measures import find_measures
from promptvet.constraints.grammar.mentions import Mention, asked_as
from promptvet.constraints.model import Clash, Doubt, Family, Requirement, Result, Scope
from promptvet.constraints.replies import Passage, counts_of
from promptvet.document import Document
from promptvet.english import Clause, Matcher, is_negated, words
from promptvet.english.lemmas import singular

LIMITS_CLASH = Clash(
    "length-conflict",
    "no reply can satisfy both limits",
    "raise the limit, or say when each rule applies",
)


def amount_of(number: object, unit: str) -> str:
    """ "1 word", "at most 3 table rows"."""
    *sort, noun = unit.split("_")
    is_one = str(number).split()[-1] == "1"
    return " ".join((str(number), *sort, singular(noun) if is_one else noun))


class Length(Requirement, Struct, frozen=True):
    unit: str
    bounds: Bounds
    kind: str = "length"
    family: Family = "structural"

    @property
    def checkable(self) -> bool:
        return self.unit not in ("tokens", "pages") and not self.bounds.variable

    @property
    def topics(self) -> tuple[str, ...]:
        return (self.unit, "markup") if self.unit == "paragraphs" else (self.unit,)

    def describe(self) -> str:
        return amount_of(self.bounds, self.unit)

    def counts(self, passage: Passage) -> tuple[int, ...]:
        return counts_of(passage, self.unit)

    def check(self, passage: Passage) -> Result:
        counts = self.counts(passage)
        amount = next((n for n in counts if n in self.bounds), counts[0] if counts else None)
        if amount is None:
            return Result.unchecked(f"the {self.unit.replace('_', ' ')} cannot be told apart")
        return Result.of(amount in self.bounds, f"{amount_of(amount, self.unit)}; {self.bounds}")

    def is_left_out(self, passage: Passage) -> bool:
        fewest = min(self.counts(passage), default=0)
        return fewest < self.bounds.low and (self.kind == "length" or not fewest)

    def clash(self, other: Requirement) -> Clash | None:
        is_list = other.markup in ("bullets", "numbered_list", "table") and getattr(
            other, "whole", False
        )
        if is_list and self.unit == "paragraphs" and self.bounds == Bounds(1, 1):
            message = "a reply cannot be both one paragraph and a list or table"
            return Clash("format-conflict", message, "choose one of the two shapes", "high")
        same_unit = isinstance(other, Length) and other.unit == self.unit
        if isinstance(other, Length) and same_unit and other.bounds.low > self.bounds.high:
            return LIMITS_CLASH
        return None


SUCH_WORDS = Matcher("such words")
_BREAKS = Matcher("line breaks | newlines")
_WRAPS_AT = Matcher("verb=( wrap~ | hard-wrap~ ) ( WORD&!up ){0,5} ( at | to )")
_STOPS_AT = Matcher("wrap~ WORD{0,2} up WORD{0,2} ( at | by )")
_HARD_LIMIT = Matcher(
    "NUM WORD{1,2} ,? ( and | but )? ( never | do? not | no ) WORD? @comparators.above NUM"
)
_FINE_UNITS = ("words", "characters", "tokens")
CUES = (
    Matcher("NUM _{0,8} @length_units"),
    Matcher("@length_units _{0,10} NUM"),
    Matcher("SLOT -? @length_units"),
    Matcher("( a ( couple | pair ) of? ) _? @length_units"),
    _BREAKS,
)


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    breaks = _BREAKS.search(clause.phrase)
    if breaks and is_negated(clause, breaks.start) and asked_as(clause, breaks):
        yield Mention(Length("lines", Bounds(max=1)), (breaks,))
    for measure in find_measures(clause):
        if measure.unit not in words("length_units"):
            continue
        if measure.unit == "words" and SUCH_WORDS.search(clause.phrase):
            continue
        bounds, scope = measure.quantity.bounds, None
        if _WRAPS_AT.before(clause.phrase, measure.quantity.phrase.start):
            bounds, scope = replace(bounds, min=None), Scope("line", "each")
        elif _STOPS_AT.before(clause.phrase, measure.quantity.phrase.start):
            bounds = replace(bounds, min=None)
        # Nobody who asks for "a 200-word post" means exactly 200.
        elif measure.quantity.bare and bounds.min == bounds.max and measure.unit in _FINE_UNITS:
            bounds = replace(bounds, approximate=bounds.min != 1)
        is_aim = bounds.approximate and _HARD_LIMIT.search(clause.phrase.source)
        doubt = Doubt("exception", "it is an aim, beside a hard limit") if is_aim else measure.doubt
        yield Mention(Length(measure.unit, bounds), measure.claims, scope, doubt)
