"""Words, phrases and letters that must appear, or must not, and how often."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from promptvet.constraints.clauses import Clause
from promptvet.constraints.frames import ends_noun, purpose_at
from promptvet.constraints.kinds.length import amount_of
from promptvet.constraints.literals import Terms, has_stand_in, terms_at, terms_below
from promptvet.constraints.model import REPLY, Clash, Family, Mention, Requirement, Result, Scope
from promptvet.constraints.polarity import negation
from promptvet.constraints.quantities import Bounds, find_frequency
from promptvet.constraints.replies import Passage
from promptvet.constraints.scopes import distributed_scope, place_at
from promptvet.constraints.vocabulary import Pattern
from promptvet.document import Document

TRIGGERS = frozenset(
    '" word words keyword keywords phrase phrases pronoun vocabulary name term terms '
    "letter letters".split()
)

EMOJI = "[\U0001f000-\U0001faff\u2600-\u27bf\u2b50\u2b55\u231a\u231b\u23e9-\u23fa]"
_INSTANCES = {"emoji": "🙂", "digit": "1", "contraction": "don't"}
NEVER, AT_ALL = Bounds(max=0), Bounds(min=1)
_VARIANTS = {
    "'": "['’]",
    '"': '["“”]',
    "...": r"(?:\.\.\.|…)",
    "emoji": EMOJI,
    "digit": r"\d",
    "contraction": r"\w['’](?:t|re|ve|ll|m|d)\b|\b(?:it|that|there|here|what|let|he|she)['’]s\b",
}


@dataclass(frozen=True)
class Wording(Requirement):
    """Each of `terms` occurs as often as `bounds` allow; with `any`, one of them is enough."""

    terms: tuple[str, ...]
    bounds: Bounds
    any: bool = False
    # "word", "letter", "punctuation", "emoji" or "tag".
    kind: str = "word"
    family: Family = "lexical"

    @property
    def forbids(self) -> bool:
        return self.bounds.max == 0

    @property
    def checkable(self) -> bool:
        return not self.bounds.variable and not any(map(has_stand_in, self._words))

    @property
    def _words(self) -> tuple[str, ...]:
        return self.terms if self.kind == "word" else ()

    @property
    def literals(self) -> tuple[str, ...]:
        if not self.bounds.low or self.any:
            return ()
        return self._words or tuple(_INSTANCES.get(term, term) for term in self.terms)

    @property
    def topics(self) -> tuple[str, ...]:
        firsts = (re.findall(r"\w+", term.lower()) for term in self.terms)
        return tuple(f"word {w[0]}" if w and self._words else "literal" for w in firsts)

    def describe(self) -> str:
        terms = (" or " if self.any or self.forbids else " and ").join(map(_shown, self.terms))
        if self.bounds in (NEVER, AT_ALL):
            return f"{'never' if self.forbids else 'includes'} {terms}"
        return f"{terms} {amount_of(self.bounds, 'times')}"

    def occurrences(self, term: str, text: str, *, inflected: bool = False) -> int:
        pattern = _VARIANTS.get(term) if self.kind != "word" else None
        if pattern is None:
            pattern = r"\s+".join(re.escape(part) for part in term.split())
            pattern = re.sub("['’]", "['’]", pattern)
        if self.kind == "word" and term.isascii():
            pattern = r"(?<![^\W_])" * term[0].isalnum() + pattern
            pattern += r"(?![^\W_])" * (term[-1].isalnum() and not inflected)
        return len(re.findall(pattern, text, re.IGNORECASE))

    def check(self, passage: Passage) -> Result:
        counts = {term: self.occurrences(term, passage.text) for term in self.terms}
        wrong = [term for term, count in counts.items() if count not in self.bounds]
        holds = len(wrong) < len(counts) if self.any else not wrong
        shown = counts if holds else wrong
        found = ", ".join(f"{_shown(term)} {_times(counts[term])}" for term in shown)
        short_only_of_inflections = self.kind == "word" and all(
            counts[term] < self.bounds.low <= self.occurrences(term, passage.text, inflected=True)
            for term in wrong
        )
        if not holds and short_only_of_inflections:
            return Result.unchecked(f"{found}; enough only if longer forms of the word count")
        return Result.of(holds, f"{found}; {'none allowed' if self.forbids else self.bounds}")

    def clash(self, other: Requirement) -> Clash | None:
        for term in self.terms if self.checkable else ():
            needed = max((self.occurrences(term, text) for text in other.literals), default=0)
            if isinstance(other, Wording):
                needed *= other.bounds.low
            if needed > self.bounds.high:
                shown = _shown(term)
                how = (
                    "both required and banned"
                    if self.forbids
                    else "required more often than allowed"
                )
                advice = f"drop one of the two rules, or say where {shown} is allowed"
                return Clash("wording-conflict", f"{shown} is {how}", advice)
        return None


def _shown(term: str) -> str:
    return {"emoji": term, "digit": "a digit", "contraction": "a contraction"}.get(
        term, f'"{term}"'
    )


def _times(count: int) -> str:
    return {0: "does not appear", 1: "appears once"}.get(count, f"appears {count} times")


_NOUN = Pattern(
    r"\b(?P<the>(?:the|these|those|this(?= disclaimer| phrase| sentence| line)) )?(?:(?:following"
    r"|exact|specific|literal|key|filler|banned"
    r"|forbidden|prohibited|required) ){0,2}(?P<noun>key ?words?|buzzwords|vocabulary|words?"
    r"|phrases?|terms?"
    r"|expressions?|strings?|letters?|characters?|sentence|line|disclaimer|text|tag|name"
    r"|pronouns?)\b(?: (?:verbatim|exactly|word for word)(?=:))?"
    r"(?: (?:or|and) (?:words|phrases))?(?P<like>,? (?:like|such as|e\.g\.,?|including))?"
    r"(?: (?:(?:in|for) (?:@word ?){1,2}|to (?:avoid|omit|never use|include|use)"
    r"|(?:not|never) to use)(?=:))?"
    r"|(?=@literal)"
)
_BRINGS_IN = Pattern(
    r"\b(?:@includers~|cut|@avoiders|@lackers|say(?:s|ing)?|utter\w*|writ(?:e|ing)|repeat\w*"
    r"|output|with|carry"
    r"|never|not|work|state|print|quote(?: the @word)?|(?:describe|refer to|address|call)"
    r"(?:(?: @word){1,3}?|(?: @word){1,7}? as))(?: (?:in|of|all|any|both|either|an?|one|each"
    r"|explicitly|ever|also"
    r"|use|using|exactly|at least|the (?:@word )?"
    r"(?:code|adjective|verb|noun|slogan|motto|tagline|catchphrase|notice)"
    r"|our (?:slogan|motto|tagline|catchphrase)))*[ :,]*$"
)
_LIKE = Pattern(r"\b(?:like|such as) $")
_TELLS = Pattern(
    r"(?:(?:you )?(?:should |must )?(?:tell|say|reply|respond|answer|greet|thank|link|welcome"
    r"|remind|send|confirm)"
    r"(?: @word){0,4})[:,]? "
)
_NOT = Pattern(r"\b(?:must|should|may|are|is|to) (?:not|never)\b")
_CONTINUES_LIST = Pattern(r"(?:,|\b(?:and|n?or|as well as)) (?:also )?$")
POSITIONAL = Pattern(
    r"\b(?:start|begin|open|end|finish|clos|conclud|prefix|prefac|sign|replac|separat|wrap|respond"
    r"|repl|answer|mark|label|rhym|lead|precede)\w*(?: @word){0,4} with[ :]*$"
)
_APPEARS = Pattern(
    r"[^,;\x01]{0,40}?\b(?:appear|shows? up|turns? up|occur|be (?:in there|somewhere)"
    r"|(?<=\"\s)used|(?:be|is|are) (?:\w+ )?(?:used|included|mentioned"
    r"|incorporated|present|repeated|@forbidden|@required|allowed|permitted))"
)
_LIST_LABEL = Pattern(
    r"\W*(?:(?P<ban>banned|forbidden|prohibited|avoid|cut"
    r"|[a-z ]{4,24} (?:to (?:avoid|omit|never use)|not to use|never to use))"
    r"|required|key)"
)
AT_AN_EDGE = Pattern(
    r" (?:at the (?:very )?(?:end|start|beginning)|as (?:the|your) (?:first|last|final))"
)
_SWAP = Pattern(r",? (?:instead of|rather than|not|over)\b")
_USED_FOR = Pattern(r" (?:for|to|as)\b")
_PROPER_NAME = re.compile(r" ([A-Z][a-z]\w*)\b(?! [A-Z])")
_PUNCTUATION = re.compile(r"[^\w\s]{1,3}")


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    done, asked_before = 0, False
    for noun in _NOUN.finditer(clause.text):
        terms = _terms(clause, document, noun) if noun.start() >= done else None
        if terms:
            done = terms.end
            opening = _opening(clause, noun, terms, asked_before)
            asked_before = opening is not None
            mention = None if opening is None else _mention(clause, noun, terms, opening)
            if mention := mention or _spoken(clause, noun, terms):
                yield mention
                if mention.requirement.literals and terms.texts[0].endswith("!"):
                    mark = Wording(("!",), AT_ALL, kind="punctuation")
                    yield replace(mention, requirement=mark, end=mention.end + 1, implied=True)


def _terms(clause: Clause, document: Document, noun: re.Match[str]) -> Terms | None:
    name = noun["noun"] or ""
    if not name:
        return terms_at(clause, noun.end()) if clause.text[noun.end()] == '"' else None
    if name == "name" and (proper := _PROPER_NAME.match(clause.raw, noun.end())):
        return Terms((proper[1],), proper.end())
    names_words = name.startswith(("key", "word", "letter", "term", "phrase", "buzz", "voc"))
    listed = clause.text.startswith(":", noun.end())
    bare = names_words and (
        listed or ((bool(noun["the"]) or name == "keywords") and not noun["like"])
    )
    terms = terms_at(clause, noun.end(), bare=bare)
    if terms and not terms.quoted and not listed:
        is_letter = name.startswith("letter")
        fits = all(
            (len(term) == 1) == is_letter and term.lower() not in _NOT_TERMS for term in terms.texts
        )
        return (
            terms
            if fits and (name in ("word", "keyword", "letter") or len(terms.texts) > 1)
            else None
        )
    below = terms_below(clause, document) if names_words and not terms else ()
    return Terms(below, len(clause.text)) if below else terms


_NOT_TERMS = frozenset("count limit choice order you they it used itself length list".split())


def _opening(clause: Clause, noun: re.Match[str], terms: Terms, asked_before: bool) -> int | None:
    """Where the instruction to use these terms starts, if the clause is such an instruction."""
    text, start = clause.text, noun.start()
    if POSITIONAL.before(text, start, 70) or AT_AN_EDGE.match(text, terms.end):
        return None
    verb = _BRINGS_IN.before(text, start, 70)
    if verb and (noun["noun"] or not verb[0].startswith(("with ", "ha", "put", "plac", "appl"))):
        return verb.start()
    if text.endswith("mention the ", 0, start) and ends_noun(text, terms.end):
        return start - len("mention the ")
    follows = asked_before and _CONTINUES_LIST.before(text, start, 20)
    labelled = text.startswith(":", noun.end()) and _LIST_LABEL.match(text) and start < 12
    is_item = clause.negated and not text[:start].strip()
    if (
        _LIKE.before(text, start, 12)
        and clause.verb in ("avoid", "use", "say", "write")
        and negation(clause, start, start) is not None
    ):
        return clause.verb_start
    left_out = clause.verb in ("leave", "keep") and text.startswith(" out", terms.end)
    return (
        start
        if follows or labelled or is_item or left_out or _APPEARS.match(text, terms.end)
        else None
    )


def _mention(clause: Clause, noun: re.Match[str], terms: Terms, start: int) -> Mention | None:
    following = _NOUN.search(clause.text, terms.end)
    times = find_frequency(clause, terms.end, following.start() if following else 1 << 30)
    negator = negation(clause, noun.start(), terms.end)
    label = _LIST_LABEL.match(clause.text)
    appears = _APPEARS.match(clause.text, terms.end)
    never_appears = appears is not None and _NOT.search(appears[0]) is not None
    banned = times is None and (
        negator is not None or never_appears or bool(label and label["ban"])
    )
    if not banned and (noun["like"] or clause.permits) and times is None:
        return None
    bounds = times.bounds if times else NEVER if banned else AT_ALL
    texts = tuple(term.rstrip(".,!") or term for term in terms.texts)
    kind = "word"
    if all(_PUNCTUATION.fullmatch(term) for term in texts):
        kind = "punctuation"
    elif (noun["noun"] or "").startswith(("letter", "char")) and max(map(len, texts)) == 1:
        kind = "letter"
    one_of = not banned and (terms.alternatives or "one of" in clause.text[: noun.end()])
    swap = not banned and (
        _SWAP.match(clause.text, terms.end)
        or (not noun["noun"] and _USED_FOR.match(clause.text, terms.end))
    )
    return Mention(
        Wording(texts, bounds, one_of, kind),
        start if negator is None else min(start, negator),
        times.end if times else terms.end,
        doubt="it says which word to prefer, not that it must appear" if swap else None,
        scope=(distributed_scope(clause, times.start, times.end) if times else None)
        or (_place_of_subject(clause, terms) if noun.start() < clause.verb_start else None),
        condition=purpose_at(clause, terms.end) if banned else None,
    )


def _spoken(clause: Clause, noun: re.Match[str], terms: Terms) -> Mention | None:
    """Words that the model is given to say: 'tell the guest "we are full"'."""
    if noun["noun"] or clause.permits or negation(clause, noun.start(), terms.end) is not None:
        return None
    if not _TELLS.fullmatch(clause.text[clause.verb_start : noun.start()]):
        return None
    return Mention(
        Wording(terms.texts[:1], AT_ALL), clause.verb_start, terms.end, REPLY, implied=True
    )


def _place_of_subject(clause: Clause, terms: Terms) -> Scope:
    """Where terms that are the clause's subject are to appear."""
    appears = _APPEARS.match(clause.text, terms.end)
    return (place_at(clause, appears.end()) if appears else None) or REPLY
