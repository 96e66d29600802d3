"""What a promptfoo config points to: `file://` values and `$ref`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from promptvet.errors import InputError
from promptvet.readers.limits import MAX_DEPTH
from promptvet.trials.data_files import DATA_ENDINGS, read_data
from promptvet.workspace.loading import read_file

FILE = "file://"

_PROGRAM = re.compile(r"\.(?:py|rb|[cm]?[jt]s)(?::[\w.]+)?$")
_MEDIA = re.compile(r"\.(?:pdf|png|jpe?g|gif|webp|svg|mp[34]|wav|webm|xlsx?)$", re.IGNORECASE)
_MOST_VALUES = 5_000_000


def is_program(path: str) -> bool:
    return bool(_PROGRAM.search(path))


def read_value(written: object, folder: Path) -> Any:
    """The content of the file that a value names, or else the value."""
    if not isinstance(written, str) or not written.startswith(FILE):
        return written
    name = written.removeprefix(FILE)
    if is_program(name):
        raise InputError(f"a value comes from the program {name}, which is not run")
    if not (folder / name).is_file():
        raise InputError(f"the file {name} is missing")
    if _MEDIA.search(name):
        raise InputError(f"the file {name} is not text")
    path = str(folder / name)
    return read_data(path) if name.lower().endswith(DATA_ENDINGS) else read_file(path).strip()


def resolve_references(data: object, root: object, path: str) -> Any:
    """`data`, a part of the file `root`, with each `$ref` replaced by what it points to."""
    roots, count = {path: root}, 0

    def resolve(item: object, path: str, depth: int) -> Any:
        nonlocal count
        count += 1
        if depth > 2 * MAX_DEPTH or count > _MOST_VALUES:
            raise InputError("a `$ref` leads back to itself, or expands too far")
        if isinstance(item, list):
            return [resolve(each, path, depth + 1) for each in item]
        if not isinstance(item, Mapping):
            return item
        rest = {key: resolve(each, path, depth + 1) for key, each in item.items() if key != "$ref"}
        if not isinstance(reference := item.get("$ref"), str):
            return rest
        name, _, pointer = reference.removeprefix(FILE).partition("#")
        # A JSON Schema's own references are for its validator.
        if "://" in name or (not name and _is_schema_pointer(pointer, roots[path])):
            return {**rest, "$ref": reference}
        if name and (path := str(Path(path).parent / name)) not in roots:
            roots[path] = read_data(path)
        target = resolve(_at(roots[path], pointer, reference), path, depth + 1)
        return {**target, **rest} if isinstance(target, dict) else target

    return resolve(data, path, 0)


def _is_schema_pointer(pointer: str, root: object) -> bool:
    first = pointer.strip("/").partition("/")[0]
    return first in ("", "$defs", "definitions") and not (isinstance(root, dict) and first in root)


def _at(data: Any, pointer: str, reference: str) -> object:
    try:
        for step in filter(None, pointer.split("/")):
            key = step.replace("~1", "/").replace("~0", "~")
            data = data[int(key) if isinstance(data, list) else key]
    except (LookupError, TypeError, ValueError):
        raise InputError(f"the `$ref` {reference} points to nothing") from None
    return data
