"""Whether a reworded sentence is shown to say the same.

Two sentences agree only if they have the same words in the same order, once a short list of padding
and of exact equivalents is set aside. Nothing here needs to understand either of them.
"""

import re
from difflib import SequenceMatcher

from promptvet.metrics.quoting import quoted

# It can go only from the front of an order: "you do not need to" is no padding.
_PADDING = re.compile(
    r"(?P<kept>^(?:(?:if|when) [^,]+, )?)"
    r"(?:(?:please|kindly|(?:make|be) sure (?:to|(?:that )?you)|ensure that you|remember to"
    r"|it(?: is|'s) (?:very |really )?(?:important|essential|crucial) (?:to|that you)"
    r"|i(?: want| need| would like|'d like) you to|you (?:must|need to|have to)),? )+",
    re.IGNORECASE,
)
_EQUIVALENTS = {
    "in the event that": "if",
    "due to the fact that": "because",
    "prior to": "before",
    "provide an explanation of": "explain",
    "provide a summary of": "summarize",
    "provide a description of": "describe",
    "make use of": "use",
    "utilize": "use",
    "utilise": "use",
    "summarise": "summarize",
    "don't": "do not",
}
_EQUIVALENT = re.compile(rf"(?<![\w./-])(?:{'|'.join(_EQUIVALENTS)})(?= )", re.IGNORECASE)
_PURPOSE = re.compile(r"(?:^|(?<=, ))in order (?=to )", re.IGNORECASE)
_BAN = re.compile(r"(?P<kept>^(?:(?:if|when) [^,]+, )?)(?:never|not) (?!only )", re.IGNORECASE)
# In a sentence about wording, every word may be the one that is meant.
_ABOUT_WORDS = re.compile(r"\b(?:word|phrase|term|say|verbatim|exactly)\b|:", re.IGNORECASE)
_LITERAL = re.compile(r'("[^"]*"|“[^”]*”|`[^`]*`|(?<!\w)\'[^\']*\'(?!\w))')


def gist(sentence: str) -> str:
    """The sentence in a form that is equal for two that are shown to mean the same."""
    text = " ".join(sentence.replace("’", "'").split()).removesuffix(".")
    if not _ABOUT_WORDS.search(text):
        parts = _LITERAL.split(text)
        parts[::2] = (_EQUIVALENT.sub(lambda m: _EQUIVALENTS[m[0].lower()], p) for p in parts[::2])
        text = _PURPOSE.sub("", "".join(parts))
    text = _BAN.sub(r"\g<kept>do not ", _PADDING.sub(r"\g<kept>", text))
    return text[:1].lower() + text[1:]


def drift(old: str, new: str) -> str | None:
    """What putting the sentence `new` for `old` might do, in words that follow "it would"."""
    was, now = gist(old).split(), gist(new).split()
    for kind, a, b, c, d in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        lost, added = quoted(" ".join(was[a:b])), quoted(" ".join(now[c:d]))
        if kind == "delete":
            return f"lose {lost}"
        if kind == "insert":
            return f"add {added}"
        if kind == "replace":
            return f"put {added} for {lost}"
    return None
