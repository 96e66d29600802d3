"""`promptvet evolve`."""

from typing import TYPE_CHECKING

import click
from msgspec.json import encode
from msgspec.structs import asdict, replace

from promptvet.cli.call_progress import CallProgress
from promptvet.cli.model_options import Setup, model_options
from promptvet.cli.options import format_option
from promptvet.cli.output import JSON_FORMATS, screen, warn, write, write_bytes
from promptvet.document.prompt import Prompt
from promptvet.errors import InputError

if TYPE_CHECKING:
    from promptvet.evolution.results import Evolution
    from promptvet.evolution.running import Experiment


@click.command("evolve")
@model_options
@format_option("markdown", "html")
@click.option("--seed", type=int, default=0, show_default=True, help="Decides the cases' split.")
@click.option(
    "--proposer",
    metavar="MODEL",
    help="Suggests changes from the failures: a model, or none (default: the model under test).",
)
@click.option("--target-seconds", type=float, metavar="SECONDS", help="What a reply may take.")
@click.option(
    "--target-tokens",
    type=click.IntRange(min=1),
    metavar="N",
    help="What a call may take, in and out (default: 1.5 times the original's).",
)
@click.option(
    "--max-prompt-tokens",
    type=click.IntRange(min=1),
    metavar="N",
    help="Reject a longer prompt (default: twice the original, or 400 more if that is larger).",
)
@click.option("--write", "save", is_flag=True, help="Save the new prompt, if it is shown better.")
def command(
    setup: Setup,
    output_format: str,
    seed: int,
    proposer: str | None,
    target_seconds: float | None,
    target_tokens: int | None,
    max_prompt_tokens: int | None,
    save: bool,
) -> None:
    """Improve a prompt on half of the cases, and test the result on the other half.

    Run the same command again to resume an interrupted run.
    """
    from promptvet.evolution.measures import Targets
    from promptvet.evolution.planning import require_budget
    from promptvet.evolution.running import Experiment, Options
    from promptvet.models.redaction import hide_keys
    from promptvet.reports.evolve.wording import plan_lines, progress_line
    from promptvet.trials.running import open_aide

    prompt = _only_prompt(setup, save)
    model = setup.models[0]
    options = Options(
        model,
        setup.judge,
        open_aide(proposer, model, base_url=setup.base_url, key_variable=setup.key_variable),
        setup.repeat,
        seed,
        Targets(target_seconds, target_tokens),
        max_prompt_tokens,
        setup.send_as,
        setup.allow_code,
        setup.allow_unchecked,
    )
    suite = setup.find_suite()
    if not suite and setup.dry_run:
        raise click.UsageError("--dry-run needs cases: give --cases, or run `test --generate N`.")
    if not suite:
        require_budget(setup.budget, setup.generate)
    progress = CallProgress()
    with setup.open_runner() as runner:
        experiment = Experiment(
            prompt, suite or setup.write_suite(runner, progress), runner, options
        )
        if setup.dry_run:
            _print_plan(experiment, output_format)
            raise click.exceptions.Exit(2 if setup.unread else 0)
        for line in plan_lines(experiment.plan):
            warn(line)
        result, winner = experiment.run(progress, lambda step: warn(hide_keys(progress_line(step))))
    _print(replace(result, notes=(*result.notes, *setup.unread_notes)), output_format)
    if result.stopped == "nothing_graded":
        warn(f"error: nothing was graded: {_why_ungraded(result)}")
        raise click.exceptions.Exit(2)
    programs = any(each and each.program for each in (model, options.judge, options.proposer))
    _save(result, prompt, winner, save, "--write --reuse" if programs else "--write")
    raise click.exceptions.Exit(2 if setup.unread or result.not_run else 0)


def _only_prompt(setup: Setup, save: bool) -> Prompt:
    """The one prompt to evolve. If `--write` is bound to fail, that is said before any call."""
    from promptvet.evolution.candidates import Candidate
    from promptvet.workspace.writing import draft

    if len(setup.prompts) > 1:
        raise click.UsageError(
            f"evolve takes one prompt, and {len(setup.prompts)} were found. "
            "If lines of --- are part of it, give --no-split."
        )
    if len(setup.models) > 1:
        raise click.UsageError("evolve takes one --model.")
    [prompt] = setup.prompts
    if save and not draft((prompt, Candidate(prompt).adding("trial", "Be exact.").prompt)).path:
        raise InputError("--write needs a prompt that was read from a file")
    return prompt


def _print_plan(experiment: "Experiment", output_format: str) -> None:
    from promptvet.reports.evolve.text import plan_text

    harness = experiment.search_harness
    [request] = harness.requests(cases=[0])
    if output_format in JSON_FORMATS:
        more = {"messages": request.messages, "calls": 0, "version": 1}
        write_bytes([encode(asdict(experiment.plan) | more), b"\n"])
    else:
        write(plan_text(experiment.plan, request.messages))


def _print(result: "Evolution", output_format: str) -> None:
    if output_format in JSON_FORMATS:
        write_bytes([encode(result), b"\n"])
    elif output_format == "html":
        from promptvet.reports.evolve.html import evolution_html

        write_bytes(evolution_html(result))
    elif output_format == "markdown":
        from promptvet.reports.evolve.markdown import evolution_markdown

        write(evolution_markdown(result))
    else:
        from promptvet.reports.evolve.text import evolution_text

        write(evolution_text(result, screen()))


def _why_ungraded(result: "Evolution") -> str:
    errors = (p.examples[0].detail for p in result.iterations[0].analysis if p.name == "error")
    return next(errors, "give the cases `expected` answers or assertions, or name a --judge")


def _save(result: "Evolution", original: Prompt, winner: Prompt, save: bool, how: str) -> None:
    from promptvet.workspace.writing import draft, is_saveable

    path = original.source.path
    if save and result.verdict == "improved":
        draft((original, winner)).save()
        warn(f"saved the new prompt in {path}")
    elif save:
        warn(f"{path} is unchanged, as no gain was demonstrated")
    elif result.verdict == "improved" and path and is_saveable(path):
        warn(f"to save it, run this again with {how}; the stored replies are reused")
