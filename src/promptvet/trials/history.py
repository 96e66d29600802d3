"""A conversation's turns, in any vendor's way of writing them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count, groupby
from typing import Any

import msgspec
from msgspec.structs import replace

from promptvet.document.prompt import Role
from promptvet.errors import InputError
from promptvet.models.protocol import ToolCall, Turn
from promptvet.readers.names import role_named
from promptvet.readers.nodes import normal_key
from promptvet.trials.values import as_text

# Keys are spelt as `normal_key` gives them. No model reads these.
_BOOKKEEPING = frozenset(
    {"id", "type", "index", "status", "timestamp", "createdat", "metadata", "cachecontrol"}
)
_TEXT_TYPES = ("", "text", "inputtext", "outputtext", "refusal")
_CALL_TYPES = ("tooluse", "functioncall")
_RESULT_TYPES = ("toolresult", "functioncalloutput")
_CONTENT = ("content", "parts", "text")
_Part = str | ToolCall | Turn


def read_history(written: object) -> tuple[Turn, ...]:
    """Earlier turns; empty for a value that is no list of turns, which a placeholder can use."""
    if isinstance(written, str) and written.lstrip().startswith("["):
        try:
            written = msgspec.json.decode(written)
        except (msgspec.DecodeError, RecursionError):
            return ()
    if not isinstance(written, list | tuple) or not any(map(_looks_like_a_turn, written)):
        return ()
    try:
        return read_turns(written)
    except InputError as error:
        raise InputError(f"history: {error}") from None


def read_turns(items: Iterable[object]) -> tuple[Turn, ...]:
    """Messages in OpenAI's, Anthropic's or Gemini's form, or as `{user: text}`.

    What could not be sent as written is an InputError that names it. A call that has no id is
    given one, which the tool's turn that answers it shares.
    """
    turns: list[Turn] = []
    calls = _Calls()
    for number, item in enumerate(items, 1):
        try:
            for turn in _turns(item):
                paired = calls.paired(turn)
                # The Responses API lists each call by itself, where others put them in one turn.
                if turn.tool_calls and not turn.text and turns and turns[-1].tool_calls:
                    turns[-1] = replace(
                        turns[-1], tool_calls=turns[-1].tool_calls + paired.tool_calls
                    )
                else:
                    turns.append(paired)
        except InputError as error:
            raise InputError(f"message {number} {error}") from None
    return tuple(turns)


class _Calls:
    """The calls that await an answer."""

    def __init__(self) -> None:
        self._open: dict[str | None, ToolCall] = {}
        self._ids = (f"call{number:05}" for number in count(1))

    def paired(self, turn: Turn) -> Turn:
        if turn.role != "tool":
            calls = tuple(replace(call, id=call.id or next(self._ids)) for call in turn.tool_calls)
            self._open.update((call.id, call) for call in calls)
            return replace(turn, tool_calls=calls)
        named = (call.id for call in self._open.values() if turn.name in (None, call.name))
        answered = turn.tool_call_id or next(named, None)
        if self._open.pop(answered, None) is None:
            which = f" {found!r}" if (found := turn.tool_call_id or turn.name) else ""
            raise InputError(f"is a tool's answer to a call{which} that no earlier message makes")
        return replace(turn, tool_call_id=answered)


class _Fields:
    """A mapping whose keys are taken one by one, so that none is lost unnoticed."""

    def __init__(self, written: object, what: str) -> None:
        if not isinstance(written, Mapping):
            raise InputError(f"{what} {type(written).__name__}, where a mapping belongs")
        self._left = {normal_key(key): (key, value) for key, value in written.items()}
        self.type = normal_key(written.get("type") or "")

    def take(self, *keys: str) -> Any:
        """The first of these that has a value."""
        present = (key for key in keys if self._left.get(key, (key, None))[1] is not None)
        return self._left.pop(key)[1] if (key := next(present, None)) else None

    def text(self, *keys: str) -> str | None:
        return as_text(self.take(*keys)) or None

    def finish(self) -> None:
        for key, (spelt, value) in self._left.items():
            if key not in _BOOKKEEPING and value not in (None, "", [], {}):
                raise InputError(f"has the key {spelt!r}, which cannot be sent")


def _looks_like_a_turn(item: object) -> bool:
    if not isinstance(item, Mapping):
        return False
    if len(item) == 1 and role_named(next(iter(item))):
        return True
    return "role" in item and any(key in item for key in (*_CONTENT, "tool_calls", "function_call"))


def _turns(item: object) -> Iterator[Turn]:
    """One message, which is several turns if it holds tools' answers."""
    if isinstance(item, Mapping) and len(item) == 1 and role_named(short := next(iter(item))):
        item = {"role": short, "content": item[short]}
    fields = _Fields(item, "is")
    if fields.type in _CALL_TYPES + _RESULT_TYPES:
        speaker = "assistant" if fields.type in _CALL_TYPES else "tool"
        fields = _Fields({"role": speaker, "content": [item]}, "is")
    written = fields.take("role")
    role = role_named(written)
    if role is None:
        raise InputError("has no role" if written is None else f"has the unknown role {written!r}")
    blank = Turn(
        role,
        "",
        name=fields.text("name", "toolname"),
        tool_call_id=fields.text("toolcallid") if role == "tool" else None,
        developer=normal_key(written) == "developer",
    )
    parts = _content(fields.take(*_CONTENT), role)
    if role == "assistant":
        parts += filter(None, [fields.text("refusal")])
        listed = fields.take("toolcalls") or []
        calls = [*(listed if isinstance(listed, list) else [listed]), fields.take("functioncall")]
        parts += [_call(_Fields(call, "has a call that is")) for call in calls if call is not None]
    fields.finish()
    if not parts:
        raise InputError("has no content")
    for are_answers, run in groupby(parts, lambda part: isinstance(part, Turn)):
        if are_answers:
            yield from (part for part in run if isinstance(part, Turn))
        else:
            yield _filled(blank, list(run))


