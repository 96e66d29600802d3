"""The text of a Python expression, worked out without running it."""

import ast
import inspect
import re
import textwrap
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from msgspec import structs

from promptvet.document.lexical import BRACE
from promptvet.document.prompt import Slot
from promptvet.errors import InputError
from promptvet.readers.excerpts import Excerpt, Page, join
from promptvet.readers.limits import check_length
from promptvet.readers.names import is_prose, names_a_prompt
from promptvet.readers.python_literals import decode, literals
from promptvet.readers.python_names import Names, called, named, path_of, shown

DEDENTS = {"dedent": textwrap.dedent, "cleandoc": inspect.cleandoc}
STRIPS = ("strip", "lstrip", "rstrip")
_NAME = re.compile(r"[\w.]{1,60}")
_MARKER = re.compile(r"\{\{ ?\w+ ?\}\}|\$?\{\w+\}")
_FIELD = re.compile(r"\{\{|\}\}|\{([\w.]+)\}")
# A constant counts each time that it is used, so a few lines could spell out any amount.
_MOST_CHARACTERS = 50_000_000


@dataclass(frozen=True)
class Text:
    """`formatted` is set where Python fills in the braces: an f-string, or `.format()`."""

    excerpt: Excerpt
    formatted: bool = False
    # The expressions that it was read from, and those that stand in it as placeholders.
    read: frozenset[ast.AST] = frozenset()
    unread: frozenset[ast.AST] = frozenset()
    # The constants that the file puts into its placeholders.
    defaults: Mapping[str, object] = field(default_factory=dict)
    # Why this is not the text that the program sends.
    faults: tuple[str, ...] = ()

    @property
    def has_braces(self) -> bool:
        return "{" in self.excerpt.text or "}" in self.excerpt.text

    @property
    def has_percent_slots(self) -> bool:
        return any(isinstance(getattr(node, "op", None), ast.Mod) for node in self.read)


def fills_a_marker(call: ast.Call) -> bool:
    """Whether this is `.replace("{{NAME}}", value)`, which a placeholder of that name does too."""
    match call.args:
        case [ast.Constant(value=str(marker)), _] if called(call) == "replace":
            return bool(_MARKER.fullmatch(marker))
    return False


