"""Templates that are divided into turns after rendering, where a value could pose as a new turn.

Each value is rendered as a token, and takes its place only when the turns are settled.
"""

import json
import re
from collections.abc import Mapping

from promptvet.document.prompt import Message, Prompt, Reading, Role
from promptvet.errors import InputError
from promptvet.readers import read_text, split_turns
from promptvet.readers.names import role_named
from promptvet.trials.templates.handlebars import render_handlebars
from promptvet.trials.templates.jinja import MARK, Json, Values, render_jinja
from promptvet.trials.values import as_text

_TOKEN = re.compile(rf"v{MARK}(\d+)v")


class Thread(list[dict[str, str]]):
    """The value of a Prompty input of the kind `thread`, which prints as turns."""


class _Shield:
    def __init__(self, values: Values, structured: bool) -> None:
        self._hidden: list[str] = []
        self._structured = structured
        self._plain = {value for value in values.values() if isinstance(value, str)}

    def hide(self, value: object) -> str:
        if self._structured and isinstance(value, Json):
            return json.dumps(self.hide_leaves(value.data), default=self.hide)
        if self._structured and isinstance(value, int | float):
            return as_text(value)
        if isinstance(value, Thread):
            turns = (f"\n{turn['role']}:\n{self.hide(turn['content'])}\n" for turn in value)
            return "".join(turns) + "user:\n" * bool(value)
        text = as_text(value)
        # A loop over earlier turns prints their roles on purpose.
        if not text or (text.isalpha() and role_named(text) and text not in self._plain):
            return text
        self._hidden.append(self.reveal(text))
        return f"v{MARK}{len(self._hidden) - 1}v"

    def hide_leaves(self, data: object) -> object:
        if isinstance(data, Mapping):
            return {key: self.hide_leaves(value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [self.hide_leaves(item) for item in data]
        return self.hide(data) if isinstance(data, str) else data

    def reveal(self, text: str) -> str:
        return _TOKEN.sub(lambda token: self._hidden[int(token[1])], text)


def render_then_split(prompt: Prompt, values: Values) -> list[tuple[Role | None, str]]:
    source = prompt.template or ""
    structured = prompt.format != "prompty"
    shield = _Shield(values, structured)
    if prompt.syntax == "handlebars":
        text = render_handlebars(source, {k: shield.hide_leaves(v) for k, v in values.items()})
    else:
        text = render_jinja(source, values, shield.hide)
    turns = _chat(text, prompt.format) if structured else split_turns(text, "prompty")
    return [(turn.role, shield.reveal(turn.body)) for turn in turns]


def _chat(text: str, format: str) -> tuple[Message, ...]:
    name = "prompt.yaml" if format == "yaml" else "prompt.json"
    found = next(read_text(text, name, Reading()))
    if isinstance(found, InputError):
        raise InputError(f"once it is filled in, the template is no chat: {found.cause}")
    return found.messages
