"""Parsed JSON or YAML that still knows where its strings stand in the file."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from promptvet.readers.excerpts import Excerpt


def normal_key(key: object) -> str:
    """`maxTokens`, `max_tokens` and `Max Tokens` are one key."""
    return str(key).lower().replace("_", "").replace("-", "").replace(" ", "")


def as_spelled(value: Any, spelling: str) -> Any:
    """A number or truth value, or its spelling if it would print as something else."""
    lost = isinstance(value, int | float) and str(value).lower() != spelling.lower()
    return spelling if lost else value


class Node(ABC):
    value: Any
    start: int

    @abstractmethod
    def child(self, key: Any) -> "Node":
        """The node for one of `value`'s keys or indexes."""

    @abstractmethod
    def excerpt(self) -> Excerpt:
        """The text of a node whose value is a string, a number or a truth value."""

    @property
    @abstractmethod
    def spelling(self) -> str:
        """A scalar as it is written: `3.10` and `no`, not 3.1 and False."""

    @property
    def is_scalar(self) -> bool:
        return isinstance(self.value, str | int | float)

    def written(self) -> Any:
        """The value, with a scalar as text wherever it would otherwise print differently."""
        if isinstance(self.value, dict):
            return {key: child.written() for key, child in self.items()}
        if isinstance(self.value, list):
            return [child.written() for _, child in self.items()]
        return as_spelled(self.value, self.spelling) if self.is_scalar else self.value

    @cached_property
    def _keys(self) -> dict[str, str]:
        keys = reversed(self.value) if isinstance(self.value, dict) else ()
        return {normal_key(key): key for key in keys if isinstance(key, str)}

    def get(self, *names: str) -> "Node | None":
        """The first of `names` that this mapping has a value for, however the key is spelled."""
        for name in names if self._keys else ():
            key = name if name in self.value else self._keys.get(normal_key(name))
            if key is not None and self.value[key] is not None:
                return self.child(key)
        return None

    def items(self) -> list[tuple[str, "Node"]]:
        """A mapping's entries; a list's have no name."""
        if isinstance(self.value, list):
            return [("", self.child(index)) for index in range(len(self.value))]
        keys = self.value if isinstance(self.value, dict) else ()
        return [(key, self.child(key)) for key in keys if isinstance(key, str)]


def present_fields(value: object) -> dict[str, Any]:
    """A mapping's values by `normal_key`, without those that are missing; nothing for any other."""
    items = value.items() if isinstance(value, Mapping) else ()
    # NaN is how pandas writes a missing value.
    return {normal_key(key): item for key, item in items if item is not None and item == item}
