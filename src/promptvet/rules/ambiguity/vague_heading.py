"""Headings are asked for without saying how to mark them.

## What it does

In a request for a piece of writing, finds "with headers" or "use headings" where the prompt names
no markup: Markdown, HTML, a level, bold or plain text.

## Why it is bad

Replies come back with `#`, `###`, bold lines or capitals, and only one of those suits the place
where the text is going.

## Example

    Write an article in three sections with headings.

## Write instead

    Write an article in three sections with Markdown H2 headings.

## Fix

Unsafe: it assumes second-level Markdown headings.
"""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.english import Matcher, words
from promptvet.rules.ambiguity._prompt_kinds import is_request
from promptvet.rules.ambiguity._wordings import wordings
from promptvet.rules.finding import Fault, Fix

_HEADINGS = Matcher("<bare_headings>")


def check(spec: Spec) -> Iterator[Fault]:
    if not is_request(spec) or "#" in spec.prompt.text:
        return
    said = frozenset[str]().union(*(sentence.terms for sentence in spec.document.sentences))
    if said.isdisjoint(words("texts_with_headings")) or said & words("heading_markups"):
        return
    if word := next((it for it in wordings(spec, _HEADINGS) if it.order()), None):
        wording = f"Markdown H2 {word.text}"
        assumption = f'"{word.text}" means second-level Markdown headings'
        yield Fault(
            "medium",
            f'"{word.text}" does not say how they are marked',
            word.cite("no markup"),
            f'name the markup, such as "{wording}" or "bold {word.text}"',
            fix=Fix(f'Say "{wording}"', (word.replace(word.phrase, wording),), assumption),
        )
