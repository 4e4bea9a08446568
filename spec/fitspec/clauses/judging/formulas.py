"""Compares a loss or a gradient with its true value, in the target's own convention."""

import numpy as np

from fitspec.clauses.registry import assert_within
from fitspec.errors import Inapplicable
from fitspec.operations import ESTIMATORS
from fitspec.oracles import bounds, differences
from fitspec.oracles.families import FAMILIES, LINEAR, Array, Family
from fitspec.targets.bound import Function


def _family(function: Function) -> Family:
    return FAMILIES[function.operation.partition("_")[0]]


def _guard(loss: Function) -> float:
    """The largest δ in log(p + δ) that counts as a guard against log 0 and not as another formula."""
    return 1e-7 if loss.strict else 1e-4


def _expect(
    function: Function,
    theta: Array,
    X: Array,
    value: Array,
    bound: Array | float,
    eps: float,
    l2: float | Array = 0.0,
) -> tuple[Array, Array]:
    """The specification's value and its error bound, scaled and penalised as the target's are."""
    convention, m, gradient = function.convention, len(X), function.operation.endswith("gradient")
    extra = convention.extra(theta, m, l2, gradient)
    slack = np.abs(extra) * (
        1e-3 if convention.fixed else (theta.size + 8) * eps
    )  # a fixed strength is estimated
    if (
        gradient and convention.penalty and convention.penalty.power == 1
    ):  # |θ| has any slope from −1 to 1 at 0
        slack = slack + (theta == 0) * np.abs(convention.extra(theta + (theta == 0), m, l2, gradient)) * 1.001
    return convention.multiple(m) * value + extra, abs(convention.multiple(m)) * bound + slack


def _loss_bound(loss: Function, theta: Array, X: Array, y: Array) -> float:
    family = _family(loss)
    guarded = _guard(loss) * np.mean(bounds.odds_against(family, theta, X, y))
    return bounds.loss(family, theta, X, y, bounds.SINGLE) + float(guarded)


def check_loss(loss: Function, theta: Array, X: Array, y: Array) -> None:
    truth, bound = _family(loss).loss(theta, X, y), _loss_bound(loss, theta, X, y)
    assert_within(loss(theta, X, y), *_expect(loss, theta, X, truth, bound, bounds.SINGLE))


def check_gradient(gradient: Function, theta: Array, X: Array, y: Array, truth: Array) -> None:
    bound = bounds.gradient(_family(gradient), theta, X, y, bounds.SINGLE)
    assert_within(gradient(theta, X, y), *_expect(gradient, theta, X, truth, bound, bounds.SINGLE))


