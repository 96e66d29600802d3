"""Fits the linear classifiers that `promptvet.linear` runs. Needs scikit-learn."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from promptvet.linear import WEIGHT_STEP, LinearModel, vectorise

FOLDS = 5
MAX_BYTES = 1_000_000


def fit(
    examples: Sequence[Sequence[str]],
    labels: Sequence[str],
    *,
    importance: Sequence[float] | None = None,
    c: float = 10.0,
    min_count: int = 2,
) -> tuple[LinearModel, list[str]]:
    """A calibrated model, and the label that each example gets while it is left out.

    An example is a list of features. `importance` weighs the examples, `c` is the inverse of the
    regularisation, and a feature of fewer than `min_count` examples is dropped.
    """
    x, y, weight, features, names = _matrix(examples, labels, importance, min_count)
    left_out = np.zeros((len(y), len(names)))
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(x, y):
        slopes, bias = _regress(x[train], y[train], weight[train], c)
        left_out[test] = x[test] @ slopes + bias
    scale = _calibrating_scale(left_out, y, weight)
    model = _model(_regress(x, y, weight, c), scale, features, names)
    return model, names[left_out.argmax(axis=1)].tolist()


def fit_uncalibrated(
    examples: Sequence[Sequence[str]],
    labels: Sequence[str],
    *,
    importance: Sequence[float] | None = None,
    c: float = 10.0,
    min_count: int = 2,
) -> LinearModel:
    """As `fit`, in a sixth of the time: for the folds of a cross-validation."""
    x, y, weight, features, names = _matrix(examples, labels, importance, min_count)
    return _model(_regress(x, y, weight, c), 1, features, names)


def save(model: LinearModel, path: Path) -> None:
    """Write the weights, one feature a line so that a change can be read."""
    content = msgspec.json.encode(model).replace(b'],"', b'],\n"') + b"\n"
    if len(content) >= MAX_BYTES:
        raise ValueError(f"the weights take {len(content):,} bytes; raise min_count")
    path.write_bytes(content)


def _matrix(examples, labels, importance, min_count):
    counts = Counter(feature for features in examples for feature in set(features))
    vectoriser = DictVectorizer()
    x = vectoriser.fit_transform(
        {name: value for name, value in vectorise(features).items() if counts[name] >= min_count}
        for features in examples
    )
    names, y = np.unique(labels, return_inverse=True)
    weight = np.ones(len(y)) if importance is None else np.asarray(importance, dtype=float)
    return x, y, weight, vectoriser.feature_names_, names


def _model(fitted, scale, features, names) -> LinearModel:
    slopes, bias = (np.rint(part * scale / WEIGHT_STEP).astype(int) for part in fitted)
    rows = zip(features, slopes.tolist(), strict=True)
    weights = {feature: tuple(row) for feature, row in rows if any(row)}
    return LinearModel(1, tuple(names.tolist()), tuple(bias.tolist()), weights)


def _regress(x, y, weight, c):
    """The slopes (one column a label) and the biases."""
    fitted = LogisticRegression(C=c, solver="newton-cg").fit(x, y, sample_weight=weight)
    slopes, bias = fitted.coef_.T, fitted.intercept_
    if len(bias) == 1:  # For two labels scikit-learn keeps only the second one's column.
        return np.hstack([np.zeros_like(slopes), slopes]), np.array([0.0, bias[0]])
    return slopes, bias


def _calibrating_scale(scores, y, weight) -> float:
    """The factor on left-out scores that best calibrates them (temperature scaling)."""

    def loss(scale):
        return -weight @ log_softmax(scores * scale, axis=1)[np.arange(len(y)), y]

    return minimize_scalar(loss, bounds=(0.1, 5), method="bounded").x