def _filled(blank: Turn, parts: list[_Part]) -> Turn:
    texts = tuple(part for part in parts if isinstance(part, str))
    calls = tuple(part for part in parts if isinstance(part, ToolCall))
    if calls and blank.role != "assistant":
        raise InputError("calls a tool, which only the assistant can")
    return replace(blank, text="\n".join(texts), parts=texts * (len(texts) > 1), tool_calls=calls)


def _content(content: object, role: Role) -> list[_Part]:
    if content is None:
        return []
    listed = content if isinstance(content, list | tuple) else [content]
    if role == "tool" and not (listed and all(map(_is_part, listed))):
        # What a tool returned, written as data.
        return [as_text(content)]
    return [_part(part) if isinstance(part, Mapping) else as_text(part) for part in listed]


def _is_part(item: object) -> bool:
    keys = set(map(normal_key, item)) if isinstance(item, Mapping) else set()
    kind = normal_key(item.get("type") or "") if isinstance(item, Mapping) else ""
    if kind in _TEXT_TYPES and "text" in keys:
        return keys <= {"text", "annotations", *_BOOKKEEPING} and (bool(kind) or len(keys) == 1)
    media = kind in ("image", "imageurl", "document", "file") and keys & {"source", kind}
    return bool(media or kind in _RESULT_TYPES or keys & {"functionresponse", "toolresponse"})


def _part(written: Mapping[Any, Any]) -> _Part:
    fields = _Fields(written, "has a part that is")
    part: _Part
    if fields.type in _CALL_TYPES:
        return _call(fields)
    if fields.type in _RESULT_TYPES:
        return _answer(fields)
    if call := fields.take("functioncall", "toolrequest"):
        part = _call(_Fields(call, "has a call that is"))
        part = replace(part, signature=fields.text("thoughtsignature"))
    elif answer := fields.take("functionresponse", "toolresponse"):
        part = _answer(_Fields(answer, "has a tool's answer that is"))
    elif fields.type in _TEXT_TYPES and (text := fields.take("text", "refusal")) is not None:
        part = as_text(text)
    else:
        kind = written.get("type") or next(iter(written), "empty")
        raise InputError(f"has a part of the kind {kind!r}; only text and tool calls can be sent")
    fields.finish()
    return part


def _call(fields: _Fields) -> ToolCall:
    function = fields.take("function")
    inner = _Fields(function, "has a function that is") if function else fields
    name, arguments = inner.text("name"), inner.take("arguments", "args", "input")
    id_ = fields.text("callid", "id", "ref")
    inner.finish()
    fields.finish()
    if name is None:
        raise InputError("has a tool call without a name")
    if isinstance(arguments, Mapping):
        return ToolCall(name, msgspec.json.decode(as_text(arguments)), id_)
    return ToolCall(name, {} if arguments is None else as_text(arguments), id_)


def _answer(fields: _Fields) -> Turn:
    blank = Turn(
        "tool",
        "",
        tool_call_id=fields.text("tooluseid", "callid", "id", "ref"),
        name=fields.text("name"),
        is_error=fields.take("iserror") is True,
    )
    data = fields.take("response", "output")
    parts = _content(fields.take("content"), "tool") if data is None else [as_text(data)]
    fields.finish()
    if not all(isinstance(part, str) for part in parts):
        raise InputError("has a tool's answer that holds another")
    return _filled(blank, list(parts))
