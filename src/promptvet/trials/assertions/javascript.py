"""Text and numbers as JavaScript has them, where promptfoo's verdicts depend on it."""

import json
import math
import re
from collections.abc import Mapping
from decimal import Decimal

SPACE = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def code_units(text: str) -> str:
    """One character for each UTF-16 unit, so that an emoji counts as two."""
    return _ASTRAL.sub(_surrogates, text)


def number_text(number: float) -> str:
    """`String(number)`: 1.0 is "1", and 0.00001 has no exponent."""
    if not math.isfinite(number):
        return json.dumps(number)
    if number == 0 or 1e-6 <= abs(number) < 1e21:
        return f"{Decimal(repr(number + 0.0)).normalize():f}"
    return re.sub(r"(?<=e[+-])0", "", repr(number + 0.0))


def stringify(data: object) -> str:
    """`JSON.stringify(data)`."""
    if isinstance(data, Mapping):
        # Keys that are array indexes come first, in order.
        keys = sorted(data, key=lambda k: int(k) if re.fullmatch(r"0|[1-9][0-9]{0,8}", k) else 1e9)
        return "{" + ",".join(f"{stringify(key)}:{stringify(data[key])}" for key in keys) + "}"
    if isinstance(data, list):
        return "[" + ",".join(map(stringify, data)) + "]"
    if isinstance(data, float):
        return number_text(data) if math.isfinite(data) else "null"
    return json.dumps(data, ensure_ascii=False)


def _surrogates(match: re.Match[str]) -> str:
    high, low = divmod(ord(match[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)
