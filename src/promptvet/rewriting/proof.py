"""What an edited prompt has lost, found by reading it again."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct

from promptvet.constraints import Spec
from promptvet.constraints.model import Constraint
from promptvet.document.edits import Edit
from promptvet.document.lexical import WORD
from promptvet.document.parts import Block, Sentence
from promptvet.english import Reading
from promptvet.rewriting.drift import gist
from promptvet.rewriting.pasted import CODE_LINE
from promptvet.rewriting.wording import direct

LossKind = Literal[
    "turn", "front matter", "placeholder", "quoted string", "code block", "example", "material",
    "constraint",
]  # fmt: skip

_LITERALS = ("QUOTE", "CODE")


class Loss(Struct, frozen=True):
    """Something that the original has and the edited prompt lacks."""

    kind: LossKind
    quote: str

    def __str__(self) -> str:
        quote = " ".join(self.quote[:200].split())
        return f"the {self.kind} {quote if len(quote) <= 60 else quote[:59] + '…'!r}"


class _Piece(NamedTuple):
    kind: LossKind
    message: int
    start: int
    end: int


def losses(
    before: Spec,
    after: Spec,
    *,
    intended: Sequence[Edit] = (),
    mends_template: bool = False,
) -> list[Loss]:
    """All that `before` has and `after` lacks. It is only as good as the reading of both.

    A certain constraint must keep its meaning, and any other its sentence and all that governs it.
    One that an `intended` edit of `before` touches may change; so may a placeholder, a fence or
    front matter, if the edit `mends_template`.
    """
    old, new = before.prompt.messages, after.prompt.messages
    if [turn.role for turn in old] != [turn.role for turn in new]:
        return [Loss("turn", before.prompt.text)]
    lost = [*_lost_text(before, after, intended if mends_template else ())]
    lost += _lost_constraints(before, after, intended)
    return list(dict.fromkeys(lost))


def _touched(edits: Iterable[Edit], message: int, start: int, end: int) -> bool:
    return any(e.message == message and e.start <= end and start <= e.end for e in edits)


def _lost_text(before: Spec, after: Spec, intended: Sequence[Edit]) -> Iterator[Loss]:
    """What must stay letter for letter, and in its own turn."""
    kept = {(p.kind, p.message, after.document.text(*p[1:])) for p in _pieces(after)}
    for piece in _pieces(before):
        text = before.document.text(*piece[1:])
        if (piece.kind, piece.message, text) in kept or _touched(intended, *piece[1:]):
            continue
        turn = after.prompt.messages[piece.message].text
        if not (turn.startswith(text) if piece.kind == "front matter" else text in turn):
            yield Loss(piece.kind, text)


def _pieces(spec: Spec) -> Iterator[_Piece]:
    document = spec.document
    for number, turn in enumerate(spec.prompt.messages):
        if turn.body_start:
            yield _Piece("front matter", number, 0, turn.body_start)
    for slot in document.placeholders:
        yield _Piece("placeholder", slot.message, slot.start, slot.end)
    for block in document.blocks:
        if kind := _kind_of(block):
            yield _Piece(kind, block.message, block.start, block.end)
            continue
        if block.kind == "paragraph":
            for line in CODE_LINE.finditer(document.content(block)):
                yield _Piece(
                    "code block", block.message, *(block.content_start + at for at in line.span())
                )
        for start, end in _literals(document.content(block)):
            at = block.content_start
            yield _Piece("quoted string", block.message, at + start, at + end)


@lru_cache(maxsize=4096)
def _literals(text: str) -> list[tuple[int, int]]:
    """Most blocks are the same before and after an edit, so each is read once."""
    reading = Reading(text)
    tokens = [] if reading.terms.isdisjoint(_LITERALS) else reading.tokens
    return [(token.start, token.end) for token in tokens if token.tag in _LITERALS]


def _kind_of(block: Block) -> LossKind | None:
    if block.kind == "code":
        return "code block"
    return None if block.use == "instruction" else block.use


def _lost_constraints(before: Spec, after: Spec, intended: Sequence[Edit]) -> Iterator[Loss]:
    meanings = set(map(_meaning, after.typed))
    said = {_in_context(after, sentence) for sentence in after.document.sentences}
    for constraint in before.constraints:
        span, sentence = constraint.span, constraint.sentence
        touched = _touched(intended, span.message, sentence.start, sentence.end)
        if not constraint.requirement.checkable:
            kept = touched or _in_context(before, sentence) in said
        elif _meaning(constraint) in meanings:
            kept = constraint.certain or touched or _in_context(before, sentence) in said
        elif _touched(intended, span.message, span.start, span.end):
            kept = any(_succeeds(other, constraint) for other in after.typed)
        else:
            kept = not constraint.certain and _in_context(before, sentence) in said
        if not kept:
            yield Loss("constraint", constraint.quote)


def _succeeds(new: Constraint, old: Constraint) -> bool:
    """As "Markdown H2 headers" does "with headers"."""
    return new.polarity == old.polarity and old.quote.split()[-1] in new.quote


def _meaning(constraint: Constraint) -> tuple[object, ...]:
    condition = _words(str(constraint.condition or ""))
    return constraint.kind, constraint.polarity, constraint.describe(), condition


@lru_cache(maxsize=4096)
def _words(text: str) -> str:
    return " ".join(WORD.findall(gist(direct(text.replace("**", ""))).lower()))


def _in_context(spec: Spec, sentence: Sentence) -> tuple[str, ...]:
    governors = spec.discourse.context(sentence).narrowing
    return _words(sentence.text), *(_words(governor.text) for governor in governors)
