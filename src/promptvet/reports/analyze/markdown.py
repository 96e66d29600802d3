"""An analysis in Markdown, in full."""

from collections.abc import Iterable, Iterator, Sequence

from promptvet.analysis.model import Analysis
from promptvet.analysis.summary import Summary, outcome_of
from promptvet.reports.analyze import wording
from promptvet.reports.check.text import TEXT_LIMIT
from promptvet.reports.escaping import markdown_text
from promptvet.reports.wording import place
from promptvet.rules.finding import Finding

_CONSTRAINT_HEADER = ("Line", "Family", "Text", "Read as", "Checkable")


def analysis_markdown(number: int, analysis: Analysis) -> str:
    verdict = f"**{outcome_of(analysis).upper()}**"
    if analysis.analysed or analysis.findings:
        verdict += f": {wording.tally(analysis.findings)}"
    constraints = [
        (str(c.span.line), c.family, c.quote, wording.reading(c), "yes" if c.checkable else "no")
        for c in analysis.constraints
    ]
    model_notes = (
        (wording.MODELS[note.rule], wording.model_note(note)) for note in analysis.model_notes
    )
    blocks = [
        f"## P{number}: {markdown_text(analysis.opening, 50)}",
        f"{verdict} ({markdown_text(place(analysis.source))})",
        _section("Findings", map(_finding, analysis.findings)),
        _section("Suggestions", _bullets(wording.general_suggestions(analysis))),
        _section("Scores", _labelled(wording.facts(analysis))),
        _section("Constraints", _table(_CONSTRAINT_HEADER, constraints)),
        _section("Model notes", _labelled(model_notes)),
        _section("Notes", _bullets(analysis.notes)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def summary_markdown(summary: Summary) -> str:
    statistics = summary.statistics()
    rows = [wording.table_cells(row) for row in summary.rows]
    hidden = summary.prompts - len(rows)
    recommendations = enumerate(wording.recommendation_lines(statistics), 1)
    blocks = [
        "## Summary",
        "\n".join(_table(wording.TABLE_HEADER, rows)),
        f"And {hidden:,} more." if hidden else "",
        "Density, mixing and order are heuristics.",
        _section("Statistics", _labelled(wording.statistics_lines(statistics))),
        _section("Top recommendations", (f"{n}. {_text(line)}" for n, line in recommendations)),
    ]
    return "\n\n".join(filter(None, blocks))


def _text(text: str) -> str:
    return markdown_text(text, 2 * TEXT_LIMIT)


def _section(title: str, lines: Iterable[str]) -> str:
    body = "\n".join(lines)
    return body and f"### {title}\n\n{body}"


def _finding(finding: Finding) -> str:
    return (
        f"- **{finding.severity}** `{finding.rule}`: {_text(finding.message)}\n"
        f"  - {_text(wording.evidence(finding))}\n"
        f"  - Help: {_text(finding.suggestion)}"
    )


def _bullets(texts: Iterable[str]) -> Iterator[str]:
    return (f"- {_text(text)}" for text in texts)


def _labelled(pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
    return (f"- **{label}:** {_text(text)}" for label, text in pairs)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if rows:
        yield f"| {' | '.join(header)} |"
        yield "|---" * len(header) + "|"
        yield from (f"| {' | '.join(map(_text, row))} |" for row in rows)
