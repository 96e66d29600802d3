"""The result of an analysis."""

from typing import Any, Literal

from msgspec import Struct

from promptvet.constraints.model import Family
from promptvet.document.prompt import Source
from promptvet.document.spans import Span
from promptvet.metrics.complexity import Complexity
from promptvet.metrics.context import NeedKind
from promptvet.metrics.intent import Intent
from promptvet.metrics.load import Density, Order
from promptvet.metrics.risk import Risk
from promptvet.rules.finding import Finding, Severity

Verdict = Literal["ok", "rewrite"]


class StatedConstraint(Struct, frozen=True):
    """A constraint in plain values. `meaning` says how it was understood."""

    family: Family
    kind: str
    quote: str
    span: Span
    params: dict[str, Any]
    scope: str
    condition: str | None
    polarity: Literal["require", "forbid"]
    checkable: bool
    certain: bool
    meaning: str


class Scores(Struct, frozen=True):
    """Three heuristics."""

    density: Density
    mixing: float
    order: Order


class Ambiguity(Struct, frozen=True):
    """`kind` is the name of the rule that found it."""

    kind: str
    severity: Severity
    quote: str
    span: Span


class Analysis(Struct, frozen=True):
    """What a prompt asks for, how well it asks, and what to change."""

    source: Source
    # The prompt's first words.
    opening: str
    intent: Intent
    complexity: Complexity
    context_needs: tuple[NeedKind, ...]
    quality: float
    estimated_minutes: int
    constraints: tuple[StatedConstraint, ...]
    scores: Scores
    risk: Risk
    # Gravest first.
    findings: tuple[Finding, ...]
    ambiguities: tuple[Ambiguity, ...]
    # Those of the findings, then those about the request as a whole.
    suggestions: tuple[str, ...]
    notes: tuple[str, ...]
    model_notes: tuple[Finding, ...]
    # The passages that are not in English. The verdict does not cover them.
    not_analysed: tuple[Span, ...]
    # False where there is no English instruction at all, so that the verdict says nothing.
    analysed: bool
    verdict: Verdict
