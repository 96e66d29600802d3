"""A reply's sentences, and the places where readers may disagree about where one ends."""

from itertools import pairwise
from typing import NamedTuple

from promptvet.english import words
from promptvet.english.lexemes import lexeme
from promptvet.english.masking import FILL, mask
from promptvet.english.sentences import split_sentences

_STOPS = tuple(".!?…。！？।؟")
_CLOSERS = "\"'”’»)]*_"
# The splitter keeps a quotation whole and knows few scripts' stops. Offsets must carry over.
_UNQUOTED = str.maketrans({**dict.fromkeys('"“”„«»’', ")"), "।": "。", "؟": "？"})
_LOOK_BACK = 200
# After an abbreviation, only a new sentence opens with one of these.
_SUBJECTS = ("He", "She", "It", "We", "They", "You", "There")
_OPENING_TAGS = ("DET", "PRON", "SUB", "WH", "MODAL", "AUX", "CONJ", "ADV")


class Sentences(NamedTuple):
    texts: list[str]
    # How many of them a reader might not count, and how many more one might.
    fewer: int
    more: int


def find_sentences(block: str) -> Sentences:
    """The sentences of one paragraph or list item."""
    text, quoted = _unabbreviated(block.translate(_UNQUOTED)), mask(block)
    spans = list(split_sentences(text, mask(text)))
    texts: list[str] = []
    fewer = more = 0
    start = spans[0][0] if spans else 0
    for (_, end), following in zip(spans, [*spans[1:], None], strict=False):
        ahead = block[following[0] : following[0] + 40] if following else ""
        likely, sure = _ending(block[max(start, end - _LOOK_BACK) : end], ahead)
        in_quotation = quoted[end : end + 1] == FILL
        if not following or likely:
            texts.append(block[start:end])
            fewer += not sure or in_quotation
            start = following[0] if following else end
        else:
            more += not sure
    return Sentences(texts, fewer, more + sum(map(_hidden_endings, texts)))


def _unabbreviated(text: str) -> str:
    """The same offsets, with no "U.S." for the splitter to pass over before "He"."""
    pieces = text.split(" ")
    return " ".join(
        piece.replace(".", "x", piece.count(".") - 1)
        if piece.isupper() and after in _SUBJECTS
        else piece
        for piece, after in zip(pieces, [*pieces[1:], ""], strict=True)
    )


def is_finished(text: str) -> bool:
    """Whether it ends in a stop, which an emoji or a hashtag may follow."""
    pieces = text.split()
    while pieces and (pieces[-1][0] == "#" or not any(map(str.isalnum, pieces[-1]))):
        if pieces.pop().rstrip(_CLOSERS).endswith(_STOPS):
            return True
    return bool(pieces) and pieces[-1].rstrip(_CLOSERS).endswith(_STOPS)


def _ending(text: str, ahead: str) -> tuple[bool, bool]:
    """Whether a sentence likely ends after `text`, and whether that is beyond doubt."""
    if not is_finished(text):
        return not ahead[:1].islower(), False
    if not ahead:
        return True, True
    *earlier, last = text.split()[-2:]
    word, stop = last.rstrip(_CLOSERS)[:-1].lstrip("("), last.rstrip(_CLOSERS)[-1:]
    if ahead[0].islower() and not text.islower():
        is_plain = stop == "." and word.isalpha() and len(word) > 4
        return is_plain, not is_plain and stop != "."
    is_short = word.lower() in words("final_abbreviations") or "." in word
    if stop == "." and (is_short or (len(word) == 1 and word.isupper())):
        is_sure = ahead.split()[0] in _SUBJECTS or (word == "no" and ahead[0].isupper())
        return is_sure or _opens_sentence(ahead), is_sure
    # "on Zap! Radio"
    is_name = stop == "!" and word.istitle() and bool(earlier) and earlier[0].isalpha()
    if stop == "!" and word.lower() in words("exclaimed_names"):
        return _opens_sentence(ahead), False
    return True, not is_name or _opens_sentence(ahead)


def _opens_sentence(ahead: str) -> bool:
    first = ahead.replace("’", "'").split()[0].partition("'")[0].rstrip(",")
    return first.istitle() and lexeme(first.lower()).tag in _OPENING_TAGS


def _hidden_endings(sentence: str) -> int:
    """How many abbreviations may also end a sentence: "in the U.S. It is"."""
    pieces = sentence.split()
    return sum(
        piece[-1] == "." and piece[:-1].lower() in words("abbreviations") and _opens_sentence(after)
        for piece, after in pairwise(pieces)
    )
