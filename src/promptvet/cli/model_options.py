"""The options that `test` and `evolve` share, and what they lead to: models, a runner, cases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from promptvet.cli.call_options import CALL_OPTIONS, Calls
from promptvet.cli.options import config_option, single_option
from promptvet.cli.output import warn
from promptvet.document.prompt import Prompt, Syntax
from promptvet.errors import InputError
from promptvet.reports.wording import counted
from promptvet.workspace.settings import Projects

if TYPE_CHECKING:
    from promptvet.models.protocol import Model
    from promptvet.models.runner import Runner
    from promptvet.trials.cases import Suite
    from promptvet.trials.harness import Harness, Progress
    from promptvet.trials.rendering import SendAs

_count = partial(click.option, type=click.IntRange(min=1), metavar="N")
_OPTIONS = (
    click.argument("paths", nargs=-1, metavar="PROMPT..."),
    single_option("--text", help="A prompt, given directly. The PROMPT - is standard input."),
    single_option("--field", metavar="NAME", help="The key or column that holds the prompt."),
    click.option("--split/--no-split", default=None, help="Whether --- separates prompts."),
    click.option(
        "--syntax",
        type=click.Choice(get_args(Syntax)),
        help="The placeholders' syntax, if the file's name does not say it.",
    ),
    single_option(
        "--cases",
        "cases_file",
        metavar="FILE",
        help="CSV, JSON Lines, YAML, a .prompt.yml or a promptfoo config.",
    ),
    _count("--generate", help="Have the model write this many cases, and save them."),
    click.option(
        "--as",
        "send_as",
        type=click.Choice(["system", "user"], case_sensitive=False),
        help="The role of a prompt that declares none.",
    ),
    click.option(
        "--model",
        "-m",
        "model_names",
        multiple=True,
        metavar="MODEL",
        help="local (default), local:FILE.gguf, local:ORG/REPO, openai:NAME, anthropic:NAME, "
        "google:NAME, ollama:NAME, exec:COMMAND, or a NAME with --base-url.",
    ),
    *CALL_OPTIONS,
    single_option(
        "--judge",
        "judge_name",
        metavar="MODEL",
        help="Grades what code cannot: a model, or none "
        "(default: the model under test, unless that is the embedded one).",
    ),
    click.option(
        "--repeat", type=click.IntRange(1, 1000), default=1, metavar="N", help="Replies a case."
    ),
    click.option("--allow-code", is_flag=True, help="Run the cases' `python` assertions."),
    click.option(
        "--allow-unchecked",
        is_flag=True,
        help="Leave out cases whose assertions could not run, and say so.",
    ),
    click.option("--dry-run", is_flag=True, help="Show what would be sent, and send nothing."),
    config_option,
)


@dataclass
class Setup(Calls):
    """The shared options. What cannot be read is said at once, and kept in `unread`."""

    paths: tuple[str, ...]
    text: str | None
    field: str | None
    split: bool | None
    syntax: Syntax | None
    cases_file: str | None
    generate: int | None
    send_as: "SendAs | None"
    model_names: tuple[str, ...]
    judge_name: str | None
    repeat: int
    allow_code: bool
    allow_unchecked: bool
    dry_run: bool
    config: Path | None

    def __post_init__(self) -> None:
        self.unread: list[str] = []
        self._promptfoo_configs: list[str] = []

    def report(self, errors: Sequence[InputError]) -> None:
        for text in dict.fromkeys(map(str, errors)):
            self.unread.append(text)
            warn(f"error: {text}")

    @property
    def unread_notes(self) -> list[str]:
        return [f"not read: {error}" for error in self.unread]

    @cached_property
    def prompts(self) -> list[Prompt]:
        """At least one."""
        from msgspec.structs import replace

        from promptvet.readers import prompt_from_text
        from promptvet.trials.formats import template_of
        from promptvet.trials.prompt_files import read_subjects

        prompts: list[Prompt] = []
        for path in self.paths:
            subjects = read_subjects(path, self.field, self.split)
            self.report(subjects.errors)
            prompts += subjects.prompts
            self._promptfoo_configs += filter(None, [subjects.config])
        if self.text is not None:
            prompts.append(prompt_from_text(self.text.encode(errors="replace").decode()))
        usable = []
        for prompt in prompts:
            try:
                usable.append(
                    template_of(replace(prompt, syntax=self.syntax or prompt.syntax)).prompt
                )
            except InputError as error:
                self.report([error])
        if not usable:
            raise click.exceptions.Exit(2)
        return usable

    @cached_property
    def models(self) -> "list[Model]":
        from promptvet.models.selection import DEFAULT_MODEL

        return [self.open(name) for name in dict.fromkeys(self.model_names or [DEFAULT_MODEL])]

    @cached_property
    def judge(self) -> "Model | None":
        """One judge serves every model, or a comparison would compare judges too."""
        from promptvet.trials.generation import is_embedded
        from promptvet.trials.running import open_judge

        first = min(self.models, key=is_embedded)
        return open_judge(
            self.judge_name, first, base_url=self.base_url, key_variable=self.key_variable
        )

    def open_runner(self) -> "Runner":
        return self.runner_for(Projects(self.config).of(None), self.dry_run)

    def find_suite(self) -> "Suite | None":
        """The cases that exist, or None if a model has to write some."""
        from promptvet.trials.assertions.kinds import UnknownAssertionError
        from promptvet.trials.case_files import find_cases
        from promptvet.trials.cases import Case, Suite
        from promptvet.trials.generation import cases_path

        prompts = self.prompts
        if self.generate:
            return None
        suite = find_cases(prompts, self.cases_file, self._promptfoo_configs)
        if not suite and (saved := cases_path(prompts[0])) and saved.is_file():
            warn(f"using the cases in {saved}")
            suite = find_cases(prompts, saved)
        if not suite:
            return None if self.variables() else Suite((Case(),))
        self.report(suite.errors)
        if any(isinstance(error, UnknownAssertionError) for error in suite.errors):
            raise click.exceptions.Exit(2)
        return suite

    def variables(self) -> list[str]:
        """What a case must give for these prompts."""
        from promptvet.trials.formats import template_of
        from promptvet.trials.rendering import needed_variables

        needs = (needed_variables(template_of(prompt), self.send_as) for prompt in self.prompts)
        return list(dict.fromkeys(name for names in needs for name in names))

    @property
    def writer(self) -> "Model":
        """The model that writes cases: the judge, which may be the stronger one."""
        return self.judge or self.models[0]

    def write_suite(self, runner: "Runner", progress: "Progress") -> "Suite":
        """Have a model write cases, and save them as a new file."""
        from promptvet.trials.case_files import find_cases
        from promptvet.trials.generation import cases_path, save_cases, write_cases

        first, variables = self.prompts[0], self.variables() or ["input"]
        warn(f"{self.writer.name} is writing cases")
        shown = partial(progress, "cases")
        rows = write_cases(first, variables, runner, self.writer, self.generate, shown)
        path = save_cases(rows, cases_path(first) or Path("prompt.cases.yaml"))
        warn(f"saved {counted(len(rows), 'case')} in {path}; edit them, and pass it as --cases")
        suite = find_cases(self.prompts, rows, self._promptfoo_configs)
        assert suite
        return suite

    def harness(
        self, prompt: Prompt, suite: "Suite", runner: "Runner", model: "Model"
    ) -> "Harness":
        from promptvet.trials.harness import Harness

        allowed = {"allow_code": self.allow_code, "allow_unchecked": self.allow_unchecked}
        return Harness(prompt, suite, runner, model, self.judge, send_as=self.send_as, **allowed)


def model_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add PROMPT... and the options about running it; `function` receives them as `setup`."""

    @wraps(function)
    def with_setup(**options: Any) -> None:
        setup = Setup(**{item.name: options.pop(item.name) for item in fields(Setup)})
        if not setup.paths and setup.text is None:
            raise click.UsageError("Give a PROMPT file, - for standard input, or --text.")
        if setup.generate and setup.cases_file:
            raise click.UsageError("--generate and --cases exclude each other.")
        function(setup=setup, **options)

    decorated: Callable[..., None] = with_setup
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
