"""The parts of a reply that have a name: under a heading, after a label, or inside a tag."""

import re
from typing import NamedTuple

from promptvet.constraints.replies.layout import is_heading

_LIST_MARKER = r"[ \t]*(?:[-*+•◦▪●‣]|\d{1,3}[.)])[ \t]+"
_LONGEST_LABEL = 6
# A part ends at the next label whose rank is no greater. A heading's rank is its level.
_BOLD, _INLINE, _LISTED = 7, 8, 9


class Label(NamedTuple):
    line: int
    name: str
    rank: int
    # What follows it on its line.
    value: str


def plain_name(name: str) -> str:
    """A name as it is compared: "next_steps", "Next Steps" and "2. NEXT STEPS:" are one."""
    letters = "".join(filter(str.isalnum, name)).casefold()
    return letters.lstrip("0123456789") or letters


def unlisted(line: str) -> str:
    """A line without its list marker."""
    marker = re.match(_LIST_MARKER, line)
    return line[marker.end() :] if marker else line


def find_labels(lines: list[str]) -> list[Label]:
    labels, fenced = [], False
    for number, line in enumerate(lines):
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        elif not fenced and (label := _label(number, line)):
            labels.append(label)
    return labels


def _label(number: int, line: str) -> Label | None:
    text = unlisted(line).strip()
    name, colon, value = text.partition(":")
    if text.startswith("**") and "**" in name[2:-2]:
        name, colon, value = text[2:].partition("**")
    value = value.removeprefix("**").lstrip(" -–—") if text[:2] == "**" else value
    if is_heading(text) and text[0] == "#":
        return Label(number, name, len(text) - len(text.lstrip("#")), value.strip())
    is_listed = text != line.strip() and not line[:1].isdigit()
    stands_alone = is_heading(text) or (not colon and text.isupper() and text[-1] not in ".!?")
    has_colon = bool(colon) and (not value or value[0] in " *" or text[:2] == "**")
    if len(name.split()) > _LONGEST_LABEL or not (stands_alone or has_colon):
        return None
    rank = _LISTED if is_listed else _BOLD if stands_alone else _INLINE
    return Label(number, name, rank, value.strip())


def labelled(text: str, name: str, *, inline: bool = False) -> list[str]:
    """The text of each part called `name`. If `inline`, a value on its label's line ends there."""
    lines, wanted = text.split("\n"), plain_name(name)
    labels = find_labels(lines)
    found = [at for at, label in enumerate(labels) if wanted in _names(label)]
    if not found:
        # A title may have no mark at all.
        bare = [n for n, line in enumerate(lines) if wanted and plain_name(line) == wanted]
        labels = sorted([*labels, *(Label(n, name, _INLINE, "") for n in bare)])
        found = [at for at, label in enumerate(labels) if label.line in set(bare[:1])]
    parts = []
    for at in found:
        label = labels[at]
        ends = (labels[n] for n in range(at + 1, len(labels)))
        end = next((other.line for other in ends if _closes(other, label)), len(lines))
        below = [] if inline and label.value else lines[label.line + 1 : end]
        parts.append("\n".join([label.value, *below]))
    return parts


def _names(label: Label) -> tuple[str, ...]:
    # "Summary (2 lines)", and "## Part 1: Summary".
    titled = (plain_name(label.value),) if label.rank <= _BOLD and label.value else ()
    return (plain_name(label.name), plain_name(label.name.partition("(")[0]), *titled)


def _closes(other: Label, label: Label) -> bool:
    return other.rank <= label.rank or (label.rank == _BOLD and other.name.startswith("**"))


def tagged(text: str, name: str) -> list[str]:
    """The text inside each element called `name`."""
    tag = re.escape(name.strip("</> ").replace(" ", "_"))
    pieces = re.split(rf"(?i)<(/?){tag}(?:\s[^<>]{{0,200}})?>", text)
    slashes, texts = pieces[1::2], pieces[2::2]
    return [inner for inner, a, b in zip(texts, slashes, slashes[1:], strict=False) if b and not a]
