"""The heuristics that depend on findings."""

from collections.abc import Iterable, Sequence

from promptvet.analysis.model import Verdict
from promptvet.constraints import Spec
from promptvet.document import Document
from promptvet.english import Matcher
from promptvet.metrics.complexity import count_words
from promptvet.metrics.load import entries, families
from promptvet.metrics.mentions import first_mention
from promptvet.rules.catalogue import rules_named
from promptvet.rules.engine import run_rules
from promptvet.rules.finding import Finding, at_least

FEWEST_WORDS = 5
LONGEST_UNBROKEN_WORDS = 100

_MIXING_BY_FAMILIES = (0.0, 0.0, 0.3, 0.6, 1.0)
_PRECISION = Matcher("specifically | exactly | precisely")


def quality(spec: Spec, findings: Iterable[Finding] | None = None) -> float:
    """Clarity, from 0 to 1. Without `findings`, the ambiguity rules are run."""
    if findings is None:
        findings = run_rules(spec, rules_named("ambiguity"))
    document = spec.document
    score = (
        1
        - 0.1 * sum(finding.category == "ambiguity" for finding in findings)
        - 0.2 * (count_words(document) < FEWEST_WORDS)
        - 0.15 * is_unbroken(document)
        + 0.1 * bool(first_mention(_PRECISION, document.sentences))
    )
    return round(min(1.0, max(0.0, score)), 2)


def is_unbroken(document: Document) -> bool:
    """Whether the prompt is one long line."""
    one_line = "\n" not in document.prompt.text.strip()
    return one_line and count_words(document) > LONGEST_UNBROKEN_WORDS


def mixing(spec: Spec, findings: Sequence[Finding]) -> float:
    """The families' base, and 0.1 each for any implicit expectation, conflict and ambiguity."""
    found = {name for finding in findings for name in (finding.rule, finding.category)}
    burdens = found & {"implicit-expectation", "conflict", "ambiguity"}
    return round(min(1.0, _MIXING_BY_FAMILIES[len(families(spec))] + 0.1 * len(burdens)), 1)


def verdict(spec: Spec, findings: Sequence[Finding]) -> Verdict:
    return "rewrite" if has_serious(findings) and len(entries(spec)) > 1 else "ok"


def has_serious(findings: Sequence[Finding]) -> bool:
    return any(at_least(finding.severity, "medium") for finding in findings)
