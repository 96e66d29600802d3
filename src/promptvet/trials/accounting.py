"""What a file holds and nothing uses: it is named, or stops the run if it is an expectation.

Readers only list such keys, in the `unused` of a prompt, a suite or a case. Here they are judged.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache

from promptvet.errors import InputError
from promptvet.trials.assertions.evaluation import variables_used
from promptvet.trials.cases import Case, Suite
from promptvet.trials.templates.base import Template
from promptvet.trials.values import as_text

# Long enough to be known when misspelt.
_STEMS = ("expect", "expected", "expectation", "assert", "assertion", "evaluator", "contains")
_NEAR_A_STEM = ("asset", "assertive", "assertiveness", "expectancy")
_EXPECTING = frozenset(
    """truth groundtruth gt gold golden ideal correct desired want wanted must should forbidden
    banned rubric criteria criterion check checks grader graders grading equals icontains regex
    startswith endswith defaulttest""".split()
)
# Under these names a table keeps either the right answer or a remark.
_ANSWERING = frozenset(
    """answer output label target reference response reply completion result solution class
    category intent sentiment translation summary true y""".split()
)
_LISTS_OF_CASES = frozenset({"tests", "cases", "evals", "testdata", "testcases", "scenarios"})
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SHOWN_NAMES = 20


def account(template: Template, suite: Suite, allow_unchecked: bool = False) -> list[str]:
    """A note for each file's unused keys. Raises InputError if one of them is an expectation."""
    prompt = template.prompt
    places = {
        "the prompt's file": dict.fromkeys(prompt.unused, False),
        "the file of cases": dict.fromkeys(suite.unused, False),
        "the cases": _in_cases(template, suite.cases),
    }
    for place, unused in places.items():
        lost = [name for name, alone in unused.items() if is_expectation(name, alone)]
        if lost and not allow_unchecked:
            raise InputError(
                f"nothing would check {_listed(lost)} in {place}. Give a case its right answer as "
                "`expected` and other checks as `assert`, or go on without: --allow-unchecked"
            )
    return [f"not used in {place}: {_listed(names)}" for place, names in places.items() if names]


@lru_cache(maxsize=1024)
def is_expectation(name: str, alone: bool = False) -> bool:
    """Whether a key seems to say what a reply must be. It is `alone` if its case has no other."""
    # In a skill these name a file or one of the tool's variables.
    if name.startswith(("@", "#", "$")):
        return False
    words = [word.lower() for word in _WORD.findall(name)]
    joined = "".join(words)
    if joined in _LISTS_OF_CASES or not _EXPECTING.isdisjoint((*words, joined)):
        return True
    unknown = (word for word in words if word not in _NEAR_A_STEM)
    if any(word.startswith(_STEMS) or get_close_matches(word, _STEMS, 1, 0.85) for word in unknown):
        return True
    return alone and any({word, word.removesuffix("s")} & _ANSWERING for word in words[-1:])


def _in_cases(template: Template, cases: Sequence[Case]) -> dict[str, bool]:
    """Each unused name, and whether it stands in a case that expects nothing else."""
    unused: dict[str, bool] = {}
    for case in cases:
        alone = case.expected is None and not case.assertions and not template.prompt.evaluators
        for name in (*case.unused, *_unused_values(template, case)):
            unused[name] = unused.get(name, False) or alone
    return unused


def _unused_values(template: Template, case: Case) -> Iterator[str]:
    referred = variables_used(case.assertions, template.prompt)
    if referred is None:
        return
    unused = template.unused_values(case) - referred
    if case.expected is not None and not template.prompt.evaluators:
        unused.discard("expected")
    for name, value in case.values.items():
        # An empty cell loses nothing, and neither does one that names its case.
        if name in unused and as_text(value).strip() and as_text(value) != case.name:
            yield name


def _listed(names: Iterable[str]) -> str:
    quoted = [f"`{name}`" for name in names]
    more = f" and {len(quoted) - _SHOWN_NAMES:,} more" if len(quoted) > _SHOWN_NAMES else ""
    return ", ".join(quoted[:_SHOWN_NAMES]) + more
