"""The options that several commands share."""

from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from promptvet.cli.pipeline import Run
from promptvet.workspace.inputs import Inputs
from promptvet.workspace.parallel import Workers
from promptvet.workspace.settings import Projects

Function = TypeVar("Function", bound=Callable[..., Any])


def given_once(_ctx: object, option: click.Parameter, values: tuple[Any, ...]) -> Any:
    if len(set(values)) > 1:
        raise click.UsageError(f"{option.opts[0]} is given more than once, and takes one value.")
    return values[0] if values else None


# For an option whose earlier value must not be dropped in silence, as click would drop it.
single_option = partial(click.option, multiple=True, callback=given_once)

config_option = click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Use this settings file instead of the nearest one.",
)

only_prompts_option = click.option(
    "--only-prompts",
    is_flag=True,
    help="Pass over a given file unless the search of a folder would find it.",
)

_INPUT_OPTIONS = (
    click.argument("paths", nargs=-1, metavar="[PATH]..."),
    single_option("--text", help="A prompt, given directly. The PATH - is standard input."),
    single_option("--field", metavar="NAME", help="The key or column that holds the prompt."),
    click.option(
        "--split/--no-split", default=None, help="Whether a line of --- separates prompts."
    ),
    config_option,
    click.option(
        "--jobs",
        "-j",
        type=click.IntRange(min=1),
        metavar="N",
        help="Processes (default: one a core).",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)


def input_options(function: Callable[..., None], default: str | None = None) -> Callable[..., None]:
    """Add PATH... and the options about reading it; `function` receives them as `run`."""

    @wraps(function)
    def with_run(
        paths: tuple[str, ...],
        text: str | None,
        field: str | None,
        split: bool | None,
        config: Path | None,
        jobs: int | None,
        scheduler: str | None,
        **rest: Any,
    ) -> None:
        if not paths and text is None:
            if default is None:
                raise click.UsageError("Give a PATH, - for standard input, or --text.")
            paths = (default,)
        # Bytes that the locale could not decode arrive as surrogates, which JSON cannot hold.
        text = text and text.encode(errors="replace").decode()
        inputs = Inputs(paths, text, field, split)
        function(run=Run(inputs, Projects(config), Workers(jobs, scheduler)), **rest)

    decorated: Callable[..., None] = with_run
    for option in reversed(_INPUT_OPTIONS):
        decorated = option(decorated)
    return decorated


def format_option(*more: str) -> Callable[[Function], Function]:
    """`--format`, received as `output_format`: text, json, jsonl, and `more`."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(
            list(dict.fromkeys(["text", "json", "jsonl", *more])), case_sensitive=False
        ),
        default="text",
        show_default=True,
        help="How to print the results.",
    )
