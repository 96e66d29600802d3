"""Where a wording occurs, whether it is asked for there, and whether it is explained."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from promptvet.constraints import Spec
from promptvet.document.edits import Edit
from promptvet.document.parts import Sentence
from promptvet.english import Clause, Match, Matcher, Phrase, is_negated
from promptvet.rules.ambiguity._prompt_kinds import is_passing_request
from promptvet.rules.evidence import cite
from promptvet.rules.finding import Evidence

_EMBEDS = Matcher("<embedded_clause>")
_WANTS = Matcher("need~ | want~ | require~ | look~ for | could use")
_GLOSS = Matcher("@gloss_markers !( SLOT $ | $ ) | : $ | that is ,")
# Under one of these labels stands a blurb or a sample, whatever its mood.
_DESCRIBES = Matcher("( description | title | name | example~ | starter~ ) $")
_DEFINES = Matcher("mean~ | defined | count~ as | refer~ to")


class Wording(Struct, frozen=True):
    """A match in a sentence. Its capture `it`, if it has one, is the part to quote."""

    spec: Spec
    sentence: Sentence
    match: Match

    @property
    def phrase(self) -> Phrase:
        return self.match["it"] or self.match

    @property
    def text(self) -> str:
        return self.phrase.unquoted

    @property
    def before(self) -> Phrase:
        return self.sentence.whole.cut(end=self.phrase.start)

    @property
    def after(self) -> Phrase:
        return self.sentence.whole.cut(self.phrase.end)

    def follows(self, matcher: Matcher) -> Match | None:
        return matcher.before(self.sentence.whole, self.phrase.start)

    def neighbours(self, before: int, after: int) -> list[Sentence]:
        at = self.sentence.index
        return self.spec.document.sentences[max(0, at - before) : at + after + 1]

    def order(self, *, negated: bool = False) -> Clause | None:
        """The clause that asks for it, or with `negated` rules it out.

        There is none in a description, a condition, a reason, or a clause inside the order.
        """
        clause, at = self.clause(), self.phrase.start
        if not clause or at not in clause.phrase or is_negated(clause, at) != negated:
            return None
        return None if _EMBEDS.search(clause.rest.cut(end=at)) else clause

    def clause(self) -> Clause | None:
        """The order that it is a part of, if only as a condition or a purpose."""
        discourse = self.spec.discourse
        role, last = discourse.role(self.sentence), self.phrase.end - 1
        clauses = [it for it in discourse.clauses(self.sentence) if it.phrase.start <= last]
        if not clauses or role not in ("order", "note", "question", "description"):
            return None
        clause = clauses[-1]
        labels = (
            it.reading.whole
            for it in discourse.context(self.sentence).governors
            if it.form == "label"
        )
        if any(map(_DESCRIBES.search, (clause.label, *labels))):
            return None
        if clause.is_order and role == "order":
            return clause
        # A request may be put as a question, a wish or a bare phrase.
        if clause.mood == "statement":
            is_put = _WANTS.search(clause.phrase.cut(end=clause.rest.start + 1)) is not None
        else:
            is_put = clause.modality != "may"
        return clause if is_put and is_passing_request(self.spec) else None

    def is_glossed(self) -> bool:
        """Whether the rest of its sentence, or one nearby, says what it means."""
        return bool(_GLOSS.search(self.after)) or any(
            other is not self.sentence
            and other.terms.issuperset(self.phrase.words)
            and _DEFINES.search(other)
            for other in self.neighbours(3, 3)
        )

    def cite(self, label: str, phrase: Phrase | None = None) -> Evidence:
        edit = self.replace(phrase or self.phrase, "")
        return cite(self.spec, edit.message, edit.start, edit.end, label)

    def replace(self, phrase: Phrase, text: str) -> Edit:
        start, end = (self.sentence.start + offset for offset in phrase.offsets)
        return Edit(self.sentence.message, start, end, text)

    def append(self, phrase: Phrase, text: str) -> Edit:
        end = self.sentence.start + phrase.last.end
        return Edit(self.sentence.message, end, end, text)


def wordings(
    spec: Spec, matcher: Matcher, sentences: Iterable[Sentence] | None = None
) -> Iterator[Wording]:
    """The matches outside titles, blurbs and names, in these sentences or in all."""
    for sentence in spec.document.sentences if sentences is None else sentences:
        for match in matcher.finditer(sentence) if sentence.block.kind != "heading" else ():
            wording = Wording(spec, sentence, match)
            if not _is_name(wording) and not _is_caption(spec, sentence):
                yield wording


def _is_caption(spec: Spec, sentence: Sentence) -> bool:
    """Whether it is a title with no verb, or the quoted line between a page's title and parts."""
    text, opening = sentence.text, spec.document.blocks[:3]
    if text.istitle() and text[-1].isalpha() and len(text.split()) > 2:
        return not any(clause.verb for clause in sentence.clauses)
    kinds = [block.kind for block in opening]
    return kinds == ["heading", "quote", "heading"] and sentence.block is opening[1]


def _is_name(wording: Wording) -> bool:
    """Whether a capital in mid-sentence marks it as part of a name: "A Few Good Men"."""
    before, first = (
        wording.sentence.whole.cut(end=wording.match.start),
        wording.match.text.split()[0],
    )
    is_inside = bool(before) and before.last.word.isalpha() and not wording.sentence.text.istitle()
    return is_inside and first.istitle() and first != "I"
