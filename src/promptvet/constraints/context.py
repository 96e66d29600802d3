"""What headings and list lead-ins say about the instructions under them."""

import re
from typing import NamedTuple

from promptvet.constraints.clauses import split_clauses
from promptvet.constraints.model import Scope
from promptvet.constraints.noun_phrases import PRONOUN, scope_of_label, scope_of_phrase
from promptvet.constraints.scopes import inside_section, named_section, object_scope, subject_scope
from promptvet.constraints.vocabulary import Pattern, words
from promptvet.document import Document
from promptvet.document.parts import Section, Sentence
from promptvet.english.masking import mask

_MAX_LEAD_INS = 8
_NEGATIVE = Pattern(
    r"(?:\b(?:never|not|don'?ts?|won't|cannot|avoid|forbidden|prohibited|banned|disallowed"
    r"|refrain from|out of scope|non-goals)"
    r"(?: (?:to|do|ever|the|following|these|this|any|of|allowed|permitted|things|actions?"
    r"|behaviou?rs?|practices|list|use|include|@verbs|under any circumstances|at all costs))*"
    r"|❌|🚫)\W*$"
)
# Such lists mix what not to do with what to do about it.
_FAULTS = Pattern(
    r"\b(?:anti-?patterns?|pitfalls?|mistakes?|red flags?|bad|wrong|gotchas?|smells?|excuses?"
    r"|troubleshooting"
    r"|rationali[sz]ations?|traps?|failure|problems?|issues|errors|not to|to avoid|don'?ts)\b|❌"
)
_BOTH_WAYS = Pattern(
    r"\b(?:do'?s?|always|practices|patterns) ?(?:and|&|/|vs\.?) |\bif not\b|\bor not"
)
_CONDITIONAL = Pattern(
    r"\W*(?:\d+\W+)?(?:(?:only )?(?:if|when|whenever|unless|for|while|during|in case|otherwise"
    r"|on)\b"
    r"(?! (?:to|not to|example|instance|each|every|all|your|the (?:response|output|answer))\b))"
)
_EACH = Pattern(r"\b(?:for|in) (?P<phrase>(?:each|every) @noun_phrase)")
_DESCRIBES = Pattern(
    r"\b(?:you (?:will |may )?(?:receive|get|be given)|^\W*(?:the |user )?inputs?\b(?!.*output)"
    r"|symptoms|signs|look for|check for"
    r"|flag|detect|watch for|when to use|use (?:this skill|when)|triggers?|user (?:says|asks))\b"
)
_NUMBERED = Pattern(
    r"\b@numbered_modes~ (?:\d|[a-z]\b|@numbers)|^\W*(?:@word )?@numbered_modes\W*$"
)
_WORD = re.compile(r"[a-z][a-z'-]*")


class Context(NamedTuple):
    conditions: tuple[str, ...] = ()
    # The step, mode or audience that a heading sets its instructions apart for.
    modes: tuple[str, ...] = ()
    topic: str | None = None
    scope: Scope | None = None
    negated: bool = False
    # The list describes input or symptoms, so its fragments ask for nothing.
    descriptive: bool = False
    # The list holds faults as well as rules, and which is which cannot be told.
    unsure: bool = False


class Contexts:
    """The context of each sentence of a document."""

    def __init__(self, document: Document) -> None:
        self._known: dict[Section | Sentence | None, Context] = {None: Context()}
        headings = [section for section in document.sections if not section.tag]
        # A lone first heading is the prompt's name, not a subject within it.
        self._title = None
        if headings and all(other.level > headings[0].level for other in headings[1:]):
            self._title = headings[0]

    def of(self, sentence: Sentence, depth: int = 0) -> Context:
        lead_in = sentence.lead_in
        if lead_in is None or depth > _MAX_LEAD_INS:
            return self._under(sentence.block.section)
        if lead_in not in self._known:
            self._known[lead_in] = _after_lead_in(self.of(lead_in, depth + 1), lead_in)
        return self._known[lead_in]

    def _under(self, section: Section | None) -> Context:
        if section and section not in self._known:
            outer = self._under(section.parent)
            title = section.title.replace("_", " ")[:200]
            inner = _after_title(
                outer._replace(negated=False, unsure=outer.unsure or outer.negated), title
            )
            if section is self._title:
                inner = inner._replace(modes=(), topic=None, scope=None, unsure=False)
            self._known[section] = inner
        return self._known[section]


def _after_title(outer: Context, title: str) -> Context:
    masked = mask(title)
    inner = outer._replace(descriptive=bool(_DESCRIBES.search(masked)))
    if _NEGATIVE.search(masked) and not _BOTH_WAYS.search(masked):
        return inner._replace(negated=True, unsure=False)
    inner = inner._replace(unsure=outer.unsure or bool(_FAULTS.search(masked)))
    if _CONDITIONAL.match(masked):
        return inner._replace(conditions=(*outer.conditions, title.strip("*: ")))
    return under_label(inner, title, masked)


def under_label(outer: Context, title: str, masked: str) -> Context:
    """The context under a heading or label that is neither a condition nor a negation."""
    tokens = set(_WORD.findall(masked))
    outer = outer._replace(unsure=outer.unsure or bool(_DESCRIBES.search(masked)))
    if words("generic_titles").issuperset(tokens):
        return outer
    if len(tokens) <= 8 and (
        not tokens.isdisjoint(words("mode_titles")) or _NUMBERED.search(masked)
    ):
        return outer._replace(modes=(*outer.modes, title.strip("*: ")), topic=title)
    return outer._replace(topic=title, scope=scope_of_label(masked) or outer.scope)


def _after_lead_in(outer: Context, lead_in: Sentence) -> Context:
    if len(lead_in.words) <= 4 and not lead_in.words & {"each", "every", "should", "must"}:
        return _after_title(outer, lead_in.text)
    clause = split_clauses(lead_in)[-1]
    each = _EACH.search(lead_in.masked)
    scope = scope_of_phrase(each["phrase"]) if each else subject_scope(clause)
    if scope is None and clause.verb in words("producers") | words("includers"):
        scope = object_scope(clause)
    if scope is PRONOUN or (scope and scope.part.split()[-1] in words("generic_titles")):
        scope = None
    if section := named_section(lead_in.masked, lead_in.text):
        scope = inside_section(scope, section[0])
    announces = lead_in.masked.rstrip().endswith(":")
    negative = _NEGATIVE.search(lead_in.masked) and not _BOTH_WAYS.search(lead_in.masked)
    return outer._replace(
        conditions=outer.conditions + clause.conditions,
        topic=outer.topic if announces else lead_in.text,
        scope=scope or outer.scope,
        negated=bool(negative) if announces else False,
        unsure=outer.unsure or outer.negated,
        descriptive=bool(_DESCRIBES.search(lead_in.masked)),
    )
