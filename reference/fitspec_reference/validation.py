"""Judging a model on rows that it was not fitted to."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Floats, Indices
from .linear import _gradient, _loss
from .metrics import mean_squared_error
from .polynomial import polynomial_fit, polynomial_predict


def kfold(m: int, k: int) -> list[tuple[Indices, Indices]]:
    """k (train, test) pairs. The test folds are contiguous, and the first m mod k have one row more."""
    rows = np.arange(check.count("m", m, least=2))
    folds = np.array_split(rows, check.count("k", k, least=2, most=m))
    return [(np.concatenate([rows[: test[0]], rows[test[-1] + 1 :]]), test) for test in folds]


def train_validation_test_split(
    m: int, validation_size: int, test_size: int, seed: int = 0
) -> tuple[Indices, Indices, Indices]:
    """Rows 0 … m − 1, shuffled and dealt into (train, validation, test). The sizes are numbers of rows."""
    check.split_sizes(m, validation_size, test_size)
    rows = np.random.default_rng(seed).permutation(m)
    train, validation, test = np.split(rows, [m - validation_size - test_size, m - test_size])
    return train, validation, test


def cross_validation_scores(X: ArrayLike, y: ArrayLike, degree: int, k: int) -> Floats:
    """For each fold of `kfold`, the mean squared error on it of a polynomial fitted to the other folds.

    X is centred on the training rows. The polynomials stay the same, and high powers lose far fewer digits.
    """
    X, y = check.data(X, y)
    scores = []
    for train, test in kfold(len(y), k):
        centred = X - X[train].mean(axis=0)
        theta = polynomial_fit(centred[train], y[train], degree)
        scores.append(mean_squared_error(y[test], polynomial_predict(theta, centred[test], degree)))
    return np.array(scores)


def choose_degree(X: ArrayLike, y: ArrayLike, degrees: Iterable[int], k: int) -> int:
    """The degree with the lowest mean cross-validation score; the first, on a tie."""
    return min(check.degrees(degrees), key=lambda degree: cross_validation_scores(X, y, degree, k).mean())


def early_stopping(
    theta: ArrayLike,
    X: ArrayLike,
    y: ArrayLike,
    X_validation: ArrayLike,
    y_validation: ArrayLike,
    learning_rate: float,
    steps: int,
    patience: int,
) -> Floats:
    """The θ with the lowest validation loss along linear descent, the start included.

    Descent ends after `steps` steps, or once `patience` steps in a row have not lowered that loss.
    """
    theta, X, y = check.linear(theta, X, y)
    held_out = check.held_out(theta, X_validation, y_validation)
    check.schedule(learning_rate, steps)
    check.count("patience", patience, least=1)
    best, best_loss, best_step = theta, _loss(theta, *held_out), 0
    for step in range(1, steps + 1):
        theta = theta - learning_rate * _gradient(theta, X, y)
        loss = _loss(theta, *held_out)
        if loss < best_loss:
            best, best_loss, best_step = theta, loss, step
        elif step - best_step == patience:
            break
    return best
