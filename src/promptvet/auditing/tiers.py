"""How much structure and reasoning a prompt builds in."""

from promptvet.auditing.dimensions.reasoning import numbered_steps
from promptvet.auditing.model import Tier
from promptvet.auditing.subject import Subject

# Each tier's usual length in tokens: from the first number, to below the second.
_RANGES: dict[Tier, tuple[int, float]] = {
    "basic": (0, 400),
    "structured": (400, 600),
    "reasoned": (600, 800),
    "verified": (800, 1000),
    "complete": (1000, float("inf")),
}


def tier_of(subject: Subject) -> Tier:
    """The highest tier whose features, and those of every tier below, are all present."""
    reached: Tier = "below_basic"
    for tier, present in _features(subject).items():
        if not present:
            break
        reached = tier
    return reached


def length_note(tier: Tier, tokens: int) -> str | None:
    if tier not in _RANGES or _RANGES[tier][0] <= tokens < _RANGES[tier][1]:
        return None
    return f"{tokens} tokens, outside {tier.title()} range"


def _features(subject: Subject) -> dict[Tier, bool]:
    cue, titled = subject.cue, subject.titled
    impossible = any(finding.severity == "critical" for finding in subject.found("conflict"))
    instructs = subject.task or subject.constraints or subject.fields
    # The opening lines are the role's and the task's own place, with or without a heading.
    sections = subject.persona and subject.task and titled("rules") and titled("output")
    checks = cue("self_check", "review") or titled("check")
    one_approach = not (subject.task and subject.task.sentence in subject.cues.all("open_choice"))
    budget = cue("budget") or any(each.kind == "length" for each in subject.constraints)
    more_sections = all(map(titled, ("context", "guardrails", "check")))
    return {
        "basic": bool(instructs) and not impossible,
        "structured": bool(sections and checks),
        "reasoned": bool(numbered_steps(subject) and (one_approach or cue("comparison"))),
        "verified": bool(budget and cue("self_check")),
        "complete": more_sections and bool(one_approach or cue("wide_comparison")),
    }
