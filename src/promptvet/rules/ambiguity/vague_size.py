"""A size is asked for in words such as "short" or "long", and never measured.

## What it does

Finds a size word that describes the reply or a part of it, where the prompt gives no number of
words, sentences or lines for that part. In a long prompt, only the size of the whole reply is
reported: "keep functions short" in a coding guide is advice, and is left alone. So is
"be concise" or "answer briefly" in a system prompt or a template: it sets a style for questions
of every size, and no one number would suit them all.

## Why it is bad

One model's "short" is a sentence and another's is a page. Replies vary from run to run, and no
test can say that one is too long.

## Example

    Write a short email to the landlord.

## Write instead

    Write an email of under 100 words to the landlord.

## Fix

Unsafe: it assumes a limit, chosen by what is being sized. Check that the number suits you.
"""

from collections.abc import Iterator
from functools import cache

from promptvet.constraints import Spec
from promptvet.constraints.vocabulary import inflections, words
from promptvet.document.parts import Sentence
from promptvet.rules.ambiguity._context import is_compact, is_terse, neighbours
from promptvet.rules.ambiguity._mentions import mentions, tokenise
from promptvet.rules.ambiguity._size_edits import size_edit, suggest_value
from promptvet.rules.ambiguity._sizes import REPLY, Size, noun_among, read_size, scales, scope
from promptvet.rules.ambiguity._syntax import MAKERS, governor, is_command, is_number
from promptvet.rules.finding import Fault, Fix

_PLAIN = ("size_small", "size_large", "size_adverbs")
_LOOSE = (
    "size_amounts",
    "size_rambles",
    "size_deep",
    "size_middling",
    "size_relative",
    "size_physical",
    "size_resizers",
)


def check(spec: Spec) -> Iterator[Fault]:
    compact = is_compact(spec)
    seen: set[str] = set()
    sentences = spec.document.sentences
    if not compact:
        sentences = [it for it in sentences if not _reply_words().isdisjoint(it.words)]
    for mention in mentions(sentences, *_PLAIN, *(_LOOSE if compact else ())):
        size = read_size(mention)
        if not size or not (compact or _sizes_every_reply(size)):
            continue
        if _is_manner(spec, size):
            continue
        main = _main_noun(spec) if compact and not spec.prompt.standing else REPLY
        noun = main if size.noun == REPLY and not size.head else size.noun
        if noun not in seen:
            seen.add(noun)
            if not _is_measured(spec, size, noun, whole=noun in (main, REPLY)):
                yield _fault(spec, size, noun, compact)


@cache
def _reply_words() -> frozenset[str]:
    return frozenset(
        form for word in words("size_replies") - {"message"} for form in inflections(word)
    )


def _is_manner(spec: Spec, size: Size) -> bool:
    """Whether the word sets a style for replies to any input, whose right length must vary."""
    word = size.word
    reused = spec.prompt.standing or bool(spec.document.placeholders)
    if word.phrase in words("size_deep"):
        # Detail is a size only in a terse request, or of a piece as large as a report.
        if size.head and is_terse(spec):
            return False
        return reused or bool(size.head and scales().get(size.noun, ("", 0, 0))[1] < 300)
    if not reused or size.noun != REPLY:
        return False
    if word.phrase in words("size_adverbs"):
        verb = governor(word)
        return (verb.phrase if verb else word.ahead()) in ("answer", "reply", "respond")
    bare = "be" in word.before[-3:] and words("request_modals").isdisjoint(word.before)
    return word.phrase in words("size_styles") and (bare or not is_terse(spec) or bool(size.head))


def _sizes_every_reply(size: Size) -> bool:
    """Whether it sizes the reply and is unconditional, as in "keep your answers short"."""
    sentence = size.word.sentence
    plain = sentence.words.isdisjoint(words("request_subordinators"))
    return size.noun == REPLY and plain and not size.head


def _main_noun(spec: Spec) -> str:
    """The kind of text that the prompt asks for first, which is what "it" stands for."""
    for verb in mentions(spec.document.sentences, *MAKERS, "request_wishes"):
        new = is_command(verb.tokens, verb.first) and not {"a", "an"}.isdisjoint(verb.after[:3])
        if new and (noun := noun_among(verb.after[:6])):
            return noun
    return REPLY


def _is_measured(spec: Spec, size: Size, noun: str, *, whole: bool) -> bool:
    """Whether the prompt gives a measure for the noun, and not just for another part."""
    word = size.word
    if not words("size_yardsticks").isdisjoint(word.tokens) or "sentence" in word.before:
        return True
    if "below" in word.after and not {"format", "template"}.isdisjoint(word.after):
        return True
    if noun in words("size_objects") and any(map(is_number, word.after)):
        return True
    # Close by, any number with a unit will do: "30 seconds aloud" is no constraint, but is a size.
    for sentence in filter(_has_measure, neighbours(spec, word.sentence, 1)):
        named = {scope(it) for it in sentence.words - words("size_units")} & set(scales())
        if sentence is word.sentence or not named or _covers(named, noun, whole=whole):
            return True
    measured = {it.scope.part.split()[-1] for it in spec.typed if it.kind in ("length", "count")}
    return _covers(measured, noun, whole=whole)


def _covers(measured: set[str], noun: str, *, whole: bool) -> bool:
    """A limit on the reply or its sections settles "a short post"; one on its title does not."""
    bulk = whole and not _is_label(noun) and not all(map(_is_label, measured))
    return noun in measured or bulk


def _is_label(noun: str) -> bool:
    return noun in scales() and scales()[noun][1] <= 10


def _has_measure(sentence: Sentence) -> bool:
    units = words("size_units")
    if units.isdisjoint(sentence.words):
        return False
    tokens = tokenise(sentence)
    return any(
        is_number(token)
        and not units.isdisjoint([*token.split("-")[1:], *tokens[max(0, at - 4) : at + 4]])
        for at, token in enumerate(tokens)
    )


def _fault(spec: Spec, size: Size, noun: str, compact: bool) -> Fault:
    word = size.word
    value = suggest_value(word, noun)
    # Detail is asked for more than length is, so a number would change what "detailed" means.
    # A name may be that of a variable or a file, which is not counted in words.
    countable = word.phrase not in words("size_deep") and noun not in ("name", "label")
    edits = (size_edit(size, value),) if value and countable else ()
    assumption = f'"{word.text}" means {value}'
    return Fault(
        "medium" if compact and word.phrase not in words("size_deep") else "low",
        f'"{word.text}" does not say how {"long" if noun in scales() else "large"} '
        f"the {noun} should be",
        (word.widen(0, size.head.last - word.last) if size.head else word).cite(spec, "no measure"),
        f'give the {noun} a limit, such as "{value}"'
        if value
        else f'replace "{word.text}" with the size that the {noun} should have, as a number',
        fix=Fix(f'Say "{value}"', edits, assumption) if edits else None,
    )
