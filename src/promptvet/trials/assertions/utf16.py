"""Text as JavaScript counts it."""

import re

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def code_units(text: str) -> str:
    """One character for each UTF-16 unit, so that an emoji counts as two."""
    return _ASTRAL.sub(_surrogates, text)


def _surrogates(match: re.Match[str]) -> str:
    high, low = divmod(ord(match[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)
