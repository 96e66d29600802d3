"""The parts of a reply, and their counts."""

import pytest

from promptvet.constraints.model import Scope
from promptvet.constraints.replies import COUNTED_UNITS, Passage, counts_of

LETTER = "Hi Ana,\n\nYour parcel left today. It comes on Friday.\n\nBest wishes,\nTom"
NESTED = "- Tea\n  - green\n  - black\n- Coffee"


@pytest.mark.parametrize(
    ("unit", "text", "likeliest", "others"),
    [
        ("sentences", "It rained. We left! Did you?", 3, []),
        ("sentences", "We open on Jan. 5 at noon.", 1, []),
        ("sentences", "Cook it well to kill E. coli on it.", 1, []),
        ("sentences", "We open at 9 a.m. It is a short walk.", 2, []),
        ("sentences", "We open at 9 a.m. The walk is short.", 2, [1]),
        ("sentences", "It is on Zap! Radio today.", 2, [1]),
        ("sentences", "Yahoo! Finance has it.", 1, [2]),
        ("sentences", "They said no. Ask again.", 2, []),
        ("sentences", "Thanks, Ana! Your parcel left.", 2, []),
        ("sentences", "Dr. Lee paid $3.50, e.g. for tea.", 1, []),
        ("sentences", "It is made in the U.S. It ships free.", 2, []),
        ("sentences", "It is made in the U.S. The box is free.", 1, [2]),
        ("sentences", 'She said "Stop. Look." Then she left.', 3, [2]),
        ("sentences", "# Plan\n\nGo now.\n\n- Pack a bag.\n- Lock up.", 3, [4]),
        ("sentences", "Bring these:\n- tea\n- milk", 3, [1, 2]),
        ("sentences", "Done! 🎉", 1, []),
        ("sentences", "下雨了。我们走吧。", 2, []),
        ("words", "One two three.", 3, []),
        ("words", "- a well-known fact", 3, [4, 5]),
        ("words", "# Big plan\nGo now", 4, [2]),
        ("words", "Run it:\n```\nmake all\n```", 4, [2]),
        ("paragraphs", "It rained.\n\nWe left.", 2, []),
        ("paragraphs", LETTER, 3, [1, 2]),
        ("paragraphs", "# Plan\n\nGo now.", 1, [2]),
        ("paragraphs", "Pack well.\n\n- Tea.\n\n- Milk.", 3, [1, 2]),
        ("bullets", NESTED, 2, [4]),
        ("bullets", "• Tea\n• Milk", 2, []),
        ("items", "1. Tea\n   - green\n2. Milk", 2, [1, 3]),
        ("items", '["a", "b", "c"]', 3, []),
        ("steps", "**Step 1:** Boil.\n\n**Step 2:** Pour.", 2, []),
        ("sections", "# Trip\n\nA plan.\n\n## Go\nNow.\n\n## Stay\nLater.", 2, []),
        ("questions", "Which size? See https://a.org/?q=1 or `a ? b : c`.", 1, []),
        ("questions", 'You asked "why?" and I agree. Anything else?', 2, [1]),
        ("hashtags", "# News\nWe are #1 in C# at a.org/#top #launch #2go", 2, []),
        ("emoji", "👨‍👩‍👧 🇫🇷 👍🏽 ❤️ ✓", 4, [5]),
        ("exclamation_marks", "Wow!! ![a](b.png) `!x`", 1, [2]),
        ("links", "[https://a.org](https://a.org)", 1, [2]),
    ],
)
def test_counts(unit, text, likeliest, others):
    first, *rest = counts_of(Passage(text), unit)
    assert (first, sorted(rest)) == (likeliest, others)


@pytest.mark.parametrize(
    ("unit", "text"), [("words", "今天下雨了"), ("items", "Tea and milk."), ("pages", "Tea.")]
)
def test_what_cannot_be_told_has_no_count(unit, text):
    assert counts_of(Passage(text), unit) == ()


@pytest.mark.parametrize("text", ["", "```", "!", "{", "- ", "**", "\ud800"])
def test_a_reply_with_nothing_in_it_has_no_words(text):
    counts = {unit: counts_of(Passage(text), unit) for unit in COUNTED_UNITS}
    assert counts["words"] == counts["sentences"] == (0,)


ORDER = '{"next_steps": ["Pay now", "Wait"], "lines": [{"name": "Tea"}, {"name": "Milk"}]}'
REPORT = "## Summary\nAll well.\n### Detail\nNote: fine.\n## Risks\n- Rain\n- Wind"


@pytest.mark.parametrize(
    ("text", "scope", "expected"),
    [
        (ORDER, Scope("field", name="name"), ["Tea", "Milk"]),
        (ORDER, Scope("field", "each", "Next Steps"), ["Pay now", "Wait"]),
        (f"Let me see.\n```json\n{ORDER}\n```", Scope("field", 1, "lines.name"), ["Tea"]),
        (ORDER, Scope("field", name="price"), []),
        ('{"note": null}', Scope("field", name="note"), []),
        ("order:\n  note: Ring twice", Scope("field", name="note"), ["Ring twice"]),
        ("**Subject:** Deal #1\n\nHello.", Scope("field", name="subject"), ["Deal #1"]),
        (REPORT, Scope("section", name="summary"), ["All well.\n### Detail\nNote: fine."]),
        (REPORT, Scope("item", "each", within=Scope("section", name="Risks")), ["Rain", "Wind"]),
        ("**Pros**\nCheap.\n\n**Cons**\nSlow.", Scope("section", name="Pros"), ["Cheap."]),
        ("Pros:\n- Price: low\nCons: slow", Scope("section", name="Pros"), ["- Price: low"]),
        ("<plan>Go.</plan><risk>Rain.</risk>", Scope("section", name="risk"), ["Rain."]),
        (NESTED, Scope("bullet", "each"), ["Tea", "Coffee"]),
        (LETTER, Scope("paragraph", "each"), ["Your parcel left today. It comes on Friday."]),
        ("<thinking>Answer: hm</thinking>\nYes.", Scope("answer"), ["Yes."]),
        ("Two and two.\n<answer>4</answer>", Scope("answer"), ["4"]),
        ("Two and two.\n\n**Final answer:** 4", Scope("answer"), ["4"]),
        ('It is {odd}.\n{"a": {"b": 1}}', Scope("answer"), ['{"a": {"b": 1}}']),
        ("Try:\n```sql\nSELECT 1\n```", Scope("answer"), ["```sql\nSELECT 1\n```"]),
        ("It is so [1]", Scope("answer"), []),
    ],
)
def test_parts(text, scope, expected):
    assert [part.text for part in Passage(text).parts(scope)] == expected


def test_a_list_value_counts_its_elements():
    [steps] = Passage(ORDER).parts(Scope("field", name="next_steps"))
    assert counts_of(steps, "items") == (2,)


def test_prose_leaves_out_code_addresses_and_paths():
    text = "Run `a;b` in /usr/Bin or src/My_app.py, see https://a.org/X;y.\n```\nc;\n```\nand/or"
    assert Passage(text).prose.split() == ["Run", "in", "or", ",", "see", ".", "and/or"]
    assert Passage('{"Key": "one", "b": ["two"]}').prose == "one\ntwo"
