"""What a template engine, a chat format or promptvet itself acts on in a prompt's text.

The engine is often unknown, and a file may be filled by two in turn, so this errs towards seeing
a mark where there is none.
"""

import re
from collections.abc import Iterator

from promptvet.document.prompt import Prompt
from promptvet.english.masking import PRINTF

TAG = re.compile(r"\{%(?s:.{0,2000}?)%\}|\{\#(?s:.{0,2000}?)\#\}|\\?\{\{(?s:.{0,2000}?)\}\}\}{0,2}")
# The slots of a slash command or a shell, of `str.format` or an f-string, and of `%`.
_FIELDS = (
    r"\$\{[^{}\n]{0,200}\}|\$(?:[A-Za-z_]\w*(?:\[\d+\])?|\d(?![\d%]|[.,]\d))",
    r"(?<!\{)\{(?![{%# \"'\n])[^{}\n]{0,200}\}",
    PRINTF,
)
_CHAT_TOKEN = r"<\|\w{1,30}\|>|\[/?INST\]|<</?SYS>>|<(?:start|end)_of_turn>|<<<dotprompt:[^>]*>>>"
# Lines at which a reader starts another turn or prompt.
_DIVIDER = r"^[ \t]*(?:\#?[ \t]*(?i:system|user|assistant|developer)(?:\[.*\])?:|---)[ \t]*$"
_UNCLOSED = r"\{[{%#]"

SLOT = re.compile(
    rf"\{{\{{(?!~?\s*(?:[#/!^]|else\b))[^{{}}]{{1,200}}\}}\}}\}}?|{'|'.join(_FIELDS)}"
)
CHAT_TOKEN = re.compile(_CHAT_TOKEN)
# A tag that is no slot: a statement, a comment or a partial.
STATEMENT = re.compile(r"\{[%#]|\{\{~?\s*(?:[#/!^>]|else\b)")
# Only a fix or a rewrite needs the rest, so they are compiled when first used.
_FORMAT_FIELD = r"(?<![{$])\{[\w.\[\]]*(?:![rsa])?(?::[^{}\s]*)?\}(?!\})"
_DOLLAR_FIELD = r"\$\{?[A-Za-z_]"
_OPENS = (
    r"\{%[-+]?\s*(?:if|for|raw|macro|call|filter|block|with|trans|autoescape|unless|case|capture"
    r"|set\s+\w+\s*(?:\||-?%\}))\b|\{%[-+]?\s*set\s+\w+\s*-?%\}|\{\{(?:\{\{(?!/)|~?\s*(?:#|\^\s*\w))"
)
_CLOSES = r"\{%[-+]?\s*end|\{\{(?:\{\{)?~?\s*/"


def marks_pattern(prompt: Prompt) -> re.Pattern[str]:
    """Finds the marks of every engine that may fill this prompt."""
    if prompt.syntax == "python":
        # Doubled braces are text here.
        marks = [r"(?P<text>\{\{|\}\})", r"\{[^{}]*\}", "[{}]", PRINTF]
    else:
        # A price in an example is only text, unless the prompt has slots that look like it.
        used = (f for f in _FIELDS if prompt.syntax == "dollar" or _holds(prompt, f))
        marks = [TAG.pattern, _UNCLOSED, *used]
    return re.compile("|".join([*marks, _CHAT_TOKEN, _DIVIDER, *_signs(prompt)]), re.MULTILINE)


def _signs(prompt: Prompt) -> Iterator[str]:
    """The characters that must not be added or dropped even where they open no slot."""
    text = prompt.text
    # Code anywhere may format a Python string.
    unknown = prompt.format == "python" and prompt.syntax == "any"
    if unknown or _holds(prompt, PRINTF):
        yield "%"
    if unknown or (prompt.syntax == "any" and _could_be_formatted(text)):
        yield "[{}]"
    if unknown or (prompt.syntax == "any" and _holds(prompt, _DOLLAR_FIELD)):
        yield r"\$"


def _holds(prompt: Prompt, pattern: str) -> bool:
    return re.search(pattern, prompt.text) is not None


def _could_be_formatted(text: str) -> bool:
    rest, fields = re.subn(_FORMAT_FIELD, "", text)
    unescaped = rest.replace("{{", " ").replace("}}", " ")
    return fields > 0 and "{" not in unescaped and "}" not in unescaped


def template_blocks(text: str) -> list[tuple[int, int]]:
    """The outermost branches, loops and other blocks. An unpaired one runs to the edge."""
    blocks: list[tuple[int, int]] = []
    depth = start = 0
    for tag in TAG.finditer(text):
        edge = re.match(f"(?P<opens>{_OPENS})|{_CLOSES}", tag[0])
        if edge and edge["opens"]:
            start, depth = start if depth else tag.start(), depth + 1
        elif edge:
            if depth == 1:
                blocks.append((start, tag.end()))
            elif not depth:
                blocks = [(0, tag.end())]
            depth = max(0, depth - 1)
    return [*blocks, (start, len(text))] if depth else blocks
