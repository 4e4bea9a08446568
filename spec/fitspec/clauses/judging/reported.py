"""Compares the loss that a trainer reports, or calls, with the model that it returns."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from fitspec.clauses.judging import convergence, runs, stepping, traits
from fitspec.clauses.registry import Violation, assert_within
from fitspec.errors import Inapplicable
from fitspec.oracles.conventions import scalings
from fitspec.oracles.families import LINEAR, Array, with_ones
from fitspec.targets.bound import numbers, numeric
from fitspec.targets.estimator import Estimator, Model


def history(model: Model) -> Array:
    """The losses, without the zeros that are left in an array made for more steps than were taken."""
    where, recorded = model.estimator.history, model.recorded()
    by_row = isinstance(recorded, np.ndarray) and recorded.size == len(model.X)
    if where and where.local and (by_row or numeric(recorded) is None):
        raise Inapplicable("what it shows is not one loss for each step")
    losses = numbers(recorded).ravel()
    return np.trim_zeros(losses, "b") if losses.any() else losses


def check(estimator: Estimator, X: Array, y: Array, penalty: float) -> None:
    where = estimator.coefficients
    if estimator.history is None or estimator.one_vs_rest:
        raise Inapplicable("it reports no loss")
    if estimator.holds_out:
        raise Inapplicable("it holds rows out for validation")
    if not (where and where.trusted) and estimator.rescales:
        raise Inapplicable("its loss may be that of rescaled targets")
    if penalty and "penalty" not in estimator.knobs:
        raise Inapplicable("it takes no penalty")
    _compare(estimator, X, y, penalty)
    fit = convergence.converged(estimator, X, y, penalty) if penalty else None
    if (
        fit and 0 < fit.objective.l1 + fit.objective.l2 < penalty / 3
    ):  # it is divided by m, so it hardly shows
        with suppress(Inapplicable):
            _compare(estimator, X, y, penalty * len(X))


def _compare(estimator: Estimator, X: Array, y: Array, penalty: float) -> None:
    assert estimator.history
    model, added, at_rest = _model(estimator, X, y, penalty)
    losses, family, m = history(model), estimator.family, len(X)
    if not np.any(np.abs(losses) > 1e-100) and not np.isnan(losses).any():
        raise Inapplicable("it has filled in no loss")
    if len(losses) > 3 and not losses[:-1].any():
        raise Violation("only the last of its losses is filled in", losses[-3:], "a loss for each step")
    if len(losses) < 3 and not at_rest:
        raise Inapplicable("it reports its loss too seldom to compare")
    scores = with_ones(X) @ model.theta
    rows = family.row_losses(np, scores, y)
    values = [c.multiple(m) * (rows.mean() + extra) for c in scalings(family) for extra in (added, 0)]
    others = [-value for value in values]
    others += [value / np.log(2) for value in values]  # in bits
    if family is LINEAR:
        others = [np.sqrt(2 * rows.mean()), np.sqrt(2 * rows.sum()), np.mean(np.abs(scores - y))]
    if estimator.inverse_penalty:  # C times the loss, plus the penalty
        others += [value * model.call.variables.get("penalty", 1) for value in values]
    if traits.is_stochastic(estimator):
        others += [*rows, *(2 * rows)]
    if estimator.history.vague and _is_another_measure(losses, family.response(scores) - y, y):
        raise Inapplicable("what it records may not be its loss")
    # The last entry may be from a few steps before the end.
    lag = 2 * abs(losses[-1] - losses[-2]) if len(losses) > 1 else 0
    if any(abs(losses[-1] - value) <= 5 * runs.REACHED * abs(value) + lag for value in values + others):
        return
    if len(losses) < 3 and np.ndim(model.recorded()):
        raise Inapplicable("it reports its loss too seldom to compare")
    nearest = min(values, key=lambda value: abs(np.log(abs(losses[-1]) / value)))
    raise Violation("the last loss reported", losses[-1], nearest, theta=model.theta)


def check_own_objective(estimator: Estimator, X: Array, y: Array) -> None:
    """Where a penalised fit ends, the loss that it calls, or else the one beside it, has no slope."""
    where, family = estimator.coefficients, estimator.family
    losses = estimator.siblings(f"{family.name}_loss")
    # A closed form scales its strength as the textbooks do, whatever loss stands beside it.
    beside = [loss for loss in losses if loss.penalty and {"rate", "steps"} & {*estimator.knobs}]
    called = list(filter(estimator.calls, losses)) or beside
    if len(called) != 1 or not (where and called[0].penalty) or where.rescaled or estimator.inverse_penalty:
        return
    (loss,), first = called, int(not where.has_intercept)
    penalty, ones = loss.convention.penalty, loss.shape.ones
    if penalty.power != 2 or penalty.free == -1 or (first and ones):
        return
    for strength in convergence.strengths(len(X)):
        fit = convergence.converged(estimator, X, y, strength)
        if (
            fit
            and fit.model
            and fit.error <= runs.REACHED
            and fit.objective.l2 > 0.02
            and not fit.objective.l1
        ):
            theta, design = fit.model.theta[first:], with_ones(X)[:, first:]
            if theta.ndim == 1:
                pull = loss.convention.extra(theta, len(X), strength, gradient=True)
                slope = loss.convention.multiple(len(X)) * family.gradient(theta, design, y) + pull
                # A loss that treats all of θ alike may not be given the intercept at all.
                slope[0] *= bool(first or ones or penalty.free is not None)
                fit.model.show()
                what = f"the slope of {loss.name} where the fit ends"
                assert_within(
                    slope, 0 * slope, 0.1 * np.abs(pull).max(), what, involves=loss.name, penalty=strength
                )
            return


def _is_another_measure(values: Array, residuals: Array, y: Array) -> bool:
    """A count or a share of the rows, something that vanishes at the optimum, or a size of the residuals."""
    last, m = values[-1], len(y)
    squares, sizes = np.sum(residuals**2), np.sum(np.abs(residuals))
    measures = [squares, squares / 2, sizes, np.sqrt(squares), np.sqrt(squares * m), m - squares / np.var(y)]
    counted = abs(last * m - round(last * m)) < 1e-6 if np.isfinite(last) else False
    vanishes = not abs(last) > runs.NEAR * np.abs(values).max() or np.ptp(values) <= runs.NEAR * abs(last)
    return bool(counted or vanishes or np.isclose([[last], [last * m]], measures, rtol=runs.NEAR).any())


def _model(estimator: Estimator, X: Array, y: Array, penalty: float) -> tuple[Model, float, bool]:
    """A model, what its penalty adds to the mean loss, and whether it has stopped moving."""
    stochastic, stale = traits.is_stochastic(estimator), estimator.history and estimator.history.stale
    fit = None if stochastic else convergence.converged(estimator, X, y, penalty)
    fit = _long_at_rest(fit) if fit and stale else fit
    if fit and fit.error > runs.REACHED and fit.objective.l1 and not fit.objective.l2:
        fit = _with_usual_strength(fit, penalty, len(X))
    if fit and fit.model and (fit.error <= runs.REACHED or not penalty):
        if fit.objective.penalised and estimator.coefficients and estimator.coefficients.rescaled:
            raise Inapplicable("its penalty is on rescaled coefficients")
        return fit.model, fit.objective.penalty(fit.model.theta), fit.error <= runs.NEAR
    if penalty or ((stochastic or stale) and not stepping.multiple(estimator, len(X))):
        raise Inapplicable("its parameters move while it adds up the loss")
    return stepping.take(estimator, X, y, steps=3).model, 0.0, True


def _long_at_rest(fit: runs.Fit) -> runs.Fit | None:
    """The fit continued, so that a loss noted now and then is the optimum's. None if only one is noted."""
    model = fit.model
    if not model or fit.error > runs.REACHED or not 0 < fit.steps < 1000:
        return None
    first, last = (
        model.estimator.fit(model.X, model.y, **dict(model.knobs) | {"steps": steps})
        for steps in (model.estimator.fewest_steps, 2001)
    )
    return None if np.array_equal(history(first)[-1:], history(last)[-1:]) else replace(fit, model=last)


def _with_usual_strength(fit: runs.Fit, penalty: float, m: int) -> runs.Fit:
    """Steps along an L1 penalty never settle, so its strength is known only if it is near a usual one."""
    for strength in np.outer([0.5, 1, 2], [penalty, penalty / m]).ravel():
        if abs(fit.objective.l1 - strength) <= runs.NOISY * strength and fit.objective.intercept == "free":
            return replace(fit, objective=replace(fit.objective, l1=strength, error=0.0))
    return fit
