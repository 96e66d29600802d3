"""Where new text goes in a prompt, and in which dress."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from promptvet.auditing.subject import Subject
from promptvet.document.edits import Edit
from promptvet.document.handover import input_start
from promptvet.document.masking import SLOT, mask
from promptvet.document.parts import Block

_INPUT_TITLE = re.compile(r"\W*(?:user )?(?:input|question|query|answer|response|output)\W*$")
_FIRST_REQUEST = re.compile(r"\W*(?:my first|begin now|now begin|let's begin)\b")
_OUTPUT_TITLES = ("output format", "output", "output instructions", "response format", "format")
# A line that holds a placeholder and at most this many words only hands over the input.
_LABEL_WORDS = 6


def as_opening(subject: Subject, text: str) -> tuple[Edit, str]:
    """An edit that puts a paragraph after the role, or else first; and where that is, in words."""
    if persona := subject.persona:
        block = persona.sentence.block
        if block.kind == "paragraph" and not subject.document.followers(block):
            nearby = [each for each in subject.prose if each.block is block]
            # A role that is followed by much else is better added to in place.
            end = (nearby[-1] if len(nearby) <= 2 else persona.sentence).end
            joint = " " if subject.document.text(block.message, end - 1, end) in ".!" else "\n\n"
            return Edit(block.message, end, end, joint + text), "after the role"
    blocks = _blocks(subject)
    titled = len(blocks) > 1 and blocks[0].kind == "heading" and blocks[1].kind == "paragraph"
    first = blocks[1] if titled else blocks[0]
    start = _line_start(subject, first)
    return Edit(first.message, start, start, f"{text}\n\n"), "at the start"


def as_section(subject: Subject, title: str, text: str) -> tuple[Edit, str]:
    """An edit that adds to the section of that title, or adds one before the input."""
    blocks = _blocks(subject)
    message = blocks[0].message
    turn = subject.prompt.messages[message]
    handover = input_start(turn)
    last = own_section(subject, title)
    if last and (handover is None or last.end <= handover):
        end = last.start + len(subject.document.text(last.message, last.start, last.end).rstrip())
        return Edit(last.message, end, end, f"\n\n{text}"), "to the section on this subject"
    kept = len(blocks)
    while kept > 1 and _hands_over(subject, blocks[kept - 1], last=kept == len(blocks)):
        kept -= 1
    section = _dressed(subject, title, text)
    starts = [_line_start(subject, block) for block in blocks[kept : kept + 1]]
    if handover is not None:
        starts.append(handover)
    if starts:
        start = min(starts)
        gap = (
            ""
            if start == turn.body_start
            or subject.document.text(message, start - 2, start) == "\n\n"
            else "\n"
        )
        return Edit(message, start, start, f"{gap}{section}\n\n"), "before the input"
    end = len(subject.prompt.messages[message].text.rstrip())
    return Edit(message, end, end, f"\n\n{section}"), "at the end"


def reworded(subject: Subject, edits: Sequence[Edit]) -> Iterator[str]:
    """Each sentence that the edits touch, as it reads after them. `edits` are in order."""
    for (message, start, end), group in groupby(edits, key=partial(_around, subject)):
        text = subject.document.text(message, start, end)
        for edit in reversed(list(group)):
            text = text[: edit.start - start] + edit.text + text[edit.end - start :]
        yield text


def _around(subject: Subject, edit: Edit) -> tuple[int, int, int]:
    """The sentence that holds an edit, or else its lines."""
    for each in subject.sentences:
        if each.message == edit.message and each.start <= edit.start <= edit.end <= each.end:
            return each.message, each.start, each.end
    text = subject.prompt.messages[edit.message].text + "\n"
    return edit.message, text.rfind("\n", 0, edit.start) + 1, text.index("\n", edit.end)


def own_section(subject: Subject, title: str) -> Block | None:
    """The last block of the prompt's own section for what `title` names, if text can follow it."""
    names = {title.lower(), *(_OUTPUT_TITLES if title.lower() in _OUTPUT_TITLES else ())}
    sections = subject.document.sections
    own = [each for each in sections if each.title.lower().strip(" :") in names and not each.tag]
    blocks = [block for block in _blocks(subject) if block.section in own[:1]]
    if len(blocks) < 2 or any(each.parent is own[0] for each in sections):
        return None
    last = blocks[-1]
    plain = last.use == "instruction" or (last.fence is not None and last.fence.closed)
    return last if plain and not _hands_over(subject, last, last=True) else None


def _blocks(subject: Subject) -> list[Block]:
    """The blocks of the first turn that holds instructions."""
    blocks = subject.document.blocks
    message = subject.sentences[0].message if subject.sentences else blocks[0].message
    return [block for block in blocks if block.message == message]


def _line_start(subject: Subject, block: Block) -> int:
    turn = subject.prompt.messages[block.message]
    return max(turn.body_start, turn.text.rfind("\n", 0, block.start) + 1)


def _hands_over(subject: Subject, block: Block, *, last: bool) -> bool:
    """Whether a block at the end is the input, or only leads into it."""
    text = subject.document.text(block.message, block.start, block.end)
    if block.kind == "code":
        unclosed = block.fence is not None and not block.fence.closed
        return unclosed or (len(text.split()) <= _LABEL_WORDS and "{" in text)
    if block.kind == "tag":
        return bool(block.section and block.section.use == "material")
    masked = mask(text)
    if block.use == "material" or _INPUT_TITLE.match(masked) or _FIRST_REQUEST.match(masked):
        return True
    labels = (
        (SLOT in line or line.rstrip().endswith(":")) and len(line.split()) <= _LABEL_WORDS
        for line in masked.splitlines()
    )
    if block.kind != "item" and all(labels):
        return True
    return (block.kind == "heading" and not last) or masked.rstrip().endswith(":")


def _dressed(subject: Subject, title: str, text: str) -> str:
    """A section in the prompt's own manner: a heading, a tag or a label."""
    document = subject.document
    headings = [
        (block.depth, document.content(block))
        for block in _blocks(subject)
        if block.kind == "heading"
        and document.text(block.message, block.start, block.end)[:1] == "#"
    ]
    if headings:
        levels = Counter(depth for depth, _ in headings)
        level = min(
            (depth for depth, count in levels.items() if count > 1), default=max(2, min(levels))
        )
        capitals = 2 * sum(name.isupper() for _, name in headings) > len(headings)
        return f"{'#' * level} {title.upper() if capitals else title}\n\n{text}"
    if any(section.tag and section.use == "instruction" for section in document.sections):
        tag = title.lower().replace(" ", "_")
        return f"<{tag}>\n{text}\n</{tag}>"
    return f"{title}:\n{text}"
