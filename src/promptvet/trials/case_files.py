"""Cases from a file of any kind, from rows in memory, or from the prompt's own file."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.readers.names import format_of
from promptvet.trials.cases import MAX_CASES, Case, Suite, case_from_row
from promptvet.trials.data_files import DATA_ENDINGS, read_data
from promptvet.trials.promptfoo.config import TestReader, is_config, is_test, read_config
from promptvet.workspace.loading import load, read_rows
from promptvet.workspace.text_files import StrPath

Rows = Iterable[Mapping[str, object] | str]

_LISTS = ("cases", "testData")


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
        return _suite(read_rows(path, columns=[*columns, "__expected"]), path)
    data = read_data(path)
    if is_config(data):
        return read_config(data, path)
    if isinstance(data, Mapping):
        data = next((data[key] for key in _LISTS if key in data), [data])
    if not isinstance(data, list):
        raise InputError("a file of cases holds a list, with one entry for each case", path)
    return _suite(((None, row) for row in data if row is not None), path)


def own_cases(prompt: Prompt) -> Suite:
    """A Prompty's `sample`, or the `testData` of a `.prompt.yml`."""
    if not prompt.cases:
        return Suite()
    path = prompt.source.path or ""
    # Read again, so that `expected: no` stays the word that it is.
    if format_of(path) == "github" and Path(path).is_file():
        return read_cases(path)
    return read_cases(prompt.cases)


def _suite(rows: Iterable[tuple[int | None, object] | InputError], path: str | None) -> Suite:
    cases: list[Case] = []
    errors: list[InputError] = []
    reader = TestReader(Path(path or "").parent)
    for number, item in enumerate(rows, 1):
        if isinstance(item, InputError):
            errors.append(item)
            continue
        line, row = item
        try:
            cases += reader.cases(row) if is_test(row) else [case_from_row(row)]
        except InputError as error:
            errors.append(InputError(str(error) if line else f"case {number}: {error}", path, line))
        if len(cases) > MAX_CASES:
            raise InputError(f"there are more than {MAX_CASES:,} cases", path)
    if not cases:
        raise errors[0] if errors else InputError("there are no cases", path)
    return Suite(tuple(cases), tuple(errors), tuple(reader.notes))
