"""JSON, parsed into nodes that know where they stand in the file."""

import json
import re
from functools import cached_property
from typing import Any

from promptvet.document.prompt import Slot
from promptvet.errors import InputError
from promptvet.readers.duplicate_keys import from_pairs, repeated_key
from promptvet.readers.excerpts import Excerpt, align
from promptvet.readers.limits import MAX_DEPTH, TOO_DEEP
from promptvet.readers.nodes import Node

# People type line breaks and tabs inside strings, and their meaning is plain.
_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=from_pairs)
_GAP = re.compile(r"[\s,:]*+")
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")


class JsonNode(Node):
    """`source` is the file; `parsed` is the JSON that was read in its place, of the same length."""

    def __init__(self, value: Any, start: int, parsed: str, source: str) -> None:
        self.value, self.start, self._parsed, self._source = value, start, parsed, source

    @cached_property
    def _starts(self) -> dict[Any, int]:
        starts: dict[Any, int] = {}
        at = self._skip(self.start + 1)
        while self._parsed[at] not in "]}":
            key: Any = len(starts)
            if isinstance(self.value, dict):
                key, at = _DECODER.raw_decode(self._parsed, at)
            starts[key] = self._skip(at)
            at = self._skip(_DECODER.raw_decode(self._parsed, starts[key])[1])
        return starts

    def _skip(self, at: int) -> int:
        return _after_gap(self._parsed, at)

    def child(self, key: Any) -> Node:
        return JsonNode(self.value[key], self._starts[key], self._parsed, self._source)

    @property
    def spelling(self) -> str:
        if isinstance(self.value, str):
            return self.value
        return self._parsed[self.start : _DECODER.raw_decode(self._parsed, self.start)[1]]

    def excerpt(self) -> Excerpt:
        end = _DECODER.raw_decode(self._parsed, self.start)[1]
        raw = self._source[self.start : end]
        if not raw.startswith('"'):
            return Excerpt(raw, [(0, self.start)])
        return align(self.value, raw[1:-1], self.start + 1, _ESCAPE, Slot(self.start, end, "json"))


def _after_gap(text: str, at: int) -> int:
    match = _GAP.match(text, at)
    return match.end() if match else at


def parse_json(text: str, source: str | None = None, unique: bool = True) -> list[Node]:
    """Each of the JSON values in `text`: usually one. Keys may be asked to be `unique`."""
    nodes: list[Node] = []
    at = len(text) - len(text.lstrip())
    while at < len(text):
        try:
            value, end = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            problem = error.msg.removesuffix(" at").removesuffix(" starting")
            cause = f"not valid JSON: {problem[0].lower()}{problem[1:]} at column {error.colno}"
            line = text.count("\n", 0, min(error.pos, len(text.rstrip()))) + 1
            raise InputError(cause, line=line) from None
        except RecursionError:
            raise InputError(TOO_DEEP) from None
        except ValueError:
            raise InputError("not valid JSON: a number has too many digits") from None
        _check_depth(value)
        if unique and (twice := repeated_key(value)):
            raise InputError(twice, line=text.count("\n", 0, at) + 1)
        nodes.append(JsonNode(value, at, text, source or text))
        at = _after_gap(text, end)
    return nodes


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = [each for each in level if isinstance(each, dict | list)]
        if not level:
            return
        level = [
            inner for each in level for inner in (each.values() if isinstance(each, dict) else each)
        ]
    raise InputError(TOO_DEEP)
