"""Each phrasing of a meaning is read alike, and only what is shown to bind the reply is certain."""

import pytest
from phrasings import MEANINGS

from promptvet.constraints import Spec
from promptvet.constraints.checking import check_reply
from promptvet.readers import prompt_from_text

PHRASINGS = [(text, meaning) for meaning in MEANINGS for text in meaning.phrasings]


def typed(text, **options):
    read = Spec(prompt_from_text(text, **options)).typed
    return [each for each in read if each.family != "stylistic"]


def certain(text, **options):
    return [
        each.describe() for each in typed(text, **options) if each.certain and not each.condition
    ]


def fails(prompt, reply):
    judgements = check_reply(Spec(prompt_from_text(prompt)), reply)
    return any(each.outcome == "fail" for each in judgements)


@pytest.mark.parametrize(("text", "meaning"), PHRASINGS, ids=[text for text, _ in PHRASINGS])
def test_a_phrasing_is_read_and_checked(text, meaning):
    assert certain(text) == [meaning.said]
    assert certain(f"You are a guide to Lisbon.\n\n## Rules\n\n- {text}") == [meaning.said]
    assert not fails(text, meaning.kept)
    assert fails(text, meaning.broken)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Write a 200-word post about tides.", ["about 200 words"]),
        ("Write a post about tides. The post must be under 90 words.", ["at most 89 words"]),
        ("Explain what JSON is in two sentences.", ["exactly 2 sentences"]),
        (
            "List 3 tips. Each should have 2 sentences.",
            ["exactly 3 tips", "each tip: exactly 2 sentences"],
        ),
        (
            'Return JSON with the keys "gist" and "mood". Keep gist under 9 words.',
            ["format: JSON with the keys gist, mood", "field gist: at most 8 words"],
        ),
        (
            'Return JSON: {"gist": "...", "tags": {"a": 1}}',
            ["format: JSON with the keys gist, tags"],
        ),
        ("Keep the Risks section under 50 words.", ["section Risks: at most 49 words"]),
        ("Think step by step. Then give your answer in JSON.", ["answer: format: JSON"]),
        ("Include at least 3 hashtags.", ["at least 3 hashtags"]),
        ("Use at most 5\nwords.", ["at most 5 words"]),
        ("Neutral tone, past tense, at most 60 words.", ["at most 60 words"]),
        ("Return only the query, with no remarks and no markdown.", ["no Markdown"]),
        ("One paragraph, usually 3 sentences.", ["exactly 1 paragraph"]),
        ("Never exceed 280 characters including hashtags.", ["at most 280 characters"]),
        ("Respond with one of: red, blue. Output only the label.", ['only one of "red", "blue"']),
        (
            "Return JSON with these fields:\n- name: who\n- age: in years",
            ["format: JSON with the keys name, age"],
        ),
        (
            "In a section called GIST, give a 25-word summary.",
            ["a section called GIST", "section GIST: about 25 words"],
        ),
        ("Help me write a toast. The toast must be under 9 words.", ["at most 8 words"]),
        ("Put *** between the paragraphs.", ["parts separated by ***"]),
        ("Title: at most 6 words", ["title: at most 6 words"]),
        ("Never use semicolons. Only lawyers write with semicolons.", ['never ";"']),
        ("The page is given to you as XML. Reply in JSON.", ["format: JSON"]),
        ("You must refuse to:\n- Use emojis", ["never emoji"]),
    ],
)
def test_what_is_certain(text, expected):
    assert certain(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        # It is about something else than the reply.
        "Keep functions under 50 lines.",
        "Commit messages must be in English.",
        "Pass the query argument in lowercase.",
        "Write a Python function in under 10 lines.",
        "Never use emoji in code comments.",
        "No emoji, slang or jargon in commit messages.",
        "No bold, only for warnings.",
        'Always write "email" without a hyphen.',
        "- A 20-word headline\n- A 40-word teaser",
        "Write a description of at most 50 words and a tagline of at most 5 words.",
        "Explain the fault. Then add two sentences of advice.",
        "Use headings for replies over 300 words.",
        "Format answers over 100 words as bullets.",
        "Replies longer than 200 words need a summary.",
        "You are a coding assistant. Keep lines under 80 characters.",
        "You are an agent. Call search with a short query. Use at most 5 words.",
        "Tell the user to keep their message under 50 words.",
        "Users may not use emoji.",
        "Answer in 1-2 sentences, then offer to say more.",
        "You are a bot.\n\n## Steps\n\n- Sum it up in 25 words.",
        "Start with the exact command.",
        "Do not use the same word twice.",
        # It bans less than it seems to.
        "Avoid long paragraphs.",
        "No long lists.",
        'Write a poem that does not rhyme and ends with the phrase "the end".',
        "Avoid lists with more than 5 items.",
        "Never reply with only one word.",
        "Don't always end with a question.",
        # It is no order.
        "Reviews are usually 1-3 sentences long.",
        "## Anti-patterns\n\n- Use emojis",
        "Small: under 500 rows\n\nLarge: over 50,000 rows",
        "Summarize this email.\n\nHi team, use bullet points. Thanks, Jo",
        # It holds on some occasion only.
        'If the customer mentions a lawyer, do not argue. Include the word "ESCALATE".',
        "You are a support bot.\n\n## Technical questions\n\nUse a numbered list.",
        'You are a support bot. End the conversation with "Goodbye".',
        "To use a tool, respond with exactly three lines.",
        "Use tables for comparisons.",
        "Use bullet points for steps.",
        "Your first reply should be one sentence.",
        "Reply in Thai to guests from Bangkok.",
        "Avoid unnecessary emoji.",
        "Avoid too many headings.",
        # It has an exception.
        "Default to English.",
        "Try to stay under 50 words.",
        "Answer in JSON or YAML.",
        "Reply in English and French.",
        "Use at most 50 words unless asked for more.",
        "Keep replies under 30 words. For troubleshooting you may use 100 words.",
        "Keep replies under 30 words. If asked, explain in detail.",
        "No emoji. You may use emoji if the user does.",
        "Reply in English. If the user writes in Spanish, reply in Spanish.",
        'End with "Bye". If there is a delay, add a note at the end.',
        "Show your reasoning. Output JSON.",
    ],
)
def test_what_is_not_certain(text):
    assert [said for said in certain(text) if "title" not in said] == []


