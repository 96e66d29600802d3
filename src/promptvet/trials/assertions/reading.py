"""An assertion as it is written in a file of cases: a mapping, or a cell of a table."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from promptvet.errors import InputError
from promptvet.trials.assertion_types import (
    CELL_TYPES,
    PYTHON,
    RUBRIC,
    SET,
    UnknownAssertionError,
    hint,
    require_type,
)
from promptvet.trials.cases import Assertion, Dialect
from promptvet.trials.templates.js_values import SPACE
from promptvet.trials.values import as_text, plain

_KEYS = (
    "type value threshold weight assert config normalizeUnicode transform contextTransform "
    "provider rubricPrompt metric"
).split()
_DESCRIPTIVE = "name description id label comment note notes reason message metadata tags".split()
# The keys that only some types read.
_READ_BY = {
    "threshold": (SET, RUBRIC, PYTHON, "levenshtein", "latency", "cost", "tool-call-f1"),
    "config": (PYTHON,),
    "normalizeUnicode": ("equals", "contains"),
    "rubricPrompt": (RUBRIC,),
    "provider": (),
    "contextTransform": (),
}
_WITHOUT_VALUE = (SET, "latency", "cost", "is-refusal", "is-valid-")
_FLAGS = {"a": re.ASCII, "i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}
_FORMS = ("NFC", "NFD", "NFKC", "NFKD")

_ALIASES = {"grade": RUBRIC, "fn": "javascript", "eval": "javascript"}
_NAMES = "|".join(sorted((*CELL_TYPES, *_ALIASES), key=len, reverse=True))
_CELL = re.compile(rf"(not-)?({_NAMES})(?:\(([0-9]++(?:\.[0-9]++)?)\))?(?::(.*))?", re.DOTALL)
_TYPE_LIKE = re.compile(r"([A-Za-z][\w -]{3,40}?) ?(?:(\([^()]{0,20}\)) ?)?(:|\Z)")
# With a capital or an ending, these begin ordinary answers: "Python: a language".
_WORDS = "classifier cost javascript latency meteor moderation perplexity python ruby similar"
_CONFIG = re.compile(r"__config:(__expected([1-9][0-9]{0,3})?):threshold")
_FIELD = re.compile(
    rf'[{SPACE},]*+(?:"((?:\\["\\]|""|[^"])*+)"[{SPACE}]*+(?:,|\Z)|([^",][^,]*+)|\Z)'
)


def flattened(assertions: Sequence[Assertion]) -> Iterator[Assertion]:
    """The assertions, and the members of those that are sets."""
    for assertion in assertions:
        yield assertion
        yield from flattened(assertion.members)


def read_assertions(written: object, dialect: Dialect = "promptfoo") -> tuple[Assertion, ...]:
    if isinstance(written, str) and re.match(r'\s*+\[?\s*+\{.*"type"', written, re.DOTALL):
        # A cell of a table holds the list as JSON.
        try:
            written = msgspec.json.decode(written)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"the assertions cannot be read: {error}") from None
    if written is None or written == "":
        return ()
    items = written if isinstance(written, list | tuple) else [written]
    return tuple(_assertion(item, dialect) for item in items)


def cell_assertions(columns: Mapping[str, Any]) -> tuple[Assertion, ...]:
    """What a row's `__expected` columns ask for, with the thresholds of its `__config:` columns."""
    cells = [
        (name.strip().lower(), text)
        for name, cell in columns.items()
        if name.strip().startswith("__") and (text := as_text(cell).strip(SPACE))
    ]
    names = [name for name, _ in cells if name.startswith("__expected")]
    assertions = [_from_cell(text) for name, text in cells if name in names]
    for column, limit in (cell for cell in cells if cell[0].startswith("__config")):
        if not (match := _CONFIG.fullmatch(column)):
            raise UnknownAssertionError(
                f"the column `{column}` is not of the form `__config:__expected:threshold`"
            )
        # promptfoo counts the cells that are filled, whatever their columns are called.
        place = int(match[2] or 1) - 1
        if match[1] in names and names.index(match[1]) != place:
            raise InputError(
                f"promptfoo applies `{column}` to filled cell number {place + 1}, which is not "
                f"`{match[1]}`; write the threshold in the cell, as `type(threshold): value`"
            )
        if place < len(assertions):
            assertions[place] = replace(assertions[place], threshold=read_threshold(limit))
    return tuple(assertions)


def read_threshold(written: object) -> float | None:
    return _number(written, "threshold")


def comma_separated(text: str) -> list[str]:
    """`a, "b, c"` is two texts."""
    fields, start = [], 0
    while start < len(text):
        if not (match := _FIELD.match(text, start)):
            raise InputError("a quoted item of the list is not closed, or no comma follows it")
        if match[1] is not None:
            fields.append(re.sub(r'\\(["\\])|"(")', r"\1\2", match[1]))
        elif match[2]:
            fields.append(match[2].strip(SPACE))
        start = match.end()
    return fields


def _number(written: object, name: str) -> float | None:
    if written is None or written == "":
        return None
    try:
        number = float(plain(written))
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if isinstance(plain(written), bool) or not math.isfinite(number):
        raise InputError(f"the {name} must be a number, not {as_text(written)}")
    return number


