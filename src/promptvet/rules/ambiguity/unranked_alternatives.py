"""Several ways to do the task are offered, with nothing to choose by.

## What it does

In a request or a short brief, finds three or more languages, formats or forms joined by "or", and
a choice that the author is still making ("a table, or maybe a list"). A sentence that ranks the
options, gives a condition or hands the choice over ("whichever is fastest") is left alone, and so
is a set of answers to pick from.

## Why it is bad

The model picks one at random, or does the work once for each.

## Example

    Return the results as JSON, YAML or CSV.

## Write instead

    Return the results as JSON.

## Fix

None: the choice is the author's.
"""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.english import Matcher, table
from promptvet.rules.ambiguity._prompt_kinds import is_request
from promptvet.rules.ambiguity._wordings import Wording, wordings
from promptvet.rules.finding import Fault

_CHOICE = Matcher("<open_choice>")
_CHOOSER = Matcher("@choosing_words~")


def check(spec: Spec) -> Iterator[Fault]:
    for choice in wordings(spec, _CHOICE) if is_request(spec) else ():
        clause = choice.order()
        is_ranked = any(map(_CHOOSER.search, choice.neighbours(0, 1)))
        if clause and clause.is_order and not is_ranked and _are_rivals(choice):
            yield Fault(
                "low" if spec.prompt.standing else "medium",
                "the prompt does not say which of these it prefers",
                choice.cite("unranked"),
                f'settle "{choice.text}": keep one option, or say when each applies',
            )


def _are_rivals(choice: Wording) -> bool:
    """Whether the options are all of one class, or the author is seen to waver."""
    classes = {table("rival_options").get(word) for word in choice.phrase.words} - {None}
    return len(classes) == 1 or bool(choice.match["doubt"])
