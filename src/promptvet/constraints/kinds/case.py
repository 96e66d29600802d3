"""Letter case."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from promptvet.constraints.clauses import Clause
from promptvet.constraints.frames import ends_noun, find_frame
from promptvet.constraints.model import REPLY, Clash, Family, Mention, Requirement, Result, Scope
from promptvet.constraints.noun_phrases import scope_of_phrase
from promptvet.constraints.polarity import negation
from promptvet.constraints.replies import Passage
from promptvet.constraints.scopes import object_scope, subject_scope
from promptvet.constraints.vocabulary import Pattern, meaning
from promptvet.document import Document

TRIGGERS = frozenset(
    "case cased casing lowercase lowercased uppercased uppercase titlecase caps capital capitals "
    "small capitalize capitalise "
    "capitalized capitalised capitalization capitalizations capitalisation".split()
)

_NAMES = {
    "lower": "lower case",
    "upper": "upper case",
    "title": "title case",
    "initial": "initial capitals",
    "sentence": "sentence case",
    "capitalised": "capitalised",
}


@dataclass(frozen=True)
class Case(Requirement):
    case: str
    forbidden: bool = False
    kind: str = "case"
    family: Family = "lexical"

    @property
    def forbids(self) -> bool:
        return self.forbidden

    @property
    def checkable(self) -> bool:
        return self.case not in ("sentence", "capitalised") and not self.forbidden

    def describe(self) -> str:
        return f"{'never ' * self.forbidden}{_NAMES[self.case]}"

    def check(self, passage: Passage) -> Result:
        if passage.text.lower() == passage.text.upper():
            return Result.unchecked("it has no letters that have a case")
        wrong = [word for word in passage.words if not self._fits(word)]
        if not wrong:
            return Result.of(True, f"all in {_NAMES[self.case]}")
        share = f"{len(wrong)} of {len(passage.words)} words"
        return Result.of(False, f'{share} are not in {self.describe()}, such as "{wrong[0]}"')

    def _fits(self, word: str) -> bool:
        if self.case in ("lower", "upper"):
            return word == (word.lower() if self.case == "lower" else word.upper())
        initial = next(filter(str.isalnum, word))
        # Title case leaves short words such as "of" and "with" in lower case.
        return not initial.islower() or (self.case == "title" and len(word) <= 4)

    def clash(self, other: Requirement) -> Clash | None:
        if not isinstance(other, Case) or self.forbidden:
            return None
        both = {self.case, other.case}
        compatible = both in ({"title", "initial"}, {"upper", "initial"}) or (
            "capitalised" in both and "lower" not in both
        )
        if (len(both) == 1) != other.forbidden or compatible:
            return None
        message = f"no text is in both {self.describe()} and {other.describe()}"
        if other.forbidden:
            message = f"{self.describe()} is both required and banned"
        return Clash("case-conflict", message, "choose one case, or say which text takes each")


_CASE = Pattern(r"(?<![\w-])(?P<all>(?:all|only|entirely|completely) )?(?P<name>@cases)")
_OF_TEXT = Pattern(r" (?:word|text|string|label)\b(?! @verbs)")
_SOME_WORDS = Pattern(r"\b(?:words?|phrases?|terms?|names) (?:that are |written )?(?:in|with|of) $")
_INITIALS = Pattern(
    r"\bcapitali[sz]ed? (?:(?:the )?(?:first |initial )?letters? (?:of|for|in) )?"
    r"(?:each|every|all)(?: of)?"
    r"(?: your| the)? words?(?P<in> (?:in|of) (?:@word ?){1,3})?|\b(?:each|every|all) words?"
    r"(?P<of> (?:in|of) (?:@word ?){1,3}?)?"
    r" (?:(?:@modals|is|are|be) )*(?:capitali[sz]ed|(?:start|begin)s? with an? "
    r"(?:capital|upper ?case) letter)"
    r"|\b(?:start|begin)(?:ning|ing)? (?:each|every|all) words?"
    r"(?P<part> (?:in|of) (?:@word ?){1,3}?)? with (?:an? )?(?:capital|upper ?case)(?: letter)?s?\b"
)
_EVERY_LETTER = Pattern(
    r"\bcapitali[sz]e (?:every(?: single)? letter|all (?:the )?letters|everything|anything"
    r"|any letters?)"
    r"|\b(?:all|every|no|not a single) letters?(?: in(?: @word){1,4}?)? "
    r"(?:(?:@modals|is|are|be) )*capitali[sz]ed"
)
_SENTENCES = Pattern(
    r"\b(?:start|begin)s? (?:(?:each|every|all) sentences? )?with an? "
    r"(?:capital|upper ?case) letter"
    r"|\bcapitali[sz]e (?:the first (?:letter|word) of (?:each|every) sentence"
    r"|(?:all )?proper nouns)"
    r"|\bproper nouns (?:(?:@modals|are|always|be) )+capitali[sz]ed"
    r"|\bcapitali[sz]e the first letter of (?!each|every)(?P<of>@noun_phrase)"
    r"|\bcapitali[sz]e (?:only the first|the first (?:letter|word) of (?:each|every) line)"
)
_AS_A_VERB = Pattern(
    r"\W*@lead(?P<name>@cases) (?=the|every|each|all|your|@parts)(?P<phrase>@noun_phrase)"
)
_KEPT = Pattern(r" (?P<phrase>(?:@word ){1,4}?)(?:all |entirely |strictly )?(?P<name>@cases)")


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    text = clause.text
    if initials := _INITIALS.search(text):
        place = (initials["in"] or initials["of"] or initials["part"] or "")[4:]
        case = Case("initial", negation(clause, *initials.span()) is not None)
        yield Mention(case, *initials.span(), scope_of_phrase(place) if place else None)
    elif letters := _EVERY_LETTER.search(text):
        lower = negation(clause, letters.end() - 1, letters.end()) is not None
        yield Mention(Case("lower" if lower else "upper"), *letters.span(), REPLY)
    elif sentences := _SENTENCES.search(text):
        if negation(clause, *sentences.span()) is None:
            if "only" in sentences[0] or sentences["of"]:
                # After "so", it only spells out the rule before it.
                scope = scope_of_phrase(sentences["of"]) if sentences["of"] else None
                if scope or not clause.sentence.masked[: clause.start].rstrip().endswith(" so"):
                    yield Mention(Case("sentence"), *sentences.span(), scope)
            elif "sentence" in text or "noun" in text or "line" in text:
                yield Mention(Case("sentence"), *sentences.span(), REPLY)
            elif clause.subject:
                yield Mention(Case("sentence"), *sentences.span(), implied=True)
    elif clause.verb in ("capitalize", "capitalise") and not _CASE.search(text):
        if negation(clause, clause.verb_end, clause.verb_end) is None and not clause.permits:
            scope = subject_scope(clause) or object_scope(clause)
            yield Mention(Case("capitalised"), clause.head, len(text), scope, implied=True)
    elif verb := _AS_A_VERB.match(text, clause.head):
        case = Case(
            meaning("cases", verb["name"]), negation(clause, *verb.span("name")) is not None
        )
        yield Mention(case, verb.start("name"), verb.end(), scope_of_phrase(verb["phrase"]))
    elif (kept := _KEPT.match(text, clause.verb_end)) and clause.verb in ("keep", "make", "leave"):
        case = Case(
            meaning("cases", kept["name"]), negation(clause, *kept.span("name")) is not None
        )
        yield Mention(case, clause.verb_start, kept.end(), scope_of_phrase(kept["phrase"]))
    else:
        yield from _named_cases(clause)


def _named_cases(clause: Clause) -> Iterator[Mention]:
    text = clause.text
    for match in _CASE.finditer(text):
        some_words = _SOME_WORDS.before(text, match.start(), 40)
        if not ends_noun(text, match.end()) and not _OF_TEXT.match(text, match.end()):
            continue
        if (some_words or match[0].endswith("words")) and negation(clause, *match.span()) is None:
            if not clause.permits:
                some = Case(meaning("cases", match["name"]))
                yield Mention(some, *match.span(), Scope("word", name="some"), implied=True)
            continue
        name = match["name"]
        frame = find_frame(clause, *match.span())
        if not frame or (name.startswith("capitali") and not frame.forbidden):
            continue
        case = meaning("cases", name)
        requirement = Case(case, frame.forbidden)
        # "No capital letters" is lower case; "no all caps" only bans shouting.
        shouting = match["all"] and not name.startswith("capitali")
        if frame.forbidden and not shouting and re.search("letter|capital|char", name):
            requirement = (
                Case("lower" if case == "upper" else "upper") if case != "sentence" else requirement
            )
        yield Mention(
            requirement,
            frame.start,
            match.end(),
            condition=frame.purpose,
            implied=frame.implied,
        )
