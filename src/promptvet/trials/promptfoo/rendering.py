"""The steps by which promptfoo renders a prompt, around the template engine itself."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from promptvet.errors import InputError
from promptvet.trials.promptfoo.variables import scalars
from promptvet.trials.templates import javascript as js
from promptvet.trials.templates import nunjucks
from promptvet.trials.templates.jinja import Values

_LINE_ENDS = "\n\r\u2028\u2029"
# A tag that its line does not close.
_OPEN_TAG = re.compile(
    "|".join(
        rf"\{{{opening}(?:(?!\{{{opening})[^{closing}{_LINE_ENDS}])*+(?:[{_LINE_ENDS}]|\Z)"
        for opening, closing in ((r"\{", "}"), ("%", "%"), ("#", "#"))
    )
)
_RAW, _END_RAW = (re.compile(rf"\{{%\s*+{word}\s*+%\}}") for word in ("raw", "endraw"))
# promptfoo's own rough search for variables, which decides whether a value is rendered.
_COMMENT = re.compile(r"\{#(?:(?!\{#).)*?#\}", re.DOTALL)
_MENTION = re.compile(
    r"\{\{\s*+([^{}\s|]++)\s*+(?:\|[^}]{1,500}+)?\}\}"
    r"|\{%\s*+(?:if|for)\s++([^{}\s]{1,100})\s*+.{0,500}?%\}"
)
_LOOP = re.compile(r"\{%\s*+for\s++(\w++)\s++in\s++(\w++)\s*+%\}", re.ASCII)
_ROOT = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def render_prompt(
    source: str, values: Values, optional: Collection[str] = (), nested: bool = False
) -> str:
    """In JSON each string is rendered by itself. Otherwise, if `nested`, so is each value first."""
    if (strings := _json(source)) is not None:
        try:
            return js.stringify(render_within(strings[0], values, optional), indent=2)
        except nunjucks.UnbalancedError:
            pass
    if _is_literal(source):
        return source
    if nested:
        printed = nunjucks.variables(source) & values.keys()
        values = {**values, **{name: _value(name, values, optional) for name in printed}}
    return nunjucks.render(source, values, optional)


def render_within(data: Any, values: Values, optional: Collection[str]) -> Any:
    if isinstance(data, Mapping):
        return {key: render_within(item, values, optional) for key, item in data.items()}
    if isinstance(data, list):
        return [render_within(item, values, optional) for item in data]
    return nunjucks.render(data, values, optional) if isinstance(data, str) else data


def names_in(source: str, is_value: bool = False) -> frozenset[str]:
    """The variables that a prompt takes. A value may be anything, so is not refused here."""
    if is_value:
        return frozenset(_mentioned(source))
    if (strings := _json(source)) is not None:
        texts = [text for text in scalars(strings[0]) if isinstance(text, str)]
        try:
            return frozenset().union(*map(nunjucks.variables, texts))
        except nunjucks.UnbalancedError:
            pass
    return frozenset() if _is_literal(source) else nunjucks.variables(source)


def _json(source: str) -> tuple[Any] | None:
    try:
        return (js.parse(source),)
    except ValueError:
        return None


def _is_literal(source: str) -> bool:
    """promptfoo sends all of a text as it stands if one tag in it is open at the end of a line."""
    if not _OPEN_TAG.search(source):
        return False
    opens, closes = _RAW.search(source), _END_RAW.search(source)
    if bool(opens) != bool(closes):
        raise InputError("the template's `raw` block has no start or no end")
    return not opens


def _value(name: str, values: Values, optional: Collection[str]) -> object:
    value = values[name]
    if not isinstance(value, str) or not nunjucks.has_markup(value):
        return value
    try:
        if any(other not in values for other in _mentioned(value)) or _is_literal(value):
            return value
        return nunjucks.render(value, values, optional)
    except InputError as error:
        raise InputError(f"promptfoo reads the value of `{name}` as a template: {error}") from None


def _mentioned(text: str) -> Iterator[str]:
    text = _COMMENT.sub("", text)
    found = {mention[1] or mention[2] for mention in _MENTION.finditer(text)}
    for item, items in _LOOP.findall(text):
        found = found - {item} | {items}
    return (root[0] for mention in found if (root := _ROOT.match(mention)))
