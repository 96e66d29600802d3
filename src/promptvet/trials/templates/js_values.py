"""Data as JavaScript prints and compares it."""

import json
import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from promptvet.trials.values import Spelled

UNDEFINED: Any = object()
# What `trim` removes.
SPACE = (
    " \t\n\v\f\r\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)


def js_text(value: object) -> str:
    """As `String(value)`, but nothing for no value, and a case's number keeps its spelling."""
    if value is None or value is UNDEFINED:
        return ""
    if isinstance(value, list | tuple):
        return ",".join(map(js_text, value))
    if isinstance(value, Mapping):
        return "[object Object]"
    if isinstance(value, bool):
        return str(value).lower()
    return _number(value) if type(value) is float else str(value)


def js_json(value: object, indent: str = "", margin: str = "\n") -> str:
    """As `JSON.stringify`."""
    value = data_of(value)
    inner = margin + indent
    if isinstance(value, Mapping):
        colon = ": " if indent else ":"
        pairs = ((key, item) for key, item in entries(value) if item is not UNDEFINED)
        items, ends = [js_json(k) + colon + js_json(v, indent, inner) for k, v in pairs], "{}"
    elif isinstance(value, list | tuple):
        items, ends = [js_json(item, indent, inner) for item in value], "[]"
    elif isinstance(value, float):
        return _number(value) if math.isfinite(value) else "null"
    else:
        return json.dumps(value, ensure_ascii=False, default=str)
    if not items or not indent:
        return ends[0] + ",".join(items) + ends[1]
    return ends[0] + inner + f",{inner}".join(items) + margin + ends[1]


def entries(data: Mapping[Any, Any]) -> list[tuple[str, Any]]:
    """Keys that are whole numbers come first, in their order."""

    def rank(pair: tuple[str, Any]) -> float:
        key = pair[0]
        whole = key.isascii() and key.isdecimal() and len(key) < 10 and key == str(int(key))
        return int(key) if whole else math.inf

    return sorted(((js_text(key), item) for key, item in data.items()), key=rank)


def member(value: object, key: str) -> object:
    """`value[key]`, of the value's own properties."""
    if isinstance(value, Mapping):
        return value.get(key, UNDEFINED)
    if not isinstance(value, str | list | tuple):
        return UNDEFINED
    if key == "length":
        wide = isinstance(value, str) and not value.isascii()
        return len(str(value).encode("utf-16-le", "replace")) // 2 if wide else len(value)
    inside = key.isdecimal() and len(key) < 10 and int(key) < len(value)
    return value[int(key)] if inside else UNDEFINED


def identical(one: object, other: object) -> bool:
    """As `===`."""
    one, other = data_of(one), data_of(other)
    if any(isinstance(each, bool | Mapping | list | tuple) for each in (one, other)):
        return one is other
    return one == other


def data_of(value: object) -> object:
    return value.data if isinstance(value, Spelled) else value


def _number(value: float) -> str:
    if not math.isfinite(value):
        return json.dumps(value)
    if value == 0 or 1e-6 <= abs(value) < 1e21:
        return format(Decimal(repr(value + 0)).normalize(), "f")
    return repr(value).replace("e-0", "e-")
