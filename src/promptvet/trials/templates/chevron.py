"""Mustache as Prompty's engine, chevron, renders it, but in bounded work and reading only keys."""

import html
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from promptvet.errors import InputError
from promptvet.readers.limits import MAX_DEPTH, TOO_DEEP
from promptvet.trials.templates.jinja import MissingVariableError, Values
from promptvet.trials.templates.logicless import Output

_TAG = re.compile(r"\{\{(?:(\{)(.*?)\}|([!#^/>=&]?)(.*?))(?:\}\}|(?P<unclosed>\Z))", re.S)
_LINE_END = re.compile(r"[^\S\n]*+(?:\n|\Z)")
_UNSUPPORTED = {">": "partials", "=": "changes of delimiter"}
_ABSENT = object()


class _Tag(NamedTuple):
    sign: str
    name: str
    body: list["str | _Tag"]


class Mustache:
    """A template. Raises InputError for one that cannot be rendered."""

    def __init__(self, source: str) -> None:
        # What it reads outside any section, inside which a name may belong to the item.
        self.variables: set[str] = set()
        self.inner_names: set[str] = set()
        opened = [_Tag("", "", [])]
        for text, sign, name in _tokens(source):
            opened[-1].body.append(text)
            if sign == "/":
                if len(opened) == 1 or opened.pop().name != name:
                    raise InputError(f"the template closes `{name}`, which is not open")
            elif sign != "!":
                inner = any(tag.sign == "#" for tag in opened)
                (self.inner_names if inner else self.variables).update({name.split(".")[0]} - {""})
                opened[-1].body.append(tag := _Tag(sign, name, []))
                opened += [tag] if sign in ("#", "^") else []
            if len(opened) > MAX_DEPTH:
                raise InputError(f"the template is {TOO_DEEP}")
        if len(opened) > 1:
            raise InputError(f"the template's section `{opened[-1].name}` is never closed")
        self._nodes = opened[0].body

    def render(self, values: Values, optional: Collection[str]) -> str:
        """A variable that is printed outside any section must have a value, unless `optional`."""
        output = Output()

        def run(nodes: list[str | _Tag], scopes: tuple[Any, ...]) -> None:
            output.work(len(nodes) * (1 + len(scopes) // 4) + 1)
            for node in nodes:
                if isinstance(node, str):
                    output.write(node)
                    continue
                value = _find(node.name, scopes)
                if value is _ABSENT:
                    root = node.name.split(".")[0]
                    known = (
                        root in values
                        or root in optional
                        or any(s is not True for s in scopes[:-1])
                    )
                    if not known and node.sign not in ("#", "^"):
                        raise MissingVariableError(root)
                    value = ""
                if node.sign == "^":
                    run([] if value else node.body, (True, *scopes))
                elif node.sign == "#":
                    items = value if isinstance(value, list) else [value]
                    output.work(len(items))
                    for item in filter(None, items):
                        run(node.body, (item, *scopes))
                elif node.sign:
                    output.write(str(value))
                elif value is True and node.name == ".":
                    raise InputError(
                        "`{{.}}` stands for `true`, which Prompty's versions differ on"
                    )
                else:
                    output.write(html.escape(str(value), quote=False).replace('"', "&quot;"))

        run(self._nodes, (values,))
        return "".join(output.pieces)


def _tokens(source: str) -> Iterator[tuple[str, str, str]]:
    """Each tag's sign and name, after the text before it. A section's tag takes its own line."""
    at, alone = 0, True
    while tag := _TAG.search(source, at):
        text, at = source[at : tag.start()], tag.end()
        sign, name = tag[1] or tag[3], (tag[2] or tag[4] or "").strip()
        if sign in _UNSUPPORTED:
            raise InputError(f"mustache's {_UNSUPPORTED[sign]} (`{{{{{sign}`) are not supported")
        if tag["unclosed"] is not None or not (name or sign == "!"):
            raise InputError(f"`{tag[0][:40].splitlines()[0]}` is no mustache tag")
        _, newline, indent = text.rpartition("\n")
        opens_line = (alone or bool(newline)) and not indent.strip()
        line_end = _LINE_END.match(source, at) if opens_line and sign in set("!#^/") else None
        alone = bool(line_end)
        if line_end:
            text, at = text.rstrip(" "), line_end.end() if "\n" in line_end[0] else at
        yield text, sign, name
    yield source[at:], "!", ""


def _find(name: str, scopes: tuple[Any, ...]) -> Any:
    if name == ".":
        return scopes[0]
    for found in scopes:
        for step in name.split(".")[:MAX_DEPTH]:
            if isinstance(found, Mapping):
                found = found.get(step, _ABSENT)
            elif isinstance(found, list) and step.isdecimal() and len(step) < 10:
                found = found[int(step)] if int(step) < len(found) else _ABSENT
            else:
                found = _ABSENT
                break
        if found is not _ABSENT:
            return found if found or found == 0 else ""
    return _ABSENT
