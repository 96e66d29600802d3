"""The genre that a prompt asks for, and what that genre leaves unsaid."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from promptvet.constraints import Spec
from promptvet.document.parts import Sentence
from promptvet.english import Matcher, Phrase, Reading, is_negated
from promptvet.metrics.mentions import Mention, first_mention, mention_of

# The task is set near the top; a genre named later is a detail of it.
OPENING_SENTENCES = 12
# At these limits or below there is no room for a long genre's usual parts.
TIGHT_LIMITS = {"characters": 500, "words": 80, "sentences": 4, "lines": 4, "paragraphs": 1}

# The verb, and the words that may stand before the name of its object.
_ASKS = Matcher("@commissioning_verbs object=( WORD&!PREP&!TO&!WH&!CONJ&!SUB | , ){1,9}")
# In "write an email validator" the object is no email.
_ENDS_OBJECT = Matcher("$ | PUNCT | QUOTE | PREP | TO | WH | CONJ | GERUND | PARTICIPLE")


class Genre(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A row of `data/genres.toml`, which explains the fields."""

    names: tuple[str, ...]
    expects: str
    stated: tuple[str, ...]
    sentence: str
    long: bool = False


class Expectation(NamedTuple):
    genre: Genre
    mention: Mention
    # The sentence that asks for the genre.
    sentence: Sentence


@cache
def genres() -> list[Genre]:
    content = (Path(__file__).parent / "data" / "genres.toml").read_bytes()
    return msgspec.toml.decode(content, type=dict[str, list[Genre]])["genre"]


def unstated_expectation(spec: Spec) -> Expectation | None:
    """The first genre asked for, unless the prompt deals with what it implies or has an example."""
    document = spec.document
    asked = next(filter(None, map(_asked_for, document.sentences[:OPENING_SENTENCES])), None)
    if not asked or any(block.use == "example" for block in document.blocks):
        return None
    stated = _any_of(asked.genre.stated)
    if first_mention(stated, document.sentences) or (asked.genre.long and _is_tight(spec)):
        return None
    return asked


def _asked_for(sentence: Sentence) -> Expectation | None:
    for request in _ASKS.finditer(sentence):
        if not _is_meant(sentence, request):
            continue
        named = ((name, genre) for genre in genres() for name in _names(genre, request["object"]))
        # "Cover letter" starts before "letter".
        if found := min(named, key=lambda each: each[0].start, default=None):
            return Expectation(found[1], mention_of(found[0], sentence), sentence)
    return None


def _is_meant(sentence: Sentence, request: Phrase) -> bool:
    """Whether it is asked for outright: not ruled out, not only supposed, and not "how to"."""
    clause = sentence.clause_at(request.start)
    return (
        clause is not None
        and not is_negated(clause, request.start)
        and not any(each.fronted and each.kind == "if" for each in clause.conditions)
        and sentence.whole.cut(end=request.start).words[-2:] != ("how", "to")
    )


def _names(genre: Genre, phrase: Phrase) -> Iterator[Phrase]:
    # One at a time, as "ad" may match where only "ad copy" ends the object.
    for wording in genre.names:
        for name in _any_of((wording,), "~").finditer(phrase):
            if _ENDS_OBJECT.match(phrase.source.whole.cut(name.end)):
                yield name


@cache
def _any_of(phrases: tuple[str, ...], ending: str = "") -> Matcher:
    return Matcher(" | ".join(" ".join(Reading(each).token_words) + ending for each in phrases))


def _is_tight(spec: Spec) -> bool:
    limits = (c.params for c in spec.constraints if c.kind == "length" and c.scope.whole)
    return any(
        isinstance(limit["max"], int) and limit["max"] <= TIGHT_LIMITS.get(limit["unit"], 0)
        for limit in limits
    )
