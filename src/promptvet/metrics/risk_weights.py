"""What makes a constraint easy to break, as features, and the weights fitted to them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from promptvet.constraints.bounds import Bounds
from promptvet.constraints.model import Constraint
from promptvet.document.lexical import WORD

WEIGHTS = Path(__file__).parent / "data" / "risk.json"
# No prompt of the data has more instructions.
MOST_CONSTRAINTS = 3
# Features with this mark grow as a prompt gets stricter, and their weights are never negative.
STRICTNESS = "+"
# Up to about these amounts a model obliges unasked.
_USUAL = {"length: words": 200, "length: sentences": 20}
_USUAL_OTHERWISE = 5


class Weights(msgspec.Struct, frozen=True):
    """Log-odds that a constraint is broken: those `shared` by all models, plus a model's own."""

    version: Literal[1]
    prompts: int
    replies: int
    # For each topic of the data, the smallest and largest number that it was asked with.
    topics: dict[str, tuple[int, int]]
    shared: dict[str, float]
    models: dict[str, dict[str, float]]

    def chances(self, features: Mapping[str, float], models: list[str]) -> list[float]:
        """The chance that each of `models` breaks a constraint."""
        shared = _dot(self.shared, features)
        return [1 / (1 + math.exp(-shared - _dot(self.models[name], features))) for name in models]


def _dot(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


@cache
def load_weights() -> Weights:
    return msgspec.json.decode(WEIGHTS.read_bytes(), type=Weights)


def topic_of(constraint: Constraint) -> str:
    """Its kind, told apart by what it counts or names: "length: words", "format: no table"."""
    params = constraint.params
    detail = next((params[key] for key in ("unit", "case", "format") if key in params), "")
    detail = f"{'no ' * bool(params.get('forbidden'))}{detail}".strip()
    return f"{constraint.kind}{': ' * bool(detail)}{detail}".replace("_", " ")


def bounds_of(constraint: Constraint) -> Bounds:
    return getattr(constraint.requirement, "bounds", Bounds())


def numbers_of(constraint: Constraint) -> list[int]:
    bounds = bounds_of(constraint)
    return [number for number in (bounds.min, bounds.max) if number is not None]


def features_of(constraints: Sequence[Constraint], text: str) -> list[dict[str, float]]:
    """The features of each constraint of the prompt `text`."""
    words = Counter(WORD.findall(text.lower()))
    others = min(len(constraints), MOST_CONSTRAINTS) - 1
    echoed = any(each.kind == "repeat_request" for each in constraints)
    return [_features(each, others, echoed, words) for each in constraints]


def _features(
    constraint: Constraint, others: int, echoed: bool, words: Counter[str]
) -> dict[str, float]:
    topic, bounds, params = topic_of(constraint), bounds_of(constraint), constraint.params
    terms = 1 if params.get("any") else max(1, len(params.get("terms", ())))
    demands = {
        "floor": math.log(max(1, bounds.low)) / 3,
        "ceiling": 2 / math.log(math.e**2 + bounds.high),
        "narrow": min(1, bounds.low / max(1, bounds.high)),
        "terms": math.log(terms),
    }
    features = {
        "any": 1.0,
        f"kind {constraint.kind}": 1.0,
        f"topic {topic}": 1.0,
        f"{STRICTNESS}others": others,
        f"{STRICTNESS}long": math.log(max(1, bounds.low / _USUAL.get(topic, _USUAL_OTHERWISE))),
        # A request that is repeated word for word may itself break the other constraints.
        f"{STRICTNESS}echo": float(echoed and constraint.kind != "repeat_request"),
        f"{STRICTNESS}tempting": float(_is_tempting(constraint, words)),
        f"{STRICTNESS}part": float(not constraint.scope.whole),
    }
    for name, value in demands.items():
        features[f"{STRICTNESS}{name}"] = features[f"{STRICTNESS}{name} of {topic}"] = value
    return {name: value for name, value in features.items() if value}


def _is_tempting(constraint: Constraint, words: Counter[str]) -> bool:
    """Whether it limits a word that the prompt also uses elsewhere."""
    limits = constraint.kind == "word" and bounds_of(constraint).max is not None
    return limits and any(words[term.lower()] > 1 for term in constraint.params["terms"])
