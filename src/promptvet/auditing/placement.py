"""Where new text goes in a prompt, and in which dress."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from promptvet.auditing.subject import Subject
from promptvet.document.edits import Edit
from promptvet.document.parts import Block
from promptvet.guards.room import can_follow, places

_OUTPUT_TITLES = ("output format", "output", "output instructions", "response format", "format")


def as_opening(subject: Subject, text: str) -> tuple[Edit, str] | None:
    """An edit that puts a paragraph after the role, or else first; and where that is, in words."""
    if persona := subject.persona:
        block = persona.sentence.block
        if block.kind == "paragraph" and not subject.document.followers(block):
            nearby = [each for each in subject.prose if each.block is block]
            # A role that is followed by much else is better added to in place.
            host = nearby[-1] if len(nearby) <= 2 else persona.sentence
            if can_follow(subject.spec, host):
                joint = " " if host.text[-1] in ".!" else "\n\n"
                return Edit(block.message, host.end, host.end, joint + text), "after the role"
    blocks = _blocks(subject)
    message = blocks[0].message
    if not (room := places(subject.spec, message)):
        return None
    titled = len(blocks) > 1 and blocks[0].kind == "heading" and blocks[1].kind == "paragraph"
    start = _line_start(subject, blocks[1]) if titled else room[0].offset
    return Edit(message, start, start, f"{text}\n\n"), "at the start"


def as_section(subject: Subject, title: str, text: str) -> tuple[Edit, str] | None:
    """An edit that adds to the section of that title, or adds one at the last place for it."""
    message = _blocks(subject)[0].message
    turn = subject.prompt.messages[message]
    if last := own_section(subject, title):
        end = last.start + len(subject.document.text(last.message, last.start, last.end).rstrip())
        return Edit(last.message, end, end, f"\n\n{text}"), "to the section on this subject"
    # At the very start, its title would stand over the whole prompt.
    room = [place for place in places(subject.spec, message) if not place.first]
    if not room:
        return None
    place = room[-1]
    section = place.padded(turn.text, _dressed(subject, title, text))
    line = subject.document.span(message, place.offset, place.offset).line
    where = "at the end" if place.last else f"before line {line}"
    return Edit(message, place.offset, place.offset, section), where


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
    text = subject.prompt.messages[last.message].text
    after = (place for place in places(subject.spec, last.message) if place.offset >= last.end)
    return last if any(not text[last.end : place.offset].strip() for place in after) else None


def _blocks(subject: Subject) -> list[Block]:
    """The blocks of the first turn that holds instructions."""
    blocks = subject.document.blocks
    message = subject.sentences[0].message if subject.sentences else blocks[0].message
    return [block for block in blocks if block.message == message]


def _line_start(subject: Subject, block: Block) -> int:
    turn = subject.prompt.messages[block.message]
    return max(turn.body_start, turn.text.rfind("\n", 0, block.start) + 1)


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
