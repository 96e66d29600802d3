"""`evolve` presses only the rules that are certain, and only in the cases that they are for."""

import pytest

from promptvet import evolve
from promptvet.constraints import Spec
from promptvet.evolution.restating import reminder
from promptvet.readers import prompt_from_text
from promptvet.rewriting.revisions import reminder_fault

QUESTIONS = [{"input": f"Where is my parcel number {n}?"} for n in range(40)]
ESCALATE = 'If the customer mentions a lawyer, do not argue. Include the word "ESCALATE".'
NO_EMOJI = ["## Anti-patterns\n", "You must refuse to:", "Out of bounds:"]


def evolved(prompt, topic, mark):
    """The run and its prompts. The model adds `mark` once it is told about `topic` anew."""
    sent = set()

    def model(request):
        system, user = (turn.text for turn in request.messages)
        sent.add(system)
        is_told = system.lower().count(topic) > 1 or system.rfind("\n\n") > system.lower().find(
            topic
        )
        return f"I will look into that for you ({user[-3:-1].strip()}). {mark * is_told}"

    return evolve(prompt, QUESTIONS, model, judge="none", proposer="none"), sent


@pytest.mark.parametrize("rule", ["", "Use at most 4 words.\n\n"])
def test_a_word_for_one_case_is_not_pressed_on_every_reply(rule):
    result, sent = evolved(f"You work in support.\n\n{rule}{ESCALATE}", "escalate", "ESCALATE")
    assert result.verdict == "not_demonstrated"
    assert all(ESCALATE in text and text.count("ESCALATE") == 1 for text in sent)
    assert not any("ESCALATE" in each.subject for s in result.iterations for each in s.analysis)


@pytest.mark.parametrize("title", NO_EMOJI)
def test_a_listed_fault_is_not_asked_for(title):
    result, sent = evolved(f"You work in support.\n\n{title}\n- Use emojis", "emoji", "😀")
    assert result.verdict == "not_demonstrated"
    assert all(f"{title}\n- Use emojis" in text and text.count("emoji") == 1 for text in sent)


def test_the_same_rule_for_every_case_is_pressed():
    result, _ = evolved('You work in support. Include the word "ESCALATE".', "escalate", "ESCALATE")
    assert result.verdict == "improved"


def test_a_rule_is_restated_with_its_condition_and_governs_no_other():
    spec = Spec(prompt_from_text(f"Do not use commas.\n\n{ESCALATE}"))
    text = reminder(spec, spec.typed[::-1])
    assert text == (
        "Remember: Do not use commas.\n\n"
        'If the customer mentions a lawyer: Include the word "ESCALATE".'
    )
    assert not reminder_fault(spec, Spec(prompt_from_text(text.partition("\n\n")[2])))
    assert reminder_fault(spec, Spec(prompt_from_text('Include the word "ESCALATE".')))
