"""YAML 1.2, as JavaScript reads it: `no`, `12:30` and `1_000` are text, and `1e3` is a number."""

import re
from typing import Any

import yaml

from promptvet.readers.safe_yaml import load_documents

_WORD = re.compile(r"~|null|Null|NULL|true|True|TRUE|false|False|FALSE|0x[\da-fA-F]{1,16}|")
_INTEGER = re.compile(r"[-+]?[0-9]{1,20}")
_NUMBER = re.compile(r"[-+]?(?:\.[0-9]++|[0-9]++(?:\.[0-9]*+)?)(?:[eE][-+]?[0-9]++)?")


def load_core_yaml(text: str) -> Any:
    """The data of the first document."""
    return next((_data(node) for _, node in load_documents(text)), None)


def _data(node: yaml.Node) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_data(item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): _data(value) for key, value in node.value}
    text = node.value
    if getattr(node, "style", None):
        return text
    if _WORD.fullmatch(text):
        return yaml.safe_load(text)
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _NUMBER.fullmatch(text) else text
