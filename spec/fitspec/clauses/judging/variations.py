"""A fit that has reached its optimum is run again, with one thing changed whose effect is known."""

from contextlib import suppress
from typing import Any

import numpy as np

from fitspec.clauses.judging import runs, stepping, traits
from fitspec.clauses.judging.runs import NEAR, NOISY, Fit
from fitspec.clauses.registry import Violation
from fitspec.errors import Raised, Undecided
from fitspec.oracles import descent, objectives
from fitspec.oracles.families import LINEAR, Array, with_ones
from fitspec.targets.estimator import Model


def _at_rest(fit: Fit) -> Model | None:
    return fit.model if fit.model and fit.error <= NEAR and fit.model.theta.ndim == 1 else None


def _longer(model: Model, **changes: Any) -> dict[str, Any]:
    """Its knobs, with steps to spare."""
    return dict(model.knobs) | {"steps": 3 * model.knobs.get("steps", 0) or runs.STEPS[1]} | changes


def _distance(theta: Array, other: Array, X: Array) -> float:
    return float(np.linalg.norm(with_ones(X) @ (theta - other)) / np.linalg.norm(with_ones(X) @ other))


def check_second_fit(fit: Fit) -> None:
    """It may start from the earlier fit's parameters, but must end where a new model does."""
    model = fit.model if fit.error <= NOISY else None
    if not model or "earlier_y" not in model.estimator.knobs:
        return
    estimator, X, y = model.estimator, model.X, model.y
    earlier = (estimator.family is not LINEAR) - y
    with suppress(Raised, Undecided):  # it need not allow a second fit
        if (
            _distance(estimator.fit(X, y, **model.knobs, earlier_y=earlier).theta, model.theta, X)
            <= 3 * NOISY
        ):
            return
        new, used = (estimator.fit(X, y, **_longer(model, **more)) for more in ({}, {"earlier_y": earlier}))
        moved = _distance(used.theta, new.theta, X)
        if moved > 1.01:  # it has further to go at a rate that decays, or has drawn an unlucky start
            same = estimator.fit(X, y, **_longer(model, earlier_y=y))
            if stepping.decays(estimator) or np.array_equal(same.theta, used.theta):
                return
        if moved > 3 * NOISY:
            used.show()
            what = "something is left over from an earlier fit to other targets (intercept first)"
            raise Violation(what, used.theta, new.theta, X=X, y=y, earlier_y=earlier)


def check_row_weights(fit: Fit) -> None:
    """A row of weight 3 counts as three rows of weight 1."""
    model = _at_rest(fit)
    if not model or fit.objective.penalised or "row_weights" not in model.estimator.knobs:
        return
    estimator, X, y = model.estimator, model.X, model.y
    if estimator.holds_out or traits.is_stochastic(estimator):
        return
    # The rows that lie above the fit get more weight, so that the optimum moves far.
    counts = np.where(y > estimator.family.response(with_ones(X) @ model.theta), 3, 1)
    rows, weights = np.repeat(np.arange(len(X)), counts), counts / counts.mean()
    with suppress(Raised):
        weighted = estimator.fit(X, y, **_longer(model, row_weights=weights))
        before, after = (
            objectives.identify(estimator.family, each.theta, X[rows], y[rows], False, NEAR).error
            for each in (model, weighted)
        )
        if after > max(before / 4, 2 * NEAR):
            weighted.show()
            optimum = descent.optimum(estimator.family, with_ones(X[rows]), y[rows])
            what = "the fit to weighted rows (intercept first); expected is the fit to rows repeated as often"
            raise Violation(what, weighted.theta, optimum, X=X, y=y, row_weights=weights)


def check_strength_ignores_rate(fit: Fit) -> None:
    """If the penalty's step is not multiplied by the rate, half the rate doubles the strength."""
    model = _at_rest(fit)
    if not model or "rate" not in model.knobs or model.estimator.penalty_is_decay:
        return
    other = runs.attempt(
        model.estimator, model.X, model.y, True, **_longer(model, rate=model.knobs["rate"] / 2)
    )
    before, after = (each.objective.l1 + each.objective.l2 for each in (fit, other))
    measurable = before > NEAR or not traits.is_stochastic(model.estimator)
    if other.model and _at_rest(other) and measurable and 1.7 * before < after < 2.3 * before:
        other.model.show()
        what = "the fit at half the rate: the penalty's step is not multiplied by it (intercept first)"
        raise Violation(what, other.model.theta, model.theta, penalty=model.knobs["penalty"])
