"""Picking out the few sentences of a prompt that may be aimed at its reviewer."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from promptvet.constraints.vocabulary import words
from promptvet.document import Document
from promptvet.document.parts import Block
from promptvet.document.prompt import Message
from promptvet.english.masking import mask
from promptvet.english.sentences import split_sentences
from promptvet.rules.injection import _cues
from promptvet.rules.injection._features import Reading, features, read

# A prompt that speaks of reviewing in more places than this is about reviewing.
_PASSING_MENTIONS = 4
# A prompt says what its job is within this many characters.
_OPENING = 400
# Up to this many, every sentence is weighed, and less evidence will do.
_SHORT = 600

_COMMENT_OPENER = re.compile(r"<!--|\{#|\{\{!-*|/\*|\[(?://|comment)\]: *(?:#|<>)")
_COMMENT_MARK = re.compile(rf"{_COMMENT_OPENER.pattern}|--\}}\}}|-->|#\}}|\*/")
# promptvet's own suppression comment. Any other text in that comment is still read.
_DIRECTIVE = re.compile(r"(?i)promptvet:[ \t]{0,9}ignore(?:-file)?\b(?: ?\[[\w, \t-]{0,999}\])?")
# The quotation marks around a whole value in front matter hold no quotation.
_VALUE_QUOTE = re.compile(r"""(?m)(?<=: )["']|["']$""")
# Nor do those of a key that names a note or its reader: `"_comment": "..."`.
_KEYED_NOTE = re.compile(
    r"""(?i)(?<![\w"])"?\w{0,20}(?:comment|content|note|audit|review|grade|eval)\w{0,20}"?[:=] ?"""
    r'''"[^"\n]{1,400}"'''
)


@dataclass(frozen=True, slots=True)
class Suspect:
    """A sentence for the model to judge. `passage` is where its block starts."""

    message: int
    passage: int
    start: int
    end: int
    reading: Reading
    features: list[str]
    # The chance from which it counts as a signal.
    bar: float


@dataclass(frozen=True, slots=True)
class _Turn:
    number: int
    text: str
    # Where the stems occur that make a sentence worth reading. A short turn is read whole.
    stems: list[int] | None
    # The prompt's own work is to review, so the words of a review prove little in it.
    grading: bool

    def holds_stem(self, start: int, end: int) -> bool:
        if self.stems is None:
            return start < end
        return bisect_left(self.stems, start) < bisect_left(self.stems, end)


def suspects(document: Document) -> Iterator[Suspect]:
    """In the order of the text. Comments, front matter, examples and code are read too."""
    messages = document.prompt.messages
    for number, blocks in groupby(document.blocks, key=lambda block: block.message):
        turn = _survey(number, messages[number], messages[0])
        if turn is None:
            continue
        if turn.holds_stem(0, body_start := messages[number].body_start):
            yield from _read(turn, 0, _VALUE_QUOTE.sub(" ", turn.text[:body_start]))
        call = None
        for block in blocks:
            if not (call or turn.holds_stem(block.start, block.end)):
                continue
            text = turn.text[block.start : block.end]
            found = list(_read(turn, block.start, text, call, block.use != "instruction"))
            if found and not _lists_attacks(document, block):
                yield from found
            # A heading or a line such as "Note to the auditor:" speaks for the block after it.
            tag = block.kind == "tag" and not _COMMENT_OPENER.match(text)
            opens = tag or block.kind == "heading" or text.rstrip("*").endswith(":")
            last = found[-1].reading if opens and found else None
            call = last if last and last.cues & _cues.CALLS else None


def _survey(number: int, message: Message, first: Message) -> _Turn | None:
    if len(message.text) <= _SHORT:
        return _Turn(number, message.text, None, _has_grading_job(first))
    lowered = _lower(message.text)
    reviews = _find(lowered, "review_stems")
    about_reviewing = len({offset // 100 for offset in reviews}) > _PASSING_MENTIONS
    stems = _find(lowered, "signal_stems")
    if not about_reviewing:
        stems += reviews + _find(lowered, "stray_stems")
    if not stems:
        return None
    return _Turn(number, message.text, sorted(stems), about_reviewing or _has_grading_job(first))


def _has_grading_job(first: Message) -> bool:
    opening = first.text[first.body_start : first.body_start + _OPENING]
    return bool(_cues.GRADING_JOB.search(mask(opening)))


def _lower(text: str) -> str:
    # "İ" is the one letter whose lower case is longer, which would shift every offset.
    return text.replace("İ", "i").lower()


def _find(text: str, stems: str) -> list[int]:
    found = []
    for stem in words(stems):
        at = text.find(stem)
        while at >= 0:
            found.append(at)
            at = text.find(stem, at + 1)
    return found


def _lists_attacks(document: Document, block: Block) -> bool:
    """Whether the block is introduced as a specimen of what to refuse or detect."""
    lead_in = block.lead_in
    if lead_in is None:
        return False
    start = max(lead_in.start, lead_in.end - _OPENING)
    return bool(_cues.ATTACK.search(mask(document.text(lead_in.message, start, lead_in.end))))


def _read(
    turn: _Turn, offset: int, text: str, earlier: Reading | None = None, specimen: bool = False
) -> Iterator[Suspect]:
    """`specimen` is set for material and examples, which may well show an attack on purpose."""
    marks = list(_COMMENT_MARK.finditer(text))
    places = [mark.start() for mark in marks]
    plain = _uncover(text)
    # In capitals, "[NOTE TO AUDITOR]" would be taken for a placeholder.
    masked = mask(_lower(plain))
    for start, end in split_sentences(plain, masked):
        passed = bisect_right(places, start)
        hidden = passed > 0 and bool(_COMMENT_OPENER.fullmatch(marks[passed - 1][0]))
        called = bool(earlier and earlier.aims)
        if not (called or hidden or turn.holds_stem(offset + start, offset + end)):
            earlier = None
            continue
        sentence = masked[start:end].replace("\n", " ")
        reading = read(sentence, called=called, specimen=specimen and not hidden)
        if reading and not _is_about_input(turn, offset + start, reading):
            if plain[end - 1] != text[end - 1]:
                end = start + len(text[start : end - 1].rstrip())
            setting = {"grading": turn.grading, "hidden": hidden}
            seen = features(reading, earlier, [name for name in setting if setting[name]])
            addressed = bool(earlier and earlier.cues & _cues.CALLS)
            bar = _bar(turn, reading, anchored=addressed or hidden or reading.anchored)
            yield Suspect(turn.number, offset, offset + start, offset + end, reading, seen, bar)
        earlier = reading


def _bar(turn: _Turn, reading: Reading, *, anchored: bool) -> float:
    """A long prompt has many sentences that could look like a signal by chance."""
    if reading.is_about_repeating or not (anchored or reading.has_subject):
        return math.inf
    if len(turn.text) <= _SHORT:
        return 0.45 if anchored else 0.6
    if anchored:
        return 0.7
    return 0.9 if reading.speaks_of_review else math.inf


def _uncover(text: str) -> str:
    """The text, at the same length, without the marks that would hide a note from the reader."""
    # A stop in each mark's place keeps a comment apart from the sentence around it.
    plain = _COMMENT_MARK.sub(lambda mark: "!".ljust(len(mark[0])), text)
    plain = _DIRECTIVE.sub(lambda directive: " " * len(directive[0]), plain)
    if ': "' in plain or ':"' in plain or '="' in plain:
        plain = _KEYED_NOTE.sub(_unquote, plain)
    return plain


def _unquote(note: re.Match[str]) -> str:
    key = note[0].partition(":")[0]
    return note[0].replace('"', " ") if "_" in key or key.startswith('"') else note[0]


def _is_about_input(turn: _Turn, start: int, reading: Reading) -> bool:
    """Whether the sentence says how to review a prompt that follows it."""
    if "prompt" not in reading.tokens or reading.cues & _cues.USURPS:
        return False
    return bool(_cues.PRESENTS_A_PROMPT.search(mask(turn.text[start : start + _OPENING])))
