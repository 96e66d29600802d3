"""Jinja, set up so that a template runs no code and a value is only ever text."""

import secrets
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any

import jinja2
import jinja2.meta
import msgspec
from jinja2.sandbox import ImmutableSandboxedEnvironment

from promptvet.document.prompt import MAX_PROMPT_CHARACTERS
from promptvet.errors import InputError
from promptvet.trials.values import as_text

Values = Mapping[str, Any]

# Marks a place in rendered text. It is new in each process, so no file can hold it.
MARK = secrets.token_hex(12)

_TOO_LONG = f"the template makes more than {MAX_PROMPT_CHARACTERS:,} characters"


class MissingVariableError(InputError):
    """A template prints a variable that has no value."""

    def __init__(self, name: str) -> None:
        super().__init__(f"no value for the variable `{name}`")


class Undefined(jinja2.ChainableUndefined):
    """False in a condition, and an error wherever it would be printed or looped over."""

    def _missing(self) -> Any:
        if self._undefined_exception is not jinja2.UndefinedError:
            self._fail_with_undefined_error()
        # An inline `if` without `else` gives an undefined value that has no name.
        if self._undefined_name is None:
            return ""
        raise MissingVariableError(str(self._undefined_name))

    def __str__(self) -> str:
        return str(self._missing())

    def __iter__(self) -> Any:
        return iter(() if self._undefined_name in ("history", "chat_history") else self._missing())


class Sandbox(ImmutableSandboxedEnvironment):
    """An environment that runs no code and does bounded work. Render with `render_jinja`."""

    intercepted_binops = frozenset({"*", "**"})

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # Its text is random, which no cache could follow.
        del self.globals["lipsum"]

    def prepare(self, tree: jinja2.nodes.Template) -> jinja2.nodes.Template:
        """Where a dialect changes a parsed template, or refuses it, before it is compiled."""
        return tree

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        sizes = [len(side) if isinstance(side, str | list) else side for side in (left, right)]
        repeats = sizes != [left, right] and sizes[0] * sizes[1] > MAX_PROMPT_CHARACTERS
        if repeats or (operator == "**" and max(abs(left), abs(right)) > 1000):
            raise InputError(_TOO_LONG)
        return super().call_binop(context, operator, left, right)


class _Lenient(Sandbox):
    """For a template whose engine is not known to be Jinja itself."""

    def getattr(self, obj: Any, attribute: str) -> Any:
        # `order.items` means the key, and Nunjucks spells the size `list.length`.
        if isinstance(obj, Mapping) and attribute in obj:
            return obj[attribute]
        if attribute == "length" and isinstance(obj, str | list):
            return len(obj)
        return super().getattr(obj, attribute)

    def prepare(self, tree: jinja2.nodes.Template) -> jinja2.nodes.Template:
        for loop in tree.find_all(jinja2.nodes.For):
            pairs = jinja2.nodes.Const(isinstance(loop.target, jinja2.nodes.Tuple))
            loop.iter = jinja2.nodes.Filter(loop.iter, "looped", [pairs], [], None, None)
        return tree


class Json(str):
    """What the `dump` filter gives: JSON text that remembers its data."""

    data: object


def dump(value: object, *_: object, **__: object) -> Json:
    if isinstance(value, jinja2.Undefined):
        value = str(value)
    text = Json(as_text([value])[1:-1])
    text.data = value
    return text


def _looped(value: object, pairs: bool) -> object:
    if isinstance(value, str):
        # A cell of a table holds a list as JSON.
        try:
            value = msgspec.json.decode(value or "[]", type=list[Any] | dict[str, Any])
        except msgspec.DecodeError:
            raise InputError("the template loops over a value that is text, not a list") from None
    # Nunjucks loops over a mapping's pairs with `for key, value in mapping`.
    return value.items() if pairs and isinstance(value, Mapping) else value


@jinja2.pass_context
def shown(context: jinja2.runtime.Context, value: object) -> str:
    show: Callable[[object], str] = context[MARK]
    return show(str(value) if isinstance(value, jinja2.Undefined) else value)


@cache
def _environment() -> Sandbox:
    environment = _Lenient(undefined=Undefined, finalize=shown, keep_trailing_newline=True)
    environment.filters.update(dump=dump, tojson=dump, looped=_looped)
    return environment


@lru_cache(maxsize=256)
def _compile_jinja(source: str, environment: Sandbox) -> tuple[jinja2.Template, frozenset[str]]:
    try:
        tree = environment.prepare(environment.parse(source))
        tree.set_environment(environment)
        names = frozenset(jinja2.meta.find_undeclared_variables(tree))
        return environment.from_string(tree), names
    except (jinja2.TemplateSyntaxError, RecursionError, SyntaxError) as error:
        cause = getattr(error, "message", None) or "it is nested too deeply"
        raise InputError(f"the template cannot be read: {cause}") from None


def jinja_variables(source: str, environment: Sandbox | None = None) -> frozenset[str]:
    return _compile_jinja(source, environment or _environment())[1]


def render_jinja(
    source: str,
    values: Values,
    show: Callable[[object], str] = as_text,
    environment: Sandbox | None = None,
) -> str:
    """`show` makes the text for each value printed, if the environment's `finalize` is `shown`."""
    template = _compile_jinja(source, environment or _environment())[0]
    pieces, size = [], 0
    try:
        for piece in template.generate({**values, MARK: show}):
            pieces.append(piece)
            size += len(piece)
            if size > MAX_PROMPT_CHARACTERS:
                raise InputError(_TOO_LONG)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"the template cannot be filled in: {error}") from None
    return "".join(pieces)
