"""A number of things is asked for in words such as "a few" or "several".

## What it does

Finds a vague quantifier on something that the model is told to produce, where the prompt never
gives its number. Descriptions ("some users are new"), conditions and prohibitions are left alone,
and so is everything in a long prompt except the parts of a reply: examples, options, questions.
In a request of a line or two, it also finds "the top results" and rates such as "now and then".

## Why it is bad

"A few" comes back as two in one reply and nine in the next, and code that reads the reply cannot
rely on either.

## Example

    Suggest a few names for a bakery.

## Write instead

    Suggest 3-5 names for a bakery.

## Fix

Unsafe: it assumes a range, such as 3-5 for "a few" and 2-3 for "some".
"""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.constraints.noun_phrases import singular
from promptvet.constraints.vocabulary import table, words
from promptvet.english.masking import SLOT
from promptvet.rules.ambiguity._context import is_compact, is_glossed, is_terse, neighbours
from promptvet.rules.ambiguity._mentions import Mention, any_of, mentions, tokenise
from promptvet.rules.ambiguity._syntax import (
    MAKERS,
    ends_phrase,
    governor,
    is_command,
    is_number,
    is_plural,
    is_withheld,
    noun_phrase,
)
from promptvet.rules.finding import Fault, Fix

# A standing prompt longer than this describes a job, and few of its quantities are the reply's.
_BRIEF = 500


def check(spec: Spec) -> Iterator[Fault]:
    compact = is_compact(spec)
    terse = is_terse(spec)
    seen: set[str] = set()
    for quantifier in _quantifiers(spec, terse):
        counted = _counted(quantifier)
        verb = _verb(quantifier) if counted else None
        if not counted or not verb or not _is_asked_for(quantifier, verb, terse):
            continue
        noun = counted.tokens[counted.last - 1]
        direct = quantifier.first - verb.last <= 2 and verb.phrase not in ("use", "ask")
        deliverable = noun in words("count_deliverables")
        if quantifier.phrase in words("count_loose"):
            listed = direct and (deliverable or verb.phrase in words("count_listers"))
            supplied = terse and verb.phrase not in words("count_users")
            if not (compact and (listed or supplied)):
                continue
        guide = not compact or (spec.prompt.standing and not is_compact(spec, _BRIEF))
        if guide and not (direct and deliverable):
            continue
        if noun not in seen and not _is_numbered(spec, counted, noun):
            seen.add(noun)
            yield _fault(spec, quantifier, counted, compact and verb.phrase != "are")
    if terse:
        yield from _frequencies(spec)


def _quantifiers(spec: Spec, terse: bool) -> Iterator[Mention]:
    lists = ("count_values", "count_measures", "count_open") if terse else ("count_values",)
    for found in mentions(spec.document.sentences, *lists):
        if found.phrase in words("count_measures"):
            # "A fair amount of": any adjective may stand in the middle.
            if found.behind(2) in ("a", "an") and not is_number(found.behind()):
                yield found.widen(2)
        elif found.phrase not in words("count_open") or not is_number(found.behind()):
            yield found


def _verb(quantifier: Mention) -> Mention | None:
    """The verb that asks for the things. "Too many" is asked for by forbidding it."""
    if quantifier.phrase != "too many":
        return governor(quantifier)
    forbidden = quantifier.before and is_withheld(quantifier) and "if" not in quantifier.before
    return quantifier.widen(1, -2) if forbidden else None


def _frequencies(spec: Spec) -> Iterator[Fault]:
    for often in mentions(spec.document.sentences, "count_frequencies"):
        onward = neighbours(spec, often.sentence, 1)
        numbered = any(is_number(token) for it in onward for token in tokenise(it))
        leads = not often.before and often.after and is_command(often.tokens, often.last)
        asked = leads or governor(often)
        if (
            asked
            and often.ahead() not in ("asked", "used")
            and not (numbered or is_glossed(spec, often))
        ):
            yield Fault(
                "low",
                f'"{often.text}" does not say how often',
                often.cite(spec, "no number"),
                f'replace "{often.text}" with a rate, such as "once in each reply"',
            )


