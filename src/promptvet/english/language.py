"""Which language a text is in, by its script and then by its frequent words and letters."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

UNKNOWN = "und"

# The scripts that name their language, by the first word of a letter's name in Unicode.
_LANGUAGE_OF_SCRIPT = {
    "bengali": "bn", "cjk": "zh", "greek": "el", "gujarati": "gu", "gurmukhi": "pa",
    "hangul": "ko", "hebrew": "he", "kana": "ja", "kannada": "kn", "malayalam": "ml",
    "tamil": "ta", "telugu": "te", "thai": "th",
}  # fmt: skip
# One of these says about as much as three letters of an alphabet.
_SYLLABIC = {"cjk": 3, "hangul": 3, "kana": 3}
_PUNCTUATION = "!\"#$%&()*+,-./:;<=>?@[\\]^_`{|}~'¡¿«»“”„‘’…—–،؛؟۔।"
_ASCII = frozenset(map(chr, range(128)))
# One word, however often it is repeated, proves little.
_MOST_REPEATS = 3
# Frequent words make up at least this share of prose. Below it lie names, lists and code.
_PROSE_SHARE = 0.12
_LEAST_CONFIDENCE = 0.3


class _Profile(NamedTuple):
    code: str
    script: str
    letters: frozenset[str]
    words: frozenset[str]


def identify_language(text: str, among: Collection[str] = ()) -> tuple[str, float]:
    """The ISO 639-1 code, with a confidence from 0 to 1; or UNKNOWN and 0.

    The confidence is low for a short or mixed text, and between close relatives.
    """
    sample = unicodedata.normalize("NFC", text[:4000]).lower()
    script, share = _main_script(sample)
    if script in _LANGUAGE_OF_SCRIPT:
        code, confidence = _LANGUAGE_OF_SCRIPT[script], 1.0
    else:
        words = [word for word in _words(sample) if _script(word[0]) == script]
        profiles = [each for each in _profiles() if each.script == script]
        code, confidence = _likeliest(words, profiles)
    confidence *= share**2
    known = confidence >= _LEAST_CONFIDENCE and (not among or code in among)
    return (code, confidence) if known else (UNKNOWN, 0.0)


def lacks_script(text: str, code: str) -> bool:
    """Whether a language has a script other than Latin, and under a fifth of the text is in it."""
    scripts = {script for script, each in _LANGUAGE_OF_SCRIPT.items() if each == code}
    scripts |= {each.script for each in _profiles() if each.code == code}
    if not scripts or "latin" in scripts or code in ("sr", "ja"):
        return False
    found = [script for script in map(_script, text[:4000]) if script]
    return sum(_SYLLABIC.get(each, 1) for each in found if each in scripts) * 5 < len(found)


def is_foreign(masked: str) -> bool:
    """Whether a masked passage is in a language other than English."""
    sample = masked[:2000]
    if sample.count(" ") < 3 and "\n" not in sample and sample.isascii():
        return False
    english, foreign = _english_and_foreign_words()
    # Nearly every block ends here.
    has_plain_letters = sample.isascii() or not any(map(str.isalpha, set(sample) - _ASCII))
    if has_plain_letters and len(foreign.intersection(sample.split())) < 2:
        return False
    words = _words(sample)
    if sum(word in english for word in words) * 10 > len(words):
        return False
    unusual = [word for word in words if not word.isascii()]
    letters = sum(letter > "\x7f" and letter.isalpha() for word in unusual for letter in word)
    if letters >= 4 and letters * 2 > sum(map(str.isalpha, sample)):
        return True
    if len(words) < 4 or not (letters or len(foreign.intersection(words)) > 1):
        return False
    if letters >= 4 and _main_script(sample)[0] != "latin":
        return True
    return _foreign_lead(words) >= max(1.5, len(set(words)) * _PROSE_SHARE / 2)


def _foreign_lead(words: list[str]) -> float:
    """How much more speaks for the likeliest other language in Latin script than for English."""
    latin = [each for each in _profiles() if each.script == "latin"]
    totals = {code: sum(found.values()) for code, found in _evidence(set(words), latin).items()}
    english = totals.pop("en")
    return max(totals.values()) - english


def _likeliest(words: list[str], profiles: list[_Profile]) -> tuple[str, float]:
    """The confidence is the lead over the closest rival, on what the two do not share."""
    evidence = _evidence(words, profiles)
    if not any(evidence.values()):
        return UNKNOWN, 0.0
    code = max(evidence, key=lambda code: sum(evidence[code].values()))
    best = evidence.pop(code)

    def lead(rival: dict[str, float]) -> float:
        gaps = [best.get(word, 0) - rival.get(word, 0) for word in best.keys() | rival.keys()]
        return sum(gaps) / (sum(map(abs, gaps)) + 2)

    share = sum(word in best for word in words) / len(words)
    return code, min(map(lead, evidence.values())) * min(1, share / _PROSE_SHARE)


def _evidence(words: Iterable[str], profiles: list[_Profile]) -> dict[str, dict[str, float]]:
    """For each language, the weight of every word that speaks for it."""
    counts = {word: min(count, _MOST_REPEATS) for word, count in Counter(words).items()}
    telling = frozenset().union(*(each.letters for each in profiles))
    spelt = {word: letters for word in counts if (letters := telling.intersection(word))}
    return {
        each.code: {word: 0.5 for word, letters in spelt.items() if letters <= each.letters}
        | {word: counts[word] for word in each.words.intersection(counts)}
        for each in profiles
    }


def _words(text: str) -> list[str]:
    """Split at spaces, since `\\w` does not match the vowel signs of Indic scripts."""
    pieces = (piece.strip(_PUNCTUATION) for piece in text.replace("’", "'").split())
    return [piece for piece in pieces if piece[:1].isalpha()]


def _main_script(text: str) -> tuple[str, float]:
    """The script of most of the text, and its share."""
    sizes: Counter[str] = Counter()
    for character, count in Counter(text).items():
        if script := _script(character):
            sizes[script] += count * _SYLLABIC.get(script, 1)
    # Japanese, and at times Korean, is written with Chinese characters among its own.
    for script in ("kana", "hangul"):
        if sizes[script] * 10 > sizes["cjk"]:
            sizes[script] += sizes.pop("cjk", 0)
    return next(((script, size / sizes.total()) for script, size in sizes.most_common(1)), ("", 0))


def _script(character: str) -> str:
    if unicodedata.category(character)[0] not in "LM":
        return ""
    name = unicodedata.name(character, "").partition(" ")[0].lower()
    if name in ("combining", "variation"):
        return ""
    return "kana" if name.startswith(("hiragana", "katakana")) else name


@cache
def _profiles() -> list[_Profile]:
    text = Path(__file__).with_name("languages.txt").read_text(encoding="utf-8")
    profiles = []
    for entry in text.replace("\n ", " ").splitlines():
        if not entry.startswith("#"):
            head, _, words = entry.partition(":")
            code, script, *letters = head.split()
            profiles.append(
                _Profile(code, script, frozenset("".join(letters)), frozenset(words.split()))
            )
    return profiles


@cache
def _english_and_foreign_words() -> tuple[frozenset[str], frozenset[str]]:
    """The frequent words that only English has, and those that only other languages have."""
    words = {each.code: each.words for each in _profiles()}
    english, others = words.pop("en"), frozenset().union(*words.values())
    return english - others, others - english
