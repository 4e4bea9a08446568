"""Polynomial regression: powers as features, then least squares."""

import numpy as np

from fitspec.clauses.judging import convergence, peers, runs
from fitspec.clauses.registry import Violation, assert_within, must, should
from fitspec.errors import Inapplicable
from fitspec.oracles import bounds, exact
from fitspec.oracles.families import Array
from fitspec.strategies import listed, samples
from fitspec.targets.bound import Function
from fitspec.targets.estimator import Estimator


def _check_features(features: Function, X: Array, degree: int, expected: Array) -> None:
    """Under another name, the columns may come in any order, with a bias column or without interactions."""
    got = features(X, degree)
    if "no interactions" in features.traits:
        expected = np.column_stack([X.astype(float) ** power for power in range(1, degree + 1)])
    if "bias column" in features.traits:
        expected = np.insert(expected, 0, 1, axis=1)
    if not features.strict and got.ndim == 2:
        got, expected = np.sort(got), np.sort(expected)
    assert_within(got, expected, 4 * degree * bounds.SINGLE * np.abs(expected) + bounds.TINY)


@must("polynomial.features.matches-formula", "polynomial_features", samples.powers)
def features_match_formula(features: Function, X: Array, degree: int) -> None:
    r"""The features are all products of the columns up to the degree, lowest degree first, with no bias
    column.

    $$(a, b) \mapsto (a, b, a^2, ab, b^2, \ldots)$$

    The model stays linear in its parameters, so least squares still fits it.
    """
    _check_features(features, X, degree, exact.monomials(X, degree).astype(float))


@must("polynomial.features.matches-scikit-learn", "polynomial_features", samples.powers, full=True)
def features_match_scikit_learn(features: Function, X: Array, degree: int) -> None:
    """The columns are those of scikit-learn's `PolynomialFeatures`, in its order.

    Coefficients can be compared only if their columns line up.
    """
    _check_features(features, X, degree, peers.polynomial_features(X, degree))


@should(
    "polynomial.features.takes-integers",
    "polynomial_features",
    listed(
        {"X": np.array([[12], [13]], dtype=np.int8), "degree": 2}, {"X": np.array([[2000], [3]]), "degree": 6}
    ),
)
def features_take_integers(features: Function, X: Array, degree: int) -> None:
    """Powers of integers do not overflow.

    An integer dtype wraps around without a word: as an int8, 12² is −112.
    """
    _check_features(features, X, degree, exact.monomials(X, degree).astype(float))


@must("polynomial.predict.matches-formula", "polynomial_predict", samples.polynomial_points)
def predict_matches_formula(predict: Function, X: Array, degree: int, theta: Array) -> None:
    r"""A prediction is the intercept plus the weighted features.

    $$h_\theta(x) = \theta_0 + \theta_1 x + \ldots + \theta_d x^d$$

    The lowest power comes first, which is the reverse of `numpy.polyval`.
    """
    design = exact.monomials(X, degree, lowest=0).astype(float)
    assert_within(
        predict(theta, X, degree), design @ theta, degree * bounds.scores(theta, design, bounds.SINGLE)
    )


@must("polynomial.fit.matches-exact-solution", "polynomial_fit", samples.polynomial_fits)
def fit_matches_exact_solution(fit: Function, X: Array, y: Array, degree: int) -> None:
    """The fit is least squares on a column of ones and the polynomial features.

    The intercept is not among the features, so the fit has to add it.
    """
    design = exact.monomials(X, degree, lowest=0).astype(float)
    tolerance = bounds.fitted_values(design, y, bounds.SINGLE) * np.abs(np.linalg.pinv(design)).sum(axis=1)
    assert_within(fit(X, y, degree), exact.solve(design, y).astype(float), tolerance)


@must("polynomial.estimator.fits-a-parabola", "LinearRegression", follows=("reaches-optimum",))
def estimator_fits_a_parabola(estimator: Estimator) -> None:
    """An estimator that is given degree 2 fits a parabola, and predicts along it at new points.

    The same powers must be taken in `fit` and in `predict`.
    """
    if "degree" not in estimator.knobs or "value" not in estimator.queries:
        raise Inapplicable("it takes no degree")
    x, new = np.linspace(-1.5, 1.5, 7)[:, None], np.array([[-1.25], [0.25], [1.0], [1.75]])
    y, expected = (1 + 2 * points[:, 0] + 3 * points[:, 0] ** 2 for points in (x, new))
    knobs = runs.common(estimator, x) | {"degree": 2, "penalty": 0.0}
    for rate, steps in ((0.02, 3000), (0.005, 24000)):
        got = estimator.fit(x, y, **knobs, rate=rate, steps=steps).ask("value", new)[:, 0]
        if np.abs(got - expected).max() <= runs.NEAR * np.abs(expected).max():
            return
    if (
        convergence.study(estimator).objective.error > runs.REACHED
        or convergence.study(estimator).objective.penalised
    ):
        raise Inapplicable("it stops early or is penalised, so the parabola is not its answer")
    raise Violation("the predictions are off the parabola", got, expected, X=x, y=y, degree=2, X_new=new)
