"""What the formats share that declare their inputs and have a role for text that names none."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from promptvet.document.prompt import Prompt, Role
from promptvet.models.protocol import Turn
from promptvet.trials.cases import INPUT, Case
from promptvet.trials.templates.base import SendAs, Template, affixed, with_roles
from promptvet.trials.templates.jinja import Values
from promptvet.trials.values import spelled

# Earlier turns, which a first message has none of.
CONVERSATIONS = frozenset({"history", "chat_history"})

_TYPES: dict[str, Any] = {
    "boolean": bool,
    "integer": int,
    "number": float,
    "float": float,
    "array": list,
    "object": dict,
}


class DeclaredTemplate(Template):
    """`kinds` holds the JSON type of each input that has one. `fill` gives whole turns."""

    first_role: Role

    def __init__(
        self,
        prompt: Prompt,
        names: Iterable[str],
        required: Iterable[str],
        kinds: Mapping[str, str],
    ) -> None:
        super().__init__(prompt, names, set(required) - prompt.defaults.keys())
        self._kinds = kinds

    def bind(self, given: Values) -> dict[str, Any]:
        values = super().bind(given)
        for name, kind in self._kinds.items():
            if kind not in _TYPES or not isinstance(cell := values.get(name), str):
                continue
            if cell:
                values[name] = _typed(cell, kind)
            else:
                del values[name]
        return {**self.prompt.defaults, **values}

    def turns(self, case: Case, send_as: SendAs | None = None) -> list[Turn]:
        values = self.bind(case.values)
        drafts = list(self.fill(values, case.history))
        self.check(case)
        if send_as and len(drafts) == 1 and not any(turn.role for turn in self.prompt.messages):
            drafts = [(None, turn.text) for turn in drafts if isinstance(turn, Turn)]
        history: Sequence[Turn] = () if self.places_history else case.history
        return affixed(with_roles(drafts, self.message(values), history, send_as), case)

    def needed(self, send_as: SendAs | None = None) -> list[str]:
        names = super().needed(send_as)
        # Dotprompt's lone text is the user's, whatever it sounds like.
        lone = self.first_role == "user" and not send_as and not self.prompt.messages[0].role
        return [name for name in names if not lone or name != INPUT or self.takes_input]


def _typed(cell: str, kind: str) -> object:
    """A table holds only text, in which `false` would be true and a list a run of letters."""
    try:
        data = msgspec.json.decode(cell.lower() if kind == "boolean" else cell, type=_TYPES[kind])
    except (msgspec.DecodeError, RecursionError):
        return cell
    return spelled(data, cell) if isinstance(data, float) else data
