"""A reply, or a part of one."""

import re
from functools import cached_property

from promptvet.constraints.replies.data import Data, closing_json, read_data, text_of, values_of
from promptvet.constraints.replies.labels import labelled, tagged, unlisted
from promptvet.constraints.replies.layout import Layout, has_content, is_heading, read_layout
from promptvet.constraints.replies.scope import Scope
from promptvet.constraints.replies.sentences import Sentences, find_sentences, is_finished
from promptvet.english import words

_FENCED = re.compile(r"(?ms)^[ \t]*(`{3,}|~{3,})([^\n`]*)\n(.*?)(?:\n?[ \t]*\1[`~]*[ \t]*$|\Z)")
_NOT_PROSE = r"""(?x)``[^\n]{1,400}?``|`[^`\n]{1,400}`
    | (?<=\])\([^\s()]{1,2000}\) | \b(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)\]"'*]
    | (?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+
    | (?<![\w/.<*-])(?:(?:~|\.\.?)?/|[A-Z]:\\)[\w.\\/-]*\w
    | (?<![\w/.-])(?:[\w.-]{1,80}/){1,20}[\w-]{1,80}\.[a-z]{1,5}\b"""
_UNSPACED = "[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]"
LONGEST_ASIDE = 8
_AROUND_A_WORD = ".,;:!?()[]\"'“”‘’*_"


