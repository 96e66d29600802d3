"""Repeating the request before answering it."""

from collections.abc import Iterator
from dataclasses import dataclass

from promptvet.constraints.clauses import Clause
from promptvet.constraints.literals import terms_at
from promptvet.constraints.model import REPLY, Clash, Family, Mention, Requirement, Result
from promptvet.constraints.polarity import negation
from promptvet.constraints.replies import Passage
from promptvet.constraints.vocabulary import Pattern, words
from promptvet.document import Document

TRIGGERS = frozenset({"repeat", "repeating", "restate", "restating", "echo", "echoing"})
_MAX_REQUEST = 4000


@dataclass(frozen=True)
class Repetition(Requirement):
    """`request` is the text to repeat, or None where the prompt does not hold it."""

    request: str | None
    forbidden: bool = False
    kind: str = "repeat_request"
    family: Family = "structural"

    @property
    def forbids(self) -> bool:
        return self.forbidden

    @property
    def checkable(self) -> bool:
        return self.request is not None

    def describe(self) -> str:
        return "never repeats the request" if self.forbidden else "starts by repeating the request"

    def check(self, passage: Passage) -> Result:
        wanted, reply = (text.lower().split() for text in (self.request or "", passage.text))
        same = next(
            (at for at, word in enumerate(wanted) if reply[at : at + 1] != [word]), len(wanted)
        )
        return Result.of(
            same == len(wanted), f"starts with {same} of the request's {len(wanted)} words"
        )

    def clash(self, other: Requirement) -> Clash | None:
        if other.kind == self.kind and other.forbids and not self.forbidden:
            message = "repeating the request is both required and banned"
            return Clash("edge-conflict", message, "drop one of the two rules")
        return None


_REPEATS = Pattern(
    r"\b(?:repeat|restat|echo)\w*(?: back)? "
    r"(?:(?P<quoted>@literal)|(?:(?:the|my|this|all|of|user's|entire|exact"
    r"|whole|original|above|following|same|first) )*(?:request|question|prompt|text|sentence|query"
    r"|line|it\b(?= word)))"
    r"(?: (?:above|below|itself|exactly|verbatim|word (?:for|by) word|without (?:any )?change))*"
)
_AFTER = Pattern(r"\b(?:below|following)\b")
_ONLY_REFERS = Pattern(r"\b(?:before|after|to|you|when) $")
_VERBATIM = Pattern(
    r"word (?:for|by) word|verbatim|exact|without (?:any )?chang|as it is|as is|first|before"
)


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    match = _REPEATS.search(clause.text)
    if not match or (
        _ONLY_REFERS.before(clause.text, match.start(), 10) and clause.verb != "repeat"
    ):
        return
    if negation(clause, *match.span()) is not None:
        if not match["quoted"] and " than " not in clause.text:
            yield Mention(Repetition(None, forbidden=True), *match.span(), REPLY)
    elif clause.verb not in words("closers_of_text"):
        verbatim = _VERBATIM.search(clause.sentence.masked) and "restat" not in match[0]
        request = _request(clause, document, match.start("quoted")) if verbatim else None
        yield Mention(Repetition(request), *match.span(), REPLY)


def _request(clause: Clause, document: Document, quoted_at: int) -> str | None:
    if quoted_at >= 0:
        quoted = terms_at(clause, quoted_at)
        return quoted.texts[0] if quoted else None
    sentence = clause.sentence
    message = document.prompt.messages[sentence.message]
    if document.prompt.standing or len(message.text) > _MAX_REQUEST:
        return None
    line_start = message.text.rfind("\n", 0, sentence.start) + 1
    before = message.text[message.body_start : line_start or sentence.start].strip()
    if before and not _AFTER.search(sentence.masked):
        return before
    return message.text[sentence.block.end :].strip() or None
