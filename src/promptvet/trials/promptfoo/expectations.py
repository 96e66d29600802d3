"""A test's assertions, with their files loaded and their variables filled in."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from msgspec.structs import replace

from promptvet.errors import InputError
from promptvet.readers.promptfoo import SPACE
from promptvet.trials.assertions.reading import read_assertions
from promptvet.trials.assertions.user_code import with_code_found
from promptvet.trials.cases import Assertion
from promptvet.trials.data_files import DATA_ENDINGS
from promptvet.trials.promptfoo.references import FILE, Files, is_file, is_program, listed
from promptvet.trials.templates import javascript as js
from promptvet.trials.templates import nunjucks
from promptvet.trials.values import Spelled, plain

_PLAIN_TAG = re.compile(r"\{\{\s*+(?!env\.)[\w.]++\s*+(?:\|\s*+dump\s*+)?\}\}")
_CODE = ("python", "javascript", "ruby")
# Their value is compared as a number or as data, so its spelling does not matter.
_NUMERIC = ("equals", "word-count", "not-word-count")


def read_listed(written: object, files: Files) -> list[Assertion]:
    """What `assert` holds, or names in files of data."""
    found: list[Assertion] = []
    for item in listed(written):
        if is_file(item) and item.endswith(DATA_ENDINGS):
            item = files.load(item)
        for each in listed(item):
            found += [each] if isinstance(each, Assertion) else [_read(each, files)]
    return found


def _read(written: Any, files: Files) -> Assertion:
    if files.keeps_spelling or not isinstance(written, Mapping):
        return read_assertions([written])[0]
    assertion = read_assertions([plain(written)])[0]
    if assertion.members:
        return replace(assertion, members=tuple(read_listed(written.get("assert"), files)))
    return replace(assertion, obstacle=assertion.obstacle or _misread(assertion.type, written))


def _misread(kind: str, written: Mapping[str, Any]) -> str | None:
    for value in listed(written.get("value")):
        if isinstance(value, js.Unquoted):
            return value.refuse().cause
        if isinstance(value, Spelled) and kind not in _NUMERIC:
            return f"promptfoo reads {value} as {js.to_text(value.data)}; quote it"
    return None


def obstructed(assertion: Assertion, obstacles: Mapping[str | None, str]) -> Assertion:
    """With the obstacle for its type, or the one under None, which is for every type."""
    found = obstacles.get(None) or obstacles.get(assertion.kind)
    members = tuple(obstructed(member, obstacles) for member in assertion.members)
    return replace(assertion, members=members, obstacle=assertion.obstacle or found)


def completed(
    assertion: Assertion, files: Files, values: Mapping[str, Any], optional: Collection[str]
) -> Assertion:
    if assertion.members:
        members = (completed(member, files, values, optional) for member in assertion.members)
        return replace(assertion, members=tuple(members))
    kind, value = assertion.kind, assertion.value
    if kind == "python" and not files.keeps_spelling and _has_logic(str(value)):
        return obstructed(assertion, {None: "in code, only plain `{{name}}` tags are filled in"})
    if kind in _CODE:
        return with_code_found([assertion], files.folder, files.boundary)[0]
    items = listed(value)
    texts = [item for item in items if isinstance(item, str)]
    if any(text.startswith((FILE, "package:")) and is_program(text) for text in texts):
        return obstructed(assertion, {None: "its value comes from a program, which is not run"})
    contents = {text: _content(text, files) for text in texts if is_file(text)}
    names = None
    if not files.keeps_spelling:
        templates = [text for text in texts if not is_file(text)]
        try:
            names = frozenset().union(*map(nunjucks.variables, templates))
            known = {"env": files.env, **values}
            contents |= {text: nunjucks.render(text, known, optional) for text in templates}
        except InputError as error:
            return obstructed(assertion, {None: error.cause})
    items = [contents.get(item, item) if isinstance(item, str) else item for item in items]
    value = items if isinstance(value, list) else next(iter(items), None)
    return replace(assertion, value=value, filled_from=names)


def on_data(assertion: Assertion) -> Assertion:
    """For a recorded reply that is data and not text."""
    return replace(assertion, on_data=True, members=tuple(map(on_data, assertion.members)))


def _has_logic(code: str) -> bool:
    return nunjucks.has_markup(_PLAIN_TAG.sub("", code))


def _content(reference: str, files: Files) -> Any:
    content = files.load(reference)
    if isinstance(content, str):
        return content.strip(SPACE)
    return content if files.keeps_spelling else plain(content)
