"""Putting the task first and its rules after it, meaning before form, as a list."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from promptvet.constraints import Spec
from promptvet.document.edits import Edit
from promptvet.document.parts import Block
from promptvet.english import Matcher
from promptvet.guards.room import can_follow
from promptvet.guards.ties import ends_in, forks
from promptvet.guards.titles import names_rules
from promptvet.guards.verbatim import may_be_quoted, sentences_by_block
from promptvet.metrics.complexity import count_words
from promptvet.metrics.turns import has_standing_rules
from promptvet.rewriting.editor import Proposal
from promptvet.rewriting.scope import are_free, is_flat, sorted_rules
from promptvet.rewriting.units import Unit, gap, units_of
from promptvet.rewriting.wording import capitalised, direct, stop_for

FEWEST_LISTED, MOST_LISTED = 3, 30
# Beyond this, a prompt's paragraphs are the author's own structure.
MOST_LOOSE_CHARACTERS = 1200
MOST_UNBROKEN_WORDS = 30
LEAD_IN = "Requirements:"

_POINTS_AT_RULES = Matcher("( following | these ) @rule_list_nouns $")
# A question as short as "What am I?" means nothing apart from its context.
_FEWEST_OPENING_WORDS = 6
_SECOND_ITEM = frozenset({"2.", "2)", "(2)"})
_NEW_TOPIC = Matcher("also | additionally | furthermore | finally | lastly | my first")
_PLEA = Matcher("please | my first")


@dataclass(frozen=True)
class RuleList:
    """A flat list under a line or heading that calls its items rules."""

    title: Block
    items: list[Unit]

    @property
    def blocks(self) -> list[Block]:
        return [item.first.block for item in self.items]


def gathered(spec: Spec) -> Iterator[Proposal]:
    """The rules that stand in prose, together and after the task. `reordered` sorts a list."""
    if not is_flat(spec):
        return
    passage = max(_passages(spec), key=_count_rules, default=[])
    rules = _movable(spec, passage)
    # To gather some rules and leave most would only set them at odds with the rest.
    if not rules or 2 * len(rules) < _count_rules(units_of(spec)):
        return
    last = max(at for at, unit in enumerate(passage) if unit in rules or _leads(spec, unit, rules))
    first = passage.index(rules[0])
    stay = [unit for unit in passage[first : last + 1] if unit not in rules]
    if not (first or stay):
        return
    asked = any(
        unit.is_task for unit in units_of(spec) if unit.first.index <= passage[last].first.index
    )
    opens = asked or spec.prompt.standing or _is_opening(passage[0])
    if len(rules) >= FEWEST_LISTED and opens:
        if _leaves_orders_out(spec, passage, rules):
            return
        edit = _as_list(spec, passage, first, last, stay, rules)
        yield Proposal("list", f"Gather {len(rules)} rules in a list after the task", (edit,))
    elif (order := [*stay, *sorted_rules(spec, rules)]) != passage[first : last + 1] and (
        not stay or any(unit.is_task for unit in stay)
    ):
        said = " ".join(_in_place(spec, unit) if unit in stay else unit.text for unit in order)
        edit = Edit(rules[0].first.message, rules[0].first.start, passage[last].last.end, said)
        what = "the task before its rules" if stay else "content and style before format"
        yield Proposal("reorder", f"Put {what}", (edit,))


def reordered(spec: Spec) -> Iterator[Proposal]:
    """Each list of rules with meaning before form."""
    for listed in rule_lists(spec):
        items = listed.items
        if not all(item.is_rule for item in items):
            continue
        if not are_free(spec, items):
            continue
        edits = tuple(
            Edit(old.message, old.content_start, old.end, spec.document.content(new.first.block))
            for old, new in zip(listed.blocks, sorted_rules(spec, items), strict=True)
            if new.first.block is not old
        )
        if edits:
            yield Proposal("reorder", "Put content and style before format and wording", edits)


def paragraphed(spec: Spec) -> Iterator[Proposal]:
    """One long line, broken where its author turns to something new."""
    if "\n" in spec.prompt.text.strip() or count_words(spec.document) <= MOST_UNBROKEN_WORDS:
        return
    # A new paragraph would end the reach of a condition.
    enumerates = not _SECOND_ITEM.isdisjoint(spec.prompt.text.split())
    if enumerates or any(map(forks, spec.document.sentences)):
        return
    units = units_of(spec)
    task = next((unit for unit in units if unit.is_task), None)
    edits = tuple(
        Edit(unit.first.message, previous.last.end, unit.first.start, "\n\n")
        for previous, unit in pairwise(units)
        if (_ends_background(unit) if unit is task else _NEW_TOPIC.match(unit.first))
        and not (unit.is_rule and previous.is_rule)
        # An afterthought in mid-prompt would take all that follows into its paragraph.
        and (unit is task or unit in units[-2:])
        and gap(spec, previous.last, unit.first)
        and previous.ends_cleanly
        and not unit.doubtful
        and not may_be_quoted(spec, unit.first, unit.first.start)
    )
    if edits:
        yield Proposal("paragraphs", "Break the one long line into paragraphs", edits)


def rule_lists(spec: Spec) -> Iterator[RuleList]:
    blocks = spec.document.blocks
    units = {unit.first.block: unit for unit in units_of(spec)}
    at = 0
    for is_item, group in groupby(blocks, key=lambda block: block.kind == "item"):
        items = list(group)
        title = blocks[at - 1]
        at += len(items)
        flat = len({(item.depth, item.message) for item in items}) == 1
        if not (is_item and flat and at > len(items) and 2 <= len(items) <= MOST_LISTED):
            continue
        if all(item in units and _is_whole(spec, units[item]) for item in items):
            orders = sum(_gives_order(spec, units[item]) for item in items)
            if _calls_them_rules(spec, title) and 2 * orders >= len(items):
                yield RuleList(title, [units[item] for item in items])


def _calls_them_rules(spec: Spec, title: Block) -> bool:
    """A list of "instructions" may be one of steps, and "guidelines" are too soft to press."""
    return any(
        (names_rules(name) or _POINTS_AT_RULES.search(name))
        and "guidelines" not in name.terms
        and ("instructions" not in name.terms or "output" in name.terms)
        for name in sentences_by_block(spec).get(title, [])[-1:]
    )


def is_plain(spec: Spec) -> bool:
    """Whether it is a request or a short brief, with no headings of its own."""
    document = spec.document
    size = sum(len(sentence.text) for sentence in document.sentences)
    return size <= 2 * MOST_LOOSE_CHARACTERS and not any(
        block.kind == "heading" for block in document.blocks
    )


def _gives_order(spec: Spec, item: Unit) -> bool:
    return item.is_typed or spec.discourse.role(item.first) == "order"


def _is_whole(spec: Spec, item: Unit) -> bool:
    """Whether the unit is all of its list item, and the item introduces nothing."""
    block = item.first.block
    marker = spec.document.text(block.message, block.start, block.content_start)
    spans = (item.first.start, item.last.end) == (block.content_start, block.end)
    return spans and "[" not in marker and not spec.document.followers(block)


def _passages(spec: Spec) -> Iterator[list[Unit]]:
    """Runs of units that nothing but space divides, in a prompt with no structure of its own."""
    if not is_plain(spec) or any(block.kind in ("item", "tag") and block.use == "instruction"
                                 for block in spec.document.blocks):  # fmt: skip
        return
    loose = sum(len(s.text) for s in spec.document.sentences) <= MOST_LOOSE_CHARACTERS
    passage: list[Unit] = []
    for unit in units_of(spec):
        space = gap(spec, passage[-1].last, unit.first) if passage else ""
        joins = space is not None and (
            "\n" not in space or unit.is_rule or unit.is_task or _is_wrapped(spec, unit)
        )
        if not joins or unit.first.lead_in or (not loose and "\n\n" in (space or "")):
            yield passage
            passage = []
        if not unit.first.lead_in and unit.first.block.kind == "paragraph":
            passage.append(unit)
    yield passage


def _leaves_orders_out(spec: Spec, passage: list[Unit], rules: list[Unit]) -> bool:
    """Whether more than one order would stay in prose after the task, as if it mattered less."""
    return (
        sum(
            unit not in rules and not unit.is_task and _gives_order(spec, unit)
            for unit in passage[1:]
        )
        > 1
    )


def _is_wrapped(spec: Spec, unit: Unit) -> bool:
    block = unit.first.block
    return unit.first.start > block.start and any(
        "\n" in sentence.text for sentence in unit.sentences
    )


def _ends_background(task: Unit) -> bool:
    """Whether it is a question or a plea that comes after a few sentences of context."""
    sentence = task.first
    if sentence.index < 2 or len(sentence.text.split()) < _FEWEST_OPENING_WORDS:
        return False
    return ends_in(sentence, "?") or _PLEA.match(sentence) is not None


def _is_opening(unit: Unit) -> bool:
    """Whether a prompt with no plain task opens with an order, which then serves as one."""
    return unit.first.index == 0 and unit.is_rule


def _count_rules(passage: list[Unit]) -> int:
    return sum(unit.is_rule for unit in passage)


def _movable(spec: Spec, passage: list[Unit]) -> list[Unit]:
    """The rules that can be taken to where the last one stands, or past the task."""
    if _count_rules(passage) > MOST_LISTED:
        return []
    rules: list[Unit] = []
    tasks = 0
    for at, unit in enumerate(passage):
        tasks += unit.is_task
        if unit.is_rule:
            # What opens a prompt sets its scene, unless it plainly limits the reply.
            if at or (unit.is_form and unit.is_typed) or tasks or unit.first.index:
                rules.append(unit)
        elif rules and not _can_be_passed(spec, unit, rules, tasks):
            if _count_rules(passage[at:]) <= len(rules):
                break
            rules = []
    return rules


def _can_be_passed(spec: Spec, unit: Unit, rules: list[Unit], tasks: int) -> bool:
    """Whether the rules before it still mean the same after it."""
    if not unit.ends_cleanly or unit.doubtful or unit.is_placed or not can_follow(spec, unit.last):
        return False
    if any(unit.leans_on(rule) for rule in rules) or has_standing_rules(spec.document):
        return False
    plain = all(rule.is_typed or rule.is_style for rule in rules)
    return plain and (tasks == 1 or not unit.is_task)


def _leads(spec: Spec, unit: Unit, rules: list[Unit]) -> bool:
    """Whether it is the one task, and the rules can go behind it."""
    tasks = sum(each.is_task for each in units_of(spec))
    return (
        unit.is_task
        and rules[-1].last.index + 1 == unit.first.index
        and (_can_be_passed(spec, unit, rules, tasks))
    )


def _in_place(spec: Spec, unit: Unit) -> str:
    said = spec.document.text(unit.first.message, unit.first.start, unit.last.end)
    return capitalised(direct(said)) + stop_for(unit.last) if unit.is_task else said


def _as_list(
    spec: Spec, passage: list[Unit], first: int, last: int, stay: list[Unit], rules: list[Unit]
) -> Edit:
    message = rules[0].first.message
    text = spec.prompt.messages[message].text
    start = passage[first - 1].last.end if first else rules[0].first.start
    end = passage[last].last.end
    before = stop_for(passage[first - 1].last) if first and stay else ""
    before += " " * bool(first and stay) + " ".join(_in_place(spec, unit) for unit in stay)
    listed = "\n".join(f"- {rule.text}" for rule in rules)
    rest = text[end:]
    if not rest.strip():
        end += len(rest) - len(rest.lstrip(" \t"))
        return Edit(message, start, end, f"{before}\n\n{LEAD_IN}\n{listed}")
    space = rest[: len(rest) - len(rest.lstrip())]
    end += space.rfind("\n") + 1 or len(space)
    return Edit(message, start, end, f"{before}\n\n{LEAD_IN}\n{listed}\n\n")
