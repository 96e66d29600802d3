"""Finding the cues of the lexicon's `audit.toml`: a pattern, a polarity and a sentence's role."""

from collections.abc import Iterator, Sequence
from functools import cache

from promptvet.constraints.extract.discourse import Discourse
from promptvet.document.parts import Sentence
from promptvet.english import Clause, Match, Matcher, Phrase, Reading, is_negated, words
from promptvet.english.lexicon import FILES, entries

_INSTRUCTING = ("order", "note")
# The roles of the sentences that can take each stance. A mere mention needs none.
_ROLES = {
    "asked": _INSTRUCTING,
    "banned": _INSTRUCTING,
    "supposed": _INSTRUCTING,
    "stated": (*_INSTRUCTING, "description"),
    "given": ("input",),
    "named": (),
}


class Cues:
    """The cues of one prompt."""

    def __init__(self, discourse: Discourse, sentences: Sequence[Sentence]) -> None:
        self._discourse = discourse
        self._sentences = sentences
        self._found: dict[str, list[Sentence]] = {}

    def all(self, cue: str) -> list[Sentence]:
        """The sentences in which the cue holds, in order."""
        if cue not in self._found:
            self._found[cue] = [each for each in self._sentences if any(self.within(each, cue))]
        return self._found[cue]

    def first(self, *cues: str) -> Sentence | None:
        """The first sentence of the first of these cues that holds anywhere."""
        return next((sentence for cue in cues for sentence in self.all(cue)), None)

    def within(self, sentence: Sentence, cue: str) -> Iterator[Match]:
        for stance, matcher in _forms(cue):
            for match in matcher.finditer(sentence):
                if stance == "named" or self._takes(
                    sentence, stance, (match["key"] or match).start
                ):
                    yield match

    def instructions(self, sentence: Sentence) -> list[Clause]:
        """The clauses that tell the model something, as an order or a bare note."""
        role, clauses = self._read(sentence)
        return list(filter(_instructs, clauses)) if role in _INSTRUCTING else []

    def _read(self, sentence: Sentence) -> tuple[str, list[Clause]]:
        # A line of a prompt that is written as JSON is no sentence of the document.
        if sentence.block.kind == "code":
            return "note", sentence.clauses
        return self._discourse.role(sentence), self._discourse.clauses(sentence)

    def _takes(self, sentence: Sentence, stance: str, at: int) -> bool:
        role, clauses = self._read(sentence)
        if role not in _ROLES[stance]:
            return False
        if stance == "supposed":
            cases = (each for clause in clauses for each in clause.restrictions)
            return any(at in each.phrase and each.phrase.first.word != "except" for each in cases)
        clause = next((each for each in clauses if at in each.phrase), None)
        if stance == "asked" and clauses and at in clauses[0].label:
            return _instructs(clauses[0]) and not clauses[0].negated
        is_fact = stance in ("stated", "given")
        if clause is None or not (is_fact or _instructs(clause)):
            return is_fact
        if stance != "banned":
            return not is_negated(clause, at)
        is_spared = clause.modality == "may" or clause.verb in words("cue.rejecting")
        return is_negated(clause, at) and not is_spared


def mentions(topic: str, where: Reading | Phrase) -> list[Match]:
    """The words of a list in `topic_words`."""
    return list(_matcher(f"@topic_words.{topic}~").finditer(where))


def names_part(part: str, title: Reading | Phrase) -> bool:
    """Whether a title names a part of the prompt. "Output path" is not about the reply."""
    found = _matcher(f"@prompt_parts.{part}").search(title) is not None
    return found and not (part == "output" and names_part("place", title))


def _instructs(clause: Clause) -> bool:
    return clause.mood in ("command", "fragment")


_matcher = cache(Matcher)


@cache
def _forms(cue: str) -> list[tuple[str, Matcher]]:
    stances = [each for each in _ROLES if any(f"<{cue}_{each}>" in entries(f) for f in FILES)]
    if not stances:
        raise KeyError(cue)
    return [(stance, Matcher(f"<{cue}_{stance}>")) for stance in stances]
