"""The terms in which deeds are compared: one name for each set of synonyms in `deeds.toml`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from promptvet.constraints.concepts import stem
from promptvet.constraints.vocabulary import table, words
from promptvet.document.sentences import WORD
from promptvet.english.masking import FILL, SLOT

_TOKEN = re.compile(r"[\"`]\x01*[\"`]|\x02+|,|(?:--)?\w(?:[\w./+#'-]*[\w+#])?")
_IN_CODE = re.compile(r"[\w./+#*@-]*[\w+#*]")
_ENDING = re.compile(r"(?<=\w\w)(?:(?<![su'])s|'s|(?<=\w[^e])ed|(?<=\w{3})ings?|(?<=us)ing)$")
_UNSTEADY = re.compile(r"(?<=(\w))\1e?$|(?<=\w\w)e$")
_ARTICLES = frozenset({"a", "an", "the"})
_PARTICLES = frozenset({"up", "off", "over", "out", "away", "down", "back", "through", "know"})
_BEFORE_VERBS = frozenset({"to", "you", "by", "not", "they", "we"})
_LONGEST_PHRASE = 7
# How far a particle may stand from its verb: "hand the whole chat off".
_PARTICLE_REACH = 5


@lru_cache(maxsize=1 << 16)
def _root(word: str) -> str:
    """A word without its inflection. A stemmer would also join "customer" to "custom"."""
    word = word.lstrip(FILL)
    bare = _ENDING.sub("", table("irregular").get(word, word))
    return re.sub("y$", "i", _UNSTEADY.sub("", bare)).replace("z", "s")


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(_root(word) for word in phrase.split() if word not in _ARTICLES)


@cache
def _phrases(*, as_verb: bool) -> dict[tuple[str, ...], list[str]]:
    """ "Issue" and "report" add little as verbs, and much as nouns."""
    carriers = {_key(phrase): [name] for phrase, name in table("deed_carriers").items()}
    named = {_key(phrase): names.split() for phrase, names in table("deed_names").items()}
    if as_verb:
        return named | carriers
    return {phrase: names for phrase, names in carriers.items() if len(phrase) > 1} | named


@cache
def _openings() -> frozenset[str]:
    return frozenset(phrase[0] for phrase in _phrases(as_verb=True) if len(phrase) > 1)


@cache
def known_terms() -> frozenset[str]:
    """The terms that the lists know, as against the stems of other words."""
    keys = (*table("deed_names").values(), *table("deed_carriers").values())
    return frozenset(name for key in keys for name in key.split())


@cache
def _empty() -> frozenset[str]:
    lists = ("deed_fillers", "determiners", "modals", "negators")
    unnamed = (word for word in words("soft_words") if _key(word) not in _phrases(as_verb=True))
    return frozenset(unnamed).union(*map(words, lists)) - words("deed_bans")


@cache
def links() -> frozenset[str]:
    """The words that join phrases, which `terms` leaves as they are."""
    return (
        words("prepositions")
        | words("conjunctions")
        | {",", "outside", "against", "upon", "once", "while", "where"}
    )


@lru_cache(maxsize=1 << 16)
def term(word: str) -> str:
    """The name of one word of the lists or of a prompt."""
    if word in known_terms():
        return word
    return _phrases(as_verb=False).get((_root(word),), [stem(word.lstrip(FILL))])[-1]


@cache
def terms_of(name: str) -> frozenset[str]:
    return frozenset(map(term, words(name)))


def terms(masked: str, raw: str, *, opens_with_verb: bool) -> list[str]:
    """The terms and linking words of a text, in order."""
    tokens = _with_particle([token for token in _tokens(masked, raw) if token not in _ARTICLES])
    roots = tuple(map(_root, tokens))
    found: list[str] = []
    at = 0
    while at < len(tokens):
        token, size = tokens[at], 1
        known = _phrases(
            as_verb=(opens_with_verb and (not found or found[1:] == ["or"]))
            or (at > 0 and tokens[at - 1] in _BEFORE_VERBS)
            or token.endswith("ing")
        )
        if roots[at] in _openings():
            sizes = range(min(_LONGEST_PHRASE, len(roots) - at), 1, -1)
            size = next((size for size in sizes if roots[at : at + size] in known), 1)
        if size == 1 and token in links():
            found.append(token)
        elif size == 1 and token in words("deed_contrasts") and (found or not opens_with_verb):
            is_before_noun = at + 1 < len(tokens) and tokens[at + 1] not in links()
            found += [term(token)] if is_before_noun or token in words("numbers") else []
        elif size == 1 and token in ("you", "they") and len(found) > 1:
            # "Every typo you fix" leaves out its "that".
            found.append("that")
        elif (
            size > 1 or token not in _empty() or (opens_with_verb and not at and roots[:1] in known)
        ):
            found += known.get(roots[at : at + size]) or [term(token)]
        at += size
    return found


def _tokens(masked: str, raw: str) -> Iterator[str]:
    """Words of code carry a mark, so that `any` is not taken for an empty word."""
    for token in _TOKEN.finditer(masked):
        if token[0][0] not in f'`"{SLOT}':
            yield token[0].removeprefix("auto-")
            continue
        written = raw[token.start() : token.end()].lower()
        if token[0][0] == "`":
            yield from (FILL + word for word in _IN_CODE.findall(written))
        else:
            quoted = written.strip(" .,!?\"'“”‘’").replace("’", "'")
            yield from quoted.split() if _is_known(quoted) else (FILL + quoted,)


def _is_known(quoted: str) -> bool:
    return any(_key(phrase) in _phrases(as_verb=False) for phrase in (quoted, f"say {quoted}"))


def _with_particle(tokens: list[str]) -> list[str]:
    """ "Make things up" as "make up things"."""
    for at, token in enumerate(tokens[2 : _PARTICLE_REACH + 1], 2):
        if token in _PARTICLES and _key(f"{tokens[0]} {token}") in _phrases(as_verb=True):
            return [tokens[0], token, *tokens[1:at], *tokens[at + 1 :]]
    return tokens


@cache
def _kinds() -> dict[str, list[str]]:
    return {term(word): [*map(term, wider.split())] for word, wider in table("deed_kinds").items()}


@lru_cache(maxsize=1 << 16)
def _wider(name: str) -> frozenset[str]:
    return frozenset({name}).union(*map(_wider, _kinds().get(name, ())))


def widened(names: Iterable[str]) -> frozenset[str]:
    """The terms, and all that they are cases of."""
    return frozenset[str]().union(*map(_wider, names))


@cache
def _suggested() -> dict[str, set[str]]:
    """The terms of the phrases in which each root is the most telling word."""
    phrases = {phrase: WORD.findall(phrase) for phrase in table("deed_names")}
    owners = defaultdict(set)
    for phrase, parts in phrases.items():
        for part in parts:
            owners[part].add(table("deed_names")[phrase])
    common = _empty() | words("deed_settings")
    suggested = defaultdict(set)
    for phrase, parts in phrases.items():
        telling = min(
            parts, key=lambda part: (part in links(), part in common, len(owners[part]), -len(part))
        )
        suggested[_root(telling)].update(table("deed_names")[phrase].split())
    return suggested


@lru_cache(maxsize=1 << 16)
def possible_terms(word: str) -> frozenset[str]:
    """Every term that a sentence may hold by holding this word."""
    return widened((term(word), *_suggested().get(_root(word), ())))
