"""A prompt's turns with a case's values in its placeholders. No value is read as a template."""

import re
from collections.abc import Iterator, Mapping, Sequence
from string import Formatter
from typing import Any

from promptvet.document import Document
from promptvet.document.parts import Placeholder
from promptvet.document.prompt import Prompt, Role, Syntax
from promptvet.document.templating import find_placeholders
from promptvet.errors import InputError
from promptvet.models.protocol import Turn
from promptvet.readers.declarations import dig, properties
from promptvet.readers.names import role_named
from promptvet.trials.cases import ABOUT_THE_CASE, INPUT, Case
from promptvet.trials.history import read_history
from promptvet.trials.templates import base
from promptvet.trials.templates.base import Draft, SendAs
from promptvet.trials.templates.handlebars import handlebars_variables, render_handlebars
from promptvet.trials.templates.jinja import (
    MARK,
    MissingVariableError,
    Values,
    jinja_variables,
    render_jinja,
)
from promptvet.trials.templates.shield import Thread, render_then_split
from promptvet.trials.values import as_text

ABSENT = object()
_STEP = re.compile(r"[^.\[\]'\"]+")
_FORMAT_FIELD = re.compile(r"\{\{|\}\}|\{([A-Za-z_][^{}!:]{0,200})(![rsa])?(?::([^{}]{0,20}))?\}")
_TAG = re.compile(r"\{[{%\w]")
_EVERY_SYNTAX: tuple[Syntax, ...] = ("jinja", "python", "dollar")
_WIDE_PADDING = re.compile(r"\d{5}")


class Template(base.Template):
    """A prompt of no particular owner: text, Markdown, a chat, or a string in a program."""

    def __init__(self, prompt: Prompt) -> None:
        super().__init__(prompt)
        self._sources = (
            [prompt.template] if prompt.template else [turn.body for turn in prompt.messages]
        )
        known = prompt.syntax in ("jinja", "handlebars", "python")
        self._slots = [] if known else _find_slots(prompt)
        self._engine = _engine(prompt.syntax, self._slots)
        # `/users/{id}` in code is no place for a row's own id, nor `[EXPECTED]` for its answer.
        self._slots = [
            slot
            for slot in self._slots
            if slot.name and (self._needs(slot) or slot.name.lower() not in ABOUT_THE_CASE)
        ]
        try:
            self.names = frozenset(self._find_names())
        except InputError as error:
            raise InputError(error.cause, prompt.source.path) from None
        inputs = properties(prompt.front_matter.get("inputs"))
        self._threads = {name for name in self.names if dig(inputs.get(name), "kind") == "thread"}
        self.required = self.names - prompt.defaults.keys() - self._threads
        if self._engine == "any":
            self.required &= {root(slot.name) for slot in self._slots if self._needs(slot)}

    @property
    def takes_input(self) -> bool:
        """Whether a placeholder takes the case's `input`."""
        return any(name.lower() == INPUT or name == "ARGUMENTS" for name in self.names)

    def bind(self, given: Values) -> dict[str, Any]:
        takes = "ARGUMENTS" in self.names and INPUT in given
        return {**({"ARGUMENTS": given[INPUT]} if takes else {}), **super().bind(given)}

    def turns(self, case: Case, send_as: SendAs | None = None) -> list[Turn]:
        if "_conversation" in self.names:
            raise InputError("`_conversation` is a multi-turn simulation, which is not supported")
        roles = [turn.role for turn in self.prompt.messages]
        if (
            self.prompt.format in ("json", "jsonl", "yaml", "github")
            and any(roles)
            and None in roles
        ):
            raise InputError(
                f"turn {roles.index(None) + 1}'s role is not system, user or assistant"
            )
        return super().turns(case, send_as)

    def message(self, values: Values) -> str | None:
        return None if self._promptfoo else super().message(values)

    def check(self, case: Case) -> None:
        if not self._promptfoo:
            super().check(case)

    @property
    def _promptfoo(self) -> bool:
        return self.prompt.reading.promptfoo or self.prompt.format == "promptfoo"

    def fill(self, values: Values, history: Sequence[Turn] = ()) -> Sequence[Draft]:
        """The turns for values from `bind`. `history` goes where the template says, if it does."""
        roles = [turn.role for turn in self.prompt.messages]
        if self._engine == "handlebars" and self.prompt.format != "prompty":
            texts = [render_handlebars(source, values) for source in self._sources]
            starts = [None] if self.prompt.template else roles
            marked = zip(starts, texts, strict=True)
            return [draft for role, text in marked for draft in _divide(role, text, history)]
        if self.prompt.template:
            threads = {
                name: Thread(
                    {"role": turn.role, "content": turn.text}
                    for turn in read_history(values.get(name)) or history
                )
                for name in self._threads
            }
            return render_then_split(self.prompt, {**values, **threads})
        if self._engine == "jinja":
            texts = [render_jinja(source, values) for source in self._sources]
        elif self._engine == "python":
            texts = [_format(source, values) for source in self._sources]
        else:
            texts = [self._substitute(number, values) for number in range(len(roles))]
        return list(zip(roles, texts, strict=True))

    @property
    def places_history(self) -> bool:
        if self._engine == "handlebars":
            return any("{{history}}" in source.replace(" ", "") for source in self._sources)
        return "history" in self.names or bool(self._threads)

    def _find_names(self) -> Iterator[str]:
        for source in self._sources:
            if self._engine == "jinja":
                yield from jinja_variables(source)
            elif self._engine == "handlebars":
                yield from handlebars_variables(source)
            elif self._engine == "python":
                yield from (root(field[1]) for field in _FORMAT_FIELD.finditer(source) if field[1])
        if self._engine == "any":
            yield from (root(slot.name) for slot in self._slots)

    def _needs(self, slot: Placeholder) -> bool:
        """`[TITLE]`, `$HOME` and braces in code may be meant literally, so may stay unfilled."""
        if self.prompt.format in ("skill", "command"):
            return slot.name == "ARGUMENTS"
        if self.prompt.syntax == "dollar":
            return slot.style != "bracket"
        fenced = slot.in_code and slot.style != "double_brace"
        return slot.style not in ("bracket", "dollar") and not fenced

    def _substitute(self, number: int, values: Values) -> str:
        turn = self.prompt.messages[number]
        pieces: list[str] = []
        done = turn.body_start
        for slot in self._slots:
            if slot.message != number:
                continue
            value = look_up(values, slot.name)
            if value is not ABSENT:
                pieces += turn.text[done : slot.start], as_text(value)
                done = slot.end
            elif self._needs(slot):
                raise MissingVariableError(slot.name)
        return "".join((*pieces, turn.text[done:]))


