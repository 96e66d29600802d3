"""Reading the clause around a mention: its verb, its noun, and whether it is asked for."""

from collections.abc import Sequence
from itertools import takewhile

from promptvet.constraints.vocabulary import words
from promptvet.english.masking import SLOT
from promptvet.rules.ambiguity._mentions import Mention, any_of

# Word lists that are used together.
MAKERS = ("producers", "includers", "speakers", "request_produce")
VERBS = (*MAKERS, "verbs", "request_act")
NEGATORS = ("negators", "request_negators")
LINKS = ("prepositions", "conjunctions", "request_links")

_STOPS = frozenset(".;:!?—–-(")


def governor(mention: Mention) -> Mention | None:
    """The verb that asks for the mention. None in a description, a condition or a prohibition."""
    tokens, same_clause = mention.tokens, True
    for at in reversed(range(mention.first)):
        token = tokens[at]
        if token in _STOPS and token != "(":
            return None
        if token == ",":
            same_clause = False
        elif same_clause and token in any_of("request_subordinators", *NEGATORS):
            return None
        elif is_command(tokens, at):
            verb = mention.widen(mention.first - at, at + 1 - mention.last)
            return None if is_withheld(verb) else verb
    return None


def is_command(tokens: Sequence[str], at: int) -> bool:
    """Whether the token is a verb that asks for something: "list", "I need", "what are"."""
    token = tokens[at]
    previous = tokens[at - 1] if at else ""
    if token in ("need", "needs") and tokens[0] in ("each", "every", "the"):
        return True
    if token in words("request_wishes"):
        return previous in words("request_wishers") or (
            not previous and token in ("need", "want", "looking")
        )
    if (previous, token) in (("what", "are"), ("could", "use")):
        return True
    if token not in any_of(*VERBS):
        return _is_unlisted_verb(tokens, at)
    if previous in ("will", "shall", "should", "must") and tokens[at - 2] == "i":
        return False
    if previous == "to":
        return at > 1 and tokens[at - 2] in words("request_intents")
    adverb = previous.endswith("ly")
    return adverb or not previous[:1].isalpha() or previous in any_of("openers", "request_openers")


def _is_unlisted_verb(tokens: Sequence[str], at: int) -> bool:
    """Whether the word opens the sentence and takes an object, as in "seed the table"."""
    token = tokens[at]
    if not token.isalpha() or at + 1 == len(tokens):
        return False
    if at and (at > 2 or tokens[at - 1] not in ("please", "you", "u")):
        return at > 1 and tokens[at - 1] in ("should", "must")
    if at == 2 and tokens[0] not in ("can", "could", "would", "will"):
        return False
    other = any_of(*LINKS, *NEGATORS, "determiners", "request_subordinators", "request_non_verbs")
    inflected = is_past(token) or token.endswith(("ing", "ly")) or is_plural(token)
    return tokens[at + 1] in words("request_objects") and token not in other and not inflected


def is_withheld(mention: Mention) -> bool:
    """Whether the mention is in a condition or a prohibition, or under a negative lead-in."""
    clause = set(takewhile(lambda it: it != "," and it not in _STOPS, reversed(mention.before)))
    lead_in = mention.sentence.lead_in
    return not clause.isdisjoint(any_of("request_subordinators", *NEGATORS)) or (
        lead_in is not None and not lead_in.words.isdisjoint(any_of(*NEGATORS))
    )


def noun_phrase(mention: Mention) -> list[str]:
    """The adjectives and nouns that follow the mention, with any comma or "and" between them."""
    phrase: list[str] = []
    for at, token in enumerate(mention.after[:6]):
        joins = token in (",", "and", "but", "yet") and at < 2 and not _is_plural(phrase)
        if not joins and (not token[0].isalpha() or token in _function_words()):
            break
        phrase.append(token)
    return phrase


def _is_plural(phrase: list[str]) -> bool:
    return bool(phrase) and is_plural(phrase[-1])


def is_past(word: str) -> bool:
    return word in words("request_pasts") or (word.endswith("ed") and not word.endswith("eed"))


def is_plural(word: str) -> bool:
    regular = word.endswith("s") and not word.endswith(("ss", "ous", "'s"))
    return (regular and word not in words("count_singulars")) or word in words("count_plurals")


def _function_words() -> frozenset[str]:
    return any_of(*LINKS, "determiners")


def ends_phrase(token: str) -> bool:
    """Whether a noun phrase is over when this token comes."""
    return not token[:1].isalpha() or token in _function_words() or token.endswith("ing")


def ends_clause(token: str) -> bool:
    return token in ("", ".", ",", ";", "!", "?", ")", "and", "but", "so", "then", "please")


def is_number(token: str) -> bool:
    """Whether the token is or opens with a number, or is a placeholder that may hold one."""
    return (
        token[:1].isdigit()
        or token[:1] == SLOT
        or token.split("-")[0] in any_of("numbers", "request_numbers")
    )
