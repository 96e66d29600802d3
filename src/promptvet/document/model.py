"""The parsed prompt that every later step reads."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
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
        branches = [Branches(message.text) for message in self.prompt.messages]
        for block in self.blocks:
            if block.kind not in _PROSE or block.use != "instruction":
                continue
            text, offset = self.content(block), block.content_start
            masked = mask(text)
            if is_foreign(masked):
                foreign.append(block)
                continue
            forks = branches[block.message]
            for start, end in _sentence_ranges(text, masked, offset, forks.boundaries):
                piece = masked[start:end].replace("\n", " ")
                last_of[block] = Sentence(
                    index=len(sentences),
                    message=block.message,
                    start=offset + start,
                    end=offset + end,
                    text=text[start:end],
                    masked=piece,
                    block=block,
                    lead_in=last_of.get(block.lead_in),
                    branches=forks.at(offset + start),
                )
                sentences.append(last_of[block])
        return sentences, foreign


def _sentence_ranges(
    text: str, masked: str, offset: int, boundaries: list[int]
) -> Iterator[tuple[int, int]]:
    """Sentences, none of which runs across the boundary of a template's branch."""
    first, last = bisect_left(boundaries, offset), bisect_left(boundaries, offset + len(text))
    cuts = [0, *(boundary - offset for boundary in boundaries[first:last]), len(text)]
    for left, right in pairwise(cuts):
        for start, end in split_sentences(text[left:right], masked[left:right]):
            if boundaries and text.startswith(("{%", "{{"), left + start):
                piece = masked[left + start : left + end]
                start += len(piece) - len(piece.lstrip())
            yield left + start, _before_material(masked, left + start, left + end)


def _before_material(masked: str, start: int, end: int) -> int:
    """Where a sentence ends that goes on into pasted text: "Summarise this article: ..."."""
    if ":" in masked[start:end] and (pointer := cues.POINTS_AT_MATERIAL.search(masked, start, end)):
        pasted = cues.use_after(masked[start : pointer.end()]) == "material"
        if pasted and FILL not in masked[pointer.end() : pointer.end() + 4]:
            return pointer.end()
    return end
