"""Each checkable kind passes a reply that obeys it, and fails one that does not."""

import pytest

from promptvet.constraints import Spec
from promptvet.constraints.checking import check_reply
from promptvet.readers import prompt_from_text


def outcomes(prompt, reply):
    judgements = check_reply(Spec(prompt_from_text(prompt)), reply)
    return {judgement.outcome for judgement in judgements} - {"unchecked"}


@pytest.mark.parametrize(
    ("prompt", "good", "bad"),
    [
        ("Use about 10 words.", "one two three four five six seven eight nine", "one two"),
        ("Write exactly two sentences.", "Dr. Lee came. She sat.", "Dr. Lee came."),
        ("Keep each bullet to two words or fewer.", "- a b\n- c", "- a b\n- c d e"),
        ("Use only words of at most 4 letters.", "A calm lake.", "A quiet lake."),
        ("Use a table with 2 columns.", "|a|b|\n|-|-|\n|1|2|", "|a|\n|-|\n|1|"),
        ("Use exactly two emojis.", "Hi 🌊🌴", "Hi 🌊🌴🐚"),
        ("Use exactly two hashtags.", "#run #5K", "#run"),
        ('Return JSON with only the keys "a" and "b".', '{"a":1,"b":2}', '{"a":1,"b":2,"c":3}'),
        ("Reply in CSV.", "tea,2\ncake,4", "Tea costs 2."),
        ("Reply in YAML.", "a: 1", "just words"),
        ("Reply in XML.", "<a>1</a>", "<a>1</b>"),
        ("Plain text only.", "Open Settings.", "Open **Settings**."),
        ("No nested lists.", "- a\n- b", "- a\n  - b"),
        ("Avoid contractions.", "We are at Sam's.", "We're at home."),
        ("Do not use the letter e.", "A cat.", "The cat."),
        ('Start each line with "We".', "We go\nWe sing", "We go\nThey sing"),
        ("Write in all capital letters.", "HELLO 2 U", "HELLO you"),
        (
            "Answer in German.",
            "Das Wetter ist heute wirklich sehr schön.",
            "The weather is very nice today, and it will be warm in the evening.",
        ),
        ('Your answer must be exactly "P0" or "P1".', "P1", "P1, I think"),
        ("Add a title in double angular brackets.", "<<Rain>>\nIt fell.", "It fell."),
        ("Name a fish.\nFirst repeat the request word for word.", "Name a fish. Cod.", "Cod."),
    ],
)
def test_obeyed_and_broken(prompt, good, bad):
    assert outcomes(prompt, good) == {"pass"}
    assert "fail" in outcomes(prompt, bad)


@pytest.mark.parametrize(
    "prompt",
    [
        "If asked for a list, use at most 2 words.",
        "Keep the subject line under 2 words.",
        "Use at most {{limit}} words.",
        "Each sentence must be 2 words longer than the last.",
        "Use no more than 2 different letters.",
    ],
)
def test_what_code_cannot_see_is_left_unchecked(prompt):
    assert outcomes(prompt, "Some words here. And some more words here.") == set()
