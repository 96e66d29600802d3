"""The reply's format, and elements of layout that it must or must not use."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from promptvet.constraints.clauses import Clause
from promptvet.constraints.frames import Frame, ends_noun, find_frame
from promptvet.constraints.literals import terms_at, terms_below
from promptvet.constraints.model import REPLY, Clash, Family, Mention, Requirement, Result
from promptvet.constraints.polarity import negation
from promptvet.constraints.replies import Passage, syntax_fault
from promptvet.constraints.vocabulary import Pattern, meaning, triggers, words
from promptvet.document import Document

TRIGGERS = triggers("formats") | {
    "json",
    "yaml",
    "xml",
    "csv",
    "html",
    "bold",
    "list",
    "code",
    "number",
    "italicize",
    "italicise",
}

_NESTED_ITEM = re.compile(r"(?m)^(?:[-*+]|\d+[.)]) .*\n+[ \t]{2,}(?:[-*+]|\d+[.)]) ")
_RULE = re.compile(r"(?m)^(?:-{3,}|\*{3,}|_{3,})$")
_MARKDOWN = {"markdown", "table", "headings", "bold", "italics", "code_block", "blockquote"}
_LISTS = {"list", "bullets", "numbered_list", "nested_list"}
_RULES_OUT_WHEN_BANNED = {"markdown": _MARKDOWN, "list": _LISTS}
_RULES_OUT_WHEN_WHOLE = {"plain_text": _MARKDOWN, "prose": _LISTS | {"table"}}
_STRICT_DATA = {"json", "yaml", "xml", "csv", "tsv", "toml"}
_SHAPES = {"table", "bullets", "numbered_list", "prose", "verse"}
_ELEMENTS = {
    "headings",
    "bold",
    "italics",
    "links",
    "blockquote",
    "nested_list",
    "horizontal_rule",
    "diagram",
}


@dataclass(frozen=True)
class Format(Requirement):
    format: str
    forbidden: bool = False
    # The whole text is to be in this format, rather than just use it somewhere.
    whole: bool = False
    keys: tuple[str, ...] = ()
    # No key but those is allowed.
    closed: bool = False
    kind: str = "format"
    family: Family = "structural"

    @property
    def name(self) -> str:
        if self.format in words("data_formats"):
            return "LaTeX" if self.format == "latex" else self.format.upper()
        return "Markdown" if self.format == "markdown" else self.format.replace("_", " ")

    @property
    def forbids(self) -> bool:
        return self.forbidden

    @property
    def checkable(self) -> bool:
        if self.format in words("data_formats"):
            return self.format not in ("html", "latex") and (self.whole or self.forbidden)
        return self.format not in ("verse", "diagram") and not (
            self.format == "prose" and self.forbidden
        )

    @property
    def markup(self) -> str | None:
        return None if self.forbidden else self.format

    @property
    def topics(self) -> tuple[str, ...]:
        tags = ("literal",) if self.forbidden and self.format in ("xml", "html") else ()
        return ("markup", "edges") if self.is_data else ("markup", *tags)

    @property
    def is_data(self) -> bool:
        """Whether the whole text is to be data for a program to parse."""
        return self.whole and not self.forbidden and self.format in _STRICT_DATA

    @property
    def holds_several(self) -> bool:
        """Whether several things go into one of it, as the rows of a table do."""
        return not self.forbidden and self.format in _STRICT_DATA | _LISTS | {"table"}

    def describe(self) -> str:
        if self.forbidden:
            return f"no {self.name}"
        keys = f" with the keys {', '.join(self.keys)}" if self.keys else ""
        return f"{'format:' if self.whole else 'uses'} {self.name}{keys}"

    def check(self, passage: Passage) -> Result:
        if self.format in _STRICT_DATA:
            fault = syntax_fault(self.format, passage.unfenced, self.keys, closed=self.closed)
            return Result.of((fault is None) != self.forbidden, fault or f"valid {self.name}")
        elements = _elements(passage)
        if self.format in _RULES_OUT_WHEN_WHOLE:
            found = elements & _RULES_OUT_WHEN_WHOLE[self.format]
            if self.forbidden or not self.whole:
                return Result.unchecked(f"code cannot tell how much {self.name} is meant")
            return Result.of(not found, _has(found) if found else f"is {self.name}")
        found = elements & _RULES_OUT_WHEN_BANNED.get(self.format, {self.format})
        if not found and not self.forbidden and self.format in ("markdown", "list"):
            return Result.unchecked(f"no markup, which may still be meant as {self.name}")
        return Result.of(bool(found) != self.forbidden, _has(found) if found else f"no {self.name}")

    def clash(self, other: Requirement) -> Clash | None:
        if other.markup in self._rules_out():
            needed = Format(other.markup or "").name
            message = f"one rule needs {needed} and the other rules it out"
            return Clash("format-conflict", message, f"allow {needed}, or stop asking for it")
        if "literal" in self.topics and any(re.match(r"<\w+>", text) for text in other.literals):
            message = f"one rule needs a tag and the other rules out {self.name}"
            return Clash("format-conflict", message, "allow that tag, or stop asking for it")
        if self.closed and isinstance(other, Format) and (extra := {*other.keys} - {*self.keys}):
            message = f"the key {min(extra)} is both required and ruled out"
            return Clash("format-conflict", message, "list the same keys in both rules")
        if self.whole and not self.forbidden and isinstance(other, Format):
            return self._rival(other)
        return None

    def _rules_out(self) -> set[str]:
        if self.forbidden:
            return _RULES_OUT_WHEN_BANNED.get(self.format, {self.format})
        if self.is_data:
            return {"headings"} if "sv" in self.format else {"headings", "table"}
        return _RULES_OUT_WHEN_WHOLE.get(self.format, set()) if self.whole else set()

    def _rival(self, other: "Format") -> Clash | None:
        if not other.whole or other.forbidden or other.format == self.format:
            return None
        both = {self.format, other.format}
        documents = words("data_formats") | {
            "markdown",
            "plain_text",
            "prose",
            "numbered_list",
            "bullets",
        }
        if (self.is_data and other.format in documents and both != {"csv", "plain_text"}) or (
            both <= _SHAPES or both == {"html", "markdown"} or both == {"html", "plain_text"}
        ):
            message = f"a reply cannot be both {self.name} and {other.name}"
            advice = (
                f"choose {self.name} or {other.name}, or say which part of the reply takes each"
            )
            return Clash("format-conflict", message, advice, "critical" if self.is_data else "high")
        return None


def _elements(passage: Passage) -> set[str]:
    layout = passage.layout
    present = {
        "table": layout.tables,
        "bullets": layout.bullets,
        "numbered_list": layout.numbered,
        "headings": layout.headings,
        "bold": layout.bold,
        "italics": layout.italics,
        "code_block": "```" in passage.text or "~~~" in passage.text,
        "blockquote": layout.quotes,
        "horizontal_rule": _RULE.search(passage.text),
        "nested_list": _NESTED_ITEM.search(passage.text),
        "links": layout.links or "://" in passage.text,
    }
    return {name for name, found in present.items() if found}


def _has(elements: set[str]) -> str:
    return "has " + ", ".join(sorted(element.replace("_", " ") for element in elements))


_NAME = Pattern(
    r"(?<![\w./-])(?P<name>@formats)(?P<suffix>[ -](?:format(?:ting|ted)?|form|syntax|style)\b"
    r"| output\b)?"
)
CUE = Pattern(r"\b(?:@formats|bold|italici[sz]e|number (?!of))")
_KEYS = Pattern(r"\b(?:keys?|fields?|properties|attributes)\b(?: (?:named|called))?")
_CLOSED = Pattern(
    r"\b(?:only|exactly) (?:the |these |@numbers |\d )*(?:following )?(?:keys|fields)"
    r"|no other (?:keys|fields)"
)
_ONLY = Pattern(r"\b(?:only|entire|whole|exclusively|nothing (?:but|else))\b")
_ALTERNATIVES = Pattern(r"@formats(?: format)?,? or (?:@word ){0,2}@formats")
_VERBS = {"bold": "bold", "italicize": "italics", "italicise": "italics", "number": "numbered_list"}
_BESIDE_DATA = Pattern(
    r"\b(?:after|before|below|above|outside|precede|follow) the (?:json|yaml|xml|csv)\b"
)
_ADDS_PROSE = frozenset(
    {
        "add",
        "write",
        "explain",
        "include",
        "summarize",
        "summarise",
        "follow",
        "precede",
        "give",
        "provide",
    }
)
_TAKES_OBJECT = Pattern(r" (?:@determiners|key|important|\w+s\b(?! for))")
_ANYTHING = Pattern(r" (?:any|your\b|text\b)")
_HOLDS_TOPIC = Pattern(r" of (?!@number|@comparators|no\b)")


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    if (
        clause.verb in _VERBS
        and not clause.subject
        and _TAKES_OBJECT.match(clause.text, clause.verb_end)
    ):
        forbidden = negation(clause, clause.verb_start, clause.verb_end) is not None
        requirement = Format(_VERBS[clause.verb], forbidden)
        if not forbidden or _ANYTHING.match(clause.text, clause.verb_end):
            yield Mention(
                requirement, clause.verb_start, len(clause.text), REPLY, implied=not forbidden
            )
    beside = _BESIDE_DATA.search(clause.text) if clause.verb in _ADDS_PROSE else None
    if beside and not clause.permits and negation(clause, clause.verb_end, clause.verb_end) is None:
        yield Mention(Format("prose", whole=True), *beside.span(), REPLY, implied=True)
        return
    for match in _NAME.finditer(clause.text):
        name = meaning("formats", match["name"])
        if (
            name == "json"
            and match.end() <= clause.verb_start
            and clause.verb in ("have", "contain", "include")
        ):
            keys, end = _keys(clause, document, match.end())
            if keys and negation(clause, end - 1, end) is None:
                closed = _CLOSED.search(clause.text) is not None
                yield Mention(Format(name, False, True, keys, closed), match.start(), end)
        if (
            not ends_noun(clause.text, match.end())
            or match.start() == clause.verb_start < clause.verb_end
        ):
            continue
        frame = find_frame(clause, *match.span())
        if not frame or not _is_about_layout(clause, match["name"], name, frame, match.span()):
            continue
        whole = not frame.forbidden and _is_whole(clause, name, frame)
        keys, end = _keys(clause, document, match.end()) if name in ("json", "yaml") else ((), 0)
        either = not frame.forbidden and _ALTERNATIVES.search(clause.text) is not None
        yield Mention(
            Format(name, frame.forbidden, whole, keys, bool(keys and _CLOSED.search(clause.text))),
            frame.start,
            max(end, match.end()),
            doubt="it offers a choice of formats" if either else None,
            condition=frame.purpose,
            yields=either,
            implied=frame.implied,
        )


def _is_about_layout(
    clause: Clause, noun: str, name: str, frame: Frame, at: tuple[int, int]
) -> bool:
    """Rule out the everyday senses: "a list of cities", "a table of contents", "fix formatting"."""
    text = clause.text
    if noun == "formatting":
        return frame.forbidden
    if noun == "header":
        return text.endswith("own ", 0, at[0])
    if noun.endswith("-separated") and frame.how != "medium":
        return False
    if frame.implied and name in ("links", "list", "html", "latex"):
        return False
    if noun == "link" and text.endswith(("include a ", "add a ", "provide a "), 0, at[0]):
        return not frame.forbidden
    if noun in ("paragraphs", "link", "url", "numbering"):
        counted = text[: at[0]].rstrip()[-1:].isdigit()
        return noun == "paragraphs" and frame.how == "medium" and not counted and "in " in text
    if name == "list":
        return frame.forbidden or (
            frame.how == "medium"
            and not _HOLDS_TOPIC.match(text, at[1])
            and clause.text[clause.verb_end : at[0]].strip() not in ("a", "me a")
        )
    if frame.how == "bare" and not frame.forbidden:
        return bool(clause.label or _ONLY.search(text) or clause.verb or "format" in text)
    return not text.startswith(" of contents", at[1])


def _is_whole(clause: Clause, name: str, frame: Frame) -> bool:
    if name in _ELEMENTS or frame.partial:
        return False
    if frame.how != "use" or _ONLY.search(clause.text):
        return True
    return clause.verb == "use" and name in _STRICT_DATA | {"plain_text", "prose", "markdown"}


def _keys(clause: Clause, document: Document, at: int) -> tuple[tuple[str, ...], int]:
    label = _KEYS.search(clause.text, at)
    if not label:
        return (), 0
    if terms := terms_at(
        clause, label.end() + clause.text.startswith(', "', label.end()), bare=True
    ):
        listed = terms.quoted or len(terms.texts) > 1
        named = listed and not terms.alternatives and not any(" " in key for key in terms.texts)
        return (terms.texts, terms.end) if named else ((), 0)
    return terms_below(clause, document, longest=1), 0
