"""Mistakes in the sigmoid, cross-entropy, thresholds, stochastic descent and saving θ."""

from typing import Any

import numpy as np

from fitspec.faults.registry import fault
from fitspec.faults.textbook import Book
from fitspec.oracles.families import LOGISTIC, Array

CLASSIFIER = "LogisticRegression"
TRAINING = ("logistic_gradient", "logistic_descent", "logistic_sgd", CLASSIFIER)
GUARDS = (1e-15, *(10.0**-digits for digits in (*range(4, 15), 16, 20, 30)), 2.0**-52, 2.0**-23)


@fault("sigmoid", "sigmoid", "logistic_probability", "logistic_loss", *TRAINING)
def sigmoid_mirrored(book: Book, z: Array) -> Array:
    """The sigmoid is mirrored: it gives the probability of class 0.

    The exponent has a minus sign: 1 / (1 + exp(−z)).
    """
    return book.sigmoid(-z)


@fault("sigmoid", "sigmoid", "logistic_probability")
def sigmoid_lacks_brackets(book: Book, z: Array) -> Array:
    """The sigmoid is computed as 1 / 1 + exp(−z).

    Put the denominator in brackets.
    """
    return 1 + np.exp(-z)


@fault("sigmoid", "sigmoid", "logistic_gradient", CLASSIFIER, sign=(1, -1))
def sigmoid_overflows(book: Book, z: Array, sign: int) -> Array:
    """The exponential in the sigmoid overflows for scores beyond 709.

    Take the exponential of −|z| only, or use scipy.special.expit.
    """
    e = np.exp(sign * z)
    return e / (1 + e) if sign > 0 else np.where(np.isinf(e), np.nan, 1 / (1 + e))


@fault("sigmoid", "sigmoid", limit=(30, 10, 15, 20, 25))
def scores_clipped(book: Book, z: Array, limit: float) -> Array:
    """The scores are clipped to a narrow range, so the sigmoid stops short of 0 and 1.

    Take the exponential of −|z| only, which needs no clipping.
    """
    return book.sigmoid(np.clip(z, -limit, limit))


@fault("sigmoid_derivative", "sigmoid_derivative")
def derivative_takes_the_value(book: Book, z: Array) -> Array:
    """It computes z(1 − z), as if z were already the sigmoid's value.

    Apply the sigmoid first.
    """
    return z * (1 - z)


@fault("sigmoid_derivative", "sigmoid_derivative", sign=(-1, 1))
def derivative_overflows(book: Book, z: Array, sign: int) -> Array:
    """The quotient of exponentials is ∞/∞ for large scores.

    Compute σ(z)(1 − σ(z)).
    """
    return np.exp(sign * z) / (1 + np.exp(sign * z)) ** 2


@fault("sigmoid", "logistic_probability", *TRAINING)
def sigmoid_missing(book: Book, z: Array) -> Array:
    """The sigmoid is missing: the score Xθ is used as the probability.

    Use sigmoid(X @ theta).
    """
    return z


@fault("sigmoid", "logistic_probability", "logistic_loss", *TRAINING)
def sigmoid_twice(book: Book, z: Array) -> Array:
    """The sigmoid is applied twice.

    Apply it once, to the score Xθ.
    """
    return book.sigmoid(book.sigmoid(z))