class Passage:
    """`separator` is what the prompt says divides the reply's parts."""

    # The prompt says that blank lines divide the paragraphs.
    is_spaced = False
    # The prompt leaves the names of JSON keys to the reply, so they are its wording too.
    chose_keys = False

    def __init__(self, text: str, separator: str | None = None) -> None:
        self.text: str = text.replace("\r\n", "\n").strip()
        self.separator: str | None = separator

    def parts(self, scope: Scope) -> "list[Passage]":
        """The parts that a scope names; none where they cannot be found."""
        if scope.whole:
            return [self]
        outer = self.parts(scope.within) if scope.within else [self]
        found = [value for passage in outer for value in passage._values(scope)]
        if isinstance(scope.which, int):
            found = found[-1:] if scope.which < 0 else found[scope.which - 1 : scope.which]
        elif scope.which is None and not scope.name and len(found) > 1:
            return []
        return [_passage(value) for value in found if value is not None]

    @cached_property
    def _fence(self) -> re.Match[str] | None:
        fence = _FENCED.match(self.text)
        return fence if fence and fence.end() == len(self.text) else None

    @cached_property
    def unfenced(self) -> str:
        """The text inside a code fence that wraps all of it, else the text."""
        return self._fence[3].strip() if self._fence else self.text

    @cached_property
    def data(self) -> Data | None:
        """The object or list that it is, in JSON or YAML."""
        return read_data(self.unfenced, self._fence[2].strip().lower() if self._fence else "")

    @cached_property
    def without_code_blocks(self) -> str:
        if self._fence and self._fence[2].strip().lower() in words("prose_languages"):
            return self.unfenced
        return _FENCED.sub("", self.text)

    @cached_property
    def prose(self) -> str:
        """The text without code, URLs, addresses and paths. Of JSON, only its strings."""
        is_json = self.data is not None and self.unfenced[:1] in "{["
        return re.sub(_NOT_PROSE, "", text_of(self.data) if is_json else self.without_code_blocks)

    @cached_property
    def layout(self) -> Layout:
        return read_layout(self.text)

    @cached_property
    def words(self) -> list[str]:
        return split_words(self.text)

    @property
    def has_spaced_words(self) -> bool:
        return len(re.findall(_UNSPACED, self.text)) * 4 <= len(self.text)

    @cached_property
    def lines(self) -> list[str]:
        return [line for line in self.unfenced.split("\n") if line.strip()]

    @cached_property
    def sentences_by_block(self) -> list[Sentences]:
        return [find_sentences(block) for block in self.layout.prose or [self.unfenced]]

    @cached_property
    def sentences(self) -> list[str]:
        return [text for block in self.sentences_by_block for text in block.texts]

    @cached_property
    def divisions(self) -> list[str]:
        """The stretches between the prompt's own separators."""
        pieces = self.text.split(self.separator) if self.separator else [self.text]
        return [piece.strip() for piece in pieces if has_content(piece)]

    @cached_property
    def blocks(self) -> list[str]:
        """The stretches between blank lines. A code block is one."""
        closed = _FENCED.sub(
            lambda code: "\n".join(filter(str.strip, code[0].split("\n"))), self.text
        )
        lines = "\n".join(line if line.strip() else "" for line in closed.split("\n"))
        return [block.strip() for block in lines.split("\n\n") if has_content(block)]

    @cached_property
    def paragraphs(self) -> list[str]:
        if len(self.divisions) > 1:
            return self.divisions
        return [block for block in self.blocks if not is_heading(block)]

    @cached_property
    def title(self) -> str | None:
        for line in self.lines:
            if title := line.partition("<<")[2].rpartition(">>")[0]:
                return title.strip(" *")
        first = self.lines[0] if self.lines else ""
        label, _, value = first.partition(":")
        if label.strip("#*_ ").lower() == "title":
            return value.strip(" *") or None
        is_title = is_heading(first) and (first[0] == "#" or len(self.lines) > 1)
        return first.lstrip("#").strip(" *") if is_title else None

    @cached_property
    def answer(self) -> str | None:
        """The final part, after any reasoning; None if nothing marks one."""
        text = self.text
        for tag in sorted(words("answer_tags"), key=lambda tag: "answer" not in tag):
            if (inside := tagged(text, tag)) and text.lower().endswith(f"</{tag}>"):
                return inside[-1]
        closers = [f"</{tag}>" for tag in words("reasoning_tags")]
        after = max((text.rfind(c) + len(c) for c in closers if c in text), default=0)
        text = text[after:].strip()
        if after and text.startswith(("{", "[")):
            return text
        for label in sorted(words("answer_labels"), key=lambda label: (-len(label), label)):
            if under := tagged(text, label) or labelled(text, label):
                return under[-1]
        if after:
            return text or None
        fences = [fence[0] for fence in _FENCED.finditer(text) if fence.end() == len(text)]
        return fences[0] if fences else closing_json(text)

    def section(self, name: str) -> str | None:
        """The text under the heading, label or tag `name`."""
        return next(iter(self._sections(name)), None)

    def _sections(self, name: str) -> list[str]:
        return tagged(self.text, name) or labelled(self.unfenced, name)

    def _fields(self, name: str) -> list[object]:
        data = Passage(self.answer).data if self.data is None and self.answer else self.data
        if data is not None and (values := values_of(data, name)):
            return values
        return [*(tagged(self.text, name) or labelled(self.unfenced, name, inline=True))]

    def _items(self) -> list[object]:
        if isinstance(self.data, list):
            return self.data
        return [item.text for item in self.layout.items if not item.inside]

    def _values(self, scope: Scope) -> list[object]:
        match scope.part:
            case "field" if scope.name:
                values = self._fields(scope.name)
                if scope.which is None:
                    return values
                return [item for value in values for item in _passage(value)._items() or [value]]
            case "field":
                return list(self.data.values()) if isinstance(self.data, dict) else []
            case "section" if scope.name:
                return (
                    [*self._sections(scope.name)] if self.data is None else self._fields(scope.name)
                )
            case "section" if len(self.divisions) > 1:
                return [*self.divisions]
            case "answer":
                return [self.answer]
            case "bullet":
                return [*self.layout.outermost(numbered=False)] or self._items()
            case "step":
                return [*self.layout.outermost(numbered=True)] or self._items()
            case "item":
                return self._items()
            case "word":
                return [word.strip(_AROUND_A_WORD) for word in self.words]
            case "paragraph" | "stanza" if scope.which == "each":
                return [text for text in self.paragraphs if not is_aside(text)] or [
                    *self.paragraphs
                ]
            case "paragraph" | "stanza":
                return [*self.paragraphs]
            case "sentence" | "line":
                return list(getattr(self, f"{scope.part}s"))
            case "table":
                return [block for block in self.blocks if read_layout(block).tables]
            case "body":
                subject, _, body = self.unfenced.partition("\n")
                return [body] if labelled(subject, "subject") else []
            case "heading":
                return [text for _, text in self.layout.headings]
            case "title" if self.data is not None:
                return self._fields("title")
            case "title":
                # A reply of one line is its own title, unless that is a full sentence.
                is_own = len(self.lines) == 1 and (self.text[-1] != "." or len(self.words) <= 8)
                return [self.title] if self.title else [*self.lines] if is_own else []
        return []


def split_words(text: str) -> list[str]:
    spaced = " ".join(map(unlisted, text.split("\n"))).replace("—", " ").replace("|", " ")
    return list(filter(has_content, spaced.split()))


def is_aside(block: str) -> bool:
    """Whether it is a greeting, subject line, sign-off or lead-in, and so may be no paragraph."""
    first, _, rest = block.partition("\n")
    if first.rstrip().endswith(",") and len(first.split()) <= 4:
        return len(rest.split()) <= 2 * LONGEST_ASIDE and not is_finished(rest)
    is_short = len(block.split()) <= LONGEST_ASIDE
    return not rest and (
        block.endswith(":") or not is_finished(block) or (is_short and "!" in block)
    )


def _passage(value: object) -> Passage:
    passage = Passage(text_of(value))
    if isinstance(value, dict | list):
        passage.data = value
    return passage
