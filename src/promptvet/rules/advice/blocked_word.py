"""A stock word of machine-written prose, such as "delve", "leverage" or "robust".

## What it does

Finds 25 words and 4 phrases, in any letter case and with their inflections. A word is no hit where
it is quoted, where the prompt bans it, or where it is a term of the subject: "ecosystem" in
biology, "test harness", "financial leverage".

## Why it is bad

These words say little, and a model tends to answer in the register that it is addressed in. It is
a matter of style, so its severity is info; `audit` takes a point for each distinct word.

## Example

    Leverage the logs to ensure that the report is right.

## Write instead

    Use the logs to make sure that the report is right.

## Fix

Unsafe: it puts a plain word in its place, where one fits the sentence.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from promptvet.constraints import Spec
from promptvet.document.edits import Edit
from promptvet.document.parts import Sentence
from promptvet.english import Match, Matcher, Phrase, Reading, is_negated
from promptvet.rules.evidence import cite
from promptvet.rules.finding import Fault, Fix

_SPEAKS_OF_WORDS = Matcher("@words_about_words~")
_BANS = Matcher("NOT | @lackers | @avoiders~ | @rulings.ban | blocked")
_CLAUSE = Matcher("<ensured_clause>")
_QUALITY = Matcher("<noun_modifiers>? quality=NOUN ( $ | , | ; | and | with | across | in | of )")
_QUALITY_ENDINGS = ("ity", "ncy", "acy", "nce", "ness", "ety")
_NOUN_PLACE = Matcher("a | an | the | of | for | more | most | high | highest | your | their | /")
_VERB_PLACE = Matcher("^ ( PUNCT | SYM | EMOJI )* | to | you | by | MODAL")
_NO_OBJECT = Matcher("ratio~ | is | and | of | for | in | buyout~ | etf~")
_LITERAL_AS_NOUNS = ("harness", "leverage")
_VERBS_ONLY = ("harness", "leverage", "unlock")


class _Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    forms: dict[str, str]
    literal: str = ""
    domain: str = ""


def check(spec: Spec) -> Iterator[Fault]:
    sentences = spec.document.sentences
    vocabulary = frozenset[str]().union(*(sentence.terms for sentence in sentences))
    for sentence in sentences:
        for match, word in _hits(sentence):
            entry, after = _entries()[word], sentence.whole.cut(match.end)
            literal = _any_of(entry.literal, sentence.terms) or _any_of(entry.domain, vocabulary)
            if word in _LITERAL_AS_NOUNS and (not match.start or _follows(match, _VERB_PLACE)):
                literal = literal and (not after.trimmed() or bool(_NO_OBJECT.match(after)))
            if not literal and not _is_banned(spec, sentence, match):
                yield _fault(spec, sentence, match, word)


def holds_blocked_word(text: str) -> bool:
    return any(_hits(Reading(text, text.lower().replace("’", "'"))))


@cache
def _entries() -> dict[str, _Entry]:
    content = (Path(__file__).parent / "blocked-words.toml").read_bytes()
    return msgspec.toml.decode(content, type=dict[str, _Entry])


@cache
def _headwords() -> dict[str, str]:
    return {form: word for word, entry in _entries().items() for form in entry.forms}


@cache
def _forms() -> Matcher:
    return Matcher(" | ".join(_headwords()))


def _hits(reading: Reading) -> Iterator[tuple[Match, str]]:
    """Each blocked word with its headword. One that is called or is a command is a name."""
    for match in _forms().finditer(reading):
        start, end = match.offsets
        is_name = reading.text[:start].endswith((".", "@", " /")) or reading.text[end:][:1] == "("
        if not is_name:
            yield match, _headwords()[" ".join(match.words)]


def _any_of(listing: str, present: frozenset[str]) -> bool:
    return not present.isdisjoint(listing.split(", "))


def _follows(word: Phrase, matcher: Matcher) -> bool:
    return matcher.before(word.source.whole, word.start) is not None


def _is_banned(spec: Spec, sentence: Sentence, word: Phrase) -> bool:
    """Whether the word is named, without quotation marks, as one to leave out."""
    governors = spec.discourse.context(sentence).governors
    for text in (sentence.whole.cut(end=word.start), *(it.reading.whole for it in governors[-2:])):
        if _SPEAKS_OF_WORDS.search(text) and _BANS.search(text):
            return True
    # "Never use delve", or an item of a negative list that is only the word.
    return any(
        word.text in (clause.phrase.text, clause.verb == "use" and clause.rest.text)
        and is_negated(clause, word.start)
        for clause in spec.discourse.clauses(sentence)
    )


def _fault(spec: Spec, sentence: Sentence, match: Phrase, word: str) -> Fault:
    start, end = (sentence.start + offset for offset in match.offsets)
    evidence = cite(spec, sentence.message, start, end, word)
    message = f'"{evidence.quote}" is a stock phrase of machine-written prose'
    plain = _plain(match, word)
    if not plain:
        return Fault("info", message, evidence, "leave it out, or say exactly what is meant")
    fix = Fix(f'Say "{plain}"', (_edit(sentence, match, plain),), f'"{plain}" means the same here')
    return Fault("info", message, evidence, f'say "{plain}"', fix=fix)


def _plain(match: Phrase, word: str) -> str:
    """The word that can stand in its place in this sentence, if any."""
    form, after = " ".join(match.words), match.source.whole.cut(match.end)
    if word in _VERBS_ONLY and _follows(match, _NOUN_PLACE):
        return ""
    if word == "optimize" and after.words[:1] == ("for",):
        return ""
    if word == "ensure" and not _CLAUSE.match(after):
        found = _QUALITY.match(after)
        is_quality = found and found["quality"].first.word.endswith(_QUALITY_ENDINGS)
        ending = form.removeprefix("ensur").removeprefix("e").replace("d", "ed")
        return f"maintain{ending}" if is_quality else ""
    return _entries()[word].forms[form]


def _edit(sentence: Sentence, match: Phrase, plain: str) -> Edit:
    start, end = match.offsets
    if match.text[0].isupper():
        plain = plain.upper() if match.text.isupper() else plain[0].upper() + plain[1:]
    article = sentence.whole.cut(match.start - 1, match.start)
    if article.words in (("a",), ("an",)):
        vowel = "n" if plain[0].lower() in "aeio" else ""
        gap = sentence.text[article.first.end : start]
        start, plain = article.first.start, f"{article.text[0]}{vowel}{gap}{plain}"
    return Edit(sentence.message, sentence.start + start, sentence.start + end, plain)
