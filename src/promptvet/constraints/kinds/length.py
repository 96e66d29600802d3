"""Length in characters, words, sentences, paragraphs or lines."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from promptvet.constraints.clauses import Clause
from promptvet.constraints.frames import find_frame
from promptvet.constraints.measures import find_measures
from promptvet.constraints.model import REPLY, Clash, Family, Mention, Requirement, Result, Scope
from promptvet.constraints.noun_phrases import singular
from promptvet.constraints.polarity import negation
from promptvet.constraints.quantities import Bounds
from promptvet.constraints.replies import Passage
from promptvet.constraints.vocabulary import Pattern, triggers, words
from promptvet.document import Document

TRIGGERS = triggers("units") | {"newlines"}

LIMITS_CLASH = Clash(
    "length-conflict",
    "no reply can satisfy both limits",
    "raise the limit, or say when each rule applies",
)


def amount_of(number: object, unit: str) -> str:
    """ "1 word", "at most 3 table rows"."""
    noun = unit.replace("_", " ")
    return f"{number} {singular(noun) if str(number).split()[-1] == '1' else noun}"


@dataclass(frozen=True)
class Length(Requirement):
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

    def check(self, passage: Passage) -> Result:
        counts = passage.counts(self.unit)
        amount = next((n for n in counts if n in self.bounds), counts[0] if counts else None)
        if amount is None:
            return Result.unchecked(f"the {self.unit.replace('_', ' ')} cannot be told apart")
        return Result.of(amount in self.bounds, f"{amount_of(amount, self.unit)}; {self.bounds}")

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


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    if "line" in clause.text:
        yield from _line_breaks(clause)
    for measure in find_measures(clause):
        if measure.unit in words("units"):
            quantity, bounds = measure.quantity, measure.quantity.bounds
            if _WRAPS_AT.before(clause.text, quantity.start):
                width = Length(measure.unit, replace(bounds, min=None))
                yield Mention(width, quantity.start, quantity.end, Scope("line", "each"))
                continue
            # Nobody who asks for "a 200-word post" means exactly 200.
            if quantity.bare and bounds.min == bounds.max and measure.unit in _FINE_UNITS:
                bounds = replace(bounds, approximate=True)
            length = Length(measure.unit, bounds)
            yield Mention(length, quantity.start, quantity.end, measure.scope, about=measure.about)


def _line_breaks(clause: Clause) -> Iterator[Mention]:
    if breaks := _BREAKS.search(clause.text):
        frame = find_frame(clause, *breaks.span())
        if frame and frame.forbidden:
            one_line = Length("lines", Bounds(max=1))
            yield Mention(one_line, frame.start, breaks.end(), condition=frame.purpose)
    elif (apart := _APART.search(clause.text)) and negation(clause, *apart.span()) is None:
        yield Mention(Length("lines", Bounds(min=2)), *apart.span(), REPLY, implied=True)


_WRAPS_AT = Pattern(
    r"\bwrap(?:s|ped|ping)? (?!up\b)(?:(?:(?!and\b)@word ){0,6}at|(?:@word ){0,2}to) $"
)
_BREAKS = Pattern(r"\b(?:line breaks|newlines)\b")
_APART = Pattern(
    r"\bon (?:its own|their own|a separate|separate|a new) lines?\b|\bone (?:@word )?per line\b"
)
_FINE_UNITS = ("words", "characters", "tokens")
