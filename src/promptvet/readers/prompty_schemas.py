"""The JSON Schemas that Prompty's second layout sends for `outputs` and `tools`."""

from collections.abc import Mapping
from typing import Any

from promptvet.errors import InputError
from promptvet.readers.declarations import dig, mapping, mappings

_TYPES = {"float": "number"} | {
    kind: kind for kind in ("string", "integer", "number", "boolean", "array", "object")
}
_KINDS = {bool: "boolean", int: "integer", float: "float", list: "array"}


def named(declared: object) -> dict[str, dict[str, Any]]:
    """Inputs, outputs, tools or parameters by name, whether written as a map or as a list."""
    if isinstance(dig(declared, "properties"), list):
        declared = dig(declared, "properties")
    if isinstance(declared, list):
        items = ({"name": item} if isinstance(item, str) else mapping(item) for item in declared)
        return {str(item["name"]): item for item in items if "name" in item}
    # A bare value is a default.
    return {
        name: mapping(value)
        if isinstance(value, Mapping)
        else {"kind": _KINDS.get(type(value), "string"), "default": value}
        for name, value in mapping(declared).items()
    }


def response_format(outputs: object) -> dict[str, Any]:
    schema = _object(named(outputs), strict=True) | {"additionalProperties": False}
    wrapped = {"name": "structured_output", "strict": True, "schema": schema}
    return {"type": "json_schema", "json_schema": wrapped}


def function_tool(name: str, tool: Mapping[str, Any]) -> dict[str, Any]:
    """In OpenAI's form. A parameter that is bound to an input is not the model's to give."""
    function: dict[str, Any] = {"name": name}
    strict = bool(tool.get("strict"))
    if tool.get("description"):
        function["description"] = tool["description"]
    parameters = tool.get("parameters")
    if dig(parameters, "type") == "object":
        function["parameters"] = parameters
    elif fields := named(parameters):
        bound = named(tool.get("bindings"))
        schema = _object({key: each for key, each in fields.items() if key not in bound}, strict)
        function["parameters"] = schema | ({"additionalProperties": False} if strict else {})
    return {"type": "function", "function": function | ({"strict": True} if strict else {})}


def _object(fields: dict[str, dict[str, Any]], strict: bool) -> dict[str, Any]:
    """A strict schema requires every field, so an optional one may be null instead."""
    properties = {
        name: _schema(field, strict, nullable=strict and not field.get("required"))
        for name, field in fields.items()
    }
    required = [name for name, field in fields.items() if strict or field.get("required")]
    return {"type": "object", "properties": properties} | (
        {"required": required} if required else {}
    )


def _schema(field: dict[str, Any], strict: bool, nullable: bool = False) -> dict[str, Any]:
    kind = str(field.get("kind") or field.get("type"))
    written = {
        "type": _TYPES.get(kind),
        "description": field.get("description"),
        "enum": field.get("enumValues"),
    }
    schema = {key: value for key, value in written.items() if value}
    if kind == "array":
        schema["items"] = _schema(mapping(field.get("items")) or {"kind": "string"}, strict)
    elif kind == "object":
        schema |= _object(named(field.get("properties")), strict) | {"additionalProperties": False}
    elif kind == "union":
        if field.get("oneOf") or not (branches := mappings(field.get("anyOf"))):
            raise InputError("a `union` can be sent only with `anyOf`")
        schema["anyOf"] = [_schema(branch, strict) for branch in branches]
    return _or_null(schema) if nullable or field.get("nullable") else schema


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    if "type" in schema:
        schema = schema | {"type": [schema["type"], "null"]}
    elif schema:
        schema = schema | {"anyOf": [*schema.get("anyOf", [schema]), {"type": "null"}]}
    if isinstance(values := schema.get("enum"), list) and None not in values:
        schema["enum"] = [*values, None]
    return schema
