"""The matcher, and the lexicon that it reads."""

from collections import Counter

import pytest

from promptvet.english import Matcher, Reading, lexicon, meaning, words
from promptvet.english.patterns import parse


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        ("reply~", "Keep replies short.", "replies"),
        ("summarize~", "It is summarised here.", "summarised"),
        ("the café", "Name the cafe\u0301.", "the cafe\u0301"),
        ("do not", "Don't.", "Don't"),
        ("NUM word~", "A two hundred and ten word post.", "two hundred and ten word"),
        ("NUM - NUM sentence~", "A 3-5-sentence note.", "3-5-sentence"),
        ("@rulings.ban", "Politics is off-limits.", "off-limits"),
        ("@avoiders~", "She steers clear of it.", "steers clear of"),
        ("a _*? b", "a x b y b", "a x b"),
        ("a _* b", "a x b y b", "a x b y b"),
        ("( x y ){2,3}", "x y z x y x y", "x y x y"),
        ("use !the NOUN", "Use the map and use tables.", "use tables"),
        ("<!no tables", "No tables, tables.", "tables"),
        ("NOUN&!PLURAL $", "Tables in a reply.", "reply"),
        ("^ tables", "No tables.", None),
        ("secret", 'Never say "secret" or `secret`.', None),
        ('"(" LITERAL ")"', 'Ask ("why").', '("why")'),
    ],
)
def test_search(pattern, text, found):
    match = Matcher(pattern).search(Reading(text))
    assert (match and match.text) == found


def test_captures_of_a_failed_branch_are_not_kept():
    match = Matcher("a=NUM words | b=NUM lines").search(Reading("Write 3 lines."))
    assert not match["a"]
    assert match["b"].first.value == 3


def test_branches_that_overlap_are_not_tried_in_every_combination():
    assert Matcher("( so | ADV )* x").match(Reading("so " * 50 + "y x")) is None


def test_a_text_without_the_words_is_not_tokenised():
    reading = Reading("Be kind to the user.")
    assert Matcher("NUM words").search(reading) is None
    assert "tokens" not in vars(reading)


def test_a_match_has_the_meaning_of_its_list():
    match = Matcher("@subordinators").search(Reading("Do it even if it hurts."))
    assert meaning("subordinators", match) == "even"


def lexicon_names():
    return [name for file in lexicon.FILES for name in lexicon.entries(file)]


def test_no_two_files_share_a_name():
    assert [name for name, count in Counter(lexicon_names()).items() if count > 1] == []


def test_every_named_pattern_parses():
    assert all(parse(name) for name in lexicon_names() if name[0] == "<")


def test_every_listed_phrase_matches_itself():
    lists = {name for name in lexicon_names() if name[0] != "<"} - {"spellings", "numbers"}
    missed = [
        (name, phrase)
        for name in sorted(lists)
        for matcher in [Matcher(f"@{name}")]
        for phrase in words(name)
        if not matcher.fullmatch(Reading(phrase))
    ]
    assert missed == []
