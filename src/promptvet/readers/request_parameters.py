"""The settings of a model call, in one spelling whatever the vendor."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from promptvet.readers.nodes import normal_key

TOOL_MODES = ("auto", "none", "required")


class Parameters(Struct, frozen=True, omit_defaults=True):
    """What the file set. Whatever is None is left to the provider.

    Stored replies are filed under these in this order, so a new one goes last.
    """

    temperature: float | None = None
    max_tokens: Annotated[int, Meta(ge=1)] | None = None
    top_p: float | None = None
    top_k: int | None = None
    seed: int | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    stop: list[str] | None = None
    reasoning_effort: str | None = None
    # One of TOOL_MODES, or the name of the tool to call.
    tool_choice: str | None = None
    allowed_tools: list[str] | None = None
    parallel_tool_calls: bool | None = None
    schema_name: str | None = None
    schema_description: str | None = None
    schema_strict: bool | None = None
    # OpenAI's.
    logit_bias: dict[str, int | float] | None = None
    verbosity: str | None = None
    service_tier: str | None = None
    prediction: dict[str, Any] | None = None
    web_search_options: dict[str, Any] | None = None
    # Those of other Chat Completions servers.
    min_p: float | None = None
    repetition_penalty: float | None = None
    repeat_penalty: float | None = None
    chat_template_kwargs: dict[str, Any] | None = None
    reasoning: dict[str, Any] | None = None
    # Anthropic's.
    thinking: dict[str, Any] | None = None
    effort: str | None = None
    # Gemini's.
    thinking_config: dict[str, Any] | None = None
    safety_settings: list[dict[str, Any]] | None = None
    response_mime_type: str | None = None
    # Added to the request's body as it stands.
    extra_body: dict[str, Any] | None = None


_TYPES = {field.name: field.type for field in msgspec.structs.fields(Parameters)}
_NAMES = {normal_key(name): name for name in _TYPES} | {
    "maxoutputtokens": "max_tokens",
    "maxcompletiontokens": "max_tokens",
    "maxnewtokens": "max_tokens",
    "numpredict": "max_tokens",
    "stopsequences": "stop",
    "functioncall": "tool_choice",
    "functioncallingconfig": "tool_choice",
    "allowmultipletoolcalls": "parallel_tool_calls",
}
# A row of data may hold a model's thoughts under these.
_ALSO_TEXT = ("reasoning", "thinking", "prediction")
_NUMERIC = tuple(
    name
    for name, kind in _TYPES.items()
    if kind in (int | None, float | None, _TYPES["max_tokens"])
)
_NUMBER = re.compile(r"-?\d{1,20}(?:\.\d+)?(?:e-\d+)?")


def is_parameter(key: object, value: object) -> bool:
    name = _NAMES.get(normal_key(key))
    return name is not None and (name not in _ALSO_TEXT or isinstance(value, Mapping))


def read_parameter(key: str, value: object) -> dict[str, Any]:
    """The parameters that a dotted key stands for. Raises ValueError if it cannot be sent."""
    name = _NAMES[normal_key(key.rpartition(".")[2])]
    try:
        found = dict(_choice(value)) if name == "tool_choice" else _plain(name, value)
        for each, given in found.items():
            msgspec.convert(given, _TYPES[each], strict=False)
        # JSON has no dates and no numbers for keys, as YAML has.
        return msgspec.json.decode(msgspec.json.encode(found), type=dict[str, Any])
    except (ValueError, TypeError, KeyError, RecursionError, msgspec.ValidationError):
        raise ValueError(f"{key} cannot be sent with the value {str(value)[:60]!r}") from None


def in_order(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {name: parameters[name] for name in _TYPES if name in parameters}


def _plain(name: str, value: Any) -> dict[str, Any]:
    if name in _NUMERIC:
        if not _NUMBER.fullmatch(number := str(value).strip()):
            raise ValueError
        value = int(number) if number.lstrip("-").isdecimal() else float(number)
    elif name == "stop" and isinstance(value, str):
        value = [value]
    elif name == "logit_bias":
        value = {str(token): bias for token, bias in dict(value).items()}
    elif name == "reasoning" and value.keys() <= {"effort", "summary"}:
        # OpenAI's Responses API. The summary is of reasoning, which is never read.
        return {"reasoning_effort": value["effort"]} if value.get("effort") else {}
    return {name: value}


def _choice(written: Any) -> Iterator[tuple[str, Any]]:
    """OpenAI's `tool_choice` and `function_call`, or Anthropic's, Gemini's or Bedrock's like."""
    if isinstance(written, str):
        mode = "required" if written.lower() == "any" else written.lower()
        yield "tool_choice", mode if mode in TOOL_MODES else written
        return
    fields = {normal_key(key): value for key, value in dict(written).items()}
    fields |= fields.get("allowedtools") or fields.get("tool") or {}
    if fields in ({"auto": {}}, {"any": {}}):
        fields = {"type": next(iter(fields))}
    if "disableparalleltooluse" in fields:
        yield "parallel_tool_calls", not fields["disableparalleltooluse"]
    if name := _tool_name(fields):
        yield "tool_choice", name
        return
    names = fields.get("allowedfunctionnames") or [*map(_tool_name, fields.get("tools", ()))]
    mode = dict(_choice(str(fields.get("mode") or fields["type"])))["tool_choice"]
    if mode not in TOOL_MODES:
        raise ValueError
    if mode == "required" and len(names) == 1:
        mode, names = names[0], None
    yield "tool_choice", mode
    if names:
        yield "allowed_tools", names


def _tool_name(choice: Any) -> Any:
    return dict(dict(choice).get("function") or choice).get("name")
