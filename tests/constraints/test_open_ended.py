import random

import pytest

from promptvet.constraints import Spec
from promptvet.readers import prompt_from_text

SKILL = "---\nname: release\ndescription: Cuts a release.\n---\n\n"


def found(text):
    spec = Spec(prompt_from_text(text))
    return [each for each in spec.constraints if each not in spec.typed]


def quotes(text):
    return [each.quote for each in found(text)]


@pytest.mark.parametrize(
    ("text", "quote", "family", "kind"),
    [
        ("I want you to act as a sommelier.", "act as a sommelier", "stylistic", "persona"),
        ("Please sound like a weary sailor.", "sound like a weary sailor", "stylistic", "style"),
        ("End with a sense of hope.", None, "semantic", "content"),
        ("Write a haiku about autumn.", "about autumn", "semantic", "topic"),
        (
            "Write an essay for a general audience.",
            "for a general audience",
            "semantic",
            "audience",
        ),
        ("Group the results by severity.", None, "structural", "layout"),
        ("Avoid acronyms and abbreviations.", None, "lexical", "wording"),
        (SKILL + "Run the linter first.", "Run the linter first", "behavioural", "action"),
        ("Call the weather tool before replying.", None, "structural", "tool_use"),
        ("Think step by step.", None, "behavioural", "reasoning"),
    ],
)
def test_each_kind(text, quote, family, kind):
    read = [(each.quote, each.family, each.kind) for each in found(text)]
    assert read == [(quote or text.rstrip("."), family, kind)]


@pytest.mark.parametrize(
    "text",
    [
        "# Be brief",
        "Thanks a lot!",
        "Summarize the following article.",
        "Fix this bug. It crashes on start. I tried reinstalling.",
        "You will be given a list of orders.",
        "Read the whole input carefully.",
        "Summarize this document in bullet points. Keep it under 100 words.",
        SKILL + "## When to Use This Skill\n\n- Building search systems",
    ],
)
def test_what_asks_nothing_more_of_the_reply_is_left_out(text):
    assert found(text) == []


def test_typed_constraints_leave_the_persona_and_the_topic():
    text = (
        "You are a helpful marketing assistant. Write a 200-word blog post\n"
        'about AI trends in formal tone. Include the word "innovation" at least twice.'
    )
    assert quotes(text)[:2] == ["You are a helpful marketing assistant", "about AI trends"]


def test_one_sentence_can_hold_two_constraints():
    assert quotes(SKILL + "Keep modules small; move shared code to a library.") == [
        "Keep modules small",
        "move shared code to a library",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Do not edit the config and restart the server",
        "Never rebase, squash or amend a shared branch",
        "Refrain from writing stories about politics",
        "You are not allowed to delete branches",
    ],
)
def test_a_ban_is_quoted_whole(text):
    assert [(each.quote, each.polarity) for each in found(SKILL + text)] == [(text, "forbid")]


def test_an_item_of_a_list_of_bans_is_forbidden():
    item = found(SKILL + "Never:\n- Push to the main branch")[-1]
    assert (item.quote, item.polarity) == ("Push to the main branch", "forbid")


def test_a_note_is_quoted_with_its_label_and_an_order_without_its_reason():
    assert quotes("Voice: like a sports commentator") == ["Voice: like a sports commentator"]
    assert quotes(SKILL + "Pin every dependency version because builds drift.") == [
        "Pin every dependency version"
    ]


def test_a_condition_comes_from_the_clause_or_from_what_governs_it():
    text = "If the build fails, revert the commit. Notify the owner of the branch."
    assert [str(each.condition) for each in found(SKILL + text)] == ["If the build fails"] * 2


def test_a_constraint_under_an_unknown_heading_is_not_certain():
    rule = "Run the linter before committing."
    assert found(SKILL + rule)[0].certain
    assert not found(f"{SKILL}Hello.\n\n## Legacy services\n\n{rule}")[0].certain


@pytest.mark.parametrize(
    "text",
    [
        "Run the linter before committing, unless the change is to the docs.",
        "Try to run the linter before committing.",
        "Run the linter before committing. The only exception is a hotfix.",
    ],
)
def test_a_constraint_with_an_exception_is_not_certain(text):
    assert [doubt.about for doubt in found(SKILL + text)[0].doubts] == ["exception"]


def test_a_line_that_only_opens_a_list_of_bans_is_no_constraint():
    assert quotes(SKILL + "Never do these:\n- Push to the main branch") == [
        "Push to the main branch"
    ]


def test_every_quote_is_the_text_of_its_span():
    pieces = "be brief|never|use|`x`|**bold**|about cats|and|,|;|:|—|(|)|that|{{a}}|İ|please|."
    chance = random.Random(0)
    total = 0
    for _ in range(300):
        text = " ".join(chance.choices(pieces.split("|"), k=12))
        for each in found(text):
            total += 1
            assert text[each.span.start : each.span.end] == each.quote == each.quote.strip() != ""
    assert total > 50
