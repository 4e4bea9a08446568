"""How far rounding alone can move each value. Tolerances come from here and are never tuned.

A sum of k terms, in any order, is within k·eps of the sum of their sizes. With c = m + n + 8 covering both
sums and the few operations around them, each bound is c·eps times the formula with every term made positive.
"""

from typing import Any

import numpy as np

from fitspec.oracles.families import LINEAR, SOFTMAX, Array, Family

SINGLE = float(np.finfo(np.float32).eps)
DOUBLE = float(np.finfo(np.float64).eps)
TINY = float(np.finfo(np.float32).tiny)  # some libraries flush smaller numbers to zero


def precision_of(value: Any) -> float:
    """The machine epsilon of the dtype returned."""
    return SINGLE if np.asarray(value).dtype == np.float32 else DOUBLE


def operations(X: Array) -> int:
    return sum(X.shape) + 8


def scores(theta: Array, X: Array, eps: float) -> Array:
    return (X.shape[1] + 8) * (eps * np.abs(X) @ np.abs(theta) + TINY)


def _reach(theta: Array, X: Array) -> Array:
    """A = |X||θ|: the largest that each row's scores could be."""
    return (np.abs(X) @ np.abs(theta)).reshape(len(X), -1).max(axis=1)


def odds_against(family: Family, theta: Array, X: Array, y: Array) -> Array:
    """1/p of each row's true class: the factor by which the logarithm magnifies an error in p."""
    if family is LINEAR:
        return np.zeros(len(X))
    return np.exp(family.row_losses(np, X @ theta, family.targets(y, theta)))


def loss(family: Family, theta: Array, X: Array, y: Array, eps: float, through_p: bool = True) -> float:
    """`through_p` allows for code that rounds the probability before it takes the logarithm."""
    c, A = operations(X), _reach(theta, X)
    if family is LINEAR:
        return c * float(eps * np.mean((A + np.abs(y)) ** 2) + TINY)
    magnified = 4 * eps * np.mean(odds_against(family, theta, X, y)) if through_p else 0
    return float(c * eps * np.mean(1 + A) * (2 if family is SOFTMAX else 1) + magnified)


def gradient(family: Family, theta: Array, X: Array, y: Array, eps: float) -> Array:
    A = _reach(theta, X)
    errors = A + np.abs(y) if family is LINEAR else 1 + family.curvature * A
    bound = operations(X) * (eps * errors @ np.abs(X) / len(X) + TINY * (1 + np.abs(X).mean(axis=0)))
    return bound[:, None] if family is SOFTMAX else bound


def condition(X: Array) -> float:
    """The ratio of the extreme singular values, over those that are not zero to rounding."""
    values = np.linalg.svd(X, compute_uv=False)
    return float(values[0] / values[values > values[0] * DOUBLE * max(X.shape)][-1])


def coefficients(theta: Array, X: Array, y: Array, eps: float) -> Array:
    """How far each least-squares coefficient can move when every entry of X and y is rounded (Björck)."""
    lengths = np.linalg.norm(X, axis=0)
    inverse = np.linalg.pinv(X / lengths, rcond=0) / lengths[:, None]
    through_y = np.abs(inverse) @ (np.abs(y) + np.abs(X) @ np.abs(theta))
    through_residual = np.abs(inverse @ inverse.T) @ np.abs(X.T) @ np.abs(y - X @ theta)
    return operations(X) * eps * (through_y + through_residual)


def fitted_values(X: Array, y: Array, eps: float) -> float:
    """For any sound solver, the normal equations included: it squares the condition number.

    Single precision is allowed on the columns scaled to one length, and the solver's own on them as given.
    """
    balanced = condition(X / np.linalg.norm(X, axis=0))
    relative = max(SINGLE * balanced**2, eps * condition(X) ** 2)
    return operations(X) * (relative * float(np.abs(y).max()) + TINY)
