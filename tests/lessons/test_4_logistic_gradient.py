"""Lesson 4. Logistic regression: the sigmoid, cross-entropy, and the gradient of that loss.

Labels are 0 or 1. The model's probability of a 1 is h = g(θᵀx), with g(z) = 1/(1 + e⁻ᶻ), and its loss is

    J(θ) = −1/m · Σᵢ [yᵢ log hᵢ + (1 − yᵢ) log(1 − hᵢ)]

Each line of the derivation of ∂J/∂θⱼ is one test, which compares that line with the measured slope of J.
"""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx

from fitspec_reference import (
    logistic_gradient,
    logistic_loss,
    logistic_predict,
    logistic_probability,
    logistic_sgd,
    sigmoid,
    sigmoid_derivative,
)


@st.composite
def problems(draw):
    """θ and X of quarters from −1½ to 1½, labels y, and the index j of one parameter."""
    m, n = draw(st.integers(1, 5)), draw(st.integers(1, 3))
    theta, X = (
        draw(arrays(float, shape, elements=st.integers(-6, 6), fill=st.nothing())) / 4
        for shape in (n, (m, n))
    )
    y = draw(arrays(float, m, elements=st.integers(0, 1), fill=st.nothing()))
    return theta, X, y, draw(st.integers(0, n - 1))


def slope(f, theta, j):
    """∂f/∂θⱼ, from a short step to either side. It is good to about eight decimal places."""
    step = 1e-5 * np.eye(len(theta))[j]
    return (f(theta + step) - f(theta - step)) / 2e-5


def slope_of_loss(theta, X, y, j):
    return approx(slope(lambda t: logistic_loss(t, X, y), theta, j), abs=1e-7)


def slope_of_h(theta, X, j):
    return slope(lambda t: logistic_probability(t, X), theta, j)


@given(st.floats(-30, 30))
def test_the_sigmoid_turns_any_number_into_a_probability(z):
    assert 0 < sigmoid(z) < 1
    assert sigmoid(z) + sigmoid(-z) == approx(1)


@given(problems())
def test_the_boundary_between_the_classes_is_flat(problem):
    """h ≥ ½ exactly where θᵀx ≥ 0."""
    theta, X, _, _ = problem
    assert np.array_equal(logistic_predict(theta, X), X @ theta >= 0)


@given(problems())
def test_line_1_the_loss_written_out(problem):
    """∂J/∂θⱼ = ∂/∂θⱼ of −1/m · Σᵢ [yᵢ log hᵢ + (1 − yᵢ) log(1 − hᵢ)]"""
    theta, X, y, j = problem

    def cross_entropy(theta):
        h = logistic_probability(theta, X)
        return -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h))

    assert cross_entropy(theta) == approx(logistic_loss(theta, X, y))
    assert slope(cross_entropy, theta, j) == slope_of_loss(*problem)


@given(problems())
def test_line_2_the_chain_rule_through_each_logarithm(problem):
    """… = −1/m · Σᵢ [yᵢ/hᵢ · ∂hᵢ/∂θⱼ − (1 − yᵢ)/(1 − hᵢ) · ∂hᵢ/∂θⱼ]"""
    theta, X, y, j = problem
    h, dh = logistic_probability(theta, X), slope_of_h(theta, X, j)
    assert -np.mean(y / h * dh - (1 - y) / (1 - h) * dh) == slope_of_loss(*problem)


@given(problems())
def test_line_3_take_out_the_common_factor(problem):
    """… = −1/m · Σᵢ [yᵢ/hᵢ − (1 − yᵢ)/(1 − hᵢ)] · ∂hᵢ/∂θⱼ"""
    theta, X, y, j = problem
    h, dh = logistic_probability(theta, X), slope_of_h(theta, X, j)
    assert -np.mean((y / h - (1 - y) / (1 - h)) * dh) == slope_of_loss(*problem)


