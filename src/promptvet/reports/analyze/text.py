"""An analysis in a terminal: what to fix first, and about one screen unless all is asked for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import fill

from promptvet.analysis.model import Analysis
from promptvet.analysis.summary import Summary, outcome_of
from promptvet.reports.analyze import wording
from promptvet.reports.check.text import COLOURS, TEXT_LIMIT
from promptvet.reports.escaping import one_line
from promptvet.reports.excerpts import columns
from promptvet.reports.screen import Screen
from promptvet.reports.wording import counted, place
from promptvet.rules.finding import Finding

SHOWN_FINDINGS = 5
SHOWN_REPEATS = 2
SHOWN_CONSTRAINTS = 8
LABEL_WIDTH = 12

_VERDICT_COLOURS = {"ok": "green", "rewrite": "red"}


def analysis_text(number: int, analysis: Analysis, screen: Screen, everything: bool) -> str:
    outcome = outcome_of(analysis)
    title = f"P{number} {place(analysis.source)}: {analysis.opening}"
    verdict = screen.paint(outcome.upper(), _VERDICT_COLOURS.get(outcome, "yellow"))
    if analysis.analysed or analysis.findings:
        verdict += f": {wording.tally(analysis.findings)}"
    parts = [
        [screen.paint(one_line(title, screen.width)), verdict],
        [*_findings(analysis.findings, screen, everything)],
        [_labelled("Suggestion", text, screen) for text in wording.general_suggestions(analysis)],
        [
            *(_labelled(label, text, screen) for label, text in wording.facts(analysis)),
            *_constraints(analysis, screen, everything),
            *_model_notes(analysis.model_notes, screen, everything),
            *(_labelled("Note", note, screen) for note in analysis.notes),
        ],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def summary_text(summary: Summary, screen: Screen) -> str:
    rows = [wording.TABLE_HEADER, *map(wording.table_cells, summary.rows)]
    excess = sum(width + 2 for width in _widths(rows)) - 2 - screen.width
    room = max(12, _widths(rows)[1] - max(0, excess))
    rows = [(number, one_line(opening, room), *rest) for number, opening, *rest in rows]
    widths = _widths(rows)
    lines = [
        "  ".join(cell + " " * (w - columns(cell)) for cell, w in zip(row, widths, strict=True))
        for row in rows
    ]
    lines = [screen.paint("Summary"), *map(str.rstrip, lines)]
    if hidden := summary.prompts - len(summary.rows):
        lines.append(f"and {hidden:,} more (--format jsonl lists all)")
    statistics = summary.statistics()
    lines += ["", *(f"{label}: {text}" for label, text in wording.statistics_lines(statistics))]
    if statistics.recommendations:
        lines += ["", screen.paint("Top recommendations")]
    for rank, text in enumerate(wording.recommendation_lines(statistics), 1):
        lines.append(_wrapped(f"{rank}. ", text, screen))
    return "\n".join(lines)


def _widths(rows: Sequence[tuple[str, ...]]) -> list[int]:
    return [max(map(columns, column)) for column in zip(*rows, strict=True)]


def _findings(findings: Sequence[Finding], screen: Screen, everything: bool) -> Iterator[str]:
    """Faults come before advice, which rests on heuristics."""
    shown: Counter[str] = Counter()
    hidden: Counter[str] = Counter()
    for finding in sorted(findings, key=lambda each: each.category == "advice"):
        full = shown.total() >= SHOWN_FINDINGS or shown[finding.rule] >= SHOWN_REPEATS
        if not everything and (full or finding.severity == "info"):
            hidden[finding.rule] += 1
            continue
        shown[finding.rule] += 1
        title = f"{finding.severity}[{finding.rule}]"
        heading = _wrapped("", f"{title}: {finding.message}", screen, indent=2)
        yield heading.replace(title, screen.paint(title, COLOURS[finding.severity]), 1)
        yield _wrapped("  ", wording.evidence(finding), screen)
        yield _wrapped("  help: ", finding.suggestion, screen)
    if hidden:
        rules = ", ".join(f"{count:,} {rule}" for rule, count in hidden.items())
        yield _wrapped("", f"--all also shows: {rules}", screen, indent=2)


def _constraints(analysis: Analysis, screen: Screen, everything: bool) -> Iterator[str]:
    constraints = analysis.constraints
    if not analysis.analysed:
        return
    checkable = sum(constraint.checkable for constraint in constraints)
    counts = f"{len(constraints):,}, of which code can check {checkable:,}"
    yield _labelled("Constraints", counts if constraints else "none", screen)
    shown = constraints if everything else constraints[:SHOWN_CONSTRAINTS]
    room = max(20, (screen.width - 16) // 2)
    quotes = [one_line(constraint.quote, room) for constraint in shown]
    width = max(map(len, quotes), default=0)
    for constraint, quote in zip(shown, quotes, strict=True):
        reading = one_line(wording.reading(constraint), max(20, screen.width - 16 - width))
        yield f"  {constraint.family:<12}{quote:<{width}}  {reading}"
    if hidden := len(constraints) - len(shown):
        yield f"  and {counted(hidden, 'other')} (--all shows them)"


def _model_notes(notes: Sequence[Finding], screen: Screen, everything: bool) -> Iterator[str]:
    for rule, model in wording.MODELS.items():
        own = [note for note in notes if note.rule == rule]
        for note in own if everything else own[:1]:
            yield _labelled(model, wording.model_note(note), screen)


def _labelled(label: str, text: str, screen: Screen) -> str:
    return _wrapped(f"{label:<{LABEL_WIDTH}}", text, screen).replace(label, screen.paint(label), 1)


def _wrapped(prefix: str, text: str, screen: Screen, indent: int | None = None) -> str:
    return fill(
        one_line(text, 2 * TEXT_LIMIT),
        max(40, screen.width),
        initial_indent=prefix,
        subsequent_indent=" " * (len(prefix) if indent is None else indent),
        break_on_hyphens=False,
    )
