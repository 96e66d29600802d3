"""The grammar's word lists, kept in `words/*.toml`, and patterns composed from them.

In a pattern, `@name` stands for a word list or for a piece given to `define`, `@name~` also
matches the list's regular inflections, and a space stands for any run of spaces.
"""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from promptvet.english.masking import LITERAL, SLOT

_REFERENCE = re.compile(r"@([a-z_]+)(~?)")
_SPACE = re.compile(r"\\.|\[(?:\\.|[^\]])*\]| \??")
_PIECES = {"literal": LITERAL, "slot": f"{SLOT}++", "word": r"[a-z][\w'-]*+"}


@cache
def _entries() -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for file in sorted((Path(__file__).parent / "words").glob("*.toml")):
        entries |= tomllib.loads(file.read_text(encoding="utf-8"))
    return entries


def _split(listing: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in listing.split(",") if phrase.strip()]


@cache
def table(name: str) -> dict[str, str]:
    """A table of synonyms, as a map from each phrase to the key that it stands under."""
    return {phrase: key for key, listing in _entries()[name].items() for phrase in _split(listing)}


@cache
def words(name: str) -> frozenset[str]:
    """The phrases of a list, or all those of a table."""
    entry = _entries()[name]
    return frozenset(_split(entry) if isinstance(entry, str) else table(name))


def meaning(name: str, phrase: str) -> str:
    """The key in table `name` of a phrase that a pattern matched."""
    return table(name)[" ".join(phrase.split())]


def triggers(*names: str) -> frozenset[str]:
    """The longest word of each phrase: a sentence with none of them holds none of the phrases."""
    phrases = (re.findall(r"[^\W\d_]+(?:'[a-z]+)?", p) for name in names for p in words(name))
    return frozenset(max(reversed(parts), key=len) for parts in phrases if parts)


def inflections(word: str) -> set[str]:
    """The spellings that a regular verb or noun may take. Some of them are not words."""
    if word.endswith("e"):
        return {word, f"{word}s", f"{word}d", f"{word[:-1]}ing"}
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return {word, f"{word[:-1]}ies", f"{word[:-1]}ied", f"{word}ing"}
    plural = f"{word}es" if word.endswith(("s", "x", "z", "ch", "sh", "o")) else f"{word}s"
    forms = {word, plural, f"{word}ed", f"{word}ing"}
    if re.search("[^aeiou][aeiou][bdgmnpt]$", word):
        forms |= {f"{word}{word[-1]}ed", f"{word}{word[-1]}ing"}
    return forms


@cache
def lemmas(name: str) -> dict[str, str]:
    """Each inflection of a list's words, with the word that it inflects."""
    listed = words(name)
    forms = {form: word for word in sorted(listed) for form in inflections(word)}
    forms |= {form: word for form, word in table("irregular").items() if word in listed}
    return forms | {word: word for word in listed}


def define(name: str, source: str) -> None:
    """Name a piece of grammar, for use in other patterns."""
    _PIECES[name] = source


class Pattern:
    """A regular expression over masked text. Compiling waits for its first use."""

    def __init__(self, source: str) -> None:
        self._source = source

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(_SPACE.sub(_spaces, _expand(self._source)))

    def match(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self.regex.match(text, start)

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return self.regex.fullmatch(text)

    def search(self, text: str, start: int = 0, end: int = 1 << 30) -> re.Match[str] | None:
        return self.regex.search(text, start, end)

    def finditer(self, text: str, start: int = 0, end: int = 1 << 30) -> Iterable[re.Match[str]]:
        return self.regex.finditer(text, start, end)

    def before(self, text: str, end: int, reach: int = 90) -> re.Match[str] | None:
        """Search the text just left of `end`; the pattern should finish with `$`."""
        return self.regex.search(text, max(0, end - reach), end)


def _spaces(match: re.Match[str]) -> str:
    """Widen a space, unless it is escaped or inside a character class."""
    return {" ": " +", " ?": " *"}.get(match[0], match[0])


def _expand(source: str) -> str:
    return _REFERENCE.sub(lambda reference: _piece(reference[1], bool(reference[2])), source)


@cache
def _piece(name: str, inflected: bool) -> str:
    if name in _PIECES:
        return f"(?:{_expand(_PIECES[name])})"
    phrases = sorted(lemmas(name) if inflected else words(name))
    return f"(?:{_trie(phrases)}(?![a-z]))"


def _trie(phrases: list[str]) -> str:
    """Sorted phrases as one alternation that shares prefixes and prefers the longest."""
    if len(phrases) == 1:
        return re.sub(r"([.+*?()\[\]|^$\\])", r"\\\1", phrases[0])
    branches = [
        _trie([initial]) + _trie([phrase[1:] for phrase in group])
        for initial, group in groupby(filter(None, phrases), key=lambda phrase: phrase[0])
    ]
    if phrases[0] and len(branches) == 1:
        return branches[0]
    return f"(?:{'|'.join(branches)}){'' if phrases[0] else '?'}"
