"""The estimators keep scikit-learn's habits, and the classifier converges or says that it has not."""

import pickle

import numpy as np
import pytest
from sklearn import linear_model

from fitspec.data import mnist
from fitspec_reference import LinearRegression, LogisticRegression, softmax

pytestmark = pytest.mark.filterwarnings("error")


def problem(m=60, n=3, classes=3):
    random = np.random.default_rng(0)
    X = random.normal(size=(m, n)) + random.normal(size=(m, 1))
    logits = X @ random.normal(size=(n, classes)) / np.sqrt(n)
    return X + 1, (logits + random.gumbel(size=(m, classes))).argmax(axis=1)


def objective(model, X, y):
    loss = -np.log(model.predict_proba(X)[np.arange(len(y)), y]).mean()
    return loss + np.sum(model.coef_**2) / (2 * model.C * len(y))


@pytest.mark.parametrize("estimator", [LinearRegression, LogisticRegression])
def test_life_cycle(estimator):
    (X, y), model = problem(), estimator()
    with pytest.raises(ValueError, match="call fit first"):
        model.predict(X)
    assert model.fit(*problem(n=5, classes=2)).fit(X, y) is model
    np.testing.assert_array_equal(model.coef_, estimator().fit(X, y).coef_)
    with pytest.raises(ValueError, match="X has 2 columns, but the fitted model is for 3"):
        model.predict(X[:, :2])
    with pytest.raises(ValueError, match="rows"):
        model.fit(X, y[1:])
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).predict(X), estimator().fit(X, y).predict(X)
    )


@pytest.mark.parametrize(
    "labels", [[5, -1], [True, False], [2.0, 7.0, 3.0], ["pear", "fig", "açaí"], np.array(["b", "a"], object)]
)
def test_attributes_and_outputs_are_scikit_learns(labels):
    X, y = problem(classes=len(labels))
    y = np.asarray(labels)[y]
    ours, theirs = (
        LogisticRegression(C=0.5).fit(X, y),
        linear_model.LogisticRegression(C=0.5, tol=1e-10).fit(X, y),
    )
    np.testing.assert_array_equal(ours.classes_, theirs.classes_, strict=True)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X), strict=True)
    for name in "coef_", "intercept_":
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-4, strict=True)
    for name in "decision_function", "predict_proba":
        np.testing.assert_allclose(getattr(ours, name)(X), getattr(theirs, name)(X), atol=1e-4, strict=True)


@pytest.mark.parametrize(
    "setting", [{"C": 0}, {"C": np.nan}, {"tol": -1}, {"max_iter": 0}, {"max_iter": 1.5}]
)
def test_bad_settings_are_named(setting):
    with pytest.raises(ValueError, match=f"^{next(iter(setting))} must be"):
        LogisticRegression(**setting).fit(*problem())


def test_stopping_short_warns_at_the_callers_line():
    X, y = problem()
    with pytest.warns(RuntimeWarning, match="after 2 steps: raise max_iter") as caught:
        model = LogisticRegression(max_iter=2).fit(X, y)
    assert caught[0].filename == __file__
    assert objective(LogisticRegression().fit(X, y), X, y) < objective(model, X, y) < np.log(3)


@pytest.mark.parametrize(("m", "n", "classes"), [(40, 600, 3), (500, 150, 2), (3000, 120, 4)])
@pytest.mark.parametrize("spread", [0, 3])
def test_the_default_fit_is_within_its_tolerance_in_few_steps(m, n, classes, spread):
    X, y = problem(m, n, classes)
    X = X * np.logspace(-spread, spread, n)
    model, tight = LogisticRegression().fit(X, y), LogisticRegression(tol=1e-8).fit(X, y)
    errors = (tight.predict_proba(X) - np.eye(classes)[y]).T[-len(tight.coef_) :]
    assert np.abs((errors @ X + tight.coef_) / m / X.std(axis=0)).max() < 1e-6
    assert objective(model, X, y) == pytest.approx(objective(tight, X, y), rel=1e-5)
    assert model.n_iter_ < 150


def test_a_small_gradient_on_raw_pixels_is_not_taken_for_convergence():
    images, digits = mnist.load("test")
    X, y = images[:500].astype(float), digits[:500]
    model = LogisticRegression().fit(X, y)
    errors = softmax(model.decision_function(X)) - np.eye(10)[y]
    assert np.linalg.norm(errors.T @ X + model.coef_) < 0.01 * np.linalg.norm(model.coef_)


@pytest.mark.parametrize("C", [1.0, np.inf])
def test_offsets_and_constant_columns_change_no_probability(C):
    X, y = problem()
    moved = np.column_stack([X + 1e8, np.full(len(X), 0.1), np.zeros(len(X))])
    expected = LogisticRegression(C).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(LogisticRegression(C).fit(moved, y).predict_proba(moved), expected, atol=1e-4)


@pytest.mark.parametrize("C", [1.0, np.inf])
def test_without_information_the_probabilities_are_the_frequencies(C):
    model = LogisticRegression(C).fit(np.zeros((4, 2)), [0, 0, 0, 1])
    np.testing.assert_allclose(model.predict_proba([[1, 2]]), [[0.75, 0.25]], atol=1e-5)


def test_separable_classes_without_a_penalty_end_finite():
    model = LogisticRegression(C=np.inf).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    np.testing.assert_allclose(model.predict_proba([[1], [2]]), np.eye(2), atol=1e-12)
