"""What a file asks of a model call, in one spelling whatever the format."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from promptvet.document.prompt import Prompt
from promptvet.readers.nodes import normal_key

_PARAMETERS = {
    "temperature": "temperature",
    "maxtokens": "max_tokens",
    "maxoutputtokens": "max_tokens",
    "maxcompletiontokens": "max_tokens",
    "topp": "top_p",
    "topk": "top_k",
    "seed": "seed",
    "frequencypenalty": "frequency_penalty",
    "presencepenalty": "presence_penalty",
    "stop": "stop",
    "stopsequences": "stop",
}
_NUMBER = re.compile(r"-?\d{1,20}(?:\.\d+)?(?:e-\d+)?")
_TYPES = {"float": "number", "int": "integer", "bool": "boolean", "dict": "object", "list": "array"}


def dig(data: object, *keys: str) -> Any:
    """The value at a path of keys, or None where the path ends early."""
    for key in keys:
        data = data.get(key) if isinstance(data, Mapping) else None
    return data


def mapping(data: object) -> dict[str, Any]:
    return {str(key): value for key, value in data.items()} if isinstance(data, Mapping) else {}


def mappings(data: object) -> tuple[dict[str, Any], ...]:
    items = data if isinstance(data, list) else ()
    return tuple(mapping(item) for item in items if isinstance(item, Mapping))


def with_request(prompt: Prompt, *layers: object, consumed: Iterable[str] = ()) -> Prompt:
    """The prompt with the model, parameters, tools and response format that `layers` give.

    `consumed` are the keys of the layers that the caller reads itself.
    """
    own = set(map(normal_key, consumed))
    written = (
        (normal_key(key), value) for layer in layers for key, value in mapping(layer).items()
    )
    settings = {key: value for key, value in written if key not in own}
    model = settings.get("model")
    declared = settings.get("responseformat") or dig(settings, "text", "format")
    kind = dig(declared, "type") or declared
    return replace(
        prompt,
        # `${env:X}` may be private, and is never expanded.
        model=model if isinstance(model, str) and "${" not in model else None,
        parameters=_parameters(settings),
        tools=tuple(_tool(tool) for tool in mappings(settings.get("tools"))),
        response_format="json"
        if str(kind).startswith("json")
        else "text"
        if kind == "text"
        else None,
        response_schema=_schema(
            settings.get("jsonschema") or dig(declared, "json_schema") or declared
        ),
    )


def _parameters(settings: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, name in _PARAMETERS.items():
        value = settings.get(key)
        if name == "stop" and isinstance(value, str | list):
            found[name] = [value] if isinstance(value, str) else value
        elif name != "stop" and _NUMBER.fullmatch(number := str(value).strip()):
            found[name] = int(number) if number.lstrip("-").isdecimal() else float(number)
    return found


def _schema(declared: object) -> dict[str, Any] | None:
    if isinstance(declared, str):
        try:
            declared = json.loads(declared)
        except (ValueError, RecursionError):
            return None
    bare = declared if dig(declared, "properties") or dig(declared, "items") else None
    return mapping(dig(declared, "schema") or bare) or None


def _tool(declared: dict[str, Any]) -> dict[str, Any]:
    """Its name, description and JSON Schema. A tool that is no function has a `kind` instead."""
    tool = mapping(declared.get("function")) or declared
    kind = declared.get("kind") or declared.get("type") or "function"
    named = {"name": tool.get("name") or tool.get("id") or kind}
    if tool.get("description"):
        named["description"] = tool["description"]
    if kind != "function":
        return {**named, "kind": kind}
    schema = tool.get("parameters") or tool.get("input_schema")
    return {**named, "parameters": schema if dig(schema, "type") == "object" else schema_of(schema)}


def properties(declared: object) -> dict[str, Any]:
    """Prompty's inputs, outputs or parameters by name, whether written as a map or as a list."""
    if isinstance(dig(declared, "properties"), list):
        declared = dig(declared, "properties")
    if isinstance(declared, list):
        named = ({"name": item} if isinstance(item, str) else mapping(item) for item in declared)
        return {str(item["name"]): item for item in named if "name" in item}
    return mapping(declared)


def schema_of(declared: object) -> dict[str, Any]:
    """The JSON Schema of an object with these Prompty properties."""
    fields = properties(declared)
    schema = {"type": "object", "properties": {name: _field(f) for name, f in fields.items()}}
    required = [name for name, field in fields.items() if dig(field, "required") is True]
    return {**schema, "required": required} if required else schema


def _field(field: object) -> dict[str, Any]:
    kind = str(dig(field, "kind") or dig(field, "type") or "string")
    schema = {
        "type": _TYPES.get(kind, kind),
        "description": dig(field, "description"),
        "enum": dig(field, "enumValues") or dig(field, "enum"),
        "items": _field(dig(field, "items")) if dig(field, "items") else None,
        **(schema_of(dig(field, "properties")) if dig(field, "properties") else {}),
    }
    return {key: value for key, value in schema.items() if value is not None}
