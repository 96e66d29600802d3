"""Handlebars, set up so that a template runs no code and a value is only ever text."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from promptvet.errors import InputError
from promptvet.trials.templates.jinja import MARK, MissingVariableError, Values, dump

_HANDLEBARS_TAG = re.compile(r"\{\{\{?~?\s*+([#/^]?)([^{}]{0,200}?)~?\}\}")
_HANDLEBARS_NAME = re.compile(r"""(?<![\w.@/-])[A-Za-z_][\w-]*+(?!=)|"[^"]*+"|'[^']*+'""")
_HANDLEBARS_WORDS = {"else", "if", "this", "true", "false", "null", "history"}


def handlebars_variables(source: str) -> frozenset[str]:
    """The names used outside `each` and `with`, inside which a name may belong to the item."""
    names: set[str] = set()
    depth = 0
    for sign, body in _HANDLEBARS_TAG.findall(source):
        words = _HANDLEBARS_NAME.findall(body.partition(" as |")[0])
        if not depth and sign != "/" and not body.startswith(("!", ">")):
            names.update(word for word in words[len(words) > 1 :] if word[0] not in "\"'")
        if sign and words[:1] in (["each"], ["with"]):
            depth += -1 if sign == "/" else 1
    return frozenset(names - _HANDLEBARS_WORDS)


def _refuse_media(*_: object) -> str:
    raise InputError("the prompt holds an image or other media; only text can be tested")


def _compare(equal: bool) -> Callable[[list[Any], Any], str]:
    def helper(arguments: list[Any], options: Any) -> str:
        arm = options.fn if (arguments[0] == arguments[1]) == equal else options.inverse
        return str(arm(options.context))

    return helper


@lru_cache(maxsize=256)
def _compile_handlebars(source: str) -> Callable[..., str]:
    from dotpromptz_handlebars import Handlebars

    engine = Handlebars(escape_html=False, strict=True)
    helpers: dict[str, Callable[[list[Any], Any], str]] = {
        "role": lambda arguments, _: f"{MARK}{arguments[0]}{MARK}",
        "history": lambda *_: f"{MARK}history{MARK}",
        "json": lambda arguments, _: dump(arguments[0]),
        "section": lambda *_: "",
        "media": _refuse_media,
        "ifEquals": _compare(True),
        "unlessEquals": _compare(False),
    }
    for name, helper in helpers.items():
        engine.register_helper(name, helper)
    return engine.compile(source)


def render_handlebars(source: str, values: Values) -> str:
    """The text, in which `{{role "x"}}` and `{{history}}` leave their names between two MARKs."""
    from dotpromptz_handlebars import StrictModeError

    try:
        return _compile_handlebars(source)(dict(values))
    except StrictModeError as error:
        raise MissingVariableError(error.path) from None
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"the template cannot be filled in: {error}") from None
