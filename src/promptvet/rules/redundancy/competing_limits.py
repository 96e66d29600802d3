"""Two values for one limit.

## What it does

Reports two different maxima, or two different minima, for the same length or count of the same
part, under the same headings and conditions.

## Why is this bad?

A reply can meet both, but one of them is dead text, usually left over from an edit, and the
model may take either as the limit.

## Example

```text
Keep replies under 100 words.
Never write more than 150 words.
```

Keep the limit that you mean.

## Fix

None: only the author knows which value is current.
"""

from collections.abc import Hashable, Iterator

from promptvet.constraints import Spec
from promptvet.constraints.kinds.length import Length
from promptvet.constraints.model import Constraint
from promptvet.rules.evidence import cite_constraint
from promptvet.rules.finding import Fault


def check(spec: Spec) -> Iterator[Fault]:
    given: dict[Hashable, tuple[Constraint, int]] = {}
    for rule in spec.bindings:
        second, length = rule.constraint, rule.constraint.requirement
        # A range inside a cap is a target.
        if not isinstance(length, Length) or bool(length.bounds.min) == bool(length.bounds.max):
            continue
        which = "greatest" if length.bounds.max else "least"
        value = length.bounds.max or length.bounds.min or 0
        key = (length.unit, which, rule.setting, rule.mentions, rule.request)
        first, earlier = given.setdefault(key, (second, value))
        # "Under 100" and "at most 100" are one limit, loosely said.
        if first.sentence is not second.sentence and abs(earlier - value) > (value > 9):
            yield Fault(
                "medium",
                f"there are two values for the {which} number of {length.unit.replace('_', ' ')}",
                cite_constraint(second),
                f"keep either “{first.quote}” or “{second.quote}”",
                (cite_constraint(first),),
            )
