"""Dividing a paragraph into sentences."""

import re
from collections.abc import Iterator

from promptvet.english.lexemes import PIECE, lexemes
from promptvet.english.lexicon import words
from promptvet.english.masking import FILL

# Longer stretches are cut at a space, which keeps all work on a sentence bounded.
MAX_SENTENCE = 700

_BREAK = re.compile(rf"[.!?…]+[)\]*_]*(?=\s)|[。！？]|\n|{FILL}\"(?=\s+[^\W\d])")
_HAS_CONTENT = re.compile(r"[^\W_]|[\x01-\x03]")
_UNFINISHED = frozenset({"DET", "PREP", "CONJ", "SUB", "WH", "MODAL", "AUX", "NOT", "TO"})
_DECORATION = " \t\n*_>"


def split_sentences(text: str, masked: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence of `text`, whose mask is `masked`."""
    start = 0
    punctuated = masked.rstrip(" )")[-1:] in '.!?:"' or ". " in masked
    for match in _BREAK.finditer(masked):
        if _ends_sentence(text, masked, start, match, punctuated):
            end = match.end()
            # Masking has blanked the bold or italics that close here.
            while match[0] != "\n" and text[end : end + 1] in ("*", "_"):
                end += 1
            yield from _pieces(text, masked, start, end)
            start = end
    yield from _pieces(text, masked, start, len(text))


def _ends_sentence(
    text: str, masked: str, start: int, match: re.Match[str], punctuated: bool
) -> bool:
    at = match.start()
    ahead = text[match.end() : match.end() + 60].lstrip(_DECORATION)
    before = masked[max(start, at - 40) : at]
    if match[0] == "\n":
        return ends_line(before, ahead, punctuated=punctuated)
    if match[0][0] == FILL:
        return text[at] in ".!?" and ahead[:1].isupper()
    if match[0] != ".":
        return True
    *earlier, last = before.replace("(", "( ").split() or [""]
    is_numbering = last.isdigit() and len(last) < 3 and (not earlier or earlier[-1][-1] in "(:;")
    if is_numbering or last in words("abbreviations"):
        return False
    return ahead[:1].isupper() or not (len(last) == 1 or last in words("final_abbreviations"))


def ends_line(before: str, ahead: str, *, punctuated: bool = True) -> bool:
    """Whether a line break with no full stop ends a sentence, and is not mere wrapping.

    `before` is masked and `ahead` is as written. The width of a line is no evidence, so that
    wrapping a paragraph anew changes nothing. `punctuated` says that the paragraph uses full stops.
    """
    ending, opening = PIECE.findall(before), PIECE.match(ahead)
    if not ending or not opening:
        return True
    last, first = lexemes(ending[-1])[-1][2], lexemes(opening[0].lower())[0][2]
    if last.tag in _UNFINISHED or last.word in (",", "(", "always", "only", "use", ":"):
        return False
    label = ahead.partition("\n")[0].partition(":")
    if label[1] and len(label[0].split()) <= 3 and (ahead[0].isupper() or not punctuated):
        return True
    orders = first.tag in ("VERB", "NOT") or first.word in words("verbs_or_nouns")
    if not ahead[0].isupper():
        return not punctuated and (orders or first.word in ("no", "do", "be", "always"))
    if first.word in words("proper_names") or first.tag == "NAME":
        return not punctuated
    is_common = orders or bool(first.verb) or first.tag not in ("NOUN", "ADJ")
    return not punctuated or (is_common and not opening[0][1:].isupper()) or first.tag == "NOT"


def _pieces(text: str, masked: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        cut = end
        if end - start > MAX_SENTENCE:
            limit = min(end, start + 3 * MAX_SENTENCE)
            space = masked[start:limit].replace("\n", " ").find(" ", MAX_SENTENCE - 100)
            cut = start + space if space > 0 else limit
        piece = text[start:cut]
        first, last = cut - len(piece.lstrip()), start + len(piece.rstrip())
        if _HAS_CONTENT.search(masked, first, last):
            yield first, last
        start = cut
