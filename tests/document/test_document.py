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
