"""From a test, over the defaults and the scenario that it inherits from, to its cases."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import field
from msgspec.structs import replace

from promptvet.errors import InputError
from promptvet.readers.declarations import mapping
from promptvet.trials.assertions.reading import read_threshold
from promptvet.trials.cases import INPUT, Case
from promptvet.trials.history import read_history
from promptvet.trials.key_names import with_nested
from promptvet.trials.promptfoo.expectations import completed, obstructed, on_data, read_listed
from promptvet.trials.promptfoo.references import Files
from promptvet.trials.promptfoo.settings import read_settings, refuse_simulation
from promptvet.trials.promptfoo.variables import (
    NESTED,
    combinations,
    read_variables,
    respellings,
    scalars,
)
from promptvet.trials.templates import javascript as js
from promptvet.trials.values import as_text, plain
from promptvet.workspace.boundary import Boundary

Test = dict[str, Any]

_USED = {
    *("vars", "assert", "options", "threshold", "providerOutput", "assertScoringFunction"),
    *("description", "metadata"),
}
# What a test takes from `defaultTest` when it is in no scenario.
INHERITED = {
    *("vars", "assert", "options", "threshold", "assertScoringFunction"),
    *("prompts", "provider", "providers", "metadata"),
}
_REFUSED_OPTIONS = {
    "storeOutputAs": "`storeOutputAs` chains tests into a dialogue, which is not supported",
    "transformVars": "`transformVars` changes the variables by a program, which is not run",
}
_USED_OPTIONS = {
    *("prefix", "suffix", "disableVarExpansion", "disableDefaultAsserts"),
    *("transform", "postprocess", "rubricPrompt", *_REFUSED_OPTIONS),
}


class ConfiguredCase(Case, frozen=True):
    """A case of a config, with what only the config's own prompts can use."""

    # Variables that other tests set. This one's prompt prints nothing for them.
    optional: frozenset[str] = frozenset()
    # Variables that are part of another's value.
    nested: frozenset[str] = frozenset()
    # What its `options` ask of the call.
    settings: Mapping[str, Any] = field(default_factory=dict)