def root(name: str) -> str:
    """`user` for `user.name`."""
    return re.split(r"[.\[]", name, maxsplit=1)[0]


def look_up(values: Values, name: str) -> object:
    """The value of `user.name` or `rows[0]`, or ABSENT. It reads keys and never attributes."""
    if name in values:
        return values[name]
    found: object = values
    for step in _STEP.findall(name):
        if isinstance(found, Mapping):
            found = found.get(step, ABSENT)
        elif isinstance(found, list | tuple) and step.isdecimal() and int(step) < len(found):
            found = found[int(step)]
        else:
            return ABSENT
    return found


def _find_slots(prompt: Prompt) -> list[Placeholder]:
    """Unlike a linter, this looks inside code too: a fence is where input is often put."""
    document = Document(prompt)
    syntaxes = _EVERY_SYNTAX if prompt.syntax == "any" else (prompt.syntax,)
    # A line that opens with a placeholder can look like JSON.
    code = [b for b in document.blocks if b.fence or not _TAG.match(document.content(b))]
    found = {
        slot
        for number, turn in enumerate(prompt.messages)
        for blocks in [[block for block in code if block.message == number]]
        for syntax in syntaxes
        for slot in find_placeholders(turn, number, syntax, blocks)
        if prompt.syntax == "dollar" or not slot.name.isdigit()
    }
    return sorted(found, key=lambda slot: (slot.message, slot.start))


def _engine(syntax: Syntax, slots: list[Placeholder]) -> Syntax:
    """The engine to render with; "any" stands for plain substitution."""
    if syntax in ("jinja", "handlebars", "python"):
        return syntax
    prose = [slot for slot in slots if not slot.in_code]
    if any(s.text.startswith("{%") or (s.style == "double_brace" and "|" in s.text) for s in prose):
        return "jinja"
    if any(slot.style == "statement" for slot in prose):
        return "handlebars"
    return "any"


def _format(source: str, values: Values) -> str:
    def replace(field: re.Match[str]) -> str:
        name, conversion, spec = field.groups()
        if not name:
            return field[0][0]
        value = look_up(values, name.strip())
        if value is ABSENT:
            raise MissingVariableError(name)
        if conversion:
            value = Formatter().convert_field(value, conversion[1])
        try:
            if spec and _WIDE_PADDING.search(spec):
                raise ValueError("the width is too great")
            return format(value, spec) if spec else as_text(value)
        except (ValueError, TypeError) as error:
            raise InputError(f"{field[0]} cannot be filled in: {error}") from None

    return _FORMAT_FIELD.sub(replace, source)


def _divide(role: Role | None, text: str, history: Sequence[Turn]) -> Iterator[Draft]:
    first, *rest = text.split(MARK)
    if first.strip() or not rest:
        yield role, first.strip() if rest else first
    for name, piece in zip(rest[::2], rest[1::2], strict=True):
        if name == "history":
            yield from ((turn.role, turn.text) for turn in history)
        # Dotprompt resumes as the model after the history.
        if not (named := "assistant" if name == "history" else role_named(name)):
            raise InputError(f"the template names the unknown role `{name}`")
        if piece.strip():
            yield named, piece.strip()
