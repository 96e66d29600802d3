"""A word points at something that the prompt does not contain.

## What it does

Finds a pronoun with nothing before it to stand for, a reference to a conversation that is not
there ("as we discussed"), a product to write about that is never described, and "this code" or
"the attached file" with nothing attached. The last is low, since the material may be pasted later.

Earlier turns, code, quotations and placeholders all count as referents. System prompts, skills,
templates and strings in a program get their material later, and are not checked.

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
from promptvet.english import Matcher, words
from promptvet.rules.ambiguity._prompt_kinds import BRIEF, TERSE, is_reused, is_within
from promptvet.rules.ambiguity._wordings import Wording, wordings
from promptvet.rules.finding import Fault

# A prompt that runs on for this many characters after a pointer may hold what it points at.
_ROOM_FOR_MATERIAL = 240
# This many words into a sentence, "the choice you made" may well recall the sentence's own start.
_DEEP = 20

_EMPTY_IT = Matcher("<empty_it>")
_NAMES_A_THING = Matcher("NOUN&!@empty_nouns | NAME | NUM | GERUND&!@empty_nouns")
_FIRST_OBJECT = Matcher("<first_object>")


def _is_unbound(found: Wording) -> bool:
    # In "write a summary of it", the one noun before it cannot be what it stands for.
    completes = not found.sentence.index and _FIRST_OBJECT.fullmatch(found.before)
    is_empty = found.phrase.words == ("it",) and _EMPTY_IT.search(found.sentence)
    return not is_empty and (_opens(found) or bool(completes and found.phrase.first.tag != "WH"))


def _recalls_a_talk(found: Wording) -> bool:
    if found.sentence.index > 1 or len(found.before) > _DEEP or found.is_glossed():
        return False
    # "The second one" may be the second of those just named.
    is_local = found.phrase.first.word == "the" and found.phrase.words != ("the", "usual")
    is_early = len(found.before) <= 7 and {"and", "or"}.isdisjoint(found.before.words)
    return not is_local or (is_early and not found.sentence.index)


def _is_unattached(found: Wording) -> bool:
    noun = found.match["noun"].last.lemma
    # In a chat file a picture travels beside the text, in a part of its own.
    is_beside = found.spec.prompt.messages[0].role and noun in words("pictured_material")
    is_told = found.match["alone"] and len(found.spec.document.sentences) > 1
    return not (found.sentence.index or is_beside or is_told or noun in found.before.lemmas[1:])


def _follows_nothing(found: Wording) -> bool:
    """As in "combine the two", with no word before or after it that could name them."""
    is_named = len(found.after) > 6 or not {",", "or"}.isdisjoint(found.after.words)
    return len(found.spec.document.sentences) == 1 and _opens(found) and not is_named


def _has_no_other(found: Wording) -> bool:
    """As in "use the previous template", where the prompt has named no other."""
    is_completed = not {"as", "of", "than", "that", "in"}.isdisjoint(found.after.words)
    return is_within(found.spec, TERSE) and _opens(found) and not is_completed


def _is_undescribed(found: Wording) -> bool:
    """As in "a description for our new feature", where nothing else is said about the feature."""
    others = (it for it in found.spec.document.sentences if it is not found.sentence)
    named = ("it", found.phrase.last.word)
    return not found.sentence.index and all(it.terms.isdisjoint(named) for it in others)


# The label, what is wrong, and what to write. They may name the `{text}` and its last `{noun}`.
_UNNAMED = (
    "no referent",
    'nothing in the prompt says what "{text}" is',
    'replace "{text}" with the name of what you mean, or paste it in',
)
_UNSEEN = (
    "no earlier turn",
    '"{text}" refers to something that the model has not seen',
    'replace "{text}" with the details themselves',
)
_UNATTACHED = (
    "nothing attached",
    '"{text}" is not in the prompt',
    "paste the {noun} in, or mark its place with a placeholder such as {{{{{noun}}}}}",
)
_UNDESCRIBED = (
    "not described",
    'the prompt never says what "{text}" is',
    "name the {noun} and say what it does and who it is for",
)
_POINTERS = (
    (Matcher("<pronoun_for_a_noun>"), _is_unbound, _UNNAMED),
    (Matcher("<!about @earlier_talk"), _recalls_a_talk, _UNSEEN),
    (Matcher("<pointer_at_material>"), _is_unattached, _UNATTACHED),
    (Matcher("<follow_up>"), _follows_nothing, _UNSEEN),
    (Matcher("<comparison_with_nothing>"), _has_no_other, _UNNAMED),
    (Matcher("<undescribed_offering>"), _is_undescribed, _UNDESCRIBED),
)


def check(spec: Spec) -> Iterator[Fault]:
    if not is_within(spec, BRIEF) or is_reused(spec) or len(spec.prompt.messages) > 1:
        return
    document = spec.document
    if document.foreign or any(it.use != "instruction" for it in document.blocks):
        return
    for matcher, holds, texts in _POINTERS:
        for found in wordings(spec, matcher, document.sentences[:3]):
            if holds(found) and not _is_supplied(found):
                named = {
                    "text": found.text,
                    "noun": (found.match["noun"] or found.phrase).last.word,
                }
                label, problem, suggestion = (text.format_map(named) for text in texts)
                is_low = texts is _UNATTACHED
                yield Fault("low" if is_low else "medium", problem, found.cite(label), suggestion)
                return


def _opens(found: Wording) -> bool:
    """Whether no word before it names anything."""
    earlier = found.spec.document.sentences[: found.sentence.index]
    return not any(map(_NAMES_A_THING.search, (found.before, *(it.whole for it in earlier))))


def _is_supplied(found: Wording) -> bool:
    """Whether the prompt holds something that it may point at."""
    document, turn = found.spec.document, found.spec.prompt.messages[0]
    rest = turn.text[found.sentence.start + found.phrase.last.end :].strip()
    return (
        "\n" in turn.body.strip()
        or len(rest) > _ROOM_FOR_MATERIAL
        or any(mark in rest.rstrip(":") for mark in (":", "=", "{", "(", " - ", "—"))
        or any(block.kind != "paragraph" for block in document.blocks)
        or any(it.terms & {"QUOTE", "CODE", "URL"} for it in document.sentences)
    )
