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
    r"|i(?: want| need| would like|'d like) you to"
    r"|you (?:must|need to|have to)(?! be\b| have\b)),? )+"
    r"(?P<denial>not (?!only |all |every))?",
    re.IGNORECASE,
)
# A word is swapped only where its place shows that it is used, and not spoken of.
_VERBS = {
    "provide an explanation of": "explain",
    "provide a summary of": "summarize",
    "provide a description of": "describe",
    "make use of": "use",
    "utilize": "use",
    "utilise": "use",
}
_LINKS = {"in the event that": "if", "due to the fact that": "because", "prior to": "before"}
_VERB = re.compile(
    rf"(?P<kept>^(?:(?:if|when) [^,]+, )?(?:do not |always )?)(?P<old>{'|'.join(_VERBS)})"
    r"(?= (?!is\b|means\b|and\b|or\b))",
    re.IGNORECASE,
)
_LINK = re.compile(
    rf"(?<![\w./-])(?:{'|'.join(_LINKS)})(?= (?:the|an?|any|each|your?|it|they|there|\w+ing)\b)",
    re.IGNORECASE,
)
_PURPOSE = re.compile(r"(?:^|(?<=, ))in order (?=to )", re.IGNORECASE)
_BAN = re.compile(r"(?P<kept>^(?:(?:if|when) [^,]+, )?)(?:never|don't) (?!only |mind )", re.I)
# In a sentence about wording, every word may be the one that is meant.
_ABOUT_WORDS = re.compile(r"\b(?:word|phrase|term|say|verbatim|exactly)\b|:", re.IGNORECASE)
_LITERAL = re.compile(r'("[^"]*"|“[^”]*”|`[^`]*`|(?<!\w)\'[^\']*\'(?!\w))')


def gist(sentence: str) -> str:
    """The sentence in a form that is equal for two that are shown to mean the same."""
    text = " ".join(sentence.replace("’", "'").split()).removesuffix(".")
    is_literal = _ABOUT_WORDS.search(text)
    if not is_literal:
        parts = _LITERAL.split(text)
        parts[::2] = (_LINK.sub(lambda m: _LINKS[m[0].lower()], p) for p in parts[::2])
        text = _PURPOSE.sub("", "".join(parts))
    text = _PADDING.sub(lambda m: m["kept"] + "do not " * bool(m["denial"]), text)
    text = _BAN.sub(r"\g<kept>do not ", text)
    if not is_literal:
        text = _VERB.sub(lambda m: m["kept"] + _VERBS[m["old"].lower()], text)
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
