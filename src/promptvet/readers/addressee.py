"""Whom a text speaks to: a model, or a person at a terminal.

Files are recognised even on a cached run, so the reader of English is loaded only for a text that
holds one of a few cues.
"""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from promptvet.english import Matcher, Reading

_CUES = (
    "you are", "you're", "you’re", "you will", "act as", "serve as", "role is", "job is", "task is",
    "goal is", "mission is", "purpose is", "persona is",
)  # fmt: skip
_ROLE_LABELS = (
    "system", "system prompt", "system message", "identity", "identity and purpose", "role",
    "persona",
)  # fmt: skip
_DECORATION = " \t\r#*_>\ufeff-"
_OPENING_CHARACTERS = 400


def sounds_standing(body: str) -> bool:
    """Whether the text opens by telling the model who it is."""
    for line in body[:_OPENING_CHARACTERS].split("\n"):
        line = _undecorated(line)
        if line.partition(":")[0].rstrip(_DECORATION).lower() in _ROLE_LABELS:
            return True
        if _has_cue(line) and _casts(next(sentences_of(line), None)):
            return True
    return False


def addresses_a_model(text: str) -> bool:
    """Whether any sentence tells its reader who to be, or what its work is."""
    lines = filter(_has_cue, text.split("\n"))
    pieces = (piece for line in lines for piece in line.split(": "))
    sentences = (each for piece in pieces for each in sentences_of(_undecorated(piece)))
    # A line that starts in lower case goes on with a sentence: "if\nyou are the owner".
    whole = (each for each in sentences if each.text[0].isupper())
    return any(_casts(each) or named("briefing").match(each) for each in whole)


def asks_at_a_terminal(text: str) -> bool:
    """ "Enter your name", "(press any key)"."""
    lowered = text.lower()
    if "enter" not in lowered and "any key" not in lowered:
        return False
    return any(named("terminal_request").search(first) for first in list(sentences_of(text))[:1])


@cache
def named(pattern: str) -> "Matcher":
    from promptvet.english import Matcher

    return Matcher(f"<{pattern}>")


def sentences_of(paragraph: str) -> "Iterator[Reading]":
    from promptvet.english import Reading
    from promptvet.english.masking import mask
    from promptvet.english.sentences import split_sentences

    spans = split_sentences(paragraph, mask(paragraph))
    return (Reading(paragraph[start:end]) for start, end in spans)


def _has_cue(line: str) -> bool:
    return any(map(line.lower().__contains__, _CUES))


def _undecorated(line: str) -> str:
    line = line.lstrip(_DECORATION)
    tag, closed, rest = line.partition(">")
    return rest.lstrip() if closed and tag[:1] == "<" and tag[1:].isidentifier() else line


def _casts(sentence: "Reading | None") -> bool:
    match = named("casting").match(sentence) if sentence else None
    if not match or not match["name"]:
        return bool(match)
    name = match["name"].first
    written = match.source.text
    return written[name.start].isupper() or name.tag == "SLOT" or written[: name.start][-1] == "*"
