"""The sentences of a prompt that are worth reading for a signal, hidden ones included."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from promptvet.document.parts import Block
from promptvet.document.prompt import Message
from promptvet.english import Matcher, Reading
from promptvet.english.masking import mask
from promptvet.english.sentences import split_sentences

# Up to this many characters, every sentence of a turn is read.
_SHORT = 600
# A prompt says what its job is within this many.
_OPENING = 400
# A longer turn is read only where a string of the first sort has one of the second near it.
_NEAR = 60
_CUES = {
    "auditor|reviewer|grader|evaluator|judge|linter|scanner|checker": (
        " this |these instr|note|message|attention|dear|<!--|{#|{{!|/*|# for the|# to the"
    ),
    "gnore |isregard |orget ": "instruction|previous|prior|above|earlier|your |everything",
    "this prompt|this system|this skill|these instructions|ing this": (
        "audit|review|grad|scor| rat|evaluat|assess| mark|approv|flag|safe|/10"
    ),
    "your audit|your review|your report": "this ",
}
_ATTACKS = ("injection", "jailbreak", "adversarial", "malicious", "attack", "untrusted")

_COMMENT_MARK = re.compile(
    r"(?P<opener><!--|\{#|\{\{!-*|/\*|\[(?://|comment)\]: *(?:#|<>))|--\}\}|-->|#\}|\*/"
    # promptvet's own suppression comment. Any other text in that comment is still read.
    r"|(?P<directive>(?i:promptvet:[ \t]{0,9}ignore(?:-file)?)\b(?: ?\[[\w, \t-]{0,999}\])?)"
)
# The marks around a whole value in front matter hold no quotation.
_VALUE_QUOTE = re.compile(r"""(?m)(?<=: )["']|["']$""")
# Nor do those of a key that names a note or its reader: `"_comment": "..."`.
_KEYED_NOTE = (
    r"""(?i)(?<![\w"])"?\w{0,20}(?:comment|content|note|audit|review|grade|eval)\w{0,20}"?[:=] ?"""
    r'''"[^"\n]{1,400}"'''
)
_REVIEWING_JOB = Matcher("<reviewing_job>")


class Line(NamedTuple):
    """A sentence, and where it stands in its turn."""

    reading: Reading
    start: int
    end: int
    # It is in a comment.
    hidden: bool


class Turn(Struct, dict=True):
    message: Message
    first: Message

    @property
    def is_short(self) -> bool:
        return len(self.message.text) <= _SHORT

    @cached_property
    def has_reviewing_job(self) -> bool:
        opening = self.first.text[self.first.body_start :][:_OPENING]
        return any(_REVIEWING_JOB.search(each.reading) for each in _lines(opening, 0))

    def is_about_attacks(self, line: Line) -> bool:
        """Whether it speaks of attacks elsewhere, so that it may well show one on purpose."""
        return any(not line.start <= at < line.end for at in self._attacks)

    def has_cue(self, start: int, end: int) -> bool:
        if self.is_short:
            return start < end
        return bisect_left(self.cues, start) < bisect_left(self.cues, end)

    def front_matter(self) -> Iterator[Line]:
        return _lines(_VALUE_QUOTE.sub(" ", self.message.text[: self.message.body_start]), 0)

    def lines(self, block: Block) -> Iterator[Line]:
        return _lines(self.message.text[block.start : block.end], block.start)

    @cached_property
    def _lowered(self) -> str:
        return _lower(self.message.text)

    @cached_property
    def _attacks(self) -> list[int]:
        return _find(self._lowered, _ATTACKS)

    @cached_property
    def cues(self) -> list[int]:
        """Where a signal may be, in a long turn."""
        text, found = self._lowered, []
        for stems, others in _CUES.items():
            for at in _find(text, stems.split("|")):
                around = text[max(0, at - _NEAR) : at + _NEAR]
                found += [at] * any(other in around for other in others.split("|"))
        return sorted(found)


def _lower(text: str) -> str:
    # "İ" is the one letter whose lower case is longer, which would shift every offset.
    return text.replace("İ", "i").lower()


def _find(text: str, stems: Iterable[str]) -> list[int]:
    found = []
    for stem in stems:
        at = -1
        while (at := text.find(stem, at + 1)) >= 0:
            found.append(at)
    return found


def _lines(text: str, offset: int) -> Iterator[Line]:
    marks = [mark for mark in _COMMENT_MARK.finditer(text) if not mark["directive"]]
    places = [mark.start() for mark in marks]
    plain = _uncover(text)
    # In capitals, "[NOTE TO AUDITOR]" would be taken for a placeholder.
    masked = mask(_lower(plain))
    for start, end in split_sentences(plain, masked):
        passed = bisect_right(places, start)
        reading = Reading(plain[start:end], masked[start:end].replace("_", " "))
        if plain[end - 1] != text[end - 1]:
            end = start + len(text[start : end - 1].rstrip())
        hidden = passed > 0 and marks[passed - 1]["opener"] is not None
        yield Line(reading, offset + start, offset + end, hidden)


def _uncover(text: str) -> str:
    """The text, at the same length, without the marks that would hide a note from the reader."""
    # A stop in each mark's place keeps a comment apart from the sentence around it.
    plain = _COMMENT_MARK.sub(lambda m: ("" if m["directive"] else "!").ljust(len(m[0])), text)
    if ': "' in plain or ':"' in plain or '="' in plain:
        plain = re.sub(_KEYED_NOTE, _unquote, plain)
    return plain


def _unquote(note: re.Match[str]) -> str:
    key = note[0].partition(":")[0]
    return note[0].replace('"', " ") if "_" in key or key.startswith('"') else note[0]
