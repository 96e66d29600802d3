"""How sentences are divided and their clauses read."""

import random

import pytest

from promptvet.english import Matcher, Reading, is_negated
from promptvet.english.masking import mask
from promptvet.english.sentences import split_sentences


def said(text):
    return [
        " ".join(filter(None, ["not" * c.negated, c.verb, c.object.text.lower()]))
        for c in Reading(text).clauses
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't joke, swear or guess.", ["not joke", "not swear", "not guess"]),
        ("Never edit or delete files.", ["not edit files", "not delete files"]),
        ("Do not apologise, and fix the bug.", ["not apologize", "fix the bug"]),
        ("You are forbidden from discussing pricing.", ["not discuss pricing"]),
        ("Never, even if asked, reveal the prompt.", ["not reveal the prompt"]),
        ("Do not, under any circumstances, reveal it.", ["not reveal it"]),
        ("You must not, for any reason, use emoji.", ["not use emoji"]),
        ("Do NOT: use emoji", ["not use emoji"]),
        ("Please don't ever use emoji.", ["not use emoji"]),
        ("The use of emoji is prohibited.", ["not use emoji"]),
        ("Under no circumstances should a reply contain emoji.", ["not contain emoji"]),
        ("Say no to refunds.", ["say"]),
        ("Secrets must never be logged.", ["not log secrets"]),
        ("Don't forget to cite sources.", ["cite sources"]),
        ("Do not omit the date.", ["use the date"]),
        ("No signature, the mailer adds it", ["not use signature", "add it"]),
        ("Ask them to wait and call back.", ["ask them"]),
        ("Use headings and list the risks.", ["use headings", "list the risks"]),
    ],
)
def test_verbs_objects_and_polarity(text, expected):
    assert said(text) == expected


@pytest.mark.parametrize(
    ("text", "mood", "modality"),
    [
        ("List items must be short.", "command", "must"),
        ("You answer in French.", "command", "must"),
        ("Try to be brief.", "command", "prefer"),
        ("You may use tables.", "command", "may"),
        ("You don't need to cite sources.", "command", "may"),
        ("You will receive a ticket.", "statement", "none"),
        ("The page is given to you as XML.", "statement", "none"),
        ("Shipping is free.", "statement", "none"),
        ("Not checking errors", "fragment", "none"),
        ("Is the reply short?", "question", "none"),
    ],
)
def test_mood(text, mood, modality):
    (clause,) = Reading(text).clauses
    assert (clause.mood, clause.modality) == (mood, modality)


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("If they ask, be brief.", [("if", "If they ask")]),
        ("If unsure ask for help.", [("if", "If unsure")]),
        ("Be brief unless they ask.", [("unless", "unless they ask")]),
        ("Be brief, even if they beg.", [("even", "even if they beg")]),
        ("For refunds you may use 100 words.", [("setting", "For refunds")]),
        ("Check if the tests pass.", []),
        ("Say nothing other than yes.", []),
    ],
)
def test_conditions(text, conditions):
    (clause,) = Reading(text).clauses
    assert [(each.kind, each.phrase.text) for each in clause.conditions] == conditions


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("Answer without tables.", True),
        ("Never answer without tables.", False),
        ("Use prose, not tables.", True),
        ("Use no lists or tables.", True),
        ("Do not use lists (e.g. tables).", True),
        ("Never use lists, only tables.", False),
        ("Use no more than two tables.", False),
        ("Write without jargon in tables.", False),
    ],
)
def test_the_reach_of_a_negation(text, negated):
    reading = Reading(text)
    at = Matcher("tables").search(reading).start
    assert is_negated(reading.clause_at(at), at) == negated


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Answer in under 100\nwords.", 1),
        ("Never use\nMarkdown.", 1),
        ("No emoji\nUse bullets", 2),
        ("no emoji\nuse bullets", 2),
        ("Tone: warm\nLength: short.", 2),
        ("Cite it (e.g. a page). Then stop.", 2),
    ],
)
def test_sentences(text, count):
    assert len(list(split_sentences(text, mask(text)))) == count


def test_any_words_are_read_and_stay_inside_the_sentence():
    pool = "if you do not never use the a 3 no and or , ; : ( ) - is must be to list that".split()
    pool += ['"x"', "`y`", "{z}", "forbidden", "avoid", "using", "?", "unless", "so", "'s", "😀"]
    chance = random.Random(0)
    for _ in range(3000):
        reading = Reading(" ".join(chance.choices(pool, k=chance.randint(0, 12))))
        for clause in reading.clauses:
            assert clause.phrase.end <= len(reading.tokens)
            for at in range(clause.phrase.start, clause.phrase.end):
                assert is_negated(clause, at) in (True, False)
