"""The small shapes that many kinds of file share: lines, words, digits, braces and fences."""

import re
from collections.abc import Iterator
from itertools import accumulate

WORD = re.compile(r"\w+")
DIGITS = re.compile(r"\d+")
BRACE = re.compile("[{}]")
SURROGATE = re.compile("[\ud800-\udfff]")
_JSON_OPENER = re.compile(r"[{\[]")
_FENCE_MARKS = re.compile("`+|~+")


def line_starts(text: str) -> list[int]:
    """The offset of each line. Only a line feed ends one."""
    return list(accumulate((len(line) + 1 for line in text.split("\n")[:-1]), initial=0))


def placed_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line's offset, and its text without the line feed."""
    return zip(line_starts(text), text.split("\n"), strict=True)


def opens_tag(text: str) -> bool:
    """Whether a Jinja or Nunjucks expression, statement or comment begins anywhere in the text."""
    return "{{" in text or "{%" in text or "{#" in text


def json_starts(text: str, openers: str = "{[") -> Iterator[int]:
    """The offsets at which an object or an array could begin."""
    return (match.start() for match in _JSON_OPENER.finditer(text) if match[0] in openers)


def fence_around(text: str, mark: str = "`") -> str:
    """The shortest fence that nothing in the text can close."""
    return mark * max([3, *(len(run) + 1 for run in _FENCE_MARKS.findall(text) if run[0] == mark)])
