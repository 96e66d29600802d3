import random

import pytest

from promptvet.analysis.verification import verify
from promptvet.constraints import Spec
from promptvet.document.prompt import Message, Prompt
from promptvet.readers import prompt_from_text
from promptvet.rewriting import rewrite
from promptvet.rewriting.model import TARGETS

TIDES = "Explain how tides work."
HEADING = 'Start with a heading that names the subject, marked with "##".'


def rewritten(text, target="small"):
    return rewrite(Spec(prompt_from_text(text)), target).variant


def hint_lines(text, target="small"):
    variant = rewritten(text, target)
    if all(change.kind != "hints" for change in variant.changes):
        return []
    return variant.text.rpartition("\n\n")[2].splitlines()


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("Use at most 50 words.", "Write 2 short sentences, about 30 words in all."),
        ("Use at most 20 words.", "Write 1 short sentence, about 12 words in all."),
        (
            "Use at most 50 words. Use at least 3 sentences.",
            "Write 4 short sentences, about 30 words in all.",
        ),
        (
            "Use at most 100 words. Use at most 2 sentences.",
            "Write 2 short sentences, about 60 words in all.",
        ),
        ("Use at most 150 words.", "Write about 90 words."),
        ("Use at most 5 sentences.", "Write 3 sentences."),
        ("Use at most 50 words. Use a table.", "Write about 30 words."),
        ("Include a level 2 heading.", HEADING),
        ("Use at least two heading levels.", 'Start with a "# " heading, then a "## " subheading.'),
        ('Include the words "moon" and "sun".', 'Use "moon" and "sun" in your first sentence.'),
        ("Use no capital letters.", "write every letter in lowercase, like this."),
        (
            "Include at least 2 placeholders.",
            "Put in 3 placeholders in square brackets, like [name] and [date].",
        ),
    ],
)
def test_a_rule_gets_its_hint(rules, expected):
    assert hint_lines(f"{TIDES} {rules}") == [expected]


@pytest.mark.parametrize(
    "rules",
    [
        "Use at most 400 words.",
        "Use between 50 and 100 words.",
        "Use at most 5 sentences. Use at least 200 words.",
        "Use at most 50 words in each paragraph.",
        "Use at most 50 words. Each sentence must have exactly 20 words.",
        "If the reader is a child, use at most 50 words.",
        "Use at most 50 words. Write at least 200 words.",
        'Do not use the word "moon".',
        'Include the word "moon". Start with "Well".',
        'Include the word "moon". Reply in JSON.',
        "Headings must not exceed level 2.",
        "Use at most 50 words. Base it on this note:\n\n{{note}}",
    ],
)
def test_no_hint_where_it_could_mislead(rules):
    assert hint_lines(f"{TIDES} {rules}") == []


def test_a_system_prompt_gets_no_hints():
    prompt = Prompt((Message("You answer questions. Use at most 50 words.", "system"),))
    assert rewrite(Spec(prompt), "any").status == "unchanged"


def test_what_a_hint_chooses_is_an_assumption():
    [assumption] = rewritten(f"{TIDES} Use at most 150 words.").assumptions
    assert "about 90 words" in assumption


def test_a_reply_that_follows_the_hints_passes_both_prompts():
    text = f'{TIDES} Use at most 20 words. Include the word "moon". Include a level 2 heading.'
    reply = "## Tides\n\nThe moon pulls the sea toward itself twice in every day."
    assert len(hint_lines(text)) == 2
    assert verify(text, reply).outcome == verify(rewritten(text).text, reply).outcome == "pass"


def test_hints_are_added_once_whatever_the_rules_and_targets():
    rules = [
        "Use at most 60 words.",
        "Use a warm tone.",
        'Include the word "moon".',
        "Include a level 2 heading.",
        "Do not use commas.",
        "Use no capital letters.",
        "Highlight at least 2 sections with markdown.",
    ]
    chance = random.Random(0)
    for _ in range(25):
        chosen = chance.sample(rules, chance.randint(3, 6))
        # Right after the heading, the cap might be the heading's own.
        text = " ".join([TIDES, *sorted(chosen, key=lambda rule: "60 words" not in rule)])
        first, second = "small", chance.choice(TARGETS)
        lines, once = hint_lines(text, first), rewritten(text, first).text
        assert lines and rewritten(once, first).status == "unchanged"
        assert all(rewritten(once, second).text.count(line) == 1 for line in lines)
