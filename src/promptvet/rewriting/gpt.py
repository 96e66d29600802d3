"""For GPT: number the rules, put bans in bold, and close with one reminder."""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.constraints.model import Constraint
from promptvet.document.edits import Edit
from promptvet.document.parts import Sentence
from promptvet.english import Clause, Matcher, Reading, is_negated
from promptvet.guards.ties import is_finished, refers_back
from promptvet.metrics.load import density
from promptvet.metrics.quoting import quoted
from promptvet.rewriting.closing import can_close, firm_rules, last_paragraph
from promptvet.rewriting.editor import Proposal
from promptvet.rewriting.layout import FEWEST_LISTED, is_plain, rule_lists
from promptvet.rewriting.units import Unit, units_of
from promptvet.rewriting.wording import REMINDER, direct, essence

# Emphasis that is spread any wider marks nothing out.
MOST_BOLD, MOST_REMINDED = 3, 3
LONGEST_REMINDED_WORDS = 18
FEWEST_BEFORE_REMINDER = 4

_MARKUP = Matcher("markdown | formatting")
_MINDS_EMPHASIS = Matcher("plain text | asterisk~ | bold~ | boldface | highlight~")
_NUMBERS = Matcher("numbers | numbered | numbering")
_SIZED_TEXT = Matcher("( a | an ) NUM word")


def numbered(spec: Spec) -> Iterator[Proposal]:
    for listed in rule_lists(spec):
        blocks = listed.blocks
        marks = {
            spec.document.text(block.message, block.start, block.start + 1) for block in blocks
        }
        wrapped = any("\n" in spec.document.content(block) for block in blocks)
        # A numbered list is a poor place to ask for a reply that has none.
        shuns = any(_rules_out(s, _NUMBERS) for item in listed.items for s in item.sentences)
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
    if any(
        "**" in s.text or _MINDS_EMPHASIS.search(s) or _rules_out(s, _MARKUP) for s in sentences
    ):
        return
    bans = {clause: rule.sentence for _, rule, clause in firm_rules(spec) if _is_ban(rule, clause)}
    for clause, sentence in list(bans.items())[:MOST_BOLD]:
        said = clause.phrase.text
        if set(said).isdisjoint("*<\n") and _stands_whole(clause):
            places = (sentence.start + at for at in clause.phrase.offsets)
            edits = tuple(Edit(sentence.message, at, at, "**") for at in places)
            yield Proposal("bold", f"Put the ban {quoted(said)} in bold", edits)


def reminder(spec: Spec) -> Iterator[Proposal]:
    """The length limit and the bans, said once more at the very end."""
    units = units_of(spec)
    if len(units) < FEWEST_BEFORE_REMINDER or density(spec).band == "low":
        return
    last = units[-1].last
    closing = (each for each in spec.document.sentences if each.block is last.block)
    if any(REMINDER.match(each) for each in closing) or spec.conflicts or not can_close(spec):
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
    text, earlier = points[0], _subject(points[0])
    for point in points[1:]:
        subject = _subject(point)
        text += f" and{point[len(subject) :]}" if subject and subject == earlier else f"; {point}"
        earlier = subject
    return text


def _subject(point: str) -> str:
    subject = Reading(point).clauses[0].subject
    return subject.text if subject and not subject.start else ""


def _rules_out(sentence: Sentence, wording: Matcher) -> bool:
    return any(
        is_negated(clause, found.start)
        for found in wording.finditer(sentence)
        if (clause := sentence.clause_at(found.start))
    )


def _is_ban(rule: Constraint, clause: Clause) -> bool:
    return rule.requirement.forbids and clause.bans


def _stands_whole(clause: Clause) -> bool:
    """Whether it borrows no subject, object or negation from a clause beside it."""
    alone = Reading(clause.phrase.text).clauses
    return [(c.negated, c.subject.words, c.rest.words) for c in alone] == [
        (clause.negated, clause.subject.words, clause.rest.words)
    ]


def _is_critical(rule: Constraint, clause: Clause) -> bool:
    return rule.kind == "length" or _is_ban(rule, clause)


def _reminded(unit: Unit, rule: Constraint, clause: Clause) -> str | None:
    """The rule in its own words, or a length that stands inside the task in ours."""
    if unit.is_task and rule.sentence is unit.first and rule.kind == "length":
        sized = _SIZED_TEXT.search(clause.phrase)
        return f"aim for {rule.describe()}" if sized and rule.params["approximate"] else None
    phrase = essence(clause)
    if refers_back(phrase) or clause.label or ":" in phrase.words or not _stands_whole(clause):
        return None
    said = direct(" ".join(phrase.text.replace("**", "").split()))
    if len(said.split()) > LONGEST_REMINDED_WORDS or not clause.verb:
        return None
    return said[0].lower() + said[1:] if said[1:2].islower() else said
