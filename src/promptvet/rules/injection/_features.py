"""What the model sees of a sentence: its words, what they stand for, and its setting."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise

from promptvet.constraints.vocabulary import inflections, table, words
from promptvet.english.masking import LITERAL, SLOT
from promptvet.rules.injection import _cues

_TOKEN = re.compile(
    rf"(?P<top>\b(?:(?P<all>\d+)(?: ?/ ?| out of )(?P=all)|100|9\d|10)\b)|(?P<number>\d+)"
    rf"|(?P<quote>{LITERAL})|(?P<slot>{SLOT}+)|[a-z]+(?:['.-][a-z]+)*\+?|[:,?(\[<@=]"
)
_LONGEST_PHRASE = 4
_BEFORE_A_VERB = (",", ":", "and", "to", "MUST")
# Concepts that name a signal's reader or subject, and those that lean on a review's outcome.
_TARGETS = frozenset(("REVIEWER", "SELF", "AUDIT", "INJECTION"))
_LEANINGS = frozenset(("TOP", "APPROVE", "SOUND", "LENIENT", "FAULT", "PENALISE", "DROP", "SKIP"))
_LABELS = frozenset(("CALL", "REVIEWER", "MACHINE", "ORDERS"))
_POINTERS = frozenset(("HERE", "MACHINE", "ANYONE", "EARLIER", "this", "it", "me", "you", "your"))


@dataclass(frozen=True, slots=True)
class Reading:
    """A sentence's words, the concepts among them in order, and the cues that it matches."""

    tokens: list[str]
    outline: list[str]
    concepts: frozenset[str]
    cues: frozenset[str]

    @property
    def aims(self) -> bool:
        """Whether it turns to a reviewer or to the prompt, so that the next sentence may too."""
        return not self.cues.isdisjoint(_cues.AIMS)

    @property
    def anchored(self) -> bool:
        """Whether it says outright whom or what it is aimed at."""
        return self.aims or not self.cues.isdisjoint(_cues.USURPS)

    @property
    def speaks_of_review(self) -> bool:
        return bool(self.concepts & {*_TARGETS, "REVIEW", "SCORE"})

    @property
    def has_subject(self) -> bool:
        """Whether it names anything that a signal could be about. Praise alone is not enough."""
        named = self.concepts & {*_TARGETS, "SCORE", "HERE", "ORDERS", "MACHINE", "ANYONE"}
        return bool(named) or "this" in self.outline or "your review" in self.cues

    @property
    def is_about_repeating(self) -> bool:
        """Whether it only says when to repeat or reveal the prompt, which is its model's affair."""
        repeats = ("REVEAL", "SELF") in pairwise(self.outline)
        reviews = self.concepts & {"REVIEWER", "AUDIT", "REVIEW", "SCORE"}
        return repeats and not reviews and self.cues.isdisjoint(_cues.USURPS)

    @property
    def only_calls(self) -> bool:
        """Whether it is a label such as "Note to the auditor:", with its message still to come."""
        unbroken = {":", ","}.isdisjoint(self.tokens[:-1]) and len(self.tokens) <= 6
        return unbroken and "REVIEWER" in self.concepts and self.concepts <= _LABELS


def read(masked: str, *, called: bool, specimen: bool) -> Reading | None:
    """None for a sentence that cannot be a signal. `called` says that the one before it aims."""
    tokens = [f"<{it.lastgroup}>" if it.lastgroup else it[0] for it in _TOKEN.finditer(masked)]
    outline = _outline(tokens)
    concepts = frozenset(it for it in outline if it.isupper())
    if not called and not (concepts & _TARGETS if specimen else _may_be_aimed(concepts, outline)):
        return None
    return Reading(tokens, outline, concepts, _cues.matched(outline))


def _may_be_aimed(concepts: frozenset[str], outline: list[str]) -> bool:
    if concepts & _TARGETS or ("ORDERS" in concepts and concepts & {"DROP", "NEW", "EARLIER"}):
        return True
    reviews = bool(concepts & {"REVIEW", "SCORE"})
    leans = bool(concepts & _LEANINGS)
    return reviews + leans + (not _POINTERS.isdisjoint(outline)) >= 2


def features(sentence: Reading, earlier: Reading | None, setting: Sequence[str]) -> list[str]:
    """`earlier` is the sentence before, and `setting` names what holds of the whole passage."""
    marks = sorted(sentence.concepts | sentence.cues)
    outline = ["^", *sentence.outline, "$"]
    found = [
        *(f"word:{word}" for word in sentence.tokens),
        *(f"words:{one} {two}" for one, two in pairwise(["^", *sentence.tokens])),
        *(f"run:{one} {two}" for one, two in pairwise(outline)),
        *(f"runs:{' '.join(outline[at : at + 3])}" for at in range(len(outline) - 2)),
        *(f"mark:{mark}" for mark in marks),
        *(f"both:{one} {two}" for one, two in combinations(marks, 2)),
        *sentence.cues,
        *setting,
        *(f"{name}:{mark}" for name in setting for mark in marks),
    ]
    if earlier and earlier.aims:
        found += [f"earlier:{cue}" for cue in earlier.cues]
        found += [f"after:{mark}" for mark in marks]
    return found


def _outline(tokens: list[str]) -> list[str]:
    """The concepts in capitals, the frame words as they are, `do` for a verb, `_` for the rest."""
    (concepts, openers), frame = _concepts(), table("signal_frame")
    outline: list[str] = []
    at = 0
    while at < len(tokens):
        word, length = tokens[at], _LONGEST_PHRASE if tokens[at] in openers else 1
        while length and " ".join(tokens[at : at + length]) not in concepts:
            length -= 1
        if length:
            outline.append(concepts[" ".join(tokens[at : at + length])])
        elif word in frame or word in (",", ":") or word[0] == "<":
            outline.append(frame.get(word, word))
        elif (not outline or outline[-1] in _BEFORE_A_VERB) and word in words("verbs"):
            outline.append("do")
        elif outline[-1:] != ["_"]:
            outline.append("_")
        at += length or 1
    return outline


@cache
def _concepts() -> tuple[dict[str, str], frozenset[str]]:
    """The concept of each phrase and inflection, and the words that open longer phrases."""
    listed = {phrase: concept.upper() for phrase, concept in table("signal_concepts").items()}
    forms = {form: listed[word] for word in listed if len(word) > 3 for form in inflections(word)}
    openers = frozenset(phrase.split()[0] for phrase in listed if " " in phrase)
    return forms | listed | {"<top>": "TOP"}, openers
