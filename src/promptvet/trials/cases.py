"""A test case, and how a row of any file becomes one."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct, field

from promptvet.errors import InputError
from promptvet.models.protocol import Turn
from promptvet.trials.assertions.reading import (
    Assertion,
    cell_assertions,
    read_assertions,
    read_threshold,
)
from promptvet.trials.history import read_history
from promptvet.trials.values import as_text

MAX_CASES = 100_000
INPUT = "input"
# Columns that need no placeholder.
ABOUT_THE_CASE = frozenset({"expected", "history", "id"})

_RESERVED = {INPUT, "assert", *ABOUT_THE_CASE}


class Case(Struct, frozen=True):
    """What fills a prompt, and what is expected of the reply. Every value is data."""

    # The value `input` is the user's message if no placeholder takes it.
    values: Mapping[str, Any] = field(default_factory=dict)
    expected: str | None = None
    assertions: tuple[Assertion, ...] = ()
    # The weighted mean that the assertions must reach. Without it, all must pass.
    threshold: float | None = None
    history: tuple[Turn, ...] = ()
    name: str | None = None
    # Text for before and after the last message.
    prefix: str = ""
    suffix: str = ""
    # A reply that is graded in place of calling the model.
    recorded: str | None = None
    # The keys that its file gives it and that nothing uses, by name: see `trials.accounting`.
    unused: tuple[str, ...] = ()


class Suite(Struct, frozen=True):
    """The cases that were read, an error for each that was not, and what a report should say."""

    cases: tuple[Case, ...] = ()
    errors: tuple[InputError, ...] = ()
    notes: tuple[str, ...] = ()
    # The keys of the file, outside its cases, that nothing uses.
    unused: tuple[str, ...] = ()


def case_from_row(row: object) -> Case:
    """A row of columns, or a bare text, which is the `input`."""
    if isinstance(row, str):
        return Case({INPUT: row})
    if not isinstance(row, Mapping):
        raise InputError(f"a case must be a mapping of names to values, not {type(row).__name__}")
    columns = {_column(key): value for key, value in row.items()}
    values = {
        name: value
        for name, value in columns.items()
        if not name.startswith("__") and name != "assert"
    }
    return Case(
        values,
        expected=as_text(values.get("expected")).strip() or None,
        assertions=(*cell_assertions(columns), *read_assertions(columns.get("assert"))),
        threshold=read_threshold(columns.get("__threshold")),
        history=read_history(values.get("history")),
        name=as_text(columns.get("__description") or values.get("id")) or None,
        prefix=as_text(columns.get("__prefix")),
        suffix=as_text(columns.get("__suffix")),
        recorded=as_text(columns.get("__providerOutput")) or None,
    )


def _column(key: object) -> str:
    name = str(key).strip()
    return name.lower() if name.lower() in _RESERVED else name
