"""A reply that is data: its JSON or YAML, and the values of its keys."""

import json
from collections.abc import Iterator

from promptvet.constraints.replies.labels import plain_name
from promptvet.constraints.replies.syntax import containers, parse

Data = dict[object, object] | list[object]


def read_data(text: str, language: str = "") -> Data | None:
    """The object or list that the text is. `language` is that of the fence it was in."""
    # Much prose is valid YAML, so it must also look like it.
    key = text.removeprefix("---\n").removeprefix("- ").partition(":")[0]
    is_yaml = language in ("yaml", "yml") or (key.isidentifier() and key.islower())
    value = parse("json", text) if text[:1] in "{[" else parse("yaml", text) if is_yaml else None
    return value if isinstance(value, dict | list) else None


def closing_json(text: str) -> str | None:
    """The object or list with which the text ends."""
    closer = text[-1:]
    opener = {"}": "{", "]": "["}.get(closer)
    starts = [at for at, mark in enumerate(text) if mark == opener]
    # "As shown [1]" ends in a citation.
    starts = [at for at in starts if opener == "{" or text[max(at - 2, 0) : at][-1:] in "\n"]
    return next((text[at:] for at in starts[:50] if parse("json", text[at:]) is not None), None)


def values_of(data: Data, key: str) -> list[object]:
    """Each value of a key, at any depth. `author.name` is a key inside another."""
    wanted = plain_name(key)
    objects = (each for each in containers(data) if isinstance(each, dict))
    found = [value for each in objects for k, value in each.items() if plain_name(str(k)) == wanted]
    outer, dot, inner = key.partition(".")
    if found or not dot:
        return found
    return values_of(values_of(data, outer), inner)


def strings(data: Data) -> Iterator[str]:
    for each in containers(data):
        values = each.values() if isinstance(each, dict) else each
        yield from (value for value in values if isinstance(value, str))


def text_of(value: object) -> str:
    """A value as a reader sees it: a string without its quotes, a list one element a line."""
    if isinstance(value, dict | list):
        return "\n".join(strings(value))
    return value if isinstance(value, str) else json.dumps(value)
