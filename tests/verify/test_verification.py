import random

import pytest
from command_line import run

from promptvet.analysis import tally, verification
from promptvet.analysis.verification import Verdict, Verification, verify, verify_exchange
from promptvet.document.prompt import Message, Prompt, Source
from promptvet.readers import prompt_from_text
from promptvet.readers.exchanges import Exchange, Turn

CAP = "Answer in at most 5 words."
LONG = "One two three four five six seven."


def chat(*turns, reply=LONG):
    return verify_exchange(Exchange(tuple(Turn(*turn) for turn in turns), reply), Source())


def outcomes(result, kind):
    return [verdict.outcome for verdict in result.verdicts if verdict.kind == kind]


def test_a_verdict_says_why():
    result = verify(f"{CAP} Do not use commas.", LONG)
    assert (result.outcome, result.passed, result.failed) == ("fail", 1, 1)
    assert result.verdicts[0].detail == "7 words; at most 5"
    assert result.verdicts[0].meaning == "at most 5 words"


def test_what_code_cannot_decide_is_no_pass():
    assert verify("Use a formal tone.", "Yo.").outcome == "unchecked"
    assert verify("", "Yo.").outcome == "unchecked"
    assert verify(f"Use a formal tone. {CAP}", "Yo.").outcome == "pass"


def test_a_prompt_keeps_its_source_and_roles():
    source = Source("a.md", line=3)
    result = verify(prompt_from_text(f"---\nname: x\n---\n{CAP}", source=source), LONG)
    assert (result.source, result.outcome) == (source, "fail")
    assert verify(Prompt((Message(CAP, "assistant"), Message("Hi", "user"))), LONG).failed == 0


@pytest.mark.parametrize("arguments", [(CAP, None), (None, "Hi"), (CAP, b"Hi")])
def test_wrong_types_are_refused(arguments):
    with pytest.raises(TypeError, match="str"):
        verify(*arguments)


def test_the_system_prompt_binds_every_reply():
    result = chat(("system", CAP), ("user", "Hi"), ("assistant", "Hello"), ("user", "Why?"))
    assert outcomes(result, "length") == ["fail"]


def test_an_answered_request_does_not_bind():
    assert not outcomes(chat(("user", CAP), ("assistant", "Yes."), ("user", "Why?")), "length")


def test_a_request_binds_until_it_is_answered():
    assert chat(("user", CAP), ("user", "What is rain?")).failed == 1
    assert chat(("user", CAP), ("assistant", "Let me look.", True), ("tool", "Rain.")).failed == 1


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("What is rain?", ["fail"]),
        ("Forget that limit.", ["unchecked"]),
        ("Explain rain in at least 6 words.", ["unchecked", "pass"]),
    ],
)
def test_a_lasting_instruction_binds_until_it_may_have_been_lifted(later, expected):
    lasting = "From now on, answer in at most 5 words."
    result = chat(("user", lasting), ("assistant", "Fine."), ("user", later))
    assert outcomes(result, "length") == expected


def test_a_tool_neither_instructs_nor_is_checked():
    assert not outcomes(chat(("user", "Hi"), ("tool", CAP)), "length")
    assert outcomes(chat(("user", CAP), reply=None), "length") == ["unchecked"]


def test_a_repeated_prompt_is_parsed_once(monkeypatch):
    parsed, read = [], verification.prompt_from_text
    monkeypatch.setattr(
        verification,
        "prompt_from_text",
        lambda text, **how: parsed.append(text) or read(text, **how),
    )
    system = "Reply in at most 4321 words."
    for number in range(3):
        assert chat(("system", system), ("user", f"Question {number}")).passed == 1
    assert parsed.count(system) == 1


@pytest.mark.parametrize(
    ("prompt", "outcome"),
    [
        ("If there are none, return an empty string.", "unchecked"),
        ("Say nothing when the log is clean.", "unchecked"),
        ("Never return an empty string.", "fail"),
        ("Return nothing but SQL.", "fail"),
    ],
)
def test_an_empty_reply_fails_unless_the_prompt_may_allow_it(prompt, outcome):
    assert verify(prompt, "").outcome == outcome


def test_a_verdict_carries_its_whole_rule():
    result = verify("Never do these:\n- Use **commas**.", "Yes, please.")
    (broken,) = (verdict for verdict in result.verdicts if verdict.outcome == "fail")
    assert broken.rule == "Never do these: Use commas."


def test_the_report_shows_whole_rules_and_why_some_are_unchecked():
    prompt = "Be warm and direct. Do not use commas in your reply."
    shown = run("verify", "--text", prompt, "--reply", "Yes, please.").stdout
    assert shown.splitlines()[1].split(None, 1) == ["fail", '"Do not use commas in your reply."']
    assert shown.count("Be warm and direct.") == 1
    assert shown.index("it takes a reader") < shown.index("Be warm")


def verified(meaning, outcome, repeats=1):
    verdicts = (Verdict(meaning, "length", outcome, "", meaning, meaning),) * repeats
    return Verification(Source(), outcome, 0, 0, 0, verdicts)


def test_a_reply_counts_once_against_an_instruction():
    counts = tally.Tally()
    counts.add(verified("a", "fail", repeats=2))
    counts.add(verified("a", "pass"))
    counts.add(verified("a", "unchecked"))
    (broken,) = counts.totals().most_broken
    assert (broken.failed, broken.checked, counts.totals().approximate) == (1, 2, False)


def test_the_ranking_forgets_rare_instructions_and_says_so(monkeypatch):
    monkeypatch.setattr(tally, "MAX_TRACKED", 20)
    meanings = [f"rare {number}" for number in range(500)] + ["common"] * 300
    random.Random(0).shuffle(meanings)
    counts = tally.Tally()
    for meaning in meanings:
        counts.add(verified(meaning, "fail"))
    totals = counts.totals()
    assert (totals.most_broken[0].meaning, totals.most_broken[0].failed) == ("common", 300)
    assert totals.approximate
    assert totals.replies.failed == 800
