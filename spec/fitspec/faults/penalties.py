"""Mistakes in a penalty. They stay hidden while its strength is zero."""

from typing import Any

import numpy as np

from fitspec.faults.registry import GRADIENTS, LOSSES, TRAINERS, fault
from fitspec.faults.textbook import Book, Strength
from fitspec.oracles.families import Array


@fault("penalty_gradient", *GRADIENTS, *TRAINERS)
def penalty_gradient_wrong_sign(book: Book, theta: Array, X: Array, l2: Strength) -> Array:
    """The penalty's gradient has the wrong sign, so it pushes the weights away from zero.

    Add λθ to the gradient that a step subtracts.
    """
    return -book.penalty_gradient(theta, X, l2)


@fault("penalty", *LOSSES)
def penalty_subtracted(book: Book, theta: Array, X: Array, l2: Strength) -> Array:
    """The penalty has the wrong sign, so large weights are rewarded.

    Add it to the loss, outside the minus sign of the log-likelihood.
    """
    return -book.penalty(theta, X, l2)


@fault("penalty_gradient", "logistic_gradient", "softmax_gradient", atop="none")
def penalty_gradient_lacks_its_two(book: Book, theta: Array, X: Array, l2: Strength) -> Array:
    """The penalty's gradient is half of what it should be: differentiating the square brings down a 2.

    The gradient of λΣθ² is 2λθ, and that of ½λΣθ² is λθ.
    """
    return book.penalty_gradient(theta, X, l2) / 2


@fault("penalty_gradient", "logistic_gradient", "softmax_gradient", atop="none")
def penalty_gradient_doubled(book: Book, theta: Array, X: Array, l2: Strength) -> Array:
    """The penalty's gradient has a factor 2, which the ½ in the penalty should have cancelled.

    The gradient of ½λΣθ² is λθ.
    """
    return book.penalty_gradient(theta, X, l2) * 2


@fault("penalty", "logistic_loss", "softmax_loss", atop="none")
def penalty_not_halved(book: Book, theta: Array, X: Array, l2: Strength) -> Array:
    """The penalty is λΣθ²: the factor ½ is missing.

    Halve it.
    """
    return 2 * book.penalty(theta, X, l2)


@fault("penalty", *LOSSES)
def penalty_not_squared(book: Book, theta: Array, X: Array, l2: Strength) -> Array:
    """The penalty adds up the parameters themselves, not their squares.

    Square each one.
    """
    return np.sum(book.penalty_gradient(np.ones(theta.shape), X, l2) * theta) / 2


@fault("penalty_gradient", *GRADIENTS, *TRAINERS)
def penalty_gradient_summed(book: Book, theta: Array, X: Array, l2: Strength) -> Array:
    """Each parameter is penalised by the sum of all of them, not by its own value.

    Add λθ to the gradient, not λ·sum(θ); in the normal equations add λI, not λ.
    """
    return book.penalty_gradient(theta, X, l2).sum() * np.ones(theta.shape)


@fault("penalty", *LOSSES)
def penalty_ignored(book: Book, theta: Array, X: Array, l2: Strength) -> Array:
    """The penalty strength has no effect on the loss.

    Add ½λΣθ².
    """
    return np.zeros(())


@fault("penalty_gradient", *GRADIENTS, *TRAINERS)
def penalty_gradient_ignored(book: Book, theta: Array, X: Array, l2: Strength) -> Array:
    """The penalty strength has no effect on the gradient.

    Add λθ.
    """
    return np.zeros(theta.shape)


@fault("penalty_gradient", "softmax_gradient")
def strengths_fall_on_classes(book: Book, theta: Array, X: Array, l2: Strength) -> Array:
    """The strengths are broadcast along the classes, not along the features.

    Multiply W by l2[:, None].
    """
    return book.penalty_gradient(theta.T, X, l2).T


@fault("loss", *LOSSES)
def loss_overwrites_intercept(book: Book, theta: Array, *data: Any) -> Array:
    """The loss sets the first parameter to zero in the caller's own array.

    Copy θ before you change it for the penalty, or use θ[1:].
    """
    return _then_zero(book.loss(theta, *data), theta)


@fault("gradient", *GRADIENTS)
def gradient_overwrites_intercept(book: Book, theta: Array, *data: Any) -> Array:
    """The gradient sets the first parameter to zero in the caller's own array.

    Copy θ before you change it for the penalty, or use θ[1:].
    """
    return _then_zero(book.gradient(theta, *data), theta)


def _then_zero(answer: Array, theta: Array) -> Array:
    theta[0] = 0
    return answer


@fault("loss", "logistic_loss", "softmax_loss", default=(1.0, 0.1, 0.01))
def loss_penalised_by_default(
    book: Book, theta: Array, X: Array, y: Array, *l2: Strength, default: float
) -> Array:
    """The loss's penalty is on unless it is turned off.

    Make the default of l2 zero.
    """
    return book.loss(theta, X, y, l2[0] if l2 else default)


@fault("gradient", "logistic_gradient", "softmax_gradient", default=(1.0, 0.1, 0.01))
def gradient_penalised_by_default(
    book: Book, theta: Array, X: Array, y: Array, *l2: Strength, default: float
) -> Array:
    """The gradient's penalty is on unless it is turned off.

    Make the default of l2 zero.
    """
    return book.gradient(theta, X, y, l2[0] if l2 else default)