class TestReader:
    """Turns tests into cases, and gathers in `notes` what to report.

    Given a folder, it reads rows that borrow promptfoo's shape; given Files, a config's tests.
    """

    __test__ = False

    def __init__(self, files: Path | Files, obstacle: str | None = None) -> None:
        if isinstance(files, Path):
            files = Files(files, Boundary.around(files / "cases"), keeps_spelling=True)
        self.files, self._obstacle = files, obstacle
        self._notes: dict[str, str] = {}

    @property
    def notes(self) -> list[str]:
        return list(self._notes.values())

    def cases(self, test: object) -> list[Case]:
        return self.spread(self.merged(test))

    def merged(self, test: object, default: Test | None = None, scenario: object = None) -> Test:
        """One test that holds all that applies to it."""
        if not isinstance(test, Mapping) or not isinstance(scenario, Mapping | None):
            raise InputError("a test must be a mapping, with `vars` and `assert`")
        layers = [default or {}, mapping(scenario), mapping(test)]
        for key in ("options", "metadata"):
            if not all(isinstance(layer.get(key), Mapping | None) for layer in layers):
                raise InputError(f"`{key}` must be a mapping")
        merged = {k: v for layer in layers for k, v in layer.items() if v is not None}
        options = {k: v for layer in layers for k, v in mapping(layer.get("options")).items()}
        for key in ("prefix", "suffix"):
            options[key] = options.get(key) or mapping(layers[0].get("options")).get(key)
        asserting = layers[1:] if plain(options.get("disableDefaultAsserts")) is True else layers
        given = (read_variables(layer.get("vars"), self.files) for layer in layers)
        return merged | {
            "options": options,
            "vars": {name: value for each in given for name, value in each.items()},
            "assert": [
                a for each in asserting for a in read_listed(each.get("assert"), self.files)
            ],
        }

    def spread(self, test: Test, optional: Collection[str] = ()) -> list[Case]:
        """A case for each combination of a merged test's list variables."""
        options = test["options"]
        refuse_simulation(test.get("provider"))
        for key, refusal in _REFUSED_OPTIONS.items():
            if options.get(key):
                raise InputError(refusal)
        case, obstacles = self._without_values(test, optional), self._obstacles(test)
        assertions = [obstructed(assertion, obstacles) for assertion in test["assert"]]
        if isinstance(test.get("providerOutput"), Mapping | list):
            assertions = list(map(on_data, assertions))
        if obstacles.get(None) and test.get("assertScoringFunction") and not assertions:
            raise InputError(obstacles[None])
        spread = not options.get("disableVarExpansion")
        return [
            replace(
                case,
                values=values,
                history=self._history(values),
                assertions=tuple(completed(a, self.files, values, optional) for a in assertions),
            )
            for values in combinations(test["vars"], self.files, spread)
        ]

    def _without_values(self, test: Test, optional: Collection[str]) -> Case:
        options, given = test["options"], test["vars"]
        others = {key: value for key, value in options.items() if key not in _USED_OPTIONS}
        unused = [name for key in test if key not in _USED for name in with_nested(key, test[key])]
        unused += [f"vars.{name}" for name in given if name in ("assert", "asserts")]
        case = Case()
        if self.files.keeps_spelling:
            unused += [f"options.{key}" for key in others]
            # Outside a config, `expected` may stand beside `vars`.
            if "expected" in test and given and INPUT not in test:
                case = Case(expected=as_text(test["expected"]).strip())
                unused = [name for name in unused if name.partition(".")[0] != "expected"]
        else:
            settings, unsent = read_settings(others, self.files, "options")
            unused += unsent
            texts = (text for text in scalars(given) if isinstance(text, str))
            nested = frozenset(name for text in texts for name in NESTED.findall(text))
            case = ConfiguredCase(optional=frozenset(optional), nested=nested, settings=settings)
            self._remark(given, settings)
        return replace(
            case,
            threshold=read_threshold(plain(test.get("threshold"))),
            name=as_text(test.get("description")) or None,
            prefix=as_text(options["prefix"]),
            suffix=as_text(options["suffix"]),
            recorded=self._recorded(test.get("providerOutput")),
            unused=tuple(unused),
        )

    def _remark(self, given: Mapping[str, Any], settings: Mapping[str, Any]) -> None:
        for name, value in respellings(given):
            self._notes.setdefault(
                f"vars.{name}",
                f"the variable `{name}` holds {value}, which is sent as {js.to_text(value.data)}, "
                "as promptfoo sends it; quote it to keep its spelling",
            )
        for key in settings:
            self._notes[f"options.{key}"] = f"`options.{key}` is sent with promptfoo prompts only"

    def _recorded(self, output: object) -> str | None:
        if output is None or self.files.keeps_spelling:
            return None if output is None else as_text(output)
        if not js.is_truthy(output := plain(output)):
            self._notes["providerOutput"] = (
                "as in promptfoo, a test whose `providerOutput` is empty calls the model"
            )
            return None
        return js.to_text(output) if isinstance(output, str) else js.stringify(output)

    def _history(self, values: Mapping[str, Any]) -> Any:
        if self.files.keeps_spelling:
            return read_history(values.get("history"))
        # To promptfoo it is a variable like any other, and may have any shape.
        with suppress(InputError):
            return read_history(values.get("history"))
        return ()

    def _obstacles(self, test: Test) -> dict[str | None, str]:
        found: dict[str | None, str] = {None: self._obstacle} if self._obstacle else {}
        for key in ("transform", "postprocess", "rubricPrompt"):
            if test["options"].get(key):
                found["llm-rubric" if key == "rubricPrompt" else None] = f"`{key}` is not applied"
        if test.get("assertScoringFunction"):
            found[None] = "`assertScoringFunction` decides the verdict, and is not run"
        return found
