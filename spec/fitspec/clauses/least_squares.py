"""Least squares, as a function and as an estimator that solves for its fit directly.

Here X is the design matrix. An estimator is given it without the column of ones, which it adds itself.
"""

from collections.abc import Callable

import numpy as np

from fitspec.clauses.judging import peers, solvers
from fitspec.clauses.judging.solvers import Solver
from fitspec.clauses.registry import Property, assert_within, must, should
from fitspec.data import tutorial
from fitspec.oracles import bounds, exact
from fitspec.oracles.families import Array, with_ones
from fitspec.strategies import Inputs, problems

DIFFER = "the fitted values differ"


def both(
    level: Callable[..., Callable[[Property], Property]],
    name: str,
    inputs: Inputs | None = None,
    **more: bool,
) -> Callable[[Property], Property]:
    for_function = level(f"linear.least-squares.{name}", "least_squares", inputs, **more)
    for_estimator = level(f"linear.fit.{name}", "LinearRegression", inputs, **more)
    return lambda check: for_estimator(for_function(check))


def _tolerance(solver: Solver, X: Array, y: Array, eps: float | None = None) -> float:
    return bounds.fitted_values(X, y, eps or solvers.precision(solver))


@both(must, "matches-exact-solution", problems.regressions)
def matches_exact_solution(solver: Solver, X: Array, y: Array) -> None:
    r"""The fit is the solution of the normal equations.

    $$X^T X \theta = X^T y$$

    The expected values are worked out in fractions, so they have no rounding error of their own.
    """
    tolerance = _tolerance(solver, X, y)
    assert_within(solvers.predictions(solver, X, y), exact.fitted_values(X, y), tolerance, DIFFER)


@both(must, "residual-is-orthogonal", problems.few_regressions)
def residual_is_orthogonal(solver: Solver, X: Array, y: Array) -> None:
    r"""The residual is orthogonal to every column.

    $$X^T (X\theta - y) = 0$$

    This says that the gradient is zero: no column could explain any of what is left.
    """
    tolerance = np.abs(X).sum(axis=0) * _tolerance(solver, X, y)
    residual = X @ solvers.coefficients(solver, X, y) - y
    assert_within(X.T @ residual, np.zeros(X.shape[1]), tolerance, "Xᵀr is not zero")


@both(must, "ignores-order-and-units", problems.few_regressions)
def ignores_order_and_units(solver: Solver, X: Array, y: Array) -> None:
    """Reversing the rows, or changing the units of a feature and of y, changes the fit in that way alone.

    A result that depends on the order of the rows, or on metres against kilometres, is not least squares.
    """
    rescaled = X[::-1].copy()
    rescaled[:, -1] *= 4
    tolerance = _tolerance(solver, X, y) + _tolerance(solver, rescaled, y)
    expected = solvers.predictions(solver, X, y)
    assert_within(solvers.predictions(solver, rescaled, -2 * y[::-1])[::-1] / -2, expected, tolerance, DIFFER)


@both(must, "agrees-with-scikit-learn", problems.regressions, full=True)
def agrees_with_scikit_learn(solver: Solver, X: Array, y: Array) -> None:
    """On a well-conditioned problem, the fit is scikit-learn's.

    It is the result that most users will compare theirs with.
    """
    tolerance = _tolerance(solver, X, y)
    assert_within(solvers.predictions(solver, X, y), peers.least_squares(X, y), tolerance, DIFFER)


@both(must, "tutorial-line")
def fits_the_tutorial_line(solver: Solver) -> None:
    """The tutorial's noisy line has b = 0.22557542 and w = 1.4474774.

    The data were drawn from 1.5x + 0.2. Thirty noisy points do not recover those numbers exactly.
    """
    x, y = tutorial.line()
    X = with_ones(x)
    assert_within(solvers.coefficients(solver, X, y), [0.22557542, 1.4474774], _tolerance(solver, X, y))


def _check_hard(solver: Solver, X: Array, y: Array) -> None:
    """To within what rounding the products in Xθ would cost anyway."""
    eps, theta = solvers.precision(solver), exact.solve(X.astype(float), y.astype(float))
    sizes = np.abs(X) @ np.abs(theta.astype(float)) + np.abs(y)
    expected = (exact.rational(X.astype(float)) @ theta).astype(float)
    tolerance = bounds.operations(X) ** 2 * eps * sizes.max()
    assert_within(solvers.predictions(solver, X, y), expected, tolerance, DIFFER)


@both(should, "collinear-columns", problems.collinear)
def survives_collinear_columns(solver: Solver, X: Array, y: Array) -> None:
    """Where columns depend on one another, the fitted values are still the least-squares ones.

    XᵀX has no inverse then, and inverting it anyway gives an error or nonsense. QR and the SVD need no
    inverse.
    """
    _check_hard(solver, X, y)


@both(should, "large-offset", problems.offset)
def survives_a_large_offset(solver: Solver, X: Array, y: Array) -> None:
    """A feature that varies little around a large value, such as a timestamp, is fitted like any other.

    Squaring such a column rounds away its variation. Centring it first keeps it.
    """
    _check_hard(solver, X, y)


@both(should, "badly-scaled-columns", problems.badly_scaled)
def survives_badly_scaled_columns(solver: Solver, X: Array, y: Array) -> None:
    """A column counts even when another is many orders of magnitude larger.

    A solver that drops small singular values drops the small column, unless the columns are scaled first.
    """
    _check_hard(solver, X, y)


@both(should, "takes-integers", problems.whole_numbers)
def takes_integers(solver: Solver, X: Array, y: Array) -> None:
    """Arrays of integers give the same fit as arrays of floats.

    XᵀX overflows a small integer dtype without a word.
    """
    _check_hard(solver, X, y)


@both(should, "many-rows", full=True)
def survives_many_rows(solver: Solver) -> None:
    """Among thousands of rows, each counts exactly once.

    Code that works in blocks can lose a row or repeat one. Here each row comes again much later with the
    opposite residual, so the solution is known.
    """
    rng = np.random.default_rng(0)
    for n in map(solver.shape.features, (1, 7)):
        X = np.tile(with_ones(rng.integers(-8, 9, (2500, n))), (2, 1))
        fitted, residual = X @ np.resize([1.0, -2], n + 1), rng.integers(1, 9, 2500)
        y = fitted + np.append(residual, -residual)
        tolerance = bounds.operations(X) ** 2 * solvers.precision(solver) * np.abs(y).max()
        got = solvers.predictions(solver, X, y, X[:3])
        assert_within(got, fitted[:3], tolerance, "the first fitted values differ", m=len(X), n=n)


@both(should, "tutorial-three-features")
def fits_the_three_feature_example(solver: Solver) -> None:
    """The tutorial's three rows of three features predict 22 at (1, 3, 5).

    The first feature is constant, so its weight and the intercept are not determined. The prediction is.
    """
    X, y = with_ones(np.array([[1.0, 1, 1], [1, 1, 2], [1, 2, 1]])), np.array([6.0, 9, 8])
    tolerance = 22 * bounds.operations(X) * bounds.condition(X) ** 2 * solvers.precision(solver)
    assert_within(solvers.predictions(solver, X, y, np.array([[1.0, 1, 3, 5]])), [22], tolerance)
