"""The one way to find a wording: a pattern over tokens. `patterns` gives the syntax."""

from collections.abc import Iterator
from functools import cached_property

from promptvet.english.lexicon import table
from promptvet.english.patterns import State, Step, parse, spellings
from promptvet.english.phrases import Phrase, Text


class Match(Phrase):
    """The tokens matched. `match["name"]` is a capture, empty if it took no part."""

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
    def _step(self) -> Step:
        return parse(self.pattern).link(lambda state, at: at)

    @cached_property
    def _whole_step(self) -> Step:
        return parse(f"( {self.pattern} ) $").link(lambda state, at: at)

    @cached_property
    def needs(self) -> tuple[frozenset[str], ...]:
        """A text can match only if it has a term of each of these sets."""
        return parse(self.pattern).needs

    def match(self, where: Text | Phrase, at: int | None = None) -> Match | None:
        """The match that starts at token `at`, or at the start."""
        state = self._state(where)
        return (
            self._run(self._step, where, state, state.start if at is None else at)
            if state
            else None
        )

    def fullmatch(self, where: Text | Phrase) -> Match | None:
        state = self._state(where)
        return self._run(self._whole_step, where, state, state.start) if state else None

    def search(self, where: Text | Phrase) -> Match | None:
        state = self._state(where)
        return next(self._scan(where, state), None) if state else None

    def finditer(self, where: Text | Phrase) -> Iterator[Match]:
        state = self._state(where)
        return self._scan(where, state) if state else iter(())

    def before(self, where: Phrase, at: int, reach: int = 12) -> Match | None:
        """The longest match that ends at token `at`."""
        if state := self._state(where):
            state.end = at
            for start in range(max(state.start, at - reach), at):
                if (match := self._run(self._whole_step, where, state, start)) is not None:
                    return match
        return None

    def _state(self, where: Text | Phrase) -> State | None:
        source = where if isinstance(where, Text) else where.source
        for terms in self.needs:
            if terms.isdisjoint(source.terms):
                return None
        phrase = where.whole if isinstance(where, Text) else where
        return State(source.tokens, phrase.start, phrase.end, {})

    def _scan(self, where: Text | Phrase, state: State) -> Iterator[Match]:
        source, step = where if isinstance(where, Text) else where.source, self._step
        resume = state.start
        for at in range(state.start, state.end):
            if at >= resume and (end := step(state, at)) >= 0:
                yield Match(source, at, end, state)
                resume, state.captures = end, {}

    @staticmethod
    def _run(step: Step, where: Text | Phrase, state: State, at: int) -> Match | None:
        if (end := step(state, at)) < 0:
            return None
        return Match(where if isinstance(where, Text) else where.source, at, end, state)


def meaning(name: str, phrase: Phrase) -> str:
    """The key in table `name` of a phrase that `@name` or `@name~` matched."""
    known = spellings(name)
    for form in (phrase.words, phrase.lemmas):
        if form in known:
            return table(name)[known[form]]
    forms = [(token.word, token.lemma, token.verb) for token in phrase]
    return next(
        table(name)[listed]
        for words, listed in known.items()
        if len(words) == len(forms) and all(map(tuple.__contains__, forms, words))
    )
