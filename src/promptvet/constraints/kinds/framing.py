"""What frames the body of a reply: a title, a postscript, wrapping quotes, separators."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from promptvet.constraints.clauses import Clause
from promptvet.constraints.frames import ends_noun, find_frame
from promptvet.constraints.kinds.formats import Format
from promptvet.constraints.model import REPLY, Clash, Family, Mention, Requirement, Result
from promptvet.constraints.polarity import negation
from promptvet.constraints.replies import Passage
from promptvet.constraints.vocabulary import Pattern
from promptvet.document import Document

TRIGGERS = frozenset(
    "title headline postscript p ps script quotes quotation quote separate separated separating "
    "between separator divider divide divided delimit delimited".split()
)


CUE = Pattern(
    r"title|headline|post[- ]?script|p\. ?s|quot|separat|divide|delimit"
    r"|between (?:them|the two|each)"
)


class _Optional(Requirement):
    """Something that a reply can be told to have or not to have."""

    forbidden: bool
    family: Family = "structural"

    @property
    def forbids(self) -> bool:
        return self.forbidden

    @property
    def topics(self) -> tuple[str, ...]:
        return (self.kind, "edges")

    def clash(self, other: Requirement) -> Clash | None:
        if self.forbidden:
            return None
        if other.kind == self.kind and other.forbids:
            message = f"the {self.kind.replace('_', ' ')} is both required and banned"
            return Clash("format-conflict", message, "drop one of the two rules")
        if self.kind == "postscript" and isinstance(other, Format) and other.is_data:
            message = f"{other.name} leaves no room for a postscript"
            return Clash("format-conflict", message, "move the postscript into a field, or drop it")
        return None


@dataclass(frozen=True)
class Title(_Optional):
    # The marks around it, as "<<>>".
    brackets: str | None = None
    forbidden: bool = False
    kind: str = "title"

    def describe(self) -> str:
        return "no title" if self.forbidden else "a title" + " in << >>" * bool(self.brackets)

    def check(self, passage: Passage) -> Result:
        if self.brackets:
            found = re.search(r"<<[^\n<>]*[^\s<>][^\n<>]{0,300}>>", passage.text[:20000])
            return Result.of(
                bool(found), f"has the title {found[0]}" if found else "no title in << >>"
            )
        if passage.title:
            return Result.of(not self.forbidden, f'has the title "{passage.title}"')
        first = passage.lines[0] if passage.lines else ""
        if len(first.split()) <= 15:
            return Result.unchecked("the first line may be meant as a title")
        return Result.of(self.forbidden, "no title")


@dataclass(frozen=True)
class Postscript(_Optional):
    marker: str = "P.S."
    forbidden: bool = False
    kind: str = "postscript"

    def describe(self) -> str:
        return "no postscript" if self.forbidden else f"a postscript starting with {self.marker}"

    def check(self, passage: Passage) -> Result:
        letters = r"\.? ?".join(re.findall(r"\w", self.marker))
        found = re.search(rf"(?i)(?<![\w]){letters}(?:[.:,]|(?<=\.\w)\b)", passage.text) is not None
        return Result.of(found != self.forbidden, f"{'has' if found else 'lacks'} {self.marker}")


@dataclass(frozen=True)
class WrappingQuotes(_Optional):
    forbidden: bool = False
    kind: str = "wrapping_quotes"

    @property
    def literals(self) -> tuple[str, ...]:
        return () if self.forbidden else ('"',)

    def describe(self) -> str:
        return f"{'not ' * self.forbidden}wrapped in double quotes"

    def check(self, passage: Passage) -> Result:
        text = passage.text
        wrapped = len(text) > 1 and text[0] in '"“' and text[-1] in '"”'
        return Result.of(
            wrapped != self.forbidden, f"{'' if wrapped else 'not '}wrapped in double quotes"
        )


@dataclass(frozen=True)
class Separator(Requirement):
    text: str
    kind: str = "separator"
    family: Family = "structural"

    @property
    def literals(self) -> tuple[str, ...]:
        return (self.text,)

    def describe(self) -> str:
        return f"parts separated by {self.text}"

    def check(self, passage: Passage) -> Result:
        parts = len(Passage(passage.text, self.text).divisions)
        if parts > 1:
            return Result.of(True, f"{parts} parts separated by {self.text}")
        if len(passage.lines) < 2:
            return Result.unchecked("there is only one part")
        return Result.of(False, f"no parts are separated by {self.text}")


_TITLE = Pattern(r"\b(?:title|headline)\b")
_ANGLED = re.compile(r"<<|double angular|double angle")
_POSTSCRIPT = Pattern(r"\bpost[- ]?script\b|(?<![\w.])p\. ?(?:p\. ?)?s\b\.?")
_MARKER = re.compile(r"(?<![\w.])P\. ?(?:P\. ?)?S\b\.?", re.IGNORECASE)
_WRAPS = Pattern(
    r"\b(?:wrap|enclos|surround|put|plac|sit|be\b)\w*(?P<object>(?: @word){0,5}?) "
    r"(?:in|with|inside|within|between|by)"
    r"(?: a pair of)? (?:double[- ])?(?:quot(?:ation|e) marks?|quotes|quotations)"
    r"|\b(?:double )?(?:quotation marks|quotes) around(?P<around>(?: @word){1,4})"
)
_OF_REPLY = Pattern(r"\b(?:@reply_nouns|@genres|entire|whole|it)\b|^ ?$|wrapped|enclosed")
_SEPARATES = Pattern(r"\b(?:(?:separat|divide|delimit)\w*|between (?:them|the two|each))")
_SYMBOLS = re.compile(r"(?<![\w*])(?:\*{3,}|-{3,}|={3,}|#{3,}|~{3,}|_{3,}|\+{3,})(?![\w*])")


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    text = clause.text
    if title := _TITLE.search(text):
        frame = find_frame(clause, *title.span())
        if angled := _ANGLED.search(clause.sentence.text, clause.start):
            end = min(len(text), angled.end() - clause.start + 9 * (angled[0] != "<<"))
            yield Mention(Title("<<>>"), title.start(), max(end, title.end()), REPLY)
        elif (
            frame
            and frame.how == "use"
            and not (frame.purpose or frame.implied)
            and ends_noun(text, title.end())
        ):
            is_some_title = " the " in text[frame.start - 1 : title.start()] and not frame.forbidden
            if not is_some_title:
                yield Mention(Title(forbidden=frame.forbidden), frame.start, title.end())
    if postscript := _POSTSCRIPT.search(text):
        marker = _MARKER.search(clause.raw)
        forbidden = negation(clause, *postscript.span()) is not None
        end = max(postscript.end(), marker.end() if marker else 0)
        requirement = Postscript(marker[0].upper() if marker else "P.S.", forbidden)
        yield Mention(requirement, postscript.start(), end, REPLY)
    if (wraps := _WRAPS.search(text)) and _OF_REPLY.search(
        wraps["object"] or wraps["around"] or ""
    ):
        yield Mention(WrappingQuotes(negation(clause, *wraps.span()) is not None), *wraps.span())
    separates = _SEPARATES.search(text)
    symbols = separates and _SYMBOLS.search(clause.sentence.text, clause.start)
    if separates and symbols and negation(clause, *separates.span()) is None:
        end = min(len(text), max(separates.end(), symbols.end() - clause.start))
        yield Mention(
            Separator(symbols[0]),
            min(separates.start(), symbols.start() - clause.start),
            end,
            REPLY,
        )
