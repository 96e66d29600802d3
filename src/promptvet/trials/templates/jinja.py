"""Jinja, set up so that a template runs no code and a value is only ever text."""

import inspect
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from typing import Any

import jinja2
import jinja2.meta
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Cycler

from promptvet.errors import InputError
from promptvet.trials.templates.jinja_limits import (
    FILTERS,
    GLANCES,
    MAX_TOKENS,
    METHODS,
    Meters,
    WorkLimitError,
    check_call,
    check_operator,
    check_size,
    drained,
    metered,
    spend,
    weigh,
)
from promptvet.trials.templates.logicless import looped
from promptvet.trials.values import as_text

Values = Mapping[str, Any]

# Marks a place in rendered text. It is new in each process, so no file can hold it.
MARK = secrets.token_hex(12)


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

    intercepted_binops = frozenset({"*", "**", "%"})

    def __init__(self, **options: Any) -> None:
        # The optimizer would work out constants while compiling, where nothing is counted.
        super().__init__(**{**options, "optimized": False})
        self.intercepted_binops |= Sandbox.intercepted_binops
        self.filters = {name: self.filters[name] for name in FILTERS}
        self.filters.update(spent=_spent, weighed=_weighed, applied=_applied)
        # Its text is random, which no cache could follow.
        del self.globals["lipsum"]

    def prepare(self, tree: jinja2.nodes.Template) -> jinja2.nodes.Template:
        """Where a dialect changes a parsed template, or refuses it, before it is compiled."""
        return tree

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        check_operator(operator, left, right)
        return super().call_binop(context, operator, left, right)

    def call(self, context: Any, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        method = inspect.unwrap(function) if inspect.isfunction(function) else function
        subject = (
            None if isinstance(method, jinja2.Undefined) else getattr(method, "__self__", None)
        )
        if subject is None or isinstance(subject, LoopContext | Cycler):
            # A macro pays for what it does with its arguments.
            for argument in () if isinstance(function, Macro) else (*args, *kwargs.values()):
                weigh(argument)
            return super().call(context, function, *args, **kwargs)
        name = method.__name__
        if name not in METHODS:
            raise InputError(f"the method `{name}` is not supported")
        args = tuple(map(drained, args))
        # Jinja passes a loop's and a block's variables along with every call.
        named = {key: value for key, value in kwargs.items() if not key.startswith("_")}
        check_call(name, "" if name == "get" else subject, args, named, is_method=True)
        return _weighed(context, super().call(context, function, *args, **kwargs))

    def call_filter(
        self,
        name: str,
        value: Any,
        args: Any = (),
        kwargs: Any = None,
        context: Any = None,
        eval_ctx: Any = None,
    ) -> Any:
        if name in GLANCES:
            spend(1)
            return super().call_filter(name, value, args, kwargs, context, eval_ctx)
        value = drained(value)
        check_call(name, value, args or (), kwargs or {}, is_method=False)
        result = super().call_filter(name, value, args, kwargs, context, eval_ctx)
        items = drained(result)
        weigh(items)
        return result if items is result else iter(items)

    def call_test(
        self,
        name: str,
        value: Any,
        args: Any = (),
        kwargs: Any = None,
        context: Any = None,
        eval_ctx: Any = None,
    ) -> Any:
        weigh([args, kwargs])
        return super().call_test(name, value, args, kwargs, context, eval_ctx)


# Taking the context keeps Jinja from running these while it compiles.
@jinja2.pass_context
def _spent(_: Context, steps: int) -> None:
    spend(steps)


@jinja2.pass_context
def _weighed(_: Context, value: object) -> object:
    weigh(value)
    return value


@jinja2.pass_context
def _applied(context: Context, value: object, name: str, /, *args: Any, **kwargs: Any) -> Any:
    return context.environment.call_filter(name, value, args, kwargs, context=context)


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
    value = looped(value)
    # Nunjucks loops over a mapping's pairs with `for key, value in mapping`.
    return value.items() if pairs and isinstance(value, Mapping) else value


@jinja2.pass_context
def shown(context: Context, value: object) -> str:
    show: Callable[[object], str] = context[MARK]
    return show(str(value) if isinstance(value, jinja2.Undefined) else value)


@cache
def _environment() -> Sandbox:
    environment = _Lenient(undefined=Undefined, finalize=shown, keep_trailing_newline=True)
    environment.filters.update(dump=dump, tojson=dump, looped=_looped)
    return environment


@lru_cache(maxsize=256)
def _compile_jinja(source: str, environment: Sandbox) -> tuple[jinja2.Template, frozenset[str]]:
    # A fault is left for the parser to explain.
    with suppress(jinja2.TemplateSyntaxError):
        if any(islice(environment.lex(source), MAX_TOKENS, None)):
            raise WorkLimitError(
                f"the template's tags hold more than {MAX_TOKENS:,} words and signs"
            )
    try:
        tree = Meters(environment.filters).visit(environment.prepare(environment.parse(source)))
        tree.set_environment(environment)
        names = frozenset(jinja2.meta.find_undeclared_variables(tree))
        return environment.from_string(tree), names
    except (jinja2.TemplateSyntaxError, RecursionError, SyntaxError, ValueError) as error:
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
        with metered():
            for piece in template.generate({**values, MARK: show}):
                pieces.append(piece)
                size += len(piece)
                check_size(size)
    except InputError:
        raise
    except RecursionError:
        raise WorkLimitError("the template calls itself too deeply") from None
    except Exception as error:
        raise InputError(f"the template cannot be filled in: {error}") from None
    return "".join(pieces)
