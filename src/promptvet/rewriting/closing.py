"""Which rules can be brought up again at the end of a prompt, and whether there is room."""

import re
from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.constraints.clauses import Clause
from promptvet.constraints.model import Constraint
from promptvet.document.edits import Edit
from promptvet.rewriting.layout import is_plain
from promptvet.rewriting.units import Unit, units_of

_OUTPUT_TITLE = re.compile(r"\b(?:output|response)s? (?:instructions|rules|format|style)|^output$")


def firm_rules(spec: Spec) -> Iterator[tuple[Unit, Constraint, Clause]]:
    """The checkable rules that hold for every whole reply, each with its clause."""
    for unit in units_of(spec):
        for rule in unit.constraints:
            general = rule.scope.whole and not (rule.condition or rule.topic or rule.yields)
            sizes_task = unit.is_task and rule.kind == "length"
            covers_all = not rule.about or sizes_task or rule.params.get("unit") == "heading_levels"
            if general and rule.checkable and covers_all and _is_for_reply(spec, unit):
                end = rule.span.end - rule.sentence.start
                clauses = spec.reader.clauses(rule.sentence)
                if clause := next((each for each in clauses if each.end >= end), None):
                    yield unit, rule, clause


def _is_for_reply(spec: Spec, unit: Unit) -> bool:
    """In a long guide, a limit is mostly on some file or part, and not on the reply."""
    section = unit.first.block.section
    titled = section is not None and _OUTPUT_TITLE.search(section.title.lower()) is not None
    return titled or is_plain(spec)


def can_close(spec: Spec) -> bool:
    """Whether a last line would be read as an instruction."""
    last, block = units_of(spec)[-1], spec.document.blocks[-1]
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
