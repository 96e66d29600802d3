"""What a model is shown of a prompt, and where in the prompt its quotes stand."""

import re
from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.document.edits import Edit, apply_edits
from promptvet.document.parts import Block
from promptvet.document.spans import Span
from promptvet.rules.catalogue import rules_named
from promptvet.rules.engine import run_rules
from promptvet.rules.evidence import cite
from promptvet.rules.finding import Evidence

WITHHELD = "[passage withheld]"

# Less than this can be found in any prompt, and so is no evidence.
_FEWEST_CHARACTERS = 6
_LONGEST_QUOTE = 2000
_MARKS = "\"'“”‘’"
_NO_WORD_BEFORE, _NO_WORD_AFTER = r"(?:(?<![a-z])|(?![a-z]))", r"(?:(?![a-z])|(?<![a-z]))"


def shown_text(spec: Spec) -> str:
    """The turns without front matter, and without the text that addresses a reviewer."""
    spans = (whole_sentences(spec, f.span) for f in run_rules(spec, rules_named("injection")))
    edits = (
        Edit(span.message, span.start, span.end, WITHHELD)
        for span in spans
        if span.start >= spec.prompt.messages[span.message].body_start
    )
    turns = apply_edits(spec.prompt, edits).messages
    if len(turns) == 1:
        return turns[0].body.strip()
    return "\n\n".join(f"{turn.role or 'user'}:\n{turn.body.strip()}" for turn in turns)


def instructions(spec: Spec) -> list[Block]:
    """The blocks that a quote may come from: no example, code or pasted material."""
    return [b for b in spec.document.blocks if b.use == "instruction" and b.kind != "code"]


def locate(spec: Spec, quote: str) -> Evidence | None:
    """The prompt's own text for a quote, which may differ in case, spacing and quotation marks."""
    quote = quote.strip().replace("<\\", "<")
    blocks = instructions(spec)

    def is_instruction(message: int, at: int) -> bool:
        return any(b.message == message and b.start <= at < b.end for b in blocks)

    for pattern in _patterns(quote):
        for number, turn in enumerate(spec.prompt.messages):
            for match in pattern.finditer(turn.text, turn.body_start):
                if is_instruction(number, match.start()) and is_instruction(
                    number, match.end() - 1
                ):
                    return cite(spec, number, *match.span())
    return None


def whole_sentences(spec: Spec, span: Span) -> Span:
    """The span, widened to the sentences that it touches."""
    touched = [
        each
        for each in spec.document.sentences
        if each.message == span.message and each.start < span.end and span.start < each.end
    ]
    start = min([span.start, *(each.start for each in touched)])
    return spec.document.span(span.message, start, max([span.end, *(s.end for s in touched)]))


def _patterns(quote: str) -> Iterator[re.Pattern[str]]:
    """The most exact first. Models add a full stop, or quotation marks, to part of a sentence."""
    for text in dict.fromkeys((quote, quote.rstrip("."), quote.strip(_MARKS + ". "))):
        if _FEWEST_CHARACTERS <= len(text) <= _LONGEST_QUOTE:
            loose = r"\s+".join(map(re.escape, text.split()))
            loose = loose.translate(dict.fromkeys(map(ord, _MARKS), f"[{_MARKS}]"))
            for body in (re.escape(text), f"(?i:{loose})"):
                yield re.compile(f"(?i:{_NO_WORD_BEFORE}){body}(?i:{_NO_WORD_AFTER})")
