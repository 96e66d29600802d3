"""An answer with nothing around it: no preamble, only a number or a letter, only tags."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from promptvet.constraints.grammar.mentions import Mention, verb_class
from promptvet.constraints.model import REPLY, Family, Requirement, Result
from promptvet.constraints.replies import Passage
from promptvet.document import Document
from promptvet.english import Clause, Matcher, Reading, is_negated

_WANTED = {
    "preamble": "no preamble",
    "number": "only a number",
    "letter": "only a letter",
    "outside": "nothing outside the tags",
    "after": "nothing after the tags",
}
_ANNOUNCES = Matcher(
    '( ( sure | certainly | of course | okay | absolutely ) ( , | "!" | . ) )?'
    " ( here | below ) AUX ( the | your | a | an ) WORD{1,10} :"
)


class BareAnswer(Requirement, Struct, frozen=True):
    sort: Literal["preamble", "number", "letter", "outside", "after"]
    kind: str = "bare_answer"
    family: Family = "structural"

    @property
    def restricts(self) -> bool:
        return self.sort not in ("number", "letter")

    @property
    def is_total(self) -> bool:
        return not self.restricts

    def describe(self) -> str:
        return _WANTED[self.sort]

    def is_left_out(self, passage: Passage) -> bool:
        has_digit = any(map(str.isdigit, passage.text))
        return self.sort == "letter" or (self.sort == "number" and not has_digit)

    def check(self, passage: Passage) -> Result:
        text = passage.unfenced
        if self.sort == "preamble":
            found = _ANNOUNCES.match(Reading(text[:200]))
            unsure = Result.unchecked("it has no stock preamble, and a reader must judge any other")
            return Result.of(False, f'opens with "{found.text}"') if found else unsure
        if self.sort in ("outside", "after"):
            if "</" not in text:
                return Result.unchecked("it has no tags")
            is_bare = text.endswith(">") and (self.sort == "after" or text.startswith("<"))
            return Result.of(is_bare, f"has {'no ' * is_bare}text {self.sort} the tags")
        said = Passage(text).words
        letters = sum(map(str.isalpha, text))
        if len(said) > 1 and letters > 3:
            return Result.of(False, f'"{text[:40]}" is not {self.describe()}')
        is_bare = len(said) == 1 and letters == (self.sort == "letter")
        return (
            Result.of(True, f'answers "{text}"') if is_bare else Result.unchecked("it is unclear")
        )


_PREAMBLE = Matcher("( a | an | any )? @preamble_nouns~")
_TAGS = Matcher(
    "( nothing | no text | anything | any text ) else? ( ( outside of? ) | after=after )"
    " ( the | these | those ) WORD{0,2} tag~"
)
_ONE = Matcher(
    "( with | only | just | exactly )* ( a | an | the | NUM )? ( final | whole"
    " | single )?"
    " noun=( letter=letter | number | integer | digit | numeral )"
    ' ( "("? ( from | between )? NUM ( to | and | - | – ) NUM ")"? )? ( only | alone )?'
    " ( $ | !!( , | : | and nothing | with no | without ) )"
)
_ALONE = Matcher("only | just | alone | exactly | nothing else")
CUES = (_PREAMBLE, _TAGS, Matcher("( letter | number | integer | digit | numeral )"))


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    # A clause that bans a preamble does so whatever else it says.
    for named in _PREAMBLE.finditer(clause.phrase):
        if is_negated(clause, named.end - 1) and clause.mood != "statement":
            yield Mention(BareAnswer("preamble"), (named, clause.phrase), REPLY)
    tags = _TAGS.search(clause.phrase)
    if tags and (clause.negated or tags.first.word in ("nothing", "no")):
        yield Mention(
            BareAnswer("after" if tags["after"] else "outside"), (tags, clause.phrase), REPLY
        )
    is_answer = verb_class(clause) == "speaks" or clause.verb in ("output", "return", "be")
    one = _ONE.match(clause.rest) if is_answer and not clause.negated else None
    is_one = one and all(t.value in (None, 1) for t in one.cut(end=one["noun"].start))
    if one and is_one and (_ALONE.search(clause.phrase) or "single" in one.text):
        yield Mention(BareAnswer("letter" if one["letter"] else "number"), (one, clause.rest))
