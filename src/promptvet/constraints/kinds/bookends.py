"""What a reply opens or closes with, where no wording is given: a greeting, a summary, the answer.

It is read only to find conflicts.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from promptvet.constraints.clauses import Clause
from promptvet.constraints.frames import ends_noun, find_frame
from promptvet.constraints.kinds.edges import Edge
from promptvet.constraints.kinds.formats import Format
from promptvet.constraints.kinds.wording import Wording
from promptvet.constraints.model import REPLY, Clash, Family, Mention, Requirement
from promptvet.constraints.polarity import negation
from promptvet.constraints.quantities import Bounds
from promptvet.constraints.vocabulary import Pattern, define, meaning, table
from promptvet.document import Document

_GREETS = frozenset({"greet", "greeting", "greetings", "salutation", "salutations", "pleasantries"})
TRIGGERS = (
    frozenset(
        "start begin open preface lead end finish conclude close sign first last final".split()
    )
    | _GREETS
    | {
        "preamble",
        "preambles",
        "straight",
        "apologize",
        "apologise",
        "introduction",
        "intro",
        "signature",
        "signoff",
        "closing",
        "top",
        "bottom",
        "front",
    }
)

CUE = Pattern(r"\b(?:@bookends|greet|sign|straight|right|directly|apologi)")

# These can stand at only one end, so to name them is to place them.
_PLACED = {"greeting": "start", "preamble": "start", "sign_off": "end"}
_NEVER_STOCK = ("answer", "code", "notice", "name", "identifier", "timestamp", "sources")
_INCLUDES = {
    "preamble": ("greeting", "restatement", "thanks", "explanation"),
    "question": ("offer",),
}
# The two name one thing often enough that both can be asked for.
_ALIKE = (
    {"summary", "answer"},
    {"reasoning", "explanation"},
    {"reasoning", "preamble"},
    {"summary", "preamble"},
    {"answer", "code"},
    {"explanation", "answer"},
    {"explanation", "summary"},
    {"explanation", "preamble"},
    {"thanks", "sign_off"},
    {"thanks", "greeting"},
    {"name", "greeting"},
    {"name", "sign_off"},
    {"name", "heading"},
    {"question", "call_to_action"},
    {"question", "offer"},
    {"offer", "call_to_action"},
    {"next_steps", "call_to_action"},
    {"next_steps", "summary"},
    {"preamble", "greeting"},
)


@dataclass(frozen=True)
class Bookend(Requirement):
    element: str
    # "start" or "end".
    edge: str
    forbidden: bool = False
    # It is to be the very first or last thing, and not just present.
    outermost: bool = True
    kind: str = "bookend"
    family: Family = "structural"

    @property
    def forbids(self) -> bool:
        return self.forbidden

    @property
    def topics(self) -> tuple[str, ...]:
        return ("edges", "repeat_request")

    def describe(self) -> str:
        return f"{'never ' * self.forbidden}{self.edge}s with the {self.element.replace('_', '-')}"

    def clash(self, other: Requirement) -> Clash | None:
        if isinstance(other, Format) and other.format == "json" and other.is_data:
            fits = self.forbidden or self.element not in _PLACED
            advice = "move that text into a field of the JSON, or drop it"
            return (
                None
                if fits
                else Clash("edge-conflict", f"JSON cannot {self.edge} this way", advice)
            )
        theirs = _as_bookend(other)
        if theirs is None or theirs.edge != self.edge or (self.forbidden and theirs.forbidden):
            return None
        elements = {self.element, theirs.element}
        if theirs.element == "stock_phrase" and self.element not in _NEVER_STOCK:
            return None
        if self.forbidden or theirs.forbidden:
            banned = self if self.forbidden else theirs
            clashes = elements <= {banned.element, *_INCLUDES.get(banned.element, ())}
        else:
            # Only the answer must come before even a greeting; a reply may greet, then summarise.
            firm = self.outermost and theirs.outermost
            clashes = (
                len(elements) == 2 and elements not in _ALIKE and (firm or "answer" in elements)
            )
        advice = f"keep one way to {self.edge}, or say which comes first"
        message = f"no reply can {self.edge} as both rules say"
        return Clash("edge-conflict", message, advice, "high") if clashes else None


_WORDING = Pattern(r"\W*(?P<opening>@bookend_wording)")


def _as_bookend(requirement: Requirement) -> Bookend | None:
    if isinstance(requirement, Bookend):
        return requirement
    if requirement.kind == "repeat_request":
        return Bookend("restatement", "start", requirement.forbids)
    if not isinstance(requirement, Edge) or len(requirement.options) > 1:
        return None
    edge = "start" if requirement.kind == "starts_with" else "end"
    [text] = requirement.options
    wording = None if requirement.forbidden else _WORDING.match(text.lower())
    if wording:
        return Bookend(meaning("bookend_wording", wording["opening"]), edge)
    if not requirement.forbidden and (label := table("bookends").get(text.lower().rstrip(":"))):
        return Bookend(label, edge)
    if text == "?" or (text.endswith("?") and not requirement.forbidden):
        return Bookend("question", edge, requirement.forbidden)
    # A whole stock sentence is not the answer, nor any notice.
    is_stock = not requirement.forbidden and len(text.split()) > 2 and not text.endswith(":")
    return Bookend("stock_phrase", edge) if is_stock else None


define("bookend", r"(?:(?:@determiners) )*(?:(?!@stop)@word,? ){0,3}?(?P<element>@bookends)")
_BY_VERB = Pattern(
    r"\b(?:(?P<start>@openers_of_text~)|(?!sign)@closers_of_text~)(?: off| out)?+"
    r"(?P<object>(?: (?!with\b)[\w'-]+){0,4}?) "
    r"(?:with|on|by(?: giving| stating| providing)?) @bookend"
)
_BY_PLACE = Pattern(
    r"\b(?:put|place|give|state|add|include|append|save|leave|keep|ask|offer|write|list|make"
    r"|tack) @bookend"
    r" (?:(?P<start>first\b|up front|at the (?:very )?(?:start|beginning|top)"
    r"|as the (?:very )?(?:first|opening))"
    r"|(?:the (?:very )?)?last\b|(?:at|for|until|onto) the (?:very )?(?:end|bottom)|as the "
    r"(?:very )?(?:last|final|closing))"
    r"(?P<object> of(?: @word){1,3})?"
)
_BY_POSITION = Pattern(
    r"\b(?:(?P<start>first|opening)|last|final|closing) (?:sentence|line|thing|paragraph|words?)"
    r"(?P<object> (?:of|in)(?: @word){1,3}?| you \w+)? "
    r"(?:@modals(?: always| never| not)?(?: be)?|is(?: always)?) @bookend"
)
_AS_SUBJECT = Pattern(
    r"\W*@bookend (?:(?:@modals|always|never|not) )*(?:be|is|comes?|go|goes|appears?|belongs?)"
    r" (?:(?P<start>(?:the (?:very )?)?first\b|at the (?:very )?(?:start|beginning|top))"
    r"|(?:the (?:very )?)?(?:last|final)\b|at the (?:very )?(?:end|bottom))(?P<object>)"
)
_STRAIGHT = Pattern(
    r"\b(?:get|go|jump|dive|cut|start|launch) (?:straight|right|directly) (?:in)?to the "
    r"(?:answer|point)"
)
_DOES = Pattern(
    r"\b(?:(?P<greets>greet(?:ing)?) (?:the|each|every|them|users?|customers?)|sign(?:ing)? off)\b"
)
_COMPARES = Pattern(r" (?:longer|of more|over|exceeding)\b")
_NEVER_APOLOGISE = Pattern(
    r"\W*(?:never|do not|don't) apologi[sz]e"
    r"(?: (?:in|to) (?:@determiners )?(?:@reply_nouns~|@anyone~))?\W*$"
)
_SOME_TURNS = Pattern(r"\b(?:first|later|subsequent|follow-up|last|final) @reply_nouns~")
_NAMED = Pattern(r"(?<![\w-])@bookends")


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    text = clause.text
    if _NEVER_APOLOGISE.match(text, clause.head):
        apologies = Wording(("sorry", "apologize", "apologise", "apologies"), Bounds(max=0))
        yield Mention(apologies, clause.head, clause.verb_end, REPLY)
    placed = _BY_VERB.search(text) or _BY_PLACE.search(text) or _BY_POSITION.search(text)
    placed = placed or _AS_SUBJECT.match(text, clause.head)
    if placed and (
        ends_noun(text, placed.end("element"))
        or placed["element"].endswith(("ing", "restate"))
        or "ing " in placed["element"]
    ):
        forbidden = negation(clause, placed.end() - 1, placed.end()) is not None
        edge = "start" if placed["start"] else "end"
        bookend = Bookend(meaning("bookends", placed["element"]), edge, forbidden)
        if bookend.element == "statement":
            bookend = Bookend("question", edge, not forbidden)
        # "Start with the code" may be a first step of the work.
        is_step = placed.re is _BY_VERB.regex and bookend.element in ("code", "sources")
        of_reply = placed["object"] or clause.subject or not is_step
        if of_reply and (forbidden or not clause.permits):
            scope = REPLY if placed.re is _BY_POSITION.regex else None
            yield Mention(bookend, *placed.span(), scope)
    elif straight := _STRAIGHT.search(text):
        if negation(clause, *straight.span()) is None:
            yield Mention(Bookend("preamble", "start", forbidden=True), *straight.span(), REPLY)
    elif does := _DOES.search(text):
        element = "greeting" if does["greets"] else "sign_off"
        forbidden = negation(clause, *does.span()) is not None
        if forbidden or not clause.permits:
            bookend = Bookend(element, _PLACED[element], forbidden, outermost=False)
            turns = _SOME_TURNS.search(text)
            yield Mention(bookend, *does.span(), REPLY, condition=turns[0] if turns else None)
    else:
        yield from _named(clause)


def _named(clause: Clause) -> Iterator[Mention]:
    for match in _NAMED.finditer(clause.text):
        element = table("bookends").get(match[0])
        if element in _PLACED and ends_noun(clause.text, match.end()):
            frame = find_frame(clause, *match.span())
            if (
                frame
                and not frame.implied
                and not _COMPARES.match(clause.text, match.end())
                and (frame.forbidden or frame.how != "bare")
            ):
                bookend = Bookend(element, _PLACED[element], frame.forbidden, outermost=False)
                yield Mention(bookend, frame.start, match.end(), condition=frame.purpose)
