"""Dotprompt files: front matter with Picoschema, and a Handlebars body."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from promptvet.document.prompt import Prompt, Reading
from promptvet.errors import InputError
from promptvet.readers import plain
from promptvet.readers.declarations import dig, mapping, mappings, with_request
from promptvet.readers.front_matter import FrontMatter, read_front_matter
from promptvet.readers.picoschema import json_schema
from promptvet.readers.turns import split_turns

_HEADER = re.compile(r"(?:[ \t]*+\n|#.*+\n)++(?=---[ \t]*+\n)")
_PARTIAL = re.compile(r"""\{\{~?>\s*+["'\[]?([^\s"'\[\]{}()~]{1,200}+)""")
_DESCRIPTIVE = {"name", "description", "variant", "version", "metadata", "tags", "authors"}
_USED = {"model", "config", "input", "output", "tools", "toolDefs"}
_PARTS = {"input": ("schema", "default"), "output": ("schema", "format")}


def read(text: str, path: str | None, format: str, reading: Reading) -> Iterator[Prompt]:
    front, refusals = _front_matter(text)
    if not front.end and _is_jinja(text):
        yield from plain.read(text, path, "jinja", reading)
        return
    data = front.data
    prompt = replace(
        plain.prompt_from_turns(list(split_turns(text, format, front.end)), 1, format),
        syntax="handlebars",
        front_matter=data,
        front_matter_fault=front.fault,
        template=text[front.end :],
        defaults=mapping(dig(data, "input", "default")),
        unused=tuple(_unused(data)),
        refusals=tuple(refusals),
    )
    settings = {"model": data.get("model"), "tools": _tools(data) or None}
    if settings["tools"]:
        settings["tool_choice"] = data.get("toolChoice")
    prompt = with_request(prompt, ("config", data.get("config")), settings)
    for key, step in (("input", _with_input), ("output", _with_output)):
        try:
            prompt = step(prompt)
        except InputError as error:
            prompt = replace(prompt, refusals=(*prompt.refusals, f"in `{key}`, {error.cause}"))
    yield prompt


def input_schema(prompt: Prompt, named: list[str] | None = None) -> dict[str, Any]:
    declared = dig(prompt.front_matter, "input", "schema")
    return json_schema(declared, [] if named is None else named) if declared else {}


def partial_names(template: str) -> list[str]:
    return _PARTIAL.findall(template)


def _is_jinja(text: str) -> bool:
    """Other programs call their files `.prompt` too. This has Jinja's tags, and no Handlebars."""
    tags = (each.lstrip("~ ") for each in text.split("{{")[1:])
    is_handlebars = any(tag.startswith(("#", "/", ">", "role ", "media ")) for tag in tags)
    return "%}" in text.partition("{%")[2] and not is_handlebars


def _front_matter(text: str) -> tuple[FrontMatter, list[str]]:
    """With the reasons why Dotprompt would not take it as it is read here."""
    from promptvet.readers.core_yaml import load_core_yaml

    # Lines of comment, such as a licence, may stand above it.
    blank = len(header[0]) if (header := _HEADER.match(text)) else 0
    front = read_front_matter(" " * blank + text[blank:], expected=True)
    if front.fault:
        return front, [front.fault.refusal]
    if not front.end:
        opens = text.partition("\n")[0].rstrip() == "---" and "\n---" in text
        return front, ["its front matter is not `key: value` lines"] if opens else []
    if not text[front.start : front.stop].strip():
        return front, ["Dotprompt sends empty front matter as text; remove its lines of `---`"]
    try:
        data = mapping(load_core_yaml(text[front.start : front.stop]))
    except InputError as error:
        return front, [f"its front matter does not load: {error.cause}"]
    return FrontMatter(data, front.start, front.stop, front.end), []


def _unused(data: Mapping[str, Any]) -> Iterator[str]:
    used = _USED | ({"toolChoice"} if _tools(data) else set())
    yield from (key for key in data if key not in used | _DESCRIPTIVE)
    for key in ("config", "input", "output"):
        if data.get(key) is not None and not isinstance(data[key], Mapping):
            yield key
    # To Genkit this is the model's version, and no description.
    if dig(data, "config", "version"):
        yield "config.version"
    for key, parts in _PARTS.items():
        yield from (f"{key}.{part}" for part in mapping(data.get(key)) if part not in parts)
    # A tool that is only named has its description and arguments in the program.
    defined = [tool["name"] for tool in _tools(data)]
    tools = data.get("tools") or []
    names = tools if isinstance(tools, list) else [tools]
    yield from (f"tools.{dig(name, 'name') or name}" for name in names if name not in defined)


def _tools(data: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "name": tool.get("name"),
            **({"description": tool["description"]} if "description" in tool else {}),
            "parameters": tool.get("inputSchema") or {"type": "object", "properties": {}},
        }
        for tool in mappings(data.get("toolDefs"))
    ]


def _with_input(prompt: Prompt) -> Prompt:
    named: list[str] = []
    schema = input_schema(prompt, named)
    closed = "properties" in schema and schema.get("additionalProperties", False) is False
    names = frozenset([*mapping(schema.get("properties")), *prompt.defaults])
    return replace(
        prompt,
        variables=names if closed and not prompt.front_matter_fault else None,
        unused=(*prompt.unused, *(f"input.schema.{name}" for name in dict.fromkeys(named))),
    )


def _with_output(prompt: Prompt) -> Prompt:
    output = mapping(prompt.front_matter.get("output"))
    declared, named = output.get("schema"), list[str]()
    format = output.get("format") or ("json" if declared else None)
    if format not in (None, "json", "text"):
        raise InputError(f"the format `{format}` is not supported; only `json` and `text` are")
    if format == "text":
        unused = ("output.schema",) if declared else ()
        return replace(prompt, response_format="text", unused=(*prompt.unused, *unused))
    schema = json_schema(declared, named) if declared else None
    if named:
        raise InputError(f"the schema `{named[0]}` is defined in code; write out its fields")
    if not format:
        return prompt
    return replace(prompt, response_format="json", response_schema=schema or prompt.response_schema)
