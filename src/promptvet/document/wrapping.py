"""Whether a line goes on with the paragraph or item above it.

Wrapping may leave anything at the start of a line: a capital, a number, a dash, a piece of code.
But it breaks a line only when that is full, so a break after a line with room to spare is meant.
"""

from promptvet.document import cues, lines
from promptvet.document.parts import Block
from promptvet.english.sentences import ends_line, is_full, is_unfinished

_CLOSERS = ".!?:"
# A shorter item that is followed by a new sentence is more likely complete than wrapped.
_LONG_ITEM = 36


class Break:
    """The line break between an open paragraph or item and the next line, which is not blank."""

    def __init__(self, text: str, block: Block, start: int, line: str) -> None:
        self._text, self._block, self._line = text, block, line
        self._stripped = line.lstrip()
        self._end = start + len(line)
        first = text.rfind("\n", 0, block.start) + 1
        *earlier, self._last = text[max(first, block.end - 600) : block.end].split("\n")
        self._has_wrapped = any(each.rstrip()[-1:] not in _CLOSERS for each in earlier)
        self.is_full = is_full(self._last, line, earlier)

    def hides_marker(self, markers: set[str]) -> bool:
        """Whether what looks like the start of another block is only the next word.

        `markers` holds those of the items seen so far.
        """
        if not self.is_full or lines.heading_level(self._stripped):
            return False
        if item := lines.ITEM.match(self._line):
            return self._hides_item(item[2], item.end(), markers)
        if self._stripped[0] in '|<>{["' and self._following.startswith(self._stripped[0]):
            return False
        if (
            self._text.count("`", max(self._block.start, self._block.end - 600), self._block.end)
            % 2
        ):
            return True
        is_data = self._stripped[0] in "{[" or self._stripped[-1] in "{["
        is_markup = self._stripped.startswith("</") or self._text[self._block.start] in "</"
        if is_data or is_markup or lines.is_rule(self._stripped):
            return False
        if self._stripped[0] == ">" and self._stripped[1:2] in tuple("=0123456789"):
            return True
        if self._stripped[0] in "|<>":
            return not self._is_closed and (self._has_wrapped or is_unfinished(self._last))
        if lines.label_title(self._stripped):
            is_short = len(self._stripped.split()) == 1 and self._block.kind == "item"
            is_inside = (self._has_wrapped or is_short) and not self._is_closed
            return is_inside or is_unfinished(self._last) or self._following[:1].islower()
        is_inline = self._stripped[0] == "(" or not self._is_closed
        return is_inline and lines.is_code(self._stripped)

    def continues(self) -> bool:
        """Whether a line of prose belongs to the block."""
        block, opening = self._block, self._stripped
        is_small = opening[0].islower()
        if self._starts_anew():
            return False
        if lines.ends_in_colon(self._text, block):
            return self._follows_colon()
        if block.kind == "paragraph" or is_small or self._line[0] in " \t":
            return True
        if not self.is_full:
            return False
        is_wrapped = self._has_wrapped or self._runs_on or lines.ITEM.match(self._following)
        if self._is_closed:
            return bool(is_wrapped) or len(self._last) >= _LONG_ITEM
        return bool(is_wrapped) or not ends_line(self._last.lower(), opening, full=True)

    def _follows_colon(self) -> bool:
        """Whether the line finishes a sentence, and is not the first of what that introduces."""
        block, opening = self._block, self._stripped
        is_indented = block.kind == "item" and self._line[0] in " \t"
        if not (self.is_full or is_indented):
            return False
        said = self._text[max(block.content_start, block.end - 400) : block.end]
        if cues.use_after(said) != "instruction" and not opening[0].islower():
            return False
        if self._has_wrapped or self._runs_on or not (opening[0].isalpha() or opening[0] in '"“'):
            return True
        is_last = not self._following or lines.ITEM.match(self._following) is not None
        return is_last and (is_indented or not opening[0].isupper())

    def _starts_anew(self) -> bool:
        block, opening = self._block, self._stripped
        if self.is_full and opening[0].islower() and not cues.label_kind(self._last.lstrip()):
            return False
        if ":" in opening and cues.label_kind(opening) not in (None, "rules"):
            leads_in = opening.endswith(":") and self._has_wrapped
            return not (self.is_full and (leads_in or is_unfinished(self._last)))
        if block.use == "instruction" or (block.section and block.section.use != "instruction"):
            return False
        is_inside = self.is_full and (self._has_wrapped or not self._is_closed)
        is_rule = cues.gives_order(opening) or cues.label_kind(opening) == "rules"
        return is_rule and not (is_inside and not self._last.rstrip().endswith(("}", '"')))

    def _hides_item(self, marker: str, content: int, markers: set[str]) -> bool:
        prefix = self._line[: self._line.index(marker) + len(marker)]
        ordinal = marker.strip("().")
        if ordinal.isalnum():
            if ordinal in ("0", "1", "a"):
                is_alone = not lines.ITEM.match(self._following)
                return is_alone and not self._is_closed and is_unfinished(self._last)
            before = str(int(ordinal) - 1) if ordinal.isdigit() else chr(ord(ordinal) - 1)
            is_counted = not markers.isdisjoint((marker, marker.replace(ordinal, before)))
            return not is_counted and (self._has_wrapped or not self._is_closed or self._runs_on)
        first = self._text.rfind("\n", 0, self._block.start) + 1
        is_sibling = self._text.startswith(f"{prefix} ", first)
        if marker not in "-–+" or (self._last.lstrip()[0] in "`|" and not self._has_wrapped):
            return False
        if is_sibling or self._is_closed or self._is_listed(prefix):
            return False
        is_rare = marker != "-" and marker not in markers
        goes_on = bool(self._following) and not lines.ITEM.match(self._following)
        is_prose = self._has_wrapped or goes_on or self._line.endswith(".") or is_rare
        return is_prose and (marker != "-" or not self._line[content].isupper())

    def _is_listed(self, prefix: str) -> bool:
        """Whether another line with this marker follows before the paragraph ends."""
        ahead = self._text[self._end : self._end + 600].partition("\n\n")[0]
        is_in_list = self._block.kind == "item" and prefix == prefix.lstrip()
        return f"\n{prefix} " in ahead and not (is_in_list and prefix != "-")

    @property
    def _is_closed(self) -> bool:
        return self._last.rstrip('*_"”) ')[-1:] in _CLOSERS

    @property
    def _following(self) -> str:
        """The line after the next, stripped."""
        return self._text[self._end : self._end + 200].partition("\n")[2].partition("\n")[0].strip()

    @property
    def _runs_on(self) -> bool:
        """Whether the next line is itself wrapped in mid-sentence."""
        following = self._following
        is_small = following[:1].islower() and self._line[-1] not in _CLOSERS
        is_small = is_small or (bool(following) and is_unfinished(self._line))
        return is_small and is_full(self._line, following, [self._last])
