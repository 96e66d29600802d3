"""What the reports of a rewrite say."""

from collections import Counter
from typing import get_args

from promptvet.document.prompt import Prompt
from promptvet.reports.wording import counted
from promptvet.rewriting import Rewrite, Variant
from promptvet.rewriting.model import Status

# The last is a rewrite that `--write` could not put in its file.
STATUSES: tuple[str, ...] = (*get_args(Status), "unwritten")
CAVEAT = "A rewrite is not known to help until it is run: `promptvet test` shows what a model does."
CHAIN_STEPS = ("Send first", "Send after the reply")

_NAMES = {"claude": "Claude", "gpt": "GPT", "any": "any model", "small": "a small model"}


def named_variants(result: Rewrite) -> list[tuple[str, Variant]]:
    """The variants under their titles. Those that are the same are shown once."""
    names: dict[Variant, list[str]] = {}
    for target, variant in result.variants.items():
        names.setdefault(variant, []).append(_NAMES[target])
    return [(f"For {' and '.join(same)}", variant) for variant, same in names.items()]


def outcome(variant: Variant) -> str:
    before, after = variant.quality.before, variant.quality.after
    score = f"{before:.2f} to {after:.2f}" if variant.status == "rewritten" else f"{before:.2f}"
    return f"{variant.status}, quality {score}"


def with_roles(prompt: Prompt) -> str:
    """The prompt's text, and in a chat, each turn's role above it."""
    if len(prompt.messages) == 1:
        return prompt.text
    return "\n\n".join(f"{turn.role or 'user'}:\n{turn.text.strip()}" for turn in prompt.messages)


def tally(prompts: int, statuses: Counter[str]) -> str:
    counts = ", ".join(f"{statuses[status]:,} {status}" for status in STATUSES if statuses[status])
    variants = "" if statuses.total() == prompts else f" in {counted(statuses.total(), 'variant')}"
    return f"{counted(prompts, 'prompt')}{variants}: {counts}."
