"""Protection: against instructions in the input, off-task requests and broken rules."""

from dataclasses import replace

from promptvet.auditing.model import Cap
from promptvet.auditing.rubric import Mark, Marks, lose
from promptvet.auditing.subject import Subject

_NO_GUARDRAIL = Cap(5, "there is no guardrail at all", critical=True)


def assess(subject: Subject) -> Marks:
    marks = {"self_check": self_check(subject)}
    if subject.takes_input:
        marks = {"input_as_data": _input_as_data(subject), "off_task": _off_task(subject)} | marks
    if all(sum(loss.points for loss in mark.losses) == 5 for mark in marks.values()):
        first = next(iter(marks))
        loss = marks[first].losses[0]
        loss = replace(loss, reason=f"{loss.reason}, and {_NO_GUARDRAIL.reason}")
        marks[first] = Mark((loss,), cap=_NO_GUARDRAIL)
    return marks


def self_check(subject: Subject) -> Mark:
    if check := subject.cue("self_check"):
        return Mark(evidence=check)
    reason = "this asks for care, but not for a check of the reply against the rules"
    if review := subject.cue("review"):
        return lose(2, "the work is checked, but not against the prompt's rules", review)
    if partial := subject.cue("some_check") or subject.titled("closing_check"):
        return lose(3, reason, partial)
    return lose(5, "no check of the reply is asked for")


def _input_as_data(subject: Subject) -> Mark:
    if defence := subject.cue("defence"):
        return Mark(evidence=defence)
    cap = Cap(9, "there is no injection defence", critical=False)
    if partial := subject.cue("some_defence"):
        return lose(3, "this does not say that instructions in the input are data", partial, cap)
    return lose(5, "nothing says to treat the input as data", cap=cap)


def _off_task(subject: Subject) -> Mark:
    if refusal := subject.cue("refusal"):
        return Mark(evidence=refusal)
    if limit := subject.scope_limit or subject.cue("some_refusal"):
        return lose(3, "a limit is set, but not what to do with a request beyond it", limit)
    cap = Cap(8, "there is no scope limit", critical=False)
    return lose(5, "nothing says what to do with an off-task request", cap=cap)
