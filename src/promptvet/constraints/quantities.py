"""Numbers, comparators and ranges: "no more than five", "5 max", "up to 5", "3 to 5"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from promptvet.constraints.bounds import Bounds
from promptvet.constraints.clauses import Clause
from promptvet.constraints.polarity import negation
from promptvet.constraints.vocabulary import Pattern, define, meaning, table, triggers
from promptvet.english.masking import SLOT

TRIGGERS = triggers("numbers") | {"once", "twice", "thrice"}

define(
    "digits",
    r"(?<![\w.,/#:$€£])(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,7})k?"
    r"(?![\d%/]|[a-z]\b|(?:st|nd|rd|th)\b|[.,:]\d)",
)
define(
    "spelled",
    r"\b@numbers(?:(?<=ty)[ -](?:one|two|three|four|five|six|seven|eight|nine)\b"
    r"|[ -](?:hundred|thousand)\b(?: (?:and )?@numbers)?)?",
)
define("number", r"@digits|@spelled(?: \(\d+\))?|@slot")
_AMOUNT = Pattern(
    r"(?:\bbetween (?P<low>@number)(?: @units)? (?:and|to) (?=@number)"
    r"|(?:\bfrom )?(?P<from>@number)(?:(?: @units)? to |-to-| ?[-–—~] ?| or )(?=@number))?"
    r"(?P<number>@number|(?<=[-–—~])\d{1,7}|\b(?:once|twice|thrice)\b"
    r"|\ba(?= (?:sentence|line|paragraph|word) or two\b))(?P<plus>\+)?"
)
_COMPARATOR = Pattern(
    r"(?:\b(?:an?|the) (?=m))?(?<![a-z])(?P<word>@comparators)"
    r"(?: (?:length|total|count|limit)\b)?(?: of\b|:)?"
    r"(?: (?:a )?total of\b| about\b| roughly\b)? ?$"
)
_GROUPS = Pattern(r"\b(?:organi[sz]|group|arrang|sort|list|present|structur)\w*")
_SYMBOL = re.compile(r"(?P<word><=|>=|[<>≤≥~≈]) *$")
_BOUNDER = Pattern(
    r"\b(?P<word>@bounders)(?:(?: @word){0,5}?"
    r"(?: (?:to|at|of|is|be)\b|(?<=room) for|(?<=fit) (?:in|into)\b|(?<=fits) (?:in|into)\b"
    r"| ?[:=])(?: an?\b)?)? ?$"
)
_TRAILER = Pattern(
    r"(?: (?:long|each|total|in total|in length|per @word)\b)?[ ,(-]*(?P<word>@trailers)"
)
_TIMES = {"once": 1, "twice": 2, "thrice": 3}
_OPPOSITE = {"above": "at_most", "below": "at_least"}


@dataclass(frozen=True, slots=True)
class Amount:
    """A number or range in a clause, before it is known what it counts."""

    start: int
    end: int
    low: int | None
    high: int | None
    variable: str | None
    open_ended: bool


@dataclass(frozen=True, slots=True)
class Quantity:
    """An amount with its comparator. `bare` says that it had none."""

    bounds: Bounds
    start: int
    end: int
    bare: bool


def find_amounts(clause: Clause) -> Iterator[Amount]:
    for match in _AMOUNT.finditer(clause.text):
        first = match["low"] or match["from"]
        low, high = _value(first or match["number"]), _value(match["number"])
        if low is None or high is None:
            variable = clause.raw[match.start() : match.end()]
            yield Amount(match.start(), match.end(), None, None, variable, False)
        elif low <= high:
            yield Amount(match.start(), match.end(), low, high, None, bool(match["plus"]))


def _value(number: str) -> int | None:
    if number[0] == SLOT:
        return None
    if number == "a":
        return 1
    if number[0].isdigit():
        return int(number.rstrip("k").replace(",", "")) * (1000 if number.endswith("k") else 1)
    spelled = " ".join(number.partition("(")[0].split())
    if spelled in _TIMES or spelled in table("numbers"):
        return _TIMES.get(spelled) or int(meaning("numbers", spelled))
    total = 0
    for word in re.split("[ -]", spelled):
        value = int(table("numbers").get(word, 0))
        total = (total or 1) * value if value >= 100 else total + value
    return total


def quantify(clause: Clause, amount: Amount, unit_end: int) -> Quantity | None:
    """The bounds that `amount`, whose unit ends at `unit_end`, sets; None if it sets none."""
    text, start, end = clause.text, amount.start, unit_end
    relation = "at_least" if amount.open_ended else None
    if lead := _COMPARATOR.before(text, start, 50) or _SYMBOL.search(
        text, max(0, start - 4), start
    ):
        relation, start = relation or meaning("comparators", lead["word"]), lead.start()
        if lead["word"] == "under" and _GROUPS.search(text, 0, start) and "head" in text[start:end]:
            relation = None
        # "Only 10 words" is a ceiling; "only one question" is a count.
        if lead["word"] in ("only", "just") and (clause.permits or (amount.high or 0) >= 10):
            relation = "at_most"
    trailer = _TRAILER.match(text, amount.end)
    trailer = trailer if trailer and trailer.end() <= unit_end else _TRAILER.match(text, unit_end)
    if trailer and relation in (None, "exactly", "about") and not _opens_another(text, trailer):
        relation, end = meaning("trailers", trailer["word"]), max(end, trailer.end())
    if relation in (None, "exactly") and (bounder := _BOUNDER.before(text, start, 60)):
        relation, start = meaning("bounders", bounder["word"]), bounder.start()
    if (negator := negation(clause, start, end, of_amount=True)) is not None:
        if relation not in _OPPOSITE:
            return None
        relation, start = _OPPOSITE[relation], min(start, negator)
    if amount.low is None or amount.high is None:
        return Quantity(Bounds(variable=amount.variable), start, end, relation is None)
    return Quantity(_bounds(relation, amount.low, amount.high), start, end, relation is None)


def find_frequency(clause: Clause, start: int, end: int = 1 << 30) -> Quantity | None:
    """How often, if `start:end` says: "at least twice", "3 to 5 times", "once or less"."""
    for amount in find_amounts(clause):
        if start <= amount.start < end:
            times = _OCCURRENCES.match(clause.text, amount.end)
            if times or clause.text[: amount.end].endswith(tuple(_TIMES)):
                return quantify(clause, amount, times.end() if times else amount.end)
    return None


_OCCURRENCES = Pattern(r"(?: @trailers)? (?:separate |different )?(?:times?|occurrences?)\b")
_ANOTHER = Pattern(r"[ :]*(?:of )?@number")


def _opens_another(text: str, trailer: re.Match[str]) -> bool:
    """Whether the trailer is the next amount's comparator: "3 bullets, at most 10 words each"."""
    return _ANOTHER.match(text, trailer.end()) is not None


def _bounds(relation: str | None, low: int, high: int) -> Bounds:
    match relation:
        case "at_most":
            return Bounds(max=high)
        case "below":
            return Bounds(max=max(0, high - 1))
        case "at_least":
            return Bounds(min=low)
        case "above":
            return Bounds(min=low + 1)
    return Bounds(low, high, approximate=relation == "about")
