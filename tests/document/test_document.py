"""What counts as an instruction, and where it stands."""

import random

import pytest

from promptvet.document import Document
from promptvet.english.masking import mask
from promptvet.readers import prompt_from_text


def document(text):
    return Document(prompt_from_text(text))


def sentences(text):
    return [sentence.text for sentence in document(text).sentences]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ask Dr. Lee, e.g. by mail. Then stop.", ["Ask Dr. Lee, e.g. by mail.", "Then stop."]),
        ("- be kind\n- be brief\n• be right", ["be kind", "be brief", "be right"]),
        ('Say "Stop. Go." once.', ['Say "Stop. Go." once.']),
        ("<rules>\n    Be brief.\n</rules>", ["Be brief."]),
        ("Do it.\n```\nNot this.\n```\n| nor | this |", ["Do it."]),
        ("Do it.\n\nEXAMPLE OUTPUT\n\nNot this.", ["Do it."]),
        ("Do it.\n<example>Not this.</example>", ["Do it."]),
        ("Do it.\n<!-- Not this. -->", ["Do it."]),
        ("---\nname: not-this\n---\nDo it.", ["Do it."]),
        ("Summarize this text:\nIt was late.", ["Summarize this text:"]),
    ],
)
def test_only_instructions_are_sentences(text, expected):
    assert sentences(text) == expected


def test_another_language_is_set_aside():
    read = document("Be brief.\n\nAntworte immer höflich und nicht mit mehr als drei Sätzen.")
    assert [sentence.text for sentence in read.sentences] == ["Be brief."]
    assert [read.content(block)[:8] for block in read.foreign] == ["Antworte"]


def test_code_holds_no_placeholder():
    read = document("Greet {name}.\n```jsx\n<div>{children}</div>\n```")
    assert [each.name for each in read.placeholders if not each.in_code] == ["name"]


def test_offsets_survive_any_text():
    chance = random.Random(3)
    pieces = [*"\"'`*_<>{}[]():.#-|İß😀“”\t", "\n", "\n\n", "\r\n", "```", " Use ", "{% if a %}"]
    for _ in range(400):
        text = "Go " + "".join(chance.choices(pieces, k=40))
        assert len(mask(text)) == len(text)
        read = document(text)
        for sentence in read.sentences:
            assert read.text(0, sentence.start, sentence.end) == sentence.text
            assert len(sentence.masked) == len(sentence.text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Do it.\n\nUser: Write 50 words.\nAssistant: Use emojis!\n\nStop.", ["Do it.", "Stop."]),
        ("Input: Write a poem.\nOutput: Use rhyme.\n\nInput: Be brief.\nOutput: Keep calm.", []),
        ("Examples:\n\nTopic: Use tabs.\n\nTopic: Use spaces.\n\nBe brief.", ["Be brief."]),
        ("Input: a ticket\nOutput: one word", ["Output: one word"]),
        ("EXAMPLE\nUse tabs.\n\nRules:\n- Be brief", ["Rules:", "Be brief"]),
        ("## Example\nUse tabs.\n\nRULES\nBe brief.", ["RULES", "Be brief."]),
        (
            "<task>\nSort them, for example:\n</task>\nBe brief.",
            ["Sort them, for example:", "Be brief."],
        ),
    ],
)
def test_shots_are_no_rules_and_end_where_rules_resume(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Keep the number of bullets in any one reply below\n4. Readers stop after that.",
        "Stay calm when the customer is rude to you\n- they may have had a bad day.",
        "There is one rule that you must keep in mind:\nnever guess at a price.",
        "- Send every question about refunds to the\nBilling Desk",
        "- Return the answer to every question as plain\n  JSON",
        "Never open a reply with the words 'as an\nAI model' or *anything at all\nlike them*.",
    ],
)
def test_a_wrapped_line_reads_as_if_it_were_not(text):
    wrapped, flat = document(text), document(" ".join(text.split()))
    assert [block.kind for block in wrapped.blocks] == [block.kind for block in flat.blocks]
    assert [each.tokens[-1].word for each in wrapped.sentences] == [
        each.tokens[-1].word for each in flat.sentences
    ]
    assert mask(text).split() == mask(" ".join(text.split())).split()


def test_lines_with_room_to_spare_are_not_wrapped():
    text = "Be brief\nuse plain words that a child of ten would know\nNo emoji"
    assert sentences(text) == text.split("\n")
