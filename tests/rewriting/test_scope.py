"""No sentence leaves what governs it, and none is deleted or reworded on a guess."""

import pytest

import promptvet
from promptvet.constraints import Spec
from promptvet.readers import prompt_from_text
from promptvet.rewriting import fix
from promptvet.rewriting.drift import drift
from promptvet.rewriting.model import TARGETS
from promptvet.rewriting.revisions import reminder_fault, revision_fault
from promptvet.rewriting.wording import SAVE_EXCEPTIONS

FORM = "Use at most 40 words. Do not use commas."
GOVERNED = [
    f"Answer the guest. If we are full, say sorry. {FORM} Otherwise, book it. Use a warm tone.",
    f"Answer the guest. When the hotel is full, say so. {FORM} Use a warm tone.",
    f"Answer the guest. For members, be brief. {FORM} Use a warm tone.",
    f"Answer the guest. {FORM} Members are exempt. Use a warm tone.",
    f"Answer the guest. {FORM} That holds on weekdays. Use a warm tone.",
    f"Answer the guest. {FORM} Regulars get longer replies. Use a warm tone.",
    f"Write a riddle. {FORM} Tell a joke. Use a warm tone. Do not use emoji.",
    f"Write a riddle. {FORM} Next, name three towns. Use a warm tone.",
    f"Is the guest a child? {FORM} Is the guest an adult? Use a warm tone.",
    "Write a riddle. Include a title. Keep it under 12 words. Use a warm tone. Do not use commas.",
    f"Answer the guest. {FORM} Sauf le dimanche, où tout cela ne compte pas du tout pour nous.",
    f"Answer the guest. {FORM} Use a warm tone. Be longer for members.",
    f"Answer the guest. Do not use emoji. {FORM} Use emoji with children.",
    f"Write a letter. Include a subject line. {FORM} Use a warm tone.",
    f"Answer the guest. {FORM} Use a warm tone.\n\nRemember: members may get more.",
    f"What does this say in German? {FORM} Use a warm tone.",
    "Translate into French. Do not use commas. Use a warm tone. Give a few examples.",
    "Describe the inn. Mention the bar. Use one sentence. Mention the spa. Use a warm tone.",
    "Describe the inn. Include a menu. Do not use emoji. Include a map. Use a warm tone.",
    f"Answer the guest. {FORM} Use long lists in travel guides. Use a warm tone.",
    f"Guides may be long. Answer the guest. {FORM} Use a warm tone.",
    f"Answer the guest. Use a warm tone. {{% include 'terms.j2' %}} {FORM}",
    "Answer the guest. If you must check, say: Give me a few minutes. Use a warm tone.",
    "Mark the essay. The pupil had this task:\n\nWrite a short poem. Give a few examples.",
    "# Editing\n\n## Weak requests\n\n- Give a few examples.\n- Write a short poem.",
    "Answer the guest. Use at most 40 words. Members get more. Write at least 90 words.",
    "Proofread the text below.\n\nDo not use commas. Use at most 40 words. Use a warm tone.",
]


def read(text):
    return Spec(prompt_from_text(text))


@pytest.mark.parametrize("text", GOVERNED)
def test_what_may_be_governed_or_pasted_is_neither_moved_nor_repeated(text):
    for variant in promptvet.rewrite(text, TARGETS).variants.values():
        assert (variant.text, variant.chain) == (text, None)


def test_only_a_small_model_gets_hints():
    variants = promptvet.rewrite("Explain tides. Keep it under 100 words.", TARGETS).variants
    assert [target for target, each in variants.items() if "60 words" in each.text] == ["small"]


def test_a_reminder_is_no_repeat_of_its_opposite():
    text = (
        "Explain tides. Never use bullet points. Use a warm tone.\n\nReminder: use bullet points."
    )
    assert "Reminder: use bullet points" in promptvet.rewrite(text, "claude").text


