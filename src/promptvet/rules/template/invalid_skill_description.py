"""A skill's `description` that is missing, is not text, or is too long.

## What it does

Checks that a `SKILL.md` has a `description` of 1 to 1,024 characters. Code points are counted,
not bytes. Under `.claude/skills` or a plugin's `skills` a finding is medium and the limit is
1,536, since Claude Code loads the skill anyway, and cuts its description there.

## Why is this bad?

The description is all that an agent sees when it decides whether to use a skill. Without a valid
one, the skill is rejected or never chosen.

## Example

```yaml
description: [TODO]
```

Write instead:

```yaml
description: Fills in PDF forms. Use when the user attaches a form to complete.
```

## Fix

None.
"""

from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.rules.finding import Fault
from promptvet.rules.template._entries import cite_entry, is_claude_codes, is_loadable_skill

_LONGEST, _LONGEST_IN_CLAUDE_CODE = 1024, 1536


def check(spec: Spec) -> Iterator[Fault]:
    if not is_loadable_skill(spec):
        return
    is_lenient = is_claude_codes(spec.prompt)
    longest = _LONGEST_IN_CLAUDE_CODE if is_lenient else _LONGEST
    description = spec.prompt.front_matter.get("description")
    if description is not None and not isinstance(description, str):
        message = "YAML does not read this description as text"
        suggestion = "write it as one sentence in double quotes"
    elif not (length := len((description or "").strip())):
        message = "this skill has no `description`"
        suggestion = "add a `description:` that says what the skill does and when to use it"
    elif length > longest:
        message = f"a skill's description may have {longest:,} characters, and this has {length:,}"
        suggestion = f"move at least {length - longest:,} characters of detail into the body"
    else:
        return
    yield Fault(
        "medium" if is_lenient else "high", message, cite_entry(spec, "description"), suggestion
    )
