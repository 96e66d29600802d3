import random

import pytest
import yaml

from promptvet.readers.flat_yaml import flat_mapping


def test_lines_of_text_are_read():
    source = "name: pdf-tools\n\ndescription: \"Use when: it's a PDF\"\nlicense: 'MIT'  \n"
    expected = {"name": "pdf-tools", "description": "Use when: it's a PDF", "license": "MIT"}
    assert flat_mapping(source) == expected


@pytest.mark.parametrize(
    "source", ["", "a: b\na: c", "a: 3.10", "a: No", "on: x", "a: b\n  c", "a: b: c", "a:\n- b"]
)
def test_anything_else_is_left_to_yaml(source):
    assert flat_mapping(source) is None


def test_whatever_is_read_is_what_yaml_reads():
    chance = random.Random(1)
    pieces = [*["word", "é", " "] * 8, *":#'\"\\-[]{},&*!|>%@`~=?\t\r\n\x85\xa0\u2028", "No", "1"]
    read = 0
    for _ in range(5000):
        quote = chance.choice(["", "", "'", '"'])
        value = "".join(chance.choices(pieces, k=chance.randrange(5)))
        source = f"{chance.choice(['key', 'a-b', 'y', 'null', '1'])}: {quote}{value}{quote}\nz: z\n"
        if mapping := flat_mapping(source):
            read += 1
            assert mapping == yaml.safe_load(source), source
    assert read > 1000
