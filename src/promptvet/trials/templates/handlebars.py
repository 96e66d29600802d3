"""Handlebars as Handlebars.js renders it without escaping, but in bounded work.

A template runs no code, and a value is only ever text.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple

from promptvet.errors import InputError
from promptvet.readers.limits import MAX_DEPTH
from promptvet.trials.templates.handlebars_syntax import Node, Path, Tag, parse
from promptvet.trials.templates.jinja import MissingVariableError, Values
from promptvet.trials.templates.jinja_limits import WorkLimitError
from promptvet.trials.templates.js_values import (
    UNDEFINED,
    data_of,
    entries,
    identical,
    js_json,
    js_text,
    member,
)
from promptvet.trials.templates.logicless import Output, looped

# How many arguments a helper takes, and what it gives for them and its options.
Helper = tuple[int, Callable[[list[Any], dict[str, Any]], object]]

_BLOCKS = {"if": 1, "unless": 1, "each": 1, "with": 1, "ifEquals": 2, "unlessEquals": 2}
_LOOP_DATA = ("index", "key", "first", "last")


def _json(arguments: list[Any], options: dict[str, Any]) -> str:
    indent = data_of(options.get("indent"))
    if isinstance(indent, int | float) and not isinstance(indent, bool):
        indent = " " * int(max(0, min(indent, 10)))
    if arguments[0] is UNDEFINED:
        return "undefined"
    return js_json(arguments[0], indent[:10] if isinstance(indent, str) else "")


def _lookup(arguments: list[Any], _: dict[str, Any]) -> object:
    owner, key = arguments
    return member(owner, js_text(key)) if owner or isinstance(owner, list | Mapping) else owner


_HELPERS: dict[str, Helper] = {"json": (1, _json), "lookup": (2, _lookup)}


class Handlebars:
    """A template with its partials. Raises InputError for one that cannot be rendered."""

    def __init__(
        self,
        source: str,
        partials: Mapping[str, str] | None = None,
        helpers: Mapping[str, Helper] | None = None,
    ) -> None:
        self.nodes, self.partials = parse(source), partials or {}
        self.helpers = {**_HELPERS, **(helpers or {})}
        # What it reads outside any loop or `with`, inside which a name may belong to the item.
        self.variables: set[str] = set()
        self.inner_names: set[str] = set()
        self.helpers_used: set[str] = set()
        self._seen: set[tuple[str, bool]] = set()
        try:
            self._survey(self.nodes, 0, frozenset())
        except RecursionError:
            raise InputError("the template's partials are nested too deeply") from None

    def render(self, values: Values, optional: Collection[str] | None = None) -> str:
        """A variable that is printed must have a value, unless it is `optional`.

        Without `optional`, so must each part of one. Values named `@x` are what `{{@x}}` reads.
        """
        root = _Root((name, value) for name, value in values.items() if name[:1] != "@")
        data = {"root": root} | {name[1:]: v for name, v in values.items() if name[:1] == "@"}
        rendering = _Rendering(self, optional)
        try:
            rendering.run(self.nodes, _Scope((root,), (data,), {}, 0))
        except RecursionError:
            raise InputError("the template or a value is nested too deeply") from None
        return "".join(rendering.output.pieces)

    def helper_of(self, tag: Tag, locals: Collection[str]) -> str | None:
        name = tag.name.text
        return name if (name in _BLOCKS or name in self.helpers) and name not in locals else None

    def _survey(self, nodes: list[Node], depth: int, locals: frozenset[str]) -> None:
        for tag in (node for node in nodes if isinstance(node, Tag)):
            for path in self._paths(tag, locals):
                self._note(path, depth, locals)
            name = tag.name.text
            if tag.sign == ">":
                if name not in self.partials:
                    raise InputError(f"the partial `{name}` was not found")
                if (key := (name, bool(depth or tag.arguments))) not in self._seen:
                    self._seen.add(key)
                    self._survey(parse(self.partials[name]), key[1], frozenset(tag.options))
            enters = name in ("each", "with") or name not in _BLOCKS
            self._survey(tag.body, depth + enters, locals | set(tag.locals))
            self._survey(tag.otherwise, depth, locals)

    def _paths(self, tag: Tag, locals: frozenset[str]) -> Iterator[Path]:
        name = tag.name.text
        if tag.sign != ">" and self.helper_of(tag, locals):
            self.helpers_used.add(name)
            if tag.sign == "(" and name != "lookup":
                raise InputError(f"`({name})` in brackets is not supported")
            count = _BLOCKS[name] if name in _BLOCKS else self.helpers[name][0]
            if len(tag.arguments) != count or (tag.sign == "#") != (name in _BLOCKS):
                form = "opens a block" if name in _BLOCKS else "opens no block"
                raise InputError(f"`{name}` is a helper that {form} and takes {count} argument(s)")
        elif tag.sign != ">":
            if tag.arguments or tag.options or tag.sign == "(":
                raise InputError(f"the helper `{name}` is not built in, so it cannot be run")
            yield tag.name
        for value in (*tag.arguments, *tag.options.values()):
            if isinstance(value, Tag):
                yield from self._paths(value, locals)
            elif isinstance(value, Path):
                yield value

    def _note(self, path: Path, depth: int, locals: frozenset[str]) -> None:
        if not path.steps:
            return
        first = path.steps[0]
        if path.is_data and first == "root":
            self.variables.update(path.steps[1:2])
        elif path.is_data:
            self.variables.update(() if first in _LOOP_DATA else [f"@{first}"])
        elif path.scoped or first not in locals:
            (self.variables if path.up >= depth else self.inner_names).add(first)


class _Root(dict[str, Any]):
    """The case's own values, as against an item of one."""


