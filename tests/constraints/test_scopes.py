"""Which part of a reply a rule binds: one found by its name, or the whole of what is asked for."""

import pytest

from promptvet.constraints import Spec
from promptvet.constraints.checking import check_reply
from promptvet.readers import prompt_from_text

TABLE = "|a|b|\n|-|-|\n|1|2|"


def outcomes(prompt, reply, role="system"):
    judgements = check_reply(Spec(prompt_from_text(prompt, role=role)), reply)
    return {judgement.outcome for judgement in judgements} - {"unchecked"}


def certain(prompt, role=None):
    typed = Spec(prompt_from_text(prompt, role=role)).typed
    return [each.describe() for each in typed if each.checkable]


@pytest.mark.parametrize(
    "rule",
    [
        "Keep the hook under 4 words.",
        "The hook is at most 3 words.",
        "Use this format:\n\nHook: at most 3 words\nOffer: at most 30 words",
        "Sections:\n- **Hook** (max 3 words)\n- **Deal** (max 30 words)",
        "## Hook\n\nAt most 3 words.",
        "Hook limit: 3 words",
    ],
)
@pytest.mark.parametrize(
    "reply",
    [
        "Hook: {}\nOffer: two loaves for the price of one",
        "## Hook\n{}\n\n## Offer\ntwo loaves for the price of one",
        "<hook>{}</hook><offer>two loaves for the price of one</offer>",
        '{{"hook": "{}", "offer": "two loaves for the price of one"}}',
    ],
)
def test_a_named_part_is_found_in_the_reply(rule, reply):
    prompt = f"You help a bakery.\n\n{rule}"
    assert outcomes(prompt, reply.format("Still warm")) == {"pass"}
    assert "fail" in outcomes(prompt, reply.format("Still warm from the oven"))


def test_a_part_that_the_reply_does_not_name_is_unchecked():
    assert (
        outcomes("You help a bakery. Keep the hook under 4 words.", "Warm from the oven") == set()
    )


@pytest.mark.parametrize(
    ("prompt", "good", "bad"),
    [
        ('Reply in JSON: {"why": "<max 2 words>"}', '{"why": "Too late"}', '{"why": "It is late"}'),
        ("Fields:\n- reason: at most 2 words", "reason: too late", "reason: it is late"),
        ("Keep the body under 3 words.", "Subject: A b c d\n\nHi Jo", "Subject: A\n\nHi there Jo"),
        ("Print only the command. The command must be lowercase.", "ls -l", "LS -L"),
        ("Give two names. Each name is one word at most.", "Rex\nBo", "Rex\nBig Bo"),
        ("Write three bullets. Keep each under 3 words.", "- a\n- b\n- c", "- a\n- b\n- c d e"),
        ("You are Pip. Pip never uses emoji.", "Hello", "Hello 🌊"),
        ("Our screen is small: use at most 2 words.", "Yes", "Yes it is"),
        ("Write plain prose with no bullets.", "Tea.", "- tea\n- cake"),
        ("Use no bullets.", "– Tea? he asked.", "Bring:\n– tea\n– cake"),
        ("The title must be short and must not end in a period.", "# Tea\nHot.", "# Tea.\nHot"),
    ],
)
def test_a_standing_rule_finds_what_it_binds(prompt, good, bad):
    assert outcomes(prompt, good) == {"pass"}
    assert "fail" in outcomes(prompt, bad)


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("Keep the hook under 3 words. The hook may run to 9 words on Fridays.", "Hook: a b c d"),
        ('Think. Follow that with one line starting "Do:".', "Hmm\nDo: it"),
        ("Titles matter to readers. Keep them under four words.", "0:00 Hi there\n0:30 The end"),
        ("Shape:\n<ad>\n<hook>two words</hook>\n</ad>", "<ad><hook>So warm</hook> a b c</ad>"),
        ("Fields:\n- title: in Title Case", '{"title": "The Hat", "goal": "find the hat"}'),
        ("Keep bullets concise.", "No list here."),
        ("You fix printers. Give instructions as a numbered list.", "You are welcome."),
        ('Reply in JSON: {"why": "the poem has 2 lines"}', '{"why": "It is late"}'),
        ("One bullet per change, beginning with Added.", "- Added a\n- Added b"),
    ],
)
def test_an_obedient_reply_is_not_failed(prompt, reply):
    assert "fail" not in outcomes(prompt, reply)


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("Thank the postman for his help, in under 30 words.", ["at most 29 words"]),
        ("I need a notice for the stairwell in two paragraphs.", ["exactly 2 paragraphs"]),
        ("Draft a toast for Ana, somewhere between 50 and 80 words.", ["50 to 80 words"]),
        ("Caption for my dog photo, 8 words max.", ["at most 8 words"]),
        ("Write a memo (up to 90 words) discussing the budget.", ["at most 90 words"]),
        ("Write a fable. The whole piece must be lowercase.", ["lower case"]),
        (
            'Write a tale in three paragraphs, the last of which starts with "So".',
            ["exactly 3 paragraphs", 'last paragraph: starts with "So"'],
        ),
        ("Write a song with a chorus of two lines.", []),
        ("Write a listing for my flat, tagline under 8 words.", []),
        ("Write a play with five characters.", []),
    ],
)
def test_a_request_binds_its_reply_and_not_its_topic(request_, expected):
    assert certain(request_) == expected
