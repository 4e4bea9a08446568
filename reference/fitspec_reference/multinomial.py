"""Softmax regression: P = softmax(XW) holds each row's probability of each class."""

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Floats, Indices


def softmax(Z: ArrayLike) -> Floats:
    """Pᵢₖ = exp(Zᵢₖ) / Σⱼ exp(Zᵢⱼ)"""
    return np.exp(_log_softmax(check.logits(Z)))


def softmax_loss(W: ArrayLike, X: ArrayLike, y: ArrayLike, l2: ArrayLike = 0.0) -> float:
    """J(W) = −mean(log P[i, yᵢ]) + ½ Σ l2ⱼWⱼₖ²"""
    W, X, y = check.softmax(W, X, y)
    loss, _ = _cross_entropy(X @ W, y)
    return loss + float(np.vdot(check.penalty(l2, X)[:, None] * W, W)) / 2


def softmax_gradient(W: ArrayLike, X: ArrayLike, y: ArrayLike, l2: ArrayLike = 0.0) -> Floats:
    """∇J(W) = Xᵀ(P − Y) / m + l2·W, where row i of Y has a single 1, in column yᵢ."""
    W, X, y = check.softmax(W, X, y)
    _, errors = _cross_entropy(X @ W, y)
    return X.T @ errors + check.penalty(l2, X)[:, None] * W


def _log_softmax(Z: Floats) -> Floats:
    """Subtracting each row's maximum leaves P as it is, and keeps exp from overflowing."""
    Z = Z - Z.max(axis=1, keepdims=True)
    return Z - np.log(np.exp(Z).sum(axis=1, keepdims=True))


def _cross_entropy(Z: Floats, y: Indices) -> tuple[float, Floats]:
    """The mean loss of the logits Z, and its derivative by them, (P − Y) / m."""
    log_P, truth = _log_softmax(Z), (np.arange(len(y)), y)
    errors = np.exp(log_P)
    errors[truth] -= 1
    return -float(log_P[truth].mean()), errors / len(y)
