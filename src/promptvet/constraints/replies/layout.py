"""What a Markdown reader sees in a reply."""

import re
from typing import Any, NamedTuple

from msgspec import Struct, field

_DOT_BULLET = r"(?m)^([ \t]*)[•◦▪●‣](?=\s)"
_BLOCKS = ("Paragraph", "Item", "Heading", "CodeBlock", "HtmlBlock", "Table")
_TALLIES = {"Strong": "bold", "Emphasis": "italics", "Link": "links", "BlockQuote": "quotes"}


class Item(NamedTuple):
    # Without its sub-items.
    text: str
    numbered: bool
    # For each list around its own, whether that is numbered.
    inside: tuple[bool, ...]


class Layout(Struct):
    # The text of each paragraph and list item.
    prose: list[str] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    headings: list[tuple[int, str]] = field(default_factory=list)
    # Each table's rows, the header aside, and its columns.
    tables: list[tuple[int, int]] = field(default_factory=list)
    code_blocks: list[str] = field(default_factory=list)
    bold: int = 0
    italics: int = 0
    links: int = 0
    quotes: int = 0

    @property
    def bullets(self) -> list[str]:
        return [item.text for item in self.items if not item.numbered]

    @property
    def numbered(self) -> list[str]:
        return [item.text for item in self.items if item.numbered]

    def outermost(self, *, numbered: bool) -> list[str]:
        """The items of one sort that are not inside another of that sort."""
        return [i.text for i in self.items if i.numbered == numbered and numbered not in i.inside]


def read_layout(text: str) -> Layout:
    import pyromark

    reader = _Reader()
    # Elsewhere than under a lead-in, a dash may open a line of dialogue.
    text = text.replace("\n– ", "\n- ") if ":\n– " in text.replace("\n\n", "\n") else text
    source = re.sub(_DOT_BULLET, r"\1-", text).encode("utf-8", "replace").decode()
    events: Any = pyromark.events(source, options=pyromark.Options.ENABLE_TABLES)
    for event in events:
        name, value = _tagged(event)
        if name in ("Text", "Code", "InlineHtml", "Html", "SoftBreak", "HardBreak"):
            reader.texts[-1].append(value or "\n")
        elif name == "Start":
            reader.start(*_tagged(value))
        elif name == "End":
            reader.end(*_tagged(value))
    return reader.layout


def is_heading(line: str) -> bool:
    """Whether a line is a title: `## Plan`, `<<Plan>>` or `**Plan**`."""
    line = line.strip()
    if "\n" in line:
        return False
    if line.startswith("#"):
        return line.lstrip("#").startswith(" ")
    bare = line.removesuffix(":")
    is_bold = bare[:2] == bare[-2:] == "**" and bare.count("**") == 2 and bare[-3:-2] not in ".!?"
    return is_bold or (line.startswith("<<") and line.endswith(">>"))


def has_content(text: str) -> bool:
    return any(map(str.isalnum, text))


def _tagged(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


class _Reader:
    def __init__(self) -> None:
        self.layout = Layout()
        # For each open list, whether it is numbered; for each open block, the text so far.
        self.lists: list[bool] = []
        self.texts: list[list[str]] = [[]]

    def start(self, tag: str, of: Any) -> None:
        layout = self.layout
        if tag in _BLOCKS:
            self.texts.append([])
        if tag == "List":
            self.lists.append(of is not None)
        elif tag == "Table":
            layout.tables.append((0, len(of)))
        elif tag == "TableRow":
            rows, columns = layout.tables[-1]
            layout.tables[-1] = rows + 1, columns
        elif tag in _TALLIES:
            setattr(layout, _TALLIES[tag], getattr(layout, _TALLIES[tag]) + 1)

    def end(self, tag: str, of: Any) -> None:
        layout = self.layout
        if tag == "List":
            self.lists.pop()
        if tag not in _BLOCKS:
            return
        text = "".join(self.texts.pop()).strip()
        if tag == "Heading":
            layout.headings.append((int(of[1]), text))
        elif tag == "CodeBlock":
            layout.code_blocks.append(text)
        elif tag == "Paragraph" and self.lists:
            self.texts[-1].append(f"{text}\n")
        elif tag != "Table" and has_content(text) and not is_heading(text):
            layout.prose.append(text)
        if tag == "Item":
            layout.items.append(Item(text, self.lists[-1], tuple(self.lists[:-1][:8])))