@dataclass
class Strings:
    """Reads the expressions of one module."""

    page: Page
    names: Names
    _texts: dict[ast.AST, Text | None] = field(default_factory=dict)
    _characters: int = 0
    _byte_columns: dict[int, Sequence[int]] = field(default_factory=dict)

    def offset(self, line: int, byte: int) -> int:
        """The parser counts columns in UTF-8 bytes."""
        starts = self.page.line_starts
        if line not in self._byte_columns:
            text = self.page.text[starts[line - 1] : starts[line] if line < len(starts) else None]
            widths = (len(character.encode()) for character in text)
            self._byte_columns[line] = (
                range(len(text)) if text.isascii() else [0, *accumulate(widths)]
            )
        return starts[line - 1] + bisect_left(self._byte_columns[line], byte)

    def span(self, node: ast.expr) -> tuple[int, int]:
        end = self.offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self.offset(node.lineno, node.col_offset), end

    def text(self, node: ast.expr) -> Text | None:
        """None where the expression has no text of its own."""
        if node not in self._texts:
            # A constant that is made of itself has none.
            self._texts[node] = None
            text = self._text(node)
            self._texts[node] = text and replace(text, read=text.read | {node})
        if text := self._texts[node]:
            self._characters += len(text.excerpt.text) + 10 * len(text.excerpt.marks)
        if self._characters > _MOST_CHARACTERS:
            raise InputError("its constants add up to too much text")
        return text

    def _text(self, node: ast.expr) -> Text | None:
        if value := self.names.value(node):
            return self.text(value)
        match node:
            case ast.Constant(value=str()) | ast.JoinedStr():
                return self._literal(node)
            case ast.BinOp(op=ast.Add()):
                return self._sum(node)
            case ast.BinOp(op=ast.Mod(), left=left):
                return self.text(left)
            case ast.Call():
                return self._call(node)
        return None

    def _literal(self, node: ast.expr) -> Text:
        source, span = self.page.text, self.span(node)
        parts = {literal: decode(source, literal) for literal in literals(source, *span)}
        texts = [Text(part, "f" in literal.prefix) for literal, part in parts.items()]
        text = _together(texts, "", Slot(*span, "python"))
        fields = [
            each.value
            for each in getattr(node, "values", ())
            if isinstance(each, ast.FormattedValue)
        ]
        faults = [_computed(each) for each in fields if not path_of(each)][:1]
        text = replace(text, faults=(*text.faults, *faults))
        return self.given(text, {path: each for each in fields if (path := path_of(each))})

    def given(self, text: Text, values: Mapping[str, ast.expr]) -> Text:
        """The text with what the file itself puts into its placeholders."""
        for name, node in values.items():
            value, held = self.text(node), self.names.resolved(node)
            if value and text.formatted and (names_a_prompt(name) or names_a_prompt(called(node))):
                text = _inlined(text, name, value)
            elif value and not (value.unread or value.faults or value.formatted):
                text = replace(text, defaults={**text.defaults, name: value.excerpt.text})
            elif isinstance(held, ast.Constant) and isinstance(held.value, int | float):
                text = replace(text, defaults={**text.defaults, name: held.value})
            else:
                text = replace(text, faults=text.faults + self.built_in_steps(node))
        return text

    def filled(self, text: Text, values: Mapping[str, ast.expr]) -> Text:
        """The text once `.format()` or a template has been over it."""
        if text.formatted and "{{" in text.excerpt.text:
            fault = "its braces are filled in twice over; use either an f-string or a template"
            text = replace(text, faults=(*text.faults, fault))
        return self.given(replace(text, formatted=True), values)

    def or_placeholder(self, node: ast.expr) -> Text:
        """The text, or else what stands for a value that is known only at run time."""
        if text := self.text(node):
            return text
        start, end = self.span(node)
        path, word = path_of(node), _NAME.match(self.page.text, start, end)
        excerpt = Excerpt("{" + (path or (word[0] if word else "value")) + "}", [(0, start)])
        faults = self.built_in_steps(node) if path else (_computed(node),)
        return Text(excerpt, unread=frozenset([node]), faults=faults)

    def built_in_steps(self, node: ast.expr) -> tuple[str, ...]:
        """The fault of a name that is no constant, though the file gives it words."""
        for value in filter(None, map(self.names.assigned, self.names.bindings(node))):
            if (text := self.text(value)) and is_prose(text.excerpt.text):
                return (
                    f"`{shown(node)}` gets its text in more than one step, first at line "
                    f"{value.lineno}; write it as one string",
                )
        return ()

    def _sum(self, node: ast.expr) -> Text | None:
        span, terms = self.span(node), []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            terms.append(node.right)
            node = node.left
        return self._joined([node, *reversed(terms)], "", span)

    def _joined(self, terms: list[ast.expr], separator: str, span: tuple[int, int]) -> Text | None:
        if not any(map(self.text, terms)):
            return None
        return _together([*map(self.or_placeholder, terms)], separator, Slot(*span, "python"))

    def _call(self, node: ast.Call) -> Text | None:
        name = called(node)
        subject = node.func.value if isinstance(node.func, ast.Attribute) else None
        if name in DEDENTS and node.args:
            text = self.text(node.args[0])
            return text and replace(text, excerpt=_dedented(text.excerpt, name))
        match subject, node.args:
            case ast.Constant(value=str(separator)), [ast.List(elts=e) | ast.Tuple(elts=e)]:
                if name == "join":
                    return self._joined(e, separator, self.span(node))
        if subject is None or name not in ("format", "format_map", "replace", *STRIPS):
            return None
        if (text := self.text(subject)) is None:
            return None
        if name.startswith("format"):
            return self.filled(text, named(node))
        if name in STRIPS and not node.args:
            return replace(text, excerpt=_stripped(text.excerpt, name))
        if fills_a_marker(node) and not text.formatted:
            return self.given(text, {ast.literal_eval(node.args[0]).strip("${ }"): node.args[1]})
        fault = f"`.{name}()` at line {node.end_lineno} changes its text; write the result out"
        return replace(text, faults=(*text.faults, fault))


