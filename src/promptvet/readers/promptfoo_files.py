"""The prompts of a file that a promptfoo config names."""

import csv
import io
from collections.abc import Iterator
from pathlib import PurePath

from msgspec.structs import replace

from promptvet.document.lexical import placed_lines
from promptvet.document.prompt import Message, Prompt, Reading, Source
from promptvet.errors import InputError
from promptvet.readers import json_file, yaml_file
from promptvet.readers.addressee import sounds_standing
from promptvet.readers.excerpts import Page, verbatim
from promptvet.readers.promptfoo import SPACE


def read_prompt_file(
    text: str, path: str | None, reading: Reading
) -> Iterator[Prompt | InputError]:
    """A file that a config names. Only its ending says how it is divided, and all of it is sent."""
    ending, page = PurePath(path or "").suffix, Page(text)
    if not text.strip():
        raise InputError("the file is empty")
    if ending in (".json", ".yaml", ".yml"):
        yield _chat(text, path, "json" if ending == ".json" else "yaml", reading)
    elif ending == ".txt":
        separators = ((at, line) for at, line in placed_lines(text) if line.strip() == "---")
        edges = [0, *(edge for at, line in separators for edge in (at, at + len(line))), len(text)]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if piece := text[start:end].strip(SPACE):
                start = text.index(piece, start)
                yield _stretch(page, start, start + len(piece), "text")
    elif ending == ".jsonl":
        for at, line in placed_lines(text):
            if line:
                yield _stretch(page, at, at + len(line), "jsonl")
    elif ending == ".csv":
        yield from _table(page)
    else:
        prompt = _stretch(page, 0, len(text), "markdown" if ending == ".md" else "jinja")
        known = ending in (".md", ".j2")
        refusal = f"promptfoo reads no prompts from a file whose name ends in `{ending}`"
        yield prompt if known else replace(prompt, refusals=(refusal,))


def _stretch(page: Page, start: int, end: int, format: str) -> Prompt:
    message = page.message(verbatim(page.text, start, end), None)
    source = Source(line=page.locate(start)[0])
    return Prompt((message,), source, format, standing=sounds_standing(message.text))


def _chat(text: str, path: str | None, format: str, reading: Reading) -> Prompt:
    """One prompt, whose `template` is the file. It has turns if they can be told unrendered."""
    reader = json_file if format == "json" else yaml_file
    try:
        found = list(reader.read(text, path, format, reading))
    except InputError:
        found = []
    prompt = _stretch(Page(text), 0, len(text), format)
    if len(found) == 1 and isinstance(found[0], Prompt):
        prompt = replace(prompt, messages=found[0].messages, standing=found[0].standing)
    return replace(prompt, template=text)


def _table(page: Page) -> Iterator[Prompt]:
    """The column `prompt`, or with no comma in the file, each line."""
    if "," not in page.text:
        lines = [(at, line) for at, line in placed_lines(page.text) if line.strip(SPACE)]
        headed = lines[0][1].strip(SPACE).lower() == "prompt"
        yield from (_stretch(page, at, at + len(line), "csv") for at, line in lines[headed:])
        return
    rows = csv.reader(io.StringIO(page.text), strict=True, skipinitialspace=True)
    try:
        header = [name.strip() for name in next(filter(None, rows))]
        if "prompt" not in header:
            raise InputError("a table of prompts needs the column `prompt`")
        for row in filter(None, rows):
            if len(row) != len(header):
                raise csv.Error("a row has more or fewer cells than the header")
            cell = row[header.index("prompt")]
            # Space is kept only inside quotes.
            quoted = '"' + cell.replace('"', '""') + '"' in page.text
            if cell := cell if quoted else cell.strip():
                yield Prompt((Message(cell),), Source(line=rows.line_num), "csv")
    except csv.Error as error:
        raise InputError(f"not valid CSV: {error}", line=rows.line_num) from None
