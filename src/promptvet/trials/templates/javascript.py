"""Values as JavaScript prints, compares and converts them."""

import json
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from jinja2 import Undefined

from promptvet.document.prompt import MAX_PROMPT_CHARACTERS
from promptvet.errors import InputError
from promptvet.trials.templates.jinja import MissingVariableError
from promptvet.trials.templates.js_values import SPACE, js_json, js_text
from promptvet.trials.values import Spelled

UNDEFINED = Undefined()

DECIMAL = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_OTHER_NUMERALS = ("0x", "0X", "0o", "0O", "0b", "0B", "Infinity", "-Infinity", "+Infinity")
_LARGEST_EXACT = 2**53


class Missing(Undefined):
    """A variable that no test sets. It can be tested for, but printing it is surely a mistake."""

    def refuse(self) -> MissingVariableError:
        return MissingVariableError(str(self._undefined_name))


class Unquoted(str):
    """A YAML date or infinite number, which promptfoo does not send as it is written."""

    def refuse(self) -> InputError:
        return InputError(f"promptfoo does not read {self} as text; quote it")


class Sealed(ABC):
    """An object that gives a member by name, and cannot be used as a whole."""

    @abstractmethod
    def member(self, name: str) -> str: ...

    @abstractmethod
    def refuse(self) -> InputError: ...


def kind(value: object) -> str:
    if isinstance(value, Sealed):
        raise value.refuse()
    if isinstance(value, Spelled):
        value = value.data
    if value is None or isinstance(value, Undefined):
        return "null" if value is None else "undefined"
    if isinstance(value, int | float):
        return "boolean" if isinstance(value, bool) else "number"
    return "text" if isinstance(value, str) else "mapping" if isinstance(value, Mapping) else "list"


def is_nothing(value: object) -> bool:
    return value is None or isinstance(value, Undefined)


def is_truthy(value: object) -> bool:
    return kind(value) in ("list", "mapping") or bool(value)


def double(number: float) -> float:
    """The nearest number that JavaScript has, as an int if it is whole."""
    if not math.isfinite(number := float(number)):
        raise InputError("a number is infinite or undefined")
    return int(number) if number.is_integer() and abs(number) <= _LARGEST_EXACT else number


def to_text(value: Any) -> str:
    """`String(value)`."""
    if isinstance(value, Missing | Unquoted):
        raise value.refuse()
    if isinstance(value, str | Spelled):
        return str(value)
    match kind(value):
        case "number":
            return js_text(float(value))
        case "boolean":
            return "true" if value else "false"
        case "list":
            return joined(value, ",")
        case "mapping":
            raise InputError("promptfoo would send a mapping as [object Object]; add `| dump`")
    return kind(value)


def printed(value: object) -> str:
    return "" if is_nothing(value) and not isinstance(value, Missing) else to_text(value)


def joined(items: Any, separator: str) -> str:
    texts, size = [], 0
    for item in items:
        texts.append(printed(item))
        size += len(texts[-1]) + len(separator)
        check_size(size)
    return separator.join(texts)


def check_size(characters: int) -> None:
    if characters > MAX_PROMPT_CHARACTERS:
        raise InputError(f"the template makes more than {MAX_PROMPT_CHARACTERS:,} characters")


def to_number(value: Any) -> float:
    """`Number(value)`."""
    if kind(value) in ("list", "mapping"):
        raise InputError(f"a {kind(value)} is used as a number")
    if not isinstance(value, str):
        return math.nan if isinstance(value, Undefined) else float(value or 0)
    text = value.strip(SPACE) or "0"
    if text.startswith(_OTHER_NUMERALS):
        raise InputError(f"the text {text[:20]!r} as a number is not supported")
    return float(text) if DECIMAL.fullmatch(text) else math.nan


def strictly_equal(left: Any, right: Any) -> bool:
    if kind(left) != kind(right):
        return False
    if kind(left) in ("list", "mapping"):
        raise InputError(f"comparing two {kind(left)}s is not supported")
    return is_nothing(left) or bool(left == right)


def loosely_equal(left: Any, right: Any) -> bool:
    if is_nothing(left) or is_nothing(right):
        return is_nothing(left) and is_nothing(right)
    if kind(left) == kind(right):
        return strictly_equal(left, right)
    left, right = _primitive(left), _primitive(right)
    return bool(left == right) if kind(left) == kind(right) else to_number(left) == to_number(right)


def comparable(left: Any, right: Any) -> tuple[Any, Any]:
    """What `<` and its like compare."""
    left, right = _primitive(left), _primitive(right)
    if isinstance(left, str) and isinstance(right, str):
        return code_units(left), code_units(right)
    return to_number(left), to_number(right)


def _primitive(value: object) -> object:
    return to_text(value) if kind(value) in ("list", "mapping") else value


def code_units(text: str) -> bytes:
    return text.encode("utf-16-be", "surrogatepass")


def stringify(value: object, indent: int = 0) -> str:
    """`JSON.stringify`."""
    check_size(len(text := js_json(_serialisable(value), " " * indent)))
    return text


def _serialisable(value: object) -> object:
    if isinstance(value, Unquoted | Sealed):
        raise value.refuse()
    if isinstance(value, Mapping):
        return {key: _serialisable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_serialisable(item) for item in value]
    return None if is_nothing(value) else value


def parse(text: str) -> Any:
    """`JSON.parse`. Raises ValueError where that throws."""
    try:
        return json.loads(text, parse_constant=_no_constant, parse_int=_read, parse_float=_read)
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None


def _read(numeral: str) -> float:
    return double(float(numeral))


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")
