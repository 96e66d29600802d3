"""Dividing an overloaded request in two: first what to say, then how to set it out."""

from collections.abc import Sequence

from promptvet.analysis.scores import mixing
from promptvet.constraints import Spec
from promptvet.document.edits import Edit, apply_edits
from promptvet.document.fidelity import breach
from promptvet.metrics.load import density
from promptvet.metrics.turns import has_standing_rules
from promptvet.readers import prompt_from_text
from promptvet.rewriting.layout import rule_lists
from promptvet.rewriting.proof import losses
from promptvet.rewriting.scope import follows_part, is_flat
from promptvet.rules.finding import Finding

MIXING_ABOVE, DENSITY_ABOVE = 0.8, 7
FEWEST_MOVED = 2

_REVISE = (
    "Revise what you just wrote so that it meets the requirements below. Keep its content and its "
    "tone, and reply with the revised text only."
)


def is_overloaded(spec: Spec, findings: Sequence[Finding]) -> bool:
    """A system prompt is dense by nature, and cannot be sent in two steps."""
    if len(spec.prompt.messages) > 1 or has_standing_rules(spec.document):
        return False
    return density(spec).count > DENSITY_ABOVE and mixing(spec, findings) > MIXING_ABOVE


def chain(spec: Spec) -> tuple[str, str] | None:
    """The prompt without its listed rules of form, and a follow-up that applies them."""
    lists = list(rule_lists(spec))
    if len(lists) != 1 or not is_flat(spec) or spec.conflicts:
        return None
    # An example shows the form, so it would be parted from the rules that it illustrates.
    if any(block.use == "example" for block in spec.document.blocks):
        return None
    title, items, blocks = lists[0].title, lists[0].items, lists[0].blocks
    moved = [item for item in items if item.is_rule and item.is_form]
    if any(follows_part(spec, item.first) for item in moved):
        return None
    kept = [item for item in items if item not in moved]
    if len(moved) < FEWEST_MOVED or any(
        a.leans_on(b) for a in kept for b in moved if b.first.index < a.first.index
    ):
        return None
    first, second = (
        "\n".join(f"- {spec.document.content(item.first.block)}" for item in part)
        for part in (kept, moved)
    )
    start = blocks[0].start - blocks[0].depth
    if not kept:
        # The title goes too, but not a request that stands before it in its paragraph.
        heading = [sentence for sentence in spec.document.sentences if sentence.block is title]
        start = heading[-1].start if len(heading) > 1 else title.start
        start = len(spec.prompt.text[:start].rstrip())
    shortened = apply_edits(spec.prompt, [Edit(0, start, blocks[-1].end, first)])
    if breach(spec.prompt, shortened):
        return None
    opening = shortened.text.rstrip()
    follow_up = f"{_REVISE}\n{second}"
    together = Spec(prompt_from_text(f"{opening}\n\n{follow_up}"))
    return None if losses(spec, together) else (opening, follow_up)
