"""Closing a request with hints, and finding the request under hints that are already there."""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.document.edits import with_text
from promptvet.metrics.turns import has_standing_rules, request_turn
from promptvet.rewriting.closing import can_close, firm_rules, last_paragraph
from promptvet.rewriting.editor import Proposal
from promptvet.rewriting.hints import Hint, hints
from promptvet.rewriting.layout import is_plain

# A longer turn is no plain request, so it is not read a second time to look for hints.
_MOST_CHARACTERS = 6000


def hinted(spec: Spec) -> Iterator[Proposal]:
    if found := _hints(spec):
        assumption = "; ".join(hint.assumption for hint in found if hint.assumption) or None
        edit = last_paragraph(spec, _paragraph(found))
        yield Proposal("hints", "End with what to type to meet the rules", (edit,), assumption)


def without_hints(spec: Spec) -> Spec:
    """The prompt less a last paragraph that is just what `hinted` would add to the rest."""
    turn = request_turn(spec.prompt)
    text = spec.prompt.messages[turn].text
    body, _, last = text.rstrip().rpartition("\n\n")
    if not body or not _takes_hints(spec):
        return spec
    bare = Spec(with_text(spec.prompt, turn, body + text[len(text.rstrip()) :]))
    return bare if last == _paragraph(_hints(bare)) else spec


def _takes_hints(spec: Spec) -> bool:
    return len(spec.prompt.text) <= _MOST_CHARACTERS and not has_standing_rules(spec.document)


def _hints(spec: Spec) -> list[Hint]:
    if not (_takes_hints(spec) and is_plain(spec)):
        return []
    rules = [rule for _, rule, _ in firm_rules(spec)]
    # A hint would take one side of a conflict.
    if not rules or spec.conflicts or not _ends_with_rules(spec):
        return []
    return hints(rules, [rule for rule in spec.typed if rule not in rules])


def _ends_with_rules(spec: Spec) -> bool:
    last = spec.prompt.messages[-1].text.rstrip().rpartition("\n")[2]
    return last == "</constraints>" or last.startswith("Reminder: ") or can_close(spec)


def _paragraph(found: list[Hint]) -> str:
    return "\n".join(hint.line for hint in found)