def check_differences(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    family = _family(gradient)
    # SciPy's weights add up to less than 1000, and multiply the rounding error of the loss.
    noise = 1000 * bounds.loss(family, theta, X, y, bounds.DOUBLE, through_p=False) + 1000 * bounds.DOUBLE
    bound = bounds.gradient(family, theta, X, y, bounds.SINGLE) + noise / differences.natural_steps(theta, X)
    truth = differences.gradient(family, theta, X, y)
    assert_within(gradient(theta, X, y), *_expect(gradient, theta, X, truth, bound, bounds.SINGLE))


def check_precisely(function: Function, theta: Array, X: Array, y: Array, saturated: bool = False) -> None:
    """To the precision of the dtype that the function returns."""
    if saturated and "probabilities" in function.traits:
        raise Inapplicable("it takes probabilities, which have already lost the size of the logits")
    if "stepped" in function.traits:
        raise Inapplicable("its gradient is read from a step, which rounds it")
    family, got = _family(function), function(theta, X, y)
    eps = bounds.precision_of(got)
    if function.operation.endswith("gradient"):
        truth, bound = family.gradient(theta, X, y), bounds.gradient(family, theta, X, y, eps)
    else:
        truth, bound = (
            family.loss(theta, X, y),
            np.array(bounds.loss(family, theta, X, y, eps, not saturated)),
        )
    assert_within(got, *_expect(function, theta, X, truth, bound, eps))


def check_penalty(function: Function, theta: Array, X: Array, y: Array, l2: float | Array) -> None:
    """What the penalty adds, so that a fault in the rest of the formula does not show here."""
    if function.penalty is None or (np.ndim(l2) and not function.strict):
        raise Inapplicable("it takes no penalty strength" + " for each column" * np.ndim(l2))
    plain = function(theta, X, y)
    got = function(theta, X, y, l2=l2)
    if not np.isfinite(plain).all() or plain.size != (
        theta.size if function.operation.endswith("gradient") else 1
    ):
        raise Inapplicable("it gives no usable value without the penalty")
    added, tolerance = _expect(function, theta, X, np.zeros(()), 0, bounds.SINGLE, l2)
    base = plain.reshape(added.shape)
    assert_within(got, base + added, tolerance + bounds.operations(X) * bounds.SINGLE * np.abs(base))


def check_own_loss(gradient: Function, theta: Array, X: Array, y: Array) -> None:
    """Central differences of the target's own loss. Where it has several, the one most like the gradient."""
    family = _family(gradient)
    losses = [loss for loss in gradient.siblings(f"{family.name}_loss") if not _excludes(loss, gradient)]
    if not losses:
        raise Inapplicable("the target has no loss to go with it")
    loss = max(losses, key=lambda loss: _likeness(loss, gradient))
    if (loss.shape.ones and np.any(X[:, 0] != 1)) or loss.shape.width not in (None, X.shape[1]):
        X = np.column_stack([np.ones(len(X)), X])[:, : loss.shape.width or X.shape[1]]
        theta = theta[: X.shape[1]]
        if len(theta) != loss.shape.width and loss.shape.width:
            return
    X, y = (np.repeat(X, 2, axis=0), np.repeat(y, 2)) if len(X) < loss.shape.fewest_rows else (X, y)
    penalties = [0.5] * bool(loss.penalty and gradient.penalty)
    kinked = loss.convention.penalty and loss.convention.penalty.power == 1
    for l2 in [0.0, *penalties] if kinked else penalties or [0.0]:
        _check_slope(loss, gradient, theta, X, y, l2)


def _likeness(loss: Function, gradient: Function) -> tuple[bool, ...]:
    ours, theirs = gradient.convention, loss.convention
    return ours == theirs, loss.name == gradient.name, abs(ours.multiple(3)) == abs(theirs.multiple(3))


def _check_slope(loss: Function, gradient: Function, theta: Array, X: Array, y: Array, l2: float) -> None:
    family, natural = _family(gradient), differences.natural_steps(theta, X)
    # Differences of a quadratic are exact. Others err by h²/6 times a third derivative, which is below 1.
    h = max(1.0, float(np.abs(X @ theta - y).max())) if family is LINEAR else 1 / 32
    steps = natural * 2.0 ** np.ceil(np.log2(h))
    penalty = loss.convention.penalty if l2 or loss.convention.fixed else None
    kinked = penalty is not None and penalty.power == 1
    if kinked:  # no step may cross the corner of |θ|
        steps = np.where(theta == 0, steps, np.minimum(steps, np.abs(theta) / 2))
    slope = differences.central(lambda point: loss(point, X, y, l2=l2).ravel()[0], theta, steps)
    far = np.abs(theta) + steps
    rounding = bounds.loss(family, far if family is LINEAR else theta, X, y, bounds.SINGLE)
    curved = (
        0
        if family is LINEAR
        else h**2 / 6 + 2 * _guard(loss) * np.mean(bounds.odds_against(family, theta, X, y))
    )
    bound = bounds.gradient(family, theta, X, y, bounds.SINGLE) + 2 * rounding / steps + curved / natural
    extra = np.abs(loss.convention.extra(far, len(X), l2, gradient=False))
    tolerance = (
        abs(loss.convention.multiple(len(X))) * bound + (theta.size + 8) * bounds.SINGLE * extra / steps
    )
    assert_within(
        gradient(theta, X, y, l2=l2),
        -slope if _is_climbed(gradient, loss) else slope,
        np.where(kinked & (theta == 0), np.inf, tolerance),
        f"the slope of {loss.name} differs",
        involves=loss.name,
        theta=theta,
        X=X,
        y=y,
        **({"l2": l2} if l2 else {}),
    )


def _is_climbed(gradient: Function, loss: Function) -> bool:
    """Whether it is the way downhill, and a trainer follows it. The trainer's clauses judge its sign."""
    followed = any(p.operation in ESTIMATORS and p.calls(gradient) and not p.doubt for p in gradient.peers)
    return followed and gradient.convention.sign != loss.convention.sign


def _excludes(loss: Function, gradient: Function) -> bool:
    """Whether the two cannot be called on the same problem, or only one of them has a built-in penalty.

    One that gives a value for each row leaves it to its caller to sum or average them.
    """
    widths = {loss.shape.width, gradient.shape.width} - {None}
    return (
        len(widths) > 1
        or (
            "by rows" in loss.traits ^ gradient.traits
            and loss.convention.summed != gradient.convention.summed
        )
        or (loss.convention.fixed and gradient.penalty is not None)
        or (gradient.convention.fixed and not loss.convention.fixed)
    )
