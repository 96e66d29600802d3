"""An answer from a closed set."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from promptvet.constraints.clauses import Clause
from promptvet.constraints.kinds.formats import Format
from promptvet.constraints.kinds.length import Length
from promptvet.constraints.literals import Terms, has_stand_in, terms_at, terms_below
from promptvet.constraints.model import REPLY, Clash, Family, Mention, Requirement, Result
from promptvet.constraints.polarity import negation
from promptvet.constraints.replies import Passage
from promptvet.constraints.vocabulary import Pattern
from promptvet.document import Document

TRIGGERS = frozenset(
    {"or", "one", "only", "options", "exactly", "allowed", "valid", "possible", "between"}
)


@dataclass(frozen=True)
class Choice(Requirement):
    """The reply holds one of `options`; with `alone`, nothing else."""

    options: tuple[str, ...]
    alone: bool = False
    kind: str = "choice"
    family: Family = "structural"

    @property
    def topics(self) -> tuple[str, ...]:
        return ("choice", "words", "sentences", "paragraphs", "markup")

    def describe(self) -> str:
        options = ", ".join(f'"{option}"' for option in self.options)
        return f"{'only ' * self.alone}{'one of ' * (len(self.options) > 1)}{options}"

    def check(self, passage: Passage) -> Result:
        reply = _plain(passage.unfenced)
        for option in self.options:
            if reply == _plain(option) or (
                not self.alone and f" {_plain(option)} " in f" {reply} "
            ):
                return Result.of(True, f'answers "{option}"')
        return Result.of(False, f'"{passage.text[:40]}" is not {self.describe()}')

    def clash(self, other: Requirement) -> Clash | None:
        if isinstance(other, Choice) and self.alone and other.alone:
            fits = not set(map(_plain, self.options)).isdisjoint(map(_plain, other.options))
        elif (
            self.alone
            and other.checkable
            and (type(other) is Length or (isinstance(other, Format) and other.is_data))
        ):
            fits = any(other.check(Passage(option)).outcome != "fail" for option in self.options)
        else:
            return None
        rule = "length-conflict" if isinstance(other, Length) else "format-conflict"
        advice = "widen the set of answers, or drop the other rule"
        return (
            None
            if fits
            else Clash(rule, "none of the allowed answers meets the other rule", advice)
        )


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower())) or text.strip()


_INTRODUCES = Pattern(
    r"\b(?:(?P<set>(?:exactly )?one (?:(?:word|label|category) )?(?:of|from)"
    r"(?: (?:the|these|following|exact|\d+|@numbers)\b)*"
    r"(?: (?:options|phrases|words|labels|categories|answers|values|choices|responses|classes))?"
    r"(?: only)?"
    r"|options are(?: -)?|(?:allowed|valid|possible) (?:outputs|answers|labels|responses|replies)"
    r"(?: are)?|choose between|(?:pick|choose|select) from(?= .* or ))"
    r"|(?:(?:answer|response|reply|output) (?:must|should) (?:always |only )?be|answer|respond"
    r"|reply|output|return|say)"
    r"(?: (?:only|just|with|either|exactly|strictly|a|simple|single|the|one(?! of)|word|words"
    r"|using)\b)*"
    r"|(?P<sorts>(?:classify|label|categori[sz]e|rate)(?: @word){1,6}? as(?: either)?))"
)
CUE = _INTRODUCES
_ALONE = Pattern(
    r"\b(?:only|just|be exactly|nothing (?:else|more)|(?:single|one)[- ]word"
    r"|no (?:other|explanation))\b"
)
_ANSWERING = Pattern(
    r"\b(?:answer|respon|repl|output|return|classif|label|categor|choose|pick|select|options|say"
    r"|rate|stick)"
)
_COMPLETE = Pattern(
    r"[ .!]*$|,? (?:only|and nothing|nothing|with|without|in\b|to\b|depending|based)| ?\("
)


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    text = clause.text
    for match in _INTRODUCES.finditer(text) if _ANSWERING.search(text) else ():
        options = _options(clause, document, match)
        if options and negation(clause, match.end(), options.end) is None:
            alone = _ALONE.search(clause.sentence.masked) is not None
            scope = None if clause.subject or clause.label else REPLY
            yield Mention(Choice(options.texts, alone), match.start(), options.end, scope)
            return


def _options(clause: Clause, document: Document, match: re.Match[str]) -> Terms | None:
    terms = terms_at(clause, match.end(), bare=True)
    if terms is None:
        below = terms_below(clause, document, longest=6) if match["set"] else ()
        terms = Terms(below, len(clause.text), alternatives=True)
    if any(map(has_stand_in, terms.texts)) or not _COMPLETE.match(clause.text, terms.end):
        return None
    if len(terms.texts) < 2:
        return terms if terms.texts and terms.quoted and "only" in match[0] else None
    if match["set"]:
        return (
            terms
            if terms.quoted
            or all(map(str.isdigit, terms.texts))
            or clause.text[match.end() :].lstrip()[:1] == ":"
            or match[0].endswith(("are", "are -", "from"))
            else None
        )
    stock = {terms.texts[0].lower(), terms.texts[1].lower()} in ({"yes", "no"}, {"true", "false"})
    shouted = all(
        term.isupper() and len(term) != 4 and term not in ("XML", "CSV") for term in terms.texts
    )
    return (
        terms
        if terms.alternatives and (terms.quoted or stock or shouted or match["sorts"])
        else None
    )
