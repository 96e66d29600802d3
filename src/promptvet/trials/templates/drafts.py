"""A prompt's turns before they are filled in, and the texts in them that can hold placeholders."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from promptvet.document.prompt import Entry, Prompt
from promptvet.models.protocol import ToolCall, Turn
from promptvet.readers.declarations import mapping
from promptvet.trials.history import read_turns
from promptvet.trials.templates.base import Draft

Fill = Callable[[str], str]


def drafts_of(prompt: Prompt) -> list[Draft]:
    if not prompt.layout:
        return [(turn.role, turn.body) for turn in prompt.messages]
    entries = (entry for entry in prompt.layout if entry.kind != "placeholder")
    return [*read_turns(item_of(entry, prompt) for entry in entries)]


def item_of(entry: Entry, prompt: Prompt) -> Mapping[str, Any]:
    """The item as written, with its turn's present text: that may have been edited since."""
    if entry.message is None:
        return entry.written
    text, content = prompt.messages[entry.message].body, entry.written.get("content")
    parts = content if isinstance(content, list) else []
    texts = [part["text"] for part in parts if "text" in mapping(part)]
    if texts and "\n".join(map(str, texts)) == text:
        return entry.written
    others = [part for part in parts if not {"text", "value"} & mapping(part).keys()]
    return {**entry.written, "content": [{"type": "text", "text": text}, *others]}


def texts_of(drafts: Iterable[Draft]) -> list[str]:
    texts: list[str] = []

    def note(text: str) -> str:
        texts.append(text)
        return text

    for draft in drafts:
        filled(draft, note)
    return texts


def filled(draft: Draft, fill: Fill) -> Draft:
    if not isinstance(draft, Turn):
        return draft[0], fill(draft[1])
    parts = tuple(map(fill, draft.parts))
    return replace(
        draft,
        text="\n".join(parts) if parts else fill(draft.text),
        parts=parts,
        tool_calls=tuple(_filled_call(call, fill) for call in draft.tool_calls),
    )


def _filled_call(call: ToolCall, fill: Fill) -> ToolCall:
    """Values go into the strings of the arguments, so that a quote in one breaks no JSON."""
    arguments = call.arguments
    if isinstance(arguments, str):
        try:
            arguments = msgspec.json.decode(arguments, type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError):
            return replace(call, arguments=fill(str(arguments)))
    changed = in_strings(arguments, fill)
    return call if changed == arguments else replace(call, arguments=changed)


def in_strings(data: Any, change: Fill) -> Any:
    if isinstance(data, Mapping):
        return {key: in_strings(value, change) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [in_strings(item, change) for item in data]
    return change(data) if isinstance(data, str) else data
