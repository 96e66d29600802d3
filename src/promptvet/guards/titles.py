"""Headings, tags and lead-ins that say nothing of when the rules under them hold."""

from functools import lru_cache

from promptvet.constraints.extract.context import governor_of
from promptvet.document.parts import Section, Sentence
from promptvet.english import Matcher, Reading

_NAMES_RULES = Matcher("@rule_list_nouns $")


@lru_cache(maxsize=256)
def is_general_title(title: Section | Sentence) -> bool:
    """As "Task", "Output format" and "Follow these rules:" are."""
    return governor_of(_reading(title), title).effect == "general"


def names_rules(title: Section | Sentence) -> bool:
    """Whether it is general, and calls what follows rules."""
    return _NAMES_RULES.search(_reading(title)) is not None and is_general_title(title)


def is_general_label(sentence: Sentence, colon: int) -> bool:
    """The same of the words before this offset in a sentence, as in "Tone: warm"."""
    return governor_of(Reading(sentence.text[:colon]), sentence).effect == "general"


def _reading(title: Section | Sentence) -> Reading:
    return title if isinstance(title, Sentence) else Reading(title.title.replace("_", " ")[:200])
