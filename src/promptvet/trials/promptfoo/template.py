"""From a prompt of a promptfoo config and a case to the messages that promptfoo sends."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.models.protocol import Request, Turn
from promptvet.readers.declarations import dig
from promptvet.readers.promptfoo import SPACE
from promptvet.trials.cases import INPUT, Case
from promptvet.trials.history import read_turns
from promptvet.trials.promptfoo.js_yaml import read_yaml
from promptvet.trials.promptfoo.prompts import ConfiguredPrompt, messages_in
from promptvet.trials.promptfoo.references import is_file
from promptvet.trials.promptfoo.rendering import names_in, render_prompt, render_within
from promptvet.trials.promptfoo.settings import SYSTEM_SETTINGS, declaring
from promptvet.trials.promptfoo.tests import ConfiguredCase
from promptvet.trials.templates import javascript as js
from promptvet.trials.templates.base import Draft, SendAs, Template, with_roles
from promptvet.trials.templates.jinja import Values
from promptvet.trials.values import as_text, plain

# The settings in which promptfoo fills a case's variables.
_RENDERED = ("tools", "functions", "response_format", "reasoning_effort", "systemInstruction")
_CHAT = re.compile(r'\s*+\[\s*+\{[^{}]{0,200}"role"')


class PromptfooTemplate(Template):
    """The whole prompt is rendered first. It is a chat if the result is a list of messages."""

    def __init__(self, prompt: Prompt) -> None:
        self._configured = (
            prompt if isinstance(prompt, ConfiguredPrompt) else ConfiguredPrompt(**asdict(prompt))
        )
        self._source = _source(self._configured)
        settings = [self._configured.settings.get(key) for key in _RENDERED]
        names = (names_in(self._source) | names_in(js.stringify(settings))) - {"env"}
        if "_conversation" in names:
            raise InputError("`_conversation` is a multi-turn simulation, which is not supported")
        super().__init__(prompt, names)

    def bind(self, given: Values) -> dict[str, Any]:
        """promptfoo matches names exactly."""
        return dict(given)

    def fill(self, values: Values, history: Sequence[Turn] = ()) -> Sequence[Draft]:
        return _drafts(render_prompt(self._source, {"env": self._configured.env, **values}))

    def needed(self, send_as: SendAs | None = None) -> list[str]:
        return sorted(self.required | ({INPUT} if send_as == "system" else set()))

    def unused_values(self, case: Case) -> set[str]:
        used = self.names | self._configured.taken | names_in(case.prefix + case.suffix)
        if isinstance(case, ConfiguredCase):
            texts = (case.values.get(name) for name in used)
            used |= case.nested.union(*(names_in(t, True) for t in texts if isinstance(t, str)))
            used |= names_in(js.stringify(case.settings))
        elif case.history:
            used |= {"history"}
        return case.values.keys() - used

    def request(self, case: Case, send_as: SendAs | None = None) -> Request:
        own = case if isinstance(case, ConfiguredCase) else ConfiguredCase()
        values = {"env": self._configured.env, **case.values}
        # Only in a config's own tests is a value a template too.
        source = case.prefix + self._source + case.suffix
        drafts = _drafts(render_prompt(source, values, own.optional, nested=own is case))
        history = () if own is case or self.places_history else case.history
        if send_as == "system" or history:
            message = as_text(case.values.get(INPUT)) if send_as and not self.takes_input else ""
            turns = with_roles(drafts, message or None, history, send_as)
        else:
            turns = [each if isinstance(each, Turn) else Turn("user", each[1]) for each in drafts]
        if not any(turn.text.strip() for turn in turns) and case.recorded is None:
            raise InputError("the prompt is empty once it is filled in")
        return self._with_settings(turns, own.settings, values, own.optional)

    def _with_settings(
        self, turns: list[Turn], own: Mapping[str, Any], values: Values, optional: Collection[str]
    ) -> Request:
        settings = {
            key: render_within(value, values, optional) if key in _RENDERED else value
            for key, value in {**self._configured.settings, **own}.items()
        }
        prompt = self.prompt
        declared = declaring(settings) if settings else prompt
        if declared.refusals:
            raise InputError("; ".join(declared.refusals))
        if (prompt.response_format and prompt.response_format != declared.response_format) or (
            prompt.response_schema and prompt.response_schema != declared.response_schema
        ):
            raise InputError("`options` replace the provider's response format; give only one")
        system = [_system(key, settings[key]) for key in SYSTEM_SETTINGS if settings.get(key)]
        parameters = declared.parameters
        if self._configured.strict_schema and declared.response_schema:
            parameters = {"schema_name": "response_schema", **parameters, "schema_strict": True}
        return Request(
            (*system, *turns),
            parameters,
            declared.tools,
            declared.response_format,
            declared.response_schema,
        )


def _source(prompt: ConfiguredPrompt) -> str:
    """The text that promptfoo holds for a prompt before it knows the variables."""
    if (data := messages_in(prompt)) is not None:
        return js.stringify(_with_files(data, prompt.included))
    if not prompt.template and (len(prompt.messages) > 1 or prompt.messages[0].role):
        raise InputError("promptfoo takes a list of messages only as text, or from a file")
    text = prompt.template or prompt.messages[0].text
    if prompt.format == "promptfoo":
        return str(prompt.env.fill(text))
    return prompt.byte_order_mark + text.replace("\n", prompt.line_end)


def _with_files(data: Any, included: Mapping[str, Any]) -> Any:
    if isinstance(data, Mapping):
        return {key: _with_files(item, included) for key, item in data.items()}
    if isinstance(data, list):
        return [_with_files(item, included) for item in data]
    if is_file(data) and data not in included:
        raise InputError(f"{data} is loaded only when the config itself is tested")
    return included[data] if is_file(data) else data


def _drafts(text: str) -> Sequence[Draft]:
    data = None
    try:
        is_yaml = text.lstrip(SPACE).startswith("- role:")
        data = plain(read_yaml(text)) if is_yaml else js.parse(text)
    except ValueError as error:
        if _CHAT.match(text):
            raise InputError(f"once filled in, its messages are not valid JSON: {error}") from None
    except InputError as error:
        raise InputError(f"once filled in, its messages cannot be read: {error.cause}") from None
    for key in ("messages", "contents", "system_instruction"):
        if dig(data, key):
            raise InputError(f"a prompt that is a request with `{key}` is not supported")
    if not isinstance(data, list) or not any(map(_is_message, data)):
        return [(None, text)]
    if not all(dig(item, "role") or dig(item, "type") for item in data):
        raise InputError("each of the prompt's messages needs a `role`")
    return read_turns(data)


def _is_message(item: object) -> bool:
    keys = ("role", "content", "parts", "system", "user", "assistant", "image_url")
    return isinstance(item, Mapping) and not item.keys().isdisjoint(keys)


def _system(key: str, written: object) -> Turn:
    if isinstance(written, str):
        return Turn("system", written)
    if not dig(written, "parts"):
        raise InputError(f"`{key}` must be text, or have `parts`")
    return replace(read_turns([{"role": "user", "parts": dig(written, "parts")}])[0], role="system")
