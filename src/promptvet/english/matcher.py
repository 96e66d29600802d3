"""The one way to find a wording: a pattern over tokens. `patterns` gives the syntax."""

from collections.abc import Iterator
from functools import cached_property

from promptvet.english.lexicon import table, words
from promptvet.english.patterns import State, Step, may_start, parse, spellings
from promptvet.english.phrases import Phrase, Text


class Match(Phrase):
    """The tokens matched. `match["name"]` is a capture, empty if it took no part."""

    __slots__ = ("_captures",)

    def __init__(self, source: Text, start: int, end: int, state: State) -> None:
        super().__init__(source, start, end)
        self._captures = state.captures

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, name: str) -> Phrase:
        return Phrase(self.source, *self._captures.get(name, (self.start, self.start)))


class Matcher:
    """A pattern, parsed on first use. A text that lacks its words is not even tokenised."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    @cached_property
    def needs(self) -> tuple[frozenset[str], ...]:
        """A text can match only if it has a term of each of these sets."""
        return parse(self.pattern).needs

    def match(self, where: Text | Phrase, at: int | None = None) -> Match | None:
        """The match that starts at token `at`, or at the start."""
        phrase = where if isinstance(where, Phrase) else self._if_possible(where)
        if phrase is None:
            return None
        return self._run(self._step, phrase, phrase.start if at is None else at, phrase.end)

    def fullmatch(self, where: Text | Phrase) -> Match | None:
        phrase = where if isinstance(where, Phrase) else self._if_possible(where)
        return None if phrase is None else self._run(self._whole, phrase, phrase.start, phrase.end)

    def search(self, where: Text | Phrase) -> Match | None:
        phrase = self._if_possible(where)
        return None if phrase is None else self._next(phrase, phrase.start)

    def finditer(self, where: Text | Phrase) -> Iterator[Match]:
        phrase = self._if_possible(where)
        at = phrase.start if phrase else 0
        while phrase and (match := self._next(phrase, at)):
            yield match
            at = max(match.end, match.start + 1)

    def before(self, where: Phrase, at: int, reach: int = 12) -> Match | None:
        """The longest match that ends at token `at`."""
        for start in range(max(where.start, at - reach), at):
            if match := self._run(self._whole, where, start, at):
                return match
        return None

    @cached_property
    def _step(self) -> Step:
        return parse(self.pattern).link(lambda state, at: at)

    @cached_property
    def _whole(self) -> Step:
        return parse(self.pattern).link(parse("$").link(lambda state, at: at))

    @cached_property
    def _first(self) -> frozenset[str] | None:
        part = parse(self.pattern)
        return None if part.may_be_empty else part.first

    def _if_possible(self, where: Text | Phrase) -> Phrase | None:
        known = (where.source if isinstance(where, Phrase) else where).terms
        for terms in self.needs:
            if known.isdisjoint(terms):
                return None
        return where if isinstance(where, Phrase) else where.whole

    def _next(self, phrase: Phrase, start: int) -> Match | None:
        first, tokens = self._first, phrase.source.tokens
        for at in range(start, phrase.end):
            is_possible = first is None or may_start(first, tokens[at])
            if is_possible and (match := self._run(self._step, phrase, at, phrase.end)):
                return match
        return None

    def _run(self, step: Step, phrase: Phrase, at: int, limit: int) -> Match | None:
        first, tokens = self._first, phrase.source.tokens
        if first is not None and (at >= limit or not may_start(first, tokens[at])):
            return None
        state = State(tokens, phrase.start, limit, {})
        end = step(state, at)
        return Match(phrase.source, at, end, state) if end >= 0 else None


def meaning(name: str, phrase: Phrase) -> str:
    """The key in table `name` of a phrase that `@name` or `@name~` matched."""
    known = spellings(words(name))
    for form in (phrase.words, phrase.lemmas):
        if form in known:
            return table(name)[known[form]]
    forms = [(token.word, token.lemma, token.verb) for token in phrase]
    return next(
        table(name)[listed]
        for spelt, listed in known.items()
        if len(spelt) == len(forms) and all(map(tuple.__contains__, forms, spelt))
    )
