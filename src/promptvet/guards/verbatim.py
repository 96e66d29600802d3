"""Whether words are shown to be the author's own order, and not a text to send, flag or judge."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise

from promptvet.constraints import Spec
from promptvet.constraints.vocabulary import Pattern
from promptvet.document.parts import Block, Sentence
from promptvet.guards.freestanding import RULES_TITLE

# A title that says that orders follow, and neither when they hold nor that they are quoted.
_ORDERS_TITLE = Pattern(
    r"\W*(?:(?:@generic_titles|&) ){0,3}(?:tasks?|role|goals?|objective|request|style|tone|length"
    r"|format(?:ting)?|output|guardrails|notes?|important|reminder|remember|system|prompt)\W*"
)
_POINTS_ON = Pattern(
    r"\b(?:below|follows|following|here(?: is|'s| are))\b|\b(?:this|these)(?: @word){0,2}\W*$"
)
_ENDS_IN_LITERAL = re.compile(r'["`][.\s]*$')
_INLINE_COLON = re.compile(r':\s+(?![\s"`\x02\d])')
_QUOTES = Pattern(r"\b(?:say|says|said|saying|such as|e\.g|(?<!would\s)(?<!'d\s)like)\b")


def names_orders(title: str) -> bool:
    return bool(RULES_TITLE.fullmatch(title.lower()) or _ORDERS_TITLE.fullmatch(title.lower()))


def points_on(sentence: Sentence) -> bool:
    """Whether it announces something that is still to come."""
    masked = sentence.masked.rstrip("*_ ")
    pointer = _POINTS_ON.search(masked) and not _ENDS_IN_LITERAL.search(masked)
    return masked.endswith(":") or bool(pointer)


@lru_cache(maxsize=4)
def sentences_by_block(spec: Spec) -> dict[Block, list[Sentence]]:
    found: dict[Block, list[Sentence]] = {}
    for sentence in spec.document.sentences:
        found.setdefault(sentence.block, []).append(sentence)
    return found


@lru_cache(maxsize=4)
def announced_blocks(spec: Spec) -> frozenset[Block]:
    """Prose that a line announces has no visible end, so it may run to the next heading."""
    found: set[Block] = set()
    said = sentences_by_block(spec)
    for previous, block in pairwise(spec.document.blocks):
        if block.kind == "heading" or block.message != previous.message:
            continue
        announces = previous.kind != "heading" and any(
            points_on(each) and not names_orders(each.masked) for each in said.get(previous, ())
        )
        if previous in found or (
            announces and block.kind in ("paragraph", "quote") and block in said
        ):
            found.add(block)
    return frozenset(found)


def may_be_quoted(spec: Spec, sentence: Sentence, offset: int) -> bool:
    """Whether an earlier line, or a colon before `offset` in its paragraph, may introduce it."""
    if sentence.block in announced_blocks(spec) or sentence.block.kind == "quote":
        return True
    for each in sentences_by_block(spec)[sentence.block]:
        if each.start > offset:
            break
        colons = _INLINE_COLON.finditer(each.masked + " ")
        if any(each.start + c.start() < offset and _opens(each, c.start()) for c in colons):
            return True
    return False


def is_own_order(spec: Spec, message: int, offset: int) -> bool:
    """Whether the words at this place may be reworded."""
    sentences = spec.document.sentences
    at = bisect_right(sentences, (message, offset), key=lambda each: (each.message, each.start))
    sentence = sentences[at - 1] if at else None
    if not sentence or sentence.message != message or sentence.end < offset:
        return False
    if may_be_quoted(spec, sentence, offset):
        return False
    if _QUOTES.search(sentence.masked, 0, offset - sentence.start):
        return False
    block = sentence.block
    path = block.section.path if block.section else []
    # The title of the whole prompt says nothing of its parts, but may name a list right under it.
    if path and path[-1].level == 1 and (len(path) > 1 or block.kind != "item" or block.lead_in):
        path = path[:-1] if sum(s.level == 1 for s in spec.document.sections) == 1 else path
    titles = [section.title.replace("_", " ") for section in path]
    if block.lead_in:
        titles.append(sentence.lead_in.masked if sentence.lead_in else "")
    return all(map(names_orders, titles))


def _opens(sentence: Sentence, colon: int) -> bool:
    return not names_orders(sentence.masked[:colon])
