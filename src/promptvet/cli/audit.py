"""`promptvet audit`."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import click

from promptvet.auditing import Audit, audit, revised_prompt
from promptvet.auditing.rubric import checks_named
from promptvet.cli.options import format_option, input_options
from promptvet.cli.output import JSON_FORMATS, screen, warn, write, write_bytes, write_json
from promptvet.cli.pipeline import Run
from promptvet.cli.saving import delivered
from promptvet.cli.second_reading import SecondReader, reader_options
from promptvet.constraints import Spec
from promptvet.document.prompt import Prompt
from promptvet.metrics.model_notes import Target
from promptvet.reports.audit.markdown import audit_markdown
from promptvet.reports.audit.text import audit_text
from promptvet.reports.audit.wording import OUTCOMES, tally
from promptvet.reports.wording import counted, path_name
from promptvet.workspace.deduplication import map_prompts
from promptvet.workspace.policy import Policy
from promptvet.workspace.writing import Revision


@click.command("audit")
@input_options
@format_option("markdown", "html")
@click.option(
    "--for",
    "target",
    type=click.Choice(["claude", "gpt", "gemini"], case_sensitive=False),
    help="The model that the prompt is for (default: the one that it names).",
)
@click.option("--all-sections", is_flag=True, help="Quote from every section of a long prompt.")
@click.option("--apply", is_flag=True, help="Write the fixes, but not the advice, into the file.")
@reader_options
def command(
    run: Run,
    reader: SecondReader | None,
    output_format: str,
    target: Target | None,
    all_sections: bool,
    apply: bool,
) -> None:
    """Score a prompt by a rubric, with cited deductions and three fixes.

    PATH is a file, a folder, or - for standard input. Exits 1 if a prompt's gate is FAIL.
    """
    if apply and (run.inputs.text is not None or "-" in run.inputs.paths):
        raise click.UsageError("--apply needs a file; --format json gives the revised text.")
    outcomes: Counter[str] = Counter()
    revisions: list[Revision] = []

    def results() -> Iterator[Audit]:
        for prompt, result in _audits(run, reader, target=target, all_sections=all_sections):
            outcomes[result.gate or result.route] += 1
            if apply and result.applied:
                revisions.append((prompt, revised_prompt(prompt, result)))
            yield result
        if apply and not revisions:
            warn("Nothing was written: no fix can be made from the prompt's own content.")
        for draft in delivered(run, revisions, diff=False):
            prompts = counted(draft.prompts, "prompt")
            warn(f"wrote the fixes for {prompts} to {path_name(draft.path)}")

    if output_format in JSON_FORMATS:
        write_json(
            output_format, results(), lambda: run.summary() | {o: outcomes[o] for o in OUTCOMES}
        )
    elif output_format == "html":
        from promptvet.reports.audit.html import audit_html

        write_bytes(audit_html(results()))
    else:
        markdown, explained = output_format == "markdown", False
        for result in results():
            caveat = bool(result.gate) and not explained
            explained |= caveat
            write(
                audit_markdown(result, caveat=caveat)
                if markdown
                else audit_text(result, screen(), caveat=caveat)
            )
        if outcomes.total() > 1:
            write(tally(outcomes))
    run.exit(failed=outcomes["fail"] > 0)


def _audits(
    run: Run, reader: SecondReader | None, **options: Any
) -> Iterator[tuple[Prompt, Audit]]:
    @lru_cache(maxsize=1)
    def function_for(path: str | None) -> partial[Audit]:
        waive = checks_named(run.projects.of(path).settings.audit.waive)
        keep = Policy(run.projects.of(path), path, None if path else run.inputs.text).keep_in_audit
        return partial(_audit, waive=waive, keep=keep, **options)

    pairs = run.track(map_prompts(function_for, run.read(), run.workers), lambda p: p[0].source)
    if reader:
        from promptvet.consulting.judgements import AuditReview

        pairs = reader.reread(run, pairs, AuditReview, function_for)
    return pairs


def _audit(prompt: Prompt, **options: Any) -> Audit:
    return audit(Spec(prompt), **options)
