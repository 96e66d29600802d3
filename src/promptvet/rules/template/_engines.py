"""What each template engine refuses to render."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from promptvet.document.lexical import BRACE, opens_tag, placed_lines
from promptvet.document.prompt import Prompt

_TAG = re.compile(
    r"\{%[-+]?\s*+(?P<jinja>end\w++|\w++(?=\s++[^\s%]))[^%{]{0,400}+%\}"
    r"|\{\{~?\s*+(?P<sign>[#/^])[>*]?\s*+(?P<handlebars>[\w.-]++)(?:[^{}]{0,200}+\}\})?"
)
_ANY_JINJA_TAG = re.compile(r"\{%[-+]?\s*+(?P<jinja>\w++)(?:[^%]|(?<!\{)%(?!\})){0,2000}+%\}")
_JINJA_BLOCKS = ("if", "for", "macro", "block", "filter", "call", "with")
_JSON_KEY = re.compile(r"""\{\s*+(["'])[^"'\n]{1,80}+\1\s*+:""")
# Nunjucks, which promptfoo uses and Prompty may, allows more than Jinja does.
_NUNJUCKS_ONLY = r"===|!==|\belseif\b|\basync(?:Each|All)\b|\br/|\bverbatim\b|\bswitch\b"


class Slip(NamedTuple):
    """A fault in a turn: `fatal` if rendering fails, `certain` if `mended` is no guess."""

    message: int
    start: int
    end: int
    problem: str
    suggestion: str
    mended: str | None = None
    fatal: bool = True
    certain: bool = False


def block_slips(prompt: Prompt, texts: list[tuple[int, str]]) -> Iterator[Slip]:
    """The first block that is closed without being open, or else the last that is left open."""
    # In a JSON template, tags also stand between the turns.
    if prompt.template is not None and prompt.format == "json" and len(prompt.messages) > 1:
        return
    opened: list[tuple[str, Slip]] = []
    for number, text in texts:
        for tag in (_ANY_JINJA_TAG if prompt.syntax == "jinja" else _TAG).finditer(text):
            word = tag["jinja"]
            if word and (
                prompt.syntax == "handlebars" or word.removeprefix("end") not in _JINJA_BLOCKS
            ):
                continue
            closes = word.startswith("end") if word else tag["sign"] == "/"
            closer = (
                f"{{% end{word.removeprefix('end')} %}}"
                if word
                else f"{{{{/{tag['handlebars']}}}}}"
            )
            if not closes:
                suggestion = f"add `{closer}` where the block ends"
                opened.append(
                    (closer, Slip(number, *tag.span(), "this block is never closed", suggestion))
                )
            elif opened and opened[-1][0] == closer:
                opened.pop()
            elif any(closer == waiting for waiting, _ in opened):
                yield opened[-1][1]
                return
            else:
                instead = (
                    f"write `{opened[-1][0]}`" if opened else "remove it, or add its opening tag"
                )
                yield Slip(number, *tag.span(), "this tag closes a block that is not open", instead)
                return
    if opened:
        yield opened[-1][1]


def jinja_slips(prompt: Prompt) -> Iterator[Slip]:
    """The first syntax error that Jinja's own parser finds. Nothing is rendered."""
    source = "\n".join(turn.body for turn in prompt.messages)
    plain = re.sub(r"\{\{ ?[A-Za-z_]\w*+(?:\.\w++)*+ ?\}\}", "", source)
    if not opens_tag(plain) or re.search(_NUNJUCKS_ONLY, source):
        return
    import jinja2

    try:
        jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"]).parse(source)
    except RecursionError:
        return
    except jinja2.TemplateSyntaxError as error:
        number, start, end = _line(prompt, error.lineno)
        problem = f"the template does not parse: {str(error.message).rstrip('.')}"
        advice = "mend the tag, or put literal braces between `{% raw %}` and `{% endraw %}`"
        yield Slip(number, start, end, problem, advice)


def _line(prompt: Prompt, line: int) -> tuple[int, int, int]:
    """Where a line of the turns' joined bodies stands, less the space around it."""
    places = (
        (number, turn.body_start + at, row)
        for number, turn in enumerate(prompt.messages)
        for at, row in placed_lines(turn.body)
    )
    number, at, row = list(islice(places, line))[-1]
    content = row.lstrip(" \t")
    start = at + len(row) - len(content)
    return number, start, start + len(content.rstrip())


def format_slips(number: int, text: str) -> Iterator[Slip]:
    """The first brace that `str.format` would not take as it was meant."""
    opened: list[int] = []
    at = 0
    while brace := BRACE.search(text, at):
        at = brace.end()
        if not opened and text.startswith(brace[0], at):
            at += 1
        elif not opened and (key := _JSON_KEY.match(text, brace.start())):
            problem = "Python reads this JSON as a placeholder, and fails to fill it"
            yield Slip(number, *key.span(), problem, "double the braces of the JSON: `{{` and `}}`")
            return
        elif brace[0] == "{":
            opened.append(brace.start())
        elif opened:
            opened.pop()
        else:
            yield _lone_brace(number, brace.start(), "}")
            return
    if opened:
        yield _lone_brace(number, opened[0], "{")


def _lone_brace(number: int, at: int, brace: str) -> Slip:
    suggestion = f"complete the placeholder, or write `{brace * 2}` for a literal brace"
    return Slip(number, at, at + 1, f"this `{brace}` has no partner", suggestion)