def _counted(quantifier: Mention) -> Mention | None:
    """The quantifier with the plural noun that it counts."""
    if quantifier.behind() in ("how", "as", "too", "so", "the", "these", "those", "that"):
        return None
    if quantifier.ahead() == "of" and quantifier.ahead(2) in words("determiners"):
        return _counted(quantifier.widen(0, 2))
    for at, word in enumerate(noun_phrase(quantifier), 1):
        if is_plural(word):
            return quantifier.widen(0, at)
        if at > 1 and word.endswith("ing") and ends_phrase(quantifier.ahead(at + 1)):
            break
    return None


def _is_asked_for(quantifier: Mention, verb: Mention, terse: bool) -> bool:
    """Whether the things counted are the verb's result, and not what the request is about."""
    between = quantifier.tokens[verb.last : quantifier.first]
    timed = not words("count_durations").isdisjoint(quantifier.after[:2])
    if verb.phrase in words("count_repeats") and timed:
        return True
    if quantifier.phrase == "too many":
        return True
    if quantifier.phrase == "sufficient":
        return not between and verb.phrase in any_of("producers", "includers")
    if quantifier.phrase == "the top" and "of" in quantifier.after[:3]:
        # "The top speeds of two cats" are no ranking.
        return False
    if quantifier.phrase in words("count_open") and verb.phrase not in any_of(*MAKERS):
        return verb.phrase in words("request_wishes")
    if quantifier.phrase in ("more", "fewer"):
        return not between and verb.phrase in ("add", "include", "use", "give", "provide")
    if verb.phrase not in any_of(*MAKERS, "request_wishes") | {"are", "keep", "limit"}:
        acted_on = not between or quantifier.behind() == "with"
        return terse and acted_on and verb.phrase not in words("count_users")
    lead = [word for word in between if word not in ("just", "only", "about", "maybe")]
    if lead[-1:] == ["in"] and not words("size_units").isdisjoint(quantifier.after[:2]):
        return True
    if quantifier.behind() in words("count_subjects"):
        listing = quantifier.behind(2) in words("count_phrasals")
        divides = verb.phrase in words("count_dividers")
        return listing or divides or not words("size_units").isdisjoint(quantifier.after[:3])
    return len(between) <= 3 or quantifier.behind() in ("with", "and", "including", "plus", ",")


def _is_numbered(spec: Spec, counted: Mention, noun: str) -> bool:
    """Whether a number for the noun, or a list of the things themselves, stands close by."""
    introduces = counted.ahead() == ":" and not counted.ahead(2).startswith(SLOT)
    if introduces or (":" in counted.after and counted.after.count(",") > 1):
        return True
    for sentence in neighbours(spec, counted.sentence, 6):
        tokens = tokenise(sentence)
        near = 0 <= sentence.index - counted.sentence.index <= 1
        for at, token in enumerate(tokens):
            if not is_number(token) or (token[:1].isalpha() and "-" in token):
                continue
            following = tokens[at + 1 : at + 4]
            if singular(noun) in map(singular, following):
                return True
            behind = sentence is counted.sentence and at < counted.first
            if near and not behind and _stands_alone(tokens, at):
                return True
    return False


def _stands_alone(tokens: list[str], at: int) -> bool:
    """Whether a number has no noun of its own, as in "(three)" or "give exactly 5"."""
    following = tokens[at + 1] if at + 1 < len(tokens) else ""
    bare = ends_phrase(following) or following in ("total", "max", "maximum", "minimum")
    year_or_price = (len(tokens[at]) == 4 and tokens[at].isdigit()) or tokens[at - 1] in "$£€"
    return bare and not year_or_price and tokens[at][0].isalnum() and following != "%"


def _fault(spec: Spec, quantifier: Mention, counted: Mention, firm: bool) -> Fault:
    value = table("count_values").get(quantifier.phrase, "3-5")
    things = counted.widen(quantifier.first - quantifier.last).text
    varied = quantifier.phrase in ("various", "a variety of", "a range of")
    wording = f"{value} different" if varied and "different" not in things else value
    assumption = f'"{counted.text}" means {value}'
    fix = Fix(f'Say "{value}"', (quantifier.replace(wording),), assumption)
    # "Enough tests to cover it" and "the top results" have no fluent form with a number put in.
    fluent = quantifier.phrase in words("count_values") and quantifier.phrase != "enough"
    return Fault(
        "medium" if firm else "low",
        f'"{quantifier.text}" does not say how many {things}',
        counted.cite(spec, "no number"),
        f'give a number or a range, such as "{wording} {things}"',
        fix=fix if fluent else None,
    )
