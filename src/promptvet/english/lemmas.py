"""The base forms of words."""

from functools import cache

from promptvet.english.lexicon import table, words

_VERB_LISTS = ("only_verbs", "verbs_or_nouns", "nouns_or_verbs", "adjectives_or_verbs")
_BRITISH_ENDINGS = ("ise", "ises", "ised", "ising", "yse", "yses", "ysed", "ysing")
_SIBILANT_PLURALS = ("sses", "xes", "ches", "shes", "zzes")


@cache
def known_verbs() -> frozenset[str]:
    return frozenset({"be", "have", "do"}).union(*map(words, _VERB_LISTS))


def american(word: str) -> str:
    if word.endswith(_BRITISH_ENDINGS) and word != "analyses":
        at = word.rindex("s", 0, -1)
        if verb_base(respelt := f"{word[:at]}z{word[at + 1 :]}"):
            return respelt
    return table("spellings").get(word, word)


def verb_base(word: str) -> str:
    """The known verb that this word is a form of, or nothing."""
    verbs = known_verbs()
    if word in verbs:
        return word
    if word.endswith(("ies", "ied")):
        guesses: tuple[str, ...] = (f"{word[:-3]}y", word[:-1])
    elif word.endswith("s"):
        guesses = (word[:-1], word.removesuffix("es"))
    elif word.endswith(("ed", "ing")):
        stem = word[:-2] if word.endswith("ed") else word[:-3]
        guesses = (f"{stem}e", stem, stem[:-1] if stem[-1:] == stem[-2:-1] else "")
    else:
        guesses = ()
    return table("irregular").get(word) or next(filter(verbs.__contains__, guesses), "")


def singular(noun: str) -> str:
    if irregular := table("irregular_plurals").get(noun):
        return irregular
    if len(noun) < 3 or noun[-1] != "s" or noun.endswith(("ss", "us", "sis")):
        return noun
    if noun in words("plain_nouns"):
        return noun
    if noun.endswith("ies") and len(noun) > 4:
        return f"{noun[:-3]}y"
    return noun[:-2] if noun.endswith(_SIBILANT_PLURALS) else noun[:-1]
