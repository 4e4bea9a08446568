"""Lesson 2. Finding the minimum: by walking downhill, θ ← θ − α∇J(θ), or in one go by least squares.

The data are the tutorial's 30 noisy points on y = 1.5x + 0.2. A column of ones makes θ₀ the intercept.
"""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from fitspec.data import tutorial
from fitspec_reference import LinearRegression, least_squares, linear_descent, linear_gradient, linear_loss

x, y = tutorial.line()
X = np.column_stack([np.ones(30), x])
BEST = least_squares(X, y)

# J is a bowl. L is its curvature in the steepest direction: the largest eigenvalue of XᵀX/m.
L = np.linalg.eigvalsh(X.T @ X / 30).max()

thetas = st.tuples(st.integers(-10, 10), st.integers(-10, 10))


def test_the_tutorials_descent_finds_the_line():
    assert linear_descent([1, 1], X, y, learning_rate=0.1, steps=1000) == approx([0.22683262, 1.445439])


def test_at_the_least_squares_solution_the_gradient_vanishes():
    assert linear_gradient(BEST, X, y) == approx([0, 0])


@given(thetas)
def test_no_line_beats_least_squares(theta):
    assert linear_loss(theta, X, y) > linear_loss(BEST, X, y)


def test_an_estimator_adds_the_column_of_ones_itself():
    model = LinearRegression().fit(x[:, None], y)
    assert [model.intercept_, *model.coef_] == approx([0.22557542, 1.4474774])


@given(thetas, st.floats(0.01, 1.99))
def test_any_rate_below_2_over_l_lowers_the_loss(theta, share):
    """A step multiplies the error in the steepest direction by 1 − αL, which lies between −1 and 1."""
    after = linear_descent(theta, X, y, learning_rate=share / L, steps=1)
    assert linear_loss(after, X, y) < linear_loss(theta, X, y)


@given(thetas, st.floats(2.1, 3))
def test_any_rate_above_it_diverges(theta, share):
    """Now 1 − αL < −1: each step overshoots the valley and lands higher up the other side."""
    after = linear_descent(theta, X, y, learning_rate=share / L, steps=200)
    assert linear_loss(after, X, y) > 1000 * linear_loss(theta, X, y)


def test_the_limit_depends_on_the_units_of_x():
    """L grows with the square of a feature's scale, so the same data in centimetres make 0.1 far too fast."""
    centimetres = X * [1, 100]
    assert linear_loss(linear_descent([1, 1], centimetres, y, 0.1, steps=10), centimetres, y) > 1e40


def test_erratum_1000_steps_have_not_converged():
    assert linear_descent([1, 1], X, y, 0.1, steps=1000) != approx(BEST, abs=1e-3)
    assert linear_descent([1, 1], X, y, 0.1, steps=10_000) == approx(BEST, abs=1e-12)


@given(st.integers(-100, 100))
def test_erratum_the_three_feature_example_has_many_solutions(shift):
    """The first feature is always 1, so whatever is added to its weight can be taken from the intercept."""
    features, targets = np.array([[1, 1, 1], [1, 1, 2], [1, 2, 1]]), [6, 9, 8]
    model = LinearRegression().fit(features, targets)
    assert [*model.coef_, model.intercept_] == approx([0, 2, 3, 1])

    w, b = model.coef_ + np.array([shift, 0, 0]), model.intercept_ - shift
    assert features @ w + b == approx(targets)
    assert np.dot([1, 3, 5], w) + b == approx(22)
