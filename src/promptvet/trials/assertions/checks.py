"""The assertions that code decides. Each says whether it holds, and what it found."""

import unicodedata
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import msgspec

from promptvet.errors import InputError
from promptvet.models.asking import json_values
from promptvet.models.protocol import Reply
from promptvet.trials.assertions.reading import Assertion
from promptvet.trials.values import as_text

Finding = tuple[bool, str]

_REGEX_SECONDS = 2
_FINAL_PUNCTUATION = ".!?,;:…。！？ \t\r\n"
_NOT_JSON = object()


class UncheckableError(Exception):
    """The reply lacks what the check needs."""


class _Bounds(msgspec.Struct, forbid_unknown_fields=True):
    min: float = 0
    max: float = float("inf")


def normal_answer(text: str) -> str:
    """An answer without surrounding space, letter case and final punctuation."""
    text = unicodedata.normalize("NFC", text.strip().casefold())
    return text.rstrip(_FINAL_PUNCTUATION) or text


def _expected(assertion: Assertion, reply: Reply) -> Finding:
    if normal_answer(reply.text) == normal_answer(assertion.value):
        return True, "the reply is the expected answer"
    is_data = assertion.value.startswith(("{", "[")) and _parse(assertion.value) is not _NOT_JSON
    if is_data and _canonical(_parse(assertion.value)) == _canonical(_parse(reply.text)):
        return True, "the reply is the expected JSON"
    return False, "the reply is not the expected answer"


def _equals(assertion: Assertion, reply: Reply) -> Finding:
    if isinstance(assertion.value, Mapping | list):
        same = _canonical(_parse(reply.text)) == _canonical(assertion.value)
    else:
        same = reply.text == _text(assertion)
    return same, "the reply equals it" if same else "the reply differs"


def _contains(assertion: Assertion, reply: Reply, *, fold: bool, need: str = "") -> Finding:
    wanted = _list(assertion) if need else [_text(assertion)]
    text = reply.text.lower() if fold else reply.text
    found = [part for part in wanted if (part.lower() if fold else part) in text]
    if found and (need != "all" or len(found) == len(wanted)):
        return True, f"the reply contains {_quoted(found)}"
    return False, f"the reply lacks {_quoted([part for part in wanted if part not in found])}"


def _edge(assertion: Assertion, reply: Reply, *, end: bool, fold: bool) -> Finding:
    text, wanted = reply.text, _text(assertion)
    if fold:
        text, wanted = text.lower(), wanted.lower()
    if end:
        return text.endswith(wanted), f"the reply ends {_quoted([reply.text[-40:]])}"
    return text.startswith(wanted), f"the reply starts {_quoted([reply.text[:40]])}"


def _regex(assertion: Assertion, reply: Reply) -> Finding:
    # Unlike `re`, it takes JavaScript's named groups and can be timed out.
    import regex

    try:
        match = regex.search(_text(assertion), reply.text, timeout=_REGEX_SECONDS)
    except regex.error as error:
        raise InputError(f"the pattern is not valid: {error}") from None
    except TimeoutError:
        raise InputError(f"the pattern took over {_REGEX_SECONDS} seconds") from None
    return bool(match), f"it matches {_quoted([match[0][:40]])}" if match else "nothing matches"


def _is_json(assertion: Assertion, reply: Reply) -> Finding:
    data = _parse(reply.text)
    if data is _NOT_JSON:
        return False, "the reply is not JSON"
    fault = _schema_fault(assertion.value, data)
    return not fault, fault or "the reply is JSON"


def _contains_json(assertion: Assertion, reply: Reply) -> Finding:
    fault: str | None = "the reply holds no JSON"
    for data in json_values(reply.text):
        if not (fault := _schema_fault(assertion.value, data)):
            break
    return not fault, fault or "the reply holds JSON"


def _word_count(assertion: Assertion, reply: Reply) -> Finding:
    value, count = assertion.value, len(reply.text.split())
    try:
        exact = not isinstance(value, Mapping)
        bounds = msgspec.convert(
            {"min": value, "max": value} if exact else value, _Bounds, strict=False
        )
    except msgspec.ValidationError:
        raise InputError("its value must be a number, or {min, max}") from None
    return bounds.min <= count <= bounds.max, f"the reply has {count:,} words"


def _levenshtein(assertion: Assertion, reply: Reply) -> Finding:
    from rapidfuzz.distance import Levenshtein

    edits = Levenshtein.distance(reply.text, _text(assertion))
    # promptfoo's default.
    limit = 5 if assertion.threshold is None else assertion.threshold
    return edits <= limit, f"the reply is {edits:,} edits away"


