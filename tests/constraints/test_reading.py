"""How instructions are read: kind, parameters, scope, condition, polarity and span."""

import random
import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest

import promptvet.constraints
from promptvet.constraints import Spec
from promptvet.readers import prompt_from_text


def spec(text):
    return Spec(prompt_from_text(text))


def readings(text):
    return [constraint.describe() for constraint in spec(text).typed]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Answer in under 100 words.", "at most 99 words"),
        ("No more than five bullets.", "at most 5 bullets"),
        ("5 bullets max.", "at most 5 bullets"),
        ("Bullets: up to 5", "at most 5 bullets"),
        ("Write a 200-word post.", "about 200 words"),
        ("Use between 3 and 5 sentences.", "3 to 5 sentences"),
        ("Replies must not exceed 280 characters.", "at most 280 characters"),
        ("It has to fit in 50 characters.", "at most 50 characters"),
        ("No sentence may be longer than 12 words.", "each sentence: at most 12 words"),
        ("Keep the title under 8 words.", "title: at most 7 words"),
        ("The second paragraph must have 3 sentences.", "paragraph 2: exactly 3 sentences"),
        ("Write at most {{limit}} words.", "{{limit}} words"),
        ("Reply in ${language}.", "in ${language}"),
        ("Use no line breaks.", "at most 1 line"),
        ("Include at least 2 placeholders.", "at least 2 placeholders"),
        ("Output only LaTeX code.", "format: LaTeX"),
        ('Return JSON with the keys "a" and "b".', "format: JSON with the keys a, b"),
        ("Give the steps as a numbered list.", "format: numbered list"),
        ("Avoid nested bullets.", "no nested list"),
        ("Commas aren't allowed.", 'never ","'),
        ("Don't use contractions.", "never a contraction"),
        ('Phrases to avoid: "of course", "no problem".', 'never "of course" or "no problem"'),
        ('Use the word "tide" at least twice.', '"tide" at least 2 times'),
        ('"Sale" must not appear in the headline.', 'title: never "Sale"'),
        ("Put your answer in <answer> tags.", 'includes "<answer>"'),
        ('End with "Over and out".', 'ends with "Over and out"'),
        ('Paragraph 3 starts with the word "Finally".', 'paragraph 3: starts with "Finally"'),
        ("No capital letters.", "lower case"),
        ("Start every word with a capital letter.", "initial capitals"),
        ("Begin each word of the title with a capital.", "title: initial capitals"),
        ("Title-case every heading.", "each heading: title case"),
        ("Respond only in French.", "in French"),
        ("Only say yes or no.", 'only one of "yes", "no"'),
        ("Add a postscript starting with P.P.S", "a postscript starting with P.P.S"),
        ("Wrap your entire response in double quotes.", "wrapped in double quotes"),
        ("Separate the paragraphs with ***.", "parts separated by ***"),
        ("Add sections named Impact, Cause and Fix.", "a section called Impact, Cause, Fix"),
    ],
)
def test_one_instruction(text, expected):
    assert readings(text) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Write 2 sentences, about 30 words in all.", ["exactly 2 sentences", "about 30 words"]),
        ("Write 8 bullets of 16 words.", ["exactly 8 bullets", "each bullet: about 16 words"]),
        ("Ask five questions, one per turn.", ["exactly 5 questions"]),
        ("Use JSON (no extra text, no markdown).", ["format: JSON", "no Markdown"]),
        ("Won't do:\n- Use tables\n- Add emoji", ["no table", "never emoji"]),
    ],
)
def test_several_instructions(text, expected):
    assert readings(text) == expected
    assert spec(text).conflicts == []


@pytest.mark.parametrize(
    "text",
    [
        "You have written 400 books.",
        "Indent with 2 spaces.",
        "Read the design brief, then plan an elaborate launch.",
        "End with a sense of hope.",
        "Review a first-person shooter.",
        "Parse the JSON that the user sends.",
        "You will receive 3 paragraphs of text.",
        "Summarize the article. The article is 2000 words long.",
        'Swap the 2nd and 4th words in "we saw them run".',
        "Run this:\n```\nAnswer in 5 words.\n```",
        "EXAMPLE OUTPUT\n\nKeep it to 5 words, he said.",
    ],
)
def test_what_is_no_typed_constraint(text):
    assert readings(text) == []


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("If the diff is large, reply in under 50 words.", "If the diff is large"),
        ("Use bullets unless asked to stop.", "unless asked to stop"),
        ("## When reviewing code\n\n- Use at most 5 bullets.", "When reviewing code"),
        ("{% if short %}Use at most 5 words.{% endif %}", "short"),
    ],
)
def test_conditions(text, condition):
    [constraint] = spec(text).typed
    assert condition in str(constraint.condition)


@pytest.mark.parametrize(
    "text",
    [
        "Each sentence must be exactly 2 words longer than the one before it.",
        "Use the letter z in exactly 2 words.",
        "Write a slogan where exactly 2 words rhyme.",
        "The average sentence length must be under 6 words.",
        "Tell a story out of 3-letter words.",
        "Mention the sea in exactly 2 stanzas.",
    ],
)
def test_a_partly_understood_amount_is_not_checkable(text):
    amounts = [c for c in spec(text).typed if c.kind in ("length", "count")]
    assert amounts
    assert not any(constraint.checkable for constraint in amounts)


def test_every_wording_of_a_ceiling_gives_the_same_bounds():
    chance = random.Random(1)
    wordings = ["at most {}", "no more than {}", "up to {}", "a maximum of {}", "{} or fewer"]
    for _ in range(150):
        number, unit = chance.randint(2, 900), chance.choice(["words", "sentences", "lines"])
        amount = f"{chance.choice(wordings).format(number)} {unit}"
        text = chance.choice(["Use {}.", "Answer in {}.", "Your reply must have {}."])
        [constraint] = spec(chance.choice([str, str.upper])(text.format(amount))).typed
        assert constraint.params == {"unit": unit, "min": None, "max": number, "approximate": False}


def test_spans_quote_the_text_whatever_it_holds():
    chance = random.Random(2)
    pieces = re.findall(
        r"\S+",
        'Never use 3 bullets , in JSON ; if "x" : the title under 5 words ( not ) end with `a` '
        "İ 😀 {{v}} French . - ** each of lowercase or no emoji — first keys <b> tags #x",
    )
    for _ in range(250):
        text = "".join(chance.choice(pieces) + chance.choice("   \n") for _ in range(25))
        read = spec(text)
        sides = [side for conflict in read.conflicts for side, _ in conflict.sides]
        for constraint in (*read.constraints, *sides):
            assert text[constraint.span.start : constraint.span.end] == constraint.quote


def test_a_long_list_of_bans_is_read_without_backtracking():
    text = "Never use " + "a b c, " * 3000 + "or tables."
    assert spec(text).conflicts == []


def test_no_word_list_hides_another():
    folder = Path(promptvet.constraints.__file__).parent
    lists = [tomllib.loads(file.read_text("utf-8")) for file in folder.glob("words/*.toml")]
    sources = [file.read_text("utf-8") for file in folder.parent.rglob("*.py")]
    pieces = [name for source in sources for name in re.findall(r'define\(\s*"(\w+)"', source)]
    names = Counter([*(name for each in lists for name in each), *pieces])
    assert [name for name, count in names.items() if count > 1] == []
