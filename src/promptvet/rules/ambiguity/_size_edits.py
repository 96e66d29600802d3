"""Putting a measure in the place of a size word."""

from typing import NamedTuple

from promptvet.document.edits import Edit
from promptvet.english import Matcher, Phrase, table
from promptvet.rules.ambiguity._wordings import Wording

_DEGREES = Matcher("@degree_words+")
_ECHO = Matcher("( as possible )? ( and ( sweet | to the point | @size_words.small ) )?")
_KEEPS = Matcher("keep~ | should | must")
_JOINTS = (",", "and", "but", "yet", "or")


class Scale(NamedTuple):
    """The most for a short text of some kind, and the least for a long one."""

    short: int
    long: int
    unit: str


def scale_of(noun: str) -> Scale | None:
    listed = table("size_scales").get(noun, "").split()
    return Scale(int(listed[0]), int(listed[1]), listed[2]) if listed else None


def suggest_value(sense: str, noun: str, *, is_excess: bool) -> str | None:
    """A measure that could stand for the word. There is none for "shorter": the text is unknown."""
    scale = scale_of(noun)
    if not scale or sense in ("relative", "amount"):
        return None
    short, long, unit = scale
    if sense == "middling":
        return f"{short}-{2 * short} {unit}"
    is_large = sense in ("large", "deep", "big")
    if is_excess:
        return f"under {2 * short} {unit}" if is_large else f"at least {short} {unit}"
    return f"at least {long} {unit}" if is_large else f"under {short} {unit}"


def attribute_edit(word: Wording, head: Phrase, value: str) -> Edit:
    """ "A short email" becomes "an email of under 100 words"."""
    whole, graded = word.sentence.whole, _graded(word)
    before, after = whole.cut(end=graded.start), whole.cut(head.end)
    if not before or before.last.word in _JOINTS or word.after.first.word in _JOINTS:
        return word.append(head, f" ({value})")
    rest = word.after.cut(end=head.end).unquoted
    text = f"{rest} ({value})" if after.words[:1] == ("of",) else f"{rest} of {value}"
    if before.last.word not in ("a", "an"):
        return word.replace(whole.cut(graded.start, head.end), text)
    replaced = whole.cut(graded.start - 1, head.end)
    vowel = text[0].lower() in "aeio" or text.lower().startswith(("up", "un", "hon"))
    return word.replace(replaced, f"{replaced.text[0]}{'n' if vowel else ''} {text}")


def adverb_edit(word: Wording, value: str) -> Edit:
    adverb, before, after = _extent(word)
    if not before and after.words[:1] != ("and",):
        return word.replace(adverb, f"In {value}" if after.words[:1] == (",",) else f"In {value},")
    if before and _is_last(after) and before.last.word not in _JOINTS:
        return word.replace(adverb, f"in {value}")
    return word.append(adverb, f" (in {value})")


def predicate_edit(word: Wording, value: str, *, is_plain: bool) -> Edit:
    predicate, before, after = _extent(word)
    if after.words[:1] == ("side",):
        return word.append(after.cut(end=after.start + 1), f" ({value})")
    is_kept = _KEEPS.search(before.cut(before.end - 7)) and before.last.word not in _JOINTS
    if is_plain and is_kept and _is_last(after):
        return word.replace(predicate, value)
    return word.append(predicate, f" ({value})")


def _extent(word: Wording) -> tuple[Phrase, Phrase, Phrase]:
    """The word with those that only grade or echo it, and what stands before and after that."""
    whole, echo = word.sentence.whole, _ECHO.match(word.after)
    start, end = _graded(word).start, echo.end if echo else word.phrase.end
    return whole.cut(start, end), whole.cut(end=start), whole.cut(end)


def _graded(word: Wording) -> Phrase:
    degrees = word.follows(_DEGREES)
    return word.sentence.whole.cut((degrees or word.phrase).start, word.phrase.end)


def _is_last(after: Phrase) -> bool:
    return not after or after.first.word in (".", "!", ";", ":")