@given(problems())
def test_line_4_h_is_a_sigmoid(problem):
    """… = −1/m · Σᵢ [yᵢ/hᵢ − (1 − yᵢ)/(1 − hᵢ)] · ∂g(θᵀxᵢ)/∂θⱼ"""
    theta, X, y, j = problem
    h, dg = logistic_probability(theta, X), slope(lambda t: 1 / (1 + np.exp(-X @ t)), theta, j)
    assert -np.mean((y / h - (1 - y) / (1 - h)) * dg) == slope_of_loss(*problem)


@given(problems())
def test_line_5_differentiate_the_sigmoid(problem):
    """∂g(z)/∂θⱼ = e⁻ᶻ/(1 + e⁻ᶻ)² · ∂z/∂θⱼ, where z = θᵀxᵢ. The tutorial misprints this denominator."""
    theta, X, _, j = problem
    z, dz = X @ theta, slope(lambda t: X @ t, theta, j)
    assert np.exp(-z) / (1 + np.exp(-z)) ** 2 * dz == approx(slope_of_h(theta, X, j), abs=1e-7)


@given(problems())
def test_line_6_the_sigmoid_gives_its_own_derivative(problem):
    """∂g(z)/∂θⱼ = g(z)(1 − g(z)) xᵢⱼ"""
    theta, X, _, j = problem
    g = sigmoid(X @ theta)
    assert g * (1 - g) == approx(sigmoid_derivative(X @ theta))
    assert g * (1 - g) * X[:, j] == approx(slope_of_h(theta, X, j), abs=1e-7)


@given(problems())
def test_line_7_put_that_into_line_4_and_the_fractions_cancel(problem):
    """∂J/∂θⱼ = −1/m · Σᵢ [yᵢ(1 − gᵢ) − (1 − yᵢ)gᵢ] xᵢⱼ"""
    theta, X, y, j = problem
    g = sigmoid(X @ theta)
    assert -np.mean((y * (1 - g) - (1 - y) * g) * X[:, j]) == slope_of_loss(*problem)


@given(problems())
def test_line_8_multiply_out(problem):
    """… = −1/m · Σᵢ (yᵢ − gᵢ) xᵢⱼ"""
    theta, X, y, j = problem
    assert -np.mean((y - sigmoid(X @ theta)) * X[:, j]) == slope_of_loss(*problem)


@given(problems())
def test_line_9_the_same_form_as_in_linear_regression(problem):
    """… = 1/m · Σᵢ (hᵢ − yᵢ) xᵢⱼ"""
    theta, X, y, j = problem
    assert np.mean((logistic_probability(theta, X) - y) * X[:, j]) == slope_of_loss(*problem)
    assert logistic_gradient(theta, X, y)[j] == slope_of_loss(*problem)


@given(problems())
def test_stochastic_descent_follows_one_rows_gradient_at_a_time(problem):
    start, X, y, _ = problem
    theta = start
    for row, label in zip(X, y, strict=True):
        theta = theta - 0.1 * logistic_gradient(theta, [row], [label])
    assert logistic_sgd(start, X, y, learning_rate=0.1, epochs=1) == approx(theta)


def test_erratum_each_weight_has_its_own_feature():
    """z = θ₀ + θ₁x₁ + θ₂x₂: two features take three parameters, and swapping the features changes z."""
    theta = [1, 2, 3]
    assert logistic_probability(theta, [[1, 1, -1], [1, -1, 1]]) == approx(sigmoid([0, 2]))
    with pytest.raises(ValueError, match="3 columns"):
        logistic_probability(theta[1:], [[1, 1, -1]])


def test_erratum_the_argument_belongs_to_h():
    """The tutorial first prints h − y(x) for h(x) − y. Read as a product, that is not the slope of J."""
    x, y, h = 2, 1, sigmoid(0)
    true_slope = slope_of_loss(np.zeros(1), [[x]], [y], 0)
    assert (h - y) * x == true_slope
    assert (h - y * x) * x != true_slope


@given(st.floats(-740, -710))
def test_erratum_the_textbook_sigmoid_overflows(z):
    """e⁻ᶻ is too large for a float, although g(z) is not too small for one. eᶻ/(1 + eᶻ) is safe."""
    with pytest.warns(RuntimeWarning, match="overflow"):
        assert 1 / (1 + np.exp(-z)) == 0
    assert sigmoid(z) > 0