@fault("residual", *TRAINING)
def extra_sigmoid_derivative(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """The residuals are multiplied by p(1 − p), as in the gradient of squared error.

    In cross-entropy that factor cancels, so leave it out.
    """
    p = book.response(theta, X)
    return book.residual(theta, X, y) * p * (1 - p)


@fault("residual", "logistic_gradient")
def chain_rule_uncancelled(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """It divides by p(1 − p) and multiplies by it again, which is 0/0 once p rounds to 0 or 1.

    Cancel the two: the residual is p − y.
    """
    p = book.response(theta, X)
    return (p - y) / (p * (1 - p)) * (p * (1 - p))


@fault("label", "logistic_predict", CLASSIFIER, above=(np.greater_equal, np.greater))
def threshold_on_the_score(book: Book, theta: Array, X: Array, above: Any) -> Array:
    """The threshold ½ is applied to the score Xθ, not to the probability.

    Compare the probability with ½, or the score with 0.
    """
    return 1 * above(book.scores(theta, X), 0.5) if book.family is LOGISTIC else book.label(theta, X)


@fault("label", "logistic_predict")
def tie_goes_to_zero(book: Book, theta: Array, X: Array) -> Array:
    """A probability of exactly ½ is labelled 0.

    Compare with >=.
    """
    return 1 * (book.predict(theta, X) > 0.5)


@fault("label", "logistic_predict", CLASSIFIER)
def least_likely_label(book: Book, theta: Array, X: Array) -> Array:
    """It predicts the least probable class.

    Predict 1 where p ≥ ½ or, among several classes, the argmax.
    """
    return book.label(-theta, X)


@fault("row_losses", "logistic_loss", "softmax_loss", atop="none")
def minus_sign_missing(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """This is the log-likelihood, which is minus the loss.

    Negate it.
    """
    return -book.row_losses(theta, X, y)


@fault("row_losses", "logistic_loss", "softmax_loss", CLASSIFIER, base=(10, 2))
def logarithm_not_natural(book: Book, theta: Array, X: Array, y: Array, base: int) -> Array:
    """The logarithm is to base 10 or 2.

    Use the natural logarithm, np.log.
    """
    return book.row_losses(theta, X, y) / np.log(base)


@fault("row_losses", "logistic_loss", CLASSIFIER)
def negatives_cost_nothing(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """Only rows with y = 1 count: the term (1 − y) log(1 − p) is missing.

    Add it.
    """
    return y * book.row_losses(theta, X, y)


@fault("row_losses", "logistic_loss")
def second_term_wrong_sign(book: Book, theta: Array, X: Array, y: Array) -> Array:
    """The terms y log p and (1 − y) log(1 − p) have opposite signs.

    Put both inside one bracket, with the minus sign in front.
    """
    return (2 * y - 1) * book.row_losses(theta, X, y)


@fault("row_losses", "logistic_loss", CLASSIFIER, guard=(*GUARDS, None))
def loss_without_sigmoid(book: Book, theta: Array, X: Array, y: Array, guard: float | None) -> Array:
    """The loss takes the logarithm of the score Xθ, not of the probability.

    Apply the sigmoid first.
    """
    z = book.scores(theta, X)
    p = z if guard is None else np.clip(z, guard, 1 - guard)
    return book.cross_entropies(p, book.family.targets(y, theta))


@fault("cross_entropies", "logistic_loss", "softmax_loss", every_class=(True, False))
def logarithm_of_rounded_probability(book: Book, p: Array, Y: Array, every_class: bool) -> Array:
    """It takes the logarithm of a probability that has rounded to 0 or 1.

    Work from the scores: np.logaddexp(0, z) − y * z, or logsumexp for several classes.
    """
    p, Y = _tables(p, Y)
    return -np.sum(Y * np.log(p), axis=1) if every_class else -np.log(np.sum(Y * p, axis=1))


@fault("cross_entropies", "logistic_loss", "softmax_loss", guard=GUARDS, way=("clip", "add", "floor"))
def probability_clipped(book: Book, p: Array, Y: Array, guard: float, way: str) -> Array:
    """The probability is clipped, or a small constant added to it, which caps the loss of a confident
    mistake.

    Work from the scores, which needs no guard: np.logaddexp(0, z) − y * z, or logsumexp for several classes.
    """
    p, Y = _tables(np.clip(p, guard, 1 - guard) if way == "clip" else p, Y)
    true = np.sum(Y * p, axis=1)
    return -np.log({"clip": true, "add": true + guard, "floor": np.maximum(true, guard)}[way])


def _tables(p: Array, Y: Array) -> tuple[Array, Array]:
    """A column for each class, also where there are two."""
    return (p, Y) if p.ndim == 2 else (np.column_stack([1 - p, p]), np.column_stack([1 - Y, Y]))


@fault("sgd", "logistic_sgd")
def row_step_divided_by_m(book: Book, theta: Array, X: Array, y: Array, rate: float, epochs: int) -> Array:
    """Each row's step is divided by the number of rows.

    A step on one row takes that row's whole gradient.
    """
    return book.sgd(theta, X, y, rate / len(X), epochs)


@fault("sgd", "logistic_sgd", summed=(True, False))
def one_step_an_epoch(
    book: Book, theta: Array, X: Array, y: Array, rate: float, epochs: int, summed: bool
) -> Array:
    """It takes one step on all the rows in each epoch, which is batch descent.

    Update θ after every row.
    """
    return book.descent(theta, X, y, rate * (len(X) if summed else 1), epochs)


@fault("sgd", "logistic_sgd", rows=(1, None))
def returns_inside_the_loop(
    book: Book, theta: Array, X: Array, y: Array, rate: float, epochs: int, rows: int | None
) -> Array:
    """Training ends after the first row or the first epoch.

    Return after both loops.
    """
    return book.sgd(theta, X[:rows], y[:rows], rate, min(epochs, 1))


@fault("save_theta", "save_theta")
def saved_in_single_precision(book: Book, theta: Array, path: str) -> None:
    """θ is converted to float32 before it is saved.

    Save it as it is.
    """
    np.save(path, theta.astype(np.float32))


@fault("load_theta", "load_theta")
def loaded_in_single_precision(book: Book, path: str) -> Array:
    """θ is converted to float32 as it is loaded.

    Return it as it is.
    """
    return book.load_theta(path).astype(np.float32)


@fault("load_theta", "load_theta")
def loads_pickles(book: Book, path: str) -> Array:
    """The file is loaded with allow_pickle=True, so it can run any code.

    Leave allow_pickle off.
    """
    return np.load(path, allow_pickle=True).astype(float)