def _assertion(written: object, dialect: Dialect) -> Assertion:
    if isinstance(written, str):
        return replace(_from_cell(written), dialect=dialect)
    if not isinstance(written, Mapping):
        raise InputError(f"an assertion must be a mapping with a `type`, not {as_text([written])}")
    for key in written:
        if key not in _KEYS and key not in _DESCRIPTIVE:
            nearest = hint(str(key), _KEYS)
            raise UnknownAssertionError(f"`{key}` is not a key of an assertion{nearest}")
    if not isinstance(name := written.get("type"), str):
        raise UnknownAssertionError("an assertion has no `type`")
    require_type(name)
    kind = name.removeprefix("not-")
    if kind != SET and written.get("assert"):
        raise UnknownAssertionError(f"only an `{SET}` has the key `assert`, and `{name}` does not")
    weight = _number(written.get("weight"), "weight")
    if weight is not None and weight < 0:
        raise InputError("the weight must not be negative")
    form = plain(written.get("normalizeUnicode"))
    if not isinstance(form, bool | None) and form not in _FORMS:
        raise InputError(f"`normalizeUnicode` must be true or one of {', '.join(_FORMS)}")
    unused = [k for k, read in _READ_BY.items() if written.get(k) and kind not in read]
    if written.get("value") is not None and kind.startswith(_WITHOUT_VALUE):
        unused.append("value")
    changed = (k for k in ("transform", "rubricPrompt") if written.get(k) and k not in unused)
    value = written.get("value")
    if kind == "regex" and isinstance(value, re.Pattern) and isinstance(value.pattern, str):
        flags = "".join(letter for letter, flag in _FLAGS.items() if value.flags & flag)
        value, dialect = f"(?{flags})" * bool(flags) + value.pattern, "native"
    return Assertion(
        name,
        _as_data(value, name),
        read_threshold(written.get("threshold")),
        1.0 if weight is None else weight,
        read_assertions(written.get("assert"), dialect),
        written.get("config"),
        obstacle=next((f"`{key}` is not applied" for key in changed), None),
        dialect=dialect,
        normal_form="NFC" if form is True else form or None,
        unused=tuple(unused),
    )


def _as_data(value: object, name: str) -> Any:
    """Refuses what would be compared in a form that nobody means, so that a ban always held."""
    if isinstance(value, Mapping):
        return {key: _as_data(item, name) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        items = value if isinstance(value, list | tuple) else sorted(value, key=str)
        return [_as_data(item, name) for item in items]
    if not isinstance(value, str | int | float | None):
        raise InputError(
            f"the value of `{name}` must be text, a number, a list or a mapping, "
            f"not {type(value).__name__}"
        )
    if isinstance(value, str) and "\b" in value:
        raise InputError(
            rf"the value of `{name}` holds a backspace, which is what \b means between double "
            r"quotes; write \\b"
        )
    return value


def _from_cell(cell: str) -> Assertion:
    if program := re.fullmatch(r"file://.*\.(?:(py)|[cm]?[jt]s)(?::[\w.]+)?", cell):
        return Assertion(PYTHON if program[1] else "javascript", cell)
    if not (match := _CELL.fullmatch(cell)):
        _refuse_misspelling(cell)
        return Assertion("equals", cell)
    negation, word, limit, value = match.groups()
    # Alone, "cost" or "python" is an answer; "is-json" is a type.
    if cell.isalpha() and word not in ("moderation", "guardrails", "perplexity"):
        return Assertion("equals", cell)
    kind, threshold = _ALIASES.get(word, word), read_threshold(limit)
    value = value and value.strip(SPACE)
    if value and kind.endswith(("-any", "-all")):
        value = comma_separated(value)
    if kind == "levenshtein" and threshold is None:
        # In a cell, promptfoo's default allows no edit at all.
        threshold = 0.75
    return Assertion((negation or "") + kind, value, threshold)


def _refuse_misspelling(cell: str) -> None:
    """Any other cell is an exact answer, such as "note: none"."""
    if not (match := _TYPE_LIKE.match(cell)):
        return
    from rapidfuzz.distance import OSA

    written, has_value = match[1], bool(match[2] or match[3])
    word = written.lower().replace("_", "-").replace(" ", "-")
    if negated := word.startswith("not"):
        word = word.removeprefix("not").removeprefix("-")
    kind = min(CELL_TYPES, key=lambda kind: OSA.distance(word, kind))
    is_near = OSA.distance(word, kind) <= (2 if len(kind) > 10 else len(kind) > 4)
    if kind in _WORDS.split():
        has_ending = word.startswith(kind) and word != kind
        is_near &= has_value and written.islower() and not has_ending
    elif not has_value:
        is_near &= " " not in written and kind.startswith(("is-", "contains-"))
    elif " " in written:
        is_near &= written.islower()
    if is_near or re.fullmatch(r"(?:not-)?(?:is|i?contains)-[a-z-]{3,}", written):
        raise UnknownAssertionError(
            f"`{match[0]}` is not a type of assertion; did you mean `{'not-' * negated}{kind}`? "
            "Before an exact answer, write `equals:`"
        )
