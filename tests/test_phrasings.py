"""Every part of the product takes each phrasing of a meaning alike."""

import pytest
from phrasings import MEANINGS

import promptvet
from promptvet.constraints import Spec
from promptvet.readers import prompt_from_text
from promptvet.rewriting.revisions import revision_fault

ROLE = "You are a guide to Lisbon for people who come by train and have one day in the city."
PHRASINGS = [(text, meaning) for meaning in MEANINGS for text in meaning.phrasings]
each_phrasing = pytest.mark.parametrize(
    ("text", "meaning"), PHRASINGS, ids=[text for text, _ in PHRASINGS]
)


def read(text):
    return Spec(prompt_from_text(text))


@each_phrasing
def test_check_is_quiet_until_the_opposite_is_added(text, meaning):
    assert promptvet.check(text) == []
    found = promptvet.check(f"{text}\n\n{meaning.opposite}")
    assert [each.category for each in found] == ["conflict"]


@each_phrasing
def test_verify_passes_and_fails_the_same_replies(text, meaning):
    outcomes = [promptvet.verify(text, each).outcome for each in (meaning.kept, meaning.broken)]
    assert outcomes[0] != "fail" and outcomes[1] == "fail"


@each_phrasing
def test_analyze_counts_one_certain_constraint(text, meaning):
    checkable = [each for each in promptvet.analyze(text).constraints if each.checkable]
    assert [each.certain for each in checkable] == [True]


@each_phrasing
def test_a_rewrite_keeps_the_rule_and_its_opposite_is_withheld(text, meaning):
    prompt = f"{ROLE}\n\n{text}\n\nUse a warm tone. Mention the trams."
    for target in ("claude", "gpt"):
        after = read(promptvet.rewrite(prompt, target).text)
        assert meaning.said in [each.describe() for each in after.typed]
    assert revision_fault(read(prompt), read(prompt.replace(text, meaning.opposite)))


@each_phrasing
def test_test_lists_the_whole_sentence(text, meaning):
    trial = promptvet.test(text, model=lambda messages: meaning.broken, cases=[{"input": "Hello"}])
    assert [(each.quote.rstrip("."), each.failed) for each in trial.instructions] == [
        (text.rstrip("."), 1)
    ]


@pytest.mark.parametrize("meaning", MEANINGS, ids=lambda meaning: meaning.said)
def test_the_audit_credits_each_phrasing_alike(meaning):
    # Other checks rightly differ: "answer in 5 words" also states a task.
    checks = ("task.constraints", "role.boundaries", "protection.off_task")
    audits = (promptvet.audit(f"{ROLE} " * 7 + f"\n\n{text}") for text in meaning.phrasings)
    lost = {
        frozenset((each.check, each.points) for each in audit.ranked if each.check in checks)
        for audit in audits
    }
    assert len(lost) == 1
