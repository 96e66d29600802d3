"""A way of writing dates, times, units or names. It is read only to find conflicts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from promptvet.constraints.clauses import Clause
from promptvet.constraints.concepts import stem
from promptvet.constraints.model import REPLY, Clash, Family, Mention, Requirement, Result
from promptvet.constraints.polarity import negation
from promptvet.constraints.replies import Passage
from promptvet.constraints.vocabulary import Pattern, meaning, table, triggers, words
from promptvet.document import Document

TRIGGERS = (
    triggers("notations") - {"case", "style", "units", "words", "single", "double", "written"}
) | {
    "spell",
    "snake",
    "camel",
    "yyyy",
    "iso",
    "indent",
    "indentation",
    "indented",
    "indents",
    "call",
    "called",
    "refer",
    "referred",
    "address",
    "addressed",
}

_NOTATION = Pattern(
    r"(?<![\w-])(?:(?P<date>(?:yyyy|mm|dd)(?:[-/.](?:yyyy|yy|mm|dd)){2}\b|iso[ -]?8601)"
    r"|(?P<indentation>(?:\d|two|four|eight)[ -]spaces?\b|tabs\b)|@notations)"
)
_CALLED = Pattern(
    r"\b(?:(?:call|refer to|address) (?P<thing>(?:@word ){1,3}?)(?:as )?"
    r"|be (?:called|referred to as|addressed as) )(?P<name>\"\x01+\")"
)
_WORD = re.compile(r"[a-z][a-z']+")
_EXAMPLE = re.compile(r"^, (?:as in|like|e\.g\.,?) [^,]*,")
_DATE = re.compile(
    r"\b(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|[A-Z][a-z]{2,8} \d\d?, \d{4})\b"
)


@dataclass(frozen=True)
class Notation(Requirement):
    """`things` are what it is to be used for; none means everything of its aspect."""

    aspect: str
    name: str
    things: frozenset[str]
    forbidden: bool = False
    kind: str = "notation"
    family: Family = "structural"

    @property
    def forbids(self) -> bool:
        return self.forbidden

    @property
    def topics(self) -> tuple[str, ...]:
        return (f"notation {self.aspect}", "literal")

    @property
    def checkable(self) -> bool:
        return self.aspect == "date" and not (self.forbidden or self.things)

    def check(self, passage: Passage) -> Result:
        shape = re.sub("[ymd]", r"\\d", _canonical(self.name).replace(".", r"\."))
        wrong = [date for date in _DATE.findall(passage.text) if not re.fullmatch(shape, date)]
        return Result.of(not wrong, f"has the date {wrong[0]}" if wrong else "no date is otherwise")

    def describe(self) -> str:
        return f"{'never ' * self.forbidden}{self.name}"

    def clash(self, other: Requirement) -> Clash | None:
        shown = Passage(" ".join(other.literals))
        if shown.text and self.checkable and self.check(shown).outcome == "fail":
            message = f"a date is to be written otherwise than as {self.name}"
            return Clash("format-conflict", message, f"write that date as {self.name}", "high")
        if not isinstance(other, Notation) or self.forbidden or other.aspect != self.aspect:
            return None
        if (_canonical(self.name) == _canonical(other.name)) != other.forbidden:
            return None
        # "Constants" and "variables" take different styles, as do "variables" and "env variables".
        if self.things != other.things and not (other.forbidden and other.things < self.things):
            return None
        rule = {"naming": "case-conflict", "name": "wording-conflict"}.get(
            self.aspect, "format-conflict"
        )
        if other.forbidden:
            message = f"{self.name} is both required and banned"
        else:
            message = f"one thing cannot be written as both {self.name} and {other.name}"
        return Clash(rule, message, "choose one, or say where each applies", "high")


def _canonical(name: str) -> str:
    name = re.sub(r"(?i)two|four|eight", lambda word: table("numbers")[word[0].lower()], name)
    name = re.sub(r"(?i)space$", "spaces", name)
    plain = (
        name.lower()
        if name[:2].lower() in ("yy", "mm", "dd")
        else re.sub("[ _-]", "", name.lower())
    )
    return table("same_notations").get(plain, plain)


def _things(text: str) -> frozenset[str]:
    """The words of a text that say what is written, and not that it is."""
    return frozenset(map(stem, _WORD.findall(text))) - _empty_stems()


@cache
def _empty_stems() -> frozenset[str]:
    lists = (
        "about_notation",
        "determiners",
        "prepositions",
        "modals",
        "copulas",
        "negators",
        "openers",
    )
    return frozenset(
        stem(word) for name in lists for phrase in words(name) for word in phrase.split()
    )


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    if called := _CALLED.search(clause.text) if '"' in clause.text else None:
        things = _things(called["thing"] or clause.subject)
        name = clause.raw[called.start("name") : called.end("name")]
        forbidden = negation(clause, *called.span("name")) is not None
        if things and not clause.permits and not clause.text.startswith(" or", called.end()):
            yield Mention(Notation("name", name, things, forbidden), *called.span(), REPLY)
    found = {
        match: negation(clause, *match.span()) is not None
        for match in _NOTATION.finditer(clause.text)
    }
    # Several asked for in one clause are a choice, a conversion, or each for its own thing.
    asked = {_canonical(match[0]) for match, forbidden in found.items() if not forbidden}
    if not found or len(asked) > 1 or clause.permits:
        return
    first, *_, last = [*found] * 2
    text = clause.sentence.masked if "when naming" in clause.sentence.masked else clause.text
    rest = _EXAMPLE.sub("", text[last.end() :]).partition(", ")[0]
    things = _things(f"{text[: first.start()]} {rest}")
    for match, forbidden in found.items():
        aspect = match.lastgroup or meaning("notations", match[0])
        if aspect == "indentation" and "indent" not in clause.text:
            continue
        if aspect == "numerals" and "number" not in clause.text:
            continue
        own = things - _things(aspect)
        name = clause.raw[match.start() : match.end()]
        yield Mention(Notation(aspect, name, own, forbidden), *match.span(), REPLY)
