"""A word points at something that the prompt does not contain.

## What it does

Finds a pronoun with nothing before it to stand for, a reference to a conversation that is not
there ("as we discussed"), a product to write about that is never described, and "this code" or
"the attached file" with nothing attached. The last is low, since the material may be pasted later.

Earlier turns, code, quotations and placeholders all count as referents. System prompts, skills
and templates get their material later, and are not checked.

## Why it is bad

The model sees only the prompt. It must ask what was meant, or make it up.

## Example

    Can you make it faster?

## Write instead

    Make this query faster: `SELECT * FROM orders WHERE note LIKE '%late%'`

## Fix

None: only the author knows what was meant.
"""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.constraints.noun_phrases import singular
from promptvet.constraints.vocabulary import words
from promptvet.english.masking import ADDRESS, FILL
from promptvet.rules.ambiguity._context import is_compact, is_glossed, is_terse
from promptvet.rules.ambiguity._mentions import Mention, any_of, mentions, tokenise
from promptvet.rules.ambiguity._syntax import (
    LINKS,
    VERBS,
    ends_clause,
    ends_phrase,
    is_number,
    noun_phrase,
)
from promptvet.rules.finding import Fault

# A prompt that runs on for this many characters after a pointer may hold what it points at.
_ROOM_FOR_MATERIAL = 240
# This many words into a sentence, "the choice you made" may well recall the sentence's own start.
_DEEP = 20


def check(spec: Spec) -> Iterator[Fault]:
    prompt, document = spec.prompt, spec.document
    if prompt.standing or len(prompt.messages) > 1 or not is_compact(spec):
        return
    if document.placeholders or document.foreign:
        return
    if any(block.use != "instruction" or block.kind == "quote" for block in document.blocks):
        return
    for find in (_pronoun, _memory, _pointer, _follow_up, _comparison, _offering):
        if fault := next(find(spec), None):
            yield fault
            return


def _pronoun(spec: Spec) -> Iterator[Fault]:
    for pronoun in mentions(spec.document.sentences[:3], "referent_pronouns"):
        unbound = _opens(spec, pronoun) or _completes_first_object(pronoun)
        if unbound and _stands_for_a_noun(pronoun) and not _is_supplied(spec, pronoun):
            yield Fault(
                "medium",
                f'nothing in the prompt says what "{pronoun.text}" is',
                pronoun.cite(spec, "no referent"),
                f'replace "{pronoun.text}" with the name of what you mean, or paste it in',
            )


def _stands_for_a_noun(pronoun: Mention) -> bool:
    following = pronoun.ahead()
    if pronoun.phrase in ("it", "it's"):
        dummy = not words("referent_dummies").isdisjoint(pronoun.after[:3])
        if ends_clause(pronoun.ahead(2)) or ends_clause(pronoun.ahead(3)):
            # With no clause after it, "is it safe?" is about something.
            dummy = not words("referent_weather").isdisjoint([*pronoun.before, *pronoun.after[:3]])
        clause = (
            pronoun.behind() == "is"
            or following in ("is", "makes", "would", "pays")
            or pronoun.phrase == "it's"
        )
        extraposed = clause and not {"to", "that"}.isdisjoint(pronoun.after[:5])
        timed = clause and any(is_number(it) or it in ("my", "our") for it in pronoun.after[:2])
        # In "keep it short", it is the reply.
        return not (dummy or extraposed or timed) and pronoun.behind() != "keep"
    if pronoun.phrase not in ("this", "that", "these", "those"):
        return following != "say"
    if following in ("is", "are") and not pronoun.before:
        return not words("determiners").intersection(pronoun.after[1:2])
    if following in ("who", "which", "of") or following in words("determiners") - {"one"}:
        return False
    if pronoun.phrase == "that" and following in ("i", "you", "we", "it", "they", "there"):
        return False
    comparative = following in any_of("size_relative", "scope_praise", "referent_sequels")
    asked = pronoun.behind() in words("referent_askers") and ends_phrase(pronoun.ahead(2))
    material = singular(following) in words("referent_material")
    comparative |= following.endswith("ly") and ends_phrase(pronoun.ahead(2))
    return ends_phrase(following) or comparative or (asked and not material)


def _completes_first_object(pronoun: Mention) -> bool:
    """As in "write a summary of it", where the one noun before it cannot be what it stands for."""
    if pronoun.sentence.index or pronoun.phrase not in ("it", "them", "him", "this", "that"):
        return False
    inner = pronoun.before[1:-1]
    plain = all(word.isalpha() and word not in any_of(*LINKS) for word in inner)
    linked = pronoun.behind() in ("of", "for", "about", "to", "between", "from", "on", "like")
    return linked and plain and len(inner) <= 4 and ends_phrase(pronoun.ahead())


def _opens(spec: Spec, mention: Mention) -> bool:
    """Whether no word before the mention names anything."""
    empty = any_of("referent_empty", "openers", "request_openers", "request_wishes")
    verbs = any_of(*VERBS)
    earlier = spec.document.sentences[: mention.sentence.index]
    previous = ""
    for token in [*(token for it in earlier for token in tokenise(it)), *mention.before]:
        verb = token in verbs and (previous not in words("determiners") or token == "look")
        if not (verb or token in empty or token in ",.!?-—"):
            return False
        previous = token
    return True


