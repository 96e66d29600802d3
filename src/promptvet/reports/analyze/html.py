"""Analyses as a page: what to fix, beside the prompt with its constraints and faults marked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

from promptvet.analysis.model import Analysis
from promptvet.analysis.summary import Summary, outcome_of
from promptvet.constraints.model import Family
from promptvet.document.prompt import Prompt
from promptvet.reports.analyze import wording
from promptvet.reports.html.listing import Mark, Turn, listing
from promptvet.reports.html.page import SHOWN, page
from promptvet.rules.finding import Evidence, Finding

# How many brackets can stand side by side in the margin. Further conflicts have only their links.
LANES = 3


class End(NamedTuple):
    """One of the places that a finding points at."""

    anchor: str
    evidence: Evidence


class Item(NamedTuple):
    """A finding, numbered in the order in which to deal with it."""

    number: int
    anchor: str
    finding: Finding
    ends: list[End]


class Section(NamedTuple):
    anchor: str
    analysis: Analysis
    faults: list[Item]
    advice: list[Item]
    turns: list[Turn]
    # For each lane, the part of a bracket that stands beside each line, counted over all turns.
    brackets: list[dict[int, str]]
    families: dict[Family, int]


def analysis_html(results: Iterable[tuple[Prompt, Analysis]], summary: Summary) -> Iterator[bytes]:
    """`summary` is read after the last of `results`."""
    sections = [
        _section(f"p{number}", *result)
        for number, result in enumerate(results, 1)
        if number <= SHOWN
    ]
    return page(
        "analyze",
        ("listing", "analyze"),
        sections=sections,
        summary=summary,
        wording=wording,
        outcome_of=outcome_of,
    )


def _section(anchor: str, prompt: Prompt, analysis: Analysis) -> Section:
    findings = sorted(analysis.findings, key=lambda each: each.category == "advice")
    items = [_item(n, f"{anchor}-f{n}", finding) for n, finding in enumerate(findings, 1)]
    faults = [item for item in items if item.finding.category != "advice"]
    turns = listing(prompt.messages, _marks(anchor, analysis, items))
    counts = Counter(constraint.family for constraint in analysis.constraints)
    families = {family: counts[family] for family in get_args(Family) if counts[family]}
    return Section(
        anchor, analysis, faults, items[len(faults) :], turns, _brackets(turns), families
    )


def _item(number: int, anchor: str, finding: Finding) -> Item:
    ends = (Evidence(finding.quote, finding.span, finding.label), *finding.related)
    return Item(number, anchor, finding, [End(f"{anchor}-{n}", end) for n, end in enumerate(ends)])


def _marks(anchor: str, analysis: Analysis, items: Sequence[Item]) -> Iterator[Mark]:
    for number, constraint in enumerate(analysis.constraints, 1):
        yield Mark(constraint.span, constraint.family, f"{anchor}-c{number}", constraint)
    for item in items:
        category = item.finding.category
        style = category if category in ("conflict", "advice") else "fault"
        yield from (Mark(end.evidence.span, style, end.anchor, item) for end in item.ends)
    for number, span in enumerate(analysis.not_analysed, 1):
        yield Mark(span, "foreign", f"{anchor}-n{number}", None)


def _brackets(turns: Sequence[Turn]) -> list[dict[int, str]]:
    """Joins the ends of each conflict that spans lines, in the first lane that has room."""
    conflicts = defaultdict(set)
    for row, line in enumerate(line for turn in turns for line in turn.lines):
        for mark in line.marks:
            if mark.style == "conflict":
                conflicts[mark.subject.number].add(row)
    lanes: list[dict[int, str]] = [{} for _ in range(LANES)]
    for rows in conflicts.values():
        first, last = min(rows), max(rows)
        free = (lane for lane in lanes if first not in lane)
        if first < last and (lane := next(free, None)) is not None:
            lane |= {row: "joins" if row in rows else "passes" for row in range(first, last)}
            lane |= {first: "starts", last: "ends"}
    return [lane for lane in lanes if lane]
