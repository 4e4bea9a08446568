"""Logistic regression for labels 0 and 1: h = σ(Xθ) is the probability of a 1."""

from math import tanh

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Floats, Indices


def sigmoid(z: ArrayLike) -> Floats:
    """σ(z) = 1 / (1 + e⁻ᶻ), which for z < 0 is computed as eᶻ / (1 + eᶻ) so that nothing overflows."""
    return _sigmoid(check.reals("z", z))


def sigmoid_derivative(z: ArrayLike) -> Floats:
    """σ′(z) = σ(z)(1 − σ(z)) = e⁻ᶻ / (1 + e⁻ᶻ)², an even function."""
    e = np.exp(-np.abs(check.reals("z", z)))
    return e / (1 + e) ** 2


def logistic_probability(theta: ArrayLike, X: ArrayLike) -> Floats:
    """h = σ(Xθ)"""
    theta, X = check.model(theta, X)
    return _sigmoid(X @ theta)


def logistic_predict(theta: ArrayLike, X: ArrayLike) -> Indices:
    """1 where h ≥ ½, and 0 elsewhere."""
    return (logistic_probability(theta, X) >= 0.5).astype(np.intp)


def logistic_loss(theta: ArrayLike, X: ArrayLike, y: ArrayLike, l2: ArrayLike = 0.0) -> float:
    """J(θ) = −mean(y log h + (1 − y) log(1 − h)) + ½ Σ l2ⱼθⱼ²

    With z = Xθ, a row costs log(1 + e⁻ᶻ) if y = 1 and log(1 + eᶻ) if y = 0, so h is never rounded to 0 or 1.
    """
    theta, X, y = check.logistic(theta, X, y)
    return float(np.logaddexp(0, (1 - 2 * y) * (X @ theta)).mean() + check.penalty(l2, X) * theta @ theta / 2)


def logistic_gradient(theta: ArrayLike, X: ArrayLike, y: ArrayLike, l2: ArrayLike = 0.0) -> Floats:
    """∇J(θ) = Xᵀ(h − y) / m + l2·θ"""
    theta, X, y = check.logistic(theta, X, y)
    return _gradient(theta, X, y) + check.penalty(l2, X) * theta


def logistic_descent(
    theta: ArrayLike, X: ArrayLike, y: ArrayLike, learning_rate: float, steps: int
) -> Floats:
    """θ ← θ − α∇J(θ), `steps` times."""
    theta, X, y = check.logistic(theta, X, y)
    check.schedule(learning_rate, steps)
    for _ in range(steps):
        theta -= learning_rate * _gradient(theta, X, y)
    return theta


def logistic_sgd(theta: ArrayLike, X: ArrayLike, y: ArrayLike, learning_rate: float, epochs: int) -> Floats:
    """θ ← θ + α(yᵢ − σ(xᵢ·θ))xᵢ for each row in order, `epochs` times over. σ(z) = ½ + ½ tanh(z/2)."""
    from scipy.linalg.blas import daxpy, ddot

    theta, X, y = check.logistic(theta, X, y)
    check.schedule(learning_rate, epochs, name="epochs")
    X, n = np.ascontiguousarray(X), len(theta)
    for _ in range(epochs):
        for x, label in zip(X, y.tolist(), strict=True):
            theta = daxpy(x, theta, n, learning_rate * (label - 0.5 - 0.5 * tanh(0.5 * ddot(x, theta))))
    return theta


def _sigmoid(z: Floats) -> Floats:
    e = np.exp(-np.abs(z))
    return np.maximum(e, z >= 0) / (1 + e)


def _gradient(theta: Floats, X: Floats, y: Floats) -> Floats:
    return X.T @ (_sigmoid(X @ theta) - y) / len(y)
