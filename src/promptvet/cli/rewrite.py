"""`promptvet rewrite`."""

from collections import Counter
from typing import Any

import click

from promptvet.cli.call_options import second_reading_options
from promptvet.cli.options import finish, format_option, input_options, require_files
from promptvet.cli.output import JSON_FORMATS, Console, screen, warn, write, write_json
from promptvet.commands import rewrite
from promptvet.commands.batch import Run
from promptvet.commands.saving import delivered
from promptvet.reports.rewrite.markdown import rewrite_markdown
from promptvet.reports.rewrite.text import rewrite_text
from promptvet.reports.rewrite.wording import CAVEAT, STATUSES, tally
from promptvet.reports.wording import place
from promptvet.rewriting.model import TARGETS, Target
from promptvet.rules.finding import MODEL_MARK

Rewrites = Run[rewrite.Pair, Counter[str]]


@click.command("rewrite")
@input_options
@format_option("markdown")
@click.option(
    "--for",
    "targets",
    multiple=True,
    type=click.Choice(TARGETS, case_sensitive=False),
    help="The model to write for; repeat it for several (default: claude and gpt). "
    "Only small adds hints.",
)
@click.option("--diff", is_flag=True, help="Print only the change, as a unified diff.")
@click.option("--write", is_flag=True, help="Put the rewrite for one target in its file.")
@second_reading_options
def command(output_format: str, targets: tuple[Target, ...], diff: bool, **given: Any) -> None:
    """Rewrite a prompt so that it is clearer, keeping its words, slots and examples.

    A rule is moved or repeated only where nothing is seen to govern it.

    PATH is a file, a folder, or - for standard input.
    """
    targets = tuple(dict.fromkeys(targets)) or ("claude", "gpt")
    options = rewrite.Options(targets=targets, **given)
    if diff and (options.write or output_format != "text"):
        raise click.UsageError("--diff excludes --write and --format.")
    if options.write:
        require_files(options, "--write")
        if len(targets) > 1:
            raise click.UsageError("--write needs one target: --for claude, gpt, any or small.")
    run = rewrite.run(options, Console())
    if diff:
        _print_diffs(run, targets)
    else:
        _print(run, output_format)
    finish(run)


def _print(run: Rewrites, output_format: str) -> None:
    statuses = run.totals
    if output_format in JSON_FORMATS:
        results = (result for _, result in run.results)
        write_json(
            output_format, results, lambda: run.batch.counts() | {s: statuses[s] for s in STATUSES}
        )
        return
    for number, (prompt, result) in enumerate(run.results, 1):
        write(
            rewrite_markdown(number, prompt, result)
            if output_format == "markdown"
            else rewrite_text(number, prompt, result, screen())
        )
    if run.batch.prompts > 1:
        write(tally(run.batch.prompts, statuses))
    if statuses["rewritten"]:
        write(CAVEAT)


def _print_diffs(run: Rewrites, targets: tuple[Target, ...]) -> None:
    touched = []
    for prompt, result in run.results:
        for note in result.variant.notes:
            if MODEL_MARK in note:
                warn(f"{place(prompt.source)}: {note}")
        if any(variant.status != "unchanged" for variant in result.variants.values()):
            touched.append((prompt, result))
    for target in targets:
        variants = [(prompt, result.variants[target]) for prompt, result in touched]
        if len(targets) > 1 and any(variant.changes for _, variant in variants):
            write(f"# for {target}")
        revisions = ((prompt, variant.applied_to(prompt)) for prompt, variant in variants)
        if not [*delivered(run.batch, revisions, diff=True)]:
            warn(f"Nothing changes for {target}.")
        for prompt, variant in variants:
            assumed = (f"assumed that {assumption}" for assumption in variant.assumptions)
            for line in variant.notes if variant.status == "refused" else assumed:
                warn(f"{place(prompt.source)}: {line}")
