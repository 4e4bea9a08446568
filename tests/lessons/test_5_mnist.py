"""Lesson 5. Handwritten digits: 28×28 pixels from 0 to 255, 60,000 images to train on and 10,000 to test."""

from functools import cache

import numpy as np
import pytest
from pytest import approx

from fitspec.data import mnist
from fitspec_reference import (
    LogisticRegression,
    accuracy,
    classification_report,
    confusion_matrix,
    load_theta,
    logistic_loss,
    logistic_predict,
    logistic_sgd,
    recall,
    save_theta,
)

load = cache(mnist.load)


def design(images):
    """Pixels scaled to [0, 1], and a column of ones for the intercept."""
    return np.column_stack([images / 255, np.ones(len(images))])


@cache
def train_to_spot(*wanted):
    """The tutorial's recipe: SGD from zero, at rate 0.001, for ten epochs."""
    images, digits = load("train")
    return logistic_sgd(
        np.zeros(785), design(images), np.isin(digits, wanted), learning_rate=0.001, epochs=10
    )


def truth_and_predictions(*wanted):
    images, digits = load("test")
    return np.isin(digits, wanted), logistic_predict(train_to_spot(*wanted), design(images))


def first(rows, part):
    images, digits = load(part)
    return images[:rows], digits[:rows]


def test_always_saying_no_is_accurate_and_useless():
    """Only one digit in nine is a 1. Accuracy hides that this model finds none of them; recall does not."""
    is_one, no = load("test")[1] == 1, np.zeros(10_000)
    assert accuracy(is_one, no) == 0.8865
    assert recall(is_one, no) == 0


def test_logistic_regression_beats_that_baseline():
    assert accuracy(*truth_and_predictions(1)) > 0.992
    assert recall(*truth_and_predictions(1)) > 0.96


def test_theta_is_the_whole_model(tmp_path):
    save_theta(train_to_spot(1), tmp_path / "theta.npy")
    assert np.array_equal(load_theta(tmp_path / "theta.npy"), train_to_spot(1))


def test_erratum_the_tutorials_model_spots_ones_not_zeros():
    images, digits = load("test")
    assert recall(digits == 0, logistic_predict(train_to_spot(1), design(images))) < 0.01


def test_erratum_below_five_scores_87_percent():
    """The digits 0 to 4 have no shape in common, so one flat boundary serves them badly."""
    assert accuracy(*truth_and_predictions(0, 1, 2, 3, 4)) == approx(0.868, abs=0.001)


def test_erratum_the_test_labels_do_not_belong_to_the_training_images():
    with pytest.raises(ValueError, match="60000 rows, but y has 10000"):
        logistic_loss(np.zeros(784), load("train")[0], load("test")[1] == 1)


def test_erratum_np_mat_is_gone():
    """`np.asmatrix` does the same job, but plain arrays and `@` need neither."""
    assert not hasattr(np, "mat")


def test_softmax_tells_all_ten_digits_apart():
    (images, digits), (test_images, test_digits) = first(2000, "train"), first(200, "test")
    predicted = LogisticRegression().fit(images / 255, digits).predict(test_images / 255)
    report, counts = classification_report(test_digits, predicted), confusion_matrix(test_digits, predicted)
    assert report["accuracy"] == counts.trace() / 200 > 0.9
    assert report["7"]["recall"] == counts[7, 7] / counts[7, :].sum()
    assert report["7"]["precision"] == counts[7, 7] / counts[:, 7].sum()


def test_raw_pixels_make_the_same_learning_rate_too_fast():
    """A step moves θᵀx by α‖x‖² times the error, which is 255² times as far. The model is sure, and wrong."""
    images, digits = first(2000, "train")
    start, y = np.zeros(784), digits < 5
    scaled, raw = (logistic_loss(logistic_sgd(start, X, y, 0.001, 1), X, y) for X in (images / 255, images))
    assert scaled < logistic_loss(start, images, y) < raw / 100


def test_raw_pixels_all_but_switch_off_the_penalty():
    """Pixels 255 times as large need weights 255 times as small, whose squares cost 255² times less."""
    images, digits = first(500, "train")
    raw = LogisticRegression(C=1).fit(images, digits)
    scaled = LogisticRegression(C=255**2).fit(images / 255, digits)
    assert raw.coef_ * 255 == approx(scaled.coef_, abs=0.01)


def test_erratum_without_that_penalty_the_model_memorises():
    (images, digits), (test_images, test_digits) = first(2000, "train"), load("test")
    raw, scaled = LogisticRegression().fit(images, digits), LogisticRegression().fit(images / 255, digits)
    assert accuracy(digits, raw.predict(images)) == 1
    assert accuracy(test_digits, raw.predict(test_images)) < accuracy(
        test_digits, scaled.predict(test_images / 255)
    )
