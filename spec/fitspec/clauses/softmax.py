"""Softmax regression: the softmax, its loss and its gradient."""

from dataclasses import replace

import numpy as np

from fitspec.clauses.judging import formulas
from fitspec.clauses.registry import assert_within, must, should
from fitspec.errors import Inapplicable
from fitspec.oracles import autodiff, bounds
from fitspec.oracles.families import LOGISTIC, SOFTMAX, Array
from fitspec.strategies.points import logits, penalised_points, points, saturated_points
from fitspec.targets.bound import Function


@must("softmax.softmax.matches-formula", "softmax", logits(8, table=True))
def softmax_matches_formula(softmax: Function, Z: Array) -> None:
    r"""The softmax turns each row of scores into probabilities that add up to one.

    $$P_{ik} = e^{Z_{ik}} / \sum_c e^{Z_{ic}}$$

    Each row is normalised by itself. No row may affect another.
    """
    assert_within(softmax(Z), SOFTMAX.response(Z), (Z.shape[1] + 16) * bounds.SINGLE)


@should("softmax.softmax.large-scores", "softmax", logits(2000, table=True))
def softmax_survives_large_scores(softmax: Function, Z: Array) -> None:
    """For scores of any size, the softmax is as accurate as the dtype that it returns.

    Subtracting each row's own maximum prevents overflow. Subtracting the whole table's turns low rows
    into 0/0.
    """
    got = softmax(Z)
    assert_within(
        got, SOFTMAX.response(Z), (8 + abs(Z).max(axis=1, keepdims=True)) * 2 * bounds.precision_of(got)
    )


@must("softmax.loss.matches-formula", "softmax_loss", points(SOFTMAX))
def loss_matches_formula(loss: Function, theta: Array, X: Array, y: Array) -> None:
    r"""The loss is the mean of minus the log-probability of each row's true class.

    $$J(W) = -\frac{1}{m} \sum_i \log P_{i y_i}$$

    The mean is over the rows, not over the rows and the classes.
    """
    formulas.check_loss(loss, theta, X, y)


@must("softmax.loss.adds-penalty", "softmax_loss", penalised_points(SOFTMAX), follows=())
def loss_adds_penalty(loss: Function, theta: Array, X: Array, y: Array, l2: float) -> None:
    r"""A penalty strength adds half its multiple of the squared weights.

    $$J_\lambda(W) = J(W) + \frac{\lambda}{2} \sum_{jk} W_{jk}^2$$

    Adding one vector to every class's weights changes no probability. The penalty makes the optimum unique.
    """
    formulas.check_penalty(loss, theta, X, y, l2)


@must("softmax.loss.penalty-per-column", "softmax_loss", penalised_points(SOFTMAX, True, wide=3))
def loss_takes_a_strength_per_column(loss: Function, theta: Array, X: Array, y: Array, l2: Array) -> None:
    """With one strength for each column of X, each row of W is penalised by its own.

    Broadcast the other way, the strengths fall on the classes and not on the features.
    """
    formulas.check_penalty(loss, theta, X, y, l2)


@should("softmax.loss.saturated-logits", "softmax_loss", saturated_points(SOFTMAX))
def loss_survives_saturation(loss: Function, theta: Array, X: Array, y: Array) -> None:
    r"""The loss stays right when a probability rounds to zero.

    $$-\log P_{ik} = \log \sum_c e^{Z_{ic}} - Z_{ik}$$

    In this form no small probability is ever formed.
    """
    formulas.check_precisely(loss, theta, X, y, saturated=True)


@must("softmax.gradient.matches-autodiff", "softmax_gradient", points(SOFTMAX))
def gradient_matches_autodiff(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    r"""The gradient is the derivative of the loss.

    $$\nabla J(W) = X^T (P - Y) / m$$

    Y holds a one in each row's true class. A batch need not contain every class.
    """
    formulas.check_gradient(gradient, theta, X, y, autodiff.gradient(SOFTMAX, theta, X, y))


@must("softmax.gradient.matches-finite-differences", "softmax_gradient", points(SOFTMAX, small=3, wide=4))
def gradient_matches_differences(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    """Each entry of the gradient is the slope of the loss along that weight.

    SciPy measures the slope from values of the loss alone.
    """
    formulas.check_differences(gradient, theta, X, y)


@must("softmax.gradient.adds-penalty", "softmax_gradient", penalised_points(SOFTMAX), follows=())
def gradient_adds_penalty(gradient: Function, theta: Array, X: Array, y: Array, l2: float) -> None:
    r"""A penalty strength adds its multiple of W.

    $$\nabla J_\lambda(W) = \nabla J(W) + \lambda W$$

    The half in the loss cancels the two from the square.
    """
    formulas.check_penalty(gradient, theta, X, y, l2)


@must("softmax.gradient.penalty-per-column", "softmax_gradient", penalised_points(SOFTMAX, True, wide=3))
def gradient_takes_a_strength_per_column(
    gradient: Function, theta: Array, X: Array, y: Array, l2: Array
) -> None:
    """With one strength for each column of X, each row of the gradient gains its own multiple of W's row.

    The gradient must leave free the same weights that the loss does.
    """
    formulas.check_penalty(gradient, theta, X, y, l2)


@must("softmax.gradient.matches-own-loss", "softmax_gradient", points(SOFTMAX, small=6, wide=2))
def gradient_matches_own_loss(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    """The gradient is the slope of the implementation's own loss, penalty included.

    A penalty of λΣW² has the gradient 2λW. Losing that two is a common slip.
    """
    formulas.check_own_loss(gradient, theta, X, y)


@should("softmax.gradient.saturated-logits", "softmax_gradient", saturated_points(SOFTMAX))
def gradient_survives_saturation(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    """The gradient stays right when the scores are large.

    One NaN in one step spoils every weight for good.
    """
    formulas.check_precisely(gradient, theta, X, y, saturated=True)


@should("softmax.gradient.plain-by-default", "softmax_gradient", points(SOFTMAX, wide=0), follows=())
@should("softmax.loss.plain-by-default", "softmax_loss", points(SOFTMAX, wide=0), follows=())
@should("logistic.gradient.plain-by-default", "logistic_gradient", points(LOGISTIC, wide=0), follows=())
@should("logistic.loss.plain-by-default", "logistic_loss", points(LOGISTIC, wide=0), follows=())
def is_plain_by_default(function: Function, theta: Array, X: Array, y: Array) -> None:
    """Where `l2` is not given, there is no penalty.

    A caller who has never heard of the penalty should get the value in the formula.
    """
    source = function.host.inventory.functions.get(function.name)
    optional = source and any(p.name == "l2" and not p.required for p in source.parameters)
    if not (function.strict and optional):
        raise Inapplicable("it has no default for l2")
    plain, bare = function(theta, X, y), replace(function, code=function.code.replace(", l2=l2", ""))
    try:
        if np.isfinite(plain).all():
            assert_within(
                bare(theta, X, y), plain, bounds.operations(X) * bounds.SINGLE * np.abs(plain).max()
            )
    finally:
        function.last = bare.last
