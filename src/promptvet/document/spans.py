"""Stretches of a prompt's text, and where they lie in the original file."""

from bisect import bisect_right
from functools import cached_property

from msgspec import Struct

from promptvet.document.lexical import line_starts
from promptvet.document.prompt import Message


class Span(Struct, frozen=True, order=True):
    """`start` and `end` count code points in a turn's text; `line` and `column` are the file's."""

    message: int
    start: int
    end: int
    line: int
    column: int

    def overlaps(self, other: "Span") -> bool:
        return self.message == other.message and self.start < other.end and other.start < self.end


class Locator:
    """Turns offsets in one turn's text into lines and columns of its file."""

    def __init__(self, message: Message) -> None:
        self._message = message

    @cached_property
    def _line_starts(self) -> list[int]:
        return line_starts(self._message.text)

    def locate(self, offset: int) -> tuple[int, int]:
        anchors = self._message.anchors
        anchor = anchors[max(0, bisect_right(anchors, offset, key=lambda a: a.offset) - 1)]
        row = bisect_right(self._line_starts, offset) - 1
        lines_down = row - (bisect_right(self._line_starts, anchor.offset) - 1)
        if lines_down <= 0:
            return anchor.line, anchor.column + max(0, offset - anchor.offset)
        return anchor.line + lines_down, offset - self._line_starts[row] + 1
