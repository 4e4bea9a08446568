"""Mistakes in a prediction, a loss, a gradient or descent. Most can be made in any of the three models."""

from typing import Any

import numpy as np

from fitspec.faults.registry import DESCENTS, GRADIENTS, LOSSES, TRAINERS, fault
from fitspec.faults.textbook import Book
from fitspec.oracles.families import SOFTMAX, Array

TRAINING = (*GRADIENTS, *DESCENTS, *TRAINERS)


@fault("scores", "linear_predict", "logistic_probability", "logistic_predict", *LOSSES)
def first_column_taken_for_ones(book: Book, theta: Array, X: Array) -> Array:
    """The first parameter is added as an intercept, whatever the first column holds.

    Compute X @ theta, and let the caller add any column of ones.
    """
    return theta[0] + X[:, 1:] @ theta[1:]


@fault("predict", "linear_predict", "logistic_probability", "polynomial_predict", *TRAINERS)
def intercept_left_out(book: Book, theta: Array, X: Array) -> Array:
    """The prediction leaves out the intercept, the first parameter.

    Add it to the weighted features.
    """
    return book.predict(theta[1:], X[:, 1:])


@fault("divisor", *LOSSES, *GRADIENTS, *DESCENTS, atop="none")
def summed_not_averaged(book: Book, theta: Array, X: Array) -> float:
    """The terms are summed, not averaged: the factor 1/m is missing.

    Divide by the number of rows.
    """
    return 1


@fault("divisor", *LOSSES, *TRAINING, atop="means")
def divides_by_m_minus_one(book: Book, theta: Array, X: Array) -> float:
    """The sum is divided by m − 1, one less than the number of rows.

    Divide by m.
    """
    return len(X) - 1


@fault("divisor", *LOSSES, *TRAINING, atop="means", ones=(0, 1))
def divides_by_feature_count(book: Book, theta: Array, X: Array, ones: int) -> float:
    """The sum is divided by the number of features, not the number of rows.

    Divide by len(y).
    """
    return X.shape[1] - ones


@fault("divisor", *LOSSES, *TRAINING, atop="means")
def divides_by_m_twice(book: Book, theta: Array, X: Array) -> float:
    """The sum is divided by the number of rows twice.

    A mean has already divided by m, so remove the other division.
    """
    return len(X) ** 2


@fault("divisor", *LOSSES, *TRAINING, atop="means")
def multiplies_by_m(book: Book, theta: Array, X: Array) -> float:
    """The sum is multiplied by the number of rows, not divided by it, as in 1 / 2 * m.

    Put m in the denominator: 1 / (2 * m).
    """
    return 1 / len(X)


