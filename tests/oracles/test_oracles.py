"""The oracles agree with one another, and with values worked by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitspec.oracles import autodiff, bounds, descent, differences, exact, objectives
from fitspec.oracles.families import FAMILIES, LINEAR, LOGISTIC, with_ones
from fitspec.strategies.points import point
from fitspec.strategies.problems import probe
from fitspec.targets.bound import Shape

X, Y = with_ones(np.array([0.0, 1, 2])), np.array([1.0, 3, 4])


def a_point(family, seed):
    rng = np.random.default_rng(seed)
    return point(family, Shape(), lambda low, high: int(rng.integers(low, high + 1)), by_hand=False).values()


def test_the_line_worked_by_hand():
    theta = exact.solve(X, Y)
    assert [str(value) for value in theta] == ["7/6", "3/2"]
    assert LINEAR.loss(theta.astype(float), X, Y) == pytest.approx(1 / 36)


def test_exact_fitted_values_with_a_repeated_column():
    assert exact.fitted_values(X[:, [0, 1, 1]], Y) == pytest.approx([7 / 6, 8 / 3, 25 / 6])


def test_monomials_come_lowest_degree_first():
    assert exact.monomials(np.array([[2, 3]]), 2).tolist() == [[2, 3, 4, 6, 9]]


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
@given(seed=st.integers(0, 999))
def test_three_gradients_agree(family, seed):
    theta, X, y = a_point(family, seed)
    formula = family.gradient(theta, X, y)
    assert np.all(
        abs(autodiff.gradient(family, theta, X, y) - formula)
        <= bounds.gradient(family, theta, X, y, bounds.DOUBLE)
    )
    assert differences.gradient(family, theta, X, y) == pytest.approx(formula, abs=1e-6 * abs(formula).max())


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
@given(seed=st.integers(0, 999))
def test_float32_arithmetic_stays_within_its_bound(family, seed):
    theta, X, y = a_point(family, seed)
    errors = family.response(X.astype("f4") @ theta.astype("f4")) - family.targets(y, theta).astype("f4")
    coarse = X.T.astype("f4") @ errors / np.float32(len(X))
    assert np.all(
        abs(coarse - family.gradient(theta, X, y)) <= bounds.gradient(family, theta, X, y, bounds.SINGLE)
    )


def test_the_closed_form_trajectory_is_that_of_the_steps():
    stepped, _ = descent.walk(LINEAR, np.ones(2), [(X, Y)] * 7, 0.1)
    assert descent.linear_trajectory(np.ones(2), X, Y, 0.1, 7) == pytest.approx(stepped, rel=1e-13)


@pytest.mark.parametrize("family", [LINEAR, LOGISTIC], ids=["linear", "logistic"])
def test_a_penalty_is_read_off_its_optimum_and_an_early_stop_is_no_optimum(family):
    X, y = probe(family, 48, 6)
    found = objectives.identify(family, descent.optimum(family, with_ones(X), y, l2=0.3), X, y, True, 1e-6)
    assert (found.intercept, found.l1, found.l2) == ("penalised", 0, pytest.approx(0.3, rel=1e-6))
    early, _ = descent.walk(family, np.zeros(7), [(with_ones(X), y)] * 20, 0.05)
    assert objectives.identify(family, early, X, y, True, 1e-3).error > 0.01
    assert descent.distance_from_paths(family, early, X, y, raw=True) < 0.05
    assert descent.distance_from_paths(family, early[::-1], X, y, raw=True) > 0.25


@given(seed=st.integers(0, 999), classes=st.integers(2, 3), n=st.sampled_from([1, 2, 6]))
def test_no_class_of_a_probe_is_separable(seed, classes, n):
    X, y = probe(LOGISTIC, 48, n, seed, classes)
    for label in range(classes):
        theta = descent.optimum(LOGISTIC, with_ones(X), y == label)
        assert abs(LOGISTIC.gradient(theta, with_ones(X), y == label)).max() < 1e-10


def test_weights_that_have_hardly_moved_are_not_the_optimum_under_an_l1_penalty():
    X, y = probe(LINEAR, 48, 6)
    weights = np.full(6, 0.005)
    theta = np.append(y.mean() / 3 - X.mean(axis=0) @ weights, weights)
    assert objectives.identify(LINEAR, theta, X, y, penalties=True, noise=1e-3).error > 0.1


@pytest.mark.parametrize(("m", "n", "classes"), [(13, 9, 2), (7, 2, 3), (48, 15, 3)])
def test_a_probe_with_few_rows_for_its_columns_holds_numbers(m, n, classes):
    X, y = probe(LOGISTIC, m, n, 0, classes)
    assert np.isfinite(X).all()
    assert set(y) == set(range(classes))
