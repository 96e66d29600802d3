"""Whom a text speaks to."""

import subprocess
import sys

import pytest

from promptvet.readers.addressee import addresses_a_model


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Helper\n\nWelcome. Your main task is to sort tickets.", True),
        ("**Role**: You will be given a diff.", True),
        ("I want you to act as a tutor.", True),
        ("Read this if\nyou are the owner.", False),
        ('A prompt may open with "Hi. You are a poet."', False),
        ("- Serve as an example for the parser", False),
    ],
)
def test_a_text_that_addresses_a_model(text, expected):
    assert addresses_a_model(text) is expected


def test_a_text_without_a_cue_loads_no_grammar():
    program = (
        "import sys; from promptvet.readers.addressee import addresses_a_model as test;"
        "print(test('Install it, then set your key.'), 'promptvet.english' in sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ran.stdout.split() == ["False", "False"]
