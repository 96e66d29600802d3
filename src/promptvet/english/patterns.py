"""The syntax of the matcher's patterns, and what each part of one matches.

word  word~  "("     a word; any inflection of it; a mark that is syntax here
@list  @list~        a phrase of a list or table in the lexicon; `@table.key` is one list
<name>               a pattern named in the lexicon
NOUN  NUM  ...       a tag; also PLURAL, LITERAL (a quotation or code) and WORD (no mark)
_                    any token
a&b  a&!b            one token that is both, or is the first and not the second
( a b | c )          a group, with alternatives
?  *  +  {1,3}       repeats; with another ? after it, as few as possible
name=a               a capture
!a  <!a              what follows is not a; the token before is not a
^  $                 the edges of the phrase searched; $ passes over closing punctuation
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from promptvet.english.lexicon import entries, table, words
from promptvet.english.tokens import Token

_SYMBOL = re.compile(r'"[^"]+"|[a-z_]+=|(?:\{\d+,\d+\}|[?*+])\??|<!|[()|!^$]|[^\s()|?*+{]+')
_REPEATS = {"?": (0, 1), "*": (0, 60), "+": (1, 60)}
# Tags that a text's `terms` show.
_FIXED_TAGS = frozenset({"NUM", "EMOJI", "QUOTE", "CODE", "SLOT", "URL"})
_TAGS = _FIXED_TAGS | {
    "NOUN",
    "VERB",
    "GERUND",
    "PARTICIPLE",
    "ADJ",
    "POSS",
    "NAME",
    "PUNCT",
    "SYM",
}


@dataclass(slots=True)
class State:
    tokens: list[Token]
    start: int
    end: int
    captures: dict[str, tuple[int, int]]


# Matches from an index on, and gives the end of the whole match, or -1.
Step = Callable[[State, int], int]
Test = Callable[[Token], bool]


class Part(NamedTuple):
    # Given the step that follows it, the step that matches both.
    link: Callable[[Step], Step]
    # A text must have a term of each of these sets for it to match.
    needs: tuple[frozenset[str], ...] = ()
    # If it matches just one token, the test of that token.
    test: Test | None = None


@cache
def parse(pattern: str) -> Part:
    symbols = _SYMBOL.findall(pattern)[::-1]
    part = _alternatives(symbols)
    if symbols:
        raise ValueError(f"unbalanced brackets in the pattern: {pattern}")
    return part


def _alternatives(symbols: list[str]) -> Part:
    branches = [_sequence(symbols)]
    while symbols[-1:] == ["|"]:
        symbols.pop()
        branches.append(_sequence(symbols))
    if len(branches) == 1:
        return branches[0]
    rarest = [min(branch.needs, key=_commonness) for branch in branches if branch.needs]
    needs = (frozenset[str]().union(*rarest),) if len(rarest) == len(branches) else ()

    def link(then: Step) -> Step:
        steps = [branch.link(then) for branch in branches]

        def step(state: State, at: int) -> int:
            for each in steps:
                if (end := each(state, at)) >= 0:
                    return end
            return -1

        return step

    return Part(link, needs)


def _commonness(terms: frozenset[str]) -> tuple[int, int]:
    return len(terms & words("closed_classes")) + len(terms & {",", ":", "CODE"}), len(terms)


def _sequence(symbols: list[str]) -> Part:
    parts = []
    while symbols and symbols[-1] not in ("|", ")"):
        parts.append(_repeated(symbols))
    if len(parts) == 1:
        return parts[0]

    def link(then: Step) -> Step:
        for part in reversed(parts):
            then = part.link(then)
        return then

    return Part(link, tuple(terms for part in parts for terms in part.needs))


def _repeated(symbols: list[str]) -> Part:
    symbol = symbols.pop()
    if symbol[-1] == "=" and symbol[0].isalpha():
        return _captured(symbol[:-1], _repeated(symbols))
    if symbol == "!":
        return _unless(_repeated(symbols), back=0)
    if symbol == "<!":
        return _unless(_repeated(symbols), back=1)
    if symbol == "(":
        part = _alternatives(symbols)
        symbols.pop()
    else:
        part = _atom(symbol)
    if not symbols or symbols[-1][0] not in "?*+{":
        return part
    repeat = symbols.pop()
    least, most = _REPEATS.get(repeat[0]) or map(int, repeat.strip("{}?").split(","))
    lazy = len(repeat) > 1 and repeat[-1] == "?"
    return Part(lambda then: _loop(part, least, most, lazy, then), part.needs if least else ())


def _loop(part: Part, least: int, most: int, lazy: bool, then: Step) -> Step:
    if test := part.test:

        def step(state: State, at: int) -> int:
            reach, limit = at, min(state.end, at + most)
            while reach < limit and test(state.tokens[reach]):
                reach += 1
            for stop in range(at + least, reach + 1)[:: 1 if lazy else -1]:
                if (end := then(state, stop)) >= 0:
                    return end
            return -1

        return step

    @cache
    def after(done: int) -> Step:
        if done == most:
            return then
        again = part.link(lambda state, at: after(done + 1)(state, at))
        one, other = (then, again) if lazy else (again, then)
        if done < least:
            return again
        return lambda state, at: end if (end := one(state, at)) >= 0 else other(state, at)

    return after(0)


def _captured(name: str, part: Part) -> Part:
    def link(then: Step) -> Step:
        def close(state: State, at: int) -> int:
            if (end := then(state, at)) >= 0:
                state.captures[name] = (at, at)
            return end

        inner = part.link(close)

        def step(state: State, at: int) -> int:
            if (end := inner(state, at)) >= 0:
                state.captures[name] = (at, state.captures[name][1])
            return end

        return step

    return Part(link, part.needs)


def _unless(part: Part, back: int) -> Part:
    def link(then: Step) -> Step:
        found = part.link(lambda state, at: at)
        return lambda state, at: (
            -1 if at >= back and found(state, at - back) >= 0 else then(state, at)
        )

    return Part(link)


@cache
def _atom(symbol: str) -> Part:
    if symbol == "^":
        return Part(lambda then: lambda state, at: then(state, at) if at == state.start else -1)
    if symbol == "$":
        return Part(lambda then: lambda state, at: then(state, at) if _is_end(state, at) else -1)
    if symbol[0] == "<" and symbol[-1] == ">":
        return parse(entries()["patterns"][symbol[1:-1]])
    if "&" in symbol[1:-1] and symbol[0] != '"':
        return _intersection(symbol.split("&"))
    if symbol[0] == "@":
        return _listed(symbol[1:].removesuffix("~"), inflected=symbol[-1] == "~")
    if symbol.isupper() or symbol == "_":
        return _tagged(symbol)
    if len(symbol) > 1 and symbol[-1] == "~":
        base = symbol[:-1]
        return _single(lambda token: base in (token.word, token.lemma, token.verb), {base})
    word = symbol.strip('"') or symbol
    return _single(lambda token: token.word == word, {word})


def _is_end(state: State, at: int) -> bool:
    return at >= state.end or all(t.word in (".", "!", ":") for t in state.tokens[at : state.end])


def _single(test: Test, terms: frozenset[str] | set[str] | None = None) -> Part:
    def link(then: Step) -> Step:
        return lambda s, at: then(s, at + 1) if at < s.end and test(s.tokens[at]) else -1

    return Part(link, (frozenset(terms),) if terms else (), test)


def _tagged(tag: str) -> Part:
    if tag == "_":
        return _single(lambda token: True)
    if tag == "WORD":
        return _single(lambda token: token.tag not in ("PUNCT", "SYM"))
    if tag == "PLURAL":
        return _single(lambda token: token.is_plural)
    if tag == "LITERAL":
        return _single(lambda token: token.tag in ("QUOTE", "CODE"), {"QUOTE", "CODE"})
    if tag not in _TAGS and tag not in table("closed_classes").values():
        raise ValueError(f"no such tag: {tag}")
    return _single(lambda token: token.tag == tag, {tag} & _FIXED_TAGS)


def _intersection(symbols: list[str]) -> Part:
    parts = [(_atom(symbol.removeprefix("!")), symbol[0] != "!") for symbol in symbols]
    tests = [(part.test or _test_of(part), wanted) for part, wanted in parts]
    both = _single(lambda token: all(test(token) == wanted for test, wanted in tests))
    return both._replace(needs=tuple(t for part, wanted in parts if wanted for t in part.needs))


def _test_of(part: Part) -> Test:
    step = part.link(lambda state, at: at)
    return lambda token: step(State([token], 0, 1, {}), 0) == 1


@cache
def spellings(name: str) -> dict[tuple[str, ...], str]:
    """The words of each phrase of a list, hyphenated or not, with the phrase as it is listed."""
    listed = {tuple(phrase.split()): phrase for phrase in words(name)}
    joined = {("-".join(key),): phrase for key, phrase in listed.items() if 1 < len(key) <= 3}
    parted = {tuple(p.replace("-", " ").split()): p for p in listed.values() if "-" in p[1:-1]}
    return joined | parted | listed


def _listed(name: str, *, inflected: bool) -> Part:
    # Under its first word, the rest of each phrase, longest first.
    tails = defaultdict(list)
    for phrase in sorted(spellings(name), key=len, reverse=True):
        tails[phrase[0]].append(phrase[1:])
    index = dict(tails)
    needs = (frozenset(max(phrase, key=len) for phrase in spellings(name)),)

    def link(then: Step) -> Step:
        def step(state: State, at: int) -> int:
            if at >= state.end:
                return -1
            token = state.tokens[at]
            found = index.get(token.word, [])
            if inflected and token.word != (base := token.verb or token.lemma):
                bases = dict.fromkeys((token.lemma, base)).keys() - {token.word}
                found = sorted(found + [t for b in bases for t in index.get(b, ())], key=len)[::-1]
            for tail in found:
                stop = at + 1 + len(tail)
                fits = not tail or (
                    stop <= state.end
                    and all(
                        word == each.word or (inflected and word in (each.lemma, each.verb))
                        for word, each in zip(tail, state.tokens[at + 1 : stop], strict=True)
                    )
                )
                if fits and (end := then(state, stop)) >= 0:
                    return end
            return -1

        return step

    return Part(link, needs)
