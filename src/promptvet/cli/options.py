"""The options that several commands share, and how those that read prompts end."""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from promptvet.cli.output import warn
from promptvet.commands.batch import BatchOptions, Run
from promptvet.reports.escaping import one_line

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


def with_options(function: Callable[..., None], options: Sequence[Any]) -> Callable[..., None]:
    for option in reversed(options):
        function = option(function)
    return function


def input_options(function: Callable[..., None], default: str | None = None) -> Callable[..., None]:
    """Add PATH... and the options about reading it, named as in `BatchOptions`."""

    @wraps(function)
    def checked(paths: tuple[str, ...], text: str | None, **rest: Any) -> None:
        if not paths and text is None:
            if default is None:
                raise click.UsageError("Give a PATH, - for standard input, or --text.")
            paths = (default,)
        function(paths=paths, text=text and decodable(text), **rest)

    return with_options(checked, _INPUT_OPTIONS)


def decodable(argument: str) -> str:
    """Bytes that the locale could not decode arrive as surrogates, which JSON cannot hold."""
    return argument.encode(errors="replace").decode()


def require_files(
    options: BatchOptions, option: str, instead: str = "--diff shows the change to any prompt"
) -> None:
    if options.text is not None or "-" in options.paths:
        raise click.UsageError(f"{option} needs a file; {instead}.")


def finish(run: Run[Any, Any]) -> NoReturn:
    """Exit with 2 if an input could not be read, else 1 if the run failed, else 0."""
    batch = run.batch
    if not batch.prompts and not batch.errors:
        warn(f"no prompts found in {one_line(', '.join(batch.inputs.paths), 200)}")
    raise click.exceptions.Exit(2 if batch.errors else int(run.failed()))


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
