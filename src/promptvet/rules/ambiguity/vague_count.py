"""A number of things is asked for in words such as "a few" or "several".

## What it does

Finds a vague quantifier on something that the model is told to produce, where the prompt never
gives its number. Descriptions ("some users are new"), conditions and prohibitions are left alone,
and so are long prompts. In a short system prompt or template, only the parts of a reply count:
examples, options, questions. In a request of a line or two, it also finds "the top results" and
rates such as "now and then".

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
from promptvet.english import Clause, Matcher, table, words
from promptvet.rules.ambiguity._prompt_kinds import BRIEF, TERSE, is_request, is_within
from promptvet.rules.ambiguity._wordings import Wording, wordings
from promptvet.rules.finding import Fault, Fix

_COUNTED = Matcher("<vaguely_counted>")
_RATE = Matcher("<!how @vague_rates !PARTICIPLE")
_DIRECT = Matcher("( me | us | up with | in | out | up | of | down | what are )? ADV*")
_ADDED = Matcher("( @adding_words | , ) ADV*")
_TOPIC = Matcher("PREP&!with&!including | to")
_NUMBER = Matcher("NUM | SLOT")
_BARE_NUMBER = Matcher("<bare_count>")
_LISTED = Matcher(': !SLOT | ( : | "(" | — | such as | like ) _{1,6} ,')


def check(spec: Spec) -> Iterator[Fault]:
    if not is_within(spec, BRIEF):
        return
    seen: set[str] = set()
    for counted in wordings(spec, _COUNTED):
        noun = counted.phrase.last.lemma
        clause = counted.order(negated=counted.phrase.words[:2] == ("too", "many"))
        if clause and noun not in seen and _is_result(counted, clause) and not _is_settled(counted):
            seen.add(noun)
            yield _fault(counted, is_firm=clause.mood != "question" and is_request(spec, BRIEF))
    for rate in wordings(spec, _RATE) if is_within(spec, TERSE) else ():
        is_numbered = any("NUM" in sentence.terms for sentence in rate.neighbours(1, 1))
        clause = rate.order()
        if clause and clause.is_order and not is_numbered and not rate.is_glossed():
            suggestion = f'replace "{rate.text}" with a rate, such as "once in each reply"'
            problem = f'"{rate.text}" does not say how often'
            yield Fault("low", problem, rate.cite("no number"), suggestion)


def _is_result(counted: Wording, clause: Clause) -> bool:
    """Whether the things are the verb's result, and not what the request is about."""
    match, is_terse = counted.match, is_within(counted.spec, TERSE)
    noun, makes = counted.phrase.last.lemma, clause.verb in words("making_verbs")
    lead = clause.rest.cut(end=match.start)
    is_direct = not lead or bool(_DIRECT.fullmatch(lead))
    is_part = noun in words("countable_reply_parts")
    if not is_request(counted.spec):
        is_direct = is_direct or lead.words == ("with",)
        return makes and is_direct and is_part and not (match["loose"] or match["open"])
    if clause.mood != "command":
        return is_direct and not (match["loose"] or match["open"]) and match.start in clause.rest
    if match["open"] and not (is_terse and (makes or clause.negated)):
        return False
    # Of a choice among what exists, "multiple" says "more than one", and no number is missing.
    is_given = clause.verb in words("verbs_on_given_things")
    if match["loose"] and not (is_direct and is_part) and (is_given or not is_terse):
        return False
    if noun in ("time", "second", "minute", "attempt", "retry"):
        return is_direct or clause.verb in words("repeating_verbs")
    if counted.follows(_TOPIC) and not is_direct:
        is_unit = noun in words("size_units") and counted.before.last.word in ("in", "to", "into")
        return is_unit or clause.verb in words("dividing_verbs")
    is_placed = is_direct or bool(counted.follows(_ADDED))
    return (makes and (is_placed or len(lead) <= 3)) or (is_terse and is_placed and not is_given)


def _is_settled(counted: Wording) -> bool:
    """Whether the prompt gives a number for the noun, or lists the things themselves."""
    noun = counted.phrase.last.lemma
    if _LISTED.match(counted.after) or counted.after.words[-1:] == (":",):
        return True
    for sentence in counted.spec.document.sentences:
        for number in _NUMBER.finditer(sentence):
            if noun in sentence.whole.cut(number.end, number.end + 3).lemmas:
                return True
    onward = [counted.after, *(it.whole for it in counted.neighbours(0, 1)[1:])]
    numbers = (number for text in onward for number in _BARE_NUMBER.finditer(text))
    # A number of four digits is a year.
    return any((number.first.value or 0) < 1000 for number in numbers)


def _fault(counted: Wording, *, is_firm: bool) -> Fault:
    quantifier = counted.match["quantifier"]
    said = " ".join(quantifier.words)
    value = table("count_values").get(said, "3-5")
    things = counted.phrase.cut(quantifier.end).unquoted
    is_varied = said in ("various", "a variety of", "a range of") and "different" not in things
    wording = f"{value} different" if is_varied else value
    edit = counted.replace(quantifier, wording)
    fix = Fix(f'Say "{value}"', (edit,), f'"{counted.text}" means {value}')
    # "Enough tests to cover it" and "the top results" have no fluent form with a number put in.
    is_fluent = said in words("count_values") and said != "enough"
    return Fault(
        "medium" if is_firm else "low",
        f'"{quantifier.unquoted}" does not say how many {things}',
        counted.cite("no number"),
        f'give a number or a range, such as "{wording} {things}"',
        fix=fix if is_fluent else None,
    )
