"""The language of the reply."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from promptvet.constraints.clauses import Clause
from promptvet.constraints.frames import ends_noun, find_frame, purpose_at
from promptvet.constraints.model import Clash, Family, Mention, Requirement, Result, Scope
from promptvet.constraints.polarity import negation
from promptvet.constraints.replies import Passage
from promptvet.constraints.vocabulary import Pattern, meaning, table, triggers
from promptvet.document import Document
from promptvet.english.language import identify_language
from promptvet.english.masking import SLOT

TRIGGERS = triggers("languages") | {"language", SLOT}
CUE = Pattern(r"language|\x02|\b@languages")

# Pairs that an identifier confuses too often to fail a reply on.
_CLOSE = (
    {"id", "ms"},
    {"no", "da", "nn", "nb"},
    {"hr", "sr", "bs"},
    {"hi", "mr", "ne"},
    {"es", "gl"},
)
_RIVAL_VARIETIES = (
    {"us", "uk"},
    {"us", "australian"},
    {"simplified", "traditional"},
    {"brazilian", "european"},
)
_MIN_LETTERS = 25


@dataclass(frozen=True)
class Language(Requirement):
    """`code` is ISO 639-1, "user" for the user's own language, or None for a placeholder."""

    language: str
    code: str | None
    forbidden: bool = False
    kind: str = "language"
    family: Family = "lexical"

    @property
    def forbids(self) -> bool:
        return self.forbidden

    @property
    def checkable(self) -> bool:
        return self.code not in (None, "user")

    def describe(self) -> str:
        return f"{'never ' * self.forbidden}in {self.language}"

    def check(self, passage: Passage) -> Result:
        prose = " ".join(passage.layout.prose or [passage.unfenced]).lower()
        if not passage.layout.prose and prose.isascii():
            return Result.unchecked("there is only code")
        if len(re.findall(r"[^\W\d_]", prose)) < (_MIN_LETTERS if prose.isascii() else 8):
            return Result.unchecked("too little prose to tell its language")
        code, chance = identify_language(prose, among=set(table("languages").values()))
        related = code != self.code and any({code, self.code} <= close for close in _CLOSE)
        if related or (chance < 0.6 and (code != self.code or self.forbidden)):
            return Result.unchecked("its language is unclear")
        name = next(name for name, key in table("languages").items() if key == code)
        return Result.of((code == self.code) != self.forbidden, f"reads as {name.title()}")

    def clash(self, other: Requirement) -> Clash | None:
        if not isinstance(other, Language) or self.forbidden or None in (self.code, other.code):
            return None
        advice = "choose one language, or say when each applies"
        if other.forbidden:
            banned = self.code == other.code and " " not in other.language
            return (
                Clash("language-conflict", f"{self.language} is both required and banned", advice)
                if banned
                else None
            )
        if "user" in (self.code, other.code) and self.code != other.code:
            message = "the rules disagree whenever the user writes in another language"
            return Clash("language-conflict", message, advice, "high")
        varieties = {_variety(self.language), _variety(other.language)}
        if self.code != other.code or varieties in _RIVAL_VARIETIES:
            message = f"a reply cannot be in both {self.language} and {other.language}"
            return Clash("language-conflict", message, advice)
        return None


def _variety(name: str) -> str:
    first = name.split()[0].lower()
    return {"american": "us", "british": "uk"}.get(first, first)


_NAMED = Pattern(r"(?<![\w-])(?P<name>@languages|@slot)(?P<noun> language\b| spelling\b)?")
_USERS = Pattern(
    r"\b(?:(?:in|match|mirror|use) (?:the (?:same )?language "
    r"(?:as|that|of|the|they|in which|used)\b[^,;.]{0,30}"
    r"|(?:the )?(?:\w+'s|their) (?:own |preferred )?language"
    r"|wh(?:at|ich)ever language[^,;.]{0,30}))"
)
_NON_ENGLISH = Pattern(r"\bnon-english (?:words|text|languages?)")
_QUALIFIES = Pattern(r" (?:@genres~|@reply_nouns~)\b")
_BARE_TEXT = Pattern(r" (?:text|output)\W*$| spellings\b")
_TWO = Pattern(r"@languages,? (?:and|or|then|followed by)(?: then| also)?(?: in| into)? @languages")
_ASKS_FOR_ONE = Pattern(r"\b(?:write|compose|create|give me|draft) an? $")


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    text = clause.text
    if "language" in text and (users := _USERS.search(text)) and "programming" not in text:
        if (
            not re.search(r"\b(?:not|never|don't|source|document|original)\b", text)
            and not clause.negated
        ):
            yield Mention(Language("the user's language", "user"), *users.span())
        return
    if (foreign := _NON_ENGLISH.search(text)) and negation(clause, *foreign.span()) is not None:
        yield Mention(
            Language("English", "en"),
            clause.head,
            foreign.end(),
            condition=purpose_at(clause, foreign.end()),
        )
    for match in _NAMED.finditer(text):
        written = clause.raw[match.start("name") : match.end("name")]
        is_slot = match["name"][0] == SLOT
        if is_slot and not re.search("lang|locale", written, re.IGNORECASE):
            continue
        name = written if is_slot else written.title() if written.islower() else written
        code = None if is_slot else meaning("languages", match["name"])
        qualifies = _QUALIFIES.match(text, match.end())
        if (
            qualifies
            and "translation" not in qualifies[0]
            and _ASKS_FOR_ONE.before(text, match.start())
        ):
            yield Mention(Language(name, code), match.start(), qualifies.end())
        elif (ends_noun(text, match.end()) or _BARE_TEXT.match(text, match.end())) and (
            frame := find_frame(clause, *match.span())
        ):
            two = None if frame.forbidden else _TWO.search(clause.sentence.masked)
            mixed = two is not None
            translates = clause.verb == "translate" and "only" not in clause.sentence.words
            partial = translates and (
                len(clause.text) + 2 < len(clause.sentence.text) or " and " in text
            )
            if frame.implied and frame.how != "medium":
                continue
            if (
                frame.how != "bare"
                or frame.forbidden
                or clause.label
                or "only" in text
                or "language" in text
            ):
                yield Mention(
                    Language(name, code, frame.forbidden),
                    frame.start,
                    match.end(),
                    Scope("passage", name=name) if mixed else None,
                    doubt="only part of the reply is in that language"
                    if mixed or partial
                    else None,
                    condition=frame.purpose,
                    yields=translates or (two is not None and " or " in two[0]),
                    implied=frame.implied and "no other language" not in text,
                )
