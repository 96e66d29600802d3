"""Picoschema, Dotprompt's short way to write a JSON Schema."""

from collections.abc import Mapping
from typing import Any

from promptvet.errors import InputError

_SCALARS = ("string", "number", "integer", "boolean", "null", "any")


def json_schema(declared: object, named: list[str]) -> dict[str, Any]:
    """A type that the program registers allows anything here, and is added to `named`."""
    if isinstance(declared, Mapping):
        if declared.get("type") in (*_SCALARS, "object", "array"):
            return dict(declared)
        if isinstance(declared.get("properties"), Mapping):
            return {**declared, "type": "object"}
    return _schema(declared, named, "schema")


def _schema(declared: object, named: list[str], name: str) -> dict[str, Any]:
    if isinstance(declared, str):
        kind, description = _described(declared)
        named += [] if kind in _SCALARS else [kind]
        return ({"type": kind} if kind in _SCALARS[:-1] else {}) | description
    # A field with no value is an object with no fields.
    if declared is not None and not isinstance(declared, Mapping):
        raise InputError(f"`{name}` must be a type or a mapping of fields")
    schema: dict[str, Any] = {
        "type": "object",
        "properties": {},
        "required": [],
        "additionalProperties": False,
    }
    for key, value in (declared or {}).items():
        if key == "(*)":
            schema["additionalProperties"] = _schema(value, named, key)
            continue
        written, _, brackets = str(key).partition("(")
        field = written.removesuffix("?")
        kind, description = _described(brackets[:-1])
        inner = _field(kind, value, named, field)
        if field == written:
            schema["required"].append(field)
        elif kind == "enum" and None not in value:
            inner["enum"] = [*value, None]
        elif "type" in inner:
            inner["type"] = [inner["type"], "null"]
        schema["properties"][field] = inner | description
    return {key: value for key, value in schema.items() if value != []}


def _field(kind: str, value: object, named: list[str], name: str) -> dict[str, Any]:
    if kind == "array":
        return {"type": "array", "items": _schema(value, named, name)}
    if kind == "enum" and isinstance(value, list):
        return {"enum": value}
    if kind in ("", "object"):
        return _schema(value, named, name)
    raise InputError(f"`{name}({kind})` must be `(array)`, `(object)`, or `(enum)` with a list")


def _described(text: str) -> tuple[str, dict[str, str]]:
    kind, _, description = text.partition(",")
    description = description.lstrip(" ").rstrip("\n")
    return kind, {"description": description} if description else {}
