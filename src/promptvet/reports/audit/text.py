"""An audit in a terminal: the score, the gate and what to fix, and then how it adds up."""

from collections.abc import Iterator
from textwrap import fill

from promptvet.auditing.model import Audit, Profile
from promptvet.reports.audit import wording
from promptvet.reports.escaping import one_line, printable
from promptvet.reports.screen import Screen
from promptvet.reports.wording import place

LABEL_WIDTH = 11

_COLOURS = {
    "pass": "green",
    "conditional": "yellow",
    "fail": "red",
    "critical": "red",
    "important": "yellow",
    "polish": "green",
}


def audit_text(audit: Audit, screen: Screen, *, caveat: bool = True) -> str:
    name = screen.paint(place(audit.source))
    signals = [
        _wrapped("", f"{wording.signal_line(signal)} {wording.quoted(signal.quote)}", screen)
        for signal in audit.signals
    ]
    if audit.profile is None:
        return "\n".join([f"{name}: {audit.next_step}", *signals]) + "\n"
    gate = screen.paint(str(audit.gate).upper(), _COLOURS[str(audit.gate)])
    parts = [
        [
            f"{name}: {audit.total}/{audit.max} {gate} ({wording.BANDS[str(audit.band)]})",
            f"Routing: {wording.routing(audit)}. {wording.summary(audit)}",
            *([wording.CAVEAT] if caveat else []),
            *signals,
            *(_wrapped("", line, screen) for line in wording.omissions(audit)),
        ],
        *_fixes(audit, screen),
        [*_ranked(audit, screen)],
        [*_scores(audit, screen)],
        [
            _wrapped(f"{label:<{LABEL_WIDTH}}", text, screen)
            for label, text in _facts(audit, audit.profile)
        ],
        [_wrapped("Next step: ", audit.next_step, screen)],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _wrapped(lead: str, text: str, screen: Screen) -> str:
    return fill(
        one_line(text),
        max(screen.width, len(lead) + 20),
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_on_hyphens=False,
    )


def _fixes(audit: Audit, screen: Screen) -> Iterator[list[str]]:
    for number, fix in enumerate(audit.fixes, 1):
        kind, worth = ("Advice", "not applied") if fix.advice else ("Fix", f"+{fix.gain}")
        title = screen.paint(
            f"{kind} {number} ({wording.IMPACTS[fix.impact].lower()}): {fix.title}"
        )
        # The text is not wrapped, so that it can be copied as it is.
        lines = [f"    {line}".rstrip() for line in printable(fix.text).split("\n")]
        assumed = [_wrapped("  assumes: ", "; ".join(fix.assumptions), screen)]
        yield [f"{title} ({worth}; {fix.placement})", *lines, *assumed[: len(fix.assumptions)]]
    if audit.applied:
        yield [f"{screen.paint(wording.projection(audit))} (--apply writes them)"]
    if audit.applied != audit.fixes:
        yield [wording.ADVICE]
    if why := wording.missing_fixes(audit):
        yield [why]


def _ranked(audit: Audit, screen: Screen) -> Iterator[str]:
    if audit.ranked:
        yield screen.paint("Deductions, gravest first")
    for item in audit.ranked:
        lead = f"  {item.severity:<10}{-item.points or '':>3} "
        text = f"{item.check}: {wording.issue(audit, item)}. {item.advice}"
        painted = screen.paint(item.severity, _COLOURS[item.severity])
        yield _wrapped(lead, text, screen).replace(item.severity, painted, 1)


def _scores(audit: Audit, screen: Screen) -> Iterator[str]:
    yield screen.paint("Scores")
    for dimension in audit.dimensions.values():
        lead = f"  {dimension.title:<20}{dimension.score:>2}/{dimension.max:<3} "
        yield _wrapped(lead, wording.sub_checks(dimension), screen)


def _facts(audit: Audit, profile: Profile) -> Iterator[tuple[str, str]]:
    for strength in audit.strengths:
        yield "Strength", f"{wording.quoted(strength.quote)} shows {strength.shows}"
    target = wording.MODELS[profile.target]
    yield "Profile", f"{profile.type} prompt, {profile.deployment} use, target model {target}"
    yield "Tier", wording.tier(audit)
    hits = "; ".join(map(wording.blocked_word, audit.blocked_words))
    yield "Blocked", hits or "None detected — scan complete."
    if not audit.signals:
        yield "Injection", "no signal"
    for note in audit.model_notes:
        said = f"{note.text}; {note.advice} (recorded {note.recorded})"
        yield "Model note", f"{wording.quoted(note.quote)}: {said}"
    if audit.scope_cap:
        yield "Scope", wording.scope(audit)