class _Scope(NamedTuple):
    """Contexts and `@` data, the innermost first, and the names from `as |x|`."""

    contexts: tuple[Any, ...]
    data: tuple[dict[str, Any], ...]
    locals: dict[str, Any]
    depth: int

    def entering(self, tag: Tag, context: object, *given: object) -> "_Scope":
        same = identical(context, self.contexts[0])
        named = dict.fromkeys(tag.locals, UNDEFINED) | dict(zip(tag.locals, given, strict=False))
        contexts = self.contexts if same else (context, *self.contexts)
        return _Scope(contexts, self.data, self.locals | named, self.depth)


class _Rendering:
    def __init__(self, template: Handlebars, optional: Collection[str] | None) -> None:
        self.output = Output()
        self._template, self._optional = template, optional

    def run(self, nodes: list[Node], scope: _Scope) -> None:
        self.output.work(1 + len(nodes))
        number = None
        for place, node in enumerate(nodes):
            if isinstance(node, str):
                self.output.write(node)
            elif node.sign == "#":
                self._block(node, scope)
            elif node.sign == ">":
                self._partial(node, scope)
            else:
                value = self._value(node, scope, True)
                if place < 2 and isinstance(value, int | float):
                    if number:
                        raise InputError(
                            f"Handlebars adds up `{number}` and `{node.name.text}`, two numbers "
                            "with nothing before or between them"
                        )
                    number = node.name.text
                self.output.write(js_text(value))

    def _value(self, value: object, scope: _Scope, needed: bool) -> Any:
        self.output.work()
        if isinstance(value, Path):
            return self._read(value, scope, needed)
        if not isinstance(value, Tag):
            return value
        if not (name := self._template.helper_of(value, scope.locals)):
            return self._read(value.name, scope, needed)
        arguments = [self._value(each, scope, needed) for each in value.arguments]
        options = {key: self._value(each, scope, False) for key, each in value.options.items()}
        result = self._template.helpers[name][1](arguments, options)
        self.output.work(len(result) // 10 if isinstance(result, str) else 0)
        return result

    def _read(self, path: Path, scope: _Scope, needed: bool) -> object:
        self.output.work(len(path.steps) // 2)
        levels = scope.data if path.is_data else scope.contexts
        found = levels[path.up] if path.up < len(levels) else UNDEFINED
        if not path.is_data and not path.scoped and path.steps[0] in scope.locals:
            found = scope.locals
        for number, step in enumerate(path.steps):
            if found is None:
                break
            self.output.work(len(found) // 1000 if isinstance(found, str) else 0)
            owner, found = found, member(found, step)
            if found is UNDEFINED and needed:
                if self._optional is None:
                    raise MissingVariableError(path.text)
                given = path.is_data and not number and step not in _LOOP_DATA
                name = f"@{step}" if given else step
                if (given or isinstance(owner, _Root)) and name not in self._optional:
                    raise MissingVariableError(name)
        return found

    def _block(self, tag: Tag, scope: _Scope) -> None:
        helper = self._template.helper_of(tag, scope.locals)
        needed = helper == "each" and not tag.otherwise
        value, *others = (self._value(each, scope, needed) for each in tag.arguments or [tag.name])
        data = data_of(value)
        # A helper that is called on no context is given an empty object.
        if tag.arguments and scope.contexts[0] in (None, UNDEFINED):
            scope = scope._replace(contexts=({}, *scope.contexts[1:]))
        if helper == "each" or (not helper and isinstance(value, list | tuple)):
            self.output.work(len(value) // 100 if isinstance(value, str) else 0)
            self._each(tag, looped(value), scope)
            return
        absent = data is None or data is UNDEFINED or data is False
        empty = absent or (isinstance(data, str | list | tuple) and not data)
        if others:
            shown = identical(value, others[0]) == (helper == "ifEquals")
        elif helper in ("if", "unless"):
            zero = data == 0 and not tag.options.get("includeZero")
            shown = (empty or zero) == (helper == "unless")
        else:
            shown = not (empty if helper else absent)
        if shown and helper == "with":
            scope = scope.entering(tag, value, value)
        elif shown and not helper and data is not True:
            scope = scope.entering(tag, value)
        self.run(tag.body if shown else tag.otherwise, scope)

    def _each(self, tag: Tag, value: object, scope: _Scope) -> None:
        items: list[tuple[Any, Any]] = entries(value) if isinstance(value, Mapping) else []
        if isinstance(value, list | tuple):
            items = list(enumerate(value))
        for index, (key, item) in enumerate(items):
            place = {
                "key": key,
                "index": index,
                "first": not index,
                "last": index == len(items) - 1,
            }
            inner = scope.entering(tag, item, item, key)
            self.output.work(2)
            self.run(tag.body, inner._replace(data=(scope.data[0] | place, *scope.data)))
        if not items:
            self.run(tag.otherwise, scope)

    def _partial(self, tag: Tag, scope: _Scope) -> None:
        if scope.depth >= MAX_DEPTH:
            raise WorkLimitError(f"the partial `{tag.name.text}` includes itself without end")
        context = self._value(tag.arguments[0], scope, True) if tag.arguments else scope.contexts[0]
        if tag.options:
            given = {key: self._value(each, scope, False) for key, each in tag.options.items()}
            context = type(context)({**context, **given}) if isinstance(context, dict) else given
            self.output.work(len(context) // 10)
        pieces, start = self.output.pieces, len(self.output.pieces)
        nodes = parse(self._template.partials[tag.name.text])
        self.run(nodes, _Scope((context,), scope.data, {}, scope.depth + 1))
        if tag.indent and (text := "".join(pieces[start:])):
            self.output.reserve(len(tag.indent) * (1 + text.count("\n", 0, -1)))
            pieces[start:] = tag.indent, text[:-1].replace("\n", f"\n{tag.indent}"), text[-1]


def handlebars_variables(source: str) -> frozenset[str]:
    return frozenset(Handlebars(source).variables)


def render_handlebars(source: str, values: Values) -> str:
    """For a template of no particular owner, in which whatever is printed must have a value."""
    return Handlebars(source).render(values)