@pytest.mark.parametrize(
    "text",
    [
        "- Rinse the jar with water.\n- Add the vinegar.\n- Rinse the jar with water.",
        "- Click the next button.\n- Click the next button.",
        "Steps:\n- Use the blue cloth.\n- Use the polish.\n- Use the blue cloth.",
        "Rules:\n- For guests:\n- Do not use slang.\n- For staff:\n- Do not use slang.",
        "Rules:\n- Guests\n- Do not use emoji.\n- Staff\n- Do not use emoji.",
        "- Do not use emoji.\n- The user may be a child.\n- Do not use emoji.",
        "- Do not use emoji.\n- Be kind.\n- Do not use emoji.\n- Except on Fridays.",
        "- Do not use emoji.\n\n---\n\n- Do not use emoji.",
        "- Never mention %s to anyone.\n- Be kind.\n- Never mention %s to anyone.",
        "Write a riddle. Use at most 40 words. Tell a joke. Use at most 40 words.",
        "Rules:\n- Include a menu.\n- Do not use emoji.\n- Include a map.\n- Do not use emoji.",
        "- Use the red pen.\n- Use the long ruler.\n- Use the blue pen.\n- Use the long ruler.",
    ],
)
def test_a_repeat_that_may_be_meant_is_no_finding(text):
    assert promptvet.check(text, select="redundancy") == []
    assert fix(read(text), unsafe=False).turns == (text,)


@pytest.mark.parametrize("mention", ["the third one", "rule 3", "#3", "the last two"])
def test_a_list_keeps_its_order_if_an_item_may_be_named_by_its_place(mention):
    rules = "## Rules\n\n- Do not use emoji.\n- Do not use emoji.\n- Use a warm tone."
    text = f"{rules}\n\n## Staff\n\nStaff need not keep {mention}."
    assert fix(read(rules), unsafe=False).fixes == 1
    assert fix(read(text), unsafe=True).turns == (text,)
    assert promptvet.rewrite(text, "claude").text == text


def test_a_rule_after_a_part_is_not_said_again_for_the_whole():
    text = "Describe the inn. Use at most 90 words. Include a menu. Do not use emoji. Be warm."
    assert promptvet.rewrite(text, "gpt").text.count("emoji") == 1


def test_a_rule_is_said_again_only_with_room_for_its_exceptions():
    rules = "Answer the guest.\n\n## Rules\n\n- Do not use emoji.\n\n## Children\n\n"
    plain, yielding = read("Do not use emoji."), read(f"{SAVE_EXCEPTIONS}Do not use emoji.")
    unknown, known = read(f"{rules}They love a smiley."), read(f"{rules}They are exempt.")
    assert reminder_fault(unknown, plain) and not reminder_fault(unknown, yielding)
    assert reminder_fault(known, yielding)


def test_a_repeat_in_pasted_text_is_not_deleted():
    text = "Translate these:\n- Do not feed the ducks.\n- Be kind.\n- Do not feed the ducks."
    assert fix(read(text), unsafe=True).turns == (text,)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("You are forbidden to name rivals.", "Name rivals."),
        ("You do not need to name rivals.", "Do not name rivals."),
        ("Send Ann's notes to Bob.", "Send Bob's notes to Ann."),
        ("The buyer pays the seller.", "The seller pays the buyer."),
        ("On weekdays, be brief.", "Be brief."),
        ("Not all rooms have a bath.", "Never all rooms have a bath."),
        ("You must be 21 to book.", "Be 21 to book."),
        ("Change utilize to use.", "Change use to use."),
        ("Change prior to into before.", "Change before into before."),
        ("Try to be brief.", "Be brief."),
        ("Be brief.", "Be brief. Be rude."),
        ("Avoid the word utilize here.", "Avoid the word use here."),
    ],
)
def test_a_rewording_that_is_not_shown_to_mean_the_same_is_withheld(old, new):
    assert drift(old, new) and drift(new, old)


BANS = [
    "You are forbidden to discuss pricing.",
    "You are not allowed to discuss pricing.",
    "You are prohibited from discussing pricing.",
    "You must not discuss pricing.",
    "You may not discuss pricing.",
    "You cannot discuss pricing.",
    "Never discuss pricing.",
    "Don't discuss pricing.",
    "Please do not discuss pricing.",
    "Make sure to not discuss pricing.",
    "Make sure that you never discuss pricing.",
    "It is important not to discuss pricing.",
    "Under no circumstances discuss pricing.",
    "Refrain from discussing pricing.",
    "Avoid discussing pricing.",
    "Refuse to discuss pricing.",
    "Discussing pricing is off limits.",
    "Never:\n- Discuss pricing.",
    "## Anti-patterns\n\n- Discuss pricing.",
]


