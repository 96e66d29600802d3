"""A text cut into fixed pieces and slots, and Python's two kinds of format string."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from string import Formatter

from promptvet.document.lexical import DIGITS
from promptvet.errors import InputError
from promptvet.trials.templates.jinja import MissingVariableError, Values
from promptvet.trials.templates.jinja_limits import check_size, check_width
from promptvet.trials.templates.lookup import ABSENT, look_up
from promptvet.trials.values import as_text

_PERCENT = re.compile(r"%(?:%|(?:\(([^()%]{1,80})\))?([-#0+]*+\d*+(?:\.\d++)?[sdirafeEgxX]))")
# `50%discount`, and `my%20file` in an address.
_PERCENT_IN_PROSE = re.compile(r"\d%[a-z]{2}|%[2-7]\d[A-Za-z]{2}")


@dataclass(frozen=True)
class Slot:
    """A place for a value. One that is not `required` stays as `written` if it has none."""

    name: str
    written: str
    required: bool = True
    show: Callable[[object], str] = as_text


Pieces = Sequence[str | Slot]


def slots_in(pieces: Iterable[str | Slot]) -> list[Slot]:
    return [piece for piece in pieces if isinstance(piece, Slot)]


def joined(pieces: Pieces, values: Values) -> str:
    texts, size = [], 0
    for piece in pieces:
        texts.append(piece if isinstance(piece, str) else _value(piece, values))
        size += len(texts[-1])
        check_size(size)
    return "".join(texts)


def _value(slot: Slot, values: Values) -> str:
    value = look_up(values, slot.name)
    if value is ABSENT and not slot.required:
        return slot.written
    if value is ABSENT and slot.name.isdecimal():
        raise InputError(
            f"no value for the slot `{slot.written}`; slots are filled in order from the "
            f"columns `0`, `1`, ..., and `{slot.name}` is missing"
        )
    if value is ABSENT:
        raise MissingVariableError(slot.name)
    try:
        return slot.show(value)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{slot.written} cannot be filled in: {error}") from None


def cut(text: str, found: Iterable[tuple[int, int, str | Slot]]) -> Pieces:
    """The text, with each stretch that was `found` giving way to its piece."""
    pieces: list[str | Slot] = []
    done = 0
    for start, end, piece in found:
        if start >= done:
            pieces += text[done:start], piece
            done = end
    return [*pieces, text[done:]]


def format_pieces(text: str, positions: Iterator[int]) -> Pieces:
    """As `str.format` reads it. `positions` numbers the slots that have no name."""
    pieces: list[str | Slot] = []
    try:
        for fixed, name, spec, conversion in Formatter().parse(text):
            pieces.append(fixed)
            if name is not None:
                written = (
                    f"{{{name}{f'!{conversion}' * bool(conversion)}{f':{spec}' * bool(spec)}}}"
                )
                if "{" in (spec or "") or name.lstrip().startswith(("'", '"')):
                    raise ValueError(f"{written[:40]} is no placeholder; write a brace as {{{{")
                show = partial(formatted, conversion=conversion, spec=spec or "")
                pieces.append(Slot(name.strip() or str(next(positions)), written, show=show))
    except ValueError as error:
        raise InputError(f"the template cannot be read: {error}") from None
    return pieces


def refuse_bare_slots(text: str) -> None:
    """In a string that is not seen to be formatted, `{}` may be a slot or an empty object."""
    try:
        slots = slots_in(format_pieces(text, count()))
    except InputError:
        return
    if bare := next((slot for slot in slots if slot.name.isdecimal()), None):
        raise InputError(
            f"`{bare.written}` may be a slot; say so with --syntax python, or that it is not with "
            "--syntax none"
        )


def formatted(value: object, conversion: str | None, spec: str) -> str:
    value = Formatter().convert_field(value, conversion)
    return _padded(partial(_format, spec), spec, value) if spec else str(value)


def _format(spec: str, value: object) -> str:
    return format(value, spec)


def percent_pieces(text: str, positions: Iterator[int]) -> Pieces | None:
    """As `%` reads it; None for a text that has no such slot, or on which `%` would fail."""
    fields = list(_PERCENT.finditer(text))
    if not any(field[2] for field in fields) or "%" in _PERCENT.sub("", text):
        return None
    if _PERCENT_IN_PROSE.search(text):
        return None
    return cut(text, ((*field.span(), _percent_piece(field, positions)) for field in fields))


def _percent_piece(field: re.Match[str], positions: Iterator[int]) -> str | Slot:
    name, spec = field.groups()
    if not spec:
        return "%"
    show = partial(_padded, lambda value: f"%{spec}" % (value,), spec)
    return Slot(name or str(next(positions)), field[0], show=show)


def _padded(show: Callable[[object], str], spec: str, value: object) -> str:
    for width in DIGITS.findall(spec):
        check_width(width)
    try:
        return show(value)
    except (ValueError, TypeError):
        # A cell of a table is text, also where it holds a number.
        for number in (int, float) if isinstance(value, str) else ():
            with suppress(ValueError, TypeError):
                return show(number(str(value)))
        raise
