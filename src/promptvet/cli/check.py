"""`promptvet check`."""

import os
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import click
from msgspec.structs import replace

from promptvet.cli.options import format_option, input_options, only_prompts_option
from promptvet.cli.output import (
    JSON_FORMATS,
    screen,
    warn,
    write,
    write_bytes,
    write_json,
    write_workflow_command,
)
from promptvet.cli.pipeline import Run
from promptvet.reports.check.text import summary_text, text_report
from promptvet.rules.finding import SEVERITIES
from promptvet.workspace.baseline import DEFAULT_BASELINE, open_baseline
from promptvet.workspace.cache import Cache
from promptvet.workspace.checker import Checker, Entry
from promptvet.workspace.checking import Checked, Summary
from promptvet.workspace.settings import FailOn, Selection
from promptvet.workspace.state import cache_folder


def _names(_ctx: object, _option: object, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for value in values for name in value.replace(",", " ").split())


rules_option = partial(click.option, multiple=True, metavar="RULES", callback=_names)


@click.command("check")
@partial(input_options, default=".")
@format_option("sarif", "github")
@rules_option("--select", help="Run only these rules or categories, separated by commas, or all.")
@rules_option("--extend-select", help="Run these as well.")
@rules_option("--ignore", help="Do not run these.")
@click.option(
    "--fail-on",
    type=click.Choice([*SEVERITIES, "never"], case_sensitive=False),
    help="Exit with 1 from this severity up (default: high).",
)
@click.option("--fix", is_flag=True, help="Make the fixes that assume nothing, then check.")
@click.option(
    "--unsafe-fixes", is_flag=True, help="Also make those that assume a value or priority."
)
@click.option("--diff", is_flag=True, help="Print the fixes as a diff, and write nothing.")
@only_prompts_option
@click.option("--all", "show_all", is_flag=True, help="Show every repeat of a rule.")
@click.option(
    "--baseline",
    "baseline_file",
    type=click.Path(dir_okay=False, path_type=Path),
    help=f"Hide the findings that this file lists (default: {DEFAULT_BASELINE}, if there).",
)
@click.option("--update-baseline", is_flag=True, help="Accept the present findings into it.")
@click.option("--no-baseline", is_flag=True, help="Show the accepted findings too.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write cached results.")
def command(
    run: Run,
    output_format: str,
    select: tuple[str, ...],
    extend_select: tuple[str, ...],
    ignore: tuple[str, ...],
    fail_on: FailOn | None,
    fix: bool,
    unsafe_fixes: bool,
    diff: bool,
    only_prompts: bool,
    show_all: bool,
    baseline_file: Path | None,
    update_baseline: bool,
    no_baseline: bool,
    no_cache: bool,
) -> None:
    """Find contradictions, vague instructions and broken templates.

    PATH is a file, a folder, or - for standard input. The default is the working folder.
    """
    if no_baseline and update_baseline:
        raise click.UsageError("--no-baseline and --update-baseline exclude each other.")
    if diff and output_format != "text":
        raise click.UsageError("--diff and --format exclude each other.")
    options = Selection(select or None, extend_select, ignore)
    if only_prompts:
        run.inputs = replace(run.inputs, only_prompts=True)
    checker = Checker(
        run.inputs, run.projects, options, run.workers, None if no_cache else _cache(run)
    )
    if fix or unsafe_fixes or diff:
        from promptvet.cli.fixing import fix_files

        fixes = fix_files(run, options, unsafe=unsafe_fixes, diff=diff)
        if diff:
            run.exit(failed=fixes > 0)
    results = run.track(checker.check(run.files), lambda checked: checked.source)
    baseline = None if no_baseline else open_baseline(run.project, baseline_file, update_baseline)
    if baseline:
        results = map(baseline.accept if update_baseline else baseline.filter, results)
    summary = Summary()
    _print(_counted(results, run, summary), summary, output_format, show_all)
    if baseline and update_baseline:
        baseline.save(run.paths)
        warn(f"wrote {os.path.relpath(baseline.file)}")
    run.exit(failed=summary.fails(fail_on or run.settings.fail_on))


def _cache(run: Run) -> Cache[Entry] | None:
    folder = cache_folder(run.project.root)
    return Cache(folder, Entry) if folder else None


def _counted(results: Iterable[Checked], run: Run, summary: Summary) -> Iterator[Checked]:
    for checked in results:
        summary.add(checked)
        yield checked
    summary.files, summary.prompts, summary.errors = len(run.paths), run.prompts, run.errors


def _print(
    results: Iterable[Checked], summary: Summary, output_format: str, show_all: bool
) -> None:
    if output_format == "text":
        for block in text_report(results, screen(), fold=not show_all):
            write(block)
        write(summary_text(summary))
        return
    if output_format in JSON_FORMATS:
        findings = (finding for checked in results for finding in checked.findings)
        write_json(output_format, findings, lambda: summary)
    elif output_format == "sarif":
        from promptvet.reports.check.sarif import sarif_log

        write_bytes(sarif_log(results, all_read=lambda: not summary.errors))
    else:
        from promptvet.reports.check.github import annotations

        for line in annotations(results):
            write_workflow_command(line)
    if output_format != "json":
        # Where both streams go to one log, the summary comes last.
        sys.stdout.flush()
        for line in summary_text(summary).split("\n"):
            warn(line)
