"""A word such as "something" or "TBD" stands where a requirement should be.

## What it does

Finds "something", "somehow", "whatever", "the thing", "blue-ish" and the like in what a short
prompt asks for, and a note such as TODO or TBD left in it. In a long prompt, which may well list a
project's TODOs, it finds only a field left blank: "Budget: TBD". "If something fails" and
"whatever language the user writes in" are exact, and a prompt may talk about TODO comments.

## Why it is bad

The model fills the gap with a guess, or copies the note into its reply.

## Example

    Fix the importer somehow. The deadline for the batch is TBD.

## Write instead

    Make the importer skip rows that have no date. The batch is due on 3 May.

## Fix

None: only the author knows what belongs there.
"""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.english import Matcher, table
from promptvet.rules.ambiguity._prompt_kinds import BRIEF, is_passing_request, is_request, is_within
from promptvet.rules.ambiguity._wordings import Wording, wordings
from promptvet.rules.finding import Fault

_MARKER = Matcher("@unfinished_markers")
_BLANK = Matcher('SLOT | [ @unfinished_markers : ( WORD | , )+? ] | "?" "?" "?"')
_AS_VALUE = Matcher("<marker_as_value>")
_AS_NOTE = Matcher('( ^ | "(" | - | — ) _ : WORD')
_AS_FIELD = Matcher("^ ( NOUN | ADJ ){1,3} : _ $")
_ABOUT_MARKERS = Matcher("@marker_talk~")
_STAND_IN = Matcher("<stand_in>")
_CASUAL_STAND_IN = Matcher("<casual_stand_in>")
_QUALITY = Matcher("ADJ | NOUN")


def check(spec: Spec) -> Iterator[Fault]:
    for note in _notes(spec):
        suggestion = f'write what "{note.text}" stands for, or delete it'
        yield Fault(
            "medium", f'"{note.text}" was left in the prompt', note.cite("unfinished"), suggestion
        )
    if not is_request(spec):
        return
    casual = wordings(spec, _CASUAL_STAND_IN) if is_passing_request(spec) else ()
    found = {(it.sentence, it.phrase.end): it for it in (*casual, *wordings(spec, _STAND_IN))}
    for word in found.values():
        if _is_asked_for(word) and (word.before.words[-1:] == ("or",) or not word.is_glossed()):
            question = table("stand_in_questions").get(" ".join(word.phrase.words), "what")
            context = word.sentence.whole.cut(word.phrase.start - 2, word.phrase.end).trimmed()
            yield Fault(
                "low" if spec.prompt.standing else "medium",
                f'"{word.text}" does not say {question}',
                word.cite("stands in for a requirement"),
                f'in "{context.unquoted}", say {question} you mean',
            )
    yield from _approximations(spec) if is_passing_request(spec) else ()


def _notes(spec: Spec) -> Iterator[Wording]:
    """The author's notes of what is still to write. A guide may well list a project's TODOs."""
    is_brief = is_within(spec, BRIEF)
    for marker in wordings(spec, _MARKER):
        sentence, start = marker.sentence, marker.phrase.start
        if marker.phrase.first.word == "lorem":
            is_left = is_brief and not start and marker.after.words[:1] == ("dolor",)
        elif not marker.text.isupper():
            is_left = False
        elif is_brief and _AS_NOTE.match(sentence, max(0, start - 1)):
            is_left = True
        else:
            is_value = _AS_VALUE.match(sentence, start) if is_brief else _AS_FIELD.match(sentence)
            clause = sentence.clause_at(start) if is_value else None
            is_left = bool(clause and not clause.negated and not _ABOUT_MARKERS.search(sentence))
        if is_left and spec.discourse.role(sentence) not in ("fault", "input", "option"):
            yield marker
    for blank in wordings(spec, _BLANK) if is_brief else ():
        is_bare = blank.text == "???" and blank.sentence.text.count(" ???")
        is_marker = blank.text.startswith(("[TODO", "[TBD", "[TBC", "[FIXME"))
        if is_bare or (is_marker and not _ABOUT_MARKERS.search(blank.before)):
            yield blank


def _is_asked_for(word: Wording) -> bool:
    """Whether it is in an order or its purpose, and not in a condition, a ban or a story."""
    own, clause = word.sentence.clause_at(word.phrase.start), word.clause()
    if own and own.joint == "so":
        return bool(word.spec.discourse.orders(word.sentence)) and not own.negated
    if not clause or clause.negated or clause.mood == "question":
        return False
    if not own:
        return all(word.phrase.start - 1 not in it.phrase for it in clause.conditions)
    is_added = word.before.words[-1:] in (("or",), ("and",)) or word.phrase.words == ("somehow",)
    return bool(word.order() or is_added or clause.verb_at is None or word.match["deed"])


def _approximations(spec: Spec) -> Iterator[Fault]:
    for word in wordings(spec, _QUALITY):
        is_rough = word.text.lower().endswith("-ish") and word.text.lower() != "short-ish"
        if is_rough and word.order():
            yield Fault(
                "low",
                f'"{word.text}" does not say how close is close enough',
                word.cite("stands in for a requirement"),
                f'replace "{word.text}" with a value or an example',
            )
