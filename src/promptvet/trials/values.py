"""A case's values as text, and as data."""

from collections.abc import Mapping
from typing import Any

import msgspec


class Spelled:
    """A number or truth value that prints as its file wrote it: `3.10`, `1e3`, `True`."""

    text: str
    data: float | bool

    def __str__(self) -> str:
        return self.text

    __repr__ = __str__


class _SpelledNumber(Spelled, float):
    pass


class _SpelledTruth(Spelled, int):
    """`bool` cannot be subclassed."""


def spelled(data: float | bool, text: str) -> float:
    """`data` itself if it would be printed as `text` anyway."""
    if as_text(data) == text:
        return data
    value = _SpelledTruth(data) if isinstance(data, bool) else _SpelledNumber(data)
    value.text, value.data = text, data
    return value


def plain(value: object) -> Any:
    """The value with no Spelled left in it, for whatever takes it as data and not as text."""
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value.data if isinstance(value, Spelled) else value


def as_text(value: object) -> str:
    """A value as it appears in a message: text as it is, anything else as JSON."""
    if isinstance(value, str | Spelled):
        return str(value)
    if value is None:
        return ""
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=_in_json), indent=0).decode()


def _in_json(value: object) -> object:
    if not isinstance(value, Spelled):
        return str(value)
    try:
        msgspec.json.decode(value.text)
    except msgspec.DecodeError:
        return value.data
    return msgspec.Raw(value.text.encode())
