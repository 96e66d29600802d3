"""Cutting a prompt into lines and pieces."""

import random

from promptvet.document.prompt import Message
from promptvet.document.spans import Span
from promptvet.reports.html.listing import Mark, by_sentence, listing


def mark(start, end, style="a"):
    return Mark(Span(0, start, end, 1, 1), style, f"{style}{start}-{end}", None)


def lines_of(text, *marks):
    [turn] = listing([Message(text)], marks)
    return turn.lines


def text_of(line):
    return "".join(piece.text for piece in line.pieces)


def test_crossing_marks_share_the_piece_that_both_cover():
    [line] = lines_of("one two three", mark(0, 7, "a"), mark(4, 13, "b"))
    assert [(piece.text, piece.styles) for piece in line.pieces] == [
        ("one ", ("a",)),
        ("two", ("a", "b")),
        (" three", ("b",)),
    ]


def test_a_mark_goes_on_over_line_ends_and_closes_at_its_last_word():
    lines = lines_of("one\r\n\r\ntwo\r\nthree\r\n", mark(0, 12))
    assert [(line.number, text_of(line), len(line.marks)) for line in lines] == [
        (1, "one", 0),
        (2, "", 0),
        (3, "two", 1),
        (4, "three", 0),
    ]


def test_a_line_breaks_between_marked_sentences():
    text = "Hello. Be brief. Be fair. Goodbye."
    marks = [mark(at := text.index(each), at + len(each)) for each in ("Be brief.", "Be fair.")]
    [line] = lines_of(text, *marks)
    assert [(text_of(row), len(row.marks)) for row in by_sentence(line)] == [
        ("Hello. Be brief. ", 1),
        ("Be fair. Goodbye.", 1),
    ]


def test_any_marks_keep_the_text_and_open_and_close_once():
    chance = random.Random(0)
    for _ in range(1000):
        text = "".join(chance.choices(["ab", "c. ", " ", "\n", "\r\n", "\r", "é"], k=12))
        ends = [sorted(chance.choices(range(len(text) + 1), k=2)) for _ in range(4)]
        marks = [mark(*pair, style) for pair, style in zip(ends, "abcd", strict=True)]
        lines = lines_of(text, *marks)
        assert "\n".join(map(text_of, lines)) == text.rstrip().replace("\r\n", "\n")
        rows = [row for line in lines for row in by_sentence(line)]
        assert "".join(map(text_of, rows)) == "".join(map(text_of, lines))
        pieces = [piece for row in rows for piece in row.pieces]
        for each in marks:
            assert sum(each in piece.opens for piece in pieces) == 1
            assert sum(each in piece.closes for piece in pieces) == 1
            under = "".join(piece.text for piece in pieces if each.style in piece.styles)
            assert "".join(under.split()) == "".join(text[each.span.start : each.span.end].split())
