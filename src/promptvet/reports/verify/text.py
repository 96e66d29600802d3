"""Verified replies in a terminal: why each failed, what is broken most, what went unchecked."""

from collections.abc import Iterator

from promptvet.analysis.tally import Instruction, Outcomes, Totals
from promptvet.analysis.verification import Verdict, Verification
from promptvet.reports.escaping import one_line
from promptvet.reports.screen import Screen
from promptvet.reports.wording import counted, path_name

_COLOURS = {"pass": "green", "fail": "red", "unchecked": "yellow"}
_INDENT = " " * len("  unchecked  ")


def verification_text(verification: Verification, screen: Screen, everything: bool) -> str:
    """A reply's failed verdicts, or all of them."""
    source, outcome = verification.source, verification.outcome
    where = path_name(source.path) + (f":{source.line}" if source.path else "")
    named = "" if source.id is None else f" (id {one_line(str(source.id), 40)})"
    lines = [f"{screen.paint(outcome.upper(), _COLOURS[outcome])} {where}{named}"]
    for verdict in verification.verdicts:
        if everything or verdict.outcome == "fail":
            lines += _verdict(verdict, screen)
    if not verification.verdicts:
        lines.append("  no instruction was found in the prompt")
    return "\n".join(lines) + "\n"


def _verdict(verdict: Verdict, screen: Screen) -> Iterator[str]:
    room = max(40, screen.width - len(_INDENT))
    label = screen.paint(f"{verdict.outcome:<9}", _COLOURS[verdict.outcome])
    yield f'  {label}  "{one_line(verdict.quote, room - 2)}"'
    yield _INDENT + one_line(verdict.detail, 2 * room)


def totals_text(totals: Totals, hidden: int, errors: int, screen: Screen) -> str:
    """`hidden` failed replies were not shown, and `errors` rows or files could not be read."""
    lines = []
    if hidden:
        more = counted(hidden, "more failed reply", "more failed replies")
        lines += [f"{more} (--all shows every reply)", ""]
    if totals.replies.failed > 1:
        lines.append(screen.paint("Most often broken"))
        lines += _ranking(totals.most_broken, screen)
        if totals.approximate:
            lines.append("  The log has too many different instructions for exact counts.")
        lines.append("")
    lines.append(_outcomes(totals.replies, "reply", "replies"))
    lines.append(_outcomes(totals.verdicts, "instruction", "instructions"))
    if totals.verdicts.unchecked:
        lines.append("A pass covers only the instructions that code could check.")
    if errors:
        lines.append(f"{counted(errors, 'row or file', 'rows or files')} could not be verified.")
    return "\n".join(lines)


def _ranking(instructions: tuple[Instruction, ...], screen: Screen) -> Iterator[str]:
    counts = [f"{each.failed:,} of {each.checked:,}" for each in instructions]
    width = max(map(len, counts))
    for each, count in zip(instructions, counts, strict=True):
        meaning = one_line(each.meaning, max(20, (screen.width - width) // 2))
        first = f"first at {path_name(each.source.path)}:{each.source.line}"
        yield f"  {count:>{width}}  {each.failed / each.checked:4.0%}  {meaning} ({first})"


def _outcomes(outcomes: Outcomes, noun: str, plural: str) -> str:
    total = outcomes.passed + outcomes.failed + outcomes.unchecked
    share = f" ({outcomes.unchecked / total:.0%})" if outcomes.unchecked else ""
    return (
        f"{counted(total, noun, plural)}: {outcomes.passed:,} passed, {outcomes.failed:,} failed, "
        f"{outcomes.unchecked:,} unchecked{share}"
    )
