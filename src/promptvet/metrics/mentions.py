"""Finding wording in the instructions."""

from collections.abc import Iterable
from typing import NamedTuple

from promptvet.document.parts import Sentence
from promptvet.english import Matcher, Phrase


class Mention(NamedTuple):
    """A stretch of one turn's text."""

    message: int
    start: int
    end: int


def mention_of(phrase: Phrase, sentence: Sentence) -> Mention:
    start, end = phrase.offsets
    return Mention(sentence.message, sentence.start + start, sentence.start + end)


def first_mention(wording: Matcher, sentences: Iterable[Sentence]) -> Mention | None:
    for sentence in sentences:
        if match := wording.search(sentence):
            return mention_of(match, sentence)
    return None
