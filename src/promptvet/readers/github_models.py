"""What a GitHub Models `.prompt.yml` declares beside its messages."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from promptvet.document.prompt import Prompt
from promptvet.readers.declarations import mapping, mappings, with_request
from promptvet.readers.nodes import Node
from promptvet.readers.unsent import leaving

_LISTS = ("testData", "evaluators")
_FORMATS = ("text", "json_object", "json_schema")


def declared(prompt: Prompt, node: Node, read: Sequence[str]) -> Prompt:
    """`read` are the keys that the turns came from."""
    data = mapping(node.value)
    cases, evaluators = (
        mappings(held.written() if (held := node.get(key)) else None) for key in _LISTS
    )
    # A schema is sent only with a format that takes one.
    idle = ["jsonSchema"] if "jsonSchema" in data and not _takes_schema(data) else []
    prompt = with_request(prompt, data, consumed=[*read, *_LISTS, *idle])
    return replace(
        leaving(prompt, idle, _faults(data)),
        format="github",
        syntax="handlebars",
        variables=frozenset(name for case in cases for name in case) or None,
        cases=cases,
        evaluators=evaluators,
    )


def _takes_schema(data: dict[str, Any]) -> bool:
    return data.get("responseFormat") == "json_schema"


def _faults(data: dict[str, Any]) -> Iterator[str]:
    for key in _LISTS:
        items = data.get(key) or []
        if not isinstance(items, list) or len(mappings(items)) != len(items):
            yield f"`{key}` must be a list of mappings"
    if data.get("responseFormat") not in (None, *_FORMATS):
        yield "`responseFormat` must be text, json_object or json_schema"
    if _takes_schema(data) and not {"name", "schema"} <= _schema(data.get("jsonSchema")).keys():
        yield "`responseFormat: json_schema` needs a `jsonSchema` in JSON, with a name and a schema"


def _schema(written: object) -> dict[str, Any]:
    try:
        return mapping(json.loads(written) if isinstance(written, str) else written)
    except (ValueError, RecursionError):
        return {}
