"""YAML as promptfoo's parser, js-yaml, reads it: version 1.2, with merge keys and dates."""

import json
import re
from typing import Any

import yaml

from promptvet.errors import InputError
from promptvet.readers.json_nodes import parse_json
from promptvet.readers.safe_yaml import load_documents
from promptvet.trials.templates import javascript as js
from promptvet.trials.values import plain, spelled

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_BASED = re.compile(r"0o[0-7]{1,300}|0x[0-9a-fA-F]{1,200}")
_NOT_FINITE = {
    *(sign + word for sign in ("", "-", "+") for word in (".inf", ".Inf", ".INF")),
    *(".nan", ".NaN", ".NAN"),
}
_DATE = re.compile(
    r"\d{4}-(?:\d\d-\d\d|\d\d?-\d\d?(?:[Tt]|[ \t]++)\d\d?:\d\d:\d\d(?:\.\d*+)?"
    r"(?:[ \t]*+(?:Z|[-+]\d\d?(?::\d\d)?))?)"
)
_TAGGED = re.compile(r"(?:&\S++\s++)?!")


def read_yaml(text: str) -> Any:
    """Numbers and truth values that JavaScript prints in another way are Spelled."""
    # This also holds the text to the limits on depth and aliases.
    if len(load_documents(text)) > 1:
        raise InputError("promptfoo reads only one YAML document from a file")
    node = yaml.compose(text, _LOADER)
    return node and _data(node, text)


def read_json(text: str) -> Any:
    """As `read_yaml`, for JSON."""
    if len(parse_json(text)) != 1:
        raise InputError("promptfoo reads exactly one JSON value from a file")
    try:
        return json.loads(text, parse_int=_scalar, parse_float=_scalar, strict=False)
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from None


def anchoring_keys(text: str) -> set[str]:
    """The top-level keys that hold something which an alias repeats."""
    root = yaml.compose(text, _LOADER)
    holders: dict[int, str] = {}
    found = set()
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        nodes = [value]
        for node in nodes:
            if id(node) in holders:
                found.add(holders[id(node)])
            elif isinstance(node, yaml.MappingNode):
                nodes += [child for _, child in node.value]
            elif isinstance(node, yaml.SequenceNode):
                nodes += node.value
            holders.setdefault(id(node), key.value)
    return found


def _data(node: yaml.Node, text: str) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_data(item, text) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, text)
    if _TAGGED.match(text, node.start_mark.index):
        return node.value if node.tag.endswith(":str") else _scalar(node.value)
    return node.value if getattr(node, "style", None) else _scalar(node.value)


def _mapping(node: yaml.MappingNode, text: str) -> dict[str, Any]:
    data: dict[str, Any] = {}
    own = set()
    for key, child in node.value:
        value = _data(child, text)
        if key.tag.endswith(":merge"):
            for merged in value if isinstance(value, list) else [value]:
                data |= {name: item for name, item in merged.items() if name not in data}
            continue
        written = plain(_data(key, text))
        name = str(written) if isinstance(written, str) else js.to_text(written)
        if name in own:
            raise InputError(f"the key `{name}` is given twice", line=key.start_mark.line + 1)
        own.add(name)
        data[name] = value
    return data


def _scalar(written: str) -> Any:
    if written in _WORDS:
        word = _WORDS[written]
        return None if word is None else spelled(word, written)
    if _BASED.fullmatch(written):
        return spelled(js.double(int(written, 0)), written)
    if js.DECIMAL.fullmatch(written) and abs(float(written)) != float("inf"):
        number = js.double(float(written))
        return number if js.to_text(number) == written else spelled(number, written)
    return js.Unquoted(written) if written in _NOT_FINITE or _DATE.fullmatch(written) else written
