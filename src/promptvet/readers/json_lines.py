"""JSON Lines, a row at a time."""

from collections.abc import Iterable, Iterator

from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.readers.excerpts import Page
from promptvet.readers.json_nodes import parse_json
from promptvet.readers.limits import check_decoded
from promptvet.readers.nodes import Node
from promptvet.readers.records import read_row


def rows(lines: Iterable[Page], unique: bool = True) -> Iterator[tuple[Page, Node] | InputError]:
    for page in lines:
        try:
            check_decoded(page.text)
            # Files that were joined end to end keep their byte-order marks.
            text = " " + page.text[1:] if page.text[0] == "\ufeff" else page.text
            nodes = parse_json(text, unique=unique)
        except InputError as error:
            yield InputError(error.cause, line=page.line)
        else:
            yield from ((page, node) for node in nodes)


def read(lines: Iterable[Page], field: str | None) -> Iterator[Prompt | InputError]:
    for row in rows(lines, unique=False):
        yield row if isinstance(row, InputError) else read_row(row[1], row[0], "jsonl", field)
