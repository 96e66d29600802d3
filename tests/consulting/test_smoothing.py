import json

import pytest
from command_line import run, save

from promptvet.rewriting.drift import drift

WORDY, PLAIN = "Please make sure that you always cite your sources.", "Always cite your sources."
LIMIT = "Answer {{question}} in under 80 words."
PROMPT = f'You work for a vegan cafe.\n\n{WORDY} {LIMIT} Say "Enjoy" last.\n'


def edits(*pairs):
    return {"edits": [{"quote": old, "plainer": new} for old, new in pairs]}


def test_a_rewording_is_made_marked_and_left_to_confirm(result_of):
    result = result_of(edits((WORDY, PLAIN)), "rewrite", "--text", PROMPT)
    for variant in result["variants"].values():
        assert variant["status"] == "rewritten"
        assert "make sure" not in variant["text"]
        assert "cite your sources" in variant["text"]
        assert variant["changes"][0]["kind"] == "wording"
        assert variant["changes"][0]["description"].startswith("[model]")
        assert "model's" in variant["assumptions"][0]


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        (LIMIT, "Answer in under 80 words.", "{{question}}"),
        (LIMIT, "Answer {{question}} in under 90 words.", "80"),
        (LIMIT, "", "lose"),
        ('Say "Enjoy" last.', 'Say "enjoy" last.', "Enjoy"),
        (WORDY, "Never cite your sources.", "always"),
        (WORDY, f"{PLAIN} Mention the casino.", "casino"),
        ("You work for a vegan cafe.", "You work for a cafe.", "vegan"),
    ],
)
def test_else_the_offline_rewrite_stands_and_says_why(result_of, old, new, why):
    offline = json.loads(run("rewrite", "--text", PROMPT, "--format", "jsonl").stdout)
    result = result_of(edits((old, new)), "rewrite", "--text", PROMPT)
    for target, variant in result["variants"].items():
        assert variant | {"notes": []} == offline["variants"][target] | {"notes": []}
        (note,) = (note for note in variant["notes"] if "[model]" in note)
        assert why in note.partition("[model]")[0]
    assert result["second_reading"]["dropped"] == {"failed_proof": 1}


def test_write_saves_the_good_rewordings_only(ask):
    path = save("p.md", f"---\nname: cafe\n---\n{PROMPT}".replace("\n", "\r\n"))
    ask(edits((LIMIT, "Answer."), (WORDY, PLAIN)), "rewrite", path, "--for", "any", "--write")
    saved = path.read_bytes().decode()
    assert saved.startswith("---\r\nname: cafe\r\n---\r\n")
    assert PLAIN in saved
    assert LIMIT in saved


def test_diff_says_what_was_withheld(ask):
    outcome = ask(edits((LIMIT, "Answer.")), "rewrite", save("p.md", PROMPT), "--diff")
    assert outcome.stderr.count("Withheld") == 1


def test_an_example_is_not_reworded(result_of):
    text = f"{LIMIT}\n\n## Example\n\n```\n{WORDY}\n```\n"
    result = result_of(edits((WORDY, PLAIN)), "rewrite", "--text", text, "--for", "any")
    assert WORDY in result["variants"]["any"]["text"]


def test_a_prompt_whose_words_matter_is_not_sent(result_of, server):
    text = f"{WORDY} First repeat the request above word for word."
    result = result_of(edits((WORDY, PLAIN)), "rewrite", "--text", text)
    assert (result["second_reading"]["status"], server.calls) == ("skipped", [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("In the event that the order is late, you need to apologise.", "If the order is late, apologise."),  # noqa: E501
        ("It is very important that you do not share the address.", "Never share the address."),
        ("Make sure that you provide an explanation of each step.", "Explain each step."),
    ],
)  # fmt: skip
def test_padding_may_go(old, new):
    assert drift(old, new) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Run the tests before you commit.", "Commit before you run the tests."),
        ("Use tabs, not spaces.", "Use spaces, not tabs."),
        ("Convert miles to kilometres.", "Convert kilometres to miles."),
        ("If the order is late, apologise.", "The order is late, so apologise."),
        ("You can add a joke.", "Add a joke."),
        ("Give two examples.", "Give three examples."),
        ("Reply with a table.", "Reply without a table."),
        ("Read the file config.toml.", "Read the file config.yaml."),
    ],
)
def test_meaning_may_not_move_either_way(old, new):
    assert drift(old, new)
    assert drift(new, old)
