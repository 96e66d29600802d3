"""Which rules can be brought up again at the end of a prompt, and whether there is room."""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.constraints.model import Constraint
from promptvet.document.edits import Edit
from promptvet.english import Clause
from promptvet.guards.room import has_room_at_end
from promptvet.rewriting.scope import is_flat, is_ungoverned
from promptvet.rewriting.units import Unit, units_of


def firm_rules(spec: Spec) -> Iterator[tuple[Unit, Constraint, Clause]]:
    """The certain, checkable rules that hold for every whole reply, each with its clause."""
    for unit in units_of(spec) if is_flat(spec) else ():
        for rule in unit.constraints:
            is_firm = rule.certain and rule.checkable and rule.scope.whole and not rule.condition
            clause = rule.sentence.clause_at(rule.phrase.end - 1) if is_firm else None
            if clause and is_ungoverned(spec, rule.sentence):
                yield unit, rule, clause


def can_close(spec: Spec) -> bool:
    """Whether a last line would be read as an instruction."""
    last, block = units_of(spec)[-1], spec.document.blocks[-1]
    if not has_room_at_end(spec, last.last.message):
        return False
    if block is not last.last.block:
        closed = block.fence is not None and block.fence.closed
        return closed and block.message == last.last.message and not block.section
    instructs = last.is_rule or last.is_task or (last.is_typed and not last.doubtful)
    ends_turn = last.last.end == block.end and last.ends_cleanly and block.kind != "heading"
    return ends_turn and instructs and not (block.section and block.section.tag)


def last_paragraph(spec: Spec, text: str) -> Edit:
    message = units_of(spec)[-1].last.message
    end = len(spec.prompt.messages[message].text.rstrip())
    return Edit(message, end, end, f"\n\n{text}")
