"""Finding where a word of the vocabulary is used."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from promptvet.constraints import Spec
from promptvet.constraints.vocabulary import triggers, words
from promptvet.document.edits import Edit
from promptvet.document.parts import Sentence
from promptvet.english.masking import ADDRESS, LITERAL, SLOT
from promptvet.rules.evidence import cite
from promptvet.rules.finding import Evidence

_TOKEN = re.compile(rf"[ie]\.[eg]\b|\w+(?:(?:['/–-]|\.(?=\w))\w+)*|{LITERAL}|{SLOT}+|{ADDRESS}+|\S")


@dataclass(frozen=True, slots=True)
class Mention:
    """Tokens `first` to `last` (exclusive) of a sentence. Punctuation marks are tokens."""

    sentence: Sentence
    tokens: Sequence[str]
    spans: Sequence[tuple[int, int]]
    first: int
    last: int

    @property
    def phrase(self) -> str:
        return " ".join(self.tokens[self.first : self.last])

    @property
    def before(self) -> Sequence[str]:
        return self.tokens[: self.first]

    @property
    def after(self) -> Sequence[str]:
        return self.tokens[self.last :]

    @property
    def text(self) -> str:
        """The stretch as written, on one line."""
        start, end = self.spans[self.first][0], self.spans[self.last - 1][1]
        return " ".join(self.sentence.text[start:end].split())

    def behind(self, steps: int = 1) -> str:
        return self.tokens[self.first - steps] if steps <= self.first else ""

    def ahead(self, steps: int = 1) -> str:
        at = self.last + steps - 1
        return self.tokens[at] if at < len(self.tokens) else ""

    def widen(self, left: int = 0, right: int = 0) -> "Mention":
        return Mention(self.sentence, self.tokens, self.spans, self.first - left, self.last + right)

    def cite(self, spec: Spec, label: str) -> Evidence:
        return cite(spec, self.sentence.message, *self._range(), label)

    def replace(self, text: str) -> Edit:
        return Edit(self.sentence.message, *self._range(), text)

    def append(self, text: str) -> Edit:
        _, end = self._range()
        return Edit(self.sentence.message, end, end, text)

    def _range(self) -> tuple[int, int]:
        offset = self.sentence.start
        return offset + self.spans[self.first][0], offset + self.spans[self.last - 1][1]


@cache
def any_of(*lists: str) -> frozenset[str]:
    return frozenset().union(*map(words, lists))


def tokenise(sentence: Sentence) -> list[str]:
    return _TOKEN.findall(sentence.masked)


def mentions(sentences: Iterable[Sentence], *lists: str) -> Iterator[Mention]:
    """Where the phrases of these word lists occur, outside headings. The longest phrase wins."""
    gate, by_opening = _index(lists)
    for sentence in sentences:
        if gate.isdisjoint(sentence.words) or sentence.block.kind == "heading":
            continue
        found = list(_TOKEN.finditer(sentence.masked))
        tokens, spans = [match[0] for match in found], [match.span() for match in found]
        done = 0
        for at, token in enumerate(tokens):
            for phrase in by_opening.get(token, ()):
                if at >= done and tokens[at : at + len(phrase)] == phrase:
                    done = at + len(phrase)
                    mention = Mention(sentence, tokens, spans, at, done)
                    if not _is_name(mention):
                        yield mention


def _is_name(mention: Mention) -> bool:
    """Whether a capital in mid-sentence marks it as part of a name: "A Few Good Men"."""
    last = mention.text.split()[-1]
    inside = mention.behind()[:1].isalpha() and not mention.sentence.text.istitle()
    return inside and last.istitle()


@cache
def _index(lists: tuple[str, ...]) -> tuple[frozenset[str], dict[str, list[list[str]]]]:
    """The words of which a sentence must hold one, and the phrases by their first word."""
    phrases = sorted(any_of(*lists), key=len, reverse=True)
    by_opening = defaultdict(list)
    for phrase in phrases:
        by_opening[phrase.split()[0]].append(phrase.split())
    return triggers(*lists), by_opening
