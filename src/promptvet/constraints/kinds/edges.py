"""What a reply, or a part of it, starts or ends with."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from promptvet.constraints.clauses import Clause
from promptvet.constraints.kinds.formats import Format
from promptvet.constraints.kinds.wording import EMOJI
from promptvet.constraints.literals import Terms, has_stand_in, terms_at, terms_below
from promptvet.constraints.model import REPLY, Clash, Family, Mention, Requirement, Result, Scope
from promptvet.constraints.noun_phrases import phrase_at, scope_of_phrase
from promptvet.constraints.polarity import negation
from promptvet.constraints.replies import Passage
from promptvet.constraints.vocabulary import Pattern, define, lemmas, meaning, table
from promptvet.document import Document

_VERBS = (*lemmas("openers_of_text"), *lemmas("closers_of_text"))
TRIGGERS = frozenset(verb.split()[0] for verb in _VERBS) | {"first", "last", "final"}

CUE = Pattern(
    r"[\"`:<\[{}#\x02]|\b(?:@marks|@brackets|question|token|marker|tag|string|words?|keyword"
    r"|letter|exact\w*|with \w+\W*$|be \w+\W*$|with \w+ on)"
)

_DECORATION = " \t\n\"'“”*_#>`"


@dataclass(frozen=True)
class Edge(Requirement):
    """The text starts or ends with one of `options`."""

    options: tuple[str, ...]
    forbidden: bool = False
    # "starts_with" or "ends_with".
    kind: str = "starts_with"
    family: Family = "lexical"

    @property
    def forbids(self) -> bool:
        return self.forbidden

    @property
    def checkable(self) -> bool:
        return not any(len(option) > 3 and has_stand_in(option) for option in self.options)

    @property
    def literals(self) -> tuple[str, ...]:
        if self.forbidden or len(self.options) > 1:
            return ()
        return ("🙂",) if self.options == ("emoji",) else self.options

    @property
    def topics(self) -> tuple[str, ...]:
        return ("edges",)

    def describe(self) -> str:
        options = " or ".join(
            f'"{option}"' if option != "emoji" else "an emoji" for option in self.options
        )
        return f"{'never ' * self.forbidden}{self.kind.replace('_', ' ')} {options}"

    def matches(self, text: str) -> bool:
        return any(_at_edge(option, text, self.kind == "starts_with") for option in self.options)

    def check(self, passage: Passage) -> Result:
        text = " ".join(passage.text.split())
        size = max(30, *map(len, self.options))
        edge = text[:size] if self.kind == "starts_with" else text[-size:]
        detail = f'{self.kind.replace("_", " ")} "{edge}"'
        return Result.of(self.matches(passage.text) != self.forbidden, detail)

    def clash(self, other: Requirement) -> Clash | None:
        verb = "start" if self.kind == "starts_with" else "end"
        if self.forbidden:
            return None
        if isinstance(other, Format) and other.format == "json" and other.is_data:
            fits = any(
                option.strip()[0 if verb == "start" else -1] in '{}[]`"' for option in self.options
            )
            advice = "move that text into a field of the JSON, or drop it"
            return None if fits else Clash("edge-conflict", f"JSON cannot {verb} this way", advice)
        if not isinstance(other, Edge) or other.kind != self.kind:
            return None
        if other.forbidden:
            clashes = all(map(other.matches, self.options))
        else:
            clashes = not any(map(other.matches, self.options)) and not any(
                map(self.matches, other.options)
            )
        advice = f"keep one way to {verb}, or say which comes first"
        return (
            Clash("edge-conflict", f"no reply can {verb} as both rules say", advice)
            if clashes
            else None
        )


def _at_edge(option: str, text: str, at_start: bool) -> bool:
    wanted, text = (" ".join(part.replace("’", "'").lower().split()) for part in (option, text))
    for candidate in (text, text.strip(_DECORATION)):
        if option == "emoji":
            edge = candidate[:1] if at_start else candidate.rstrip("\ufe0f.!")[-1:]
            found = re.match(EMOJI, edge) is not None
        elif at_start:
            wanted = wanted.rstrip(".,") or wanted
            after = candidate[len(wanted) : len(wanted) + 1]
            found = candidate.startswith(wanted) and not (after.isalnum() and wanted[-1].isalnum())
        else:
            found = candidate.endswith(wanted) or (
                wanted[-1].isalnum() and candidate.rstrip(".!").endswith(wanted)
            )
        if found:
            return True
    return False


define("edge_verb", r"\b(?:(?P<start>@openers_of_text~)|@closers_of_text~)(?: off| out)?+")
define(
    "naming",
    r"(?:(?:exactly|only|just|either) )?(?:(?:the|this|these|an?) )?"
    r"(?:(?:exact|following|literal|same|single) )*"
    r"(?P<noun>(?:key)?words?|phrase|sentence|line|question|text|string|tag|token|marker|signature"
    r"|sign-off|greeting|disclaimer|statement|message|letter|character|prefix)?"
    r"(?: of\b| exactly\b)?",
)
_BY_VERB = Pattern(
    r"@edge_verb(?P<object>(?: (?!with\b)[\w'-]+){0,6}?) "
    r"(?:with|by (?:saying|writing|asking|stating)|on|in)"
    r"\b ?@naming|(?<=that\s)(?:begins|starts|ends) (?=\")|\bsign (?:off |(?:@word ){1,3}?)as\b ?"
)
_BY_POSITION = Pattern(
    r"\b(?:(?P<start>first|opening|beginning)|last|final|closing|end(?:ing)?)"
    r"(?: (?P<unit>words?|sentence|line|characters?|punctuation(?: mark)?|thing))?"
    r"(?P<object> (?:of|in) (?:@word ?){1,4}?| you (?:say|write|output))?"
    r" (?:@modals (?:always |never |not )?(?:be|read|say)|(?:is|are)(?: always)?|be)\b ?@naming"
)
_PLACED = Pattern(
    r"(?:@literal|(?P<mark>@marks)) (?:at the (?:very )?(?:(?P<start>start|beginning)|end)"
    r"|(?:as |(?:@modals )be )?(?:the|your) (?:very )?"
    r"(?:(?P<first>first|opening)|last|final|closing))\b(?: (?:words?|line|sentence))?"
    r"(?P<object> of(?: @word){1,3})?"
)
_MARK = Pattern(r" ?(?:(?:an?|one|the) )?(?:single )?(?P<mark>@marks|@brackets)(?! @genres)")
_SHOUTED = re.compile(
    r" ?([A-Z][A-Z_]{2,}:?|</?\w+>|\[[A-Z]+\]|[][{}]|#\w+|"
    rf"{EMOJI})(?=[.,]?$| on\b| and\b| character\b)"
)
_QUESTION = Pattern(
    r"(?:an?|one) (?:(?:follow-up|short|open|open-ended|single|clarifying|engaging) )*question\b"
)
_THE_EXCHANGE = Pattern(
    r" (?:you \w+|(?:(?:of|in) )?(?:@determiners )?(?:call|chat|conversation|interaction)s?)"
)
_EACH_BEFORE = Pattern(r"\b(?P<phrase>(?:each|every) @parts)(?: @modals)? $")
_PARTICIPLE_OF = Pattern(r"\b(?P<phrase>(?:each |every )?@word),? (?:that |which )?$")


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    text = clause.text
    for match in (*_BY_VERB.finditer(text), *_BY_POSITION.finditer(text)):
        terms = _what(clause, document, match)
        if terms and not (clause.permits and negation(clause, match.end(), terms.end) is None):
            at_start = match["start"] is not None or match[0].startswith(("begins", "starts"))
            yield _mention(clause, match, terms, at_start, _scope(clause, match))
    for match in _PLACED.finditer(text):
        placed = terms_at(clause, match.start())
        texts = (
            placed.texts if placed else (meaning("marks", match["mark"]),) if match["mark"] else ()
        )
        if texts:
            terms = Terms(texts, match.end())
            at_start = bool(match["start"] or match["first"])
            yield _mention(clause, match, terms, at_start, _scope(clause, match))


def _mention(
    clause: Clause, match: re.Match[str], terms: Terms, at_start: bool, scope: Scope | None
) -> Mention:
    negator = negation(clause, match.end() - 1, terms.end)
    edge = Edge(terms.texts, negator is not None, "starts_with" if at_start else "ends_with")
    then = re.match(r",? (?:followed by|and then|then|plus|and)\b", clause.text[terms.end :])
    doubt = (
        "more is to follow that text" if then and "followed" in then[0] and not at_start else None
    )
    return Mention(
        edge,
        min(match.start(), negator if negator is not None else 1 << 30),
        terms.end,
        scope,
        doubt,
    )


def _what(clause: Clause, document: Document, match: re.Match[str]) -> Terms | None:
    text, at = clause.text, match.end()
    if quoted := terms_at(clause, at):
        # "Start with `make setup`" is a first step, not a first word.
        is_step = text[quoted.end - 1] == "`" and not (
            match["object"] or match["noun"] or clause.subject
        )
        return None if is_step else quoted
    noun = match["noun"] or ""
    if mark := _MARK.match(text, match.start("noun") if noun else at):
        name = " ".join(mark["mark"].split())
        return Terms((table("marks").get(name) or meaning("brackets", name),), mark.end())
    if shouted := _SHOUTED.match(clause.raw, at):
        return (
            Terms((shouted[1],), shouted.end())
            if noun or match["object"] or clause.subject or not shouted[1][0].isalpha()
            else None
        )
    question = _QUESTION.search(text, match.start(), at + 40)
    if question and question.start() <= at and not match["start"] and ":" not in text[at:]:
        return Terms(("?",), question.end())
    if noun in ("word", "keyword", "letter") and "the " in match[0][-16:]:
        return terms_at(clause, at, bare=True)
    rest = clause.sentence.text[clause.start + at :].strip()
    verbatim = "exact" in match[0] or (rest.startswith(":") and (bool(noun) or rest[2:3].isupper()))
    if verbatim and len(rest) > 2:
        return Terms((rest.lstrip(": "),), len(text))
    below = terms_below(clause, document, longest=30) if rest == ":" else ()
    return Terms(below, len(text)) if len(below) == 1 else None


def scope_of_object(words: str | None) -> Scope | None:
    """The text whose edge is meant, from "every reply" or "of the title"."""
    if words and _THE_EXCHANGE.fullmatch(words):
        return REPLY
    phrase = phrase_at(re.sub(r"^ (?:of|in) ", "", words), 0) if words else None
    return scope_of_phrase(phrase["phrase"]) if phrase else None


def _scope(clause: Clause, match: re.Match[str]) -> Scope | None:
    if named := scope_of_object(match["object"]):
        return named
    if match.re is not _BY_VERB.regex:
        return REPLY
    if each := _EACH_BEFORE.before(clause.text, match.start(), 40):
        return scope_of_phrase(each["phrase"])
    is_main_verb = clause.verb_start <= match.start() < clause.verb_end
    modifies = match[0].split()[0].endswith("ing") or clause.text[: match.start()].endswith(
        ("that ", "which ")
    )
    owner = (
        _PARTICIPLE_OF.before(clause.text, match.start(), 40)
        if modifies and not is_main_verb
        else None
    )
    return scope_of_phrase(owner["phrase"]) if owner and owner["phrase"] != clause.verb else None
