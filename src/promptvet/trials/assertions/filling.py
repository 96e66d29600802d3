"""An assertion, filled in with a case's values and shown to be able to work."""

import ast
import re
import secrets
import textwrap
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from promptvet.errors import InputError
from promptvet.models.protocol import Reply, Request
from promptvet.trials.assertions.checks import CHECKS
from promptvet.trials.assertions.javascript import number_text
from promptvet.trials.assertions.kinds import (
    PYTHON,
    RUBRIC,
    SET,
    UncheckableError,
    UnsupportedError,
)
from promptvet.trials.assertions.output import Output
from promptvet.trials.assertions.reading import Assertion
from promptvet.trials.templates.jinja import Values, jinja_variables, render_jinja
from promptvet.trials.values import as_text

_ELSEWHERE = re.compile(
    r"file://.*\.(?:txt|json|ya?ml|py|rb|[cm]?[jt]s)(?::[\w.]+)?|package:\S+:\S+"
)
# Stands for a value in code. It is new in each process, so no file can hold it.
_SLOT = f"slot{secrets.token_hex(12)}"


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
    if kind == PYTHON and re.search(r"^file://|context|locals|vars", as_text(value)):
        return None
    if assertion.filled_from is not None:
        return set(assertion.filled_from)
    try:
        texts = filter(_is_template, value if isinstance(value, list) else [value])
        return {name for text in texts for name in jinja_variables(text)}
    except InputError:
        return None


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
    text = render_jinja(value, values, _printer(assertion))
    if not text and assertion.kind.endswith("-json"):
        raise InputError("its schema is empty once it is filled in")
    return text


def _printer(assertion: Assertion) -> Callable[[object], str]:
    return _as_in_javascript if assertion.dialect == "promptfoo" else as_text


def _as_in_javascript(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_as_in_javascript, value))
    if isinstance(value, Mapping):
        raise UnsupportedError("promptfoo would print a mapping as [object Object]; add `| dump`")
    return number_text(value) if type(value) is float else as_text(value)


def _code(assertion: Assertion, values: Values) -> str:
    """promptfoo pastes values into code. Here that is done only where each stays a constant."""
    code = assertion.value if isinstance(assertion.value, str) else as_text(assertion.value)
    if not code.strip():
        raise InputError("it has no value")
    if code.startswith("file://"):
        return code
    outline = pasted = code
    # Outside promptfoo, the doubled braces of an f-string are the code's own.
    is_filled = assertion.dialect == "promptfoo" or re.search(r"\{\{\s*+[^\W\d]", code)
    if is_filled and _is_template(code):
        outline = render_jinja(code, values, lambda _: _SLOT)
        pasted = render_jinja(code, values, _printer(assertion))
    if pasted == outline:
        if isinstance(tree := _tree(pasted), str):
            raise InputError(f"its code is not valid Python: {tree}")
    elif isinstance(tree := _tree(outline), str) or not _fills(tree, _tree(pasted)):
        raise UnsupportedError(
            "pasting this case's value would change the code; read it from context['vars']"
        )
    return pasted


def _tree(code: str) -> ast.AST | str:
    """The parsed code, or why there is none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(textwrap.dedent(code).strip())
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return str(getattr(error, "msg", error))


def _fills(outline: Any, pasted: Any) -> bool:
    """Whether `pasted` is `outline` with a constant in each slot."""
    if isinstance(outline, ast.Name) and outline.id == _SLOT:
        try:
            ast.literal_eval(pasted)
        except (ValueError, TypeError, SyntaxError, RecursionError):
            return False
        return isinstance(pasted, ast.expr)
    if type(outline) is not type(pasted):
        return False
    if isinstance(outline, ast.Constant) and _SLOT in str(outline.value):
        return True
    if isinstance(outline, ast.AST):
        return all(_fills(part, getattr(pasted, name)) for name, part in ast.iter_fields(outline))
    if isinstance(outline, list):
        return len(outline) == len(pasted) and all(map(_fills, outline, pasted))
    return bool(outline == pasted)
