"""Mistakes in the softmax, its loss and its gradient."""

import numpy as np

from fitspec.faults.registry import fault
from fitspec.faults.textbook import Book
from fitspec.oracles.families import SOFTMAX, Array

USERS = ("softmax", "softmax_loss", "softmax_gradient")


def _normalised(table: Array) -> Array:
    return table / table.sum(axis=1, keepdims=True)


@fault("softmax", *USERS)
def softmax_down_the_columns(book: Book, Z: Array) -> Array:
    """The softmax is normalised down each column, across the rows.

    Sum with axis=1, keepdims=True.
    """
    return book.softmax(Z.T).T


@fault("softmax", *USERS)
def softmax_over_the_table(book: Book, Z: Array) -> Array:
    """The softmax is normalised over the whole table, not row by row.

    Sum with axis=1, keepdims=True.
    """
    return book.softmax(Z.reshape(1, -1)).reshape(Z.shape)


@fault("softmax", *USERS)
def softmax_overflows(book: Book, Z: Array) -> Array:
    """The softmax takes the exponential of the scores as they are, which overflows beyond 709.

    Subtract each row's maximum first.
    """
    return _normalised(np.exp(Z))


@fault("softmax", *USERS)
def softmax_subtracts_global_maximum(book: Book, Z: Array) -> Array:
    """The softmax subtracts the maximum of the whole table, so a row far below it becomes 0/0.

    Subtract each row's own: Z.max(axis=1, keepdims=True).
    """
    return _normalised(np.exp(Z - Z.max()))


@fault("predict", "LogisticRegression")
def normalised_sigmoids(book: Book, theta: Array, X: Array) -> Array:
    """The probabilities are sigmoids scaled to add up to one, though the fit is multinomial.

    Take the softmax of the scores.
    """
    return _normalised(book.sigmoid(X @ theta)) if book.family is SOFTMAX else book.predict(theta, X)


@fault("divisor", "softmax_loss", "softmax_gradient", atop="means")
def averaged_over_classes_too(book: Book, theta: Array, X: Array) -> float:
    """The mean is taken over the classes as well as the rows.

    Sum over the classes, and divide by the number of rows alone.
    """
    return len(X) * theta.shape[1]


@fault("residual", "softmax_gradient")
def labels_not_one_hot(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """The class numbers themselves are subtracted from the probabilities.

    Subtract 1 in each row's true class: P[np.arange(m), y] -= 1.
    """
    return book.response(theta, X) - y[:, None]


@fault("residual", "softmax_gradient")
def whole_columns_indexed(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """P[:, y] -= 1 subtracts from every row of each class that occurs.

    Index the rows too: P[np.arange(m), y] -= 1.
    """
    return book.response(theta, X) - np.isin(np.arange(theta.shape[1]), y)
