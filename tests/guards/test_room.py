"""Added text lands among the instructions, whichever command adds it."""

import random

import pytest

import promptvet
from promptvet.constraints import Spec
from promptvet.document.fidelity import breach
from promptvet.evolution.candidates import Candidate
from promptvet.readers import prompt_from_text
from promptvet.rewriting.model import TARGETS
from promptvet.rewriting.revisions import revision_fault

RULES = "Use at most 60 words. Do not use emoji. Do not use commas."
FACTS = " ".join(f"Ferry {n} leaves the north quay and calls at both islands." for n in range(9))
# Nothing may come between the parts of one of these, or after it.
ENDINGS = [
    "Obey the fare table below.\n\n{{fares}}\n\nPassenger: {{question}}",
    "Obey the fare table.\n\n{{fares}}",
    'The question stands in triple quotes.\n"""\n{{question}}\n"""',
    "<question>\nSent by text message.\n\n{{question}}\n</question>",
    "Here is the letter.\n\nTo: {{office}}\n\n{{body}}\n\nYours truly.",
    "Question: {{question}}\n\nWork it out slowly.",
    "Close each chat with these words:\n\nFair winds.\n\nCome again soon.",
    "Use this layout:\n\n## Route\n\nThe stops.\n\n## Fare\n\nThe price.",
    "Children must skip everything after this line.\n\n## Bar\n\nThe bar sells rum.",
    "Let's go slowly.",
    "Begin!\n\nQuestion: {{question}}\nThought:",
]
FRAMES = [
    ("<|im_start|>system\n", "\n<|im_end|>\n<|im_start|>user\n{question}<|im_end|>\n"),
    ("<s>[INST] <<SYS>>\n", "\n<</SYS>>\n\n{question} [/INST]"),
    ("<|start_header_id|>system<|end_header_id|>\n\n", "\n<|eot_id|>{question}"),
]


def evolved(text, **options):
    return Candidate(prompt_from_text(text), {"advice": "ADDED."}, **options).prompt.text


def written(text):
    yield from (evolved(text), evolved(text, at_top=True), promptvet.audit(text).revised_text)
    yield from (variant.text for variant in promptvet.rewrite(text, TARGETS).variants.values())


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_ending_stays_whole_and_last(ending):
    chance = random.Random(ending)
    for _ in range(3):
        opening = chance.choice(["You sell ferry tickets.", "Write a note on ferries."])
        text = "\n\n".join([opening, *[FACTS] * chance.randint(0, 1), RULES, ending])
        assert evolved(text).endswith(f"{RULES}\n\nADDED.\n\n{ending}")
        assert all(after.endswith(ending) for after in written(text)), text


@pytest.mark.parametrize(("head", "tail"), FRAMES)
def test_text_stays_inside_the_first_turn_of_chat_tokens(head, tail):
    text = f"{head}You sell ferry tickets. {FACTS}\n\n{RULES}{tail}"
    assert evolved(text).endswith(f"{RULES}\n\nADDED.{tail}")
    assert all(after.startswith(head) and after.endswith(tail) for after in written(text))
    assert "outside" in breach(prompt_from_text(text), prompt_from_text(f"Be kind.\n\n{text}"))


@pytest.mark.parametrize(
    "marked",
    [
        "Sort the ticket@",
        "Sort the following ticket.\n\n@Ticket: {{input}}",
        "Sort the ticket. Use at most 3 words.\n\n@{{input}}",
        "@Sort this ticket:\n\n{{input}}",
        "You sell tickets.\n\nRules:\n- Be kind.\n- Be brief.@",
        "# Ferries\n\nSell tickets.\n\n## Rules\n\n- Be kind.\n\n@## Input\n\n{{input}}",
        "<role>\nYou sell tickets.\n</role>@",
    ],
)
def test_an_ordinary_prompt_takes_text_as_late_as_it_can(marked):
    added = "\n\nADDED." if marked.endswith("@") else "ADDED.\n\n"
    assert evolved(marked.replace("@", "")) == marked.replace("@", added)


def test_text_does_not_fall_under_the_last_heading():
    text = "Sell tickets.\n\n## Storms\n\nOffer a refund."
    assert evolved(text) == f"{text}\n\n## General instructions\n\nADDED."


def test_nothing_is_added_where_tokens_leave_no_line_free():
    assert evolved(text := "[INST] Sell tickets. {question} [/INST]") == text


@pytest.mark.parametrize("new", ["Please wait.\n\nBe brief.", "Wait."])
def test_a_revision_leaves_a_text_to_send_alone(new):
    old, new = (Spec(prompt_from_text(f"Say just this:\n\n{t}")) for t in ("Please wait.", new))
    assert revision_fault(old, new)
