"""What each command does, whoever asks: the command line, Python or an editor.

A command is a module with one frozen struct, `Options`, and one function, `run(options, listener)`.
It prints nothing: it returns its results, and tells the listener whatever else happens.

To add one, write that module; a module of the same name in `cli`, whose options are named as the
struct's fields; its reports; and a function in `api`. One that reads prompts builds on `batch`,
as `analyze` does. One that runs them on cases builds on `setup`, as `test` does.
"""

from collections.abc import Callable

from promptvet.errors import InputError, PromptvetError


class Listener:
    """Hears of a command's work. This one serves Python: it is silent, and raises an error."""

    def error(self, error: InputError) -> None:
        """An input cannot be used. If this returns, the command goes on without it."""
        raise error

    def note(self, text: str) -> None:
        """A line for whoever is watching."""

    def diff(self, text: str) -> None:
        """A change that was asked to be shown, and not made."""

    def start_reading(self, total: Callable[[], int | None]) -> None:
        """`total` estimates the number of prompts, which takes time."""

    def has_read(self, prompts: int) -> None:
        """So many are done."""

    def stop_reading(self) -> None:
        """All are done."""

    def has_called(self, stage: str, done: int, total: int) -> None:
        """So many of a stage's model calls are settled."""


class NothingToRunError(PromptvetError):
    """The errors that the listener has heard leave nothing to go on with."""
