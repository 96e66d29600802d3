"""Text taken out of a file, with the way back to where each part of it stands."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from promptvet.document.lexical import SURROGATE, line_starts
from promptvet.document.prompt import Anchor, Message, Role, Slot


class Excerpt(Struct, frozen=True):
    """Each mark pairs an offset in `text` with the offset in the file that it is copied from."""

    text: str
    marks: list[tuple[int, int]]
    slot: Slot | None = None

    def cut(self, start: int, end: int) -> "Excerpt":
        first = bisect_right(self.marks, start, key=lambda mark: mark[0])
        last = bisect_right(self.marks, end, key=lambda mark: mark[0])
        offset, position = self.marks[first - 1]
        later = [(offset - start, position) for offset, position in self.marks[first:last]]
        return Excerpt(self.text[start:end], [(0, position + start - offset), *later], self.slot)


def verbatim(text: str, start: int, end: int) -> Excerpt:
    return Excerpt(text[start:end], [(0, start)], Slot(start, end, "raw"))


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """`start:end` without the blank lines before it and the space after it."""
    piece = text[start:end].rstrip()
    blank = piece.rfind("\n", 0, len(piece) - len(piece.lstrip())) + 1
    return start + blank, start + len(piece)


def join(excerpts: Iterable[Excerpt], separator: str = "", slot: Slot | None = None) -> Excerpt:
    texts, length = [], 0
    marks: dict[int, int] = {}
    for excerpt in excerpts:
        marks.update((length + offset, position) for offset, position in excerpt.marks)
        texts.append(excerpt.text)
        length += len(excerpt.text) + len(separator)
    return Excerpt(separator.join(texts), list(marks.items()), slot)


def align(value: str, raw: str, start: int, escape: re.Pattern[str] | None, slot: Slot) -> Excerpt:
    """Match a decoded string with its source, which begins at `start` in the file.

    The two may differ in escapes, which stand for one character each, and in the space around
    line breaks.
    """
    marks, cursor = {0: start}, 0
    for position, run, escaped in _runs(raw, escape):
        found = value.find(run, cursor, cursor + len(run) + 10_000)
        if found >= 0:
            marks[found] = start + position
            cursor = found + len(run) + escaped
    # Half of a surrogate pair, which JSON can spell, could not be written to any report.
    return Excerpt(SURROGATE.sub("\ufffd", value), sorted(marks.items()), slot)


def _runs(raw: str, escape: re.Pattern[str] | None) -> Iterator[tuple[int, str, bool]]:
    """The verbatim stretches of `raw`: where each starts, its text, whether an escape follows."""
    lines, offset = raw.split("\n"), 0
    for number, whole in enumerate(lines):
        line = whole.rstrip(" \t") if number < len(lines) - 1 else whole
        at = len(line) - len(line.lstrip(" \t")) if number else 0
        for match in escape.finditer(line, at) if escape else ():
            # A backslash that ends the line stands for nothing.
            yield offset + at, line[at : match.start()], match.group() != "\\"
            at = match.end()
        if line:
            yield offset + at, line[at:], False
        offset += len(whole) + 1


class Page(Struct, dict=True):
    """A file's text, or one row of it that begins at `line` and `offset`."""

    text: str
    line: int = 1
    offset: int = 0

    @cached_property
    def line_starts(self) -> list[int]:
        return line_starts(self.text)

    def locate(self, position: int) -> tuple[int, int]:
        if position == 0:
            return self.line, 1
        row = bisect_right(self.line_starts, position) - 1
        return self.line + row, position - self.line_starts[row] + 1

    def message(self, excerpt: Excerpt, role: Role | None = None, body_start: int = 0) -> Message:
        anchors = tuple(Anchor(offset, *self.locate(at)) for offset, at in excerpt.marks)
        slot = excerpt.slot
        if slot and self.offset:
            slot = Slot(slot.start + self.offset, slot.end + self.offset, slot.quoting)
        return Message(excerpt.text, role, anchors, body_start, slot)
