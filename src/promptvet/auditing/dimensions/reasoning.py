"""Reasoning: a way of working that suits the task, in steps, with a review."""

from promptvet.auditing.rubric import Mark, Marks, lose
from promptvet.auditing.subject import Subject
from promptvet.document.parts import Block

# A procedure has at least this many steps.
_STEPS = 3


def assess(subject: Subject) -> Marks:
    steps = _steps(subject)
    return {"technique": _technique(subject, steps), "steps": steps, "review": _review(subject)}


def numbered_steps(subject: Subject) -> list[Block]:
    """The numbered items, if enough of them are steps, and not tips or parts of the reply."""
    in_procedure = set(subject.under("steps"))
    unordered = {*subject.under("output"), *subject.under("advice")} - in_procedure
    orders = {each.block for each in subject.prose if subject.spec.discourse.orders(each)}
    steps = [
        block
        for block in subject.numbered
        if block not in unordered
        and (block in in_procedure or block in orders or block.kind == "heading")
    ]
    return steps if len(steps) >= _STEPS else []


def _steps(subject: Subject) -> Mark:
    if steps := numbered_steps(subject):
        return Mark(evidence=subject.quote(steps[0]))
    listed = [block for block in subject.under("steps") if block.kind in ("item", "heading")]
    if len(listed) >= _STEPS:
        return lose(1, "the steps are listed, but not numbered", subject.quote(listed[0]))
    orders = filter(subject.cues.instructions, subject.prose)
    if sum(1 for each in orders for _ in subject.cues.within(each, "sequence")) > 1:
        return lose(2, "an order of work is only hinted at", subject.cue("sequence"))
    if listed:
        return lose(
            2, "the procedure has too few steps to guide the work", subject.quote(listed[0])
        )
    return lose(3, "no steps are given")


def _technique(subject: Subject, steps: Mark) -> Mark:
    if overbuilt := subject.cue("overbuilt"):
        return lose(2, "this is more ceremony than the task needs", overbuilt)
    lost = sum(loss.points for loss in steps.losses)
    method = subject.cue("method", "comparison")
    if not lost:
        if method or subject.cue("review", "self_check"):
            return Mark()
        return lose(2, "the steps say what to do, but not how to judge or decide", steps.evidence)
    if subject.is_image:
        return lose(2, "nothing says which elements matter most")
    if method:
        return lose(3, "thought is asked for, with no method for this task", method)
    if lost < 3 or len(subject.firm_rules) > 2:
        return lose(3, "no way to judge or decide is given")
    return lose(4, "no way to approach the task is given")


def _review(subject: Subject) -> Mark:
    if review := subject.cue("review"):
        return Mark(evidence=review)
    if check := subject.cue("self_check"):
        return lose(2, "the check covers the rules, but not whether the reply is right", check)
    return Mark(note="absent, but deducted under Protection only")
