"""Linear regression: h = Xθ, fitted by gradient descent or in closed form."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._accurate import exact_offset, normal_residual, power_of_two_above
from ._checks import Floats
from ._fast import column_range, fewer_rows, solve_by_gram

MAX_REFINEMENTS = 4


def linear_predict(theta: ArrayLike, X: ArrayLike) -> Floats:
    """h = Xθ"""
    theta, X = check.model(theta, X)
    return X @ theta


def linear_loss(theta: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    """J(θ) = ‖Xθ − y‖² / 2m"""
    return _loss(*check.linear(theta, X, y))


def linear_gradient(theta: ArrayLike, X: ArrayLike, y: ArrayLike) -> Floats:
    """∇J(θ) = Xᵀ(Xθ − y) / m"""
    return _gradient(*check.linear(theta, X, y))


def linear_descent(theta: ArrayLike, X: ArrayLike, y: ArrayLike, learning_rate: float, steps: int) -> Floats:
    """θ ← θ − α∇J(θ), `steps` times."""
    theta, X, y = check.linear(theta, X, y)
    check.schedule(learning_rate, steps)
    for _ in range(steps):
        theta -= learning_rate * _gradient(theta, X, y)
    return theta


def least_squares(X: ArrayLike, y: ArrayLike) -> Floats:
    """A θ that minimises ‖Xθ − y‖, and so solves XᵀXθ = Xᵀy.

    With X = USVᵀ and B = VS⁻¹, θ = BUᵀy. Newton steps θ ← θ + BBᵀXᵀ(y − Xθ) then remove its rounding error.
    The columns are scaled first, so that their units do not decide which singular values count as zero.
    """
    X, y = check.data(X, y)
    size = np.abs(column_range(X)).max(axis=0)
    scale = power_of_two_above(size)
    X = X / scale
    theta, B = solve_by_gram(X, y) or _solve_by_svd(X, y)
    for _ in range(MAX_REFINEMENTS):
        step = B @ (normal_residual(theta, X, y) @ B)
        theta += step
        if np.abs(step).max() <= 1e-10 * np.abs(theta).max():
            break
    return np.where(size > 0, theta / scale, 0.0)


class LinearRegression:
    """y ≈ Xw + b by least squares, with w in `coef_` and b in `intercept_`."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = check.data(X, y)
        offset = exact_offset(X)
        design = np.column_stack([np.ones(len(X)), X])
        design -= np.append(0, offset)
        theta = least_squares(design, y)
        self.coef_ = theta[1:]
        self.intercept_ = float(theta[0] - offset @ self.coef_)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return check.fitted(self, X) @ self.coef_ + self.intercept_


def _loss(theta: Floats, X: Floats, y: Floats) -> float:
    r = X @ theta - y
    return float(r @ r) / (2 * len(y))


def _gradient(theta: Floats, X: Floats, y: Floats) -> Floats:
    return X.T @ (X @ theta - y) / len(y)


def _solve_by_svd(X: Floats, y: Floats) -> tuple[Floats, Floats]:
    noise = np.finfo(float).eps * (min(X.shape) + np.sqrt(max(X.shape)))
    X, y = fewer_rows(X, y)
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    keep = s > noise * s[0]
    B = Vt[keep].T / s[keep]
    return B @ (y @ U)[keep], B
