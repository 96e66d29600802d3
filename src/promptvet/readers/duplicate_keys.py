"""Keys that are written twice in one mapping, of which JSON and YAML keep only the last."""

from collections.abc import Hashable, Iterable
from typing import Any


class Repeating(dict[Any, Any]):
    """A mapping that has lost a value of `key`."""

    def __init__(self, key: str = "") -> None:
        self.key = key


def first_repeat(keys: Iterable[Hashable]) -> int | None:
    seen = set()
    for at, key in enumerate(keys):
        if key in seen:
            return at
        seen.add(key)
    return None


def from_pairs(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) == len(pairs):
        return data
    repeating = Repeating(pairs[first_repeat(key for key, _ in pairs) or 0][0])
    repeating.update(data)
    return repeating


def written_twice(key: str) -> str:
    return f"the key `{key[:80]}` is written twice, so its first value would be lost"


def own_repeat(data: object) -> str | None:
    return written_twice(data.key) if isinstance(data, Repeating) else None


def repeated_key(data: object) -> str | None:
    """What to say if any mapping in the data repeats a key."""
    waiting = [data]
    while waiting:
        each = waiting.pop()
        if isinstance(each, Repeating):
            return written_twice(each.key)
        if isinstance(each, dict | list):
            waiting += each.values() if isinstance(each, dict) else each
    return None
