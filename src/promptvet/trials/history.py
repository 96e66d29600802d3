"""A conversation's earlier turns, as a file writes them."""

from collections.abc import Mapping

import msgspec

from promptvet.models.protocol import Turn
from promptvet.readers.names import role_named
from promptvet.trials.values import as_text


def read_history(written: object) -> tuple[Turn, ...]:
    """Earlier turns; empty for a value of another shape, which only a placeholder can use."""
    if isinstance(written, str) and written.lstrip().startswith("["):
        try:
            written = msgspec.json.decode(written)
        except (msgspec.DecodeError, RecursionError):
            return ()
    if not isinstance(written, list | tuple):
        return ()
    turns = [turn for item in written if (turn := _turn(item))]
    return tuple(turns) if len(turns) == len(written) else ()


def _turn(item: object) -> Turn | None:
    if not isinstance(item, Mapping):
        return None
    short = len(item) == 1
    name, text = next(iter(item.items())) if short else (item.get("role"), item.get("content"))
    role = role_named(name)
    return Turn(role, as_text(text)) if role and isinstance(text, str | int | float) else None
