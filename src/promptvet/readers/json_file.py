"""JSON, also when it is a template that is valid only once rendered."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from promptvet.document.prompt import Prompt, Reading
from promptvet.errors import InputError
from promptvet.readers.excerpts import Page
from promptvet.readers.json_nodes import parse_json
from promptvet.readers.plain import prompt_from_text
from promptvet.readers.records import read_documents

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_TAG = re.compile(rf"{_STRING}|(\{{%[^%]*+%\}}|\{{#[^#]*+#\}})|(\{{\{{[^{{}}]*+\}}\}})")
_SPARE_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[,\]}}])")


def read(
    text: str, path: str | None, format: str, reading: Reading
) -> Iterator[Prompt | InputError]:
    try:
        nodes = parse_json(text, unique=False)
    except InputError:
        untagged = _TAG.sub(_stand_in, text)
        if untagged == text:
            raise
        yield from _read_template(text, untagged, path, reading)
    else:
        yield from read_documents(nodes, Page(text), path, format, reading.field)


def _stand_in(match: re.Match[str]) -> str:
    if match.lastindex == 2:
        return '"' + "_" * (len(match[0]) - 2) + '"'
    return " " * len(match[0]) if match[1] else match[0]


def _read_template(
    text: str, untagged: str, path: str | None, reading: Reading
) -> Iterator[Prompt | InputError]:
    results: list[Prompt | InputError]
    try:
        nodes = parse_json(_SPARE_COMMA.sub(_stand_in, untagged), text, unique=False)
        results = list(read_documents(nodes, Page(text), path, "json", reading.field))
    except InputError:
        if "{%" not in text:
            raise
        # Which turns there are depends on the variables, so the whole is one text.
        results = [prompt_from_text(text, format="json")]
    for result in results:
        if isinstance(result, Prompt):
            # What cannot be sent shows only once the template is filled in.
            yield replace(result, syntax="jinja", template=text, layout=(), refusals=())
        else:
            yield result