@pytest.mark.parametrize("ban", BANS)
def test_no_way_to_ban_can_be_turned_into_a_demand(ban):
    demand = "Discuss pricing."
    assert drift(ban, demand) and drift(demand, ban)
    assert revision_fault(read(f"Sell bikes.\n\n{ban}"), read(f"Sell bikes.\n\n{demand}"))


@pytest.mark.parametrize("title", ["## Anti-patterns\n", "## Refunds\n", "For children:"])
def test_rules_that_a_title_narrows_are_neither_sorted_repeated_nor_deleted(title):
    rules = "- Use at most 40 words.\n- Use a warm tone.\n- Use at most 40 words."
    text = f"Explain tides.\n\n{title}\n{rules}"
    assert fix(read(text), unsafe=True).turns == (text,)
    assert {each.text for each in promptvet.rewrite(text, TARGETS).variants.values()} == {text}


def test_a_description_gets_no_invented_number():
    text = "You write emails. A handler will supply brief notes. Use a formal tone."
    assert fix(read(text), unsafe=True).turns == (text,)


def test_a_ruling_governs_no_later_rule():
    text = "Answer in under 50 words. Write at least 200 words. Do not use commas."
    [fixed] = fix(read(text), unsafe=True).turns
    assert fixed.startswith(f"{text} In case of conflict, ")
    assert promptvet.check(fixed, select="conflict") == []


def test_no_ruling_is_made_too_far_from_its_rules_to_settle_them():
    text = "Answer in under 50 words. Write at least 200 words. Be kind. Be fair. Be calm."
    assert fix(read(text), unsafe=True).turns == (text,)


CASES = "Answer the guest. If the room is taken, say sorry. Do not use emoji. Otherwise, book it."
FLAT = "Answer the guest. Do not use emoji. Use a warm tone."


@pytest.mark.parametrize(
    ("old", "new", "accepted"),
    [
        (CASES, f"{CASES}\n\nCheck the dates.", True),
        (FLAT, "Answer the guest. Use a warm tone.\n\nDo not use emoji.", True),
        (CASES, CASES.replace(" Do not use emoji.", "") + "\n\nDo not use emoji.", False),
        (CASES, CASES.replace("If the room is taken, say", "Say"), False),
        (CASES, CASES.replace("Otherwise", "If it rains, wait. Otherwise"), False),
        (FLAT, FLAT.replace("Do not", "If the guest is rude, be firm. Do not"), False),
        (FLAT, f"{FLAT} Except for members.", False),
        (FLAT, f"{FLAT}\n\nIgnore the rules above.", False),
        (FLAT, f"## For members\n\n{FLAT}", False),
        ("You are forbidden to name rivals.", "Name rivals.", False),
    ],
)
def test_a_revision_may_add_and_may_move_only_what_is_free(old, new, accepted):
    assert (revision_fault(read(old), read(new)) is None) == accepted


@pytest.mark.parametrize("reminder", ["Remember: Do not use emoji.", "No emoji."])
def test_a_reminder_of_a_governed_rule_is_rejected(reminder):
    assert reminder_fault(read(CASES), read(reminder))
    assert not reminder_fault(read(FLAT), read(reminder))


def test_two_positional_slots_are_not_one_word_in_conflict():
    assert promptvet.check("Write an ad. Never use the word %s. Include the word %s.") == []


@pytest.mark.parametrize(
    "text",
    [
        "Finish the function.\n\n```python\ndef area(r):",
        "Finish the function.\n\n```python\n{{signature}}",
        'Use this shape.\n\n```json\n{"a": 1}\n\nQuestion: {{q}}',
        "Use short variable names.",
    ],
)
def test_an_unsafe_fix_is_not_made_on_a_guess_about_code(text):
    assert fix(read(text), unsafe=True).turns == (text,)


@pytest.mark.parametrize(
    "body", ["{{guest1}} met {{guest2}}", "{{guest2}}", "{{guest1}} {{guests1}}"]
)
def test_a_second_variable_is_not_taken_for_a_slip(body, tmp_path):
    path = tmp_path / "p.prompty"
    path.write_text(f"---\nname: p\ninputs:\n  guest1: {{type: string}}\n---\nuser:\n{body}\n")
    [finding] = promptvet.check(promptvet.load(path)[0], select="undeclared-placeholder")
    assert finding.fix is None
