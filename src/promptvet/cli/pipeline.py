"""What the commands that read prompts have in common.

@click.command("count")
@input_options
@format_option()
def command(run: Run, output_format: str) -> None:
    results = run.map(count_words)  # a top-level function of a Prompt, or a partial of one
    if output_format in JSON_FORMATS:
        write_json(output_format, (result for _, result in results), run.summary)
    else:
        for prompt, result in results:
            write(count_report(prompt, result))
    run.exit()
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NoReturn, TypeVar

import click

from promptvet.cli.output import warn
from promptvet.cli.progress import Bar, erase_bar
from promptvet.document.prompt import Prompt, Source
from promptvet.errors import InputError
from promptvet.reports.escaping import one_line
from promptvet.reports.wording import counted
from promptvet.workspace.deduplication import map_prompts
from promptvet.workspace.inputs import (
    Inputs,
    estimate_prompts,
    is_skipped,
    list_files,
    read_file_prompts,
    read_given_text,
)
from promptvet.workspace.parallel import Workers
from promptvet.workspace.settings import Project, Projects, Settings

Result = TypeVar("Result")

# A wrong field or file fails on every row alike, and a million equal lines help nobody.
SHOWN_IN_A_ROW = 10


@dataclass
class Run:
    """One command's inputs, settings and workers, and a count of what it has read."""

    inputs: Inputs
    projects: Projects
    workers: Workers
    prompts: int = 0
    errors: int = 0
    paths: set[str] = field(default_factory=set)
    _skipped: set[tuple[str | None, str]] = field(default_factory=set)
    # The latest error, and how many like it have come with nothing between them.
    _streak: tuple[InputError, int] | None = None

    @property
    def project(self) -> Project:
        """The project of the first input."""
        return self.projects.of(next(iter(self.inputs.paths), None))

    @property
    def settings(self) -> Settings:
        return self.project.settings

    @cached_property
    def files(self) -> list[str]:
        return list_files(self.inputs, self.projects)

    def read(self) -> Iterator[Prompt | InputError]:
        """Every prompt of the inputs, and an error in place of each that cannot be read."""
        yield from read_given_text(self.inputs)
        for file in self.files:
            yield from read_file_prompts(file, self.inputs)

    def map(self, function: Callable[[Prompt], Result]) -> Iterator[tuple[Prompt, Result]]:
        """Each prompt with `function`'s result: in order, on all cores, once for a repeat."""
        pairs = map_prompts(lambda _path: function, self.read(), self.workers)
        return self.track(pairs, lambda pair: pair[0].source)

    def track(
        self, results: Iterable[Result | InputError], source_of: Callable[[Result], Source]
    ) -> Iterator[Result]:
        """The good results, counted under a progress bar. Errors go to standard error."""
        bar = Bar(lambda: estimate_prompts(self.files))
        for result in results:
            if isinstance(result, InputError):
                self.report(result)
                continue
            self._end_streak()
            self.prompts += 1
            if (path := source_of(result).path) not in (None, "-"):
                self.paths.add(str(path))
            yield result
            bar.show(self.prompts + self.errors)
        self._end_streak()
        erase_bar()

    def report(self, error: InputError) -> None:
        if not is_skipped(error):
            self.errors += 1
            last, count = self._streak or (error, 0)
            if (last.path, last.cause) != (error.path, error.cause):
                self._end_streak()
                count = 0
            self._streak = error, count + 1
            if count < SHOWN_IN_A_ROW:
                warn(f"error: {error}")
        elif (error.path, error.cause) not in self._skipped:
            self._skipped.add((error.path, error.cause))
            warn(f"note: {error}")

    def _end_streak(self) -> None:
        if self._streak and (hidden := self._streak[1] - SHOWN_IN_A_ROW) > 0:
            last = self._streak[0]
            rows = counted(hidden, "more row")
            warn(f"error: {last.path}: the same for {rows}, up to line {last.line}")
        self._streak = None

    def summary(self) -> dict[str, int]:
        return {"files": len(self.paths), "prompts": self.prompts, "errors": self.errors}

    def exit(self, failed: bool = False) -> NoReturn:
        """Exit 2 if an input could not be read, else 1 if `failed`, else 0."""
        if not self.prompts and not self.errors:
            warn(f"no prompts found in {one_line(', '.join(self.inputs.paths), 200)}")
        raise click.exceptions.Exit(2 if self.errors else int(failed))
