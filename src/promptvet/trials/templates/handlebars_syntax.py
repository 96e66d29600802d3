"""A Handlebars template as a tree, with its white space trimmed as Handlebars.js trims it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from promptvet.errors import InputError
from promptvet.readers.limits import MAX_DEPTH, TOO_DEEP
from promptvet.trials.templates.js_values import SPACE, UNDEFINED

_COMMENT = re.compile(r"\{\{(~?)!(?:--(?:.*?--)??(?<=--)|(?!--).*?)(~?)\}\}", re.S)
_SIGN = re.compile(r"\{\{(~?)(\{\{|#[>*]|[#/^>&{*]|\s*+else(?!\w)|)")
_CLOSING = re.compile(r"\s*+(\}?)(~?)\}\}")
_NAME = r"""[^\s!"#%-,./;->@\[-^`{-~]++"""
_STEP = re.compile(rf"\[(?:\\\]|[^\]])*+\]|{_NAME}|\.\.?(?![^=~}}\s/.)|])")
_WORD = re.compile(
    r"""\s*+(?:(?P<text>"(?:\\"|[^"])*+"|'(?:\\'|[^'])*+')"""
    r"|(?P<literal>true|false|null|undefined|-?[0-9]++(?:\.[0-9]++)?)(?=[~}\s)])"
    rf"|as\s++\|(?P<locals>[^|}}]++)\||(?P<key>{_NAME})\s*+=|(?P<open>\()|(?P<close>\))"
    rf"|(?P<path>@?(?:{_STEP.pattern})(?:[./](?:{_STEP.pattern}))*+))"
)
_LITERALS = {"true": True, "false": False, "null": None, "undefined": UNDEFINED}
_UNSUPPORTED = {"{{": "raw blocks", "#>": "partial blocks", "#*": "inline partials"}


@dataclass(frozen=True)
class Path:
    """`../user.name` is one level `up`. A `scoped` path opens with `this`, `.` or `..`."""

    text: str
    steps: tuple[str, ...]
    up: int = 0
    scoped: bool = False

    @property
    def is_data(self) -> bool:
        return self.text.startswith("@")


@dataclass
class Tag:
    """`{{name argument key=value}}`. Each value is a Path, a Tag in brackets, or a literal."""

    # `#` for a block, `>` for a partial, `(` in brackets, and empty for a tag that prints.
    sign: str
    name: Path
    arguments: list[object] = field(default_factory=list)
    options: dict[str, object] = field(default_factory=dict)
    locals: tuple[str, ...] = ()
    body: list["Node"] = field(default_factory=list)
    otherwise: list["Node"] = field(default_factory=list)
    indent: str = ""


Node = str | Tag


@dataclass
class _Token:
    """A tag, and the text before it both as written and as it will be sent."""

    sign: str
    tag: Tag | None
    trims: tuple[bool, bool]
    written: str
    before: str


@lru_cache(maxsize=256)
def parse(source: str) -> list[Node]:
    tokens = list(_tokens(source))
    _trim(tokens)
    remaining = iter(tokens)
    nodes, last = _sequence(remaining, 0)
    if last.sign != "end":
        raise _unreadable("a closing tag or an `else` stands outside any block")
    return nodes


def _unreadable(cause: str) -> InputError:
    return InputError(f"the template cannot be read: {cause}")


def _tokens(source: str) -> Iterator[_Token]:
    at, text = 0, []
    while (start := source.find("{{", at)) >= 0:
        before = source[at:start]
        text.append(before.removesuffix("\\"))
        # One backslash makes the braces text. Two stand for a backslash before a tag.
        if before.endswith("\\") and not before.endswith("\\\\"):
            text.append("{{")
            at = start + 2
            continue
        sign, tag, trims, at = _tag(source, start)
        yield _Token(sign, tag, trims, "".join(text), "".join(text))
        text = []
    rest = "".join(text) + source[at:]
    yield _Token("end", None, (False, False), rest, rest)


def _tag(source: str, start: int) -> tuple[str, Tag | None, tuple[bool, bool], int]:
    if comment := _COMMENT.match(source, start):
        return "!", None, (bool(comment[1]), bool(comment[2])), comment.end()
    opening = _SIGN.match(source, start)
    assert opening
    sign, tag, at = opening[2].strip(), None, opening.end()
    if sign in _UNSUPPORTED:
        raise InputError(f"Handlebars' {_UNSUPPORTED[sign]} (`{opening[0]}`) are not supported")
    if sign in ("^", "else") and _CLOSING.match(source, at):
        sign = "else"
    else:
        tag, at = _call(source, at, {"^": "#", "else": "#", "&": "", "{": ""}.get(sign, sign), 0)
    closing = _CLOSING.match(source, at)
    if sign == "{" and closing and not closing[1]:
        closing = None
    if not closing or sign == "*" or (closing[1] and sign != "{"):
        raise _unreadable(f"`{source[start : start + 40].splitlines()[0]}` is no Handlebars tag")
    return sign, tag, (bool(opening[1]), bool(closing[2])), closing.end()


def _call(source: str, at: int, sign: str, depth: int) -> tuple[Tag, int]:
    if depth > MAX_DEPTH:
        raise _unreadable(TOO_DEEP)
    first = _WORD.match(source, at)
    if not first or first.lastgroup not in ("path", "text", "literal"):
        raise _unreadable(f"a name is expected at `{source[at : at + 30].partition('}}')[0]}`")
    name = first["literal"] or (first["text"] or "")[1:-1]
    tag = Tag(sign, _path(first["path"]) if first["path"] else Path(name, (name,)))
    at, key = first.end(), None
    while (word := _WORD.match(source, at)) and not word["close"]:
        at = word.end()
        if word["locals"] or word["key"]:
            tag.locals, key = tuple((word["locals"] or "").split()), word["key"]
            continue
        value: object
        if word["open"]:
            value, at = _call(source, at, "(", depth + 1)
            if not (bracket := _WORD.match(source, at)) or not bracket["close"]:
                raise _unreadable(f"a bracket after `{tag.name.text}` is never closed")
            at = bracket.end()
        else:
            value = _value(word)
        if key:
            tag.options[key], key = value, None
        else:
            tag.arguments.append(value)
    return tag, at


def _value(word: re.Match[str]) -> object:
    if text := word["text"]:
        return text[1:-1].replace(f"\\{text[0]}", text[0])
    if literal := word["literal"]:
        return _LITERALS[literal] if literal in _LITERALS else float(literal)
    return _path(word["path"])


def _path(text: str) -> Path:
    written = _STEP.findall(text.removeprefix("@"))
    # The dot that joins two steps is no step.
    written = [step for n, step in enumerate(written) if step != "." or not n]
    steps = [step for step in written if step not in (".", "..", "this")]
    if written[len(written) - len(steps) :] != steps:
        raise _unreadable(f"`{text}` is no path")
    names = tuple(step[1:-1] if step.startswith("[") else step for step in steps)
    return Path(text, names, written.count(".."), len(steps) < len(written))


def _trim(tokens: list[_Token]) -> None:
    """`~` takes all the white space beside it, and a block's tag the line that it has to itself."""
    # Each open block's tag, and then its `else` tags.
    blocks: list[list[_Token]] = []
    for number, (token, following) in enumerate(pairwise(tokens)):
        judged, takes_indent = token, True
        if token.sign in ("#", "^"):
            blocks.append([token])
        elif token.sign == "else" and blocks:
            if blocks[-1][0].sign == "^":
                raise InputError("`{{else}}` in a block that `{{^` opens is not supported")
            blocks[-1].append(token)
        elif token.sign == "/" and blocks and (elses := blocks.pop()[1:]) and elses[0].tag:
            later = [*elses[1:], token]
            if len({each.trims[0] for each in later}) > 1:
                raise InputError("`{{~` on only some tags of an `else if` chain is not supported")
            # Handlebars.js looks at the end of a chain's first link, and leaves the indent.
            judged, takes_indent = later[0], False
        _, newline, indent = judged.written.rpartition("\n")
        rest, ended, _ = following.written.partition("\n")
        if (
            token.sign not in ("", "&", "{")
            and (newline or (not number and takes_indent))
            and (ended or following.sign == "end")
            and not (indent + rest).strip(SPACE)
        ):
            following.before = following.before.lstrip(" \t").removeprefix("\r").removeprefix("\n")
            kept = token.before.rstrip(" \t") if takes_indent else token.before
            if token.tag and token.sign == ">" and not token.trims[0]:
                # The `~` of the block around a partial comes too late to take its indent.
                first = tokens[number - 1].sign in ("#", "^", "else")
                token.tag.indent = indent if first else token.before[len(kept) :]
            token.before = kept
        if token.trims[0]:
            token.before = token.before.rstrip(SPACE)
        if token.trims[1]:
            following.before = following.before.lstrip(SPACE)


def _sequence(tokens: Iterator[_Token], depth: int) -> tuple[list[Node], _Token]:
    """The nodes up to an `else`, a closing tag or the end, and that token."""
    nodes: list[Node] = []
    while True:
        token = next(tokens)
        nodes += [token.before] if token.before else []
        if token.sign in ("else", "/", "end"):
            return nodes, token
        if not (tag := token.tag):
            continue
        nodes.append(tag)
        if tag.sign == "#":
            last = _block(tag, tokens, depth + 1)
            if last.sign != "/" or not last.tag or last.tag.name.text != tag.name.text:
                raise _unreadable(f"the block `{tag.name.text}` is never closed")
            if token.sign == "^":
                tag.body, tag.otherwise = tag.otherwise, tag.body


def _block(tag: Tag, tokens: Iterator[_Token], depth: int) -> _Token:
    if depth > MAX_DEPTH:
        raise _unreadable(TOO_DEEP)
    tag.body, last = _sequence(tokens, depth)
    if last.sign == "else" and last.tag:
        tag.otherwise = [last.tag]
        return _block(last.tag, tokens, depth + 1)
    if last.sign == "else":
        tag.otherwise, last = _sequence(tokens, depth)
    return last
