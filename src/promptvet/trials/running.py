"""A whole `test` run, for the command line and for Python."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import asdict

from promptvet.document.prompt import Prompt
from promptvet.errors import SettingsError
from promptvet.models.protocol import Model
from promptvet.models.redaction import hide_keys
from promptvet.models.runner import Runner
from promptvet.models.selection import DEFAULT_MODEL, ModelChoice, open_model
from promptvet.readers import as_prompt
from promptvet.trials.case_files import Rows, find_cases, read_cases
from promptvet.trials.cases import Case, Suite
from promptvet.trials.formats import template_of
from promptvet.trials.generation import is_embedded, write_cases
from promptvet.trials.harness import Harness, Progress
from promptvet.trials.prompt_files import configured
from promptvet.trials.rendering import SendAs, needed_variables
from promptvet.trials.results import Trial
from promptvet.trials.summary import compare, summarise
from promptvet.workspace.text_files import StrPath

NO_MODEL = "none"
MAX_REPEAT = 1000


def run_test(
    text: str | Prompt,
    cases: StrPath | Rows | None = None,
    model: ModelChoice = DEFAULT_MODEL,
    *,
    judge: ModelChoice | None = None,
    repeat: int = 1,
    budget: int | None = None,
    send_as: SendAs | None = None,
    base_url: str | None = None,
    allow_code: bool = False,
    allow_unchecked: bool = False,
    store: StrPath | None = None,
    reuse: bool = False,
) -> Trial:
    """The work of `promptvet.test`, which describes the arguments."""
    if not 1 <= repeat <= MAX_REPEAT:
        raise SettingsError(f"repeat must be from 1 to {MAX_REPEAT}")
    if send_as not in (None, "system", "user"):
        raise SettingsError('send_as must be "system" or "user"')
    (prompt, config), tested = configured(as_prompt(text)), open_model(model, base_url=base_url)
    grader = open_judge(judge, tested, base_url=base_url)
    with Runner(Path(store) if store else None, budget=budget, reuse=reuse) as runner:
        suite = suite_for(prompt, cases, runner, tested, send_as, config)
        harness = Harness(
            prompt,
            suite,
            runner,
            tested,
            grader,
            send_as=send_as,
            allow_code=allow_code,
            allow_unchecked=allow_unchecked,
        )
        return run_harnesses([harness], repeat, suite.notes)


def open_judge(
    choice: ModelChoice | None,
    model: Model,
    *,
    base_url: str | None = None,
    key_variable: str | None = None,
) -> Model | None:
    """As `open_aide`, but the embedded model, which is slow and says yes to all, must be named."""
    if choice is None and is_embedded(model):
        return None
    return open_aide(choice, model, base_url=base_url, key_variable=key_variable)


def open_aide(
    choice: ModelChoice | None,
    model: Model,
    *,
    base_url: str | None = None,
    key_variable: str | None = None,
) -> Model | None:
    """A judge or a proposer: the model under test by default, and nothing for "none"."""
    if choice is None:
        return model
    if isinstance(choice, str) and choice.strip().lower() == NO_MODEL:
        return None
    aide = open_model(choice, base_url=base_url, key_variable=key_variable)
    # One embedded model is enough to have in memory.
    return model if aide.identity == model.identity else aide


def suite_for(
    prompt: Prompt,
    cases: StrPath | Rows | None,
    runner: Runner,
    writer: Model,
    send_as: SendAs | None = None,
    config: str | None = None,
) -> Suite:
    """The cases given, the prompt's own, or else new ones. A case that cannot be read is raised."""
    if suite := find_cases([prompt], cases, [config] if config else []):
        if suite.errors:
            raise suite.errors[0]
        return suite
    if variables := needed_variables(template_of(prompt), send_as):
        return read_cases(write_cases(prompt, variables, runner, writer))
    return Suite((Case(),))


def run_harnesses(
    harnesses: Sequence[Harness],
    repeat: int = 1,
    notes: Sequence[str] = (),
    progress: Progress | None = None,
    unread: Sequence[str] = (),
) -> Trial:
    """Run each on the same cases, and compare the others with the first."""
    first, *others = harnesses
    baseline = first.run(samples=range(repeat), progress=progress)
    comparisons = []
    for harness in others:
        results = harness.run(samples=range(repeat), progress=progress)
        comparisons.append(compare(baseline, results, summarise(harness, results)))
    trial = Trial(
        **asdict(summarise(first, baseline, notes, unread)),
        calls=first.runner.calls,
        usage=first.runner.usage,
        comparisons=tuple(comparisons),
    )
    return hide_keys(trial)
