"""The places in a chat that take a list of turns from the case."""

from collections.abc import Mapping, Sequence
from typing import Any

from promptvet.document.prompt import Entry
from promptvet.errors import InputError
from promptvet.models.protocol import Turn
from promptvet.readers.names import role_named
from promptvet.trials.history import read_history
from promptvet.trials.templates.jinja import Values

# What a saved message records of the call that produced it.
_RECORDS = ("type", "response_metadata", "usage_metadata", "example")


class Places:
    def __init__(self, layout: Sequence[Entry]) -> None:
        asking = (
            at for at, entry in enumerate(layout) if role_named(entry.written.get("role")) == "user"
        )
        question = max(asking, default=len(layout))
        places = {
            at: _name(entry) for at, entry in enumerate(layout) if entry.kind == "placeholder"
        }
        self.names = frozenset(places.values())
        # What follows the question, such as an agent's own steps, is no earlier turn.
        self._earlier = {
            name
            for at, name in places.items()
            if "history" in name or (at < question and "scratchpad" not in name)
        }

    def turns(self, place: Entry, values: Values, history: Sequence[Turn]) -> Sequence[Turn]:
        """A case's `history` goes to the place for earlier turns, whatever that is called."""
        spare = [name for name in self._earlier if name == "history" or not values.get(name)]
        taker = min(spare, key=_unlike_history, default=None)
        if history and taker is None:
            raise InputError(
                "the prompt has no place left for the case's `history`: earlier turns need one "
                "before the user's message"
            )
        return _placed(place.written, values, history if _name(place) == taker else ())


def _name(place: Entry) -> str:
    return str(place.written.get("variable_name"))


def _unlike_history(name: str) -> tuple[bool, bool, str]:
    return name != "history", "history" not in name, name


def _placed(place: Mapping[str, Any], values: Values, history: Sequence[Turn]) -> Sequence[Turn]:
    name = str(place.get("variable_name"))
    given = values.get(name)
    if given is None and not history and not place.get("optional"):
        raise InputError(f"no value for `{name}`, a list of earlier messages; give `[]` for none")
    turns = history or read_history([*map(_pair, given)] if isinstance(given, list) else given)
    if not turns and given not in (None, "", "[]", []):
        raise InputError(f"`{name}` must be a list of {{role, content}}")
    last = place.get("n_messages")
    return turns[-last:] if isinstance(last, int) else turns


def _pair(item: object) -> object:
    """LangChain also takes `[role, text]`, a bare text from the user, and `type` for `role`."""
    if isinstance(item, list) and len(item) == 2:
        return {"role": item[0], "content": item[1]}
    if isinstance(item, Mapping) and "role" not in item and "type" in item:
        return saved_message({**item, "role": item["type"]})
    return {"role": "user", "content": item} if isinstance(item, str) else item


def saved_message(written: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in written.items() if key not in _RECORDS}
