"""An audit in Markdown."""

from collections.abc import Iterable, Iterator

from promptvet.auditing.model import Audit, Profile
from promptvet.reports.audit import wording
from promptvet.reports.escaping import markdown_block, markdown_text
from promptvet.reports.wording import counted, place

_GATES = {"pass": "✅ PASS", "conditional": "⚠️ CONDITIONAL", "fail": "❌ FAIL"}
_PRIORITIES = {"critical": "🔴 CRITICAL", "important": "🟡 IMPORTANT", "polish": "🟢 POLISH"}


def audit_markdown(audit: Audit, *, caveat: bool = True) -> str:
    """One report. Of several, only the first needs the `caveat` on what a score means."""
    parts = ["# Prompt Audit Report", _header(audit)]
    if audit.profile is None:
        return "\n\n".join([*parts, _text(audit.next_step)]) + "\n"
    parts += [
        *_profile(audit, audit.profile),
        *_blocked_words(audit),
        *_scores(audit),
        wording.CAVEAT if caveat else "",
        *_detail(audit),
        *_model_notes(audit),
        *_ranked(audit),
        *_strengths(audit),
        *_fixes(audit),
        "## Revised Score Projection",
        wording.projection(audit),
        f"**Next step:** {_text(audit.next_step)}",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _text(text: str) -> str:
    return markdown_text(text)


def _tagged(text: str) -> str:
    """Escaped, apart from the brackets around a tag such as `[FLAG: finance]`."""
    return f"[{_text(text[1:-1])}]"


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _header(audit: Audit) -> str:
    signals = "  \n".join(map(wording.signal_line, audit.signals)) or "CLEAN"
    lines = [f"**Injection signal:** {signals}"]
    if audit.profile:
        lines.insert(0, f"**Routing:** {wording.routing(audit)}")
        lines += [f"**Scope:** {wording.scope(audit)}", *map(_text, wording.omissions(audit))]
    return "  \n".join([*lines, f"**Prompt:** {_text(place(audit.source))}"])


def _profile(audit: Audit, profile: Profile) -> Iterator[str]:
    yield "## Prompt Profile"
    yield _bullets(
        (
            f"Type: {profile.type}",
            f"Target model: {wording.MODELS[profile.target]}",
            f"Deployment class: {profile.deployment}",
            f"Tier: {wording.tier(audit)}",
        )
    )


def _blocked_words(audit: Audit) -> Iterator[str]:
    yield f"## Anti-AI Language: {'VIOLATIONS' if audit.blocked_words else 'CLEAN'}"
    hits = (_text(wording.blocked_word(hit)) for hit in audit.blocked_words)
    yield _bullets(hits) or "None detected — scan complete."


def _scores(audit: Audit) -> Iterator[str]:
    rows = ["| Dimension | Score | Max | Note (cite if deducted) |", "|---|---|---|---|"]
    for name, dimension in audit.dimensions.items():
        worst = max(dimension.deductions, key=lambda each: each.points, default=None)
        note = _tagged(wording.citation(audit, worst)) if worst else dimension.reasoning
        if name == "agent_safety":
            note += f" Sub-checks: {wording.sub_checks(dimension)}."
        rows.append(f"| {dimension.title} | {dimension.score} | {dimension.max} | {note} |")
    if "agent_safety" not in audit.dimensions:
        rows.append("| Agent Safety | N/A | — | not an agent |")
    rescaled = "rescaled for waivers" if audit.waived else ""
    rows.append(f"| **TOTAL** | **{audit.total}** | **{audit.max}** | {rescaled} |")
    yield "## Quality Score"
    yield "\n".join(rows)
    yield f"**Band:** {wording.BANDS[str(audit.band)]} **Gate:** {_GATES[str(audit.gate)]}"
    yield wording.summary(audit)


def _detail(audit: Audit) -> Iterator[str]:
    yield "## Dimension Detail"
    for dimension in audit.dimensions.values():
        yield f"### {dimension.title}: {dimension.score}/{dimension.max}"
        caps = "".join(f" Cap of {cap.limit}: {cap.reason}." for cap in dimension.caps)
        yield f"Sub-checks: {wording.sub_checks(dimension)}.{caps}"
        yield _text(dimension.reasoning)
        yield _bullets(_tagged(wording.citation(audit, each)) for each in dimension.deductions)


def _model_notes(audit: Audit) -> Iterator[str]:
    yield "## Model-Specific Notes"
    yield wording.notes_preface(audit) or ""
    yield _bullets(
        _text(
            f"{wording.quoted(note.quote)} on line {note.span.line}: {note.text}; {note.advice}. "
            f"(Rule of thumb, recorded {note.recorded}.)"
        )
        for note in audit.model_notes
    )


def _ranked(audit: Audit) -> Iterator[str]:
    yield "## Ranked Fix List"
    yield (
        "\n".join(
            f"- {_PRIORITIES[item.severity]}\n"
            f"  - ISSUE: {_tagged(wording.citation(audit, item))}\n"
            f"  - IMPACT: {_text(item.impact)}\n"
            f"  - FIX: {_text(item.advice)}"
            for item in audit.ranked
        )
        or "Nothing to fix."
    )


def _strengths(audit: Audit) -> Iterator[str]:
    yield "## Strengths"
    yield (
        "\n".join(
            f"{number}. {_text(wording.quoted(strength.quote))} — shows {strength.shows}"
            for number, strength in enumerate(audit.strengths, 1)
        )
        or "No passage earns a sub-check's points."
    )


def _fixes(audit: Audit) -> Iterator[str]:
    yield "## Priority Fixes"
    for number, fix in enumerate(audit.fixes, 1):
        yield f"**FIX {number} ({wording.IMPACTS[fix.impact]}): {fix.title}**"
        yield markdown_block(fix.text)
        assumed = (
            f" It assumes that {_text('; '.join(fix.assumptions))}." if fix.assumptions else ""
        )
        why = (
            "Advice, not applied: if it suits,"
            if fix.advice
            else f"For {counted(fix.gain, 'point')},"
        )
        yield _text(f"{why} {fix.placement}.") + assumed
    yield wording.missing_fixes(audit) or ("" if audit.fixes else "None needed.")
