"""The tools that a file declares, in one form whatever the vendor."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from promptvet.readers.nodes import normal_key

_SCHEMA_KEYS = ("parameters", "parametersjsonschema", "inputschema")
_FUNCTION_KEYS = ("type", "kind", "function", "name", "id", "description", "strict", *_SCHEMA_KEYS)
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")


class Tools(NamedTuple):
    """Each is `{name, description, parameters, strict}`, or has a `kind` if it is no function."""

    declared: list[dict[str, Any]]
    unused: list[str]
    faults: list[str]


def read_declared_tools(key: str, written: object) -> Tools:
    tools = Tools([], [], [])
    for item in _flattened(written):
        if not isinstance(item, Mapping):
            # A name alone, as in an agent's front matter: the tool is its host's.
            tools.unused.append(key if item is written else f"{key}.{item}")
            continue
        try:
            tool, unused = _tool(item)
        except (ValueError, TypeError, RecursionError):
            tools.faults.append(f"{key} has a tool that cannot be sent: {str(item)[:60]}")
        else:
            tools.declared.append(tool)
            tools.unused.extend(f"{key}.{tool['name']}.{name}" for name in unused)
    return tools


def json_schema(schema: Any) -> Any:
    """Gemini's OpenAPI schemas, with `OBJECT` and `nullable`, as JSON Schema. Others stay."""
    if isinstance(schema, list):
        return [json_schema(each) for each in schema]
    if not isinstance(schema, Mapping):
        return schema
    found = {key: _keyword(key, value) for key, value in schema.items()}
    if isinstance(kind := found.get("type"), str) and kind.isupper():
        return _with_null(found | {"type": kind.lower()})
    return found


def _with_null(schema: dict[str, Any]) -> dict[str, Any]:
    if schema.get("nullable") is not True:
        return schema
    found = {key: value for key, value in schema.items() if key != "nullable"}
    if isinstance(found.get("enum"), list):
        found["enum"] = [*found["enum"], None]
    return found | {"type": [found["type"], "null"]}


def _keyword(key: str, value: Any) -> Any:
    if key in ("properties", "$defs") and isinstance(value, Mapping):
        return {name: json_schema(each) for name, each in value.items()}
    if key in _COUNTS and isinstance(value, str) and value.isdecimal():
        return int(value)
    return json_schema(value) if key in ("items", "anyOf") else value


def _flattened(written: object) -> Iterator[object]:
    """Gemini puts several functions, and built-in tools beside them, in one entry."""
    for item in written if isinstance(written, list | tuple) else [written]:
        keys = set(map(normal_key, item)) if isinstance(item, Mapping) else set()
        if not isinstance(item, Mapping) or not keys or not keys.isdisjoint(_FUNCTION_KEYS):
            yield item
            continue
        for key, value in item.items():
            if normal_key(key) == "functiondeclarations":
                yield from value if isinstance(value, list) else [value]
            elif key == "toolSpec" and isinstance(value, Mapping):
                # Bedrock's, with the schema one level down.
                schema = value.get("inputSchema")
                inner = schema.get("json", schema) if isinstance(schema, Mapping) else schema
                yield {**value, "inputSchema": inner}
            else:
                yield {"name": str(key), "kind": str(key), "declaration": {key: value or {}}}


def _tool(item: Mapping[Any, Any]) -> tuple[dict[str, Any], list[str]]:
    written = {**item, **(item.get("function") or {})}
    fields = {normal_key(key): value for key, value in written.items() if value is not None}
    kind = fields.get("kind") or fields.get("type") or "function"
    name = fields.get("name") or fields.get("id")
    tool = {"name": name or kind}
    if fields.get("description"):
        tool["description"] = fields["description"]
    if kind != "function" and not (kind == "custom" and "inputschema" in fields):
        # One with a `type` is a vendor's own, and goes to that vendor as it is written.
        declaration = fields.get("declaration") if "kind" in fields else dict(item)
        return tool | {"kind": kind} | ({"declaration": declaration} if declaration else {}), []
    if not isinstance(name, str) or not isinstance(tool.get("description", ""), str):
        raise ValueError
    schema = json_schema(next(filter(None, map(fields.get, _SCHEMA_KEYS)), {}))
    if not isinstance(schema, dict) or not isinstance(fields.get("strict", False), bool):
        raise ValueError
    tool["parameters"] = schema or {"type": "object", "properties": {}}
    if fields.get("strict"):
        tool["strict"] = True
    return tool, [str(key) for key in written if normal_key(key) not in _FUNCTION_KEYS]
