"""`promptvet analyze`."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import click
from msgspec.structs import asdict

from promptvet.analysis import Analysis, analyze
from promptvet.analysis.summary import Summary
from promptvet.cli.options import format_option, input_options
from promptvet.cli.output import JSON_FORMATS, screen, write, write_bytes, write_json
from promptvet.cli.pipeline import Run
from promptvet.cli.second_reading import SecondReader, reader_options
from promptvet.constraints import Spec
from promptvet.document.prompt import Prompt
from promptvet.metrics.risk import find_model
from promptvet.reports.analyze.markdown import analysis_markdown, summary_markdown
from promptvet.reports.analyze.text import analysis_text, summary_text
from promptvet.workspace.deduplication import map_prompts
from promptvet.workspace.policy import Policy


@click.command("analyze")
@input_options
@format_option("markdown", "html")
@click.option("--risk-for", metavar="MODEL", help="Estimate the risk from this model's rates.")
@click.option("--all", "everything", is_flag=True, help="Show every finding, constraint and note.")
@click.option("--summary", "summary_only", is_flag=True, help="Show only the summary.")
@reader_options
def command(
    run: Run,
    reader: SecondReader | None,
    output_format: str,
    risk_for: str | None,
    everything: bool,
    summary_only: bool,
) -> None:
    """Report a prompt's intent, constraints, risk and faults.

    PATH is a file, a folder, or - for standard input.
    """
    if summary_only and output_format == "jsonl":
        raise click.UsageError("JSON Lines has no summary; use --format json with --summary.")
    summary = Summary()
    results = _analyses(run, reader, summary, None if risk_for is None else find_model(risk_for))
    pairs = (pair for pair in results if not summary_only)
    if output_format == "html":
        from promptvet.reports.analyze.html import analysis_html

        write_bytes(analysis_html(pairs, summary))
        run.exit()
    shown = (analysis for _, analysis in pairs)
    if output_format in JSON_FORMATS:
        write_json(output_format, shown, lambda: run.summary() | asdict(summary.statistics()))
        run.exit()
    markdown = output_format == "markdown"
    for number, analysis in enumerate(shown, 1):
        write(
            analysis_markdown(number, analysis)
            if markdown
            else analysis_text(number, analysis, screen(), everything)
        )
    if summary.prompts > (0 if summary_only else 1):
        write(summary_markdown(summary) if markdown else summary_text(summary, screen()))
    run.exit()


def _analyses(
    run: Run, reader: SecondReader | None, summary: Summary, risk_for: str | None
) -> Iterator[tuple[Prompt, Analysis]]:
    @lru_cache(maxsize=1)
    def function_for(path: str | None) -> partial[Analysis]:
        policy = Policy(run.projects.of(path), path, None if path else run.inputs.text)
        settings = policy.project.settings
        return partial(
            _analyze,
            rules=policy.advised_rules(),
            keep=policy.keep,
            thresholds=(settings.complexity.moderate, settings.complexity.complex),
            risk_for=risk_for,
        )

    pairs = run.track(map_prompts(function_for, run.read(), run.workers), lambda p: p[0].source)
    if reader:
        from promptvet.consulting.findings import AnalysisReview

        pairs = reader.reread(run, pairs, AnalysisReview, function_for)
    for prompt, analysis in pairs:
        summary.add(analysis)
        yield prompt, analysis


def _analyze(prompt: Prompt, **options: Any) -> Analysis:
    return analyze(Spec(prompt), **options)
