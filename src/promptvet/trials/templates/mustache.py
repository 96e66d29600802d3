"""Mustache as LangChain fills it in: Python's way of printing, and HTML's escapes."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from promptvet.errors import InputError
from promptvet.readers.limits import MAX_DEPTH
from promptvet.trials.templates.jinja import MissingVariableError, Values
from promptvet.trials.templates.lookup import ABSENT, look_up, root
from promptvet.trials.templates.metering import check_size, metered, spend

# A section or comment that stands alone takes its line with it.
_TAG = re.compile(
    r"""^[ \t]*+\{\{([\#^/!])([^{}]*+)\}\}(?:[ \t]*+\r?\n|(?=[ \t]*+\Z))
      | \{\{(\{)([^{}]*+)\}\}\} | \{\{([\#^/!&>=]?)([^{}]*+)\}\}""",
    re.M | re.X,
)


@dataclass
class _Tag:
    sign: str
    name: str
    body: list["str | _Tag"] = field(default_factory=list)


@lru_cache(maxsize=256)
def _parsed(source: str) -> list[str | _Tag]:
    if "{{" in _TAG.sub("", source):
        raise InputError("the template cannot be read: a `{{` opens no tag")
    opened, done = [_Tag("", "")], 0
    for match in _TAG.finditer(source):
        sign, name = (group.strip() for group in match.groups() if group is not None)
        opened[-1].body.append(source[done : match.start()])
        done = match.end()
        if sign in (">", "=") or not (name or sign == "!") or len(opened) > MAX_DEPTH:
            raise InputError(f"the tag {match[0][:40]} is not supported")
        if sign == "/" and opened.pop().name != name:
            raise InputError(f"the template cannot be read: {{{{/{name}}}}} closes no section")
        if sign not in ("/", "!"):
            opened[-1].body.append(tag := _Tag(sign, name))
            opened += [tag] * (sign in ("#", "^"))
    if len(opened) > 1:
        raise InputError(f"the template cannot be read: `{opened[-1].name}` is never closed")
    return [*opened[0].body, source[done:]]


def mustache_variables(source: str, outermost: bool = False) -> frozenset[str]:
    """Inside a section a name may belong to the item, so only the `outermost` must be given."""
    names, waiting = set(), list(_parsed(source))
    while waiting:
        if isinstance(tag := waiting.pop(), _Tag):
            names.add(root(tag.name))
            waiting += [] if outermost else tag.body
    return frozenset(names - {""})


def render_mustache(source: str, values: Values) -> str:
    if missing := mustache_variables(source, outermost=True) - values.keys():
        raise MissingVariableError(min(missing))
    pieces, size = [], 0
    with metered():
        for piece in _rendered(_parsed(source), [values]):
            pieces.append(piece)
            size += len(piece)
            check_size(size)
    return "".join(pieces)


def _rendered(body: list[str | _Tag], scopes: list[object]) -> Iterator[str]:
    for tag in body:
        spend(len(scopes))
        if isinstance(tag, str):
            yield tag
            continue
        value = _value(tag.name, scopes)
        if tag.sign == "#":
            for item in filter(None, value if isinstance(value, list) else [value]):
                yield from _rendered(tag.body, [item, *scopes])
        elif tag.sign == "^":
            yield from () if value else _rendered(tag.body, scopes)
        elif tag.sign:
            yield str(value)
        else:
            yield html.escape(str(value), quote=False).replace('"', "&quot;")


def _value(name: str, scopes: list[object]) -> object:
    if name == ".":
        return scopes[0]
    found = (look_up(scope, name) for scope in scopes if isinstance(scope, Mapping))
    value = next((each for each in found if each is not ABSENT), "")
    return value if value or value == 0 else ""
