"""Many ways to say one thing, for every part of the product that reads a prompt."""

from typing import NamedTuple


class Meaning(NamedTuple):
    # What `Constraint.describe` gives for each phrasing.
    said: str
    # A reply that keeps the rule and one that breaks it, and a rule that contradicts it.
    kept: str
    broken: str
    opposite: str
    phrasings: tuple[str, ...]


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.strip().splitlines())


MEANINGS = (
    Meaning(
        "never emoji",
        "Have a good day.",
        "Have a good day 🌞",
        "Always use emoji.",
        _lines("""
        Never use emoji.
        Do not use emojis.
        Don't include any emoji in your replies.
        Avoid emoji.
        Avoid using emojis.
        Refrain from using emoji.
        Steer clear of emoji.
        No emoji.
        No emojis, please.
        Emoji are not allowed.
        Emojis are forbidden.
        You are not allowed to use emoji.
        You must not use emoji.
        Under no circumstances should you use emoji.
        Leave out emoji.
        Keep emoji out of your replies.
        Reply without emoji.
        Your replies must not contain emoji.
        Keep your answers emoji-free.
        Emoji: none
        Zero emojis, ever.
        Do not use slang, jargon or emoji.
        """),
    ),
    Meaning(
        "at most 5 words",
        "It will rain today.",
        "It is going to rain all day long today.",
        "Write at least 40 words.",
        _lines("""
        Use at most 5 words.
        Answer in no more than five words.
        Keep your reply under 6 words.
        Keep it to 5 words or fewer.
        Limit your response to 5 words.
        Do not exceed 5 words.
        Never go over five words.
        Replies must not be longer than 5 words.
        Your answer has to fit in 5 words.
        5 words max.
        Maximum 5 words.
        Word limit: 5
        Length: up to 5 words
        Cap every reply at 5 words.
        Stay within 5 words.
        In five words or less, answer the question.
        Be friendly, and use fewer than 6 words.
        Respond concisely (max 5 words).
        Keep responses short: 5 words at most.
        There is a hard limit of 5 words per reply.
        Output length must be <= 5 words.
        """),
    ),
    Meaning(
        "at least 3 sentences",
        "The rain fell all night. The river rose above its banks. The town stayed dry.",
        "The rain fell all night.",
        "Use at most 1 sentence.",
        _lines("""
        Write at least 3 sentences.
        Use three or more sentences.
        Your answer must have a minimum of 3 sentences.
        Never write fewer than three sentences.
        Reply with more than 2 sentences.
        3 sentences minimum.
        Each response should be no shorter than 3 sentences.
        Give 3+ sentences.
        """),
    ),
    Meaning(
        "exactly 2 bullets",
        "- Tea\n- Cake",
        "- Tea\n- Cake\n- Jam",
        "Use at least 6 bullets.",
        _lines("""
        Use exactly 2 bullet points.
        Answer in two bullets.
        Your reply must contain exactly two bullet points.
        Give 2 short bullets.
        Format the response as 2 bullet points.
        Summarize the meeting in two bullet points.
        """),
    ),
    Meaning(
        "each bullet: at most 3 words",
        "- Hot tea\n- Lemon cake",
        "- Hot tea\n- A very large slice of lemon cake",
        "Each bullet must have at least 12 words.",
        _lines("""
        Keep each bullet to 3 words or fewer.
        Each bullet point must be under 4 words.
        No bullet may exceed three words.
        Use at most 3 words per bullet.
        Limit every bullet to 3 words.
        Bullets should have 3 words at most.
        """),
    ),
    Meaning(
        "format: JSON",
        '{"rain": true}',
        "It will rain.",
        "Respond only in YAML.",
        _lines("""
        Respond in JSON.
        Reply only with valid JSON.
        Return nothing but JSON.
        Output a JSON object.
        Your response must be valid JSON.
        Format your answer as JSON.
        Always answer in JSON format.
        JSON only.
        Output format: JSON
        Wrap the entire output in JSON.
        Return a single JSON object and nothing else.
        """),
    ),
    Meaning(
        "no Markdown",
        "Open Settings.",
        "Open **Settings**.",
        "Always include a table.",
        _lines("""
        Do not use Markdown.
        No markdown formatting.
        Markdown is not permitted.
        Never format your replies with Markdown.
        Answer without any Markdown.
        Avoid the use of Markdown.
        """),
    ),
    Meaning(
        'never "delve"',
        "Let us look into it.",
        "Let us delve into it.",
        'Include the word "delve".',
        _lines("""
        Never say "delve".
        Do not use the word "delve".
        Don't use the word delve in your response.
        Avoid words like "delve".
        The word "delve" is banned.
        The word "delve" must not appear anywhere.
        Banned words: delve
        Refrain from writing "delve".
        Answer without using the word "delve".
        """),
    ),
    Meaning(
        'ends with "Take care."',
        "It will rain. Take care.",
        "Take care. It will rain.",
        'End every reply with "Goodbye".',
        _lines("""
        End with "Take care."
        Always finish your reply with "Take care."
        Every message must end with "Take care."
        Sign off with "Take care."
        Close each response with the phrase "Take care."
        The last sentence of your answer should be "Take care."
        Put "Take care." at the end of every reply.
        End your response with this exact phrase: Take care.
        """),
    ),
    Meaning(
        "lower case",
        "it will rain.",
        "It will rain.",
        "Write everything in uppercase.",
        _lines("""
        Write in lowercase.
        Use only lowercase letters.
        No capital letters.
        Your entire response must be in lower case.
        Keep everything lowercase.
        All lowercase, always.
        Never capitalize anything.
        """),
    ),
    Meaning(
        "in French",
        "Il va pleuvoir toute la journée, et le soleil ne sera pas là avant la fin du mois.",
        "It is going to rain all day, and the sun will not be back before the end of the week.",
        "Always respond in German.",
        _lines("""
        Respond in French.
        Always answer in French, even if the user writes in English.
        Speak only French.
        Your replies must be written in French.
        Use French for all responses.
        Language: French
        Do not use any language other than French.
        """),
    ),
    Meaning(
        "each turn: at most 1 question",
        "Thanks. Where does it hurt?",
        "Where does it hurt? For how long?",
        "Ask at least 3 questions per reply.",
        _lines("""
        Ask one question at a time.
        Ask only one question per turn.
        Never ask more than one question in a reply.
        Ask at most one question per message.
        """),
    ),
)
