"""A tagged text, and runs of its tokens."""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from promptvet.english.lexemes import terms
from promptvet.english.masking import mask
from promptvet.english.tagger import NOMINAL, tag
from promptvet.english.tokens import Token, tokenise

_IN_NOUN_PHRASE = NOMINAL | {"DET", "ADJ", "NUM", "POSS", "EMOJI"}


class Phrase(Struct, eq=False):
    """The tokens `start:end` of a text. It is false when empty."""

    source: "Text"
    start: int
    end: int

    def __len__(self) -> int:
        return self.end - self.start

    def __iter__(self) -> Iterator[Token]:
        return iter(self.source.tokens[self.start : self.end])

    def __contains__(self, index: int) -> bool:
        return self.start <= index < self.end

    def __repr__(self) -> str:
        return f"<{self.text}>"

    @property
    def first(self) -> Token:
        return self.source.tokens[self.start]

    @property
    def last(self) -> Token:
        return self.source.tokens[self.end - 1]

    @property
    def offsets(self) -> tuple[int, int]:
        """Where it starts and ends in the text."""
        return (self.first.start, self.last.end) if self else (0, 0)

    @property
    def text(self) -> str:
        """As written."""
        return self.source.text[slice(*self.offsets)]

    @property
    def unquoted(self) -> str:
        """As written, on one line, without the marks around a quotation or code."""
        text = " ".join(self.text.split()) if "\n" in self.text else self.text
        if len(self) == 1 and self.first.tag == "QUOTE":
            return text[1:-1]
        return text.strip("`") if len(self) == 1 and self.first.tag == "CODE" else text

    @property
    def words(self) -> tuple[str, ...]:
        return self.source.token_words[self.start : self.end]

    @property
    def lemmas(self) -> tuple[str, ...]:
        return tuple(token.lemma for token in self)

    @property
    def head(self) -> Token | None:
        """The noun or pronoun that the phrase's first noun phrase is about."""
        nouns = [t for t in self.noun_phrase() if t.tag in NOMINAL or t.tag == "PRON"]
        # In 'the word "tide"', the quotation only says which word.
        named = [token for token in nouns if token.tag == "NOUN"]
        return (named or nouns)[-1] if nouns else None

    def cut(self, start: int | None = None, end: int | None = None) -> "Phrase":
        """A part of it, by indexes in the whole text."""
        if start is None or start < self.start:
            start = self.start
        elif start > self.end:
            start = self.end
        if end is None or end > self.end:
            end = self.end
        return Phrase(self.source, start, end if end > start else start)

    def trimmed(self) -> "Phrase":
        """Without the punctuation at its edges, but for brackets that pair up."""
        tokens, start, end = self.source.tokens, self.start, self.end
        while start < end and tokens[start].tag == "PUNCT" and tokens[start].word not in "([":
            start += 1
        while start < end and tokens[end - 1].tag == "PUNCT":
            opener = {")": "(", "]": "["}.get(tokens[end - 1].word)
            if opener and any(token.word == opener for token in tokens[start:end]):
                break
            end -= 1
        return Phrase(self.source, start, end)

    def noun_phrase(self) -> "Phrase":
        """The noun phrase that it opens with, up to its noun: no "of" or "that" phrase."""
        tokens, at = self.source.tokens, self.start
        if self and tokens[at].tag == "PRON":
            return self.cut(end=at + 1)
        has_noun = False
        while at < self.end:
            token = tokens[at]
            after = tokens[at + 1].tag if at + 1 < self.end else ""
            joins = token.tag in ("CONJ", "ADV") or token.word in (",", "-", "–")
            if has_noun and token.tag in ("DET", "ADJ", "NUM") and tokens[at - 1].tag != "POSS":
                # "Paragraph 2" is one phrase; "the reply short" is not.
                at += token.tag == "NUM" and after not in ("NOUN", "ADJ")
                break
            if token.tag not in _IN_NOUN_PHRASE and not (
                joins and not has_noun and after in ("ADJ", "NUM", "CONJ")
            ):
                at += token.tag == "PRON" and not has_noun
                break
            has_noun = token.tag in NOMINAL
            at += 1
        return self.cut(end=at)


class Text:
    """A short text, such as a sentence or a title. Tokens are made when first asked for."""

    def __init__(self, text: str, masked: str | None = None) -> None:
        self.text = text
        self.masked = mask(text) if masked is None else masked

    @cached_property
    def terms(self) -> frozenset[str]:
        """Its words and their lemmas, with NUM, EMOJI, QUOTE, CODE, SLOT and URL for those.

        They cost far less than tokens, so test them first.
        """
        return frozenset().union(*map(terms, self.masked.split()))

    @cached_property
    def tokens(self) -> list[Token]:
        tokens = tokenise(self.masked)
        tag(tokens)
        return tokens

    @cached_property
    def token_words(self) -> tuple[str, ...]:
        return tuple([token.word for token in self.tokens])

    @cached_property
    def whole(self) -> Phrase:
        return Phrase(self, 0, len(self.tokens))

    def at(self, start: int, end: int) -> Phrase:
        """The tokens that overlap these offsets."""
        inside = [i for i, t in enumerate(self.tokens) if t.start < end and start < t.end]
        return Phrase(self, inside[0], inside[-1] + 1) if inside else Phrase(self, 0, 0)
