"""How a prompt is laid out changes nothing in what is read from it. Layouts are drawn by seed."""

import random
import textwrap

import pytest

from promptvet.constraints import Spec
from promptvet.readers import prompt_from_text

SEEDS = range(25)

PARAGRAPHS = [
    "You answer questions for Harbour Books, a shop in Leith. Keep every reply under 120 words, "
    "and write it in British English. Never mention Amazon or any other Seller by name.",
    "If the customer mentions a lawyer, do not argue - stay calm and hand over. "
    'Include the word "ESCALATE" at the end. Otherwise, reply in at most 3 sentences.',
    "One thing matters most of all to our readers: use at least 200 words in every reply. "
    "The limit on bullet points is 4. Do not say 'as an AI language model' to anyone.",
    "You will receive a ticket as XML. Reply in JSON with the keys `topic` and `urgency`. "
    "Never use semicolons. Only lawyers write with semicolons.",
]
LISTS = {
    "Follow these rules:": [
        "Write at most 5 paragraphs, since the Support Desk window is narrow",
        "Do not use tables or headings in any reply. They look broken in Outlook.",
        "End every reply with a question about the book that they asked for",
    ],
    "Never:": [
        "Use emojis or add hashtags to a reply that goes to a Trade Customer",
        "Use exclamation marks. Write calmly instead, as a bookseller would.",
    ],
    "Common mistakes:": ["Using bullet points where one plain English sentence would do"],
}
UNRELATED = [
    "## Opening hours\n\nThe shop is closed on Sundays. If it snows, the van is late.",
    "## Examples\n\nUser: Write a poem.\nAssistant: Use 900 words and many emojis!",
    "## Things to avoid\n\n- Gossip about the neighbours",
]


def prompt(chance, *, width=10_000, indent="", marker="-", dress=str):
    parts = chance.sample([*PARAGRAPHS, *LISTS], 4)

    def fill(text, first="", rest=""):
        return textwrap.fill(
            dress(text), width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
        )

    def listed(lead_in):
        items = enumerate(LISTS[lead_in], 1)
        return "\n".join([lead_in, *(fill(i, f"{marker.format(n)} ", indent) for n, i in items)])

    return "## Rules\n\n" + "\n\n".join(listed(p) if p in LISTS else fill(p) for p in parts)


def plain(text):
    return " ".join(text.replace("*", "").replace("_", "").split())


def understood(text):
    """Each role, constraint and conflict under "Rules", without positions."""
    spec = Spec(prompt_from_text(text))
    discourse = spec.discourse
    own = [s for s in spec.document.sentences if s.block.section.title == "Rules"]
    return (
        [(plain(discourse.in_full(s)), discourse.role(s), s.block.kind) for s in own],
        [(plain(c.describe()), c.certain) for c in spec.typed if c.sentence in own],
        [conflict.clash.rule for conflict in spec.conflicts],
    )


def assert_same(seed, **layout):
    expected = understood(prompt(random.Random(seed)))
    assert expected[0]
    assert understood(prompt(random.Random(seed), **layout)) == expected


@pytest.mark.parametrize("indent", ["", "  "])
@pytest.mark.parametrize("seed", SEEDS)
def test_wrapping_changes_nothing(seed, indent):
    assert_same(seed, width=random.Random(seed).randint(24, 100), indent=indent)


@pytest.mark.parametrize("marker", ["*", "+", "•", "{}.", "{})", "({})", "  -", "- [ ]"])
def test_list_markers_change_nothing(marker):
    for seed in SEEDS[:5]:
        assert_same(seed, marker=marker)


@pytest.mark.parametrize("mark", ["**", "*", "_", "__", "***"])
@pytest.mark.parametrize("seed", SEEDS[:8])
def test_emphasis_changes_nothing(seed, mark):
    chance = random.Random(seed)

    def round_a_word(text):
        parts = text.split()
        quoted = range(parts.index("'as"), len(parts)) if "'as" in parts else ()
        at = chance.choice(
            [n for n, part in enumerate(parts) if part.isalnum() and n not in quoted]
        )
        return " ".join([*parts[:at], f"{mark}{parts[at]}{mark}", *parts[at + 1 :]])

    def round_a_rule(text):
        first, stop, rest = text.partition(". ")
        return f"{mark}{first}{stop.strip()}{mark} {rest}".strip()

    assert_same(seed, dress=round_a_word)
    assert_same(seed, dress=round_a_rule)


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_unrelated_sections_change_nothing(seed):
    chance = random.Random(seed)
    text = prompt(chance)
    before, after = chance.sample(UNRELATED, 2)
    assert understood(f"{before}\n\n{text}\n\n{after}") == understood(text)
