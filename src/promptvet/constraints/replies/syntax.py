"""Whether a text is well formed in a data format."""

import csv
import json
import tomllib
from collections.abc import Callable, Iterator


def syntax_fault(
    format: str, text: str, keys: tuple[str, ...] = (), *, closed: bool = False
) -> str | None:
    """What is wrong with `text` as this format, with these keys at any depth; None if nothing.

    If `closed`, an object that has all the keys may have no others.
    """
    try:
        value = _PARSERS[format](text)
    except (ValueError, csv.Error) as error:
        return f"not {format.upper()}: {str(error).splitlines()[0]}"
    except RecursionError:
        return f"not {format.upper()}: nested too deeply"
    objects = (each for each in containers(value) if keys and isinstance(each, dict))
    present = {str(key).lower() for each in objects for key in each}
    missing = [key for key in keys if key.lower() not in present]
    if missing:
        return f"lacks the key {', '.join(missing)}"
    wanted = {key.lower() for key in keys}
    outer = {str(key).lower() for key in value} if closed and isinstance(value, dict) else set()
    return f"has the extra key {', '.join(sorted(outer - wanted))}" if outer > wanted else None


def parse(format: str, text: str) -> object:
    """The value that `text` is in this format; None if it is malformed."""
    try:
        return _PARSERS[format](text)
    except (ValueError, csv.Error, RecursionError):
        return None


def containers(value: object) -> Iterator[dict[object, object] | list[object]]:
    """Each object and list in a value, in the order of the text."""
    # YAML aliases can make a value hold itself.
    pending, seen = [value], set()
    while pending:
        if id(item := pending.pop()) not in seen and isinstance(item, dict | list):
            seen.add(id(item))
            yield item
            pending += reversed(item.values() if isinstance(item, dict) else item)


def _json(text: str) -> object:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not a JSON value")

    return json.loads(text, parse_constant=refuse)


def _yaml(text: str) -> object:
    import yaml

    try:
        value = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(getattr(error, "problem", None) or "malformed") from error
    if not isinstance(value, dict | list):
        raise ValueError("neither a mapping nor a list")
    return value


def _xml(text: str) -> object:
    from xml.parsers import expat

    body = text.partition("?>")[2] if text.startswith("<?xml") else text
    if not text.startswith("<"):
        raise ValueError("it does not start with a tag")
    try:
        # Replies often hold several elements with no root.
        return expat.ParserCreate().Parse(text if "<!DOCTYPE" in text else f"<r>{body}</r>", True)
    except expat.ExpatError as error:
        raise ValueError(error) from error


def _separated(delimiter: str) -> Callable[[str], object]:
    def read(text: str) -> object:
        rows = [row for row in csv.reader(text.splitlines(), delimiter=delimiter) if row]
        widths = {len(row) for row in rows}
        other = next((name for mark, name in _DELIMITERS.items() if mark in text), None)
        if widths == {1} and other:
            raise ValueError(f"its fields are separated by {other}")
        if widths == {1} and len(rows) == 1 and " " in text:
            raise ValueError("it is one line with no separator")
        if len(widths) != 1:
            raise ValueError("its rows differ in their number of fields")
        return rows

    return read


_DELIMITERS = {"\t": "tabs", "|": "pipes", ";": "semicolons", ",": "commas"}
_PARSERS: dict[str, Callable[[str], object]] = {
    "json": _json,
    "yaml": _yaml,
    "xml": _xml,
    "toml": tomllib.loads,
    "csv": _separated(","),
    "tsv": _separated("\t"),
}
