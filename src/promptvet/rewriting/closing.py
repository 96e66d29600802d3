"""Which rules can be brought up again at the end of a prompt, and whether there is room."""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.constraints.clauses import Clause
from promptvet.constraints.model import Constraint
from promptvet.document.edits import Edit
from promptvet.guards.room import has_room_at_end
from promptvet.rewriting.scope import is_flat, is_ungoverned
from promptvet.rewriting.units import Unit, units_of


def firm_rules(spec: Spec) -> Iterator[tuple[Unit, Constraint, Clause]]:
    """The checkable rules that hold for every whole reply, each with its clause."""
    for unit in units_of(spec) if is_flat(spec) else ():
        for rule in unit.constraints:
            general = rule.scope.whole and not (rule.condition or rule.topic or rule.yields)
            sizes_task = unit.is_task and rule.kind == "length"
            covers_all = not rule.about or sizes_task or rule.params.get("unit") == "heading_levels"
            if general and rule.checkable and covers_all and is_ungoverned(spec, rule.sentence):
                end = rule.span.end - rule.sentence.start
                clauses = spec.reader.clauses(rule.sentence)
                if clause := next((each for each in clauses if each.end >= end), None):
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
