import pytest

from promptvet.constraints import Spec
from promptvet.document.prompt import Message, Prompt
from promptvet.errors import SettingsError
from promptvet.readers import prompt_from_text
from promptvet.rewriting import rewrite
from promptvet.rewriting.model import TARGETS

BLOG = (
    "Write a 200-word blog post about AI trends in formal tone. "
    'Include the word "innovation" at least twice. Do not use the word "revolution". '
    "Format as 3 paragraphs."
)
TIDES = "Explain how tides work."


def rewritten(text, target="any"):
    return rewrite(Spec(prompt_from_text(text)), target)


def kinds(result):
    return {change.kind for change in result.changes}


def test_the_task_comes_first_then_meaning_then_form():
    result = rewritten(f"Use at most 200 words. {TIDES} Do not use commas. Use a friendly tone.")
    assert result.text == (
        f"{TIDES}\n\nRequirements:\n"
        "- Use a friendly tone.\n- Use at most 200 words.\n- Do not use commas."
    )
    assert result.assumptions == ()


def test_claude_gets_tags_and_no_repeat():
    text = rewritten(BLOG, "claude").text
    assert "\n\n<constraints>\n- " in text and text.endswith("\n</constraints>")
    assert text.count("revolution") == 1


@pytest.mark.parametrize(
    "rule", ["Use a table.", 'End with "Fair winds".', "Include a level 2 heading."]
)
def test_no_tags_where_a_reply_in_tags_would_break_a_rule(rule):
    result = rewritten(f"{TIDES} Use a warm tone. Do not use commas. {rule}", "claude")
    assert "list" in kinds(result) and "<constraints>" not in result.text


def test_gpt_gets_numbers_bold_and_one_reminder_without_shouting():
    text = rewritten(BLOG, "gpt").text
    assert '\n3. **Do not use the word "revolution"**.' in text
    reminder = text.splitlines()[-1]
    assert text.count("Reminder:") == 1 and "200 words" in reminder and "revolution" in reminder
    assert "NEVER" not in text


def test_a_reminder_can_follow_a_ban_in_bold():
    rules = "Use a warm tone. Use at most 200 words. Use bullet points. Do not use emoji."
    text = rewritten(f"{TIDES} {rules}", "gpt").text
    assert text.endswith("**.\n\nReminder: use at most 200 words; do not use emoji.")


def test_a_reminder_names_a_shared_subject_once_and_claude_drops_it():
    listed = (
        f"{TIDES}\nFollow these rules:\n1. The answer must contain at most 200 words.\n"
        "2. The answer must contain at least 2 sentences.\n3. The answer must end with a period."
    )
    text = rewritten(listed, "gpt").text
    assert text.endswith("at most 200 words and must contain at least 2 sentences.")
    assert "Reminder" not in rewritten(text, "claude").text


def test_a_reminder_that_says_something_new_stays():
    text = f"{TIDES} Use at most 80 words. Use a friendly tone.\n\nReminder: do not use commas."
    assert "do not use commas" in rewritten(text, "claude").text.lower()


def test_no_bold_where_the_reply_must_have_none():
    assert "**" not in rewritten(f"{TIDES} Do not use commas. Do not use Markdown.", "gpt").text


def test_invented_values_and_expectations_are_listed_as_assumptions():
    result = rewritten("Write a short summary of the meeting. Give a few examples.")
    assert "under 100 words" in result.text and "3-5 examples" in result.text
    assert len(result.assumptions) == 2
    assert result.quality.after > result.quality.before
    email = rewritten("Write an email to my landlord about the heating. Use at most 90 words.")
    assert email.text.index("subject line") < email.text.index("90 words")
    assert "subject line" in email.assumptions[0]


def test_nothing_is_offered_after_a_closing_slot():
    assert rewritten("Write a tweet about {{topic}}").status == "unchanged"


def test_claude_alone_gets_a_length_limit():
    text = "Write an email to my landlord about the heating. Use a polite tone."
    assert "length_limit" in kinds(rewritten(text, "claude"))
    assert "length_limit" not in kinds(rewritten(text, "gpt"))


@pytest.mark.parametrize(
    "text",
    [
        "Answer this question as concisely as possible: {{question}}",
        "Translate the user's text into French. Be concise. Use a formal tone.",
        "Write a short story about a lighthouse. Use a gloomy tone.",
        "You are a clerk who can provide concise recaps. Use a formal tone. Do not use commas.",
    ],
)
def test_no_number_is_invented_where_it_would_mislead(text):
    assert "concrete_value" not in kinds(rewritten(text))


def test_a_conflict_gets_a_priority_that_stays_with_its_rule():
    result = rewritten(
        f"{TIDES} Answer in under 50 words. Write at least 200 words. Use a friendly tone."
    )
    ruling = '"Answer in under 50 words" takes priority over "Write at least 200 words"'
    assert f"- Write at least 200 words. In case of conflict, {ruling}." in result.text
    assert result.assumptions == (ruling,)


def test_a_conflict_of_conduct_is_left_to_the_author():
    variant = rewritten("Always run the tests. Never run the tests.").variant
    assert variant.status == "unchanged" and variant.notes[0].startswith("Left for you")


def test_what_a_character_does_gets_no_priority():
    text = "Write about a man who tries to avoid the letter t. Use the letter t at least 30 times."
    assert "priority" not in kinds(rewritten(text))


def test_a_rule_that_names_a_tag_joins_the_list():
    rule = "Use <li> in lists."
    text = rewritten(f"{TIDES} Use a warm tone. Use at most 80 words. {rule}").text
    assert f"- {rule}" in text


