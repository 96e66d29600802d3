"""A skill's description does not say when to use it.

An agent sees only the name and the description when it decides whether to load a skill.

    description: Merges PDF files.

Write instead:

    description: Merges PDF files. Use when the user asks to combine or join PDFs.
"""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.english import Matcher, Reading
from promptvet.readers.front_matter import entry_span
from promptvet.rules.evidence import cite
from promptvet.rules.finding import Fault

_TRIGGER = Matcher("<skill_trigger>")


def check(spec: Spec) -> Iterator[Fault]:
    prompt = spec.prompt
    front, turn = prompt.front_matter, prompt.messages[0]
    description = front.get("description")
    if prompt.format != "skill" or not isinstance(description, str) or not description.strip():
        return
    # A skill that only the user can start is never chosen by its description.
    if front.get("when_to_use") or front.get("disable-model-invocation") is True:
        return
    entry = entry_span(turn.text, turn.body_start, "description")
    if entry and not _TRIGGER.search(Reading(description)):
        first_line = turn.text[slice(*entry)].splitlines()[0]
        yield Fault(
            "medium",
            "the description says what the skill does but not when to use it",
            cite(spec, 0, entry[0], entry[0] + len(first_line)),
            'end it with "Use when ...", naming the requests or files that call for it',
        )
