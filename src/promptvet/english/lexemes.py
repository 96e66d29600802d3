"""What can be said of a word before its neighbours are seen."""

import re
import unicodedata
from functools import lru_cache

from msgspec import Struct

from promptvet.english.lemmas import american, singular, verb_base
from promptvet.english.lexicon import table, words
from promptvet.english.masking import ADDRESS, SLOT
from promptvet.english.numbers import value_of

# A piece of masked text. Most are one lexeme; "don't" and "200-word" are two.
PIECE = re.compile(
    r"\d{1,3}(?:,\d{3})+(?!\d)|\w+(?:[-'./&@]\w+|[\u0300-\u036f]\w*)*(?:\+\+|(?<=[a-z])\#)?"
    r'|"\x01*"|`\x01*`'
    r"|\x02+|\x03+|(?<!\S)--?[a-z][\w-]*|[<>]=|[-=]>|--+|\.\.+|[^\s\ufe0f\u200d]"
)

_CONTRACTIONS = {"'re": "are", "'ll": "will", "'ve": "have", "'d": "would", "'m": "am"}
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall"}
_UNMARKED = {"cannot": "can", "dont": "do", "doesnt": "does", "cant": "can", "shouldnt": "should"}
_BEFORE_IS = frozenset({"it", "that", "there", "here", "what", "who", "he", "she", "where"})
_LITERALS = {'"': "QUOTE", "`": "CODE", SLOT: "SLOT", ADDRESS: "URL"}
_PUNCTUATION = frozenset(".,;:!?()[]-–—…")
_ADJECTIVE_ENDINGS = ("ous", "ful", "less", "able", "ible", "ive", "ical", "ional", "ish", "istic")


class Lexeme(Struct, gc=False):
    word: str
    lemma: str
    # The verb that it is a form of, if it can be one.
    verb: str
    # Its likeliest tag, which the tagger may change.
    tag: str
    value: int | None = None


@lru_cache(maxsize=1 << 16)
def lexemes(run: str) -> tuple[tuple[int, int, Lexeme], ...]:
    """The lexemes of what stands between two spaces, each after its start and end there."""
    if run.isalpha() and run not in _UNMARKED:
        return ((0, len(run), lexeme(run)),)
    found = []
    for match in PIECE.finditer(run):
        at, piece = match.start(), match[0]
        if piece[0] in _LITERALS and (len(piece) > 1 or piece in (SLOT, ADDRESS)):
            tag = _LITERALS[piece[0]]
            found.append((at, match.end(), Lexeme(tag, tag, "", tag)))
        else:
            found += [(at + start, at + end, lexeme(word)) for start, end, word in _divide(piece)]
    return tuple(found)


@lru_cache(maxsize=1 << 16)
def terms(run: str) -> tuple[str, ...]:
    """Every word, lemma and fixed tag by which such a run can be matched."""
    found: list[str] = []
    for _, _, each in lexemes(run):
        tag = each.tag if each.tag in ("NUM", "EMOJI") else each.word
        found += (each.word, each.lemma, each.verb or tag, tag)
    return tuple(set(found))


@lru_cache(maxsize=1 << 16)
def lexeme(word: str) -> Lexeme:
    word = unicodedata.normalize("NFC", word)
    if tag := table("closed_classes").get(word):
        verb = table("irregular").get(word, word) if tag == "AUX" else ""
        return Lexeme(word, verb or word, verb, tag)
    if (value := value_of(word)) is not None:
        return Lexeme(word, word, "", "NUM", value)
    if not word.replace("-", "").replace("'", "").isalpha() or word[0] in "-'":
        return Lexeme(word, word, "", _tag_of_sign(word))
    word = american(word)
    verb, noun = verb_base(word), singular(word)
    if word in words("adjectives") or word in words("adjectives_or_verbs"):
        return Lexeme(word, word, verb, "ADJ")
    if noun in words("plain_nouns"):
        return Lexeme(word, noun, verb, "NOUN")
    if verb and word != verb and noun == word:
        return Lexeme(word, verb, verb, "GERUND" if word.endswith("ing") else "PARTICIPLE")
    if verb:
        is_verb = verb in words("only_verbs") or verb in words("adjectives_or_verbs")
        return Lexeme(word, verb, verb, "VERB" if is_verb else "NOUN")
    tag = _tag_by_ending(word)
    return Lexeme(word, noun if tag == "NOUN" else word, "", tag)


def _tag_of_sign(word: str) -> str:
    if word == "'s":
        return "POSS"
    if any(map(str.isalnum, word)):
        return "ADJ" if word[0].isdigit() and word.endswith(("st", "nd", "rd", "th")) else "NAME"
    if word[0] in _PUNCTUATION and word != "->":
        return "PUNCT"
    is_emoji = "\u2600" <= word <= "\u27bf" or word >= "\U0001f000" or word == "⭐"
    return "EMOJI" if is_emoji else "SYM"


def _tag_by_ending(word: str) -> str:
    if len(word) <= 4:
        return "NOUN"
    if word.endswith("ly") and "-" not in word:
        return "ADV"
    if word.endswith(("ed", "ing")) and not word.endswith("eed"):
        return "ADJ" if "-" in word else "GERUND" if word[-1] == "g" else "PARTICIPLE"
    last = word.rpartition("-")[2]
    return "ADJ" if last.endswith(_ADJECTIVE_ENDINGS) or last in words("adjectives") else "NOUN"


def _divide(piece: str) -> list[tuple[int, int, str]]:
    size = len(piece)
    if piece in _UNMARKED:
        cut = len(_UNMARKED[piece])
        return [(0, cut, _UNMARKED[piece]), (cut, size, "not")]
    if piece.isalpha() or size == 1 or piece[0] == "-":
        return [(0, size, piece)]
    if piece.endswith("n't") and size > 3:
        return [(0, size - 3, _BEFORE_NOT.get(piece[:-3], piece[:-3])), (size - 3, size, "not")]
    stem, mark, ending = piece.rpartition("'")
    if stem and (ending == "s" or mark + ending in _CONTRACTIONS):
        clitic = "us" if stem == "let" else "is" if stem in _BEFORE_IS else "'s"
        return [*_divide(stem), (len(stem), size, _CONTRACTIONS.get(mark + ending, clitic))]
    head, hyphen, tail = piece.partition("-")
    if hyphen and value_of(head) is not None and piece not in words("adjectives"):
        is_range = head.isdigit() and tail[0].isdigit()
        dash = [(len(head), len(head) + 1, "-")] if is_range else []
        return [(0, len(head), head), *dash, *_after(len(head) + 1, tail)]
    is_suffixed = tail in ("free", "long") or (tail == "only" and not verb_base(head))
    if hyphen and (is_suffixed or (head == "to" and tail[0].isdigit())):
        return [(0, len(head), head), *_after(len(head) + 1, tail)]
    head, slash, tail = piece.partition("/")
    if slash and piece != "and/or" and piece.replace("/", "").isalpha() and len(head) > 1:
        return [(0, len(head), head), (len(head), len(head) + 1, "/"), *_after(len(head) + 1, tail)]
    return [(0, size, piece)]


def _after(offset: int, rest: str) -> list[tuple[int, int, str]]:
    # Only a short rest is divided, which bounds the recursion.
    parts = _divide(rest) if len(rest) < 60 else [(0, len(rest), rest)]
    return [(offset + start, offset + end, word) for start, end, word in parts]
