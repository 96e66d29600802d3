"""What a clause says to do, never to do, or to do first."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from promptvet.constraints.clauses import Clause
from promptvet.constraints.deeds import CARRIERS, Deed
from promptvet.constraints.kinds.action import NOT, Action, Order
from promptvet.constraints.lexicon import links, terms
from promptvet.constraints.phrasing import Phrase, main_phrase
from promptvet.constraints.vocabulary import Pattern, define, meaning
from promptvet.english.masking import mask

define("keeping", r"(?:keep|leave|let|stay|remain|treat|kept|left|be|is|are)s?\b")
define(
    "wholly_kept",
    r"(?:preserve|retain|keep(?= (?:the |all )?(?:existing|original)\b| all \w+$)"
    r"|(?:delete|remove|strip)(?= (?:all|every|any) ))",
)

_ASIDE = Pattern(
    r",? (?:because|so(?= )|since|as (?:it|they|this|that)|to (?:ensure|avoid|prevent|keep|help)"
    r"|such as|e\.g|for example|however|but|(?P<rejected>instead of|rather than|and not))\b"
    r"| ?[(:—]| - |, (?:which|(?P<denied>not|never)(?! (?:just|only|any|want)))\b|, not\b"
)
_TIMING = Pattern(
    r"(?:^\W*|,? )(?P<only>only )?(?P<word>without|with no|before|prior to|after|until|ahead of)\b"
)
_FIRM = Pattern(
    r"\b(?:@absolutes|must|each|every|all|any|@required|@deed_bans|not @allowed"
    r"|do not|don't|may not)|^no .*(?:s|ing)\W*$"
)
_CONSTANT = Pattern(
    r"\b(?:always|(?:every|each|all)(?: of)?(?: your)? (?:@reply_nouns~|conversation)|unprompted"
    r"|proactively|even (?:if|when)|whether or not|every time)"
)
_EVERY = Pattern(
    r"\b(?:every|all|each|too|only|just|other|another|further|remaining)\b(?! (?:times|costs)|$)"
    r"|\b(?:everything|else|again|twice)\b"
)
_ONLY = Pattern(
    r"(?<!-)\b(?:only|solely|exclusively|strictly (?:on|from|to)|nothing but|stick to"
    r"|(?:restrict|limit|confine) your)"
)
_UNFINISHED = Pattern(
    r"\b(?:the|an?|for|following|(?:in|inside|within) (?:it|them))$"
    r"|\b(?:this|these|those)\b(?! of| (?:@word )?(?:instructions"
    r"|rules|prompt|repo|repository|project|codebase|conversation|chat|session))"
)
_DEFINES = Pattern(r"\W*(?:@literal ?[:–—-]|use when\b)")
_PRONOUN_OBJECT = Pattern(
    r"\S+(?: (?:to|on|about|for))? (?:it|them|one$)\b(?! (?:@determiners|to|know|what|how)\b)"
)
_OPPOSITE = Pattern(r"(?P<verb>@deed_opposites)(?: from| of)?")
_KEEPS = Pattern(r"@keeping(?P<thing>.*?) (?:[a-z]+ly )?(?P<state>@deed_states)")
_KEEPS_ALL = Pattern(r"@wholly_kept")
_MANNER = Pattern(r"\b@deed_manners")
_DENIAL = Pattern(
    r"(?:\b(?:not|no|never|without|cannot|unless)|n't)\b(?! (?:sure|certain|know|clear))"
)
_FIRST = Pattern(
    r"^(?:first\b|(?:start|begin|lead|open)\b.*\b(?:with|by)\b)"
    r"|\b(?:first|up front|immediately|right away|straight away)$"
)
_LAST = Pattern(r"\b(?:last|afterwards?|later|(?:at|until|for) the (?:very )?end)$")
_INNER_DENIAL = Pattern(r" (?:not|\w+n't) ")
# "No matter what" stands just after its clause.
_TAIL = 16
# To do a thing before these is to do it on every occasion.
_ANY_TIME = frozenset({"answer", "start", "work", "proceed"})
_BY_DOING = Pattern(r" by(?= [a-z]+ing\b)")
_ALL_BUT = Pattern(r"\bany\w* (?:@word )?but\b")
_UNASKED = Pattern(r"\b(?:volunteer|unsolicited|unprompted|unasked)")
_THEN = re.compile(r"\bthen\b")


class Reading(NamedTuple):
    """A requirement, and the stretch of its clause that states it."""

    requirement: Action | Order
    start: int
    end: int


def read_conduct(clause: Clause, earlier: Deed | None) -> Iterator[Reading]:
    """`earlier` is the deed of the clause before, which "it" and "then" refer to."""
    whole = Phrase(clause.text.rstrip(" .!"), clause.raw)
    text, after_verb = whole.text, max(clause.head + 1, clause.verb_end)
    aside = _ASIDE.search(text, after_verb)
    end = aside.start() if aside else len(text)
    if _states_no_rule(clause, text, end):
        return
    timing = _TIMING.search(text, after_verb, end)
    phrase = main_phrase(clause, timing.start() if timing else end)
    if phrase is None or (not phrase.banned and clause.permits and "feel free" not in text):
        return
    model = Action(
        Deed(""),
        frozenset[str]().union(*map(_occasion, clause.conditions)),
        firm=clause.negated
        or _FIRM.search(clause.sentence.masked[clause.start : clause.end + _TAIL]) is not None,
        sole=_ONLY.search(text, 0, end) is not None,
        constant=_CONSTANT.search(clause.sentence.masked) is not None,
    )
    actions = list(_actions(phrase, model, _referent(phrase, model, earlier)))
    found: list[Action | Order]
    if timing := timing or (_TIMING.match(text) if clause.head else None):
        other = whole.cut(timing.end(), end if timing.start() else clause.head)
        found = list(_timed(actions, timing, other.with_verb("use").deeds(), model))
    else:
        found = [*_excepted(actions, clause), *_placed(actions, clause, text, earlier)]
    yield from (Reading(requirement, clause.head, end) for requirement in found)
    if aside and (aside["rejected"] or aside["denied"]) and actions and not phrase.banned:
        chosen = actions[0].deed
        for deed in whole.cut(aside.end()).with_verb(chosen.verb).deeds():
            ban = replace(deed, rest=deed.rest | chosen.rest)
            yield Reading(Action(ban, model.occasion, forbidden=True), clause.head, len(text))


def _states_no_rule(clause: Clause, text: str, end: int) -> bool:
    """A bad example, a glossary entry, or a rule that is completed elsewhere."""
    sentence = clause.sentence.masked
    return bool(
        sentence.rstrip().endswith(":")
        or (sentence.startswith("❌") and not _FIRM.search(text))
        or text[end : end + 2].strip()[:1] == ":"
        or (clause.negated and clause.subject and _FIRM.match(text, clause.verb_start))
        or (not clause.verb and sentence[clause.end :].lstrip(" *").startswith(":"))
        or _DEFINES.match(sentence)
        or " > " in text
        or _ALL_BUT.search(text)
        or "excluding" in clause.sentence.words
        or _UNFINISHED.search(text, clause.head, end)
    )


def _referent(phrase: Phrase, model: Action, earlier: Deed | None) -> Deed | None:
    """What a pronoun after the verb stands for."""
    if not _PRONOUN_OBJECT.match(phrase.text):
        return None
    return earlier if earlier and earlier.thing else Deed("", tuple(sorted(model.occasion - {NOT})))


def _occasion(condition: str) -> frozenset[str]:
    masked = mask(condition)
    names = (
        set(terms(f"in {masked}", f"in {condition}", opens_with_verb=False)) - links() - CARRIERS
    )
    denied = {NOT} if _DENIAL.search(masked) else set()
    return frozenset((names - {"ask", "user", "question"} or names & {"ask"}) | denied)


def _actions(phrase: Phrase, model: Action, referent: Deed | None) -> Iterator[Action]:
    """The deeds that a phrase asks for or rules out, outright or by their opposites."""
    if referent and not referent.thing:
        return
    for part in _parts(phrase):
        for bare in part.deeds(referent):
            # "Don't index every field" leaves some fields to be indexed.
            partly = part.banned and phrase.banned and (model.sole or _EVERY.search(part.text))
            deed = replace(bare, rest=bare.rest | {"every"}) if partly else bare
            if _INNER_DENIAL.search(part.text) and "admit_ignorance" not in deed.terms:
                deed = replace(deed, rest=deed.rest | {NOT})
            yield replace(model, deed=deed, forbidden=part.banned)
            if not part.banned and (manner := _MANNER.search(part.text)):
                yield from _done_without(meaning("deed_manners", manner[0]), deed, model)


def _parts(phrase: Phrase) -> Iterator[Phrase]:
    """The phrase, and the bans that it implies: to keep a thing secret is not to say it."""
    text = phrase.text
    if not phrase.verb and (opposite := _OPPOSITE.match(text)):
        verb = meaning("deed_opposites", opposite["verb"])
        # Not to ignore a fault is not to make one.
        if not phrase.banned or verb != "use" or opposite["verb"] == "skip":
            yield phrase.cut(opposite.end()).with_verb(verb).ruled(banned=not phrase.banned)
        if verb != "answer":
            return
    elif kept := _KEEPS.match(text):
        for verb in () if phrase.banned else meaning("deed_states", kept["state"]).split():
            things = phrase.cut(*kept.span("thing"))
            if things.text.strip() or verb in ("break_character", "opinion", "any_topic"):
                yield replace(things, verb=verb, banned=True)
        if kept["state"] != "in character":
            return
    elif not phrase.banned and (keeper := _KEEPS_ALL.match(text)):
        for verb in meaning("deed_keepers", keeper[0]).split():
            yield replace(phrase.cut(keeper.end()), verb=verb, banned=True)
    if not phrase.banned and (means := _BY_DOING.search(text)):
        yield phrase.cut(means.end()).with_verb(None)
    yield phrase


def _done_without(verb: str, deed: Deed, model: Action) -> Iterator[Action]:
    """To act "automatically" is not to ask first, and to act "silently" is to say nothing."""
    if verb in deed.implied:
        return
    if verb == "ask":
        yield replace(model, deed=Deed(verb), occasion=model.occasion | deed.doing, forbidden=True)
    elif things := deed.thing or tuple(sorted(model.occasion)):
        yield replace(model, deed=Deed(verb, things), forbidden=True)


def _timed(
    actions: list[Action], timing: re.Match[str], others: list[Deed], model: Action
) -> Iterator[Action | Order]:
    """What "before", "after", "until" or "without" makes of the deeds on either side."""
    word, only = timing["word"], bool(timing["only"])
    other = frozenset[str]().union(*(deed.doing for deed in others))
    for action in actions:
        own = action.deed.doing
        doing = action.occasion | (own - _ANY_TIME)
        if word in ("without", "with no") and not actions[0].forbidden:
            yield action
            yield from (
                replace(model, deed=deed, occasion=doing, forbidden=True) for deed in others
            )
        elif (word != "after" and action.forbidden) or (word == "after" and only):
            # "Never commit without testing" asks for tests, and for them to come first.
            asked = (deed for deed in others if word != "until" or deed.verb != "use")
            yield from (Action(deed, doing, firm=True) for deed in asked)
            if other:
                yield Order(other, own, strict=True)
        elif word != "until" and other:
            occasion = action.occasion | (other - _ANY_TIME) | ({"after"} & {word})
            yield replace(action, occasion=occasion, firm=action.firm or not action.occasion)
            if not action.forbidden and not action.occasion:
                yield Order(other, own) if word == "after" else Order(own, other, only)


def _excepted(actions: list[Action], clause: Clause) -> Iterator[Action]:
    """ "Only if asked" and "never unless asked" are bans that a request lifts."""
    openings = {condition.split(" ", 1)[0].lower() for condition in clause.conditions}
    for action in actions:
        has_exception = action.forbidden and bool(
            openings & {"unless", "except"} or _UNASKED.search(clause.text)
        )
        only_then = "only" in openings or (action.sole and bool(openings))
        if has_exception or (only_then and not action.forbidden):
            yield replace(action, occasion=frozenset(), forbidden=True, lifted=True)
        if not has_exception:
            yield action


def _placed(
    actions: list[Action], clause: Clause, text: str, earlier: Deed | None
) -> Iterator[Order]:
    """The order that "first", "then" and "last" give."""
    if not actions or actions[0].forbidden or actions[0].occasion:
        return
    sentence, own = clause.sentence, actions[0].deed.terms - {"start", "end"}
    follows = _THEN.search(
        sentence.masked, max(0, clause.start - 10), clause.start + clause.verb_end
    )
    if earlier and (follows or _LAST.search(text)):
        yield Order(earlier.terms - {"start", "end"}, own, strict="first" in sentence.words)
    elif _LAST.search(text):
        yield Order(frozenset(), own, strict=text.endswith("last") or "only" in text)
    elif _FIRST.search(text) and clause.end >= len(sentence.masked):
        yield Order(
            own,
            frozenset(),
            strict=not text.startswith(("start", "begin", "lead", "open", "first")),
        )
