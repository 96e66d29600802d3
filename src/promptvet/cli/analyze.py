"""`promptvet analyze`."""

from typing import Any

import click
from msgspec.structs import asdict

from promptvet.cli.call_options import second_reading_options
from promptvet.cli.options import finish, format_option, input_options
from promptvet.cli.output import JSON_FORMATS, Console, screen, write, write_bytes, write_json
from promptvet.commands import analyze
from promptvet.reports.analyze.markdown import analysis_markdown, summary_markdown
from promptvet.reports.analyze.text import analysis_text, summary_text


@click.command("analyze")
@input_options
@format_option("markdown", "html")
@click.option("--risk-for", metavar="MODEL", help="Estimate the risk from this model's rates.")
@click.option("--all", "everything", is_flag=True, help="Show every finding, constraint and note.")
@click.option("--summary", "summary_only", is_flag=True, help="Show only the summary.")
@second_reading_options
def command(output_format: str, everything: bool, summary_only: bool, **given: Any) -> None:
    """Report a prompt's intent, constraints, risk and faults.

    PATH is a file, a folder, or - for standard input.
    """
    if summary_only and output_format == "jsonl":
        raise click.UsageError("JSON Lines has no summary; use --format json with --summary.")
    run = analyze.run(analyze.Options(**given), Console())
    summary = run.totals
    pairs = (pair for pair in run.results if not summary_only)
    if output_format == "html":
        from promptvet.reports.analyze.html import analysis_html

        write_bytes(analysis_html(pairs, summary))
        finish(run)
    shown = (analysis for _, analysis in pairs)
    if output_format in JSON_FORMATS:
        write_json(output_format, shown, lambda: run.batch.counts() | asdict(summary.statistics()))
        finish(run)
    markdown = output_format == "markdown"
    for number, analysis in enumerate(shown, 1):
        write(
            analysis_markdown(number, analysis)
            if markdown
            else analysis_text(number, analysis, screen(), everything)
        )
    if summary.prompts > (0 if summary_only else 1):
        write(summary_markdown(summary) if markdown else summary_text(summary, screen()))
    finish(run)
