"""Softmax regression: P = softmax(XW) holds each row's probability of each class."""

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Floats, Indices


def softmax(Z: ArrayLike) -> Floats:
    """Pᵢₖ = exp(Zᵢₖ) / Σⱼ exp(Zᵢⱼ)"""
    return _softmax(check.logits(Z))[0]


def softmax_loss(W: ArrayLike, X: ArrayLike, y: ArrayLike, l2: ArrayLike = 0.0) -> float:
    """J(W) = −mean(log P[i, yᵢ]) + ½ Σ l2ⱼWⱼₖ²"""
    W, X, y = check.softmax(W, X, y)
    loss, _ = _cross_entropy((W.T @ X.T).T, y)
    return loss + float(np.vdot(check.penalty(l2, X)[:, None] * W, W)) / 2


def softmax_gradient(W: ArrayLike, X: ArrayLike, y: ArrayLike, l2: ArrayLike = 0.0) -> Floats:
    """∇J(W) = Xᵀ(P − Y) / m + l2·W, where row i of Y has a single 1, in column yᵢ."""
    W, X, y = check.softmax(W, X, y)
    _, errors = _cross_entropy((W.T @ X.T).T, y)
    return (errors.T @ X).T + check.penalty(l2, X)[:, None] * W


def _softmax(Z: Floats) -> tuple[Floats, Floats, Floats]:
    """P = exp(Z − top) / total, by rows. Subtracting the top logit keeps exp from overflowing."""
    P = np.array(Z, order="F")  # NumPy is far quicker across long columns than along short rows
    top = P.max(axis=1, keepdims=True)
    P -= top
    np.exp(P, out=P)
    total = P.sum(axis=1, keepdims=True)
    P /= total
    return P, top[:, 0], total[:, 0]


def _cross_entropy(Z: Floats, y: Indices) -> tuple[float, Floats]:
    """The mean loss of the logits Z, and its derivative by them, (P − Y) / m."""
    errors, top, total = _softmax(Z)
    truth = np.arange(len(y)), y
    errors[truth] -= 1
    errors /= len(y)
    return float(np.mean(top - Z[truth] + np.log(total))), errors