def test_rules_against_numbered_lists_are_not_numbered():
    rules = "Use a warm tone. Use at most 80 words. Do not output numbered lists."
    assert kinds(rewritten(f"{TIDES} {rules}", "gpt")) & {"list", "numbering"} == {"list"}


def test_an_overloaded_request_is_also_given_as_two_prompts():
    result = rewritten(
        "Explain how vaccines work for beginners. Use a friendly tone. Focus on safety. "
        'Use at most 300 words. Use exactly 3 paragraphs. Do not use the word "shot". '
        'Include the word "immune" twice. Do not use commas. End with "Stay well."'
    )
    first, second = result.chain
    assert "friendly" in first and "300 words" not in first
    assert "300 words" in second and "friendly" not in second
    assert "friendly" in result.text and "300 words" in result.text
    assert rewritten(BLOG).chain is None


def test_style_moves_to_the_system_turn_for_claude():
    system = Message("You answer questions about the sea.", "system")
    user = Message(f"{TIDES} Use a formal tone. Use at most 80 words.", "user")
    variant = rewrite(Spec(Prompt((system, user))), "claude").variant
    assert variant.turns == (
        "You answer questions about the sea.\n\nUse a formal tone.",
        f"{TIDES} Use at most 80 words.",
    )


def test_the_optimiser_marks_what_only_the_author_knows():
    result = rewritten("Fix this code somehow so it works with something")
    assert result.text == "Fix this code [specify how] so it works with [specify what]"
    assert all("fill in" in assumption for assumption in result.assumptions)


def test_the_optimiser_breaks_a_long_line_but_never_at_and():
    first = "I need a function that parses dates from our log files and handles time zones."
    second = (
        "Also, please add unit tests and make sure that the code runs on Python 3.9 and on 3.12."
    )
    assert rewritten(f"{first} {second}").text == f"{first}\n\n{second}"


def test_a_rule_about_the_result_opens_the_list():
    text = f"{TIDES} It should have at most 80 words. Use a friendly tone. Do not use commas."
    assert "Requirements:\n- It should have at most 80 words.\n" in rewritten(text).text


def test_a_sentence_stays_with_the_one_it_depends_on():
    pair = "Use exactly 3 bullet points. They should be funny."
    assert f"- {pair}" in rewritten(f"{TIDES} {pair} Use a warm tone. Do not use commas.").text


@pytest.mark.parametrize(
    "text",
    [
        "Write a poem about a cat. Use no commas. Remember to add other marks.",
        "Is the plan wise? Quote a study in under 60 words. Give the date of the cited source.",
        "Draw a desk. The mood is calm. The style is formal. The atmosphere is serious.",
    ],
)
def test_what_reads_in_one_order_only_or_merely_describes_stays_in_place(text):
    assert rewritten(text).text == text


def test_orders_that_may_each_be_a_task_stay_in_place():
    features = ["Add a search box.", "Create a toolbar.", "Support tags.", "Add autosave."]
    text = " ".join(["Build a notes app in JavaScript.", *features])
    assert rewritten(text).text == text


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "material",
    [
        "import app.forms.*\nimport app.client.*\nimport app.http.*\n\nfun main() {\n  start()\n}",
        "Stir the sauce. Add a few olives. Use a wide pan. Keep the heat low.",
    ],
)
def test_pasted_material_is_left_alone(material, target):
    text = f"Review the text below. Use at most 80 words. Use a kind tone.\n\n{material}"
    assert material in rewritten(text, target).text


@pytest.mark.parametrize(
    "text",
    [
        "My boss sent me this: Finish today. Do not use charts. Keep it short. What does she mean?",
        "Rewrite this sentence. Use at most 12 words. Do not use commas. Get me the files now.",
    ],
)
def test_material_on_the_same_line_is_not_taken_for_a_rule(text):
    assert rewritten(text).text == text


def test_code_before_the_request_is_left_alone():
    code = "import forms.*\nimport e2e.*\nimport io.http.*\n\nfun main() {\n    run()\n}"
    assert rewritten(f"{code}\n\nhow can i build the parameters").text.startswith(code)


def test_a_long_guide_is_edited_in_place():
    guide = (
        "# Reviewer\n\nYou review pull requests.\n\n## Rules\n\n"
        "- Quote the line.\n- Explain the risk.\n- Suggest a change.\n\n## Tools\n\nUse `git`.\n"
    )
    numbered = guide.replace("- Q", "1. Q").replace("- E", "2. E").replace("- S", "3. S")
    assert rewritten(guide, "gpt").text == numbered
    assert rewritten(guide, "claude").status == "unchanged"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "No instructions in English"),
        ("Écris un poème sur la mer. N'utilise pas de virgules et reste très bref.", "English"),
        ("Write a short poem.", "at most one constraint"),
        (f"{TIDES} Use no commas. First repeat the request word for word.", "exact words"),
    ],
)
def test_a_prompt_that_is_left_alone_says_why(text, reason):
    variant = rewritten(text, "claude").variant
    assert (variant.status, variant.text) == ("unchanged", text)
    assert reason in variant.notes[0]


def test_a_rewrite_that_would_lose_something_is_refused(monkeypatch):
    monkeypatch.setattr("promptvet.rewriting.units.direct", lambda text: text.replace("80", "90"))
    text = f"{TIDES} Use at most 800 words. Do not use commas. Use a friendly tone."
    variant = rewritten(text).variant
    assert (variant.status, variant.text) == ("refused", text)
    assert "at most 800 words" in variant.notes[0]


def test_an_unknown_target_is_an_error():
    with pytest.raises(SettingsError, match="claude, gpt, any"):
        rewritten(BLOG, "llama")
