"""Nothing in the prompt says how to tell a good reply from a bad one.

The prompt has several constraints, but none that code can check, no example, no schema and no
stated test of success.

    Explain tides to beginners. Use a friendly tone.

Write instead:

    Explain tides to beginners. Use a friendly tone. Use at most 150 words.
"""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.english import Matcher
from promptvet.metrics.load import counted_constraints
from promptvet.rules.evidence import cite_constraint
from promptvet.rules.finding import Fault

_CRITERION = Matcher("<success_criterion>")


def check(spec: Spec) -> Iterator[Fault]:
    constraints = counted_constraints(spec)
    if len(constraints) > 1 and not _has_criterion(spec):
        yield Fault(
            "low",
            "no constraint can be checked by code, and no test of success is stated",
            cite_constraint(constraints[-1], "a matter of judgement"),
            "add a length, a format, an example, or a sentence on what a good reply contains",
        )


def _has_criterion(spec: Spec) -> bool:
    return bool(
        spec.prompt.response_schema
        or spec.prompt.evaluators
        or any(constraint.checkable for constraint in spec.constraints)
        or any(block.use == "example" for block in spec.document.blocks)
        or any(map(_CRITERION.search, spec.document.sentences))
    )
