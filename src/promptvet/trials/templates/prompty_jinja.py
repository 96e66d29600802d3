"""Jinja as Prompty sets it up: values print as Python prints them."""

import json
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.utils import missing

from promptvet.errors import InputError
from promptvet.trials.templates.jinja import (
    MissingVariableError,
    Sandbox,
    Values,
    jinja_variables,
    render_jinja,
)
from promptvet.trials.templates.logicless import looped
from promptvet.trials.values import plain


class _Lacking(jinja2.Undefined):
    """A variable must have a value to be printed or looped over. A key of one need not."""

    def _check(self) -> None:
        if self._undefined_exception is not jinja2.UndefinedError:
            self._fail_with_undefined_error()
        if self._undefined_obj is missing and self._undefined_name and not self._undefined_hint:
            raise MissingVariableError(self._undefined_name)

    def __str__(self) -> str:
        self._check()
        return ""

    def __iter__(self) -> Iterator[Any]:
        self._check()
        return iter(())


def _printed(value: object) -> object:
    if callable(value) and not isinstance(value, jinja2.Undefined):
        name = getattr(value, "__name__", "key")
        raise InputError(f"`.{name}` prints a Python method in Jinja; write `['{name}']`")
    return value


class _Environment(Sandbox):
    def prepare(self, tree: nodes.Template) -> nodes.Template:
        for loop in tree.find_all(nodes.For):
            loop.iter = nodes.Filter(loop.iter, "looped", [], [], None, None)
        return tree


@cache
def _environment() -> Sandbox:
    environment = _Environment(undefined=_Lacking, finalize=_printed, keep_trailing_newline=True)
    environment.filters["looped"] = looped
    environment.policies["json.dumps_function"] = _dumps
    return environment


def _dumps(value: object, **options: Any) -> str:
    return json.dumps(plain(value), **options)


class PromptyJinja:
    """A template. Raises InputError for one that cannot be rendered."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.variables = set(jinja_variables(source, _environment()))
        self.inner_names: set[str] = set()

    def render(self, values: Values, optional: Collection[str]) -> str:
        absent: Mapping[str, object] = {name: jinja2.Undefined(name=name) for name in optional}
        return render_jinja(self._source, {**absent, **values}, environment=_environment())
