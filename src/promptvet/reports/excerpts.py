"""The lines of a prompt that a finding points at, with its evidence underlined."""

import re
import unicodedata
from typing import NamedTuple

from promptvet.document.prompt import Message
from promptvet.document.spans import Locator, Span
from promptvet.reports.escaping import one_line, printable

ELLIPSIS = "..."
MAX_LINES = 3
LABEL_LIMIT = 160


class Excerpt(NamedTuple):
    """One line of the prompt, as it is shown, cut in three around the evidence."""

    line: int
    before: str
    evidence: str
    after: str


def excerpts(span: Span, turn: Message, locator: Locator, width: int) -> list[Excerpt]:
    """The span's lines, each within `width` columns. A long span keeps its first lines and last."""
    lines = re.compile(r"\S[^\r\n]*").finditer(turn.text, span.start, span.end)
    pieces = [line.span() for line in lines] or [(span.start, span.start)]
    if len(pieces) > MAX_LINES:
        pieces = [*pieces[: MAX_LINES - 1], pieces[-1]]
    return [_excerpt(turn.text, start, end, locator, width) for start, end in pieces]


def underline(excerpt: Excerpt, mark: str, label: str) -> str:
    marks = mark * max(1, columns(excerpt.evidence))
    return f"{' ' * columns(excerpt.before)}{marks} {one_line(label, LABEL_LIMIT)}".rstrip()


def columns(text: str) -> int:
    """How wide a terminal draws `text`."""
    if text.isascii():
        return len(text)
    return sum(map(_width, text))


def _width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _excerpt(text: str, start: int, end: int, locator: Locator, width: int) -> Excerpt:
    before = _shown(text[max(0, start - 2 * width) : start].rpartition("\n")[2])
    after = _shown(text[end : end + 2 * width].partition("\n")[0].rstrip())
    evidence = _shown(text[start:end])
    limit = width - 2 * len(ELLIPSIS)
    if columns(evidence) > limit:
        half = (limit - len(ELLIPSIS)) // 2
        evidence = _head(evidence, half) + ELLIPSIS + _head(evidence[::-1], half)[::-1]
    room = width - columns(evidence)
    before = _clip(before[::-1], max(room // 2, room - columns(after)))[::-1]
    return Excerpt(locator.locate(start)[0], before, evidence, _clip(after, room - columns(before)))


def _shown(text: str) -> str:
    return printable(text).replace("\t", "    ")


def _clip(text: str, width: int) -> str:
    return text if columns(text) <= width else _head(text, width - len(ELLIPSIS)) + ELLIPSIS


def _head(text: str, width: int) -> str:
    text = text[:width]
    while columns(text) > width:
        text = text[:-1]
    return text
