"""The parsed prompt that every later step reads."""

from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from itertools import pairwise

from promptvet.document import cues
from promptvet.document.blocks import scan_blocks
from promptvet.document.parts import Block, Placeholder, Section, Sentence
from promptvet.document.prompt import Prompt
from promptvet.document.spans import Locator, Span
from promptvet.document.templating import Branches, find_placeholders
from promptvet.english.language import is_foreign
from promptvet.english.masking import FILL, mask
from promptvet.english.sentences import split_sentences

_PROSE = ("heading", "paragraph", "item", "quote")


class Document:
    """A prompt's blocks, sections, sentences and placeholders, each in the order of the text."""

    def __init__(self, prompt: Prompt) -> None:
        self.prompt = prompt
        scanned = [scan_blocks(message, number) for number, message in enumerate(prompt.messages)]
        self._blocks_by_turn = [blocks for blocks, _ in scanned]
        self.blocks: list[Block] = [block for blocks, _ in scanned for block in blocks]
        self.sections: list[Section] = [part for _, sections in scanned for part in sections]
        self._locators = [Locator(message) for message in prompt.messages]

    def text(self, message: int, start: int, end: int) -> str:
        return self.prompt.messages[message].text[start:end]

    def content(self, block: Block) -> str:
        """A block's text without its list marker, hashes or fence lines."""
        return self.text(block.message, block.content_start, block.content_end)

    def span(self, message: int, start: int, end: int) -> Span:
        return Span(message, start, end, *self._locators[message].locate(start))

    def followers(self, block: Block) -> list[Block]:
        """The blocks that `block` introduces."""
        return self._followers.get(block, [])

    @property
    def sentences(self) -> list[Sentence]:
        """The English instructions, headings included. Examples, code and input are left out."""
        return self._prose[0]

    @property
    def foreign(self) -> list[Block]:
        """The instructions that are not in English, and so are not analysed."""
        return self._prose[1]

    @cached_property
    def placeholders(self) -> list[Placeholder]:
        """The placeholders of the prompt's own template syntax, in examples and input too."""
        return [
            placeholder
            for number, message in enumerate(self.prompt.messages)
            for placeholder in find_placeholders(
                message, number, self.prompt.syntax, self._blocks_by_turn[number]
            )
        ]

    @cached_property
    def _followers(self) -> dict[Block, list[Block]]:
        followers = defaultdict(list)
        for block in self.blocks:
            if block.lead_in:
                followers[block.lead_in].append(block)
        return followers

    @cached_property
    def _prose(self) -> tuple[list[Sentence], list[Block]]:
        sentences: list[Sentence] = []
        foreign: list[Block] = []
        last_of: dict[Block | None, Sentence] = {}
        turns = [message.text for message in self.prompt.messages]
        branches = [Branches(turn) for turn in turns]
        for block in self.blocks:
            if block.kind not in _PROSE or block.use != "instruction":
                continue
            offset = block.content_start
            text = turns[block.message][offset : block.content_end]
            masked = mask(text)
            if is_foreign(masked):
                foreign.append(block)
                continue
            forks, lead_in = branches[block.message], last_of.get(block.lead_in)
            for start, end in _sentence_ranges(text, masked, offset, forks.boundaries):
                piece = masked[start:end].replace("\n", " ")
                if ":" in piece[:-1] and (pasted := _material_start(text[start:end], piece)):
                    end, piece = start + pasted, piece[:pasted]
                last_of[block] = sentence = Sentence(
                    len(sentences),
                    block.message,
                    offset + start,
                    offset + end,
                    text[start:end],
                    piece,
                    block,
                    lead_in,
                    forks.at(offset + start) if forks.boundaries else (),
                )
                sentences.append(sentence)
        return sentences, foreign


def _sentence_ranges(
    text: str, masked: str, offset: int, boundaries: list[int]
) -> list[tuple[int, int]]:
    """Sentences, none of which runs across the boundary of a template's branch."""
    if not boundaries:
        return split_sentences(text, masked)
    first, last = bisect_left(boundaries, offset), bisect_left(boundaries, offset + len(text))
    cuts = [0, *(boundary - offset for boundary in boundaries[first:last]), len(text)]
    ranges = []
    for left, right in pairwise(cuts):
        for start, end in split_sentences(text[left:right], masked[left:right]):
            if text.startswith(("{%", "{{"), left + start):
                piece = masked[left + start : left + end]
                start += len(piece) - len(piece.lstrip())
            ranges.append((left + start, left + end))
    return ranges


def _material_start(text: str, masked: str) -> int | None:
    """Where a sentence ends that goes on into pasted text: "Summarise this article: ..."."""
    start = cues.material_start(text)
    return start if start and FILL not in masked[start : start + 4] else None
