"""Front matter that does not load.

## What it does

Reads the YAML between the two lines of `---` at the top of a file, and reports a syntax error or
a missing closing line. For a `SKILL.md` it also reports front matter that is absent or does not
start on the first line. The body is analysed either way. Cursor's `.mdc` files are not YAML, and
are never reported. Nor is a template for new skills, with `name: {{NAME}}`.

Claude Code reads past an unquoted colon, so that is medium in its agents and commands, and in a
skill under `.claude/skills` or a plugin's `skills`. It also loads a skill with no front matter,
which is high only in another agent's folder, such as `.github/skills`. In a program's source, such
as `src/skills`, that is not reported: the program has a loader of its own.

## Why is this bad?

A tool that cannot load the front matter drops the skill or agent, or runs it without its
description, tools and model, and often says nothing.

## Example

```yaml
description: Use for PDFs: merge, split and fill forms
```

Write instead:

```yaml
description: "Use for PDFs: merge, split and fill forms"
```

## Fix

Quoting a one-line value that holds a colon is safe, and so is removing blank lines above the front
matter. Other faults have no fix.
"""

import json
from collections.abc import Iterator

from promptvet.constraints import Spec
from promptvet.document.edits import Edit
from promptvet.document.prompt import FrontMatterFault, Prompt
from promptvet.readers.front_matter import unquoted_colons
from promptvet.rules.evidence import cite
from promptvet.rules.finding import Fault, Fix, Severity
from promptvet.rules.template._entries import (
    cite_first_line,
    is_a_programs_own,
    is_blank_form,
    is_claude_codes,
    is_installed,
)

_LOADED_BY_A_TOOL = ("skill", "agent", "command", "instructions", "prompty", "dotprompt")
_HINTS = {
    "quoted scalar": "close the quote, and write one inside the value as `''` or `\\\"`",
    "flow": "close the bracket, or quote the whole value",
    "alias": "quote a value that starts with `*`",
    "tab": "indent with spaces",
}


def check(spec: Spec) -> Iterator[Fault]:
    prompt = spec.prompt
    turn = prompt.messages[0]
    if is_blank_form(prompt):
        return
    if prompt.front_matter_fault:
        yield _broken(spec, prompt.front_matter_fault)
    elif prompt.format == "skill" and not turn.body_start:
        # A `skill.md` with no front matter is a page about skills, or a command of that name.
        if (prompt.source.path or "").endswith("skill.md") or is_a_programs_own(prompt):
            return
        yield Fault(
            "high" if is_installed(prompt) and not is_claude_codes(prompt) else "medium",
            "this skill has no front matter, so no `description` says when to use it",
            cite_first_line(spec),
            f"begin the file with `---`, `name: {prompt.folder or 'NAME'}`, a `description:` line"
            " and `---`",
        )
    elif prompt.format == "skill" and (blank := _space_above(turn.text)):
        yield Fault(
            "medium",
            "front matter is recognised only on a file's first line",
            cite_first_line(spec),
            "remove the blank space above `---`",
            fix=Fix("Remove the blank space", (Edit(0, *blank, ""),)),
        )


def _space_above(text: str) -> tuple[int, int] | None:
    """Where white space stands before the opening `---`. A byte-order mark may come first."""
    start, end = int(text.startswith("\ufeff")), text.find("---")
    return (start, end) if end > start and text[start:end].isspace() else None


def _is_tolerated(prompt: Prompt, fault: FrontMatterFault) -> bool:
    """Claude Code reads a value with a colon as text."""
    is_copilots = (prompt.source.path or "").endswith((".agent.md", ".chatmode.md", ".prompt.md"))
    is_its_own = prompt.format in ("agent", "command") or is_claude_codes(prompt)
    return fault.kind == "colon" and is_its_own and not is_copilots


def _broken(spec: Spec, fault: FrontMatterFault) -> Fault:
    is_fatal = spec.prompt.format in _LOADED_BY_A_TOOL and not _is_tolerated(spec.prompt, fault)
    severity: Severity = "high" if is_fatal else "medium"
    evidence = cite(spec, 0, fault.start, fault.end)
    message = f"the front matter does not load: {fault.cause}"
    if fault.kind == "unclosed":
        return Fault(severity, message, evidence, "add a line of `---` after its last entry")
    if fault.kind == "invalid":
        hints = (hint for sign, hint in _HINTS.items() if sign in fault.cause)
        suggestion = next(
            hints, "check the indentation, and quote a value that starts with a symbol"
        )
        return Fault(severity, message, evidence, suggestion)
    turn = spec.prompt.messages[0]
    edits = tuple(
        Edit(0, start, end, json.dumps(turn.text[start:end], ensure_ascii=False))
        for start, end in unquoted_colons(turn.text, turn.body_start)
    )
    # Elsewhere the colon may start an entry that belongs on a line of its own.
    is_text = all(
        turn.text[: edit.start].rstrip().endswith("description:") and " #" not in edit.text
        for edit in edits
    )
    assumption = None if is_text else "all the rest of the line is one text"
    fix = Fix("Quote the value", edits, assumption) if edits else None
    return Fault(severity, message, evidence, "put the whole value in double quotes", fix=fix)
