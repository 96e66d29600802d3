"""Which part of the reply a requirement is about."""

import re
from dataclasses import replace

from promptvet.constraints.clauses import Clause
from promptvet.constraints.model import REPLY, Scope
from promptvet.constraints.noun_phrases import (
    PRONOUN,
    is_known,
    phrase_at,
    scope_of_label,
    scope_of_phrase,
)
from promptvet.constraints.vocabulary import Pattern, table, words
from promptvet.english.masking import FILL

_PER = Pattern(
    r"(?: (?:long|max|maximum|or \w+))?(?: (?:per|a(?= @parts)|(?:for|in|on) (?=each|every)"
    r"|in (?:a single|a|any one|any|one)(?= @parts)"
    r"|from (?:the same|a single|any one))"
    r"(?P<phrase> ?@noun_phrase)|,? (?P<each>each|apiece|in each(?=\W*$))\b(?! (?!@stop|max"
    r"|long)[a-z])"
    r"|,? (?P<total>(?:in )?total|in all(?=\W*$)|overall|altogether|combined)\b)"
)
_PLACE = Pattern(
    r"\b(?:in|for|to|of|within|throughout|from|inside|into|on) (?P<phrase>@noun_phrase)"
)
_PER_INSIDE = Pattern(r" per(?P<phrase> @word)(?P<each>)(?P<total>)")
_PLACE_AFTER = Pattern(
    r"(?: (?:anywhere|somewhere|only|long|at all|whatsoever|as possible))*"
    r" (?P<preposition>in|for|to|of|within|throughout|from|inside|on|under|around) "
    r"(?P<phrase>@noun_phrase)"
)
# Manner, reason and measure, which sound like places.
_NO_PLACE = Pattern(
    r"^(?:an?|one|\d+|@numbers) |\b(?:@tone_nouns|@languages|@data_formats|markdown|@cases|format"
    r"|form|order|total|length|detail"
    r"|depth|clarity|readability|brevity|consistency|emphasis|example|instance|cases|general|mind"
    r"|users?|me|circumstances|reason|purpose|context|situation|forms|end|beginning|start|particular"
    r"|addition|all) ?$"
)
_PLACE_BEFORE = Pattern(r"\W*(?:\w+, )?(?:in|for|within|inside|under) (?P<phrase>@noun_phrase)")
_OWNER = Pattern(
    r"(?:\b(?P<each>each|every|none)(?: (?:one|of them|of those|of these|of which))?"
    r"(?: (?:of|with|being|having|holding|containing|to"
    r"|@modals|be|is|are|limited to|no|not)\b)*"
    r"|(?P<phrase>(?:\b(?:@determiners|@ordinals) )*(?:@word )?\b"
    r"(?:@known_noun|(?:chunk|group|block|piece|batch)e?s)),?"
    r"(?: (?:of|with|containing|having|(?:that|which)(?:'s| is| are| has| have| contains?))| ?\()"
    r"(?: (?:no|not|a length of|a limit of)\b)?) ?$"
)
_PASSIVE = Pattern(r" (?:@modals )?(?:be|is|are) \w+")
_COMPARATIVE = Pattern(r"(?:longer than|shorter than|exceeding) ")
_COMPARED = Pattern(r"(?:\b(?:an?|no|any) |^)(?P<phrase>(?:@word )?(?!@stop|be\b)@word) $")
_SAYS_WHAT = Pattern(r" an? (?:@word,? ){0,2}@genres of ")
_LISTED_PART = Pattern(r"\W*an? (?P<phrase>(?:@word ){0,3}@known_noun) ")
_BEFORE_ASIDE = Pattern(r"\b(?P<phrase>(?:(?!@stop)@word )?[a-z]+[^su\W]s) \($")
_EACH_SUBJECT = Pattern(
    r"\b(?P<phrase>(?:each|every|(?<=where\s)no) (?:@word )?@known_noun)"
    r"(?: (?:@finite|be|being|of|no|not|at|to|\w+ing))* $"
)
_PLURAL = Pattern(r"\b(?:@parts|@countables|(?!this|does|always)[a-z]{2,}[^su\W]s)\b")
_SECTION = Pattern(
    r"\b(?:(?:sub-?)?section|heading|header)s?,? "
    r"(?:called|named|titled|entitled|label+ed|headed):? "
    r"(?P<after>)|\bunder (?:the|an?) (?:heading|header|section) (?=@literal)"
    r"|\b(?:the|an?) (?P<before>@literal|(?:(?!@stop)@word ){0,2}?(?!@stop)@word)"
    r":? (?:section|(?<=\"\s)heading)\b"
)
_NAME = re.compile(
    r"\**(?:[A-Z][A-Z&/'\d-]+\b(?: [A-Z&][A-Z&/'\d-]*\b)*|[A-Z]\w*(?: [A-Z]\w*)*|\w+)"
)
_COUNTED = Pattern(r"\d|@numbers")
_RULING = Pattern(
    r"(?:@word ){1,4}?(?:@allowed|@forbidden|@required|appears?|occurs?|used|included)"
)
# Their subject lays down the rule, and is no part of the reply.
_DEMANDING = frozenset(
    "render display avoid expect require reject call prevent allow permit".split()
)
_SHAPING = frozenset(
    "keep limit make cap restrict hold format start begin end finish close open conclude wrap "
    "put prefix capitalize capitalise structure trim fit phrase enclose sign type render".split()
)


