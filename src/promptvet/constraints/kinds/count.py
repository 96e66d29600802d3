"""How many bullets, sections, headings, rows, highlights or other things a reply has."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from promptvet.constraints import quantities
from promptvet.constraints.clauses import Clause
from promptvet.constraints.kinds.length import Length, amount_of
from promptvet.constraints.measures import Measure, find_measures
from promptvet.constraints.model import REPLY, Clash, Mention, Requirement, Result, Scope
from promptvet.constraints.polarity import negation
from promptvet.constraints.quantities import Bounds, find_frequency
from promptvet.constraints.replies import COUNTED_UNITS, Passage
from promptvet.constraints.vocabulary import Pattern, table, words
from promptvet.document import Document
from promptvet.english.masking import SLOT

TRIGGERS = quantities.TRIGGERS | {"#", SLOT}
CUE = Pattern(
    r"@number\+?[ -]+[a-z]|[:=<>≤≥] ?@number|(?:@comparators|at|to|is|of) @number|\bhead|words"
)

_COUNTERS = COUNTED_UNITS - {"steps", "questions", "emoji", "exclamation_marks"}
_MARKUP = {
    "bullets": "bullets",
    "numbered_items": "numbered_list",
    "headings": "headings",
    "heading_levels": "headings",
    "rows": "table",
    "columns": "table",
    "tables": "table",
    "code_blocks": "code_block",
    "links": "links",
    "highlights": "markdown",
}


@dataclass(frozen=True)
class Count(Length):
    kind: str = "count"

    @property
    def checkable(self) -> bool:
        return self.unit in _COUNTERS and not self.bounds.variable

    @property
    def markup(self) -> str | None:
        return _MARKUP.get(self.unit) if self.bounds.low else None

    @property
    def literals(self) -> tuple[str, ...]:
        return ("#",) if self.unit == "hashtags" and self.bounds.low else ()

    @property
    def topics(self) -> tuple[str, ...]:
        return ("items" if self.unit in _LIST_UNITS else self.unit,)

    def clash(self, other: Requirement) -> Clash | None:
        if not isinstance(other, Count) or other.bounds.low <= self.bounds.high:
            return None
        if other.unit != self.unit and other.unit not in _COVERS.get(self.unit, ()):
            return None
        things = self.unit.replace("_", " ")
        return Clash(
            "count-conflict",
            f"no number of {things} satisfies both rules",
            f"settle on one number of {things}, or say when each rule applies",
        )


_LIST_UNITS = ("items", "bullets", "numbered_items", "steps")
# A limit on the first is also one on the others.
_COVERS = {
    "items": ("bullets", "numbered_items"),
    "steps": ("numbered_items",),
    "numbered_items": ("steps",),
}


@dataclass(frozen=True)
class HeadingLevel(Requirement):
    """A heading of this level is required; with `deepest`, none may be deeper."""

    level: int
    deepest: bool = False
    kind: str = "heading_level"
    family = "structural"

    @property
    def markup(self) -> str | None:
        return None if self.deepest else "headings"

    def describe(self) -> str:
        return f"{'no heading below' if self.deepest else 'a heading of'} level {self.level}"

    def check(self, passage: Passage) -> Result:
        levels = [level for level, _ in passage.layout.headings]
        if self.deepest:
            deeper = sum(level > self.level for level in levels)
            return Result.of(
                not deeper, f"{amount_of(deeper, 'headings')} below level {self.level}"
            )
        found = levels.count(self.level)
        return Result.of(found > 0, f"{amount_of(found, 'headings')} of level {self.level}")

    def clash(self, other: Requirement) -> Clash | None:
        asked = isinstance(other, HeadingLevel) and not other.deepest and other.level > self.level
        message = "a heading is required at a level that is ruled out"
        return (
            Clash("format-conflict", message, "allow that level")
            if asked and self.deepest
            else None
        )


_LEVEL = Pattern(
    r"\b(?:level[- ](?P<a>[1-6]|one|two|three|four)|h(?P<b>[1-6])) (?:markdown )?head(?:ing|er)s?"
    r"|\bhead(?:ing|er)s?(?P<between>(?: @word){0,9}?) level (?P<c>[1-6])\b"
)
_EACH_TURN = Pattern(
    r"\b(?:(?:per|each|every|first|opening) (?:turn|message|reply|response|answer)|at a time)"
)
_FOR_EACH_OF = Pattern(r" for each of (?:the|these) (\d{1,4}|@numbers) ")
_WHICH_TABLE = Pattern(r"\bthe (@word) table\b")
_LEADS_TO_AMOUNT = Pattern(r"(?: @word){1,4} with | (?:each|every) @word | ")
_CEILING = Pattern(r"\b(?:up to|exceed|beyond|deeper than|at most|maximum|below)\b")
_CAPITAL_WORDS = Pattern(
    r"\bwords (?:that are |written )?@in_capitals|\b(?:all[- ]caps|capitali[sz]ed) words"
)
_TURNS = ("responses", "replies", "messages")
_PICKS = frozenset({"recommend", "pick", "choose", "select", "identify", "highlight", "name"})
_HOLDS = frozenset({"build", "assign", "tag", "cover", "get", "need", "hold", "stick", ""})
_DIVIDES = frozenset({"break", "split", "divide", "organize", "organise", "structure", "group"})
_HAS = Pattern(
    r"\b(?:@producers~|@includers~|@state_verbs~|covers?|assign|from|with|of|be|to|into|in|and) "
    r"(?:me |us |up with |them |it |the (?!top)@word )?(?:the top |your top |top |an? )?(?:no "
    r"|not )?$"
)


def read(clause: Clause, document: Document) -> Iterator[Mention]:
    for measure in find_measures(clause):
        asked = measure.unit not in words("units") and _is_asked_for(clause, measure)
        if asked or (measure.unit not in words("units") and _is_implied(clause, measure)):
            quantity = measure.quantity
            divides = clause.verb in _DIVIDES and clause.text.endswith("into ", 0, quantity.start)
            in_table = measure.unit in ("rows", "columns") and not (
                measure.scope and measure.scope.which
            )
            scope = REPLY if in_table or divides else measure.scope
            which_table = _WHICH_TABLE.search(clause.text) if in_table else None
            if (
                measure.unit == "questions"
                and (scope or REPLY).whole
                and _EACH_TURN.search(clause.text[: quantity.end + 30].partition(", one")[0])
            ):
                scope = Scope("turn", "each")
            count = Count(measure.unit, _bounds(measure))
            about = which_table[1] if which_table else measure.about
            # "The top 3" are picked from more.
            picked = clause.text.endswith("the top ", 0, quantity.start) and clause.verb in _PICKS
            times = _FOR_EACH_OF.match(clause.text, quantity.end)
            if times and (each := count.bounds.min) and each == count.bounds.max:
                total = each * int(table("numbers").get(times[1], times[1]))
                count, scope, about = Count(count.unit, Bounds(total, total)), REPLY, None
            yield Mention(
                count,
                quantity.start,
                quantity.end,
                scope,
                about=about,
                yields=picked,
                implied=not asked,
            )
    if "head" in clause.text:
        yield from _heading_levels(clause)
    capitals = _CAPITAL_WORDS.search(clause.text) if "words" in clause.text else None
    if capitals and (often := find_frequency(clause, capitals.end())):
        yield Mention(Count("capital_words", often.bounds), capitals.start(), often.end, REPLY)


def _bounds(measure: Measure) -> Bounds:
    bounds = measure.quantity.bounds
    # "Highlight 3 phrases" is met by a reply that also has a bold title.
    is_floor = measure.quantity.bare and measure.unit in ("highlights", "placeholders", "headings")
    return replace(bounds, max=None) if is_floor and bounds.min == bounds.max else bounds


def _is_asked_for(clause: Clause, measure: Measure) -> bool:
    quantity = measure.quantity
    if measure.unit == "hashtags" and quantity.bounds.max == 0:
        return False
    if measure.unit in _COUNTERS and measure.unit not in ("items", "responses", "links"):
        return not quantity.bare or clause.mood != "fragment" or quantity.start <= clause.head + 2
    is_place = clause.verb not in words("speakers") or measure.unit in _TURNS
    if is_place and clause.text.endswith(" in ", 0, quantity.start):
        return False
    if not quantity.bare:
        stands_alone = len(clause.text[quantity.end :].split()) <= 4
        return (clause.verb not in words("receivers") or bool(clause.subject)) and (
            clause.mood != "fragment" or stands_alone
        )
    makes = (
        clause.verb in words("producers")
        or clause.verb in words("includers") - {"highlight"}
        or clause.verb in _HOLDS
        or clause.verb in _DIVIDES
    )
    makes = makes and bool(clause.verb or clause.subject)
    return (makes or bool(clause.label)) and _HAS.before(
        clause.text, quantity.start, 30
    ) is not None


def _is_implied(clause: Clause, measure: Measure) -> bool:
    """ "Back it up with four reasons" and "give each question five options" take it for granted."""
    before = clause.text[clause.verb_end : measure.quantity.start]
    is_order = clause.mood == "command" and clause.verb not in words("inspectors")
    return is_order and _LEADS_TO_AMOUNT.fullmatch(before) is not None


def _heading_levels(clause: Clause) -> Iterator[Mention]:
    for match in _LEVEL.finditer(clause.text):
        deepest = bool(_CEILING.search(match["between"] or ""))
        if deepest or negation(clause, *match.span()) is None:
            level = int(
                table("numbers").get(number := match["a"] or match["b"] or match["c"], number)
            )
            yield Mention(HeadingLevel(level, deepest), match.start(), match.end(), REPLY)
