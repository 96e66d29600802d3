"""A case's values in the code of a `python` assertion. A value may be a constant, and no more."""

import ast
import re
import secrets
import textwrap
import warnings
from collections.abc import Mapping
from typing import Any

from promptvet.document.lexical import opens_tag
from promptvet.errors import InputError
from promptvet.trials.assertion_types import UnsupportedError
from promptvet.trials.templates.js_values import UNDEFINED, js_json, js_text, member

_PLACEHOLDER = re.compile(r"\{\{\s*+((?!\d)\w++(?:\.\w++)*+)\s*+(\|\s*+dump\s*+)?\}\}")
_EXPRESSION = re.compile(r"\{\{\s*+(\w++)|\{%-?\s*+(?:if|for|set)\s")
_INSTEAD = "read the value from context['vars']"
# Stands for a value. It is new in each process, so no file can hold it.
_SLOT = f"slot{secrets.token_hex(12)}"


def with_values(code: str, values: Mapping[str, Any], strict: bool) -> str:
    """The code that promptfoo would run. Unless `strict`, other braces are an f-string's own."""

    def printed(match: re.Match[str]) -> str:
        value: object = values
        for key in match[1].split("."):
            value = member(value, key)
        if value is UNDEFINED:
            raise InputError(f"no value for the variable `{match[1]}`")
        return js_json(value) if match[2] else js_text(value)

    outline = _PLACEHOLDER.sub(_SLOT, code)
    has_more = any(found[1] in (None, *values) for found in _EXPRESSION.finditer(outline))
    if has_more or (strict and opens_tag(outline)):
        raise UnsupportedError(f"only plain variables are filled into code; {_INSTEAD}")
    pasted, tree = _PLACEHOLDER.sub(printed, code), _tree(outline)
    if isinstance(tree, str) and pasted == outline:
        raise InputError(f"its code is not valid Python: {tree}")
    if isinstance(tree, str) or not _fills(tree, _tree(pasted)):
        raise UnsupportedError(f"pasting this case's value would change the code; {_INSTEAD}")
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
    pairs = [(outline, pasted)]
    for written, found in pairs:
        if isinstance(written, ast.Name) and written.id == _SLOT:
            if not _is_constant(found):
                return False
        elif type(written) is not type(found):
            return False
        elif isinstance(written, ast.Constant) and _SLOT in str(written.value):
            continue
        elif isinstance(written, ast.AST):
            pairs += ((part, getattr(found, name)) for name, part in ast.iter_fields(written))
        elif isinstance(written, list) and len(written) == len(found):
            pairs += zip(written, found, strict=True)
        elif written != found:
            return False
    return True


def _is_constant(node: Any) -> bool:
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError, SyntaxError, RecursionError):
        return False
    return True