def object_scope(clause: Clause, end: int = 1 << 30) -> Scope | None:
    """The part that the clause's verb acts on, as far as it is named before `end`."""
    phrase = phrase_at(clause.text, clause.verb_end, end) if clause.verb else None
    return scope_of_phrase(phrase["phrase"]) if phrase else None


def subject_scope(clause: Clause) -> Scope | None:
    phrase = phrase_at(clause.subject, 0)
    scope = scope_of_phrase(phrase["phrase"]) if phrase else None
    if (
        phrase
        and scope
        and (owner := _PLACE.match(clause.subject, phrase.end()))
        and not owner[0].startswith("to ")
    ):
        outer = scope_of_phrase(owner["phrase"])
        if phrase[0].startswith("everything") and outer and not is_known(outer.part.split()[-1]):
            return REPLY
        if (scope.whole or scope.part in ("letter", "part")) and not (
            outer and outer.part in table("parts").values() and "number" in phrase[0]
        ):
            return outer or scope
    return scope


def distributed_scope(clause: Clause, start: int, end: int) -> Scope | None:
    """The scope that words beside an amount give it: "per bullet", "each", "a title of"."""
    text = clause.text
    per = _PER.match(text, end) or _PER_INSIDE.search(text, start, end)
    if not per and end <= clause.verb_start and (passive := _PASSIVE.match(text, end)):
        per = _PER.match(text, passive.end())
    if per and per["total"]:
        return REPLY
    if per and per["phrase"]:
        return scope_of_phrase(f"each {per['phrase']}")
    aside = _BEFORE_ASIDE.before(text, start, 60)
    if aside and clause.verb not in words("speakers") | {"be", "make"} and not clause.subject:
        return scope_of_phrase(aside["phrase"])
    if repeated := _EACH_SUBJECT.before(text, start, 70):
        return scope_of_phrase(repeated["phrase"])
    if not clause.verb and (listed := _LISTED_PART.fullmatch(text[:start])):
        return scope_of_phrase(listed["phrase"])
    if _COMPARATIVE.match(text, start) and (compared := _COMPARED.before(text, start, 40)):
        return scope_of_phrase(compared["phrase"])
    owner = _OWNER.before(text, start, 70)
    # "Each reply is an essay of 200 words" says what the reply is.
    if (
        owner
        and owner["phrase"]
        and clause.verb == "be"
        and _SAYS_WHAT.match(text, clause.verb_end)
    ):
        return None
    if owner and owner["phrase"] and not (per and per["each"]):
        scope = scope_of_phrase(owner["phrase"])
        measures = scope is not None and scope.whole and "length" in owner["phrase"]
        holds_all = scope is not None and scope.part.split()[-1] in ("table", "list")
        return None if measures or holds_all else scope
    if per or owner or text.startswith("none ", start):
        earlier = clause.sentence.masked[: clause.start + start]
        plurals = [noun[0] for noun in _PLURAL.finditer(earlier) if noun[0].endswith("s")]
        known = [noun for noun in plurals if is_known(noun.split()[0])]
        return scope_of_phrase(f"each {(known or plurals)[-1]}") if plurals else PRONOUN
    return None


