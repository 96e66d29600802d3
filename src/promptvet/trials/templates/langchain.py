"""LangChain's saved prompts, filled in as `langchain-core` does it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import count, groupby
from typing import Any

from promptvet.document.prompt import Entry, Prompt, Syntax
from promptvet.errors import InputError
from promptvet.models.protocol import Turn
from promptvet.readers.declarations import mapping, mappings
from promptvet.readers.langchain import SYNTAXES
from promptvet.trials.cases import INPUT, Case
from promptvet.trials.history import read_turns
from promptvet.trials.templates.base import Draft, SendAs, Template, affixed, with_roles
from promptvet.trials.templates.chevron import Mustache
from promptvet.trials.templates.drafts import drafts_of, filled, item_of, texts_of
from promptvet.trials.templates.history_slots import Places, saved_message
from promptvet.trials.templates.jinja import (
    MissingVariableError,
    Sandbox,
    Undefined,
    Values,
    jinja_variables,
    render_jinja,
)
from promptvet.trials.templates.jinja_limits import check_size, metered
from promptvet.trials.templates.slots import Pieces, format_pieces, joined, slots_in
from promptvet.trials.values import as_text

_VARIABLE = re.compile(r"\{(?!\d++[!:}])[^\s.\[\]!:{}][^.\[\]!:{}]*+(?<!\s)[!:}]")


class LangChainTemplate(Template):
    loose_names = False

    def __init__(self, prompt: Prompt) -> None:
        # A turn, or a place for earlier turns.
        self._parts: list[Draft | Entry] = [*_parts(prompt)]
        texts = texts_of(part for part in self._parts if not isinstance(part, Entry))
        self._places = Places(prompt.layout)
        names = {name for text in texts for name in _variables(text, prompt.syntax)}
        needed = {name for text in texts for name in _variables(text, prompt.syntax, True)}
        super().__init__(prompt, names | self._places.names, needed - prompt.defaults.keys())

    @property
    def places_history(self) -> bool:
        return bool(self._places.names) or super().places_history

    def fill(self, values: Values, history: Sequence[Turn] = ()) -> Sequence[Draft]:
        drafts: list[Draft] = []
        for literal, run in groupby(
            self._parts, lambda part: getattr(part, "kind", "") == "literal"
        ):
            if literal:
                # Read together, since a tool's answer is paired with the call before it.
                drafts += read_turns(saved_message(e.written) for e in run if isinstance(e, Entry))
                continue
            for part in run:
                if isinstance(part, Entry):
                    drafts += self._places.turns(part, values, history)
                else:
                    drafts.append(filled(part, lambda t: _render(t, self.prompt.syntax, values)))
        return drafts

    def message(self, values: Values) -> str | None:
        return None

    def turns(self, case: Case, send_as: SendAs | None = None) -> list[Turn]:
        """A text is one message from the user, spaces and all, unless `send_as` says otherwise."""
        values = self.bind(case.values)
        drafts = self.fill(values, case.history)
        self.check(case)
        history = () if self.places_history else case.history
        if send_as:
            return affixed(with_roles(drafts, super().message(values), history, send_as), case)
        if not self.names and as_text(values.get(INPUT)):
            raise InputError(
                f"the prompt has no placeholder for `{INPUT}`; to send it as a system prompt "
                "before that message, use --as system"
            )
        whole = [
            each if isinstance(each, Turn) else Turn(each[0] or "user", each[1]) for each in drafts
        ]
        return with_roles(affixed(whole, case), None, history, None)

    def needed(self, send_as: SendAs | None = None) -> list[str]:
        return super().needed(send_as) if send_as else sorted(self.required)


def _parts(prompt: Prompt) -> Iterator[Draft | Entry]:
    if unread := next((entry.written for entry in prompt.layout if entry.kind == "file"), None):
        raise InputError(f"`{unread['key']}` names another file, so give the prompt as a file")
    if not prompt.layout:
        yield from drafts_of(prompt)
    elif any(turn.role for turn in prompt.messages):
        for entry in prompt.layout:
            yield from read_turns([item_of(entry, prompt)]) if entry.kind == "turn" else [entry]
    else:
        yield None, _one_text(prompt)


def _one_text(prompt: Prompt) -> str:
    """The examples are filled in first, and the whole is then a template once more."""
    texts, separator = [], ""
    for entry in prompt.layout:
        if entry.message is not None:
            texts.append(prompt.messages[entry.message].text)
        else:
            separator = str(entry.written.get("example_separator", "\n\n"))
            with metered():
                texts += _examples(entry.written, len(separator))
    return separator.join(filter(None, texts))


def _examples(written: Mapping[str, Any], gap: int) -> Iterator[str]:
    examples, inner = written.get("examples"), mapping(written.get("example_prompt"))
    if not isinstance(examples, list) or len(mappings(examples)) != len(examples):
        raise InputError("`examples` must be a list of mappings, or a file of one")
    syntax = SYNTAXES.get(str(inner.get("template_format", "f-string")))
    if not syntax or not isinstance(inner.get("template"), str):
        raise InputError("`example_prompt` needs a `template` in a known `template_format`")
    size = 0
    for number, example in enumerate(examples, 1):
        try:
            text = _render(
                inner["template"], syntax, example | mapping(inner.get("partial_variables"))
            )
        except MissingVariableError as error:
            raise InputError(f"example {number}: {error.cause}") from None
        size += len(text) + gap
        check_size(size)
        yield text


_mustache = lru_cache(maxsize=256)(Mustache)


@cache
def _jinja() -> Sandbox:
    return Sandbox(undefined=Undefined)


def _variables(text: str, syntax: Syntax, needed: bool = False) -> frozenset[str]:
    if syntax == "jinja":
        return jinja_variables(text, _jinja())
    if syntax == "handlebars":
        tags = _mustache(text)
        return frozenset(tags.variables if needed else tags.variables | tags.inner_names)
    return frozenset(slot.name for slot in slots_in(_format_pieces(text)))


def _render(text: str, syntax: Syntax, values: Values) -> str:
    if syntax == "jinja":
        return render_jinja(text, values, environment=_jinja())
    if syntax == "handlebars":
        return _mustache(text).render(values, ())
    return joined(_format_pieces(text), values)


def _format_pieces(text: str) -> Pieces:
    pieces = format_pieces(text, count())
    for slot in slots_in(pieces):
        if not _VARIABLE.match(slot.written):
            raise InputError(f"LangChain takes only a name in braces, not {slot.written[:60]}")
    return pieces
