"""YAML, parsed into nodes that know where they stand in the file."""

import re
from functools import cached_property
from typing import Any

import yaml

from promptvet.document.prompt import Slot
from promptvet.readers.excerpts import Excerpt, align
from promptvet.readers.nodes import Node
from promptvet.readers.safe_yaml import as_written, load_documents

_ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*+\s++)*+")
_ESCAPES = {'"': re.compile(r"\\(?:x..|u.{4}|U.{8}|.|$)"), "'": re.compile("''")}


class YamlNode(Node):
    def __init__(self, value: Any, node: yaml.Node, source: str) -> None:
        self.value, self._node, self._source = value, node, source
        self.start = node.start_mark.index

    @cached_property
    def _children(self) -> dict[Any, yaml.Node]:
        if isinstance(self._node, yaml.MappingNode):
            return {key.value: node for key, node in self._node.value}
        return dict(enumerate(self._node.value))

    def child(self, key: Any) -> Node:
        return YamlNode(self.value[key], self._children[key], self._source)

    @property
    def spelling(self) -> str:
        return str(self._node.value)

    def written(self) -> Any:
        return as_written(self.value, self._node)

    def excerpt(self) -> Excerpt:
        raw = _ANCHOR_AND_TAG.sub("", self._source[self.start : self._node.end_mark.index], 1)
        start = self._node.end_mark.index - len(raw)
        slot = Slot(start, start + len(raw.rstrip()), "yaml")
        if raw[:1] in _ESCAPES:
            return align(self.spelling, raw[1:-1], start + 1, _ESCAPES[raw[0]], slot)
        header = len(raw.partition("\n")[0]) if raw[:1] in ("|", ">") else 0
        return align(self.spelling, raw[header:], start + header, None, slot)


def parse_yaml(text: str) -> list[Node]:
    """Each document. Ask `repeated_key` whether one of them has lost a value."""
    return [YamlNode(data, node, text) for data, node in load_documents(text, unique=False)]


def aliased_spans(text: str) -> list[tuple[int, int, int]]:
    """The start and end of each value that an alias repeats, and that alias's line."""
    spans: dict[str | None, tuple[int, int]] = {}
    opened, found = [], []
    for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if isinstance(event, yaml.AliasEvent) and event.start_mark:
            found.append((*spans[event.anchor], event.start_mark.line + 1))
        if isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent) and event.start_mark:
            opened.append((event.anchor, event.start_mark.index))
        if isinstance(event, yaml.ScalarEvent | yaml.CollectionEndEvent) and event.end_mark:
            anchor, start = opened.pop()
            spans[anchor] = start, event.end_mark.index
    return found
