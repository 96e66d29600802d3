"""Cases from a file of any kind, from rows in memory, or from the prompt's own file."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.readers.excerpts import Page
from promptvet.readers.names import format_of
from promptvet.readers.nodes import Node
from promptvet.trials.assertions.user_code import with_code_found
from promptvet.trials.cases import MAX_CASES, Case, Suite, case_from_row
from promptvet.trials.data_files import DATA_ENDINGS, json_as_written, read_data
from promptvet.trials.formats import template_of
from promptvet.trials.promptfoo.config import TestReader, is_config, is_test, read_config
from promptvet.workspace.boundary import Boundary
from promptvet.workspace.loading import load, read_rows
from promptvet.workspace.text_files import StrPath

Rows = Iterable[Mapping[str, object] | str]

_LISTS = ("cases", "testData")
_ABOUT_THE_FILE = frozenset({"name", "title", "description", "version", "$schema"})


def read_cases(given: StrPath | Rows, columns: Sequence[str] = ()) -> Suite:
    """A bad row is among the suite's errors; a bad file is raised.

    `columns` are the prompt's variables, which tell a table's header from a title above it.
    """
    if not isinstance(given, str | os.PathLike):
        rows = [given] if isinstance(given, Mapping) else given
        return _suite(((None, row) for row in rows), None)
    path = os.fspath(given)
    if format_of(path) == "prompty":
        return _suite(((None, row) for row in load(path)[0].cases), path)
    if not path.lower().endswith(DATA_ENDINGS):
        rows_read = read_rows(path, columns=[*columns, "__expected"], value_of=_row_as_written)
        return _suite(rows_read, path, in_table=format_of(path) != "jsonl")
    data = read_data(path)
    if is_config(data) or format_of(path) == "promptfoo":
        return read_config(data, path)
    unused: Iterable[str] = ()
    if isinstance(data, Mapping):
        listed = next((key for key in _LISTS if key in data), None)
        # The rest of a .prompt.yml is its prompt, apart from what it asks of a reply.
        beside = data.keys() & {"evaluators"} if format_of(path) == "github" else data.keys()
        unused = sorted(beside - {listed, *_ABOUT_THE_FILE}) if listed else ()
        data = data[listed] if listed else [data]
    if not isinstance(data, list):
        raise InputError("a file of cases holds a list, with one entry for each case", path)
    suite = _suite(((None, row) for row in data if row is not None), path)
    return replace(suite, unused=tuple(unused))


def find_cases(
    prompts: Sequence[Prompt], given: StrPath | Rows | None, configs: Sequence[str] = ()
) -> Suite | None:
    """The cases `given`, or else those that the prompts' files and promptfoo `configs` bring.

    All prompts run on the same cases, so those that go unused are named, or refused.
    """
    bringing: dict[str, Prompt | None] = dict.fromkeys(configs)
    bringing |= {prompt.source.path or "the prompt": prompt for prompt in prompts if prompt.cases}
    if isinstance(given, str | os.PathLike) and list(map(_real, bringing)) == [_real(given)]:
        given = None
    if given is not None:
        suite = read_cases(given, sorted(template_of(prompts[0]).names))
        return replace(suite, notes=(*suite.notes, *map(_not_run, bringing)))
    if not bringing:
        return None
    (first, suite), *others = (
        (path, _own_cases(prompt) if prompt else read_cases(path))
        for path, prompt in bringing.items()
    )
    for path, other in others:
        if other.cases == suite.cases and not other.errors:
            continue
        if other.errors or any(case.expected or case.assertions for case in other.cases):
            raise InputError(
                f"{first} and {path} bring different cases; test one at a time, or give --cases"
            )
        suite = replace(suite, notes=(*suite.notes, _not_run(path)))
    return suite


def _row_as_written(page: Page, node: Node) -> object:
    return json_as_written(page.text, node.start)


def _real(path: StrPath) -> str:
    return os.path.realpath(path)


def _not_run(path: str) -> str:
    return f"the cases in {path} were not run"


def _own_cases(prompt: Prompt) -> Suite:
    """A Prompty's `sample`, or the `testData` of a `.prompt.yml`."""
    path = prompt.source.path or ""
    # Read again, so that `expected: no` stays the word that it is.
    if format_of(path) == "github" and Path(path).is_file():
        return replace(read_cases(path), unused=())
    return read_cases(prompt.cases)


def _suite(
    rows: Iterable[tuple[int | None, object] | InputError], path: str | None, in_table: bool = False
) -> Suite:
    cases: list[Case] = []
    errors: list[InputError] = []
    reader = TestReader(Path(path or "").parent)
    folder, boundary = Path(path or "").parent, Boundary.around(path or "-")

    def native(row: object) -> Case:
        case = case_from_row(row, in_table)
        return replace(case, assertions=with_code_found(case.assertions, folder, boundary))

    for number, item in enumerate(rows, 1):
        if isinstance(item, InputError):
            errors.append(item)
            continue
        line, row = item
        try:
            cases += reader.cases(row) if is_test(row) else [native(row)]
        except InputError as error:
            errors.append(
                type(error)(str(error) if line else f"case {number}: {error}", path, line)
            )
        if len(cases) > MAX_CASES:
            raise InputError(f"there are more than {MAX_CASES:,} cases", path)
    if not cases:
        raise errors[0] if errors else InputError("there are no cases", path)
    return Suite(tuple(cases), tuple(errors), tuple(reader.notes))
