"""How demanding a request looks, and how long the work may take. Both are heuristics."""

from collections import Counter
from typing import Literal

from promptvet.document import Document
from promptvet.metrics.intent import Label

Complexity = Literal["simple", "moderate", "complex"]

# The scores from which a prompt is moderate and complex.
THRESHOLDS = (0.3, 0.7)

_MINUTES: dict[Label, int] = {
    "code_generation": 15,
    "debugging": 10,
    "explanation": 5,
    "refactoring": 20,
    "research": 30,
    "design": 25,
    "planning": 20,
    "review": 10,
}
_PACE: dict[Complexity, float] = {"simple": 0.5, "moderate": 1, "complex": 2}


def count_words(document: Document) -> int:
    """The words of the instructions, in whatever language."""
    texts = [sentence.text for sentence in document.sentences]
    texts += map(document.content, document.foreign)
    return sum(len(text.split()) for text in texts)


def complexity_score(document: Document) -> float:
    tokens = [(each, token) for each in document.sentences for token in each.tokens]
    written = (each.text[token.start : token.end] for each, token in tokens if token.word.islower())
    acronyms = sum(len(word) > 1 and word.isalpha() and word.isupper() for word in written)
    said = Counter(token.word for _, token in tokens)
    score = (
        0.3 * count_words(document) / 50
        + 0.3 * acronyms / 5
        + 0.2 * (said["should"] + said["must"]) / 3
        + 0.2 * (said["but"] + said["however"]) / 2
    )
    return round(score, 4)


def rate_complexity(score: float, thresholds: tuple[float, float] = THRESHOLDS) -> Complexity:
    moderate, complex_ = thresholds
    return "simple" if score < moderate else "moderate" if score < complex_ else "complex"


def estimate_minutes(intent: Label, complexity: Complexity) -> int:
    return int(_MINUTES[intent] * _PACE[complexity])
