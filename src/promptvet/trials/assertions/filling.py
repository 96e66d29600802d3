"""An assertion, filled in with a case's values and shown to be able to work."""

import re
from functools import lru_cache

from msgspec.structs import replace

from promptvet.document.lexical import WORD
from promptvet.errors import InputError
from promptvet.models.protocol import Reply, Request
from promptvet.trials.assertion_types import (
    PYTHON,
    RUBRIC,
    SET,
    UncheckableError,
    UnsupportedError,
)
from promptvet.trials.assertions.checks import CHECKS
from promptvet.trials.assertions.code_values import with_values
from promptvet.trials.assertions.output import Output
from promptvet.trials.assertions.user_code import source_of
from promptvet.trials.cases import Assertion
from promptvet.trials.templates.jinja import Values, jinja_variables, render_jinja
from promptvet.trials.templates.js_values import js_text
from promptvet.trials.values import as_text

_ELSEWHERE = re.compile(
    r"file://.*\.(?:txt|json|ya?ml|py|rb|[cm]?[jt]s)(?::[\w.]+)?|package:\S+:\S+"
)


def filled(assertion: Assertion, values: Values) -> Assertion:
    """Raises InputError for an assertion that could never work."""
    kind = assertion.kind
    if kind == SET and not assertion.members:
        raise InputError("it has no assertions under `assert`")
    if assertion.obstacle or kind not in (*CHECKS, RUBRIC, PYTHON):
        return assertion
    try:
        if kind == PYTHON:
            return replace(assertion, value=_code(assertion, values))
        if assertion.filled_from is None:
            assertion = replace(assertion, value=_rendered(assertion.value, assertion, values))
        _try(assertion)
    except UnsupportedError as error:
        return replace(assertion, obstacle=str(error))
    return assertion


def variables_in(assertion: Assertion) -> set[str] | None:
    """None if it may read any."""
    kind, value = assertion.kind, assertion.value
    if assertion.obstacle or kind not in (*CHECKS, RUBRIC, PYTHON, SET):
        return None
    if kind == PYTHON and _may_read_variables(as_text(value)):
        return set(_named_in(source_of(as_text(value))))
    if assertion.filled_from is not None:
        return set(assertion.filled_from)
    try:
        texts = filter(_is_template, value if isinstance(value, list) else [value])
        return {name for text in texts for name in jinja_variables(text)}
    except InputError:
        return None


def _may_read_variables(code: str) -> bool:
    return code.startswith("file://") or any(way in code for way in ("context", "locals", "vars"))


@lru_cache(maxsize=64)
def _named_in(code: str) -> frozenset[str]:
    """Code is taken to read the variables whose names it spells out."""
    words = set(WORD.findall(code)) - {"output", "context"}
    return frozenset(words.union(re.findall(r"""(?<=["'])\w[^"'\n]*+(?=["'])""", code)))


def _try(assertion: Assertion) -> None:
    if assertion.kind == RUBRIC:
        if not as_text(assertion.value).strip():
            raise InputError("it has no value")
        return
    try:
        CHECKS[assertion.kind](assertion, Output(assertion, Request(()), Reply("")))
    except UnsupportedError:
        raise
    except UncheckableError:
        return


def _is_template(value: object) -> bool:
    return isinstance(value, str) and ("{{" in value or "{%" in value)


def _rendered(value: object, assertion: Assertion, values: Values) -> object:
    if isinstance(value, list):
        return [_rendered(v, assertion, values) if isinstance(v, str) else v for v in value]
    if not isinstance(value, str):
        return value
    if _ELSEWHERE.fullmatch(value):
        raise UnsupportedError(f"its value is in {value}, which is not read here")
    if not _is_template(value):
        return value
    show = _as_in_javascript if assertion.dialect == "promptfoo" else as_text
    text = render_jinja(value, values, show)
    if not text and assertion.kind.endswith("-json"):
        raise InputError("its schema is empty once it is filled in")
    return text


def _as_in_javascript(value: object) -> str:
    text = js_text(value)
    if not isinstance(value, str) and "[object Object]" in text:
        raise UnsupportedError("promptfoo would print a mapping as [object Object]; add `| dump`")
    return text


def _code(assertion: Assertion, values: Values) -> str:
    if not (code := as_text(assertion.value)).strip():
        raise InputError("it has no value")
    if code.startswith("file://"):
        return code
    return with_values(code, values, strict=assertion.dialect == "promptfoo")
