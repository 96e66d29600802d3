"""What governs a sentence: headings, lead-ins, and conditions earlier in its paragraph."""

from dataclasses import dataclass
from typing import Literal

from promptvet.document.parts import Section, Sentence
from promptvet.english import Matcher, Reading, words

# "general" restricts nothing, and "ban" negates. Under "faults", "input" and "options" stand things
# to look for, descriptions, and choices. A "subject" is any other: it may name a part of the reply,
# a step, a mode or a topic.
Effect = Literal["general", "ban", "condition", "faults", "input", "options", "subject"]

_BAN = Matcher("<ban_title>")
_LISTS: dict[Effect, Matcher] = {
    "faults": Matcher("<fault_title>"),
    "input": Matcher("<input_title>"),
    "options": Matcher("<option_title>"),
}


@dataclass(frozen=True, slots=True)
class Governor:
    """A heading, tag, lead-in, or earlier condition, and what it does to the rules under it."""

    effect: Effect
    # As a person would quote it: "When reviewing code".
    text: str
    reading: Reading
    source: Section | Sentence


@dataclass(frozen=True, slots=True)
class Context:
    # Outermost first.
    governors: tuple[Governor, ...] = ()

    @property
    def negates(self) -> bool:
        return bool(self.governors) and self.governors[-1].effect == "ban"

    @property
    def conditions(self) -> tuple[str, ...]:
        return tuple(each.text for each in self.governors if each.effect == "condition")

    @property
    def is_understood(self) -> bool:
        return all(each.effect in ("general", "ban", "condition") for each in self.governors)

    @property
    def narrowing(self) -> tuple[Governor, ...]:
        """The governors that a rule cannot be quoted or moved without."""
        return tuple(each for each in self.governors if each.effect != "general")

    def under(self, governor: Governor) -> "Context":
        return Context((*self.governors, governor))


def governor_of(reading: Reading, source: Section | Sentence) -> Governor:
    """What a title or a lead-in does."""
    text = " ".join(reading.whole.trimmed().text.split())
    last = reading.clauses[-1] if reading.clauses else None
    if _BAN.search(reading) or (last and last.bans and not last.object):
        return Governor("ban", text, reading, source)
    for effect, title in _LISTS.items():
        if title.search(reading):
            return Governor(effect, text, reading, source)
    if all(t.lemma in words("general_title_words") or t.tag == "PUNCT" for t in reading.tokens):
        return Governor("general", text, reading, source)
    is_condition = last is not None and last.restrictions and not last.phrase
    return Governor("condition" if is_condition else "subject", text, reading, source)
