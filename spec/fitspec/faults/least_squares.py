"""Mistakes in solving for the least-squares fit. Most show only on hard data."""

from collections.abc import Callable

import numpy as np

from fitspec.faults.fits import DECIMALS
from fitspec.faults.linear import ALL_BUT_ONE
from fitspec.faults.registry import fault
from fitspec.faults.textbook import Book
from fitspec.oracles.families import Array

SOLVERS = ("least_squares", "LinearRegression")
INTERCEPTS = ("first", "last", "centred")
Solve = Callable[[Array, Array], Array]

NORMAL_EQUATIONS: tuple[Solve, ...] = (
    lambda X, y: np.linalg.inv(X.T @ X) @ X.T @ y,
    lambda X, y: np.linalg.inv(X.T @ X) @ (X.T @ y),
    lambda X, y: np.linalg.solve(X.T @ X, X.T @ y),
    lambda X, y: np.linalg.pinv(X.T @ X) @ X.T @ y,
)
CUT_OFF: tuple[Solve, ...] = (
    lambda X, y: np.linalg.lstsq(X, y)[0],
    lambda X, y: np.linalg.pinv(X) @ y,
    lambda X, y: np.linalg.lstsq(X, y, rcond=1e-6)[0],
)


def _arranged(solve: Solve, intercept: str, X: Array, y: Array) -> Array:
    """Rounding depends on where the column of ones goes, and on whether centring takes its place."""
    X, y = X.astype(float), y.astype(float)
    if intercept == "first" or X.shape[1] == 1 or np.any(X[:, 0] != 1):
        return solve(X, y)
    if intercept == "last":
        return np.roll(solve(np.roll(X, -1, axis=1), y), 1)
    means = X[:, 1:].mean(axis=0)
    weights = solve(X[:, 1:] - means, y - y.mean())
    return np.append(y.mean() - means @ weights, weights)


@fault("least_squares", *SOLVERS, solve=NORMAL_EQUATIONS, intercept=INTERCEPTS)
def normal_equations(book: Book, X: Array, y: Array, solve: Solve, intercept: str) -> Array:
    """It forms XᵀX, which squares the condition number and has no inverse when columns depend on one another.

    Centre and scale the columns, and solve with np.linalg.lstsq.
    """
    return _arranged(solve, intercept, X, y)


@fault("least_squares", *SOLVERS, solve=CUT_OFF, intercept=INTERCEPTS)
def drops_small_singular_values(book: Book, X: Array, y: Array, solve: Solve, intercept: str) -> Array:
    """The solver takes small singular values for zero, so a large offset or a column in small units is lost.

    Centre the columns and scale them to one size before solving.
    """
    return _arranged(solve, intercept, X, y)


@fault("least_squares", *SOLVERS)
def products_overflow(book: Book, X: Array, y: Array) -> Array:
    """XᵀX is computed in the integer dtype of X, where it overflows.

    Convert X to float first.
    """
    return np.linalg.solve(X.T @ X, X.T @ y) if X.dtype.kind == "i" else book.least_squares(X, y)


@fault("least_squares", *SOLVERS, "polynomial_fit", decimals=DECIMALS)
def coefficients_rounded(book: Book, X: Array, y: Array, decimals: int) -> Array:
    """The coefficients are rounded to a few decimal places.

    Keep them whole, and round only what is printed.
    """
    return np.round(book.least_squares(X, y), decimals)


@fault("least_squares", *SOLVERS)
def intercept_is_the_mean(book: Book, X: Array, y: Array) -> Array:
    """The intercept is the mean of y, which is right only for centred features.

    Subtract the weighted means of the features: b = ȳ − w·x̄.
    """
    return np.append(y.mean(), book.least_squares(X, y)[1:])


# Code often has formulas of its own for a single feature, so `widest` limits a mistake to that case.
@fault("least_squares", "LinearRegression", widest=(2, np.inf), power=(1, -1))
def covariance_and_variance_differ(book: Book, X: Array, y: Array, widest: float, power: int) -> Array:
    """Of the covariance and the variance in the slope, one is divided by m − 1 and the other by m.

    Give np.cov and np.var the same ddof.
    """
    factor = (len(X) / (len(X) - 1)) ** power if X.shape[1] <= widest else 1
    weights = factor * book.least_squares(X, y)[1:]
    return np.append(y.mean() - X[:, 1:].mean(axis=0) @ weights, weights)


@fault("least_squares", *SOLVERS, widest=(2, np.inf), rows=ALL_BUT_ONE)
def solver_skips_a_row(book: Book, X: Array, y: Array, widest: float, rows: slice) -> Array:
    """The first or the last row is left out of the fit.

    Let the sums run over all the rows.
    """
    return book.least_squares(X[rows], y[rows]) if X.shape[1] <= widest else book.least_squares(X, y)
