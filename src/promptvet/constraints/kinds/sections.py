"""Sections that the reply must have, by name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from promptvet.constraints.clauses import Clause
from promptvet.constraints.literals import has_stand_in, terms_at, terms_below
from promptvet.constraints.model import REPLY, Clash, Family, Mention, Requirement, Result
from promptvet.constraints.polarity import negation
from promptvet.constraints.replies import Passage
from promptvet.constraints.scopes import named_section
from promptvet.constraints.vocabulary import Pattern, words
from promptvet.document import Document

TRIGGERS = frozenset(
    {"section", "sections", "subsection", "heading", "headings", "header", "headers"}
)


@dataclass(frozen=True)
class Sections(Requirement):
    names: tuple[str, ...]
    forbidden: bool = False
    kind: str = "section"
    family: Family = "structural"

    @property
    def forbids(self) -> bool:
        return self.forbidden

    @property
    def checkable(self) -> bool:
        return not any(map(has_stand_in, self.names))

    @property
    def topics(self) -> tuple[str, ...]:
        return ("sections", *(f"section {name.lower()}" for name in self.names))

    def describe(self) -> str:
        return f"{'no' if self.forbidden else 'a'} section called {', '.join(self.names)}"

    def check(self, passage: Passage) -> Result:
        wrong = [name for name in self.names if (passage.section(name) is None) != self.forbidden]
        has = "has" if bool(wrong) == self.forbidden else "lacks"
        if wrong and not self.forbidden and all(n.lower() in passage.text.lower() for n in wrong):
            return Result.unchecked(f"{', '.join(wrong)} appears, but not as a heading of its own")
        return Result.of(not wrong, f"{has} the section {', '.join(wrong or self.names)}")

    def clash(self, other: Requirement) -> Clash | None:
        if self.forbidden:
            return None
        if isinstance(other, Sections) and other.forbidden:
            banned = {name.lower() for name in other.names}
            if name := next((name for name in self.names if name.lower() in banned), None):
                message = f"the section {name} is both required and banned"
                return Clash("format-conflict", message, "drop one of the two rules")
        bounds = getattr(other, "bounds", None)
        if bounds and other.topics == ("sections",) and len(self.names) > bounds.high:
            message = f"{len(self.names)} sections are named, more than the limit allows"
            return Clash("count-conflict", message, "raise the limit, or name fewer sections")
        return None


_LISTED = Pattern(
    r"\b(?:sections|headings|headers)(?: (?:called|named|titled|in (?:this )?order))?"
    r"(?= ?:| @literal)"
    r"|\b(?:sections|headings|headers) (?:called|named|titled)\b"
)
_REFERS = Pattern(r"\b(?:see|read|refer|check|from|consult|above|below|update|edit|follow)\b")
_NUMBERING = re.compile(r"^[#\s]*")


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    text = clause.text
    makes = clause.verb == "need" or clause.verb in words("producers") | words("includers") | words(
        "speakers"
    )
    if listed := _LISTED.search(text):
        terms = terms_at(clause, listed.end(), bare=True)
        names = terms.texts if terms else terms_below(clause, document, longest=4)
        if len(names) > 1 and makes and negation(clause, *listed.span()) is None:
            names = tuple(_NUMBERING.sub("", name).strip("*: ") for name in names)
            yield Mention(
                Sections(names), listed.start(), terms.end if terms else listed.end(), REPLY
            )
    elif section := named_section(text, clause.raw):
        name, start, end = section
        negator = negation(clause, start, end)
        introduces = not text.startswith("the ", start) and not text[:start].endswith("the ")
        directly = start - clause.verb_end < 8
        if (negator is None and introduces and not _REFERS.search(text, 0, start)) or (
            makes and directly
        ):
            opening = clause.verb_start if directly else start
            yield Mention(Sections((name,), negator is not None), min(opening, start), end, REPLY)
