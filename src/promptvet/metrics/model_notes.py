"""Dated rules of thumb about Claude, GPT, Gemini and any model, each tied to a passage."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from promptvet.constraints import Spec
from promptvet.constraints.model import Constraint
from promptvet.english import Matcher
from promptvet.metrics.load import REASONING, counted_constraints
from promptvet.metrics.mentions import Mention, first_mention, mention_of

Target = Literal["claude", "gpt", "gemini", "any"]

HEAVY_STRUCTURE = 4
LONG_MATERIAL_CHARACTERS = 4000
# A limit with this many sentences after it is no longer fresh.
LATER_SENTENCES = 3

_EMPHATIC = Matcher("must | never | always | critical | important | do not | mandatory")
_CHAT_MARKUP = ("<|im_start|>", "<|start_header_id|>", "<|system|>", "[INST]", "<start_of_turn>")


class ModelNote(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A row of `data/model-notes.toml`."""

    model: Target
    when: str
    text: str
    advice: str
    recorded: str


def model_notes(spec: Spec, model: Target) -> list[tuple[ModelNote, Mention]]:
    """The notes that apply, most useful first, each with the first passage that calls for it."""
    notes = (note for note in all_notes() if note.model == model)
    return [(note, mention) for note in notes if (mention := _TRIGGERS[note.when](spec))]


@cache
def all_notes() -> list[ModelNote]:
    content = (Path(__file__).parent / "data" / "model-notes.toml").read_bytes()
    return msgspec.toml.decode(content, type=dict[str, list[ModelNote]])["note"]


def _first(constraints: Iterable[Constraint]) -> Mention | None:
    return next((Mention(c.span.message, c.span.start, c.span.end) for c in constraints), None)


def _of_family(spec: Spec, family: str) -> list[Constraint]:
    return [each for each in counted_constraints(spec) if each.family == family]


def _shouting(spec: Spec) -> Mention | None:
    for sentence in spec.document.sentences:
        for match in _EMPHATIC.finditer(sentence):
            if match.text.isupper() and sentence.block.kind != "heading":
                return mention_of(match, sentence)
    return None


def _no_length(spec: Spec) -> Mention | None:
    """The task, where the prompt shapes the reply in other ways but says nothing of its form."""
    constraints = counted_constraints(spec)
    if not constraints or any(each.family == "structural" for each in constraints):
        return None
    sentence = constraints[0].sentence
    return Mention(sentence.message, sentence.start, sentence.end)


def _exact_count(spec: Spec) -> Mention | None:
    def exact(constraint: Constraint) -> bool:
        params = constraint.params
        bound = params.get("min")
        several = isinstance(bound, int) and bound > 1
        return several and bound == params.get("max") and not params.get("approximate")

    return _first(filter(exact, spec.constraints))


def _early_limit(spec: Spec) -> Mention | None:
    limits = [each for each in spec.constraints if each.kind == "length" and each.scope.whole]
    fresh_from = len(spec.document.sentences) - LATER_SENTENCES
    return _first(limits) if all(each.sentence.index < fresh_from for each in limits) else None


def _material_last(spec: Spec) -> Mention | None:
    sentences = spec.document.sentences
    if not sentences:
        return None
    last = sentences[-1]
    after = len(spec.prompt.messages[last.message].text) - last.end
    return Mention(last.message, last.start, last.end) if after > LONG_MATERIAL_CHARACTERS else None


def _layout_without_example(spec: Spec) -> Mention | None:
    if any(block.use == "example" or block.kind == "code" for block in spec.document.blocks):
        return None
    return _first(each for each in _of_family(spec, "structural") if each.kind != "length")


def _chat_markup(spec: Spec) -> Mention | None:
    for block in spec.document.blocks:
        text = spec.prompt.messages[block.message].text
        found = [(text.find(mark, block.start, block.end), len(mark)) for mark in _CHAT_MARKUP]
        if block.kind != "code" and (first := min((f for f in found if f[0] >= 0), default=None)):
            return Mention(block.message, first[0], sum(first))
    return None


_TRIGGERS: dict[str, Callable[[Spec], Mention | None]] = {
    "ban": lambda spec: _first(c for c in _of_family(spec, "lexical") if c.polarity == "forbid"),
    "chat_markup": _chat_markup,
    "early_limit": _early_limit,
    "exact_count": _exact_count,
    "heavy_structure": lambda spec: _first(_of_family(spec, "structural")[HEAVY_STRUCTURE - 1 :]),
    "layout_without_example": _layout_without_example,
    "material_last": _material_last,
    "no_length": _no_length,
    "reasoning": lambda spec: first_mention(REASONING, spec.document.sentences),
    "shouting": _shouting,
    "style": lambda spec: _first(_of_family(spec, "stylistic")),
    "topic": lambda spec: _first(_of_family(spec, "semantic")),
}
