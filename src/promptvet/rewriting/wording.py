"""Small repairs that let a sentence stand in a new place."""

import re

from promptvet.document.parts import Sentence
from promptvet.english import Phrase

REMINDER = re.compile(r"\W*(?:reminder|remember|again)\b[:,*\s]*", re.IGNORECASE)
RULING = "In case of conflict, "
# It lets a rule be said again in a prompt that may hold an exception to it.
SAVE_EXCEPTIONS = "Remember, unless another instruction makes an exception: "

# A line of source code that was pasted in without a fence.
CODE_LINE = re.compile(
    r"^[ \t]*(?:(?:import|package|using) [\w.*]+(?: as \w+)?;?|from [\w.]+ import .*"
    r"|(?:def|class|fun|func|fn|function) \w+ ?[(:{].*|[\w.\[\]]+ [+:]?= .*|[\w.]+\(.*\);?"
    r"|.*(?:\);|[ )]\{)|\}[);,]*)[ \t]*$",
    re.MULTILINE,
)

_CONNECTIVE = (
    r"(?:also|additionally|furthermore|moreover|finally|lastly|and"
    r"|(?:in addition|besides)(?=,))"
)
_COURTESY = (
    r"(?:please|kindly|i (?:want|need|would like) you to|i'd like you to|(?:make|be) sure to"
    r"|remember to|it(?: i|')s (?:also )?(?:important|essential|crucial) to(?! note))"
)
_PREAMBLE = re.compile(rf"(?:(?:{_CONNECTIVE}|{_COURTESY}),?\s+)+(?=\w)", re.IGNORECASE)
_SPLIT_NOT = re.compile(r"(?:not|to not)\s+(?!only\b)", re.IGNORECASE)
_LINE_BREAK = re.compile(r"[ \t]*\n[ \t]*")
_CLOSERS = "\"'”’)*_`"


def direct(text: str) -> str:
    """The order itself: "Also, please make sure to not swear" gives "do not swear"."""
    preamble = _PREAMBLE.match(text)
    if not preamble:
        return text
    rest = text[preamble.end() :]
    negative = _SPLIT_NOT.match(rest)
    return f"do not {rest[negative.end() :]}" if negative else rest


def capitalised(text: str) -> str:
    """A first word such as "iOS" or "snake_case" keeps its spelling."""
    first = text.split(maxsplit=1)[0].rstrip(",").replace("'", "")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text


def on_one_line(sentence: Sentence) -> str:
    """The sentence without the breaks of a wrapped line, but with those inside a quotation."""
    return _LINE_BREAK.sub(
        lambda space: space[0] if sentence.masked[space.start()] != " " else " ", sentence.text
    )


def topic_words(phrase: Phrase) -> set[str]:
    tags = ("NOUN", "NAME", "ADJ", "GERUND", "PARTICIPLE", "QUOTE", "CODE", "SLOT")
    return {t.lemma for t in phrase if t.tag in tags} - {"response", "answer", "reply"}


def is_finished(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith((".", "!", "?"))


def stop_for(sentence: Sentence) -> str:
    return "" if is_finished(sentence.text) else "."


def can_be_followed(sentence: Sentence) -> bool:
    """Whether a sentence put after it would be read as a new instruction."""
    text = sentence.text.rstrip(_CLOSERS)
    return sentence.block.kind != "heading" and (is_finished(text) or text[-1:] not in ":,;")
