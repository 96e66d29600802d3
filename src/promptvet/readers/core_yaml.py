"""YAML 1.2, as JavaScript reads it: `no`, `12:30` and `1_000` are text, and `1e3` is a number."""

import re
from typing import Any

import yaml

from promptvet.readers.safe_yaml import load_documents

# The first line is what YAML 1.1 reads in the same way.
_SCALAR = re.compile(
    r"~|null|Null|NULL|true|True|TRUE|false|False|FALSE|0x[\da-fA-F]{1,16}|"
    r"|(?P<integer>[-+]?[0-9]{1,20})"
    r"|(?P<float>[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?)"
)


def load_core_yaml(text: str) -> Any:
    """The data of the first document."""
    return next((_data(node) for _, node in load_documents(text)), None)


def _data(node: yaml.Node) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_data(item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): _data(value) for key, value in node.value}
    text = node.value
    if getattr(node, "style", None) or not (scalar := _SCALAR.fullmatch(text)):
        return text
    if scalar["integer"]:
        return int(text)
    return float(text) if scalar["float"] else yaml.safe_load(text)
