"""Dotprompt's messages, as the `dotprompt` package renders them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from promptvet.document.prompt import Prompt, Role
from promptvet.errors import InputError
from promptvet.models.protocol import Turn
from promptvet.readers.declarations import dig, mapping
from promptvet.readers.dotprompt import input_schema
from promptvet.trials.templates.base import with_roles
from promptvet.trials.templates.declared import CONVERSATIONS, DeclaredTemplate
from promptvet.trials.templates.handlebars import Handlebars, Helper
from promptvet.trials.templates.jinja import MARK, MissingVariableError, Values
from promptvet.trials.templates.js_values import SPACE, js_text

_ROLES: dict[str, Role] = {
    "system": "system",
    "user": "user",
    "model": "assistant",
    "assistant": "assistant",
}
_TURN = re.compile(rf"{MARK}(\w++);")
_SECTION = f"{MARK};"


def _role(arguments: list[Any], _: object) -> str:
    if (name := js_text(arguments[0])) not in _ROLES:
        raise InputError(f"the template names the role `{name[:40]}`, not system, user or model")
    return f"{MARK}{name};"


def _media(*_: object) -> str:
    raise InputError("`{{media}}` adds an image or other media; only text can be tested")


# Dotprompt's own marks are plain text, which a value could hold. These are not.
_HELPERS: dict[str, Helper] = {
    "role": (1, _role),
    "history": (0, lambda *_: f"{MARK}history;"),
    "section": (1, lambda *_: _SECTION),
    "media": (0, _media),
}


class DotpromptTemplate(DeclaredTemplate):
    """A Handlebars template whose helpers mark its turns. No message is trimmed."""

    first_role = "user"

    def __init__(self, prompt: Prompt) -> None:
        source = prompt.template or ""
        if any("<<<dotprompt:" in text for text in (source, *prompt.partials.values())):
            raise InputError("`<<<dotprompt:` is a mark of Dotprompt's own; use its helpers")
        trimmed = source.strip(SPACE) if prompt.messages[0].body_start else source
        self._engine = engine = Handlebars(trimmed, prompt.partials, _HELPERS)
        if "@metadata" in engine.variables:
            raise InputError("`@metadata` is filled in by the program, and is not supported")
        self._schema = input_schema(prompt)
        fields = mapping(self._schema.get("properties"))
        required = set(_required(self._schema))
        self._optional = (fields.keys() | CONVERSATIONS) - required
        names = engine.variables | (engine.inner_names & fields.keys())
        kinds = {name: _kind(field) for name, field in fields.items()}
        super().__init__(prompt, names, required | (names - self._optional), kinds)

    @property
    def places_history(self) -> bool:
        return "history" in self.names | self._engine.helpers_used

    def fill(self, values: Values, history: Sequence[Turn] = ()) -> Sequence[Turn]:
        for name in _lacking(self._schema, values):
            raise MissingVariableError(name)
        first, *rest = _TURN.split(self._engine.render(values, self._optional))
        turns = _turns(self.first_role, first)
        for name, text in zip(rest[::2], rest[1::2], strict=True):
            if name == "history":
                turns += history
            # The model speaks next after the history.
            turns += _turns(_ROLES.get(name, "assistant"), text)
        if self.places_history and "history" not in (*self.names, *rest[::2]):
            return with_roles(turns, None, history, None)
        return turns


def _turns(role: Role, text: str) -> list[Turn]:
    parts = [part for part in text.split(_SECTION) if part.strip(SPACE)]
    if len(parts) > 1:
        return [Turn(role, "\n".join(parts), parts=tuple(parts))]
    return [Turn(role, part) for part in parts]


def _kind(field: object) -> str:
    kind = dig(field, "type")
    return str(kind[0] if isinstance(kind, list) and kind else kind)


def _required(schema: object) -> list[str]:
    names = dig(schema, "required")
    return [str(name) for name in names] if isinstance(names, list) else []


def _lacking(schema: object, value: object, prefix: str = "") -> Iterator[str]:
    """The fields, at any depth, that the schema requires and the value does not have."""
    if isinstance(value, Mapping):
        yield from (prefix + name for name in _required(schema) if name not in value)
        for name, field in mapping(dig(schema, "properties")).items():
            yield from _lacking(field, value.get(name), f"{prefix}{name}.")
    elif isinstance(value, list) and (items := dig(schema, "items")):
        for number, item in enumerate(value):
            yield from _lacking(items, item, f"{prefix}{number}.")