def find_scope(clause: Clause, start: int, end: int, *, is_amount: bool) -> Scope | None:
    """The part that the clause itself names for a requirement at `start:end`."""
    made = object_scope(clause, start) if clause.verb in words("producers") else None
    purposes = not is_amount and not (made and made.part.split()[-1] in words("genres"))
    if named := place_at(clause, end, purposes=purposes) or _opening_place(clause):
        return named
    # "Emoji must not appear in the title" names its place after the verb.
    ruling = _RULING.match(clause.text, clause.verb_start) if end <= clause.verb_start else None
    if ruling and (named := place_at(clause, ruling.end())):
        return named
    if clause.verb in _DEMANDING and clause.subject and " be " not in clause.text:
        return None
    in_predicate = start >= clause.verb_start or (
        clause.subject.startswith("no ") and end > clause.verb_end
    )
    if clause.subject and in_predicate and (scope := subject_scope(clause)):
        return scope
    phrase = phrase_at(clause.text, clause.verb_end, start if start > clause.verb_end else end)
    is_own_object = not phrase or not clause.verb or clause.subject or phrase.end() >= end
    scope = scope_of_phrase(phrase["phrase"]) if phrase and not is_own_object else None
    if (
        scope
        and scope.part in ("word", "phrase", "keyword", "term", "name")
        and scope.which != "each"
    ):
        scope = None
    is_recipient = phrase and clause.verb in ("offer", "give", "send", "show") and is_amount
    if phrase and (
        clause.verb == "call"
        or (is_recipient and phrase.end() >= start and phrase["phrase"].startswith("the "))
    ):
        scope = None
    if phrase and _COUNTED.match(phrase["phrase"]) and clause.text.startswith("and ", phrase.end()):
        scope = None
    if phrase and phrase["phrase"].strip() in words("formats"):
        scope = None
    if clause.verb in words("includers") - _SHAPING and (start <= clause.verb_end or not is_amount):
        scope = None
    if phrase and scope and (scope.whole or _acts_on(clause.verb, scope, phrase["phrase"])):
        return scope
    return scope_of_label(clause.label)


def _acts_on(verb: str, scope: Scope, phrase: str) -> bool:
    """Whether the object is text being made ("keep the title"), not its topic ("explain tides")."""
    if verb in ("follow", "obey", "answer"):
        return False
    if verb in _SHAPING or phrase.startswith(("each ", "every ")):
        return True
    if verb in words("producers"):
        return verb not in ("list", "tell", "name", "ask", "show", "present") or is_known(
            scope.part
        )
    if verb in words("speakers"):
        return phrase.startswith("your ") and is_known(scope.part)
    is_noun = scope.which is not None or phrase.split()[0] in words("determiners")
    return is_known(scope.part) or (
        is_noun and verb in words("verbs") and verb not in words("includers") | words("casters")
    )


def place_at(clause: Clause, at: int, *, purposes: bool = True) -> Scope | None:
    """The part named just after `at`: "in the title", "under Risks", or "for comparisons"."""
    place = _PLACE_AFTER.match(clause.text, at)
    if not place or _NO_PLACE.search(place["phrase"]):
        return None
    scope = scope_of_phrase(place["phrase"])
    if scope is None or scope is PRONOUN:
        return None
    preposition, written = place["preposition"], clause.raw[place.start("phrase") :]
    if scope.whole or (is_known(scope.part.split()[-1]) and preposition != "of"):
        return scope
    if preposition == "under" and written[:1].isupper():
        return Scope("section", name=scope.part)
    if preposition == "to" and scope.which == "each" and clause.verb in words("includers"):
        return scope
    holds = preposition in ("in", "inside", "within", "throughout", "around") and (
        purposes or written.startswith("the ")
    )
    return scope if holds or (purposes and preposition == "for") else None


def _opening_place(clause: Clause) -> Scope | None:
    place = _PLACE_BEFORE.match(clause.text)
    phrase = place["phrase"].partition(",")[0] if place else ""
    scope = scope_of_phrase(phrase) if phrase and not _NO_PLACE.search(phrase) else None
    is_part = scope and (scope.whole or is_known(scope.part.split()[-1]))
    return scope if is_part or phrase.startswith(("each ", "every ")) else None


def named_section(text: str, raw: str) -> tuple[str, int, int] | None:
    """The section that a text names, with the stretch that names it."""
    match = _SECTION.search(text) if "section" in text or "head" in text else None
    if not match:
        return None
    if match["before"]:
        name = raw[match.start("before") : match.end("before")].strip("\"'`“”‘’*: ")
        is_name = FILL in match["before"] or name[0].isupper()
        return (name, match.start(), match.end()) if is_name else None
    at = match.end()
    if text[at : at + 1] in ('"', "`"):
        end = text.find(text[at], at + 1) + 1
    else:
        end = name_match.end() if (name_match := _NAME.match(raw, at)) else at
    name = raw[at:end].strip("\"'`“”‘’*#:., ")
    return (name, match.start(), end) if name else None


def inside_section(scope: Scope | None, name: str) -> Scope:
    section = Scope("section", name=name)
    if scope and scope.which is not None and scope.part != "section":
        return replace(scope, within=section)
    return section
