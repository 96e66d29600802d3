"""What Handlebars and mustache share: a limit on their work, and loops over a table's cells."""

from typing import Any

import msgspec

from promptvet.errors import InputError
from promptvet.trials.templates.jinja_limits import WorkLimitError, check_size

MAX_STEPS = 500_000


class Output:
    """The text made so far. Raises WorkLimitError once there is too much of it, or of the work."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._size = self._steps = 0

    def write(self, text: str) -> None:
        self.reserve(len(text))
        self.pieces.append(text)

    def reserve(self, characters: int) -> None:
        self._size += characters
        check_size(self._size)

    def work(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise WorkLimitError(f"the template takes more than {MAX_STEPS:,} steps to fill in")


def looped(value: Any) -> Any:
    """What a loop goes through. A cell of a table holds a list as JSON."""
    if type(value) is not str:
        return value
    try:
        return msgspec.json.decode(value or "[]", type=list[Any] | dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        raise InputError("the template loops over a value that is text, not a list") from None
