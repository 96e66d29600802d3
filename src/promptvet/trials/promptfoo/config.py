"""The tests of a promptfoo config, and what its providers say about a call. None is ever called."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from promptvet.document.prompt import Prompt, Reading
from promptvet.errors import InputError
from promptvet.readers.declarations import dig, mapping, with_request
from promptvet.readers.limits import Reference
from promptvet.trials.assertions.reading import Assertion, read_assertions, read_threshold
from promptvet.trials.cases import MAX_CASES, Case, Suite, case_from_row
from promptvet.trials.data_files import DATA_ENDINGS, read_data
from promptvet.trials.history import read_history
from promptvet.trials.promptfoo.references import FILE, is_program, read_value, resolve_references
from promptvet.trials.values import as_text
from promptvet.workspace.loading import read_rows, referenced_files

Test = dict[str, Any]

_CHANGES_THE_RESULT = ("transform", "postprocess", "transformVars")
_IGNORED = {
    "extensions": "`extensions` are not run",
    "redteam": "`redteam` is not run",
    "providers": "a test's own `providers` are ignored: every case runs on every model",
    "prompts": "a test's own `prompts` are ignored: every case runs on every prompt",
}
_REMOTE = re.compile(r"(?!file://)[a-z]+://")
_TEMPLATED = re.compile(r"\{\{\s*+(\w++)\s*+\}\}")
_CHAT = re.compile(r'\s*+\[\s*+\{[^{}]{0,200}"role"')


def is_config(data: object) -> bool:
    if not isinstance(data, Mapping):
        return False
    return bool(data.keys() & {"tests", "scenarios"}) or {"prompts", "providers"} <= data.keys()


def is_test(row: object) -> bool:
    """Whether a row is in promptfoo's shape, and not plain columns."""
    if not isinstance(row, Mapping):
        return False
    return "vars" in row or ("assert" in row and row.keys() <= {"assert", "description", "options"})


def read_config(config: Mapping[str, Any], path: str) -> Suite:
    """The config's cases. One that cannot be read is among the errors; the rest stand."""
    reader = TestReader(Path(path).parent)
    cases: list[Case] = []
    errors = []
    try:
        default = mapping(reader.value(resolve_references(config.get("defaultTest"), config, path)))
        for number, (layers, test) in enumerate(_tests(config, reader, path), 1):
            try:
                if isinstance(test, InputError):
                    raise test
                cases += reader.cases(test, default, *layers)
            except InputError as error:
                errors.append(error if error.line else InputError(f"test {number}: {error}", path))
            if len(cases) > MAX_CASES:
                raise InputError(f"there are more than {MAX_CASES:,} cases")
    except InputError as error:
        raise InputError(error.cause, error.path or path, error.line) from None
    if not cases:
        raise errors[0] if errors else InputError("its `tests` hold no cases", path)
    notes = [_IGNORED[key] for key in ("extensions", "redteam") if config.get(key)]
    if config.get("providers"):
        notes.append(
            "the config's providers are not called; the first one's parameters and tools are sent"
        )
    return Suite(tuple(cases), tuple(errors), (*notes, *reader.notes))


def configure(prompt: Prompt, config: Mapping[str, Any], path: str) -> Prompt:
    """A prompt of the config, with its first provider's parameters, tools and response format."""
    provider = next(iter(_listed(config.get("providers"))), None)
    if "simulated-user" in as_text(provider):
        raise InputError(
            "a simulated user is a multi-turn simulation, which is not supported", path
        )
    folder = Path(path).parent
    provider = mapping(read_value(provider, folder) if _is_data(provider) else provider)
    # The older layout maps the provider's id to its options.
    options = provider if "config" in provider else next(iter(provider.values()), None)
    settings = {
        key: read_value(value, folder) if key in ("tools", "response_format") else value
        for key, value in mapping(dig(options, "config")).items()
    }
    sent = with_request(prompt, resolve_references(settings, config, path))
    prompt = replace(
        prompt,
        reading=Reading(promptfoo=True),
        parameters={**sent.parameters, **prompt.parameters},
        tools=prompt.tools or sent.tools,
        response_format=prompt.response_format or sent.response_format,
        response_schema=prompt.response_schema or sent.response_schema,
    )
    if not prompt.template and prompt.messages[0].role is None and _CHAT.match(prompt.text):
        return replace(prompt, format="json", template=prompt.text)
    return prompt


