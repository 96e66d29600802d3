"""Prompty's messages, as the `prompty` package renders them in each of the two layouts.

A role line is marked in the template before it is filled in, so that no value can be one.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, NoReturn

from promptvet.document.prompt import Prompt
from promptvet.errors import InputError
from promptvet.models.protocol import Turn
from promptvet.readers.declarations import dig
from promptvet.readers.names import role_named
from promptvet.readers.prompty import declared_inputs, engine_of, is_first_layout
from promptvet.trials.history import read_history
from promptvet.trials.templates import nunjucks
from promptvet.trials.templates.base import SendAs
from promptvet.trials.templates.chevron import Mustache
from promptvet.trials.templates.declared import CONVERSATIONS, DeclaredTemplate
from promptvet.trials.templates.jinja import MARK, MissingVariableError, Values
from promptvet.trials.templates.prompty_jinja import PromptyJinja

_FIRST_ROLES = ("system", "user", "assistant", "function")
_ROLES = ("system", "user", "assistant", "developer")
_MEDIA = ("image", "file", "audio")

# A word or a placeholder, then a colon, with nothing else on the line but the tags of blocks.
_ROLE_LINE = re.compile(
    r"(?P<before>(?:^|%\}|#\}|\{\{[#^/!][^{}\n]{1,100}+\}\}|(?P<after>\}\}))[ \t]*+#?[ \t]*+)"
    r"(?P<role>(?i:system|user|assistant|developer|function)|\{\{(?P<value>[^{}\n]{1,200}+)\}\})"
    r"(?P<attributes>\[\w++ *+=[^\]\n]{0,500}+\])?(?=[ \t]*+:[ \t]*+(?:$|\{[%#]|\{\{[#^/]))",
    re.M,
)
# A mark's letter is `r` where a role is meant, and `v` where a value may be anything.
_MARKED = re.compile(rf"\s*+#?\s*+{MARK}([rv]);\s*+(\w{{1,9}}?)\s*+{MARK};(\[[^\]]*+\])?\s*+:\s*+")
_JOINED = re.compile(rf"{MARK}r;({'|'.join(_ROLES)}){MARK};", re.I)
_MARKS = re.compile(rf"{MARK}[rv]?;", re.I)
_THREAD = re.compile(rf"{MARK}t(\d++);")
_IMAGE = re.compile(r"!\[[^\]\[]*+\]\([^\n\"()]*+\)")


class _Placed(str):
    """Stands for an input that is no text, and tells where the template puts it."""

    name: str

    def __iter__(self) -> NoReturn:
        raise InputError(f"Prompty cannot loop over `{self.name}`; write `{{{{{self.name}}}}}`")


class _Nunjucks:
    """What Prompty's TypeScript package renders with."""

    def __init__(self, source: str) -> None:
        self.variables, self.inner_names = set(nunjucks.variables(source)), set[str]()
        self.render = partial(nunjucks.render, source)


_ENGINES: dict[str, type[PromptyJinja | _Nunjucks | Mustache]] = {
    "jinja2": PromptyJinja,
    "nunjucks": _Nunjucks,
    "mustache": Mustache,
}


class _Section(NamedTuple):
    role: str
    lines: list[str]