def _computed(node: ast.expr) -> str:
    return (
        f"`{shown(node)}` is worked out by the program, which is not run; assign it to a "
        "variable there, and give that in the case"
    )


def _together(texts: Sequence[Text], separator: str, slot: Slot | None) -> Text:
    check_length(sum(len(text.excerpt.text) for text in texts))
    filled = [text for text in texts if text.formatted]
    # Beside an f-string, a plain literal's braces are still only braces.
    plain = any(text.has_braces and not text.formatted and not text.unread for text in texts)
    faults = [fault for text in texts for fault in text.faults]
    if plain and any("{{" in text.excerpt.text for text in filled):
        faults.append("some of its braces are filled in and some are not; make it one f-string")
    if any(t.has_percent_slots for t in texts) and (filled or any(t.unread for t in texts)):
        faults.append("it is filled in both by `%` and in another way; make it one f-string")
    return Text(
        join((text.excerpt for text in texts), separator, slot),
        bool(filled) and not plain,
        frozenset().union(*(text.read for text in texts)),
        frozenset().union(*(text.unread for text in texts)),
        {name: value for text in texts for name, value in text.defaults.items()},
        tuple(dict.fromkeys(faults)),
    )


def _inlined(text: Text, name: str, value: Text) -> Text:
    """A prompt that is put into another is read as a part of it."""
    if not value.formatted and not value.unread:
        edges = [0, *(brace.end() for brace in BRACE.finditer(value.excerpt.text))]
        runs = map(value.excerpt.cut, edges, [*edges[1:], len(value.excerpt.text)])
        doubled = (
            structs.replace(r, text=r.text + r.text[-1:] * r.text.endswith(("{", "}")))
            for r in runs
        )
        value = replace(value, excerpt=join(doubled), formatted=True)
    pieces: list[Text] = []
    done = 0
    for found in _FIELD.finditer(text.excerpt.text):
        if found[1] == name:
            pieces += Text(text.excerpt.cut(done, found.start()), formatted=True), value
            done = found.end()
    rest = replace(text, excerpt=text.excerpt.cut(done, len(text.excerpt.text)))
    return _together([*pieces, rest], "", None) if pieces else text


def _stripped(excerpt: Excerpt, method: str) -> Excerpt:
    kept = getattr(excerpt.text, method)()
    start = 0 if method == "rstrip" else len(excerpt.text) - len(excerpt.text.lstrip())
    return excerpt.cut(start, start + len(kept))


def _dedented(excerpt: Excerpt, function: str) -> Excerpt:
    pieces: list[Excerpt] = []
    cursor = 0
    for line in DEDENTS[function](excerpt.text).split("\n"):
        found = excerpt.text.find(line.lstrip(), cursor)
        indent = len(line) - len(line.lstrip())
        if not line.strip():
            found = max(cursor, excerpt.text.find("\n", cursor + 1)) if pieces else cursor
            pieces.append(Excerpt(line, excerpt.cut(found, found).marks))
        elif found < indent:
            # `cleandoc` turns tabs into spaces, and the line is then not in the source.
            pieces.append(Excerpt(line, excerpt.cut(cursor, cursor).marks))
        else:
            cursor = found + len(line) - indent
            pieces.append(Excerpt(line, excerpt.cut(found - indent, cursor).marks))
    return join(pieces, "\n", excerpt.slot)
