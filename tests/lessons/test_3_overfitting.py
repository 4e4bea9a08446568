"""Lesson 3. A model that fits its training data well may still predict badly.

The data are the tutorial's 30 noisy points on y = cos(1.5πx). The noise has variance 0.01, so no model can
expect a mean squared error below that on new points.
"""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from fitspec.data import tutorial
from fitspec_reference import (
    choose_degree,
    cross_validation_scores,
    early_stopping,
    kfold,
    linear_descent,
    linear_loss,
    mean_squared_error,
    polynomial_features,
    polynomial_fit,
    polynomial_predict,
    train_validation_test_split,
)

x, y = tutorial.cosine()
X = x[:, None]
NOISE = 0.01


def training_error(degree):
    return mean_squared_error(y, polynomial_predict(polynomial_fit(X, y, degree), X, degree))


def held_out_error(degree):
    return cross_validation_scores(X, y, degree, k=10).mean()


@given(st.integers(-9, 9), st.integers(-9, 9))
def test_polynomial_regression_is_linear_regression_on_products(a, b):
    assert polynomial_features([[a, b]], degree=2).tolist() == [[a, b, a * a, a * b, b * b]]


@given(st.integers(1, 14))
def test_a_higher_degree_never_fits_the_training_data_worse(degree):
    """It can always set its extra coefficient to zero. So training error cannot choose the degree."""
    assert training_error(degree + 1) <= training_error(degree)


@given(st.integers(2, 30))
def test_cross_validation_holds_out_every_row_once(k):
    folds = kfold(30, k)
    assert sorted(row for _, test in folds for row in test) == list(range(30))
    for train, test in folds:
        assert set(train) == set(range(30)) - set(test)


def test_degree_1_underfits():
    """A line is far off even on the points that it was fitted to."""
    assert training_error(1) > 20 * NOISE
    assert held_out_error(1) == approx(0.40773, rel=1e-4)


def test_degree_4_is_about_right():
    assert training_error(4) == approx(NOISE, rel=0.2)
    assert held_out_error(4) == approx(0.043209, rel=1e-4)
    assert choose_degree(X, y, [1, 4, 15], k=10) == 4


def test_degree_15_overfits():
    """An error below the noise means that the curve has learned the noise."""
    assert training_error(15) < 0.6 * NOISE
    assert held_out_error(15) == approx(1.8147e8, rel=1e-4)


def test_erratum_sorted_folds_exaggerate_the_overfitting():
    """x is sorted, so the first and last folds lie outside the training range, where polynomials explode."""
    scores = cross_validation_scores(X, y, degree=15, k=10)
    assert scores[0] + scores[-1] > 0.9999 * scores.sum()

    orders = [np.random.default_rng(seed).permutation(30) for seed in range(11)]
    shuffled = np.median([cross_validation_scores(X[rows], y[rows], 15, 10).mean() for rows in orders])
    assert held_out_error(4) < shuffled < scores.mean() / 100


@given(st.integers(0, 1000))
def test_the_data_that_chose_a_model_cannot_also_score_it(seed):
    """A thousand models guess at coin tosses. The best on the validation rows looks skilled; it was lucky."""
    random = np.random.default_rng(seed)
    tosses, guesses = random.integers(2, size=1000), random.integers(2, size=(1000, 1000))
    _, validation, test = train_validation_test_split(1000, validation_size=20, test_size=900, seed=seed)
    right = guesses == tosses
    winner = right[:, validation].mean(axis=1).argmax()
    assert right[winner, validation].mean() >= 0.75
    assert right[winner, test].mean() == approx(0.5, abs=0.1)


def test_early_stopping_quits_before_descent_learns_the_noise():
    """With 25 features for 30 rows, the training loss keeps falling after the loss on new rows turns up."""
    random = np.random.default_rng(0)
    features = random.normal(size=(1000, 25))
    targets = 2 * features[:, 0] + random.normal(size=1000)
    train, validation, test = (
        (features[rows], targets[rows]) for rows in train_validation_test_split(1000, 100, 870)
    )

    early = early_stopping(np.zeros(25), *train, *validation, learning_rate=0.1, steps=5000, patience=10)
    late = linear_descent(np.zeros(25), *train, learning_rate=0.1, steps=5000)
    assert linear_loss(late, *train) < linear_loss(early, *train)
    assert linear_loss(late, *test) > linear_loss(early, *test)
