"""Dividing a block of prose into sentences."""

import re
from collections.abc import Iterator

from promptvet.document import cues
from promptvet.english.masking import FILL

# Longer stretches are cut at a space, which keeps all work on a sentence bounded.
MAX_SENTENCE = 700

WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")

_BREAK = re.compile(rf"[.!?…]+[)\]*_]*(?=\s)|[。！？]|\n|{FILL}\"(?= +[^\W\d])")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.?g|i\.?e|vs|cf|approx|incl|excl|esp|mr|mrs|ms|dr|prof|st|fig|u\.s|p\.s|a\.k\.a)"
    r"|(?:^|[(:;] ?)\d{1,2})$"
)
_AMBIGUOUS_ABBREVIATION = re.compile(r"\b(?:etc|max|min|no|inc|ltd|[a-z])$")
_UNFINISHED = re.compile(
    r"(?:,|\b(?:the|an?|and|or|of|to|in|on|for|with|by|as|than|that|not|be|is|are|your|most|least))"
    r" *$"
)
_NEXT = re.compile(r"[\s*_]*(.?)")
_HAS_CONTENT = re.compile(r"[^\W_]|[\x01-\x03]")


def split_sentences(text: str, masked: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence of `text`, whose mask is `masked`."""
    start = 0
    for match in _BREAK.finditer(masked):
        if _ends_sentence(text, masked, start, match):
            yield from _pieces(text, masked, start, match.end())
            start = match.end()
    yield from _pieces(text, masked, start, len(text))


def _ends_sentence(text: str, masked: str, start: int, match: re.Match[str]) -> bool:
    at = match.start()
    ahead = _NEXT.match(text, match.end(), match.end() + 40)
    following = ahead[1] if ahead else ""
    if match[0] == "\n":
        # A line is only wrapped if it stops mid-phrase, or is long and goes on in lower case.
        line = masked[max(0, at - 60) : at].rpartition("\n")[2]
        return not (_UNFINISHED.search(line[-12:]) or (len(line) > 45 and not following.isupper()))
    if match[0][0] == FILL:
        return text[at] in ".!?" and following.isupper()
    if match[0] != ".":
        return True
    before = masked[max(start, at - 8) : at].lstrip()
    if _ABBREVIATION.search(before):
        return False
    return following.isupper() or not _AMBIGUOUS_ABBREVIATION.search(before)


def _pieces(text: str, masked: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        cut = end
        if end - start > MAX_SENTENCE:
            space = masked.find(" ", start + MAX_SENTENCE - 100, min(end, start + 3 * MAX_SENTENCE))
            cut = space if space > 0 else min(end, start + 3 * MAX_SENTENCE)
        piece = text[start:cut]
        first = cut - len(piece.lstrip())
        last = start + len(piece.rstrip())
        if ":" in piece and (pointer := cues.POINTS_AT_MATERIAL.search(masked, first, last)):
            pasted = cues.use_after(masked[first : pointer.end()]) == "material"
            if pasted and FILL not in masked[pointer.end() : pointer.end() + 4]:
                last = pointer.end()
        if _HAS_CONTENT.search(masked, first, last):
            yield first, last
        start = cut
