"""Lesson 1. The linear model, its loss, and the gradient of that loss.

X has m rows, one for each sample, and n columns. The model predicts h = Xθ, and its loss is

    J(θ) = 1/2m · Σᵢ (yᵢ − hᵢ)²

Each line of the derivation of ∂J/∂θⱼ is one test, which compares that line with the measured slope of J.
"""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx

from fitspec_reference import linear_gradient, linear_loss, linear_predict, mean_squared_error


@st.composite
def problems(draw):
    """θ, X and y of small whole numbers, and the index j of one parameter."""
    m, n = draw(st.integers(1, 5)), draw(st.integers(1, 3))
    theta, X, y = (
        draw(arrays(float, shape, elements=st.integers(-5, 5), fill=st.nothing())) for shape in (n, (m, n), m)
    )
    return theta, X, y, draw(st.integers(0, n - 1))


def slope(f, theta, j):
    """∂f/∂θⱼ, from one step to either side. For a line or a parabola that is exact, however long the step."""
    step = np.eye(len(theta))[j]
    return (f(theta + step) - f(theta - step)) / 2


def slope_of_loss(theta, X, y, j):
    return approx(slope(lambda t: linear_loss(t, X, y), theta, j), abs=1e-9)


@given(problems())
def test_a_prediction_is_a_weighted_sum_of_the_features(problem):
    """hᵢ = Σⱼ θⱼxᵢⱼ"""
    theta, X, _, _ = problem
    assert linear_predict(theta, X).tolist() == [sum(theta * x) for x in X]


@given(problems())
def test_the_loss_is_half_the_mean_squared_error(problem):
    """The half moves no minimum. It is there to cancel the 2 that differentiating a square brings down."""
    theta, X, y, _ = problem
    assert linear_loss(theta, X, y) == approx(mean_squared_error(y, X @ theta) / 2)


@given(problems())
def test_line_1_the_chain_rule(problem):
    """∂J/∂θⱼ = 1/m · Σᵢ (yᵢ − hᵢ) · ∂(yᵢ − hᵢ)/∂θⱼ"""
    theta, X, y, j = problem
    inner = slope(lambda t: y - linear_predict(t, X), theta, j)
    assert np.mean((y - X @ theta) * inner) == slope_of_loss(*problem)


@given(problems())
def test_line_2_write_out_h_and_take_the_sign_outside(problem):
    """… = −1/m · Σᵢ (yᵢ − hᵢ) · ∂(Σₖ θₖxᵢₖ − yᵢ)/∂θⱼ"""
    theta, X, y, j = problem
    inner = slope(lambda t: (t * X).sum(axis=1) - y, theta, j)
    assert -np.mean((y - X @ theta) * inner) == slope_of_loss(*problem)


@given(problems())
def test_line_3_only_one_term_of_the_sum_holds_theta_j(problem):
    """… = −1/m · Σᵢ (yᵢ − hᵢ) xᵢⱼ"""
    theta, X, y, j = problem
    assert -np.mean((y - X @ theta) * X[:, j]) == slope_of_loss(*problem)


@given(problems())
def test_line_4_take_the_sign_back_inside(problem):
    """… = 1/m · Σᵢ (hᵢ − yᵢ) xᵢⱼ"""
    theta, X, y, j = problem
    assert np.mean((X @ theta - y) * X[:, j]) == slope_of_loss(*problem)


@given(problems())
def test_erratum_the_matrix_form_is_the_whole_gradient(problem):
    """Xᵀ(h − y)/m has n entries. ∂J/∂θⱼ is only the j-th of them."""
    theta, X, y, j = problem
    gradient = X.T @ (X @ theta - y) / len(y)
    assert gradient.shape == theta.shape
    assert gradient[j] == slope_of_loss(*problem)
    assert linear_gradient(theta, X, y) == approx(gradient)


@given(problems())
def test_erratum_a_mean_of_m_samples_has_m_terms(problem):
    """When every prediction is off by 1, the loss is ½. A sum from i = 0 to m would make it (m + 1)/2m."""
    theta, X, _, _ = problem
    assert linear_loss(theta, X, X @ theta + 1) == 0.5
