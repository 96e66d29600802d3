"""An assertion as it is written in a file of cases: a mapping, or a cell of a table."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from promptvet.errors import InputError
from promptvet.trials.values import as_text

_CELL = re.compile(r"(not-)?([a-z][a-z0-9-]*+)(?:\((\d++(?:\.\d++)?)\))?(?::(.*))?", re.DOTALL)
_ALIASES = {"grade": "llm-rubric", "fn": "javascript", "eval": "javascript"}
# Before a colon, any other word is part of an exact answer such as "note: none".
_CELL_TYPES = re.compile(
    r"""equals|i?contains(-.+)?|is-.+|starts-with|regex|word-count|levenshtein|latency|cost
    |llm-rubric|python|javascript|ruby|tool-call.+|similar|factuality|model-graded-.+|g-eval
    |answer-relevance|context-.+|classifier|moderation|perplexity(-score)?|rouge-n|bleu|gleu|meteor
    |webhook|finish-reason|select-best|guardrails""",
    re.VERBOSE,
)


class Assertion(Struct, frozen=True):
    """One expectation of a reply, in promptfoo's terms."""

    type: str
    value: Any = None
    threshold: float | None = None
    weight: Annotated[float, Meta(ge=0)] = 1.0
    # The members of an `assert-set`.
    members: tuple["Assertion", ...] = field(default=(), name="assert")
    config: Any = None
    # Why it cannot be checked here, though its type could be.
    obstacle: str | None = None


def read_assertions(written: object) -> tuple[Assertion, ...]:
    items = written if isinstance(written, list | tuple) else [written] if written else []
    return tuple(_assertion(item) for item in items)


def cell_assertions(columns: Mapping[str, Any]) -> tuple[Assertion, ...]:
    """What the columns that start with `__expected` ask for."""
    cells = (as_text(cell) for name, cell in columns.items() if name.startswith("__expected"))
    return tuple(_assertion(cell.strip()) for cell in cells if cell.strip())


def read_threshold(written: object) -> float | None:
    try:
        return None if written in (None, "") else msgspec.convert(written, float, strict=False)
    except msgspec.ValidationError:
        raise InputError(f"the threshold must be a number, not {as_text(written)}") from None


def _assertion(written: object) -> Assertion:
    if isinstance(written, str):
        return _from_cell(written)
    try:
        assertion = msgspec.convert(written, Assertion, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"an assertion cannot be read: {error}") from None
    assert isinstance(written, Mapping)
    changed = next((key for key in ("transform", "rubricPrompt") if written.get(key)), None)
    return msgspec.structs.replace(
        assertion,
        members=read_assertions(written.get("assert")),
        obstacle=changed and f"`{changed}` is not applied",
    )


def _from_cell(cell: str) -> Assertion:
    if cell.startswith("file://"):
        return Assertion("python" if ".py" in cell else "javascript", cell)
    if match := _CELL.fullmatch(cell):
        negation, word, threshold, value = match.groups()
        kind = _ALIASES.get(word, word)
        # Alone, "cost" or "contains" is an answer; "is-json" is a type.
        is_type = value is not None or threshold or word.startswith(("is-", "contains-"))
        if is_type and _CELL_TYPES.fullmatch(kind):
            value = (value or "").strip() or None
            return Assertion((negation or "") + kind, value, read_threshold(threshold))
    return Assertion("equals", cell)
