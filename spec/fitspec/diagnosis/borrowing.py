"""Puts a target's faulty function into an otherwise correct book, to see what it alone would break."""

from typing import Any

import numpy as np

from fitspec.faults.textbook import Book, Twist, part_of
from fitspec.operations import OPERATIONS
from fitspec.oracles.families import Array
from fitspec.targets.bound import Function

_PENALTY_OF = {"loss": "penalty", "gradient": "penalty_gradient"}


def whole(function: Function) -> Twist:
    part = part_of(function.operation)
    if part in _PENALTY_OF:
        multiple = function.convention.multiple
        return f"mean_{part}", lambda book, theta, X, y: function(theta, X, y) / multiple(len(X))
    part = {"linear_predict": "scores", "logistic_probability": "response"}.get(function.operation, part)
    count = len(OPERATIONS[function.operation].parameters)
    return part, lambda book, *arguments: function(*arguments[:count])


def penalty(function: Function) -> Twist:
    """Only what its penalty adds."""

    def added(book: Book, theta: Array, X: Array, l2: Any) -> Array:
        y = np.zeros(len(X), int)
        return function(theta, X, y, l2=l2) - function(theta, X, y)

    return _PENALTY_OF[part_of(function.operation)], added


def scaled_penalty(function: Function) -> Twist:
    """A penalty that is off by the same factor as the rest of the function, since one mistake scales both."""
    part = part_of(function.operation)

    def scaled(book: Book, theta: Array, X: Array, l2: Any) -> Array:
        point = 0 * theta, np.ones(X.shape), np.ones(len(X), int)
        right = getattr(Book(book.family, function.convention), part)(*point)
        factor = np.vdot(function(*point), right) / np.vdot(right, right)
        return factor * getattr(book, _PENALTY_OF[part])(theta, X, l2)

    return _PENALTY_OF[part], scaled
