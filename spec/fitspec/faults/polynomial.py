"""Mistakes in polynomial features, and in fitting and predicting with them."""

from itertools import combinations_with_replacement

import numpy as np

from fitspec.faults.registry import fault
from fitspec.faults.textbook import Book
from fitspec.oracles.families import Array, with_ones

FEATURES = "polynomial_features"


def _terms(X: Array, degree: int) -> list[tuple[int, ...]]:
    """The columns that each feature multiplies."""
    return [t for d in range(1, degree + 1) for t in combinations_with_replacement(range(X.shape[1]), d)]


@fault(FEATURES, FEATURES)
def highest_power_missing(book: Book, X: Array, degree: int) -> Array:
    """The powers stop one short of the degree.

    Loop over range(1, degree + 1).
    """
    return book.polynomial_features(X, degree - 1) if degree > 1 else X[:, :0]


@fault(FEATURES, FEATURES)
def bias_column_included(book: Book, X: Array, degree: int) -> Array:
    """The features begin with a column of ones.

    Start at the first power. The fit adds the intercept.
    """
    return with_ones(book.polynomial_features(X, degree))


@fault(FEATURES, FEATURES)
def interactions_missing(book: Book, X: Array, degree: int) -> Array:
    """Each column is raised to powers by itself, and products of different columns are missing.

    Take every combination of columns, with itertools.combinations_with_replacement.
    """
    return np.column_stack([X.astype(float) ** power for power in range(1, degree + 1)])


@fault(FEATURES, FEATURES, "LinearRegression")
def multiples_for_powers(book: Book, X: Array, degree: int) -> Array:
    """A column is multiplied by the exponent, not raised to it.

    Write x ** d, not x * d.
    """
    terms = _terms(X, degree)
    return np.column_stack([np.prod([X[:, j] * t.count(j) for j in set(t)], axis=0) for t in terms])


@fault(FEATURES, FEATURES)
def powers_overflow(book: Book, X: Array, degree: int) -> Array:
    """The powers are computed in the integer dtype of X, where they wrap around.

    Convert X to float first.
    """
    return np.column_stack([X[:, term].prod(axis=1, dtype=X.dtype) for term in _terms(X, degree)])


@fault("polynomial_predict", "polynomial_predict")
def highest_power_first(book: Book, theta: Array, X: Array, degree: int) -> Array:
    """θ is read with the highest power first, as np.polyval does.

    θ starts with the intercept, so reverse it.
    """
    return book.polynomial_predict(theta[::-1], X, degree)


@fault("polynomial_fit", "polynomial_fit")
def coefficients_reversed(book: Book, X: Array, y: Array, degree: int) -> Array:
    """The coefficients come with the highest power first, as from np.polyfit.

    Reverse them, so that the intercept is first.
    """
    return book.polynomial_fit(X, y, degree)[::-1]


@fault("polynomial_fit", "polynomial_fit", zeros=(0, 1))
def intercept_forgotten(book: Book, X: Array, y: Array, degree: int, zeros: int) -> Array:
    """The fit has no intercept, so the curve is forced through the origin.

    Put a column of ones before the features.
    """
    return np.append([0.0] * zeros, book.least_squares(book.polynomial_features(X, degree), y))
