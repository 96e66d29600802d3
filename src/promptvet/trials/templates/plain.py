"""A prompt's turns with a case's values in its placeholders. No value is read as a template."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from promptvet.document.prompt import Prompt
from promptvet.models.protocol import Turn
from promptvet.trials.cases import INPUT
from promptvet.trials.templates.base import Draft, Template
from promptvet.trials.templates.drafts import drafts_of, filled, texts_of
from promptvet.trials.templates.handlebars import handlebars_variables, render_handlebars
from promptvet.trials.templates.history_slots import Places
from promptvet.trials.templates.jinja import Values, jinja_variables, render_jinja
from promptvet.trials.templates.lookup import root
from promptvet.trials.templates.placeholders import engine_of, find_marks, guessed_pieces
from promptvet.trials.templates.slots import (
    Pieces,
    Slot,
    format_pieces,
    joined,
    percent_pieces,
    refuse_bare_slots,
    slots_in,
)


class PlainTemplate(Template):
    """A prompt of no particular owner: text, Markdown, a chat, or a string in a program."""

    def __init__(self, prompt: Prompt) -> None:
        self._drafts = drafts_of(prompt)
        self._places = Places(prompt.layout)
        texts = texts_of(self._drafts)
        self._engine = prompt.syntax
        self._pieces = [] if self._engine in ("jinja", "handlebars") else self._cut(prompt, texts)
        if self._engine in ("jinja", "handlebars"):
            variables = jinja_variables if self._engine == "jinja" else handlebars_variables
            names = required = {name for text in texts for name in variables(text)}
        else:
            slots = [slot for pieces in self._pieces for slot in slots_in(pieces)]
            names = {root(slot.name) for slot in slots}
            required = {
                root(slot.name)
                for slot in slots
                if slot.required and slot.name not in prompt.defaults
            }
        super().__init__(prompt, names | self._places.names, required - {*prompt.defaults})

    @property
    def places_history(self) -> bool:
        return bool(self._places.names) or super().places_history

    def fill(self, values: Values, history: Sequence[Turn] = ()) -> Sequence[Draft]:
        pieces = iter(self._pieces)

        def fill_text(text: str) -> str:
            if self._engine == "jinja":
                return render_jinja(text, values)
            if self._engine == "handlebars":
                return render_handlebars(text, values)
            return joined(next(pieces), values)

        drafts = [filled(draft, fill_text) for draft in self._drafts]
        shift = 0
        for at, entry in enumerate(self.prompt.layout):
            if entry.kind == "placeholder":
                turns = self._places.turns(entry, values, history)
                drafts[at + shift : at + shift] = turns
                shift += len(turns) - 1
        return drafts

    def _cut(self, prompt: Prompt, texts: list[str]) -> list[Pieces]:
        """Each text's pieces; none if the texts turn out to be written for an engine."""
        positions = count()
        known: list[Pieces | None] = []
        for number, text in enumerate(texts):
            if prompt.syntax == "python" or (prompt.syntax == "any" and number in prompt.formatted):
                known.append(format_pieces(text, positions))
            elif prompt.syntax == "any" and prompt.format == "python":
                refuse_bare_slots(text)
                known.append(percent_pieces(text, positions))
            else:
                known.append(None)
        marks = [
            [] if sure else find_marks(text, prompt.syntax)
            for text, sure in zip(texts, known, strict=True)
        ]
        engine = engine_of([mark for each in marks for mark in each])
        if engine != "any" and not any(known):
            self._engine = engine
            return []
        return _with_input(
            [
                sure or guessed_pieces(text, found, prompt.syntax)
                for text, sure, found in zip(texts, known, marks, strict=True)
            ]
        )


def _with_input(texts: list[Pieces]) -> list[Pieces]:
    """A prompt's only slot without a name takes the case's `input`, as `$ARGUMENTS` does."""
    names = {slot.name for pieces in texts for slot in slots_in(pieces)}
    lone = INPUT not in names and {name for name in names if name.isdecimal()} == {"0"}
    taking = ("ARGUMENTS", "0") if lone else ("ARGUMENTS",)
    return [
        [
            replace(piece, name=INPUT)
            if isinstance(piece, Slot) and piece.name in taking
            else piece
            for piece in pieces
        ]
        for pieces in texts
    ]
