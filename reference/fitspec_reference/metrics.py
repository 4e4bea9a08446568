"""Scores for predictions. Throughout, 0/0 counts as 0."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Indices, Labels


def accuracy(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The share of predictions that are right."""
    y_true, y_pred = check.label_pair(y_true, y_pred)
    return float(np.mean(y_true == y_pred))


def mean_squared_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """mean((y − ŷ)²)"""
    y_true, y_pred = check.value_pair(y_true, y_pred)
    return float(np.mean((y_true - y_pred) ** 2))


def root_mean_squared_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """√mean((y − ŷ)²)"""
    return float(np.sqrt(mean_squared_error(y_true, y_pred)))


def mean_absolute_error(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """mean(|y − ŷ|)"""
    y_true, y_pred = check.value_pair(y_true, y_pred)
    return float(np.mean(np.abs(y_true - y_pred)))


def r2_score(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """1 − Σ(y − ŷ)² / Σ(y − ȳ)²"""
    y_true, y_pred = check.value_pair(y_true, y_pred)
    if np.ptp(y_true) == 0:
        raise ValueError("y_true is constant, so it has no variance to explain")
    return float(1 - np.mean((y_true - y_pred) ** 2) / np.var(y_true))


def confusion_matrix(y_true: ArrayLike, y_pred: ArrayLike) -> Indices:
    """Cᵢⱼ counts the rows of class i predicted as class j. The classes are all labels seen, sorted."""
    classes, true, predicted = _encode(y_true, y_pred)
    k = len(classes)
    return np.bincount(true * k + predicted, minlength=k * k).reshape(k, k)


def precision(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """TP / (TP + FP), where the label 1 is positive."""
    return _positive_scores(y_true, y_pred)["precision"]


def recall(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """TP / (TP + FN), where the label 1 is positive."""
    return _positive_scores(y_true, y_pred)["recall"]


def f1_score(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """2TP / (2TP + FP + FN), the harmonic mean of precision and recall."""
    return _positive_scores(y_true, y_pred)["f1-score"]


def classification_report(y_true: ArrayLike, y_pred: ArrayLike) -> dict[str, Any]:
    """Precision, recall, F1 and support for each class, then their plain and support-weighted means."""
    classes, true, predicted = _encode(y_true, y_pred)
    hits, support, claimed = (
        np.bincount(indices, minlength=len(classes)) for indices in (true[true == predicted], true, predicted)
    )
    rows = [_scores(*counts) for counts in zip(hits, support, claimed, strict=True)]
    report: dict[str, Any] = dict(zip(map(str, classes), rows, strict=True))
    report["accuracy"] = float(hits.sum() / len(true))
    for name, weights in ("macro avg", None), ("weighted avg", support):
        means = {key: float(np.average([row[key] for row in rows], weights=weights)) for key in rows[0]}
        report[name] = means | {"support": float(len(true))}
    return report


def _encode(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[Labels, Indices, Indices]:
    y_true, y_pred = check.label_pair(y_true, y_pred)
    classes = np.union1d(y_true, y_pred)
    return classes, np.searchsorted(classes, y_true), np.searchsorted(classes, y_pred)


def _positive_scores(y_true: ArrayLike, y_pred: ArrayLike) -> dict[str, float]:
    true, predicted = (labels == 1 for labels in check.numbered_label_pair(y_true, y_pred))
    return _scores((true & predicted).sum(), true.sum(), predicted.sum())


def _scores(hits: int, support: int, claimed: int) -> dict[str, float]:
    """hits = TP, support = TP + FN, claimed = TP + FP"""
    return {
        "precision": float(hits / max(claimed, 1)),
        "recall": float(hits / max(support, 1)),
        "f1-score": float(2 * hits / max(support + claimed, 1)),
        "support": float(support),
    }
