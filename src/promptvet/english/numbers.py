"""Whole numbers, in digits or in words."""

from typing import NamedTuple

from promptvet.english.lexicon import table


class Numeral(NamedTuple):
    value: int
    # How many words it takes.
    size: int


def value_of(word: str) -> int | None:
    """The value of one word: "1,200", "2k", "twelve"."""
    digits = word.replace(",", "").removesuffix("k")
    if digits.isascii() and digits.isdigit() and len(digits) <= 9:
        return int(digits) * (1000 if word[-1] == "k" else 1)
    spelt = table("numbers").get(word)
    return None if spelt is None else int(spelt)


def numeral(words: list[str]) -> Numeral | None:
    """The number that these words open with: "a dozen", "two hundred and ten", "three (3)"."""
    if words[:3] == ["half", "a", "dozen"]:
        return Numeral(6, 3)
    if words[0] in ("a", "one") and words[1:2] == ["single"]:
        return Numeral(1, 2)
    counts_one = words[0] == "a" and words[1:2] in (["dozen"], ["hundred"], ["thousand"])
    value = 1 if counts_one else value_of(words[0])
    if value is None:
        return None
    size = 1
    while size < len(words) and (counts_one or words[0].isalpha()):
        joined = words[size] == "and" and words[size - 1] in ("hundred", "thousand")
        word = words[size + joined] if size + joined < len(words) else ""
        part = value_of(word) if word.isalpha() else None
        if part is not None and word in ("dozen", "hundred", "thousand") and not joined:
            thousands = value - value % 1000 if part == 100 else 0
            value = thousands + (value - thousands) * part
        elif part and value >= 20 and value % (10 if part < 10 else 100) == 0:
            value += part
        else:
            break
        size += 1 + joined
    if words[size : size + 3] == ["(", str(value), ")"]:
        size += 3
    return Numeral(value, size)
