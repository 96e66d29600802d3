"""For Claude: say each rule once, set many apart in tags, and keep style in the system turn."""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.constraints.model import Constraint
from promptvet.document.edits import Edit
from promptvet.english import Clause
from promptvet.guards.plain_rules import typed_in
from promptvet.guards.room import has_room_at_end
from promptvet.metrics.quoting import quoted
from promptvet.rewriting.editor import Proposal
from promptvet.rewriting.layout import FEWEST_LISTED, LEAD_IN, is_plain, rule_lists
from promptvet.rewriting.scope import are_free, is_flat, is_ungoverned
from promptvet.rewriting.units import gap, units_of
from promptvet.rewriting.wording import REMINDER, essence

_BARE_TITLES = (LEAD_IN, "Rules:", "Constraints:")
_EDGES_AND_MARKS = ("starts_with", "ends_with", "wrapping_quotes", "title", "heading_level")
_MARKUP_UNITS = ("heading_levels", "rows", "columns", "highlights")
_MARKUP_FORMATS = ("table", "markdown")


def tagged(spec: Spec) -> Iterator[Proposal]:
    """The one list of rules inside `<constraints>`, which takes the place of a bare title."""
    lists = [each for each in rule_lists(spec) if len(each.items) >= FEWEST_LISTED]
    if len(lists) != 1 or "<constraints>" in spec.prompt.text:
        return
    if any(map(_tags_would_break, spec.typed)) or not are_free(spec, lists[0].items):
        return
    title, blocks = lists[0].title, lists[0].blocks
    message = title.message
    # Under a heading or a tag the rules are already set apart, and may hold for that part alone.
    if title.kind == "heading" or title.section:
        return
    line = spec.prompt.messages[message].text.rfind("\n", 0, blocks[0].start) + 1
    bare = title.kind == "paragraph" and spec.document.content(title) in _BARE_TITLES
    opening = Edit(message, title.start if bare else line, line, "<constraints>\n")
    closing = Edit(message, blocks[-1].end, blocks[-1].end, "\n</constraints>")
    yield Proposal("xml_tags", "Set the rules apart in <constraints> tags", (opening, closing))


def _tags_would_break(rule: Constraint) -> bool:
    """A model may answer tags with tags, which take the place of the markup or edge asked for."""
    params = rule.params
    return not rule.requirement.forbids and (
        rule.kind in _EDGES_AND_MARKS
        or params.get("unit") in _MARKUP_UNITS
        or params.get("format") in _MARKUP_FORMATS
    )


def without_reminder(spec: Spec) -> Iterator[Proposal]:
    """A last sentence that only repeats an earlier one, removed."""
    *earlier, last = spec.document.sentences
    if not REMINDER.match(last) or not earlier or last.block.kind != "paragraph" or last.lead_in:
        return
    if not is_flat(spec) or not all(rule.certain for rule in typed_in(spec, last)):
        return
    said = {_point(clause) for sentence in earlier for clause in sentence.clauses}
    start = len(spec.document.text(last.message, 0, last.start).rstrip())
    if start and last.clauses and all(_point(clause) in said for clause in last.clauses):
        edit = Edit(last.message, start, last.end, "")
        yield Proposal("repeat_removed", f"Remove the repeat {quoted(last.text)}", (edit,))


def style_in_system(spec: Spec) -> Iterator[Proposal]:
    """A request's rule of tone, moved to the system turn that stands before it."""
    turns, units = spec.prompt.messages, units_of(spec)
    standing = [unit for unit in units if unit.first.message == 0]
    if [turn.role for turn in turns] != ["system", "user"] or not standing or not is_plain(spec):
        return
    if not is_flat(spec):
        return
    host = standing[-1]
    ends_turn = not turns[0].text[host.last.end :].strip()
    if not (ends_turn and host.ends_cleanly and has_room_at_end(spec, 0)) or any(
        unit.is_style and unit.is_rule for unit in standing
    ):
        return
    for previous, unit in zip(units[len(standing) :], units[len(standing) + 1 :], strict=False):
        general = unit.first.terms.isdisjoint({"it", "the"}) and len(unit.sentences) == 1
        filled = not unit.first.terms.isdisjoint({"QUOTE", "CODE", "SLOT"})
        if (
            unit.is_rule
            and unit.is_style
            and general
            and is_ungoverned(spec, unit.first)
            and not filled
            and gap(spec, previous.last, unit.first)
        ):
            edits = (
                Edit(0, host.last.end, host.last.end, f"\n\n{unit.text}"),
                Edit(1, previous.last.end, unit.last.end, ""),
            )
            description = f"Move {quoted(unit.text)} to the system turn"
            yield Proposal(
                "system_style", description, edits, "the style holds for later turns too"
            )
            return


def _point(clause: Clause) -> tuple[object, ...]:
    """What a clause orders, whatever its frame."""
    rest = clause.rest.cut(end=essence(clause).end).text.replace("**", "")
    conditions = tuple(each.phrase.text for each in clause.conditions)
    return clause.negated, clause.modality, clause.subject.words, clause.verb, rest, conditions
