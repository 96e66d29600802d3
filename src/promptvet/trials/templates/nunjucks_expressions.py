"""A Nunjucks expression as a Jinja one, in which every step is in `nunjucks_operations`.

Jinja's own parser will not do: it has no `===`, and groups operators in another order.
"""

import re
from collections import deque
from collections.abc import Mapping
from functools import partial
from inspect import signature
from typing import Any

from promptvet.errors import InputError
from promptvet.trials.templates import javascript as js
from promptvet.trials.templates.nunjucks_operations import (
    FILTERS,
    LAST_FILTERS,
    METHODS,
    OPERATORS,
    TESTS,
    Operation,
    UnsupportedError,
)

STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""

_TOKEN = re.compile(
    rf"{STRING}|r/|[0-9]++\.[0-9]*+|\w++|[=!]==?|[<>]=|//|\*\*|[^ \n\t\r\xa0]", re.DOTALL
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r"}
_WORDS = {"true": True, "false": False, "none": None, "null": None}
_RESERVED = {"and", "or", "not", "in", "is", "if", "else", "loop", "range", "cycler", "joiner"}
_LOOP = ("index", "index0", "revindex", "revindex0", "first", "last", "length")
_COMPARISONS = ("==", "!=", "===", "!==", "<", "<=", ">", ">=")
_MOST_TOKENS = 5_000
_SUMS, _PRODUCTS = ("+", "-", "~"), ("*", "/", "%")


def unsupported(what: str) -> InputError:
    return InputError(f"{what} is not supported in a Nunjucks template")


class Symbols:
    """The Jinja names of a template's variables, and of the texts and operations in it."""

    def __init__(self) -> None:
        self.variables: dict[str, str] = {}
        self.constants: dict[str, Any] = {}

    def variable(self, name: str) -> str:
        return self.variables.setdefault(name, f"v{len(self.variables)}")

    def constant(self, value: object) -> str:
        self.constants[name := f"c{len(self.constants)}"] = value
        return name

    def call(self, name: str, *operands: str, among: Mapping[str, Operation] = OPERATORS) -> str:
        try:
            signature(among[name]).bind(*operands)
        except TypeError:
            raise unsupported(f"`{name}` with that number of arguments") from None
        return f"{self.constant(partial(_apply, name, among[name]))}({', '.join(operands)})"


def _apply(name: str, operation: Operation, *operands: object) -> object:
    try:
        return operation(*operands)
    except UnsupportedError as error:
        raise unsupported(f"`{name}` with {error}") from None


class Tag:
    """Reads what is inside one tag, from left to right."""

    def __init__(self, code: str, symbols: Symbols, in_loop: bool, prints: bool = False) -> None:
        self._code, self._symbols, self._in_loop = code, symbols, in_loop
        self._tokens: deque[str] = deque(_TOKEN.findall(code))
        if len(self._tokens) > _MOST_TOKENS:
            raise InputError(f"a tag holds more than {_MOST_TOKENS:,} words and signs")
        self._printed_from = len(self._tokens) if prints else None

    def take(self, *tokens: str) -> str | None:
        return self._tokens.popleft() if self._next() in tokens else None

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self._unexpected()

    def finish(self) -> None:
        if self._tokens:
            raise self._unexpected()

    def word(self) -> str:
        if not self._next().isidentifier() or self._next() in _WORDS:
            raise self._unexpected()
        return self._tokens.popleft()

    def name(self) -> str:
        if self._next() in _RESERVED:
            raise self._unexpected()
        return self.word()

    def expression(self) -> str:
        value = self._either()
        if not self.take("if"):
            return value
        condition = self._symbols.call("if", self._either())
        other = self._either() if self.take("else") else self._symbols.constant("")
        return f"({value} if {condition} else {other})"

    def _next(self) -> str:
        return self._tokens[0] if self._tokens else ""

    def _unexpected(self) -> InputError:
        what = "a regular expression" if self._next() == "r/" else f"`{self._next()[:30]}`"
        code = " ".join(self._code.split())[:60]
        return unsupported(f"{what} in `{code}`" if self._tokens else f"the unfinished `{code}`")

    def _either(self, word: str = "or") -> str:
        side = partial(self._either, "and") if word == "or" else self._negation
        value = side()
        while self.take(word):
            value = f"({self._symbols.call(word, value)} or [{side()}])[0]"
        return value

    def _negation(self, negated: bool = False) -> str:
        if self.take("not"):
            return self._symbols.call("not", self._negation(negated=True))
        value = self._filtered() if negated else self._sum()
        if negated and self._next() in (*_COMPARISONS, *_SUMS, *_PRODUCTS):
            # Nunjucks reads `not a == b` as `(not a) == b`, which nobody means.
            raise unsupported(f"`not` before `{self._next()}` without brackets")
        if sign := self.take(*_COMPARISONS, "in"):
            return self._symbols.call(sign, value, self._sum())
        if self.take("not"):
            self.expect("in")
            return self._symbols.call("not", self._symbols.call("in", value, self._sum()))
        if not self.take("is"):
            return value
        inverted = self.take("not")
        if self._next() not in TESTS:
            raise unsupported(f"the test `{self._next()}`")
        value = self._symbols.call(self.word(), value, among=TESTS)
        return self._symbols.call("not", value) if inverted else value

    def _sum(self, signs: tuple[str, ...] = _SUMS) -> str:
        side = partial(self._sum, _PRODUCTS) if signs == _SUMS else self._filtered
        value = side()
        while sign := self.take(*signs):
            value = self._symbols.call(sign, value, side())
        return value

    def _filtered(self) -> str:
        is_whole_tag = len(self._tokens) == self._printed_from
        value = self._members(self._primary())
        while self.take("|"):
            name = self.word()
            among = LAST_FILTERS if is_whole_tag and not self._tokens else {}
            if name not in FILTERS and name not in among:
                place = ", except last in `{{ }}`," * (name in LAST_FILTERS)
                raise unsupported(f"the filter `{name}`{place}")
            arguments = self._list(")") if self.take("(") else []
            value = self._symbols.call(name, value, *arguments, among=FILTERS | among)
        return value

    def _members(self, value: str) -> str:
        while sign := self.take(".", "["):
            if sign == "[":
                value = self._symbols.call(".", value, self.expression())
                self.expect("]")
                continue
            name = self.word()
            if not self.take("("):
                value = self._symbols.call(".", value, self._symbols.constant(name))
            elif name in METHODS:
                value = self._symbols.call(name, value, *self._list(")"), among=METHODS)
            else:
                raise unsupported(f"the method `{name}`")
        return value

    def _primary(self) -> str:
        constant = self._symbols.constant
        if self.take("("):
            value = self.expression()
            self.expect(")")
            return value
        if self.take("["):
            return f"[{', '.join(self._list(']'))}]"
        if self.take("range"):
            self.expect("(")
            return self._symbols.call("range", *self._list(")"))
        if self._in_loop and self.take("loop"):
            self.expect(".")
            if self._next() not in _LOOP:
                raise self._unexpected()
            return f"loop.{self.word()}"
        sign = self.take("-") or ""
        if self._next().isascii() and self._next().replace(".", "", 1).isdigit():
            return constant(js.double(float(sign + self._tokens.popleft())))
        if sign:
            raise unsupported("`-` before anything but a number")
        if word := self.take(*_WORDS):
            return constant(_WORDS[word])
        if self._next().startswith(("'", '"')):
            text = self._tokens.popleft()[1:-1]
            return constant(_ESCAPE.sub(lambda found: _CONTROLS.get(found[1], found[1]), text))
        name = self.name()
        if self._next() == "(":
            raise unsupported(f"the function `{name}`")
        return self._symbols.variable(name)

    def _list(self, end: str) -> list[str]:
        items: list[str] = []
        while not self.take(end):
            if items:
                self.expect(",")
            items.append(self.expression())
        return items
