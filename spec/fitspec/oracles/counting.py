"""Classification metrics, counted one pair of labels at a time."""

from collections import Counter

import numpy as np

from fitspec.oracles.families import Array


def confusion(y_true: Array, y_pred: Array) -> Array:
    pairs, labels = Counter(zip(y_true, y_pred, strict=True)), sorted({*y_true, *y_pred})
    return np.array([[pairs[true, predicted] for predicted in labels] for true in labels])


def scores(y_true: Array, y_pred: Array, label: int) -> dict[str, float]:
    """The row of a classification report for one label. A ratio with nothing to count is 0."""
    hits = int(np.sum((y_true == label) & (y_pred == label)))
    claimed, support = int(np.sum(y_pred == label)), int(np.sum(y_true == label))
    return {
        "precision": hits / max(claimed, 1),
        "recall": hits / max(support, 1),
        "f1-score": 2 * hits / max(claimed + support, 1),
        "support": support,
    }
