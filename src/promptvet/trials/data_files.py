"""YAML and JSON as people mean them in a file of cases."""

import json
from typing import Any

import yaml

from promptvet.errors import InputError
from promptvet.readers.files import placed
from promptvet.readers.json_file import parse_json
from promptvet.readers.safe_yaml import load_documents
from promptvet.trials.values import spelled
from promptvet.workspace.loading import read_file

DATA_ENDINGS = (".yaml", ".yml", ".json")

_JSON = json.JSONDecoder(strict=False, parse_float=lambda text: spelled(float(text), text))


def read_data(path: str) -> Any:
    """A file's data; a list if it holds several documents."""
    try:
        text = read_file(path)
        if path.lower().endswith(".json"):
            documents = [json_as_written(text, node.start) for node in parse_json(text)]
        else:
            documents = [_as_written(data, node) for data, node in load_documents(text)]
    except InputError as error:
        raise placed(error, path) from None
    return documents[0] if len(documents) == 1 else documents


def json_as_written(text: str, start: int) -> Any:
    """The JSON value at `start`, which is known to be valid."""
    return _JSON.raw_decode(text, start)[0]


def _as_written(data: Any, node: yaml.Node) -> Any:
    """Undo YAML 1.1's guesses: `no` is not false, and `007` and `12:30` are not 7 and 750."""
    if isinstance(node, yaml.MappingNode) and isinstance(data, dict):
        children = {key.value: child for key, child in node.value}
        if len(children) != len(data):
            raise InputError("two keys mean the same; quote them", line=node.start_mark.line + 1)
        pairs = zip(children.items(), data.values(), strict=True)
        return {key: _as_written(value, child) for (key, child), value in pairs}
    if isinstance(node, yaml.SequenceNode) and isinstance(data, list):
        return [_as_written(*pair) for pair in zip(data, node.value, strict=True)]
    if isinstance(data, int) and str(data).lower() != node.value.lower():
        return node.value
    return spelled(data, node.value) if isinstance(data, float | bool) else data
