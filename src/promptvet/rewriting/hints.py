"""Lines that say what to type in order to meet a rule, for a model that would miss the rule.

There are none for commas, JSON, initial capitals, endings or ranges of length: on a real model
such lines gained nothing, or spoiled the reply.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from promptvet.constraints.model import Constraint

# A model overshoots a size that it is given, so it is told to aim at this share of a cap.
AIM = 0.6
AIMED_CAPS, AIMED_SENTENCE_CAPS = range(10, 151), range(3, 16)
# Up to this cap the size is also given in sentences, which a model can count.
MOST_COUNTED_WORDS = 100
SENTENCE_WORDS = 15
MOST_EARLY_TERMS = 3

_CASES = {
    "lower": "write every letter in lowercase, like this.",
    "upper": "WRITE EVERY LETTER IN UPPERCASE, LIKE THIS.",
}
_MARKED = {
    "highlights": "Put {} phrases between asterisks, like *this phrase*.",
    "placeholders": "Put in {} placeholders in square brackets, like [name] and [date].",
}
# A reply that is laid out in parts has no number of sentences to aim at.
_LAID_OUT = ("format", "count", "section", "separator", "layout")
_OPENINGS = ("starts_with", "wrapping_quotes", "title", "choice")


class Hint(NamedTuple):
    line: str
    assumption: str | None = None


def hints(rules: Sequence[Constraint], others: Sequence[Constraint]) -> list[Hint]:
    """Hints for `rules` that the `others` leave room for. The reply's first line comes last."""
    asked = [rule for rule in rules if not rule.requirement.forbids]
    is_sized_otherwise = any(rule.kind == "length" for rule in others)
    size = [] if is_sized_otherwise else [*_words(rules, others)] or [*_fewer_sentences(rules)]
    found = [*size, *_marks(asked), *_case(asked)]
    if not any(map(_rules_the_opening, (*rules, *others))):
        # Keywords are seldom missed, so their hint must not draw attention from another.
        found = [*found, *_heading(asked)] or [*_early_terms(asked)]
    return list(dict.fromkeys(found))


def _rules_the_opening(rule: Constraint) -> bool:
    is_data = rule.params.get("format") in ("json", "xml", "html", "yaml", "csv", "code_block")
    return is_data or rule.kind in _OPENINGS


def _bounds(rules: Sequence[Constraint], unit: str) -> tuple[int, int]:
    """The tightest limits in that unit, with 0 for none."""
    limits = [rule.params for rule in rules if rule.params.get("unit") == unit]
    least = max((limit["min"] or 0 for limit in limits), default=0)
    return least, min((limit["max"] for limit in limits if limit["max"]), default=0)


def _words(rules: Sequence[Constraint], others: Sequence[Constraint]) -> Iterator[Hint]:
    least, most = _bounds(rules, "words")
    if least or most not in AIMED_CAPS:
        return
    # A cap in brackets is an aside, and mostly one that the rewrite itself has put in.
    if any(f"({rule.quote})" in rule.sentence.text for rule in rules if rule.kind == "length"):
        return
    step = 5 if most > 20 else 1
    words = step * round(AIM * most / step)
    size = f"about {words} words"
    if most <= MOST_COUNTED_WORDS and (count := _sentences(words, [*rules, *others])):
        size = f"{count} short sentence{'s' * (count > 1)}, {size} in all"
    yield Hint(f"Write {size}.", f"{size} will do")


def _fewer_sentences(rules: Sequence[Constraint]) -> Iterator[Hint]:
    _, most = _bounds(rules, "sentences")
    has_floor = any(rule.kind == "length" and rule.params["min"] for rule in rules)
    if most in AIMED_SENTENCE_CAPS and not has_floor:
        size = f"{round(AIM * most)} sentences"
        yield Hint(f"Write {size}.", f"{size} will do")


def _sentences(words: int, rules: Sequence[Constraint]) -> int:
    fewest, most = _bounds(rules, "sentences")
    in_parts = any(
        rule.kind in _LAID_OUT or rule.params.get("unit") in ("lines", "paragraphs")
        for rule in rules
    )
    if in_parts and not fewest:
        return 0
    count = max(fewest + 1, words // SENTENCE_WORDS)
    return min(count, most or count)


def _marks(rules: Sequence[Constraint]) -> Iterator[Hint]:
    for unit, line in _MARKED.items():
        least, most = _bounds(rules, unit)
        if least and not most:
            yield Hint(line.format(least + 1), f"{least + 1} {unit} are not too many")


def _case(rules: Sequence[Constraint]) -> Iterator[Hint]:
    for rule in rules:
        if rule.kind == "case" and rule.params["case"] in _CASES:
            yield Hint(_CASES[rule.params["case"]])


def _early_terms(rules: Sequence[Constraint]) -> Iterator[Hint]:
    wanted = [rule.params for rule in rules if rule.kind == "word"]
    once = [each for each in wanted if each["min"] == 1 and not (each["max"] or each["any"])]
    terms = list(dict.fromkeys(term for each in once for term in each["terms"]))
    if 0 < len(terms) <= MOST_EARLY_TERMS and not any('"' in term for term in terms):
        *first, last = (f'"{term}"' for term in terms)
        listed = f"{', '.join(first)} and {last}" if first else last
        yield Hint(f"Use {listed} in your first sentence.", f"the first sentence can hold {listed}")


def _heading(rules: Sequence[Constraint]) -> Iterator[Hint]:
    """No sample title is given, as a model would copy it."""
    named = [rule.params for rule in rules if rule.kind == "heading_level"]
    levels = sorted({each["level"] for each in named if not each["deepest"]})
    if not named and _bounds(rules, "heading_levels")[0] > 1:
        levels = [1, 2]
    marks = ["#" * level for level in levels]
    if len(marks) == 1:
        line = f'Start with a heading that names the subject, marked with "{marks[0]}".'
    elif marks:
        line = f'Start with a "{marks[0]} " heading, then a "{marks[1]} " subheading.'
    else:
        return
    yield Hint(line, "the reply may open with its heading")
