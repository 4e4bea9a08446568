"""Steps on small batches, which the other checks leave aside by asking for whole ones."""

from contextlib import suppress

import numpy as np

from fitspec.clauses.judging.stepping import Step, data, slack, take
from fitspec.clauses.registry import Violation
from fitspec.errors import Inapplicable, Raised
from fitspec.oracles.families import LINEAR, Array, with_ones
from fitspec.targets.estimator import Estimator

ROWS, BATCH, STEPS = 24, 8, 300


def check(estimator: Estimator) -> None:
    """Over many tiny steps, small batches lead the way that whole ones do, however they are drawn.

    The columns are centred, so that rows which are parted from their targets lead nowhere.
    """
    if "batch" not in estimator.knobs or estimator.holds_out or estimator.rescales:
        return
    n = estimator.shape.features(2)
    X, y = data(estimator.family, ROWS, n)
    X = X - X.mean(axis=0)
    y = np.round(1 + X.sum(axis=1)) if estimator.family is LINEAR else (X.sum(axis=1) > -0.6).astype(int)
    with suppress(Raised, Inapplicable):
        whole, few = take(estimator, X, y), take(estimator, X, y, 3, BATCH)
        if _turn(whole, few) <= slack(estimator):
            return
        half, many = (take(estimator, X, y, steps, BATCH) for steps in (STEPS // 2, STEPS))
        # If it stops by itself or slows down, its few draws prove nothing.
        steady = 1.8 < np.linalg.norm(many.move) / np.linalg.norm(half.move) < 2.2
        if steady and _turn(whole, many) > 6 * _standard_error(whole):
            many.model.show()
            what = f"the direction of {STEPS} tiny steps on batches of {BATCH} (intercept first)"
            raise Violation(what, _direction(many), _direction(whole), X=X, y=y)


def _standard_error(whole: Step) -> float:
    """That of the direction, if every row of every batch is drawn at random."""
    X, y = with_ones(whole.model.X), whole.model.y
    gradients = X * (whole.model.estimator.family.response(X @ whole.start) - y)[:, None]
    return float(np.sqrt(gradients.var(axis=0).sum() / (STEPS * BATCH)) / np.linalg.norm(whole.gradient))


def _direction(step: Step) -> Array:
    return -step.move / np.linalg.norm(step.move)


def _turn(one: Step, other: Step) -> float:
    return float(np.linalg.norm(_direction(one) - _direction(other)))
