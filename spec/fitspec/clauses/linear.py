"""Linear regression: the prediction, the loss, its gradient and batch descent."""

import numpy as np

from fitspec.clauses.judging import formulas, peers
from fitspec.clauses.registry import Violation, assert_within, must, should
from fitspec.data import tutorial
from fitspec.oracles import autodiff, bounds, descent, exact
from fitspec.oracles.families import LINEAR, Array, with_ones
from fitspec.strategies.points import descents, integer_points, penalised_points, points, safe_rate
from fitspec.strategies.problems import few_regressions
from fitspec.targets.bound import Function


@must("linear.predict.matches-formula", "linear_predict", points(LINEAR, labelled=False))
def predict_matches_formula(predict: Function, theta: Array, X: Array) -> None:
    r"""A prediction is the weighted sum of a row's features.

    $$h_\theta(X) = X\theta$$

    Any intercept is a column of ones that the caller adds, so no column is special.
    """
    assert_within(predict(theta, X), X @ theta, bounds.scores(theta, X, bounds.SINGLE))


@must("linear.loss.matches-formula", "linear_loss", points(LINEAR))
def loss_matches_formula(loss: Function, theta: Array, X: Array, y: Array) -> None:
    r"""The loss is half the mean of the squared residuals.

    $$J(\theta) = \frac{1}{2m} \sum_i (x_i^T \theta - y_i)^2$$

    A loss with the wrong scale still has the right minimum, so a fit that converges does not show the
    mistake.
    """
    formulas.check_loss(loss, theta, X, y)


@must("linear.loss.adds-penalty", "linear_loss", penalised_points(LINEAR), follows=())
def loss_adds_penalty(loss: Function, theta: Array, X: Array, y: Array, l2: float) -> None:
    """Where a loss takes a penalty strength, it adds a positive multiple of an L1 or L2 penalty.

    This is what makes ridge or lasso regression out of least squares.
    """
    formulas.check_penalty(loss, theta, X, y, l2)


@should("linear.loss.full-precision", "linear_loss", points(LINEAR, small=0))
def loss_has_full_precision(loss: Function, theta: Array, X: Array, y: Array) -> None:
    """The loss is as accurate as the dtype that it returns.

    Stopping rules compare successive losses, which differ only in their last digits.
    """
    formulas.check_precisely(loss, theta, X, y)


