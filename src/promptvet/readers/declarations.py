"""What a file asks of a model call, in one spelling whatever the format."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from msgspec.structs import replace

from promptvet.document.prompt import Prompt
from promptvet.readers.nodes import normal_key
from promptvet.readers.request_parameters import in_order, is_parameter, read_parameter
from promptvet.readers.request_tools import json_schema, read_declared_tools

# Keys are spelt as `normal_key` gives them.
_DESCRIPTIVE = frozenset(
    """id customid name title label description tags author authors version license metadata
    $schema""".split()
)
_GROUPS = (
    *("generationconfig", "modelparameters", "inferenceconfig"),
    *("toolconfig", "outputconfig", "text"),
)
# What these hold is meant for the server, whether or not it is known here.
_VERBATIM = ("passthrough", "extrabody", "additionalproperties")
# These would change what is tested, or make the answer unreadable.
_NEVER_VERBATIM = ("model", "messages", "contents", "system", "stream", "streamoptions")
_TOOLS = ("tools", "functions", "functiondeclarations")
_SCHEMAS = ("jsonschema", "responseschema", "responsejsonschema")
_FORMATS: dict[str, Literal["text", "json"]] = {
    **dict.fromkeys(("text", "text/plain"), "text"),
    **dict.fromkeys(("json", "jsonobject", "jsonschema", "application/json"), "json"),
}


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

    A layer is a mapping, or a pair of its dotted name and the mapping; later ones win. `consumed`
    are the keys that the caller reads itself. Any other key that cannot be sent is added to the
    prompt's `unused` or `refusals`.
    """
    own = set(map(normal_key, consumed))
    settings = _Settings()
    for layer in layers:
        name, written = layer if isinstance(layer, tuple) else ("", layer)
        items = mapping(written).items()
        settings.add_layer(name, {key: value for key, value in items if normal_key(key) not in own})
    return replace(
        prompt,
        model=settings.model,
        parameters=in_order(settings.parameters),
        tools=tuple(tool for tools in settings.tools.values() for tool in tools),
        response_format=settings.format,
        response_schema=settings.schema,
        unused=tuple(dict.fromkeys((*prompt.unused, *settings.unused))),
        refusals=tuple(dict.fromkeys((*prompt.refusals, *settings.refusals))),
    )


class _Settings:
    """What the layers so far add up to."""

    def __init__(self) -> None:
        self.model: str | None = None
        self.parameters: dict[str, Any] = {}
        self.tools: dict[str, list[dict[str, Any]]] = {}
        self.format: Literal["text", "json"] | None = None
        self.schema: dict[str, Any] | None = None
        self.unused: list[str] = []
        self.refusals: list[str] = []

    def add_layer(self, name: str, layer: Mapping[str, Any]) -> None:
        verbatim = normal_key(name.rpartition(".")[2]) in _VERBATIM
        # Which key of this layer gave each parameter.
        givers: dict[str, str] = {}
        groups = []
        for key, value in layer.items():
            path, known = f"{name}.{key}" if name else key, normal_key(key)
            if value is None or value == "":
                continue
            if known in _GROUPS + _VERBATIM and isinstance(value, Mapping) and path.count(".") < 9:
                groups.append((path, mapping(value)))
                continue
            if verbatim and known in _NEVER_VERBATIM:
                self.unused.append(path)
                continue
            try:
                used = self._add(path, known, value, givers)
            except ValueError as error:
                self.refusals.append(str(error))
                continue
            if not used and verbatim:
                extra = self.parameters.get("extra_body", {}) | {key: value}
                self.parameters["extra_body"] = json.loads(json.dumps(extra, default=str))
            elif not used and known not in _DESCRIPTIVE:
                self.unused.append(path)
        for group in groups:
            self.add_layer(*group)

    def _add(self, path: str, key: str, value: Any, givers: dict[str, str]) -> bool:
        """Whether the key is a setting. Raises ValueError if its value cannot be sent."""
        holder = normal_key(path).split(".")[-2:-1]
        if key == "model" and isinstance(value, str):
            # `${env:X}` may be private, and is never expanded.
            self.model = None if "${" in value else value
        elif key in _TOOLS:
            self.tools[key], unused, faults = read_declared_tools(path, value)
            self.unused += unused
            self.refusals += faults
        elif key in _SCHEMAS:
            self._add_schema(path, value)
        elif (
            key == "responseformat"
            or (key == "format" and holder in (["text"], ["outputconfig"]))
            or (key == "outputformat" and dig(value, "type") == "json_schema")
            or (key == "responsemimetype" and str(value) in _FORMATS)
        ):
            self._add_format(path, value)
        elif is_parameter(key, value):
            for name, read in read_parameter(path, value).items():
                if name in givers and self.parameters[name] != read:
                    self.unused.append(givers[name])
                self.parameters[name], givers[name] = read, path
        else:
            return False
        return True

    def _add_format(self, path: str, declared: Any) -> None:
        kind = dig(declared, "type") if isinstance(declared, Mapping) else declared
        self.format = _FORMATS.get(normal_key(kind))
        held = dig(declared, "json_schema") or dig(declared, "jsonSchema")
        if held or dig(declared, "schema") or (self.format is None and mapping(declared)):
            self._add_schema(path, held or declared)
        elif self.format is None:
            raise ValueError(f"{path} cannot be sent with the value {str(declared)[:60]!r}")

    def _add_schema(self, path: str, declared: Any) -> None:
        """A JSON Schema, its text, or OpenAI's `{name, strict, schema}` around it."""
        try:
            held = json.loads(declared) if isinstance(declared, str) else declared
            inner = dig(held, "schema")
            schema = json_schema(held if inner is None else inner)
        except (ValueError, RecursionError):
            schema = None
        if not isinstance(schema, dict) or normal_key(schema.get("type")).startswith("json"):
            raise ValueError(f"{path} holds no JSON Schema: {str(declared)[:60]!r}")
        self.schema = schema or None
        for key in ("name", "description", "strict"):
            self.parameters.pop(f"schema_{key}", None)
            if inner is not None and held.get(key):
                self.parameters |= read_parameter(f"{path}.schema_{key}", held[key])


def properties(declared: object) -> dict[str, Any]:
    """Prompty's inputs, outputs or parameters by name, whether written as a map or as a list."""
    if isinstance(dig(declared, "properties"), list):
        declared = dig(declared, "properties")
    if isinstance(declared, list):
        named = ({"name": item} if isinstance(item, str) else mapping(item) for item in declared)
        return {str(item["name"]): item for item in named if "name" in item}
    return mapping(declared)
