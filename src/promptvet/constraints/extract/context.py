"""What governs a sentence: headings, lead-ins, labels, and what was said earlier in its block."""

from typing import Literal

from msgspec import Struct

from promptvet.document.parts import Section, Sentence
from promptvet.english import Reading

# "general" restricts nothing, and "ban" negates. Under "faults", "input", "options", "speech" and
# "reasons" stand things to look for, descriptions, choices, quoted words and explanations. A
# "subject" is any other: it may name a part of the reply, a step, a mode or a topic. What is
# "unclear" may turn a sentence into its opposite: a ban that might reach it, or "Do's and don'ts".
Effect = Literal[
    "general",
    "ban",
    "condition",
    "faults",
    "input",
    "options",
    "speech",
    "reasons",
    "subject",
    "unclear",
]
# A "title" is a heading or a tag, and a "lead-in" may be a parent item. A "label" opens the
# sentence or an earlier one of its block, and "earlier" is anything else said there. A "branch" is
# a template's.
Form = Literal["title", "lead-in", "label", "earlier", "branch"]


class Governor(Struct, frozen=True):
    """Words outside a clause, and what they do to it."""

    effect: Effect
    # As a person would quote it: "When reviewing code".
    text: str
    reading: Reading
    source: Section | Sentence
    form: Form = "title"
    # The verb of a ban whose items are its objects: "discuss" in "Never discuss:".
    verb: str = ""


class Context(Struct, frozen=True):
    # Outermost first.
    governors: tuple[Governor, ...] = ()

    @property
    def negates(self) -> bool:
        return any(each.effect == "ban" for each in self.governors)

    @property
    def conditions(self) -> tuple[str, ...]:
        """Those in words. A template's are in `Sentence.branches`."""
        found = (each for each in self.governors if each.effect == "condition")
        return tuple(each.text for each in found if each.form != "branch")

    @property
    def is_understood(self) -> bool:
        return all(each.effect in ("general", "ban", "condition") for each in self.governors)

    @property
    def narrowing(self) -> tuple[Governor, ...]:
        """The governors that a rule cannot be quoted or moved without."""
        return tuple(each for each in self.governors if each.effect != "general")

    def under(self, *governors: Governor) -> "Context":
        return Context((*self.governors, *governors)) if governors else self


def on_one_line(text: str) -> str:
    """As a reader would quote it, without line breaks or bold marks."""
    return " ".join(text.replace("**", "").split())
