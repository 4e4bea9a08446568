"""Lets one clause speak of `least_squares` and of any estimator that solves for its fit directly."""

import numpy as np

from fitspec.clauses.judging import traits
from fitspec.clauses.registry import assert_within
from fitspec.errors import Inapplicable, Raised
from fitspec.oracles import bounds, descent
from fitspec.oracles.families import LINEAR, Array, with_ones
from fitspec.targets.bound import Function
from fitspec.targets.estimator import Estimator, Model

Solver = Function | Estimator


def precision(solver: Solver) -> float:
    """The machine epsilon that the solver works in. One that iterates or penalises is not a direct solver."""
    if isinstance(solver, Function):
        return bounds.precision_of(solver(np.array([[1.0], [2]]), np.array([1.0, 3])))
    if (eps := _measure(solver)) is None:
        raise Inapplicable("it does not solve for the unpenalised optimum directly")
    return eps


@traits.remembered
def _measure(estimator: Estimator) -> float | None:
    """No fixed count of steps is exact on columns of three very different sizes, and on much alike ones."""
    X, y = estimator.probe()
    sets = [X, 8 * X, X / 8, X + 8 * X[:, :1]]
    for eps in (bounds.DOUBLE, bounds.SINGLE):
        if eps == bounds.SINGLE and not traits.is_single(estimator):
            return None
        try:
            if all(_is_exact(estimator, each, y, eps) for each in sets):
                return eps
        except Raised:
            return None
    return None


def _is_exact(estimator: Estimator, X: Array, y: Array, eps: float) -> bool:
    theta, design = estimator.fit(X, y, penalty=0.0, steps=estimator.fewest_steps).estimate, with_ones(X)
    columns = design if traits.has_intercept(estimator) else X
    error = np.abs(design @ theta - columns @ descent.optimum(LINEAR, columns, y)).max()
    return bool(error <= bounds.operations(X) * eps * bounds.condition(design) ** 2 * np.abs(y).max())


def _fit(estimator: Estimator, X: Array, y: Array) -> Model:
    """X is the design matrix. An estimator with an intercept adds the ones itself."""
    if not traits.has_intercept(estimator):
        return estimator.fit(X, y, penalty=0.0)
    if np.any(X[:, 0] != 1):
        raise Inapplicable("it always fits an intercept")
    return estimator.fit(X[:, 1:], y, penalty=0.0)


def _admit(estimator: Estimator, X: Array) -> None:
    precision(estimator)
    if estimator.shape.width and X.shape[1] != estimator.shape.features(0) + traits.has_intercept(estimator):
        raise Inapplicable("it takes another number of features")


def coefficients(solver: Solver, X: Array, y: Array) -> Array:
    if isinstance(solver, Function):
        theta = solver(X, y)
        assert_within(np.zeros(theta.shape), np.zeros(X.shape[1]), 0)
        return theta.ravel()
    _admit(solver, X)
    return _fit(solver, X, y).theta[-X.shape[1] :]


def predictions(solver: Solver, X: Array, y: Array, rows: Array | None = None) -> Array:
    """The fitted values, or the predictions for other rows of the same form."""
    rows = X if rows is None else rows
    if isinstance(solver, Function) or "value" not in solver.queries:
        return rows @ coefficients(solver, X, y)
    _admit(solver, X)
    return _fit(solver, X, y).ask("value", rows[:, int(traits.has_intercept(solver)) :])[:, 0]
