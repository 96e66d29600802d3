"""A chat that is JSON or YAML only once it is filled in, where a value could pose as a new turn.

Each value is rendered as a token, and takes its place only when the data has been parsed.
"""

import json
import re
from collections.abc import Sequence

from promptvet.document.prompt import Prompt, Reading
from promptvet.errors import InputError
from promptvet.models.protocol import Request, Turn
from promptvet.readers import read_text
from promptvet.readers.duplicate_keys import repeated_key
from promptvet.readers.json_nodes import parse_json
from promptvet.readers.yaml_nodes import parse_yaml
from promptvet.trials.cases import Case
from promptvet.trials.templates.base import Draft, SendAs, Template, request_of
from promptvet.trials.templates.drafts import drafts_of, in_strings
from promptvet.trials.templates.jinja import MARK, Json, Values, jinja_variables, render_jinja
from promptvet.trials.values import as_text, plain

_TOKEN = re.compile(rf"v{MARK}(\d+)v")


class DataTemplate(Template):
    def __init__(self, prompt: Prompt) -> None:
        super().__init__(prompt, jinja_variables(prompt.template or ""))

    def fill(self, values: Values, history: Sequence[Turn] = ()) -> Sequence[Draft]:
        chat = self._chat(values)
        # What looks like front matter here came from a value.
        return (
            drafts_of(chat) if chat.layout else [(turn.role, turn.text) for turn in chat.messages]
        )

    def request(self, case: Case, send_as: SendAs | None = None) -> Request:
        chat = self._chat(self.bind(case.values))
        return request_of(super().request(case, send_as).messages, chat)

    def _chat(self, values: Values) -> Prompt:
        stand_ins = _StandIns()
        text = render_jinja(self.prompt.template or "", values, stand_ins.hide)
        try:
            nodes = parse_yaml(text) if self.prompt.format == "yaml" else parse_json(text)
            if twice := repeated_key([node.value for node in nodes]):
                raise InputError(twice)
            data = (
                json.dumps(in_strings(node.written(), stand_ins.reveal), default=str)
                for node in nodes
            )
            chat, *others = read_text("\n".join(data), "prompt.json", self._reading)
            if isinstance(chat, InputError):
                raise chat
        except InputError as error:
            raise InputError(
                f"once it is filled in, the template is no chat: {error.cause}"
            ) from None
        if others:
            raise InputError("once it is filled in, the template holds several prompts")
        if chat.refusals:
            raise InputError("; ".join(chat.refusals))
        if unknown := sorted({*chat.unused} - {*self.prompt.unused, *chat.front_matter}):
            raise InputError(
                f"once it is filled in, the template has `{unknown[0]}`, which nothing uses"
            )
        return chat

    @property
    def _reading(self) -> Reading:
        return Reading(field=self.prompt.reading.field)


class _StandIns:
    def __init__(self) -> None:
        self._hidden: list[str] = []

    def hide(self, value: object) -> str:
        if isinstance(value, Json):
            return json.dumps(in_strings(plain(value.data), self.hide), default=self.hide)
        if isinstance(value, int | float) or not (text := as_text(value)):
            return as_text(value)
        self._hidden.append(self.reveal(text))
        return f"v{MARK}{len(self._hidden) - 1}v"

    def reveal(self, text: str) -> str:
        return _TOKEN.sub(lambda token: self._hidden[int(token[1])], text)
