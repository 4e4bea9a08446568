"""Least squares and polynomials in rational arithmetic, with no rounding until the end."""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from math import lcm

import numpy as np

from fitspec.oracles.families import Array

rational: Callable[[Array], Array] = np.vectorize(Fraction, otypes=[object])


def _whole(array: Array) -> tuple[Array, int]:
    """Integers, and the one denominator that they share."""
    ratios = [value.as_integer_ratio() for value in array.ravel().tolist()]
    common = lcm(*(denominator for _, denominator in ratios))
    return np.array([top * (common // bottom) for top, bottom in ratios], dtype=object).reshape(
        array.shape
    ), common


def solve(X: Array, y: Array) -> Array:
    """A solution of XᵀXθ = Xᵀy, as fractions. A column that depends on earlier ones gets a zero."""
    table, _ = _whole(np.column_stack([X, y]))  # the common denominator cancels
    rows = rational(table[:, :-1].T @ table)
    for j in range(len(rows)):  # XᵀX is positive semidefinite, so a zero pivot means a zero row
        if rows[j, j]:
            pivot = rows[j] / rows[j, j]
            rows -= np.outer(rows[:, j], pivot)
            rows[j] = pivot
    return rows[:, -1]


def fitted_values(X: Array, y: Array) -> Array:
    (rows, first), (theta, second) = _whole(X), _whole(solve(X, y))
    return (rows @ theta / (first * second)).astype(float)


def monomials(X: Array, degree: int, lowest: int = 1) -> Array:
    """Every product of X's columns with a total degree from `lowest` up, in graded lexicographic order."""
    powers = [p for p in product(range(degree, -1, -1), repeat=X.shape[1]) if lowest <= sum(p) <= degree]
    X = rational(X.astype(float))
    return np.column_stack([np.prod(X ** np.array(p, dtype=object), axis=1) for p in sorted(powers, key=sum)])


def held_out_errors(X: Array, y: Array, degree: int, folds: list[Array]) -> Array:
    """The mean squared error on each fold, of the polynomial fitted to the rows outside it."""
    design, errors = monomials(X, degree, lowest=0), []
    for test in folds:
        theta = solve(np.delete(design, test, axis=0), np.delete(y, test))
        errors.append(np.mean(((design[test] @ theta).astype(float) - y[test]) ** 2))
    return np.array(errors)