@must("linear.gradient.matches-autodiff", "linear_gradient", points(LINEAR))
def gradient_matches_autodiff(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    r"""The gradient is the derivative of the loss.

    $$\nabla J(\theta) = X^T (X\theta - y) / m$$

    JAX differentiates the loss itself, so no derivation by hand has to be trusted.
    """
    formulas.check_gradient(gradient, theta, X, y, autodiff.gradient(LINEAR, theta, X, y))


@must("linear.gradient.matches-finite-differences", "linear_gradient", points(LINEAR, small=3, wide=5))
def gradient_matches_differences(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    r"""Each component of the gradient is the slope of the loss along that parameter.

    $$\nabla J(\theta)_j \approx (J(\theta + h e_j) - J(\theta - h e_j)) / 2h$$

    SciPy measures the slope from values of the loss alone: a second witness that shares nothing with JAX.
    """
    formulas.check_differences(gradient, theta, X, y)


@must("linear.gradient.adds-penalty", "linear_gradient", penalised_points(LINEAR), follows=())
def gradient_adds_penalty(gradient: Function, theta: Array, X: Array, y: Array, l2: float) -> None:
    """Where a gradient takes a penalty strength, it adds the slope of an L1 or L2 penalty.

    The strength is often zero by default, so a wrong sign goes unnoticed.
    """
    formulas.check_penalty(gradient, theta, X, y, l2)


@must("linear.gradient.matches-own-loss", "linear_gradient", points(LINEAR, small=6, wide=4))
def gradient_matches_own_loss(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    """The gradient is the slope of the implementation's own loss.

    A sum and a mean are both fine, but a line search or a gradient check breaks if the two functions differ.
    """
    formulas.check_own_loss(gradient, theta, X, y)


@should("linear.gradient.full-precision", "linear_gradient", points(LINEAR, small=0))
def gradient_has_full_precision(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    """The gradient is as accurate as the dtype that it returns.

    Descent can get no nearer to the optimum than the error in its gradient allows.
    """
    formulas.check_precisely(gradient, theta, X, y)


@should("linear.gradient.takes-integers", "linear_gradient", integer_points(LINEAR))
def gradient_takes_integers(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    """Arrays of integers give the same gradient as arrays of floats.

    A result written into an array shaped like an integer θ loses its fractions without a word.
    """
    formulas.check_precisely(gradient, theta, X, y)


@must("linear.descent.one-step", "linear_descent", descents(LINEAR, 1, 1))
def descent_takes_one_step(
    descend: Function, theta: Array, X: Array, y: Array, learning_rate: float, steps: int
) -> None:
    r"""One step moves every parameter at once against the gradient.

    $$\theta \leftarrow \theta - \alpha \nabla J(\theta)$$

    Descent forgives many mistakes in the end. A single step shows them.
    """
    assert_within(
        descend(theta, X, y, learning_rate, steps), *descent.walk(LINEAR, theta, [(X, y)], learning_rate)
    )


@must("linear.descent.follows-trajectory", "linear_descent", descents(LINEAR, 0, 40))
def descent_follows_trajectory(
    descend: Function, theta: Array, X: Array, y: Array, learning_rate: float, steps: int
) -> None:
    r"""After k steps, θ is where the closed form of the recurrence puts it.

    $$\theta_k - \theta_* = (I - \alpha X^T X / m)^k (\theta_0 - \theta_*)$$

    This counts the steps, and shows that the gradient is computed afresh at each one.
    """
    _, drift = descent.walk(LINEAR, theta, [(X, y)] * steps, learning_rate)
    expected = descent.linear_trajectory(theta, X, y, learning_rate, steps)
    assert_within(descend(theta, X, y, learning_rate, steps), expected, drift)


@must("linear.descent.lowers-loss", "linear_descent", descents(LINEAR, 1, 8))
def descent_lowers_loss(
    descend: Function, theta: Array, X: Array, y: Array, learning_rate: float, steps: int
) -> None:
    r"""At a rate no larger than 1/L, where L is the loss's greatest curvature, descent never raises the loss.

    $$J(\theta_k) \le J(\theta_0)$$

    A loss that rises at a safe rate points to the code, not to the choice of rate.
    """
    end = descend(theta, X, y, learning_rate, steps)
    assert_within(end, theta, np.inf, "the parameters are not finite")
    before, after = LINEAR.loss(theta, X, y), LINEAR.loss(end.reshape(theta.shape), X, y)
    if not after <= before + bounds.loss(LINEAR, theta, X, y, bounds.SINGLE):
        raise Violation("the loss rose; expected at most what it was", after, before)


def _converged(descend: Function, X: Array, y: Array) -> tuple[Array, float]:
    """Fitted values after enough steps to shrink every error below single precision, and their tolerance."""
    slowness = 2 * bounds.condition(X) ** 2  # the steps that it takes to shrink an error by a factor of e
    theta = descend(np.zeros(X.shape[1]), X, y, float(safe_rate(LINEAR, X)), int(17 * slowness))
    assert_within(theta, np.zeros(X.shape[1]), np.inf, "the parameters are not finite")
    return X @ theta.ravel(), 2 * bounds.fitted_values(X, y, bounds.SINGLE)


@must("linear.descent.converges", "linear_descent", few_regressions)
def descent_converges(descend: Function, X: Array, y: Array) -> None:
    r"""With enough steps at a safe rate, descent reaches the least-squares fit.

    $$X\theta_k \to X (X^T X)^{-1} X^T y$$

    The loss is convex, so there is nowhere else to stop.
    """
    fitted, tolerance = _converged(descend, X, y)
    assert_within(fitted, exact.fitted_values(X, y), tolerance, "the fitted values differ")


@must("linear.descent.matches-scikit-learn", "linear_descent", few_regressions, full=True)
def descent_matches_scikit_learn(descend: Function, X: Array, y: Array) -> None:
    """On a well-conditioned problem, descent converges to scikit-learn's fit.

    Two unrelated methods that agree are unlikely to share a mistake.
    """
    fitted, tolerance = _converged(descend, X, y)
    assert_within(fitted, peers.least_squares(X, y), tolerance, "the fitted values differ")


@must("linear.descent.tutorial-line", "linear_descent")
def descent_fits_the_tutorial_line(descend: Function) -> None:
    """On the tutorial's noisy line, 1000 steps of 0.1 from θ = (1, 1) give b = 0.22683262 and w = 1.445439.

    These are not yet the least-squares values, so they pin down the path and not only its end.
    """
    x, y = tutorial.line()
    X, start = with_ones(x), np.ones(2)
    _, drift = descent.walk(LINEAR, start, [(X, y)] * 1000, 0.1)
    assert_within(descend(start, X, y, 0.1, 1000), [0.22683262, 1.445439], drift)
