"""Whether a reworded sentence is shown to say the same.

Two sentences agree only if they have the same words in the same order, once a short list of padding
and of exact equivalents is set aside. Nothing here needs to understand either of them.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from promptvet.english import Matcher, Phrase, Reading, meaning, words
from promptvet.metrics.quoting import quoted
from promptvet.rewriting.wording import is_bare

# It can go only from the front of an order: "you do not need to" is no padding.
_FRONT = Matcher(
    "( ( <padding> | ( ( make | be ) sure that? | ensure that"
    " | it is ( very | really )? ( important | essential | crucial ) that ) you"
    " | you ( must | need to | have to ) !( be | have ) ) ,? )*"
    " ban=( ( never | do not | !^ not ) !( only | all | every | mind ) )? !!WORD"
)
# A word is swapped only where its place shows that it is used, and not spoken of.
_VERB = Matcher("always? verb=@plainer_verbs !( is | means | and | or ) !!WORD")
_LINK = Matcher(
    "link=@plainer_links !!( the | a | an | any | each | you | your | it | they | there | GERUND )"
    " | ( ^ | , ) purpose=( in order to )"
)


@lru_cache(maxsize=4096)
def gist(sentence: str) -> str:
    """The sentence in a form that is equal for two that are shown to mean the same."""
    text = " ".join(sentence.replace("’", "'").split()).removesuffix(".")
    swaps = sorted(_swaps(Reading(text)), key=lambda swap: -swap[0].start)
    for phrase, plainer in swaps:
        start, end = phrase.offsets
        text = text[:start] + plainer + text[end:] if is_bare(phrase) else text
    text = " ".join(text.split())
    return text[:1].lower() + text[1:]


def _swaps(reading: Reading) -> Iterator[tuple[Phrase, str]]:
    """Each stretch that has a plainer equivalent, with that."""
    order = reading.whole
    if reading.clauses and any(c.fronted and c.kind == "if" for c in reading.clauses[0].conditions):
        order = order.cut(reading.clauses[0].phrase.start)
    if (front := _FRONT.match(order)) and len(front):
        yield front, "do not" if front["ban"] else ""
        order = order.cut(front.end)
    if ":" in reading.terms or not reading.terms.isdisjoint(words("wording_words")):
        return
    if used := _VERB.match(order):
        yield used["verb"], meaning("plainer_verbs", used["verb"])
    for found in _LINK.finditer(reading):
        link = found["link"]
        yield (link, meaning("plainer_links", link)) if link else (found["purpose"], "to")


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
