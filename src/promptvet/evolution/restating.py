"""Other ways to say the instructions and assertions that replies fail."""

from collections import Counter
from collections.abc import Sequence

from promptvet.constraints import Spec
from promptvet.constraints.model import Constraint
from promptvet.evolution.wording import flat
from promptvet.guards.ties import is_finished
from promptvet.trials.cases import Assertion, Case
from promptvet.trials.values import as_text

MOST_RULES = 3
REMEMBER = "Remember: "
# A model overshoots a limit on length, so it is told to aim at this share of it.
_AIM = 0.6
_ASSERTIONS = {
    "contains": 'Include "{}".',
    "not-contains": 'Never write "{}".',
    "contains-all": "Include each of these: {}.",
    "contains-any": "Include one of these: {}.",
    "not-contains-any": "Never write any of these: {}.",
    "starts-with": 'Start your reply with "{}".',
    "ends-with": 'End your reply with "{}".',
    "is-json": "Reply with valid JSON and nothing else.",
    "contains-json": "Include valid JSON.",
    "regex": "Your reply must match the regular expression `{}`.",
    "llm-rubric": "Your reply must meet this standard: {}",
}


def reminder(spec: Spec, rules: Sequence[Constraint]) -> str | None:
    """The rules in their author's words, each with the conditions that govern it."""
    said = {_in_full(spec, rule): bool(rule.condition) for rule in rules}
    chosen = list(said)[:MOST_RULES]
    general = " ".join(text for text in chosen if not said[text])
    # A condition would govern whatever followed it in its paragraph.
    paragraphs = filter(None, (general, *(text for text in chosen if said[text])))
    return REMEMBER + "\n\n".join(paragraphs) if chosen else None


def concrete(rules: Sequence[Constraint]) -> str | None:
    """The rules that code checks, as the plain figures and strings that it checks for."""
    usable = [rule for rule in rules if rule.checkable and not rule.condition]
    lines = list(dict.fromkeys(map(_plainly, usable)))[: 2 * MOST_RULES]
    return " ".join(lines) or None


def shared_assertions(cases: Sequence[Case], failed: set[str]) -> str | None:
    """The assertions of the `failed` types that every case makes, as instructions."""
    if len(cases) < 2:
        return None
    counts = Counter(
        line
        for case in cases
        for line in dict.fromkeys(_asked(a) for a in case.assertions if a.type in failed)
    )
    return " ".join(line for line, n in counts.items() if line and n == len(cases)) or None


def _in_full(spec: Spec, rule: Constraint) -> str:
    text = spec.discourse.in_full(rule.sentence)
    return text if is_finished(text) else f"{text}."


def _plainly(rule: Constraint) -> str:
    params, said = rule.params, rule.requirement.describe()
    if not rule.scope.whole:
        return f"For {'' if rule.scope.which else 'the '}{rule.scope}: {said}."
    if rule.kind == "length" and params["unit"] == "words" and not params["min"]:
        aim = max(1, round(_AIM * params["max"]))
        return f"Write {said}: stop after about {aim}." if aim < params["max"] else f"Write {said}."
    if rule.kind in ("length", "count"):
        return f"Write {said}."
    if rule.kind in ("starts_with", "ends_with"):
        return f"Your reply {said}."
    if said.startswith(("never ", "includes ")):
        verb, _, rest = said.partition(" ")
        return f"{'Never write' if verb == 'never' else 'Include'} {rest}."
    if rule.kind in ("case", "language"):
        return f"Write every word in {said.removeprefix('in ')}."
    return f"Required in your reply: {said}."


def _asked(assertion: Assertion) -> str | None:
    kind = assertion.type.replace("icontains", "contains").replace("istarts", "starts")
    value = assertion.value
    text = ", ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
    # A value that is a template differs from case to case.
    if kind not in _ASSERTIONS or "{{" in text:
        return None
    return _ASSERTIONS[kind].format(flat(text))
