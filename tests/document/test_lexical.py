import pytest

from promptvet.document.lexical import fence_around, json_starts, opens_tag, placed_lines


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("", [(0, "")]),
        ("a\n\nbc\n", [(0, "a"), (2, ""), (3, "bc"), (6, "")]),
        ("a\r\nb\u2028c", [(0, "a\r"), (3, "b\u2028c")]),
    ],
)
def test_only_a_line_feed_ends_a_line(text, lines):
    assert list(placed_lines(text)) == lines


def test_a_fence_is_longer_than_any_run_of_its_own_mark():
    assert fence_around("`a`") == "```"
    assert fence_around("```` ~~~~~~") == "`````"
    assert fence_around("```` ~~~", "~") == "~~~~"


def test_json_may_start_at_each_opener_that_is_asked_for():
    assert list(json_starts('see [{"a": 1}]')) == [4, 5]
    assert list(json_starts('see [{"a": 1}]', "{")) == [5]


def test_a_single_brace_opens_no_tag():
    assert all(map(opens_tag, ["{{ a", "x {% if", "{# note"]))
    assert not opens_tag('{"a": {b}} #}')
