"""The sample replies that a prompt shows: examples of output, and the assistant's earlier turns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from promptvet.constraints.model import REPLY, Scope
from promptvet.constraints.noun_phrases import is_known, scope_of_phrase
from promptvet.constraints.vocabulary import Pattern
from promptvet.document import Document, cues
from promptvet.document.parts import Block, Sentence

_NAMES_OUTPUT = Pattern(
    r"\b(?:outputs?|respon[sd]\w*|repl(?:y|ies)|answers?|assistant|returns?"
    r"|you (?:would|might) \w+|reads|would be|send something like|we (?:want|love)|right|imitate"
    r"|a(?=\W*$))\b"
)
_NOT_A_MODEL = Pattern(
    r"\b(?:bad|wrong|incorrect|invalid|poor|weak|avoid|not|don't|never|before|counter\w*|negative"
    r"|violat\w+"
    r"|inputs?|requests?|users?|customers?|clients?|incoming|questions?|quer(?:y|ies)|prompts?"
    r"|usage|interactions?|q(?=\W*$))\b|❌"
)
_INLINE = re.compile(r"\W{0,4}(?P<label>[A-Za-z][\w .'#()-]{0,48}?)\**:\**[ \t]*(?=\S)")
_OFFERS = Pattern(
    r"\b(?:examples?|samples?|good|ideal|model|e\.g|for instance|like this|like so|format|expected"
    r"|(?:look|read)s? like|we like|we (?:want|love)|right (?:style|voice|tone)|gets it right"
    r"|imitate|(?:correct|complete) (?:output|reply|response|answer)|might say|(?:reply|answer"
    r"|response) would be|well-written"
    r"|typical|strong|send something like)\b"
)
_QUOTES = Pattern(
    r"\W*(?P<label>[a-z][a-z .,'\"\x01-]{2,200}?)[:,]? "
    r"(?P<quote>\"\x01{4,}\"|\{.*\}|(?<=this:\s)[^\"`]+?)\.?"
)
_OCCASION = re.compile(r" (?:to|for|about) .*")
_THEN_ANSWERS = re.compile(r"\s(?:A|Answer|Assistant|Output|Response|Reply): +")
_NARRATES = re.compile(r"(?i)\b(?:suppose|imagine|would be)\b[^\"“]*[\"“]")
_PART = Pattern(
    r"\b(?:example|sample|good|model|ideal|correct|typical|strong|well-written|write the|(?:sort"
    r"|kind) of) "
    r"(?P<part>(?:@word )?@word(?= reads| would be| looks)|@parts"
    r"|(?:@word )?(?:@genres|@reply_nouns)|(?!@stop)@word$)"
)


@dataclass(frozen=True, slots=True)
class Sample:
    message: int
    start: int
    end: int
    scope: Scope = REPLY
    # Its label says that it is output. A bare "Example" may show anything.
    labelled: bool = True
    block: Block | None = None


def find_samples(document: Document) -> Iterator[Sample]:
    turns = document.prompt.messages
    for number, turn in enumerate(turns[:-1]):
        if turn.role == "assistant" and turn.text.strip():
            yield Sample(number, 0, len(turn.text))
    blocks = [
        b for b in document.blocks if b.kind != "tag" and turns[b.message].role != "assistant"
    ]
    at = 0
    while at < len(blocks):
        sample, taken = _sample_at(document, blocks, at)
        if sample:
            yield sample
        at += taken
    yield from filter(None, (_quoted(document, sentence) for sentence in document.sentences))


def _quoted(document: Document, sentence: Sentence) -> Sample | None:
    """A sample that a sentence quotes whole: `A good reply looks like this: "Hello"`."""
    match = (
        _QUOTES.fullmatch(sentence.masked)
        if '"' in sentence.masked or "this:" in sentence.masked
        else None
    )
    if not match or not _OFFERS.search(match["label"]) or "format" in match["label"]:
        return None
    start, end = (sentence.start + at for at in match.span("quote"))
    # What leads up to the label may speak of the input.
    label = _OCCASION.sub("", match["label"].rpartition(", ")[2])
    return _labelled(document, label, sentence.block, start, end)


def _sample_at(document: Document, blocks: list[Block], at: int) -> tuple[Sample | None, int]:
    """The sample that starts at a block, and how many blocks it takes."""
    block = blocks[at]
    is_prose = block.kind in ("paragraph", "item")
    if is_prose and block.use == "example" and (inline := _inline(document, block)):
        return inline, 1
    content = document.content(block)
    is_label = block.kind == "heading" or content.rstrip("* ").endswith(":") or _is_turn(content)
    if not (block.use == "example" or block.kind == "code") or (is_label and block.kind != "code"):
        return None, 1
    last = at
    while (
        block.kind != "code"
        and last + 1 < len(blocks)
        and _continues(document, block, blocks[last + 1])
    ):
        last += 1
    label = (
        document.content(block.lead_in)[-120:]
        if block.lead_in
        else block.section.title
        if block.section
        else ""
    )
    if block.use != "example" and not _OFFERS.search(label.lower()):
        return None, 1
    start = block.start if block.kind in ("item", "heading") else block.content_start
    return _labelled(document, label, block, start, blocks[last].content_end), last - at + 1


def _continues(document: Document, first: Block, block: Block) -> bool:
    return (
        block.use == "example"
        and block.section is first.section
        and block.kind not in ("heading", "code")
        and not (block.kind == "paragraph" and _is_turn(document.content(block)))
    )


def _is_turn(text: str) -> bool:
    return cues.label_kind(text) not in (None, "material", "rules")


def _inline(document: Document, block: Block) -> Sample | None:
    """A sample on its label's line: `Output: mixed`."""
    content = document.content(block)
    match = _INLINE.match(content)
    if not match:
        return None
    label = match["label"].lower()
    if not _is_turn(content) and not (_OFFERS.search(label) and "format" not in label):
        return None
    if answer := _THEN_ANSWERS.search(content, match.end()):
        label, match = "answer", answer
    return _labelled(document, label, block, block.content_start + match.end(), block.content_end)


def _labelled(document: Document, label: str, block: Block, start: int, end: int) -> Sample | None:
    label = label.lower().replace("_", " ").rpartition(". ")[2]
    titles = (
        " ".join(section.title.lower() for section in block.section.path[:2])
        if block.section
        else ""
    )
    if _NOT_A_MODEL.search(label) or _COUNTER_EXAMPLE.search(titles):
        return None
    text = document.text(block.message, start, end)
    if _NARRATES.search(text[:400]):
        return None
    start, end = start + len(text) - len(text.lstrip()), start + len(text.rstrip())
    if re.fullmatch(r'["“`][^"“”`]*["”`]\.?', text.strip()):
        start, end = start + 1, end - 1 - text.rstrip().endswith(".")
    part = _PART.search(label)
    scope = (scope_of_phrase(part["part"]) if part else None) or REPLY
    is_a_text = part is not None and is_known(part["part"].split()[-1])
    named = is_a_text or bool(_NAMES_OUTPUT.search(label))
    return Sample(block.message, start, end, scope, named, block) if start < end else None


_COUNTER_EXAMPLE = Pattern(r"\b(?:bad|wrong|incorrect|invalid|avoid|anti|negative|mistakes?)\b|❌")
