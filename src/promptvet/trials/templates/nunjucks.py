"""Nunjucks templates, translated for the Jinja sandbox. What is not translated is refused."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

from promptvet.document.lexical import opens_tag
from promptvet.errors import InputError
from promptvet.readers.promptfoo import SPACE
from promptvet.trials.templates.javascript import UNDEFINED, Missing
from promptvet.trials.templates.jinja import Sandbox, Values, jinja_variables, render_jinja
from promptvet.trials.templates.jinja_limits import spend
from promptvet.trials.templates.nunjucks_expressions import STRING, Symbols, Tag, unsupported

_TAG = re.compile(
    rf"""\{{\{{ (?:{STRING}|(?!\}}\}})[^"'])*+ \}}\}}
       | \{{%   (?:{STRING}|(?!%\}})[^"'])*+   %\}}
       | \{{\#  .*? \#\}}
       | (?P<unpaired> \{{[{{%\#] | \#\}} )""",
    re.DOTALL | re.VERBOSE,
)
_GLANCES = (".", "length", "first", "last", "if", "not", "and", "or", "default")
_MOST_TAGS = 10_000
_RAW = re.compile(r"\{%[ \t\n\r]*+(end)?(raw|verbatim)[ \t\n\r]*+%\}")


class UnbalancedError(InputError):
    """A block that is not closed, or an end with no start, which Nunjucks too rejects."""


def has_markup(text: str) -> bool:
    return opens_tag(text) or "#}" in text


def variables(source: str) -> frozenset[str]:
    """The names that a template takes from outside."""
    if not has_markup(source):
        return frozenset()
    code, symbols = _translated(source)
    taken = jinja_variables(code, _environment())
    return frozenset(name for name, symbol in symbols.variables.items() if symbol in taken)


def render(source: str, values: Values, optional: Collection[str] = ()) -> str:
    """Printing a variable that has no value is an error, unless it is `optional`."""
    if not has_markup(source):
        return source
    code, symbols = _translated(source)
    given = {
        symbol: values.get(name, UNDEFINED if name in optional else Missing(name=name))
        for name, symbol in symbols.variables.items()
    }
    return render_jinja(code, symbols.constants | given, environment=_environment())


class _Sandbox(Sandbox):
    def call(self, context: Any, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        # Looking into a long list, in each round of a loop over it, is little work.
        if function.args[0] in _GLANCES and isinstance(args[0], list | Mapping):
            spend(1)
            return function(*args)
        return super().call(context, function, *args, **kwargs)


@cache
def _environment() -> Sandbox:
    return _Sandbox()


@lru_cache(maxsize=256)
def _translated(source: str) -> tuple[str, Symbols]:
    if source.count("{{") + source.count("{%") > _MOST_TAGS:
        raise InputError(f"the template has more than {_MOST_TAGS:,} tags")
    translator = _Translator()
    try:
        code = "".join(translator.piece(*piece) for piece in _pieces(source))
    except RecursionError:
        raise InputError("the template is nested too deeply") from None
    if translator.blocks:
        raise UnbalancedError(f"the template's `{translator.blocks[-1].split()[0]}` has no end")
    return code, translator.symbols


def _pieces(source: str) -> Iterator[tuple[str, str]]:
    """Each tag's opening and content. Plain text has an empty opening."""
    at, trims_next = 0, False
    while True:
        tag = _TAG.search(source, at)
        text = source[at : tag.start() if tag else None]
        text = text.lstrip(SPACE) if trims_next else text
        if not tag:
            yield "", text
            return
        opening, inside = tag[0][:2], tag[0][2:-2]
        if tag["unpaired"]:
            raise InputError(f"the template cannot be read: `{opening}` has no partner")
        yield "", text.rstrip(SPACE) if inside.startswith("-") else text
        # In `{#-#}` the one dash trims both sides.
        inside = inside if opening == "{#" else inside.removeprefix("-")
        at, trims_next = tag.end(), inside.endswith("-")
        if (raw := _RAW.fullmatch(tag[0])) and not raw[1]:
            end = _RAW.search(source, at)
            if not end or end.groups() != ("end", raw[2]):
                raise unsupported(f"a `{raw[2]}` block that holds another, or has no plain end,")
            yield "", source[at : end.start()]
            at = end.end()
        elif opening != "{#":
            yield opening, inside.removesuffix("-")


class _Translator:
    def __init__(self) -> None:
        self.symbols = Symbols()
        # The open blocks: "if", "for", and after their `else`, "if else" and "for else".
        self.blocks: list[str] = []
        self._outermost_variables: list[str] = []

    def piece(self, opening: str, content: str) -> str:
        if not opening:
            return f"{{{{ {self.symbols.constant(content)} }}}}" if content else ""
        tag = Tag(content, self.symbols, "for" in self.blocks, prints=opening == "{{")
        if opening == "{{":
            code = f"{{{{ {self.symbols.call('{{ }}', tag.expression())} }}}}"
        else:
            code = f"{{% {self._statement(tag)} %}}"
        tag.finish()
        return code

    def _statement(self, tag: Tag) -> str:
        match word := tag.word():
            case "if":
                self.blocks.append("if")
                return f"if {self.symbols.call('if', tag.expression())}"
            case "elif" | "elseif":
                self.blocks.append(self._close(word, "if"))
                return f"elif {self.symbols.call('if', tag.expression())}"
            case "else":
                block = self._close(word, "if", "for")
                if block == "for" and "for" in self.blocks:
                    raise unsupported("the `else` of a loop inside a loop")
                self.blocks.append(f"{block} else")
                # In a loop's `else`, its variables still hide any others of the same name.
                hidden = self._outermost_variables if block == "for" else []
                nothing = self.symbols.constant(UNDEFINED)
                return " %}{% ".join([word, *(f"set {name} = {nothing}" for name in hidden)])
            case "endif" | "endfor":
                self._close(word, word[3:], f"{word[3:]} else")
                return word
            case "for":
                return self._loop(tag)
            case "set":
                return self._assignment(tag)
        raise unsupported(f"the tag `{word}`")

    def _close(self, word: str, *blocks: str) -> str:
        if not self.blocks or self.blocks[-1] not in blocks:
            raise UnbalancedError(f"the template's `{word}` has no start")
        return self.blocks.pop()

    def _loop(self, tag: Tag) -> str:
        if "for else" in self.blocks:
            raise unsupported("a loop in the `else` of a loop")
        names = [tag.name(), *([tag.name()] if tag.take(",") else [])]
        tag.expect("in")
        items = self.symbols.call("for key, value" if names[1:] else "for", tag.expression())
        targets = [self.symbols.variable(name) for name in names]
        if "for" not in self.blocks:
            self._outermost_variables = targets
        self.blocks.append("for")
        return f"for {', '.join(targets)} in {items}"

    def _assignment(self, tag: Tag) -> str:
        name = tag.name()
        if not tag.take("="):
            raise unsupported("a `set` without `=`")
        value = tag.expression()
        if any(block.startswith("for") for block in self.blocks):
            # Nunjucks carries a value over to the next round and out of the loop; Jinja does not.
            if name in self.symbols.variables or self.blocks[-1] != "for":
                raise unsupported(f"changing `{name}` inside a loop")
            value = self.symbols.call("set", value)
        return f"set {self.symbols.variable(name)} = {value}"
