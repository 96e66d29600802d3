"""What the terminal and Markdown reports of an analysis both say. Nothing here is escaped."""

from collections import Counter
from collections.abc import Iterator, Sequence

from promptvet.analysis.model import Analysis, StatedConstraint
from promptvet.analysis.remarks import finding_suggestion
from promptvet.analysis.summary import Row, Statistics
from promptvet.metrics.quoting import quoted
from promptvet.metrics.risk import Risk
from promptvet.reports.escaping import one_line
from promptvet.reports.wording import counted
from promptvet.rules.finding import SEVERITIES, Finding

TABLE_HEADER = ("#", "Prompt", "Density", "Mixing", "Order", "Findings", "Verdict")
MODELS = {"claude-note": "Claude", "gpt-note": "GPT"}


def tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    grades = [f"{counts[severity]:,} {severity}" for severity in SEVERITIES if counts[severity]]
    return ", ".join(grades) or "no findings"


def evidence(finding: Finding) -> str:
    ends = [(finding.quote, finding.span), *((end.quote, end.span) for end in finding.related[:3])]
    return ", ".join(f"{quoted(quote)} (line {span.line})" for quote, span in ends)


def general_suggestions(analysis: Analysis) -> list[str]:
    """The suggestions that no finding shows."""
    shown = set(map(finding_suggestion, analysis.findings))
    return [suggestion for suggestion in analysis.suggestions if suggestion not in shown]


def facts(analysis: Analysis) -> Iterator[tuple[str, str]]:
    """Labelled lines: what is measured first, then the heuristics."""
    if not analysis.analysed:
        return
    yield from _risk(analysis.risk)
    intent, scores = analysis.intent, analysis.scores
    label = f"{intent.label.replace('_', ' ')} ({intent.confidence:.0%} confident)"
    yield "Intent", "unclear" if intent.unclear else label
    if analysis.context_needs:
        yield "Needs", ", ".join(need.replace("_", " ") for need in analysis.context_needs)
    minutes = "" if intent.unclear else f"; about {analysis.estimated_minutes} min of work"
    yield (
        "Heuristics",
        f"density {scores.density.count:,} ({scores.density.band.upper()}); "
        f"mixing {scores.mixing:.1f}; order {scores.order}; quality {analysis.quality:.2f}; "
        f"complexity {analysis.complexity}{minutes}",
    )


def _risk(risk: Risk) -> Iterator[tuple[str, str]]:
    if risk.failure is None or risk.riskiest is None:
        yield "Risk", "unknown: code can check none of the instructions"
        return
    yield (
        "Risk",
        f"{risk.failure:.0%} chance that a reply breaks a checkable constraint; "
        f"riskiest: {quoted(risk.riskiest.quote)} ({risk.riskiest.failure:.0%})",
    )
    yield "Risk basis", " ".join((risk.basis, *risk.caveats))


def reading(constraint: StatedConstraint) -> str:
    """How a constraint was understood, where that adds to its quote."""
    meaning = constraint.meaning if constraint.checkable else constraint.kind.replace("_", " ")
    return f"{meaning} ({constraint.condition})" if constraint.condition else meaning


def model_note(note: Finding) -> str:
    return f"{quoted(note.quote)}: {note.message}; {note.suggestion} ({note.label})"


def table_cells(row: Row) -> tuple[str, ...]:
    density = row.scores.density
    scores = (
        f"{density.band.upper()} ({density.count:,})",
        f"{row.scores.mixing:.1f}",
        row.scores.order,
    )
    return (
        f"P{row.number}",
        one_line(row.opening, 40),
        *(("-", "-", "-") if row.verdict == "not analysed" else scores),
        f"{row.findings:,}",
        row.verdict.upper(),
    )


def statistics_lines(statistics: Statistics) -> Iterator[tuple[str, str]]:
    yield "Prompts", f"{statistics.prompts:,}"
    if statistics.not_analysed:
        yield "Not analysed", f"{statistics.not_analysed:,}"
    share = statistics.need_rewrite / statistics.prompts
    yield "Need a rewrite", f"{statistics.need_rewrite:,} ({share:.0%})"
    if statistics.average_mixing is not None:
        yield "Average mixing", f"{statistics.average_mixing:.2f}"
    if statistics.most_common_issue:
        yield "Most common issue", statistics.most_common_issue


def recommendation_lines(statistics: Statistics) -> Iterator[str]:
    for each in statistics.recommendations:
        yield (
            f"{each.rule}, in {counted(each.prompts, 'prompt')}. "
            f"In P{each.example_prompt}, {each.suggestion}"
        )
