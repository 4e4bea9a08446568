"""Least squares on sizes and shapes that take each of its routes."""

import numpy as np
import pytest

from fitspec.data import nist
from fitspec_reference import LinearRegression, least_squares


@pytest.mark.parametrize(("m", "n"), [(50_001, 3), (3000, 80), (20, 3000)])
@pytest.mark.parametrize("flaw", ["none", "zero column", "repeated column", "repeated row"])
def test_fitted_values_match_lapack_whatever_the_units(m, n, flaw):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(m, n)), random.normal(size=m)
    if flaw == "repeated row":
        X[0] = X[1]
    elif flaw != "none":
        X[:, 0] = X[:, 1] * (flaw == "repeated column")
    rescaled = X * 10 ** random.uniform(-100, 100, n)
    expected = X @ np.linalg.lstsq(X, y)[0]
    np.testing.assert_allclose(rescaled @ least_squares(rescaled, y), expected, atol=1e-12, rtol=0)


@pytest.mark.parametrize("m", [7, 100, 1000, 3000, 6000, 100_000])
def test_rounding_is_not_mistaken_for_rank(m):
    """Constant columns beside a full set of dummies: every rounding error has the same sign."""
    random = np.random.default_rng(0)
    for _ in range(10):
        X = np.column_stack([np.ones((m, 2)), np.eye(3)[np.arange(m) % 3]]) * random.uniform(0.1, 1, 5)
        assert np.abs(least_squares(X, random.normal(size=m))).max() < 100


def test_refinement_gains_digits_on_many_rows_with_a_large_residual():
    """Each x occurs twice, with opposite noise, so the exact answer is the polynomial itself.

    On 40,000 rows the residual has 18 extra bits, or five digits; three of them must reach θ.
    """
    x = np.repeat(np.arange(20_000) % 21, 2)
    noise = np.outer(np.random.default_rng(0).integers(10**7, size=20_000), [1, -1]).ravel()
    X = np.vander(x, 6)
    y = X.sum(axis=1) + noise
    assert np.abs(least_squares(X, y) - 1).max() < 1e-3 * np.abs(np.linalg.lstsq(X, y)[0] - 1).max()


@pytest.mark.parametrize("name", nist.NAMES)
def test_nist_digits_through_the_estimator(name):
    data = nist.load(name)
    model = LinearRegression().fit(data.X, data.y)
    got = np.append(model.intercept_, model.coef_) if data.intercept else least_squares(data.X, data.y)
    assert nist.correct_digits(got, data.certified) >= (7.5 if name == "Filip" else 13)


@pytest.mark.parametrize("offset", [1.7e9, -1.7e9, 2.0**50])
@pytest.mark.parametrize("m", [3, 40_000])
def test_a_large_offset_costs_nothing(offset, m):
    x = np.arange(m) % 3
    model = LinearRegression().fit(np.c_[offset + x], 2 * x + 1)
    assert (model.coef_.tolist(), model.intercept_) == ([2], 1 - 2 * offset)


def test_constant_columns_get_no_weight():
    model = LinearRegression().fit([[0.1, -7, 0, 1], [0.1, -7, 0, 2], [0.1, -7, 0, 4]], [3, 5, 9])
    assert model.coef_.tolist() == [0, 0, 0, 2]
    assert least_squares(np.zeros((3, 2)), [1, 2, 3]).tolist() == [0, 0]
    assert LinearRegression().fit([[5, 6]], [7]).predict([[0, 0]]).tolist() == [7]