def _latency(assertion: Assertion, reply: Reply) -> Finding:
    if not reply.seconds:
        raise UncheckableError("the reply was not timed")
    return reply.seconds * 1000 <= _limit(assertion), f"it took {reply.seconds * 1000:,.0f} ms"


def _cost(assertion: Assertion, reply: Reply) -> Finding:
    if reply.cost is None:
        raise UncheckableError("the price of this model is not known")
    return reply.cost <= _limit(assertion), f"it cost ${reply.cost:.6f}"


def _tool_called(assertion: Assertion, reply: Reply) -> Finding:
    value = assertion.value
    wanted = value if isinstance(value, Mapping) else {"name": _text(assertion)}
    arguments = wanted.get("arguments", wanted.get("args")) or {}
    if not isinstance(wanted.get("name"), str) or not isinstance(arguments, Mapping):
        raise InputError("its value must be a tool's name, or {name, arguments}")
    called = any(
        call.name == wanted["name"]
        and all(
            isinstance(call.arguments, dict) and call.arguments.get(key, _NOT_JSON) == argument
            for key, argument in arguments.items()
        )
        for call in reply.tool_calls
    )
    return called, f"the reply calls {tool_calls_text(reply) or 'no tool'}"


def tool_calls_text(reply: Reply) -> str:
    return ", ".join(f"{call.name}({as_text(call.arguments)})" for call in reply.tool_calls)


def _parse(text: str) -> object:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return _NOT_JSON


def _canonical(data: object) -> bytes:
    """Equal for equal JSON, in which `true` is not 1."""
    return b"" if data is _NOT_JSON else msgspec.json.encode(_whole(data), order="sorted")


def _whole(data: object) -> object:
    if isinstance(data, Mapping):
        return {str(key): _whole(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_whole(item) for item in data]
    return int(data) if isinstance(data, float) and data.is_integer() else data


def _schema_fault(schema: object, data: Any) -> str | None:
    if not schema:
        return None
    import jsonschema
    import referencing
    import referencing.exceptions

    from promptvet.readers.safe_yaml import load_yaml

    rules = load_yaml(schema) if isinstance(schema, str) else schema
    if not isinstance(rules, Mapping):
        raise InputError("its value must be a JSON Schema")
    kind = jsonschema.validators.validator_for(rules, jsonschema.Draft7Validator)
    try:
        kind.check_schema(dict(rules))
        # An empty registry, or a remote `$ref` would be fetched.
        errors = kind(rules, registry=referencing.Registry()).iter_errors(data)
        fault = jsonschema.exceptions.best_match(errors)
    except (jsonschema.SchemaError, referencing.exceptions.Unresolvable, RecursionError) as error:
        raise InputError(f"the schema cannot be used: {str(error).splitlines()[0]}") from None
    return fault and f"at {fault.json_path}: {fault.message}"


def _text(assertion: Assertion) -> str:
    if assertion.value is None or (assertion.value == "" and "equals" not in assertion.type):
        raise InputError("the assertion has no value")
    return as_text(assertion.value)


def _list(assertion: Assertion) -> list[str]:
    value = assertion.value
    items = value if isinstance(value, list) else map(str.strip, _text(assertion).split(","))
    if not (texts := [text for item in items if (text := as_text(item))]):
        raise InputError("the assertion has no value")
    return texts


def _limit(assertion: Assertion) -> float:
    if assertion.threshold is None:
        raise InputError("the assertion has no threshold")
    return assertion.threshold


def _quoted(texts: list[str]) -> str:
    return ", ".join(f'"{text}"' for text in texts)


CHECKS: dict[str, Callable[[Assertion, Reply], Finding]] = {
    "expected": _expected,
    "equals": _equals,
    "contains": partial(_contains, fold=False),
    "contains-any": partial(_contains, fold=False, need="any"),
    "contains-all": partial(_contains, fold=False, need="all"),
    "icontains": partial(_contains, fold=True),
    "icontains-any": partial(_contains, fold=True, need="any"),
    "icontains-all": partial(_contains, fold=True, need="all"),
    "starts-with": partial(_edge, end=False, fold=False),
    "istarts-with": partial(_edge, end=False, fold=True),
    "ends-with": partial(_edge, end=True, fold=False),
    "iends-with": partial(_edge, end=True, fold=True),
    "regex": _regex,
    "is-json": _is_json,
    "response-format": _is_json,
    "contains-json": _contains_json,
    "word-count": _word_count,
    "levenshtein": _levenshtein,
    "latency": _latency,
    "cost": _cost,
    "tool-called": _tool_called,
}