class PromptyTemplate(DeclaredTemplate):
    """A template that is divided into turns once it is filled in."""

    first_role = "system"

    def __init__(self, prompt: Prompt) -> None:
        self._first_layout = first = is_first_layout(prompt.front_matter)
        source = prompt.template or ""
        source = source.lstrip() if prompt.messages[0].body_start else source
        if first and (image := _IMAGE.search(source)):
            raise InputError(f"`{image[0][:60]}` is sent as an image; only text can be tested")
        marked = _ROLE_LINE.sub(_mark, source)
        name = engine_of(prompt.front_matter)
        marked = marked.removesuffix("\n") if first and name == "jinja2" else marked
        self._engine = engine = _ENGINES[name](marked)
        inputs = declared_inputs(prompt.front_matter)
        kinds = {name: str(dig(each, "kind") or dig(each, "type")) for name, each in inputs.items()}
        self._threads = [name for name, kind in kinds.items() if kind == "thread"]
        self._placed = [name for name, kind in kinds.items() if kind in ("thread", *_MEDIA)]
        # An input is optional unless it says otherwise. The first layout has no such default.
        stated = {name: dig(each, "required") for name, each in inputs.items()}
        self._demanded = [name for name in inputs if stated[name]]
        waived = {name for name in inputs if stated[name] is False} | set(self._threads)
        self._optional = {*CONVERSATIONS, *waived, *(() if first else inputs)} - {*self._demanded}
        names = engine.variables | engine.inner_names | set(self._threads)
        self._wanted = engine.variables - waived - CONVERSATIONS - prompt.defaults.keys()
        required = {*self._demanded, *(engine.variables - self._optional)} - set(self._threads)
        super().__init__(prompt, names, required, kinds)

    @property
    def places_history(self) -> bool:
        return "history" in self.names or not self._engine.variables.isdisjoint(self._threads)

    def needed(self, send_as: SendAs | None = None) -> list[str]:
        """With the inputs that are optional only because they do not say."""
        return sorted(self._wanted | self.required) if self._wanted else super().needed(send_as)

    def fill(self, values: Values, history: Sequence[Turn] = ()) -> Sequence[Turn]:
        threads = {name: _thread(name, values[name]) for name in self._threads if name in values}
        if history and self.places_history and self._threads and "history" not in self._threads:
            if threads:
                raise InputError(f"both `history` and `{next(iter(threads))}` hold earlier turns")
            used = (name for name in self._threads if name in self._engine.variables)
            threads = dict.fromkeys([] if "history" in self.names else [next(used)], history)
        for name in self._demanded:
            if name not in values and name not in threads:
                raise MissingVariableError(name)
        stand_ins = {name: _Placed(f"{MARK}t{n};") for n, name in enumerate(self._placed)}
        for name, stand_in in stand_ins.items():
            stand_in.name = name
        text = self._engine.render({**values, **stand_ins}, self._optional)
        turns = [
            turn
            for section in self._sections(text, values)
            for turn in self._turns(section, threads)
        ]
        # A thread that the template does not place goes last.
        return turns if _THREAD.search(text) else sum(map(list, threads.values()), turns)

    def _sections(self, text: str, values: Values) -> list[_Section]:
        first = self._first_layout
        sections = [_Section(self.first_role, [])]
        as_written = first or isinstance(self._engine, _Nunjucks)
        lines = text.split("\n") if as_written else text.splitlines()
        for number, line in enumerate(lines, 1):
            marked = _MARKED.fullmatch(line)
            role = marked[2].lower() if marked else ""
            # The first layout's role line takes no attributes, and needs its line break.
            spoilt = first and marked and (marked[3] or number == len(lines))
            if not marked or spoilt or role not in (_FIRST_ROLES if first else _ROLES):
                sections[-1].lines.append(line)
            elif marked[1] == "v":
                # A case's own value is text. An item of a loop may be meant as either.
                if marked[2] not in values.values():
                    raise InputError(f"a value would make the line `{role}:`, and so add a turn")
                sections[-1].lines.append(line)
            else:
                sections.append(_Section(role, []))
        if not first:
            return [section for section in sections if section.lines]
        for section in sections[1:-1]:
            if not "".join(section.lines).strip():
                raise InputError(f"the turn `{section.role}:` is empty, which Prompty rejects")
        return [section for section in sections if "".join(section.lines).strip()]

    def _turns(self, section: _Section, threads: dict[str, Sequence[Turn]]) -> Iterator[Turn]:
        text = "\n".join(section.lines)
        if not self._first_layout and (joined := _JOINED.search(text)):
            raise InputError(f"the line `{joined[1]}:` is joined to other text once filled in")
        pieces = _THREAD.split(text := _MARKS.sub("", text))
        if len(pieces) > 3:
            raise InputError("a turn places two threads or media, of which Prompty fills in one")
        if len(pieces) == 1:
            yield _turn(section.role, text.strip(None if self._first_layout else "\n"))
            return
        for number, piece in enumerate(pieces):
            if number % 2 and (name := self._placed[int(piece)]) not in self._threads:
                raise InputError(f"`{name}` is an image, a file or audio; only text can be tested")
            if number % 2:
                yield from threads.get(self._placed[int(piece)], ())
            elif piece.strip():
                yield _turn(section.role, piece.strip())


def _mark(line: re.Match[str]) -> str:
    value = (line["value"] or "role").strip()
    # A tag that opens a section is no placeholder.
    if value.startswith(("#", "^", "/", "!")):
        return line[0]
    letter = "r" if "role" in value.lower() and not line["after"] else "v"
    return f"{line['before']}{MARK}{letter};{line['role']}{MARK};{line['attributes'] or ''}"


def _turn(role: str, text: str) -> Turn:
    if role == "function":
        raise InputError("a `function:` turn answers no call, so it cannot be sent")
    return Turn(role_named(role) or "system", text, developer=role == "developer")


def _thread(name: str, value: object) -> Sequence[Turn]:
    turns = read_history(value)
    if value and not turns and value != "[]":
        raise InputError(f"`{name}` is a thread, so it must be a list of {{role, content}}")
    return turns
