"""What a reply opens or closes with: a greeting, a summary. It is read only to find conflicts."""

from collections.abc import Iterator
from dataclasses import dataclass

from promptvet.constraints.content_words import Stated, words_around
from promptvet.constraints.model import Clash, Family, Requirement
from promptvet.english import Clause, Matcher, is_negated, meaning, words

_PLACED = Matcher(
    "edge=@edge_words~ part=( WORD&!PREP ){0,3}? ( with | without | on | by ) thing=_+"
    " | edge=@edge_words ( sentence | line | thing | words ) part=( PREP ( WORD&!MODAL ){1,3}? )?"
    " ( MODAL ( ADV | NOT )? be | is ) thing=_+"
)
_PUT = Matcher(
    "thing=( WORD&!MODAL&!AUX&!VERB | to ){1,4}? ( MODAL | AUX | VERB )* only?"
    " ( at the very? edge=@edge_words | edge=( first | last ) $ )"
)
_ELEMENT = Matcher("( DET | ADJ | NUM | NOUN | POSS )* name=@bookends~ !( NOUN&!help )")
_DESCRIBES = Matcher("( GERUND | that | of | about | , ) _+")
# These can stand at only one end, so to name them is to place them.
ENDS = {"greeting": "start", "preamble": "start", "sign-off": "end"}
# A reply can open or close with both of these at once.
_ALIKE = (
    {"summary", "answer", "preamble"},
    {"reasoning", "preamble"},
    {"thanks", "sign-off"},
    {"thanks", "greeting", "preamble"},
    {"question", "call to action"},
)


@dataclass(frozen=True)
class Bookend(Requirement):
    element: str
    # "start" or "end".
    edge: str
    forbidden: bool = False
    kind: str = "bookend"
    family: Family = "structural"

    @property
    def forbids(self) -> bool:
        return self.forbidden

    def describe(self) -> str:
        return f"{'never ' * self.forbidden}{self.edge}s with the {self.element}"

    def clash(self, other: Requirement) -> Clash | None:
        if not isinstance(other, Bookend) or self.forbidden:
            return None
        both = {self.element, other.element}
        if other.forbidden:
            clashes = len(both) == 1 and self.edge == other.edge
        elif len(both) == 1:
            clashes = self.edge != other.edge and self.element in ("answer", "summary", "sources")
        else:
            # Anything may follow a greeting and still open the reply.
            are_apart = both.isdisjoint(ENDS) and not any(both <= alike for alike in _ALIKE)
            clashes = are_apart and self.edge == other.edge
        message = f"no reply can {self.edge} as both rules say"
        advice = f"keep one way to {self.edge}, or say which comes first"
        return Clash("edge-conflict", message, advice, "high") if clashes else None


def read(clause: Clause) -> Iterator[Stated]:
    if clause.mood not in ("command", "statement") or clause.modality == "may":
        return
    placed = _PLACED.search(clause.phrase) or _PUT.search(clause.subject and clause.phrase)
    placed = placed or _PUT.match(clause.rest)
    thing = placed["thing"] if placed else clause.object
    named = _ELEMENT.match(thing)
    element = meaning("bookends", named["name"]) if named else ""
    if not named or not (placed or element in ENDS):
        return
    edge = meaning("edge_words", placed["edge"]) if placed else ENDS[element]
    forbidden = is_negated(clause, named.end - 1)
    # What describes a thing that is asked for does not narrow the demand, as it would a ban.
    taken = [named.cut(named.end - 1) if forbidden else thing.cut(end=named.end)]
    if tail := _DESCRIBES.match(thing, named.end):
        taken += [] if forbidden else [tail]
    taken += [placed["edge"]] if placed else []
    leftover = words_around(clause, *taken) - words("edge_words") - words("light_verbs")
    leftover -= {*element.split(), "sentence", "line", "thing", "say", "list", "without", "belong"}
    yield Stated(Bookend(element, edge, forbidden), clause.phrase, leftover)