@fault("row_losses", "linear_loss", atop="none")
def half_missing(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """The loss is the whole mean squared error: the factor ½ is missing.

    Divide by 2m.
    """
    return 2 * book.row_losses(theta, X, y)


@fault("mean_gradient", "linear_gradient", "linear_descent", atop="none")
def gradient_doubled(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """The gradient has a factor 2, which the ½ in the loss should have cancelled.

    Remove the 2.
    """
    return 2 * book.mean_gradient(theta, X, y)


@fault("row_losses", "linear_loss", "LinearRegression", sign=(1, -1))
def residuals_not_squared(book: Book, theta: Array, X: Array, y: Array, sign: int) -> Array:
    """The residuals are added up without being squared, so they cancel.

    Square each one.
    """
    return sign * book.residual(theta, X, y) / 2


@fault("row_losses", "linear_loss", "LinearRegression")
def squares_the_sum(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """The residuals are added up first and squared afterwards.

    Square each residual, then add.
    """
    return book.residual(theta, X, y).sum() ** 2 / 2


@fault("row_losses", "linear_loss", "logistic_loss", mean=(False, True))
def loss_broadcasts(book: Book, theta: Array, X: Array, y: Array, mean: bool) -> Array:
    """An (m,) array meets an (m, 1) array, so every prediction is compared with every target.

    Flatten both with ravel() first.
    """
    return book.row_losses(theta, X, y[:, None]) / (len(X) if mean else 1)


@fault(
    "mean_gradient",
    "linear_gradient",
    "logistic_gradient",
    *TRAINERS,
    over=(np.sum, np.mean, None),
    turned=(False, True),
)
def gradient_broadcasts(book: Book, theta: Array, X: Array, y: Array, over: Any, turned: bool) -> Array:
    """An (m,) array meets an (m, 1) array, so the residuals become an m × m table.

    Flatten the predictions and the targets with ravel() first.
    """
    if book.family is SOFTMAX:
        return book.mean_gradient(theta, X, y)
    table = book.residual(theta, X, y[:, None])
    gradient = X.T @ (table.T if turned else table) / len(X)
    return over(gradient, axis=1) if over else gradient


def _only(rows: slice, part: Any, theta: Array, X: Array, y: Array, recount: bool) -> Array:
    """A mean to which only some rows contribute."""
    kept = len(X[rows])
    return (
        part(theta, X[rows], y[rows]) * (1 if recount else kept / len(X)) if kept else 0 * part(theta, X, y)
    )


ALL_BUT_ONE = (slice(1, None), slice(None, -1))


@fault("mean_loss", *LOSSES, rows=ALL_BUT_ONE, recount=(False, True))
def loss_skips_a_row(book: Book, theta: Array, X: Array, y: Array, rows: slice, recount: bool) -> Array:
    """The first or the last row is left out of the loss.

    Loop over range(m).
    """
    return _only(rows, book.mean_loss, theta, X, y, recount)


@fault("mean_gradient", *TRAINING, rows=ALL_BUT_ONE, recount=(False, True))
def gradient_skips_a_row(book: Book, theta: Array, X: Array, y: Array, rows: slice, recount: bool) -> Array:
    """The first or the last row is left out of the gradient.

    Loop over range(m).
    """
    return _only(rows, book.mean_gradient, theta, X, y, recount)


@fault("mean_loss", *LOSSES)
def loss_keeps_last_row(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """Only the last row counts: each row's loss overwrites the total.

    Accumulate with +=.
    """
    return _only(slice(-1, None), book.mean_loss, theta, X, y, recount=False)


@fault("mean_gradient", *TRAINING)
def gradient_keeps_last_row(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """Only the last row counts: each row's gradient overwrites the total.

    Accumulate with +=.
    """
    return _only(slice(-1, None), book.mean_gradient, theta, X, y, recount=False)


@fault("mean_gradient", *TRAINING, "logistic_sgd")
def wrong_sign(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """The sign is reversed, so a step goes uphill.

    The residual is the prediction minus the target, and a step subtracts the gradient.
    """
    return -book.mean_gradient(theta, X, y)


@fault("mean_gradient", *TRAINING)
def features_left_out(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """Every parameter gets the same gradient, since the residuals are not weighted by its feature.

    Compute X.T @ residuals.
    """
    return np.ones(X.T.shape) @ book.residual(theta, X, y) / len(X)


@fault("gradient", "linear_gradient", "logistic_gradient")
def gradient_truncated(book: Book, theta: Array, *rest: Any) -> Array:
    """The gradient is written into an array of θ's dtype, so an integer θ cuts off its fractions.

    Make the array with np.zeros(theta.shape), not np.zeros_like(theta).
    """
    return book.gradient(theta, *rest).astype(theta.dtype)


@fault(
    "step",
    *DESCENTS,
    *TRAINERS,
    "logistic_sgd",
    order=("in turn", "intercept last", "in two", "weights first"),
)
def updates_one_at_a_time(
    book: Book, theta: Array, X: Array, y: Array, rate: float, l2: float, order: str
) -> Array:
    """Parameters are updated one after another, so later ones see a gradient at a point that has
    already moved.

    Compute the whole gradient first, then change all the parameters at once.
    """
    weights = [*range(1, len(theta))]
    orders: dict[str, list[Any]] = {
        "in turn": [0, *weights],
        "intercept last": [*weights, 0],
        "in two": [0, weights],
        "weights first": [weights, 0],
    }
    theta = theta.astype(float)
    for group in orders[order]:
        theta[group] = book.step(theta, X, y, rate, l2)[group]
    return theta


@fault("descent", *DESCENTS, *TRAINERS)
def gradient_computed_once(
    book: Book, theta: Array, X: Array, y: Array, rate: float, steps: int, l2: float = 0.0
) -> Array:
    """Every step uses the gradient at the starting point.

    Compute the predictions and the gradient inside the loop.
    """
    return book.step(theta, X, y, rate * steps, l2)


@fault("descent", *DESCENTS, *TRAINERS)
def gradient_never_cleared(
    book: Book, theta: Array, X: Array, y: Array, rate: float, steps: int, l2: float = 0.0
) -> Array:
    """Each step adds its gradient to those of all the steps before, so the parameters never settle.

    Set the gradient's sum to zero inside the loop.
    """
    total = np.zeros(theta.shape)
    for _ in range(steps):
        total = total + book.gradient(theta, X, y, l2)
        theta = theta - rate * total
    return theta


@fault("descent", *DESCENTS, *TRAINERS)
def only_one_step(
    book: Book, theta: Array, X: Array, y: Array, rate: float, steps: int, l2: float = 0.0
) -> Array:
    """Only one step takes effect, however many are asked for.

    Return after the loop, set the starting point before it, and start each step where the last one ended.
    """
    return book.descent(theta, X, y, rate, min(steps, 1), l2)


@fault("descent", *DESCENTS, extra=(-1, 1))
def steps_off_by_one(
    book: Book, theta: Array, X: Array, y: Array, rate: float, steps: int, extra: int
) -> Array:
    """The number of steps taken is off by one.

    Loop over range(steps).
    """
    return book.descent(theta, X, y, rate, steps + extra)
