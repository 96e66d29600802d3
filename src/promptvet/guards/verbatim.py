"""Whether words are shown to be the author's own order, and not a text to send, flag or judge."""

from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise

from promptvet.constraints import Spec
from promptvet.document.parts import Block, Sentence
from promptvet.english import Matcher
from promptvet.guards.ties import points_on
from promptvet.guards.titles import label_names_orders, names_orders

# What follows it has no visible end, as a quotation, a slot or a number would.
OPEN_COLON = Matcher(": !( LITERAL | SLOT | NUM )")
_QUOTES = Matcher("say~ | such as | e.g | <!would like")
_NOT_OWN = ("input", "example", "fault", "quotation")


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
            points_on(each) and not names_orders(each) for each in said.get(previous, ())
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
        colons = (colon.first.start for colon in OPEN_COLON.finditer(each))
        if any(each.start + at < offset and not label_names_orders(each, at) for at in colons):
            return True
    return False


def sentence_at(spec: Spec, message: int, offset: int) -> Sentence | None:
    sentences = spec.document.sentences
    at = bisect_right(sentences, (message, offset), key=lambda each: (each.message, each.start))
    sentence = sentences[at - 1] if at else None
    return sentence if sentence and sentence.message == message and offset <= sentence.end else None


def is_own_order(spec: Spec, message: int, offset: int) -> bool:
    """Whether the words at this place may be reworded."""
    sentence = sentence_at(spec, message, offset)
    if not sentence or may_be_quoted(spec, sentence, offset):
        return False
    if spec.discourse.role(sentence) in _NOT_OWN:
        return False
    if _QUOTES.search(sentence.at(0, offset - sentence.start)):
        return False
    block = sentence.block
    path = block.section.path if block.section else []
    # The title of the whole prompt says nothing of its parts, but may name a list right under it.
    if path and path[-1].level == 1 and (len(path) > 1 or block.kind != "item" or block.lead_in):
        path = path[:-1] if sum(s.level == 1 for s in spec.document.sections) == 1 else path
    if block.lead_in and not (sentence.lead_in and names_orders(sentence.lead_in)):
        return False
    return all(map(names_orders, path))
