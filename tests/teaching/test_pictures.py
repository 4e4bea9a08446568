import json
from types import ModuleType
from xml.etree import ElementTree

import numpy as np
import pytest

import fitspec_reference as reference
from fitspec.clauses import select
from fitspec.options import Options
from fitspec.reports import outline, pictures, plots
from fitspec.runner import Session
from fitspec.targets.local import LocalHost


def module(**definitions):
    vars(target := ModuleType(__name__)).update(definitions)
    return target


def checked(target):
    """A session that has run one clause on each operation."""
    session = Session("target", LocalHost(target), Options())
    quick = (clause for clause in select() if not clause.full)
    session.report([clauses[0] for clauses in outline.by_operation(quick).values()])
    return session


def test_the_reference_lies_on_the_right_curves():
    drawn = pictures.collect(checked(reference))
    assert set(drawn) == {"line", "linear-loss", "degrees", "sigmoid", "logistic-loss"}
    for picture in drawn.values():
        for panel in picture["panels"]:
            np.testing.assert_allclose(panel["got"], panel["expected"], rtol=1e-2, atol=1e-2)
    errors = [panel["title"].partition("exact ")[2] for panel in drawn["degrees"]["panels"]]
    assert errors == ["0.408)", "0.0432)", "1.81e+08)"]


def test_the_curve_is_the_targets_own():
    def least_squares(X, y):
        return np.linalg.lstsq(X, y)[0] * 2

    (panel,) = pictures.collect(checked(module(least_squares=least_squares)))["line"]["panels"]
    np.testing.assert_allclose(panel["got"], 2 * np.array(panel["expected"]), rtol=1e-4)


def test_an_estimator_that_descends_gets_its_loss_by_step():
    class LinearRegression:
        def __init__(self, learning_rate=0.01, n_iters=1000):
            self.learning_rate, self.n_iters = learning_rate, n_iters

        def fit(self, X, y):
            self.w, self.b = np.zeros(X.shape[1]), 0.0
            for _ in range(self.n_iters):
                errors = self.predict(X) - y
                self.w -= self.learning_rate * X.T @ errors / len(y)
                self.b -= self.learning_rate * errors.mean()

        def predict(self, X):
            return X @ self.w + self.b

    (panel,) = pictures.collect(checked(LinearRegression))["linear-loss"]["panels"]
    assert panel["got"] == sorted(panel["got"], reverse=True)
    assert panel["got"][0] > 10 * panel["got"][-1]
    assert panel["got"][-1] == pytest.approx(panel["expected"][-1], rel=1e-3)


@pytest.mark.parametrize("factor", [np.nan, np.inf, 1e150, 1e308])
def test_wild_numbers_are_still_plain_data_and_can_be_drawn(factor):
    def linear_descent(theta, X, y, learning_rate, steps):
        return (theta + 1) * factor

    drawn = pictures.collect(checked(module(linear_descent=linear_descent)))
    assert set(drawn) == {"line", "linear-loss"}
    for picture in json.loads(json.dumps(drawn, allow_nan=False)).values():
        assert "overflows or is NaN" in "".join(ElementTree.fromstring(plots.svg(picture)).itertext())


@pytest.mark.parametrize("answer", [lambda: 1 / 0, lambda: "text", lambda: np.zeros(7), lambda: None])
def test_an_operation_with_no_usable_answer_has_no_picture(answer):
    def least_squares(X, y):
        return answer()

    target = module(least_squares=least_squares, sigmoid=reference.sigmoid)
    assert set(pictures.collect(checked(target))) == {"sigmoid"}


def test_nothing_is_asked_once_the_time_is_up(monkeypatch):
    session = checked(module(sigmoid=reference.sigmoid, least_squares=reference.least_squares))
    monkeypatch.setattr(pictures, "SECONDS", -1)
    assert pictures.collect(session) == {}


def test_the_confusion_matrix_is_that_of_the_fit_to_mnist():
    session = checked(reference.LogisticRegression)
    counts = 900 * np.eye(10, dtype=int) + 10
    session.binder.bound[0].memo["mnist", 60_000] = counts
    picture = pictures.collect(session)["confusion"]
    assert "9,100 of the 10,000" in picture["caption"]
    assert plots.svg(picture).count(">910<") == 10
