"""Fits the risk weights: `python training/risk.py DATA`. Rerun it when the grammar changes.

DATA holds ifeval-replies.jsonl.gz (IFEval by Google, via lightblue-tech/M-IFEval, Apache-2.0).
IFEval's verdict says whether a reply failed, and our checks say which constraints are to blame.
"""

import gzip
import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer

from promptvet.constraints import Spec
from promptvet.constraints.checking import check_reply
from promptvet.constraints.model import Constraint
from promptvet.metrics.risk import checkable_constraints
from promptvet.metrics.risk_weights import (
    STRICTNESS,
    WEIGHTS,
    Weights,
    features_of,
    numbers_of,
    topic_of,
)
from promptvet.readers import prompt_from_text

# The standard deviations of the weights' priors, in log-odds.
SHARED_SPREAD, STRICTNESS_SPREAD, MODEL_SPREAD, MODEL_TOPIC_SPREAD = 0.4, 0.5, 1.5, 0.5
# A topic of fewer prompts is reported as an extrapolation.
MIN_PROMPTS = 3


class Reply(NamedTuple):
    model: str
    failed: bool
    # One flag for each of the prompt's constraints.
    broken: list[bool]


class Example(NamedTuple):
    key: int
    prompt: str
    constraints: list[Constraint]
    # How many instructions IFEval lists.
    listed: int
    replies: list[Reply]


def read_examples(data: Path) -> list[Example]:
    by_prompt = defaultdict(list)
    with gzip.open(data / "ifeval-replies.jsonl.gz") as file:
        for row in map(json.loads, file):
            by_prompt[row["key"], row["prompt"]].append(row)
    examples = []
    for (key, prompt), rows in by_prompt.items():
        spec = Spec(prompt_from_text(prompt))
        constraints = checkable_constraints(spec)
        # One that is not certain gets no verdict, but is as likely to be the one that was broken.
        for constraint in constraints:
            constraint.doubts = ()
        replies = [_reply(row, spec, constraints) for row in rows]
        examples.append(Example(key, prompt, constraints, len(rows[0]["instructions"]), replies))
    return examples


def _reply(row: dict, spec: Spec, constraints: list[Constraint]) -> Reply:
    failed = not all(row["followed"])
    judgements = check_reply(spec, row["response"], assume_conditions=True) if failed else []
    blamed = [judgement.constraint for judgement in judgements if judgement.outcome == "fail"]
    return Reply(row["model"], failed, [constraint in blamed for constraint in constraints])


def fit(examples: list[Example]) -> Weights:
    examples = [example for example in examples if example.constraints]
    rows, groups, labels = [], [], []
    for example in examples:
        features = features_of(example.constraints, example.prompt)
        for reply in example.replies:
            # Where no check takes the blame, all that is known is that one of them was broken.
            together = reply.failed and not any(reply.broken)
            labels += [True] if together else reply.broken
            last = len(labels) - 1
            groups += [last if together else last - n for n in reversed(range(len(features)))]
            rows += (_with_model(each, reply.model) for each in features)
    vectoriser = DictVectorizer()
    x = vectoriser.fit_transform(rows)
    names = vectoriser.feature_names_
    fitted = _regress(x, np.array(groups), np.array(labels), names)
    tables = defaultdict(dict)
    for name, weight in zip(names, fitted.round(3).tolist(), strict=True):
        model, _, feature = name.rpartition("|")
        if weight:
            tables[model][feature] = weight
    replies = sum(len(example.replies) for example in examples)
    return Weights(1, len(examples), replies, _topics(examples), tables.pop(""), dict(tables))


def _with_model(features: dict[str, float], model: str) -> dict[str, float]:
    own = (name for name in features if name == "any" or name.startswith("topic "))
    return features | {f"{model}|{name}": 1.0 for name in own}


def _spread(name: str) -> float:
    if name.endswith("any"):
        return MODEL_SPREAD
    if "|" in name:
        return MODEL_TOPIC_SPREAD
    return STRICTNESS_SPREAD if name.startswith(STRICTNESS) else SHARED_SPREAD


def _regress(x, groups, labels, names):
    """Logistic regression in which a label says whether any row of its group was broken."""
    precision = np.array([_spread(name) ** -2 for name in names])

    def loss(weights):
        scores = x @ weights
        hazard = np.bincount(groups, np.logaddexp(0, scores))
        value = np.where(labels, -np.log(-np.expm1(-hazard)), hazard).sum()
        slope = np.where(labels, -1 / np.expm1(hazard), 1)[groups] * expit(scores)
        return value + precision @ weights**2 / 2, x.T @ slope + precision * weights

    bounds = [(0 if name.startswith(STRICTNESS) else None, None) for name in names]
    return minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x


def _topics(examples: list[Example]) -> dict[str, tuple[int, int]]:
    prompts, numbers = defaultdict(set), defaultdict(list)
    for example in examples:
        for constraint in example.constraints:
            prompts[topic_of(constraint)].add(example.key)
            numbers[topic_of(constraint)] += numbers_of(constraint)
    return {
        topic: (min(seen, default=0), max(seen, default=0))
        for topic, seen in sorted(numbers.items())
        if len(prompts[topic]) >= MIN_PROMPTS
    }


def main(data: Path) -> None:
    weights = fit(read_examples(data))
    WEIGHTS.write_bytes(msgspec.json.format(msgspec.json.encode(weights), indent=1) + b"\n")
    print(f"{weights.prompts} prompts, {weights.replies} replies, {len(weights.topics)} topics")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
