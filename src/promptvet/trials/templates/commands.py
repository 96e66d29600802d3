"""Skills and commands, filled in as Claude Code does, and prompt files as VS Code does."""

import re
import shlex
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.models.protocol import Turn
from promptvet.readers.text_settings import argument_names
from promptvet.trials.cases import INPUT, Case
from promptvet.trials.templates.base import Draft, SendAs, Template, affixed, with_roles
from promptvet.trials.templates.jinja import MissingVariableError, Values
from promptvet.trials.templates.jinja_limits import check_size
from promptvet.trials.templates.slots import Slot, cut, joined, slots_in
from promptvet.trials.values import as_text

_SHELL = r"(?<!\S)!`(?P<inline>[^`\n]++)`|```![ \t]*+\r?\n(?P<block>[^`]*+(?:`(?!``)[^`]*+)*+)```"
_ARGUMENT = (
    r"(?P<escape>(?<!\\)\\)?\$(?:ARGUMENTS\[(?P<index>\d{1,9})\]|(?P<short>\d{1,9})(?!\w)|%s)"
)
_NUMBERED = re.compile(r"\$\d(?!\w)")
# Their commands count from `$1`, or take no arguments at all.
_OTHER_TOOLS = frozenset({".codex", ".opencode", "opencode", ".cursor", ".gemini", ".qwen", ".roo"})
_EDITOR_VARIABLE = re.compile(
    r"""\$\{(?:input:([^:{}\n]{1,80}+)(?::[^{}\n]{0,400}+)?
      | (selection|selectedText|file(?:Basename(?:NoExtension)?|Dirname)?))\}""",
    re.X,
)


def check_numbering(prompt: Prompt) -> None:
    """Refuse a numbered argument in the command of a tool that counts in its own way."""
    folders = PurePath(prompt.source.path or "").parts[-4:-1]
    tool = next(iter(_OTHER_TOOLS.intersection(folders)), None)
    is_command = {"commands", "command", "prompts"}.intersection(folders)
    if tool and is_command and (found := _NUMBERED.search(prompt.messages[0].body)):
        raise InputError(f"`{found[0]}` in a command under {tool} is not supported; use $ARGUMENTS")


class CommandTemplate(Template):
    """A case's `input` is what is typed after the command's name."""

    def __init__(self, prompt: Prompt) -> None:
        self._named = argument_names(prompt.front_matter)
        names = "".join(rf"{re.escape(name)}(?![\w\[])|" for name in self._named)
        self._pattern = re.compile(f"{_SHELL}|{_ARGUMENT % f'(?P<name>{names}ARGUMENTS)'}")
        self._body = prompt.messages[0].body
        found = [match for match in self._pattern.finditer(self._body) if not match["escape"]]
        self._takes_arguments = any(
            match["name"] or match["index"] or match["short"] for match in found
        )
        whole = any(match["name"] == "ARGUMENTS" for match in found)
        super().__init__(prompt, {INPUT, *map(_column, found)}, [INPUT] if whole else [])

    def needed(self, send_as: SendAs | None = None) -> list[str]:
        return [INPUT] if send_as != "user" or self._takes_arguments else []

    def turns(self, case: Case, send_as: SendAs | None = None) -> list[Turn]:
        text, received = self._filled(self.bind(case.values))
        self.check(case)
        typed = None if received else as_text(case.values.get(INPUT)) or None
        if typed and send_as != "system":
            text, typed = f"{text.rstrip()}\n\nARGUMENTS: {typed}", None
            send_as = "user"
        return affixed(with_roles([(None, text)], typed, case.history, send_as), case)

    def fill(self, values: Values, history: Sequence[Turn] = ()) -> Sequence[Draft]:
        return [(None, self._filled(values)[0])]

    def _filled(self, values: Values) -> tuple[str, bool]:
        """The text, and whether any placeholder received an argument."""
        typed = values.get("ARGUMENTS", values.get(INPUT))
        words = _words(typed) if self._takes_arguments else []
        found: list[tuple[int, int, str]] = []
        received, size = False, 0
        for match in self._pattern.finditer(self._body):
            text = match[0][1:] if match["escape"] else self._value(match, values, typed, words)
            if text is not None:
                received |= not (match["escape"] or match["inline"] or match["block"])
                found.append((*match.span(), text))
                size += len(text)
                check_size(size)
        return joined(cut(self._body, found), {}), received

    def _value(
        self, match: re.Match[str], values: Values, typed: object, words: list[str]
    ) -> str | None:
        column = _column(match)
        if match["name"] == "ARGUMENTS":
            if typed is None and INPUT not in values:
                raise MissingVariableError(INPUT)
            return as_text(typed)
        if column in values:
            return as_text(values[column])
        if match["name"]:
            return "".join(words[self._named.index(column) :][:1])
        if match["index"] or match["short"]:
            return words[int(column)] if int(column) < len(words) else None
        raise InputError(
            f"the shell command `{column[:80]}` is never run; give each case its output, in a "
            "column whose name is that command"
        )


def _column(match: re.Match[str]) -> str:
    """What a case calls the value for this place, if it gives one by itself."""
    name = next(filter(None, match.group("name", "index", "short", "inline", "block")), "")
    return name.strip()


def _words(typed: object) -> list[str]:
    if isinstance(typed, list):
        return [as_text(word) for word in typed]
    try:
        return shlex.split(as_text(typed))
    except ValueError:
        # An apostrophe opens a quote that nothing closes.
        return as_text(typed).split()


class PromptFileTemplate(Template):
    """A `.prompt.md`. Its only variable takes a case's `input`, if no column has its name."""

    def __init__(self, prompt: Prompt) -> None:
        body = prompt.messages[0].body
        found = _EDITOR_VARIABLE.finditer(body)
        self._pieces = cut(body, ((*m.span(), Slot((m[1] or m[2]).strip(), m[0])) for m in found))
        super().__init__(prompt, (slot.name for slot in slots_in(self._pieces)))

    def bind(self, given: Values) -> dict[str, Any]:
        values = super().bind(given)
        if len(self.names) == 1 and INPUT in values and not self.names <= values.keys():
            values[min(self.names)] = values.pop(INPUT)
        return values

    def fill(self, values: Values, history: Sequence[Turn] = ()) -> Sequence[Draft]:
        return [(None, joined(self._pieces, values))]


def is_prompt_file(prompt: Prompt) -> bool:
    """Tools that copy one command to every agent leave `$ARGUMENTS` in VS Code's files too."""
    body = prompt.messages[0].body
    named = (prompt.source.path or "").lower().endswith(".prompt.md")
    return named and ("$ARGUMENTS" not in body or bool(_EDITOR_VARIABLE.search(body)))
