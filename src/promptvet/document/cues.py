"""The words by which authors set examples and input apart from instructions.

These run on every block, so a text is tokenised only if it has one of the words that matter.
"""

from functools import lru_cache
from typing import Literal

from promptvet.document.parts import Use
from promptvet.english import Matcher, Reading, table, words
from promptvet.english.lexemes import PIECE

# What the label of a line announces. See `shot_labels` in the lexicon for the last four.
Label = Literal[
    "example",
    "material",
    "rules",
    "asking_speaker",
    "asking_field",
    "answering_speaker",
    "answering_field",
]

_LONGEST_LABEL = 44
_OPENING = 48
_ENDING = 200
_ORNAMENTS = " \t\n*_#>-[]<()|\"'0123456789"

_EXAMPLE_TITLE = Matcher("<example_title>")
_MATERIAL_TITLE = Matcher("<material_title>")
_EXAMPLE_LABEL = Matcher("<example_label>")
_EXPECTED_LABEL = Matcher("<expected_label>")
_EXAMPLE_LEAD_IN = Matcher("<example_lead_in>")
_MATERIAL_LEAD_IN = Matcher("<material_lead_in>")
_ORDER = Matcher("<order_opening>")
_SENTENCE = Matcher(
    "<ornaments> VERB ( your | it | them | in | every | each | all ) | NUM ( words | sentences )"
)
_LIKENERS = frozenset({"instance", "instance,", "such", "like", "resemble", "resembles"})
_POINTERS = frozenset({"following", "this", "given", "below", "here", "here's", "here’s"})
_LIST_POINTERS = frozenset({"following", "these", "below"})


def _pieces(text: str) -> set[str]:
    return set(PIECE.findall(text.lower()))


def _may_name_example(text: str) -> bool:
    lowered = text.lower()
    return "ample" in lowered or "shot" in lowered or "demonstration" in lowered or "e.g" in lowered


@lru_cache(maxsize=4096)
def use_of_title(title: str, *, tag: bool = False) -> Use:
    """What stands under a heading or inside a tag of this name."""
    title = title[:120].replace("_", " ").replace("-", " ").rstrip("0123456789")
    if _may_name_example(title) and _EXAMPLE_TITLE.match(Reading(title)):
        return "example"
    # A heading such as "Input" or "Code" usually describes the material; a tag holds it.
    return "material" if tag and _MATERIAL_TITLE.match(Reading(title)) else "instruction"


@lru_cache(maxsize=4096)
def use_after(lead_in: str) -> Use:
    """What follows a text that ends in a colon."""
    ending = " ".join(lead_in[-2 * _ENDING :].split())[-_ENDING:].rpartition(". ")
    # The full stop of "e.g." ends no sentence.
    last = ending[2] if not ending[0].endswith("e.g") else "".join(ending)
    likens = not _LIKENERS.isdisjoint(last.rstrip(":*_ ,").lower().rsplit(None, 4)[-4:])
    if (likens or _may_name_example(last)) and _EXAMPLE_LEAD_IN.search(Reading(last)):
        return "example"
    return "material" if material_start(last) == len(last.rstrip("*_ ")) else "instruction"


def material_start(sentence: str) -> int | None:
    """Where pasted text would start: just after "Summarise this article:"."""
    opening = sentence[: sentence.rfind(":") + 1]
    said = opening.lower().replace("*", " ").replace(":", " ").split()
    if _POINTERS.isdisjoint(said) or words("material_words").isdisjoint(_pieces(opening)):
        return None
    reading = Reading(opening)
    pointer = _MATERIAL_LEAD_IN.search(reading)
    if not pointer or not words("quoting_verbs").isdisjoint(
        reading.whole.cut(end=pointer.end).words
    ):
        return None
    return pointer.last.end


def points_at_list(paragraph: str) -> bool:
    """Whether its last sentence speaks of "these" or "the following", colon or not."""
    last = " ".join(paragraph[-_ENDING:].split()).rpartition(". ")[2]
    return not _LIST_POINTERS.isdisjoint(_pieces(last)) and not last.startswith("These")


def label_kind(line: str) -> Label | None:
    """What the label that opens a line announces: `Example 2:`, `Article:`, `User:`."""
    name, colon, rest = line[: 2 * _LONGEST_LABEL].partition(":")
    if not colon or len(name) > _LONGEST_LABEL:
        return None
    return _kind_of_name(name, rest.lstrip("* \n")[:1] in ("{", "[", '"'))


@lru_cache(maxsize=4096)
def _kind_of_name(name: str, holds_literal: bool) -> Label | None:
    bare = name.strip(_ORNAMENTS).lower()
    if kind := table("shot_labels").get(bare):
        return kind  # type: ignore[return-value]
    if bare in words("rule_titles"):
        return "rules"
    if _may_name_example(name) and _EXAMPLE_LABEL.match(Reading(name)):
        return "example"
    if holds_literal and "expected" in bare and _EXPECTED_LABEL.match(Reading(name)):
        return "example"
    is_named = bare.rpartition(" ")[2] in words("material_words")
    return "material" if is_named and _MATERIAL_TITLE.match(Reading(name)) else None


def gives_order(text: str) -> bool:
    """Whether it opens as an instruction does."""
    return _ORDER.match(Reading(text[:_OPENING])) is not None


@lru_cache(maxsize=4096)
def is_title(text: str) -> bool:
    """Whether a few words in bold or capitals name a section, and are not a rule."""
    reading = Reading(text)
    is_named = text.lower().startswith("your ") and text.count(" ") == 1
    return is_named or not (_ORDER.match(reading) or _SENTENCE.match(reading))
