"""`promptvet check --fix`, `--unsafe-fixes` and `--diff`."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

from promptvet.cli.output import warn
from promptvet.cli.pipeline import Run
from promptvet.cli.saving import delivered, require_files
from promptvet.constraints import Spec
from promptvet.document.prompt import Prompt, Source
from promptvet.errors import InputError
from promptvet.reports.wording import counted, place
from promptvet.rewriting import Fixed, fix
from promptvet.workspace.deduplication import map_prompts
from promptvet.workspace.policy import Policy
from promptvet.workspace.settings import Selection
from promptvet.workspace.writing import Revision


def fix_files(run: Run, options: Selection, *, unsafe: bool, diff: bool) -> int:
    """Fix the inputs, or with `diff` only show how. Returns the number of fixes."""
    if not diff:
        require_files(run, "--fix")
    # A file's fixes count only once it has been written.
    pending: dict[str | None, dict[Source, Fixed]] = defaultdict(dict)
    unmade = 0

    def revisions() -> Iterator[Revision]:
        nonlocal unmade
        for prompt, fixed in _results(run, options, unsafe=unsafe, diff=diff):
            unmade += fixed.unsafe
            for reason in fixed.withheld:
                warn(f"{place(prompt.source)}: {reason}")
            if fixed.fixes:
                path = prompt.source.path
                pending[None if path == "-" else path][prompt.source] = fixed
                yield prompt, fixed.applied_to(prompt)

    made = 0
    for draft in delivered(run, revisions(), diff=diff):
        for source, fixed in pending.pop(draft.path, {}).items():
            made += fixed.fixes
            for assumption in fixed.assumptions:
                warn(f"{place(source)}: assumed that {assumption}")
    hint = f" --unsafe-fixes would make {unmade:,} more." if unmade else ""
    warn(f"{'Would make' if diff else 'Made'} {counted(made, 'fix', 'fixes')}.{hint}")
    return made


def _results(
    run: Run, options: Selection, *, unsafe: bool, diff: bool
) -> Iterator[tuple[Prompt, Fixed]]:
    @lru_cache(maxsize=1)
    def function_for(path: str | None) -> Callable[[Prompt], Fixed]:
        policy = Policy(run.projects.of(path), path, None if path else run.inputs.text)
        return partial(_fix, rules=policy.rules(options), unsafe=unsafe, keep=policy.keep)

    # Except with --diff, the check that follows counts the prompts and names the unreadable.
    items = (item for item in run.read() if diff or not isinstance(item, InputError))
    pairs = map_prompts(function_for, items, run.workers)
    yield from run.track(pairs, lambda pair: pair[0].source)
    if not diff:
        run.prompts = 0


def _fix(prompt: Prompt, **options: Any) -> Fixed:
    return fix(Spec(prompt), **options)
