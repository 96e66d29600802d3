"""The string literals in Python source, decoded with their positions."""

import codecs
import io
import re
import tokenize
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from promptvet.document.lexical import SURROGATE
from promptvet.readers.excerpts import Excerpt, Page, join

_OPENING = re.compile(r"""([A-Za-z]*)("{3}|'{3}|"|')""")
_ESCAPE = re.compile(
    r"""\\(?:[\n\\'"abfnrtv]|[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}"""
    r"""|U[\da-fA-F]{8}|N\{[\w -]+\})"""
)


class Literal(NamedTuple):
    """One pair of quotes. `start:end` includes them and the prefix."""

    start: int
    end: int
    prefix: str
    quote: str


def literals(source: str, start: int = 0, end: int | None = None) -> Iterator[Literal]:
    """The literals in one expression of `source`, or in all of it."""
    # In brackets, an expression may run over lines with any indentation.
    page = Page(source if end is None else f"({source[start:end]})")
    shift = 0 if end is None else start - 1
    opened = []
    for token in tokenize.generate_tokens(io.StringIO(page.text).readline):
        # From Python 3.12 an f-string is several tokens, and may hold other strings.
        kind = tokenize.tok_name[token.type]
        if kind == "STRING" or kind.endswith("STRING_START"):
            opened.append(shift + page.line_starts[token.start[0] - 1] + token.start[1])
        if kind == "STRING" or kind.endswith("STRING_END"):
            first = opened.pop()
            last = shift + page.line_starts[token.end[0] - 1] + token.end[1]
            last = first + len(token.string) if kind == "STRING" else last
            if not opened and (opening := _OPENING.match(source, first)):
                yield Literal(first, last, opening[1].lower(), opening[2])


def decode(source: str, literal: Literal) -> Excerpt:
    """The literal's text. An f-string keeps its braces as they are written."""
    at = literal.start + len(literal.prefix) + len(literal.quote)
    end = literal.end - len(literal.quote)
    pieces = []
    for escape in () if "r" in literal.prefix else _ESCAPE.finditer(source, at, end):
        pieces.append(Excerpt(source[at : escape.start()] + _character(escape[0]), [(0, at)]))
        at = escape.end()
    return join([*pieces, Excerpt(source[at:end], [(0, at)])])


def _character(escape: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        return SURROGATE.sub("\ufffd", codecs.decode(escape, "unicode_escape"))
