"""For GPT: number the rules, put bans in bold, and close with one reminder."""

import re
from collections.abc import Iterator
from itertools import pairwise

from promptvet.constraints import Spec
from promptvet.constraints.clauses import Clause
from promptvet.constraints.model import Constraint
from promptvet.constraints.vocabulary import Pattern
from promptvet.document.edits import Edit
from promptvet.metrics.load import density
from promptvet.metrics.quoting import quoted
from promptvet.rewriting.closing import can_close, firm_rules, last_paragraph
from promptvet.rewriting.editor import Proposal
from promptvet.rewriting.layout import FEWEST_LISTED, is_plain, rule_lists
from promptvet.rewriting.ties import refers_back
from promptvet.rewriting.units import Unit, units_of
from promptvet.rewriting.wording import REMINDER, direct, is_finished

# Emphasis that is spread any wider marks nothing out.
MOST_BOLD, MOST_REMINDED = 3, 3
LONGEST_REMINDED_WORDS = 18
FEWEST_BEFORE_REMINDER = 4

_BANS = Pattern(r"\W*(?:(?:do )?@negators|no|avoid|refrain|exclude|omit)\b|.*\b(?:must|should) not")
_PURPOSE = Pattern(r",? (?:to|so|as|which|ensuring|because|in order|for (?:clarity|brevity))\b")
_MINDS_MARKUP = Pattern(
    r"\b(?:(?:@negators|no|without|avoid) (?:@word ){0,4}(?:markdown|formatting)"
    r"|plain text|asterisks?|bold\w*|highlight\w*)\b"
)
_SUBJECT = re.compile(r"(?:the|your) \w+ (?=(?:must|should) )")
_IN_REPLY = re.compile(r" (?:anywhere )?(?:in|throughout) (?:the|your) (?:response|answer|reply)$")
_NO_NUMBERS = Pattern(r"\b(?:not|no|never|avoid|don't) (?:@word ){0,3}number(?:s|ed)\b")
_SIZED_TEXT = re.compile(r"\ban? \d[\d,]*[- ]word\b")


def numbered(spec: Spec) -> Iterator[Proposal]:
    for listed in rule_lists(spec):
        blocks = listed.blocks
        marks = {
            spec.document.text(block.message, block.start, block.start + 1) for block in blocks
        }
        wrapped = any("\n" in spec.document.content(block) for block in blocks)
        # A numbered list is a poor place to ask for a reply that has none.
        shuns = any(_NO_NUMBERS.search(s.masked) for item in listed.items for s in item.sentences)
        if any(item.doubtful or item.last.text.endswith(":") for item in listed.items):
            continue
        if len(blocks) >= FEWEST_LISTED and marks <= set("-*+•") and not (wrapped or shuns):
            edits = tuple(
                Edit(block.message, block.start, block.content_start, f"{number}. ")
                for number, block in enumerate(blocks, 1)
            )
            yield Proposal("numbering", "Number the rules", edits)


def bolded(spec: Spec) -> Iterator[Proposal]:
    """The first few bans in bold, unless the author uses emphasis or the reply must not."""
    sentences = spec.document.sentences
    if any("**" in s.text or _MINDS_MARKUP.search(s.masked) for s in sentences):
        return
    clauses = dict.fromkeys(clause for _, rule, clause in firm_rules(spec) if _is_ban(rule, clause))
    for clause in list(clauses)[:MOST_BOLD]:
        said = clause.raw.rstrip(" .!")
        start = clause.sentence.start + clause.start
        if set(said).isdisjoint("*<\n"):
            places = start, start + len(said)
            edits = tuple(Edit(clause.sentence.message, at, at, "**") for at in places)
            yield Proposal("bold", f"Put the ban {quoted(said)} in bold", edits)


def reminder(spec: Spec) -> Iterator[Proposal]:
    """The length limit and the bans, said once more at the very end."""
    units = units_of(spec)
    if len(units) < FEWEST_BEFORE_REMINDER or density(spec).band == "low":
        return
    last = units[-1].last
    closing = (each for each in spec.document.sentences if each.block is last.block)
    if any(REMINDER.match(each.text) for each in closing) or not can_close(spec):
        return
    critical = [
        (unit, rule, clause)
        for unit, rule, clause in firm_rules(spec)
        if _is_critical(rule, clause)
    ]
    said = {rule: _reminded(unit, rule, clause) for unit, rule, clause in critical}
    # To recall one limit of length and not another would tip the balance between them.
    lengths = [said.get(rule) for rule in spec.typed if rule.kind == "length"]
    if not all(lengths) or len(lengths) > MOST_REMINDED:
        said = {rule: words for rule, words in said.items() if rule.kind != "length"}
    recalled = sorted((rule for rule in said if said[rule]), key=lambda rule: rule.kind != "length")
    points = list(dict.fromkeys(str(said[rule]) for rule in recalled))[:MOST_REMINDED]
    # What the prompt already ends with needs no reminder.
    ending = [
        rule for unit in units[-len(points) - (not is_plain(spec)) :] for rule in unit.constraints
    ]
    if any(rule not in ending for rule in recalled):
        text = f"Reminder: {_joined(points)}"
        edit = last_paragraph(spec, text if is_finished(text) else f"{text}.")
        yield Proposal("reminder", "Repeat the critical rules once, at the end", (edit,))


def _joined(points: list[str]) -> str:
    """The points as one sentence, which names a subject that they share only once."""
    text = points[0]
    for earlier, point in pairwise(points):
        subject = _SUBJECT.match(point)
        shared = subject and earlier.startswith(subject[0])
        text += f" and {point[subject.end() :]}" if subject and shared else f"; {point}"
    return text


def _is_ban(rule: Constraint, clause: Clause) -> bool:
    stated = _BANS.match(direct(clause.text.lstrip())) is not None
    return rule.requirement.forbids and stated and not clause.negated


def _is_critical(rule: Constraint, clause: Clause) -> bool:
    return rule.kind == "length" or _is_ban(rule, clause)


def _reminded(unit: Unit, rule: Constraint, clause: Clause) -> str | None:
    """The rule in its own words, or a length that stands inside the task in ours."""
    if unit.is_task and rule.sentence is unit.first and rule.kind == "length":
        sized = _SIZED_TEXT.search(clause.text)
        return f"aim for {rule.describe()}" if sized and rule.params["approximate"] else None
    purpose = _PURPOSE.match(clause.text, rule.span.end - rule.sentence.start - clause.start)
    end = purpose.start() if purpose else len(clause.text)
    said = direct(" ".join(clause.raw[:end].replace("**", "").split()))
    said = _IN_REPLY.sub("", said.rstrip(" .!"))
    masked = clause.text[:end]
    borrows_subject = clause.subject and clause.subject not in masked
    if borrows_subject or refers_back(masked) or clause.label or ":" in masked:
        return None
    if len(said.split()) > LONGEST_REMINDED_WORDS or not (clause.verb or rule.requirement.forbids):
        return None
    return said[0].lower() + said[1:] if said[1:2].islower() else said
