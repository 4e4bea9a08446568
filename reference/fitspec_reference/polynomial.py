"""Polynomial regression: linear regression on products of the features."""

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Floats
from .linear import LinearRegression


def polynomial_features(X: ArrayLike, degree: int) -> Floats:
    """Every product of 1 to `degree` columns: (a, b) → (a, b, a², ab, b², …). There is no column of ones."""
    X = check.matrix(X)
    features = check.room_for_features(X, degree)
    n = end = X.shape[1]
    features[:, :n] = X
    starts = list(range(n))  # where, in the latest degree, the terms whose first factor is column j start
    for _ in range(degree - 1):
        latest_end = end
        for j, start in enumerate(starts):
            starts[j], end = end, end + latest_end - start
            np.multiply(features[:, start:latest_end], features[:, j, None], out=features[:, starts[j] : end])
    return features


def polynomial_fit(X: ArrayLike, y: ArrayLike, degree: int) -> Floats:
    """The θ that minimises ‖θ₀ + Φθ₁… − y‖, where Φ holds the polynomial features of X."""
    model = LinearRegression().fit(polynomial_features(X, degree), y)
    return np.append(model.intercept_, model.coef_)


def polynomial_predict(theta: ArrayLike, X: ArrayLike, degree: int) -> Floats:
    """h = θ₀ + Φθ₁…"""
    features = polynomial_features(X, degree)
    theta = check.polynomial(theta, features)
    return theta[0] + features @ theta[1:]
