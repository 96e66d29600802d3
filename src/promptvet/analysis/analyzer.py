"""Putting an analysis together."""

from collections.abc import Iterable

from promptvet.analysis.history import History, with_history
from promptvet.analysis.model import Ambiguity, Analysis, Scores, StatedConstraint
from promptvet.analysis.remarks import notes, suggestions
from promptvet.analysis.scores import mixing, quality, verdict
from promptvet.constraints import Spec
from promptvet.constraints.model import Constraint
from promptvet.metrics.complexity import (
    THRESHOLDS,
    complexity_score,
    estimate_minutes,
    rate_complexity,
)
from promptvet.metrics.context import context_needs
from promptvet.metrics.intent import classify_intent
from promptvet.metrics.load import density, order
from promptvet.metrics.model_notes import all_notes
from promptvet.metrics.quoting import clipped
from promptvet.metrics.risk import estimate_risk
from promptvet.metrics.turns import request_turn
from promptvet.rules.catalogue import Rule, all_rules
from promptvet.rules.engine import run_rules
from promptvet.rules.finding import SEVERITIES, Finding, Keep

NOTE_RULES = ("claude-note", "gpt-note")
OPENING_CHARACTERS = 80


def analyze(
    spec: Spec,
    *,
    history: History | None = None,
    rules: Iterable[Rule] | None = None,
    keep: Keep | None = None,
    thresholds: tuple[float, float] = THRESHOLDS,
    risk_for: str | None = None,
) -> Analysis:
    """Analyse one prompt. `keep` picks among the findings, given the turns that they point into."""
    earlier = range(0)
    if history:
        prompt, earlier = with_history(spec.prompt, history)
        spec = Spec(prompt)
    found = _findings(spec, all_rules() if rules is None else rules, keep, earlier)
    findings = tuple(finding for finding in found if finding.rule not in NOTE_RULES)
    document = spec.document
    intent = classify_intent(document)
    complexity = rate_complexity(complexity_score(document), thresholds)
    needs = context_needs(document, intent)
    request = spec.prompt.messages[request_turn(spec.prompt)].body
    return Analysis(
        source=spec.prompt.source,
        opening=clipped(request, OPENING_CHARACTERS),
        intent=intent,
        complexity=complexity,
        context_needs=tuple(need.kind for need in needs),
        quality=quality(spec, findings),
        estimated_minutes=estimate_minutes(intent.label, complexity),
        constraints=tuple(map(_stated, spec.constraints)),
        scores=Scores(density(spec), mixing(spec, findings), order(spec)),
        risk=estimate_risk(spec, risk_for),
        findings=findings,
        ambiguities=tuple(
            Ambiguity(finding.rule, finding.severity, finding.quote, finding.span)
            for finding in findings
            if finding.category == "ambiguity"
        ),
        suggestions=suggestions(spec, findings, intent, complexity, needs),
        notes=tuple(notes(spec, findings)),
        model_notes=_most_useful_first(each for each in found if each.rule in NOTE_RULES),
        not_analysed=tuple(document.span(b.message, b.start, b.end) for b in document.foreign),
        analysed=bool(document.sentences),
        verdict=verdict(spec, findings),
    )


def _findings(
    spec: Spec, rules: Iterable[Rule], keep: Keep | None, earlier: range
) -> list[Finding]:
    """Gravest first, with advice last among equals. What lies wholly in the history is past."""
    findings = [
        finding
        for finding in run_rules(spec, rules)
        if any(
            end.message not in earlier for end in (finding.span, *(r.span for r in finding.related))
        )
    ]
    kept = keep(findings, spec.prompt.messages) if keep else findings
    return sorted(
        kept, key=lambda each: (SEVERITIES.index(each.severity), each.category == "advice")
    )


def _most_useful_first(model_notes: Iterable[Finding]) -> tuple[Finding, ...]:
    texts = [note.text for note in all_notes()]
    return tuple(sorted(model_notes, key=lambda finding: texts.index(finding.message)))


def _stated(constraint: Constraint) -> StatedConstraint:
    return StatedConstraint(
        family=constraint.family,
        kind=constraint.kind,
        quote=constraint.quote,
        span=constraint.span,
        params=dict(constraint.params),
        scope=str(constraint.scope),
        condition=str(constraint.condition) if constraint.condition else None,
        polarity=constraint.polarity,
        checkable=constraint.checkable,
        certain=constraint.certain,
        meaning=constraint.describe(),
    )
