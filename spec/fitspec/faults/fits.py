"""Mistakes of code that handles the intercept apart from the weights, or keeps a fitted model."""

from typing import Any

import numpy as np

from fitspec.faults.registry import GRADIENTS, TRAINERS, fault
from fitspec.faults.textbook import Book
from fitspec.oracles.families import Array

DECIMALS = (2, 0, 1, 3, 4, 5, 6)


def _intercept_times(factor: float, gradient: Array) -> Array:
    return np.concatenate([factor * gradient[:1], gradient[1:]])


@fault("mean_gradient", *TRAINERS)
def intercept_updated_twice(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """The intercept moves twice as far as the weights' step implies.

    Update it once in each step, with the same factor as the weights.
    """
    return _intercept_times(2, book.mean_gradient(theta, X, y))


@fault("mean_gradient", *GRADIENTS, *TRAINERS)
def intercept_never_updated(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """The intercept, the first parameter, gets no gradient and stays where it started.

    Its gradient is the mean residual.
    """
    return _intercept_times(0, book.mean_gradient(theta, X, y))


@fault("mean_gradient", *GRADIENTS, *TRAINERS, power=(1, -1))
def sum_and_mean_mixed(book: Book, theta: Array, X: Array, y: Array, power: int) -> Array:
    """Of the intercept's gradient and the weights', one is summed over the rows and the other averaged.

    Divide both by m.
    """
    return _intercept_times(len(X) ** power, book.mean_gradient(theta, X, y))


@fault("descent", *TRAINERS, decimals=DECIMALS)
def weights_rounded(book: Book, *arguments: Any, decimals: int) -> Array:
    """The trained parameters are rounded to a few decimal places.

    Keep them whole, and round only what is printed.
    """
    return np.round(book.descent(*arguments), decimals)


@fault("query", *TRAINERS, constant=("zero", "not a number", "unscaled"), ddof=(0, 1))
def query_scaled_by_itself(book: Book, X: Array, X_new: Array, constant: str, ddof: int) -> Array:
    """New rows are standardised by their own mean and deviation, not by those of the training data.

    Store the statistics in fit, and use them again in predict.
    """
    spread = X_new.std(axis=0, ddof=ddof)
    guarded: Any = {"zero": 0.0, "not a number": np.nan, "unscaled": X_new}[constant]
    standard = np.where(spread > 0, (X_new - X_new.mean(axis=0)) / np.where(spread > 0, spread, 1), guarded)
    return X.mean(axis=0) + X.std(axis=0, ddof=ddof) * standard


@fault("name_labels", "LogisticRegression")
def position_for_label(book: Book, classes: Array, positions: Array) -> Array:
    """It predicts the position of a class, not its label.

    Return classes_[position].
    """
    return positions
