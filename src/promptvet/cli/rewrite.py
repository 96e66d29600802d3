"""`promptvet rewrite`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import Any

import click

from promptvet.cli.options import format_option, input_options
from promptvet.cli.output import JSON_FORMATS, screen, warn, write, write_json
from promptvet.cli.pipeline import Run
from promptvet.cli.saving import delivered, require_files
from promptvet.cli.second_reading import SecondReader, reader_options
from promptvet.constraints import Spec
from promptvet.document.prompt import Prompt
from promptvet.reports.rewrite.markdown import rewrite_markdown
from promptvet.reports.rewrite.text import rewrite_text
from promptvet.reports.rewrite.wording import CAVEAT, STATUSES, tally
from promptvet.reports.wording import counted, path_name, place
from promptvet.rewriting import Rewrite, Target, rewrite
from promptvet.rewriting.model import TARGETS
from promptvet.rules.finding import MODEL_MARK
from promptvet.workspace.deduplication import map_prompts
from promptvet.workspace.policy import Policy

Pair = tuple[Prompt, Rewrite]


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
@click.option("--write", "save", is_flag=True, help="Put the rewrite for one target in its file.")
@reader_options
def command(
    run: Run,
    reader: SecondReader | None,
    output_format: str,
    targets: tuple[Target, ...],
    diff: bool,
    save: bool,
) -> None:
    """Rewrite a prompt so that it is clearer, keeping its words, slots and examples.

    A rule is moved or repeated only where nothing is seen to govern it.

    PATH is a file, a folder, or - for standard input.
    """
    targets = tuple(dict.fromkeys(targets)) or ("claude", "gpt")
    if diff and (save or output_format != "text"):
        raise click.UsageError("--diff excludes --write and --format.")
    if save:
        require_files(run, "--write")
        if len(targets) > 1:
            raise click.UsageError("--write needs one target: --for claude, gpt, any or small.")
    pairs = _rewrites(run, reader, targets)
    if diff:
        _print_diffs(run, pairs, targets)
    else:
        _print(run, _saved(run, pairs) if save else pairs, output_format)
    run.exit()


def _rewrites(run: Run, reader: SecondReader | None, targets: tuple[Target, ...]) -> Iterator[Pair]:
    @lru_cache(maxsize=1)
    def function_for(path: str | None) -> partial[Rewrite]:
        policy = Policy(run.projects.of(path), path, None if path else run.inputs.text)
        return partial(_rewrite, target=targets, rules=policy.advised_rules(), keep=policy.keep)

    pairs = run.track(map_prompts(function_for, run.read(), run.workers), lambda p: p[0].source)
    if reader:
        from promptvet.consulting.paraphrases import RewriteReview

        pairs = reader.reread(run, pairs, RewriteReview, function_for)
    return pairs


def _rewrite(prompt: Prompt, **options: Any) -> Rewrite:
    return rewrite(Spec(prompt), **options)


def _print(run: Run, pairs: Iterable[Pair], output_format: str) -> None:
    statuses: Counter[str] = Counter()

    def tallied() -> Iterator[Pair]:
        for prompt, result in pairs:
            statuses.update(variant.status for variant in result.variants.values())
            yield prompt, result

    if output_format in JSON_FORMATS:
        results = (result for _, result in tallied())
        write_json(
            output_format, results, lambda: run.summary() | {s: statuses[s] for s in STATUSES}
        )
        return
    for number, (prompt, result) in enumerate(tallied(), 1):
        write(
            rewrite_markdown(number, prompt, result)
            if output_format == "markdown"
            else rewrite_text(number, prompt, result, screen())
        )
    if run.prompts > 1:
        write(tally(run.prompts, statuses))
    if statuses["rewritten"]:
        write(CAVEAT)


def _saved(run: Run, pairs: Iterable[Pair]) -> Iterator[Pair]:
    """The pairs, and after the last of them, their rewrites written to their files."""
    revisions = []
    for prompt, result in pairs:
        if result.status == "rewritten":
            revisions.append((prompt, result.variant.applied_to(prompt)))
        yield prompt, result
    for draft in delivered(run, revisions, diff=False):
        warn(f"wrote {counted(draft.prompts, 'prompt')} to {path_name(draft.path)}")


def _print_diffs(run: Run, pairs: Iterable[Pair], targets: tuple[Target, ...]) -> None:
    touched = []
    for prompt, result in pairs:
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
        if not [*delivered(run, revisions, diff=True)]:
            warn(f"Nothing changes for {target}.")
        for prompt, variant in variants:
            assumed = (f"assumed that {assumption}" for assumption in variant.assumptions)
            for line in variant.notes if variant.status == "refused" else assumed:
                warn(f"{place(prompt.source)}: {line}")