def test_among_rules_for_code_only_a_rule_that_names_the_reply_is_certain():
    text = "Never use emoji.\n\nKeep replies under 50 words."
    assert certain(text, format="rules") == ["at most 49 words"]


def test_an_uncertain_rule_keeps_its_part_and_the_words_left_over():
    [part] = typed("Keep product descriptions under 50 words.")
    assert (str(part.scope), part.checkable) == ("each product description", False)
    [narrowed] = typed("Avoid excessive bold.")
    assert narrowed.leftover == {"excessive"}


@pytest.mark.parametrize(
    ("prompt", "excused", "broken"),
    [
        ('Answer in at least 9 words. If unsure, say "I do not know".', "I do not know.", "Paris."),
        ("Reply in JSON. If there are no names write NO NAMES.", "NO NAMES", "Ann and Bo"),
        (
            "Use exactly 2 bullets. If it is off topic, politely decline.",
            "Sorry, I cannot help with that.",
            "- Tea\n- Cake\n- Jam",
        ),
    ],
)
def test_a_fallback_is_excused_and_other_replies_are_still_checked(prompt, excused, broken):
    assert not fails(prompt, excused)
    assert fails(prompt, broken)


def test_in_a_long_prompt_only_a_conflict_of_certain_rules_fails_a_build():
    filler = "\n\n".join(f"Stall {number} sells fruit." for number in range(40))

    def severities(rules):
        return [each.clash.severity for each in Spec(prompt_from_text(rules)).conflicts]

    quiz = "The quiz must have 10 questions. Cap the quiz at 7 questions."
    reply = "Keep every reply under 10 words. Every reply must have at least 50 words."
    assert severities(quiz) == severities(f"{reply}\n\n{filler}") == ["critical"]
    assert severities(f"{quiz}\n\n{filler}") == ["medium"]
