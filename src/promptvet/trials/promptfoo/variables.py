"""A test's variables: its lists and patterns spread out, its files loaded, its values nested."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from promptvet.errors import InputError
from promptvet.readers.declarations import mapping
from promptvet.readers.promptfoo import SPACE
from promptvet.trials.cases import MAX_CASES
from promptvet.trials.data_files import DATA_ENDINGS
from promptvet.trials.promptfoo.references import FILE, Files, is_file, listed
from promptvet.trials.templates import javascript as js
from promptvet.trials.values import Spelled, plain

NESTED = re.compile(r"\{\{\s*+([A-Za-z0-9_]++)\s*+\}\}")

_ROUNDS_OF_NESTING = 5


def read_variables(written: object, files: Files, folder: Path | None = None) -> dict[str, Any]:
    """A mapping, or the files that hold it, which are found from `folder`."""
    if written is None or isinstance(written, Mapping):
        return mapping(written)
    found: dict[str, Any] = {}
    for name in listed(written):
        if not isinstance(name, str):
            raise InputError("`vars` must be a mapping of names to values")
        if is_file(name) and not files.keeps_spelling:
            raise InputError(f"promptfoo finds no variables in `vars: {name}`; leave out `{FILE}`")
        for path in files.find(name, folder):
            if not isinstance(data := files.data(path), Mapping):
                raise InputError("a file of `vars` must hold a mapping of names to values", path)
            found |= files.load_within(mapping(data))
    return found


def scalars(value: object) -> Iterator[object]:
    if isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from scalars(item)
    else:
        yield value


def respellings(given: Mapping[str, Any]) -> Iterator[tuple[str, Spelled]]:
    """Each variable's first number that promptfoo prints in another way than it is written."""
    for name, value in given.items():
        for scalar in scalars(value):
            if isinstance(scalar, Spelled):
                yield name, scalar
                break


def combinations(given: Mapping[str, Any], files: Files, spread: bool) -> list[dict[str, Any]]:
    """The values of each case that a test stands for."""
    choices = [_choices(name, value, files, spread) for name, value in given.items()]
    if prod(map(len, choices)) > MAX_CASES:
        raise InputError(f"its list variables make more than {MAX_CASES:,} cases")
    return [_nested(dict(zip(given, values, strict=True))) for values in product(*choices)]


def _choices(name: str, value: Any, files: Files, spread: bool) -> list[Any]:
    options = [value]
    if spread and isinstance(value, list) and value and isinstance(value[0], str):
        options = value
    try:
        return [each for option in options for each in _loaded(option, files)]
    except InputError as error:
        raise InputError(f"the variable `{name}`: {error}") from None


def _loaded(value: Any, files: Files) -> list[Any]:
    if is_file(value):
        return [_content(path, files) for path in files.find(value)]
    if files.keeps_spelling:
        return [value]
    if isinstance(value, str) and value.startswith("package:"):
        raise InputError(f"it comes from the program {value}, which is not run")
    for scalar in scalars(value):
        if isinstance(scalar, js.Unquoted):
            raise scalar.refuse()
        if is_file(scalar):
            raise InputError(f"promptfoo does not load {scalar} inside a list or a mapping")
    return [value.removesuffix("\n") if isinstance(value, str) else plain(value)]


def _content(path: str, files: Files) -> Any:
    if files.keeps_spelling and path.lower().endswith(DATA_ENDINGS):
        return files.data(path)
    if not path.endswith((".yaml", ".yml")):
        return files.text(path).strip(SPACE)
    return js.stringify(files.data(path))


def _nested(values: dict[str, Any]) -> dict[str, Any]:
    """Each round fills the first `{{name}}` of each value, if that is another variable."""
    for _ in range(_ROUNDS_OF_NESTING):
        for name, value in values.items():
            found = NESTED.search(value) if isinstance(value, str) else None
            if found and found[1] in values:
                pieces = value[: found.start()], js.to_text(values[found[1]]), value[found.end() :]
                values[name] = js.joined(pieces, "")
    return values