def _is_supplied(spec: Spec, mention: Mention) -> bool:
    """Whether the prompt holds something that the mention may point at."""
    sentence = mention.sentence
    text = spec.prompt.messages[0].text
    rest = text[sentence.start + mention.spans[mention.last - 1][1] :].strip()
    if "\n" in rest or len(rest) > _ROOM_FOR_MATERIAL:
        return True
    if any(mark in rest.rstrip(":") for mark in (":", "=", "{", "(", " - ", "—")):
        return True
    if any(block.kind != "paragraph" for block in spec.document.blocks) or "\n" in text.strip():
        return True
    return any(FILL in it.masked or ADDRESS in it.masked for it in spec.document.sentences)


def _memory(spec: Spec) -> Iterator[Fault]:
    for memory in mentions(spec.document.sentences[:2], "referent_memories"):
        local = memory.phrase.startswith("the ") and memory.phrase != "the usual"
        if (
            memory.behind() == "about"
            or memory.first > _DEEP
            or (local and (memory.sentence.index or memory.first > 7))
        ):
            continue
        if not _is_supplied(spec, memory) and not is_glossed(spec, memory):
            yield Fault(
                "medium",
                f'"{memory.text}" refers to something that the model has not seen',
                memory.cite(spec, "no earlier turn"),
                f'replace "{memory.text}" with the details themselves',
            )


def _pointer(spec: Spec) -> Iterator[Fault]:
    for pointer in mentions(spec.document.sentences[:1], "referent_pointers"):
        nouns = [singular(word) in words("referent_material") for word in noun_phrase(pointer)[:3]]
        if True not in nouns or (pointer.phrase == "that" and not _is_determiner(spec, pointer)):
            continue
        phrase = pointer.widen(0, len(nouns) - nouns[::-1].index(True))
        noun = phrase.tokens[phrase.last - 1]
        if pointer.phrase == "the":
            alone = pointer.first == 1 and len(spec.document.sentences) == 1
            read = (alone or pointer.behind() in words("referent_readers")) and len(
                phrase.after
            ) <= 1
            if phrase.ahead() in ("below", "above", "attached"):
                phrase = phrase.widen(0, 1)
            elif not read:
                continue
        # In a chat file a picture travels beside the text, in a part of its own.
        beside = spec.prompt.messages[0].role and singular(noun) in words("referent_pictures")
        if noun not in pointer.before and not beside and not _is_supplied(spec, phrase):
            yield Fault(
                "low",
                f'"{phrase.text}" is not in the prompt',
                phrase.cite(spec, "nothing attached"),
                f"paste the {noun} in, or mark its place with a placeholder such as {{{{{noun}}}}}",
            )


def _is_determiner(spec: Spec, that: Mention) -> bool:
    """Whether "that" points at its noun, and does not open a clause."""
    if that.behind() in words("referent_claims"):
        return False
    return that.behind() in words("prepositions") or _opens(spec, that)


def _follow_up(spec: Spec) -> Iterator[Fault]:
    """As in "combine the two", with no word before or after it that could name them."""
    sentences = spec.document.sentences
    for phrase in mentions(sentences if len(sentences) == 1 else (), "referent_follow_ups"):
        bare = ends_phrase(phrase.ahead()) and phrase.ahead() not in ("of", "about", "on", "for")
        named = len(phrase.after) > 5 or not {",", "or", "and"}.isdisjoint(phrase.after)
        if bare and not named and _opens(spec, phrase) and not _is_supplied(spec, phrase):
            yield Fault(
                "medium",
                f'"{phrase.text}" follows on from something that the model has not seen',
                phrase.cite(spec, "no earlier turn"),
                f'replace "{phrase.text}" with the details themselves',
            )


def _comparison(spec: Spec) -> Iterator[Fault]:
    """As in "use the previous template", where the prompt has named no other."""
    for word in mentions(spec.document.sentences[:1], "referent_comparers"):
        nouns = noun_phrase(word)[:2]
        if not nouns or nouns[0] in words("referent_periods") or not _opens(spec, word):
            continue
        phrase = word.widen(0, len(nouns))
        completed = not {"as", "of", "than", "that", "in"}.isdisjoint(phrase.after)
        if is_terse(spec) and not (completed or _is_supplied(spec, phrase)):
            yield Fault(
                "medium",
                f'the prompt does not say which "{phrase.text}" is',
                phrase.cite(spec, "no referent"),
                f'replace "{phrase.text}" with its name, or paste it in',
            )


def _offering(spec: Spec) -> Iterator[Fault]:
    """As in "a description for our new feature", where nothing else is said about the feature."""
    sentences = spec.document.sentences
    for noun in mentions(sentences[:1], "referent_offerings"):
        phrase = noun.widen(2 if noun.behind() in ("new", "latest") else 1)
        owned = phrase.first > 1 and phrase.tokens[phrase.first] in ("our", "my")
        if not owned or phrase.behind(2) not in words("referent_pitches"):
            continue
        described = any(not it.words.isdisjoint(("it", noun.phrase)) for it in sentences[1:])
        last = len(noun.after) <= 1 and ends_clause(noun.ahead())
        if last and not described and not _is_supplied(spec, noun):
            yield Fault(
                "medium",
                f'the prompt never says what "{phrase.text}" is',
                phrase.cite(spec, "not described"),
                f"name the {noun.phrase} and say what it does and who it is for",
            )
