"""`promptvet test`."""

from typing import TYPE_CHECKING

import click
from msgspec.json import encode

from promptvet.cli.call_progress import CallProgress
from promptvet.cli.model_options import Setup, model_options
from promptvet.cli.options import format_option, given_once
from promptvet.cli.output import JSON_FORMATS, screen, warn, write, write_bytes
from promptvet.errors import InputError
from promptvet.reports.wording import counted

if TYPE_CHECKING:
    from promptvet.models.runner import Runner
    from promptvet.trials.cases import Suite
    from promptvet.trials.harness import Harness
    from promptvet.trials.plans import Plan
    from promptvet.trials.results import Trial


def _share(ctx: object, option: click.Parameter, given: tuple[str, ...]) -> float:
    written = given_once(ctx, option, given)
    try:
        number = float(written.removesuffix("%"))
    except ValueError:
        number = -1
    share = number / 100 if written.endswith("%") or number > 1 else number
    if not 0 <= share <= 1:
        raise click.BadParameter("give a share from 0 to 1, or a percentage such as 90%")
    return share


@click.command("test")
@model_options
@format_option("markdown", "html", "junit")
@click.option(
    "--min-pass",
    multiple=True,
    default=["100%"],
    show_default=True,
    metavar="SHARE",
    callback=_share,
    help="Exit with 1 if a smaller share of the cases pass.",
)
def command(setup: Setup, output_format: str, min_pass: float) -> None:
    """Run a prompt on a model and show which instructions it obeys.

    Several prompts, or --model given several times, are compared case by case with the first.
    """
    from promptvet.trials.gate import gate
    from promptvet.trials.plans import plan_run
    from promptvet.trials.running import run_harnesses

    suite = setup.find_suite()
    progress = CallProgress()
    with setup.open_runner() as runner:
        if not suite and setup.dry_run:
            return _print_plan(_writing_plan(setup, runner), output_format)
        suite = suite or setup.write_suite(runner, progress)
        harnesses = _harnesses(setup, suite, runner)
        for obstacle in dict.fromkeys(
            each for harness in harnesses for each in harness.obstacles()
        ):
            warn(f"warning: {obstacle}")
        plan = plan_run(harnesses, setup.repeat, [*suite.notes, *setup.unread_notes])
        if setup.dry_run:
            _print_plan(plan, output_format)
            raise click.exceptions.Exit(2 if setup.unread else 0)
        _announce(plan, runner, len(suite.cases))
        trial = run_harnesses(harnesses, setup.repeat, suite.notes, progress, setup.unread)
    _print(trial, harnesses, output_format)
    status, reason = gate(trial, min_pass)
    if reason:
        warn(f"error: {reason}")
    raise click.exceptions.Exit(status)


def _harnesses(setup: Setup, suite: "Suite", runner: "Runner") -> "list[Harness]":
    """Every prompt on every model. One that cannot be sent is reported before any call."""
    harnesses: list[Harness] = []
    for prompt in setup.prompts:
        try:
            harnesses += [setup.harness(prompt, suite, runner, model) for model in setup.models]
        except InputError as error:
            setup.report([InputError(error.cause, error.path or prompt.source.path)])
    if not harnesses:
        raise click.exceptions.Exit(2)
    return harnesses


def _writing_plan(setup: Setup, runner: "Runner") -> "Plan":
    from promptvet.trials.generation import writing_requests
    from promptvet.trials.plans import plan_writing

    first, variables = setup.prompts[0], setup.variables() or ["input"]
    asked = writing_requests(first, variables, setup.writer, setup.generate)
    requests = [request for _, request in asked]
    return plan_writing(first.source, requests, runner.estimate(setup.writer, requests))


def _announce(plan: "Plan", runner: "Runner", cases: int) -> None:
    warn(f"running {counted(cases, 'case')}: up to {counted(plan.planned_calls, 'call')}")
    if runner.remaining is not None and runner.remaining < plan.planned_calls:
        warn(f"the budget leaves {counted(runner.remaining, 'call')}; cases beyond it will err")


def _print_plan(plan: "Plan", output_format: str) -> None:
    from promptvet.reports.test.text import plan_text

    if output_format in JSON_FORMATS:
        write_bytes([encode(plan), b"\n"])
    else:
        write(plan_text(plan))


def _print(trial: "Trial", harnesses: "list[Harness]", output_format: str) -> None:
    if output_format in JSON_FORMATS:
        write_bytes([encode(trial), b"\n"])
    elif output_format == "junit":
        from promptvet.reports.test.junit import junit_xml

        write_bytes([junit_xml(trial), b"\n"])
    elif output_format == "html":
        from promptvet.reports.test.html import trial_html

        write_bytes(trial_html(trial, [harness.prompt for harness in harnesses]))
    elif output_format == "markdown":
        from promptvet.reports.test.markdown import trial_markdown

        write(trial_markdown(trial))
    else:
        from promptvet.reports.test.text import trial_text

        write(trial_text(trial, screen()))
