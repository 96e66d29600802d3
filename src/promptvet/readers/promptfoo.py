"""The prompts of a promptfoo config, and of the files that it names."""

import csv
import io
import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from msgspec.structs import replace

from promptvet.document.lexical import placed_lines
from promptvet.document.prompt import Message, Prompt, Reading, Source
from promptvet.errors import InputError
from promptvet.readers import json_file, yaml_file
from promptvet.readers.declarations import dig, mapping, with_request
from promptvet.readers.excerpts import Page, verbatim
from promptvet.readers.json_file import parse_json
from promptvet.readers.limits import NoPromptError, Reference, Skipped
from promptvet.readers.nodes import Node
from promptvet.readers.plain import sounds_standing
from promptvet.readers.records import prompt_of
from promptvet.readers.yaml_file import parse_yaml

# What JavaScript's `trim` and `\s` take for space.
SPACE = " \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)

_PROGRAMS = r"py|rb|go|pl|sh|bash|exe|bat|cmd|ps1|[cm]?[jt]s"
_FILE = re.compile(rf"[^\s{{}}]+\.(?:txt|md|jsonl?|ya?ml|j2|njk|csv|{_PROGRAMS})(?::[\w.]+)?")
_PROGRAM = re.compile(rf"\.(?:{_PROGRAMS})(?::[\w.]+)?$")
_ELSEWHERE = ("exec:", "portkey://", "langfuse://", "helicone://")


def read(
    text: str, path: str | None, format: str, reading: Reading
) -> Iterator[Prompt | InputError]:
    page = Page(text)
    is_json = str(path).endswith(".json")
    config = next(iter(parse_json(text, unique=False) if is_json else parse_yaml(text)), None)
    listed = config.get("prompts") if config else None
    if not config or not listed or not listed.value:
        raise NoPromptError("this promptfoo config has no `prompts`")
    variables = _variables(mapping(config.value))
    entries = listed.items() if isinstance(listed.value, list | dict) else [("", listed)]
    for key, entry in entries:
        line = page.locate(entry.start)[0]
        held = entry.get("raw", "id") or entry
        # The oldest layout maps each file to its label.
        result = reference(key or held.value, line) or _inline(held, page, line)
        if isinstance(result, Reference):
            result = _under(dig(config.value, "basePath"), result)
        elif isinstance(result, Prompt):
            result = replace(result, syntax="jinja", variables=variables)
            result = with_request(result, dig(entry.value, "config"))
        yield result


def _under(base: object, found: Reference) -> InputError:
    if not base or not isinstance(base, str):
        return found
    if "{{" in base:
        return Skipped("skipped: the config's `basePath` holds a variable", line=found.line)
    return Reference(posixpath.join(base, found.cause), line=found.line)


def reference(value: object, line: int | None) -> InputError | None:
    """Where an entry of `prompts` is kept, or None if it is the prompt itself."""
    if not isinstance(value, str):
        return None
    target = value.strip().removeprefix("file://")
    if value.startswith("file://") or (len(value) < 1000 and _FILE.fullmatch(target)):
        if not _PROGRAM.search(target):
            return Reference(target, line=line)
    elif not value.startswith(_ELSEWHERE):
        return None
    return Skipped("skipped: this prompt comes from a program or a service", line=line)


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


def _inline(node: Node, page: Page, line: int) -> Prompt | InputError:
    return prompt_of(node, page, "promptfoo") or InputError(
        "a prompt must be text, a `file://` path, or a mapping with `raw` or `id`", line=line
    )


def _variables(config: dict[str, Any]) -> frozenset[str] | None:
    """The names that the tests set, or None where some may be set outside this file."""
    tests = config.get("tests")
    if not isinstance(tests, list) or config.keys() & {"scenarios", "redteam", "extensions"}:
        return None
    names = {"env", "_conversation"}
    for test in [*tests, config.get("defaultTest") or {}]:
        given = test.get("vars", {}) if isinstance(test, dict) else None
        if not isinstance(given, dict) or "$ref" in test or "$ref" in given:
            return None
        if dig(test, "options", "transformVars") or test.get("provider"):
            return None
        names.update(map(str, given), [str(dig(test, "options", "storeOutputAs") or "env")])
    return frozenset(names) if len(names) > 2 else None
