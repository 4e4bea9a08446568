"""Polynomial regression: linear regression on products of the features."""

from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Floats
from .linear import LinearRegression


def polynomial_features(X: ArrayLike, degree: int) -> Floats:
    """Every product of 1 to `degree` columns: (a, b) → (a, b, a², ab, b², …). There is no column of ones."""
    X = check.matrix(X)
    features = check.room_for_features(X, degree)
    columns = {(): np.ones(len(X))}
    terms = (t for d in range(1, degree + 1) for t in combinations_with_replacement(range(X.shape[1]), d))
    for term, column in zip(terms, features.T, strict=True):
        columns[term] = np.multiply(columns[term[:-1]], X[:, term[-1]], out=column)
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