class TestReader:
    """Turns tests into cases. Files are found from `folder`, and `notes` gathers what to report."""

    __test__ = False

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.notes: dict[str, None] = {}

    def value(self, written: object) -> Any:
        return read_value(written, self.folder)

    def cases(self, test: Any, *defaults: Test) -> list[Case]:
        """A case for each combination of the test's list variables."""
        if not isinstance(test, Mapping):
            raise InputError("a test must be a mapping, with `vars` and `assert`")
        layers = [*defaults, dict(test)]
        options = {k: v for layer in layers for k, v in mapping(layer.get("options")).items()}
        self._screen(layers, options)
        asserting = layers[-1:] if options.get("disableDefaultAsserts") else layers
        written = [item for layer in asserting for item in _listed(layer.get("assert"))]
        thresholds = (read_threshold(layer.get("threshold")) for layer in reversed(layers))
        case = Case(
            assertions=tuple(self._assertion(item, options) for item in read_assertions(written)),
            threshold=next((found for found in thresholds if found is not None), None),
            name=as_text(test.get("description")) or None,
            prefix=as_text(options.get("prefix")),
            suffix=as_text(options.get("suffix")),
            recorded=as_text(test.get("providerOutput")) or None,
        )
        given = {k: v for layer in layers for k, v in self._variables(layer.get("vars")).items()}
        return [
            replace(case, values=values, history=read_history(values.get("history")))
            for values in self._combinations(given, expand=not options.get("disableVarExpansion"))
        ]

    def _screen(self, layers: list[Test], options: Mapping[str, Any]) -> None:
        if options.get("storeOutputAs"):
            raise InputError("`storeOutputAs` chains tests into a dialogue, which is not supported")
        for layer in layers:
            if "simulated-user" in as_text(layer.get("provider")):
                raise InputError(
                    "a simulated user is a multi-turn simulation, which is not supported"
                )
            self.notes.update({_IGNORED[k]: None for k in ("providers", "prompts") if layer.get(k)})

    def _variables(self, written: object) -> dict[str, Any]:
        if isinstance(written, list):
            return {k: v for part in written for k, v in self._variables(part).items()}
        if isinstance(written, str):
            written = self.value(FILE + written.removeprefix(FILE))
        if written is not None and not isinstance(written, Mapping):
            raise InputError("`vars` must be a mapping of names to values")
        return mapping(written)

    def _combinations(self, given: dict[str, Any], expand: bool) -> Iterator[dict[str, Any]]:
        choices = []
        for value in given.values():
            is_texts = isinstance(value, list) and value and all(isinstance(v, str) for v in value)
            options = value if is_texts and expand else [value]
            for option in options:
                found = isinstance(option, str) and _TEMPLATED.search(option)
                if found and found[1] in given:
                    self.notes[f"a value holds {found[0]}, which is sent as written"] = None
            choices.append([self.value(each) for option in options for each in self._files(option)])
        if prod(map(len, choices)) > MAX_CASES:
            raise InputError(f"its list variables make more than {MAX_CASES:,} cases")
        return (dict(zip(given, values, strict=True)) for values in product(*choices))

    def _files(self, value: object) -> list[object]:
        """A value, or each file that its pattern stands for."""
        if isinstance(value, str) and value.startswith(FILE) and "*" in value:
            return [FILE + str(Path(path).absolute()) for path in self.matches(value)]
        return [value]

    def matches(self, pattern: str) -> list[str]:
        name = pattern.removeprefix(FILE)
        if found := referenced_files(Reference(name, str(self.folder / "config"))):
            return found
        raise InputError(f"the file {name} is missing")

    def _assertion(self, assertion: Assertion, options: Mapping[str, Any]) -> Assertion:
        kind, value = assertion.type.removeprefix("not-"), assertion.value
        keys = (*_CHANGES_THE_RESULT, *["rubricPrompt"] * (kind == "llm-rubric"))
        obstacle = next((f"`{key}` is not applied" for key in keys if options.get(key)), None)
        if isinstance(value, str) and value.startswith(FILE) and kind != "javascript":
            if kind == "python":
                value = FILE + str((self.folder / value.removeprefix(FILE)).absolute())
            elif is_program(value):
                obstacle = "its value comes from a program, which is not run"
            else:
                value = self.value(value)
        members = tuple(self._assertion(member, options) for member in assertion.members)
        return replace(
            assertion, value=value, members=members, obstacle=assertion.obstacle or obstacle
        )


def _tests(
    config: Mapping[str, Any], reader: TestReader, path: str
) -> Iterator[tuple[list[Test], object]]:
    """Each test, or the error in its place, with what its scenario sets."""
    scenarios = _listed(resolve_references(config.get("scenarios"), config, path))
    if config.get("tests") or not scenarios:
        # With no tests, promptfoo runs each prompt once.
        listed = resolve_references(config.get("tests") or [{}], config, path)
        yield from (([], test) for test in _entries(listed, reader))
    for scenario in (each for entry in scenarios for each in _listed(reader.value(entry))):
        tests = list(_entries(dig(scenario, "tests") or [{}], reader))
        for setting in _listed(reader.value(dig(scenario, "config"))) or [{}]:
            yield from (([mapping(setting)], test) for test in tests)


def _entries(listed: object, reader: TestReader) -> Iterator[object]:
    for entry in _listed(listed):
        source = dig(entry, "path") or entry
        if not isinstance(source, str):
            yield entry
        elif _REMOTE.match(source):
            yield InputError("tests from a web service are not fetched; save them as a file")
        elif is_program(source):
            yield InputError(f"the tests come from the program {source}, which is not run")
        else:
            try:
                for path in reader.matches(source):
                    yield from _file_tests(path)
            except InputError as error:
                yield error


def _file_tests(path: str) -> Iterator[object]:
    if path.lower().endswith(DATA_ENDINGS):
        data = read_data(path)
        rows = _listed(resolve_references(data, data, path))
    else:
        found = read_rows(path, columns=["__expected"])
        rows = [row if isinstance(row, InputError) else row[1] for row in found]
    for row in rows:
        plain = isinstance(row, Mapping) and not row.keys() & {"vars", "assert"}
        yield _test_from_columns(row) if plain else row


def _test_from_columns(row: Mapping[str, Any]) -> Test:
    case = case_from_row(row)
    return {
        "vars": {name: value for name, value in row.items() if not name.startswith("__")},
        "assert": [row[name] for name in row if name.startswith("__expected") and row[name]],
        "threshold": case.threshold,
        "description": case.name,
        "providerOutput": case.recorded,
        "options": {key: row[f"__{key}"] for key in ("prefix", "suffix") if row.get(f"__{key}")},
    }


def _listed(written: object) -> list[Any]:
    return written if isinstance(written, list) else [] if written is None else [written]


def _is_data(value: object) -> bool:
    return isinstance(value, str) and value.startswith(FILE) and value.endswith(DATA_ENDINGS)
