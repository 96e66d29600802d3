"""The many ways to word one kind of rule, and the kinds that serve only to check a reply."""

import pytest

import promptvet
from promptvet.constraints import Spec
from promptvet.readers import prompt_from_text

JSON = 'Return JSON with the keys "level" and "note". '


def spec(text):
    return Spec(prompt_from_text(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4 steps tops.", "at most 4 steps"),
        ("Numbered steps, six at most.", "at most 6 numbered items"),
        ("Stay in the 80-120 word range.", "80 to 120 words"),
        ("Wrap up your reply at 50 words.", "at most 50 words"),
        ("Reply while staying under 50 words.", "at most 49 words"),
        ("Answer in a single, cohesive sentence.", "exactly 1 sentence"),
        ("Ask three questions in each turn.", "each turn: exactly 3 questions"),
        ("Leave three-plus gaps in square brackets.", "at least 3 placeholders"),
        ("Put at least two phrases in bold.", "at least 2 highlights"),
        ("Highlight at least 2 sections, i.e. *highlighted part*.", "at least 2 highlights"),
        ("At least four words should be written in capitals.", "at least 4 capital words"),
        ("Every letter must be lowercase.", "lower case"),
        ("No punctuation.", "never punctuation"),
        ("No trailing full stop.", 'never ends with "."'),
        ("Do not use the percent sign.", 'never "%"'),
        ("Our style guide bans semicolons.", 'never ";"'),
        ("Reply without ever using the letter u.", 'never "u"'),
        ("Use at most two z's.", '"z" at most 2 times'),
        ('Call them "members", never "users".', 'never "users"'),
        ('Write a limerick that steers clear of "Nantucket".', 'never "Nantucket"'),
        ('Make "Ahoy" the first word.', 'starts with "Ahoy"'),
        ("Your last word has to be Farewell.", 'ends with "Farewell"'),
        ('End with our motto, "Onward!".', 'ends with "Onward!"'),
        ("Start each line with [ok] or [bad].", 'each line: starts with "[ok]" or "[bad]"'),
        ("Begin with one of these labels: New:, Old:.", 'starts with "New" or "Old"'),
        ("Put the name in bold on the first line.", "line 1: uses bold"),
        ("Only output the result as UP or DOWN.", 'only one of "UP", "DOWN"'),
        ("Add a title in double square brackets.", "a title in [[ ]]"),
        ("Start every reply with the 🌱 emoji.", 'starts with "🌱"'),
        ("Avoid abbreviations such as ETA or FYI.", 'never "ETA" or "FYI"'),
        ("No first-person pronouns.", "never first person"),
        ("Keep it to a couple of lines.", "1 to 3 lines"),
        ("Separate the parts with four tildes.", "parts separated by ~~~~"),
    ],
)
def test_a_wording_is_read_as_certain(text, expected):
    assert [each.describe() for each in spec(text).typed if each.certain] == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "No capital letters are allowed in URLs.",
        "Do not invent URLs.",
        'Write an advert, not forgetting to say "free".',
        "Do not include a table of contents.",
        "Tables wider than four columns must not be used.",
        'Write "iPhone", not "Iphone".',
        'Use "None" for anything that did not come up.',
        "Our widget can't render Markdown.",
    ],
)
def test_no_ban_on_the_whole_reply_is_certain(text):
    assert not [
        each
        for each in spec(text).typed
        if each.certain and each.scope.whole and each.polarity == "forbid"
    ]


def test_what_cannot_be_shown_is_listed_as_a_ban():
    assert [c.describe() for c in spec("Our widget can't render Markdown.").typed] == [
        "no Markdown"
    ]


@pytest.mark.parametrize(
    ("prompt", "obedient", "broken"),
    [
        (
            JSON + "level is low, mid or high.",
            '{"level":"mid","note":""}',
            '{"level":"top","note":""}',
        ),
        (
            JSON + '"level" is an integer from 1 to 3.',
            '{"level":2,"note":""}',
            '{"level":7,"note":""}',
        ),
        (JSON + "level must be a number.", '{"level":2,"note":""}', '{"level":"2","note":""}'),
        (JSON + "note: at most 2 words", '{"level":1,"note":"a b"}', '{"level":1,"note":"a b c"}'),
        (
            JSON + 'level is one of "low", "high". If unsure, set it to "unclear".',
            '{"level":"unclear","note":""}',
            '{"level":"medium","note":""}',
        ),
        (
            'Reply in JSON:\n{"mood": "up|down", "n": <0-9>}',
            '{"mood":"up","n":1}',
            '{"mood":"flat","n":1}',
        ),
        ('Reply in JSON. It must have the keys "a1" and "b1".', '{"a1":1,"b1":2}', '{"a1":1}'),
        (
            'Put "city" in JSON. Be exact. Be calm. Do not add other keys.',
            '{"city":1}',
            '{"city":1,"zip":2}',
        ),
        ("Return a single JSON object.", '{"a":1}', '[{"a":1}]'),
        ("Reply in JSON. The root must be an array.", "[1]", '{"a":[1]}'),
        ("Use this format:\n\nWho: a name\nWhen: a day", "Who: Al\nWhen: Monday", "Who: Al"),
        (
            'End on "Mark:" followed by an integer from 1 to 5.',
            "Good.\nMark: 4/5",
            "Good.\nMark: 3.5",
        ),
        ("Reply with just the number.", "42", "The answer is 42"),
        ("Fix the spelling. No preamble.", "Here is my cat.", "Here is the fixed text: my cat."),
        ("Use <a> tags. Write nothing outside the tags.", "<a>x</a>", "Done: <a>x</a>"),
        ("Cite your source in square brackets.", "I cannot find that.", "It takes ten days."),
        ("Never use `SELECT *`.", "I avoided `SELECT *`.", "```sql\nSELECT * FROM t\n```"),
        ("Format all dates as YYYY-MM-DD.", "Due 2031-04-05.", "Due 05/04/2031."),
        ("Never include ticket IDs.", "We now use SHA-256.", "Fixed sync (APP-41)."),
    ],
)
def test_only_the_broken_reply_fails(prompt, obedient, broken):
    assert promptvet.verify(prompt, obedient).outcome != "fail"
    assert promptvet.verify(prompt, broken).outcome == "fail"


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        (
            'Return JSON with "place" and "n". place: city, town or village',
            '{"place":"Oslo","n":1}',
        ),
        ("Use this format:\n\nWho: a name\nWhen: a day\n\nOmit When if unknown.", "Who: Al"),
        (JSON + "For refunds, level is an integer from 1 to 3.", '{"level":9,"note":""}'),
        (JSON + "level is one of low, high, etc.", '{"level":"mid","note":""}'),
    ],
)
def test_a_description_that_is_no_closed_rule_fails_nothing(prompt, reply):
    assert promptvet.verify(prompt, reply).outcome != "fail"
