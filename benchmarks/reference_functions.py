"""Every other reference function beside its fastest peer, from 30 rows to 600,000, and on wide data.

Where no library has the function, the peer is its bare NumPy formula, which checks no input.
Arguments, if any, name the functions to measure.
"""

import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import measure, report
from scipy import linalg, special
from sklearn import linear_model, metrics, model_selection, pipeline, preprocessing

import fitspec_reference as ref

SHAPES = (30, 3), (600_000, 20), (200, 10_000)
RATE, STEPS = 1e-5, 10


def descend(theta, gradient):
    for _ in range(STEPS):
        theta = theta - RATE * gradient(theta)
    return theta


def regression(X, y, theta):
    """Like each group below: function name → (its arguments, {peer's name: call})."""

    def loss(theta):
        r = X @ theta - y
        return r @ r / (2 * len(y))

    def gradient(theta):
        return X.T @ (X @ theta - y) / len(y)

    def watched_gradient(theta):
        loss(theta)
        return gradient(theta)

    def solvers(X):
        return {
            "numpy lstsq": lambda: np.linalg.lstsq(X, y),
            "scipy gelsy": lambda: linalg.lstsq(X, y, lapack_driver="gelsy"),
        }

    deficient = X.copy()
    deficient[:, 0], deficient[0] = deficient[:, 1], 2 * deficient[1]
    deficient[0, 0] = deficient[0, 1]
    return {
        "linear_predict": ((theta, X), {"formula": lambda: X @ theta}),
        "linear_loss": ((theta, X, y), {"formula": lambda: loss(theta)}),
        "linear_gradient": ((theta, X, y), {"formula": lambda: gradient(theta)}),
        "linear_descent": ((theta, X, y, RATE, STEPS), {"formula": lambda: descend(theta, gradient)}),
        "early_stopping": (
            (theta, X, y, X, y, RATE, STEPS, STEPS),
            {"formula": lambda: descend(theta, watched_gradient)},
        ),
        "least_squares": ((X, y), solvers(X)),
        "least_squares, deficient": ((deficient, y), solvers(deficient)),
        "LinearRegression": ((X, y), {"scikit-learn": lambda: linear_model.LinearRegression().fit(X, y)}),
    }


def classification(X, y, theta):
    m, labels, W = len(y), (y > 0).astype(int), np.outer(theta, np.linspace(-1, 1, 10))
    classes, Z = np.arange(m) % 10, X @ W
    Y = np.eye(10)[classes]
    sgd = linear_model.SGDClassifier(
        "log_loss", penalty=None, learning_rate="constant", eta0=RATE, max_iter=1, tol=None, shuffle=False
    )

    def gradient(theta):
        return X.T @ (special.expit(X @ theta) - labels) / m

    return {
        "sigmoid": ((y,), {"scipy": lambda: special.expit(y)}),
        "sigmoid_derivative": ((y,), {"scipy": lambda: special.expit(y) * special.expit(-y)}),
        "logistic_probability": ((theta, X), {"formula": lambda: special.expit(X @ theta)}),
        "logistic_predict": ((theta, X), {"formula": lambda: (special.expit(X @ theta) >= 0.5).astype(int)}),
        "logistic_loss": (
            (theta, X, labels),
            {"formula": lambda: np.logaddexp(0, (1 - 2 * labels) * (X @ theta)).mean()},
        ),
        "logistic_gradient": ((theta, X, labels), {"formula": lambda: gradient(theta)}),
        "logistic_descent": ((theta, X, labels, RATE, STEPS), {"formula": lambda: descend(theta, gradient)}),
        "logistic_sgd": ((theta, X, labels, RATE, 1), {"scikit-learn": lambda: sgd.fit(X, labels)}),
        "softmax": ((Z,), {"scipy": lambda: special.softmax(Z, axis=1)}),
        "softmax_loss": (
            (W, X, classes),
            {"formula": lambda: -special.log_softmax(X @ W, axis=1)[np.arange(m), classes].mean()},
        ),
        "softmax_gradient": (
            (W, X, classes),
            {"formula": lambda: X.T @ (special.softmax(X @ W, axis=1) - Y) / m},
        ),
    }


def polynomials(X, y, theta):
    """Tall data gives two columns, at degree 3; wide data gives 100, at degree 2."""
    X, degree = (X[:, :2].copy(), 3) if len(X) > X.shape[1] else (X[:, :100].copy(), 2)
    features = preprocessing.PolynomialFeatures(degree, include_bias=False)
    model = pipeline.make_pipeline(features, linear_model.LinearRegression()).fit(X, y)
    theta = ref.polynomial_fit(X, y, degree)
    search = model_selection.GridSearchCV(model, {"polynomialfeatures__degree": [1, 2]}, cv=3, refit=False)
    return by_scikit_learn(
        polynomial_features=((X, degree), lambda: features.fit_transform(X)),
        polynomial_fit=((X, y, degree), lambda: model.fit(X, y)),
        polynomial_predict=((theta, X, degree), lambda: model.predict(X)),
        cross_validation_scores=(
            (X, y, degree, 3),
            lambda: model_selection.cross_val_score(model, X, y, cv=3),
        ),
        choose_degree=((X, y, [1, 2], 3), lambda: search.fit(X, y)),
    )


def splits_and_scores(X, y, theta):
    m, split = len(y), model_selection.train_test_split
    values, labels = (y, X @ theta), ((y > 0).astype(int), (X @ theta > 0).astype(int))
    return by_scikit_learn(
        kfold=((m, 10), lambda: list(model_selection.KFold(10).split(X))),
        train_validation_test_split=((m, m // 4, m // 4), lambda: split(split(np.arange(m))[0])),
        mean_squared_error=(values, lambda: metrics.mean_squared_error(*values)),
        root_mean_squared_error=(values, lambda: metrics.root_mean_squared_error(*values)),
        mean_absolute_error=(values, lambda: metrics.mean_absolute_error(*values)),
        r2_score=(values, lambda: metrics.r2_score(*values)),
        accuracy=(labels, lambda: metrics.accuracy_score(*labels)),
        confusion_matrix=(labels, lambda: metrics.confusion_matrix(*labels)),
        precision=(labels, lambda: metrics.precision_score(*labels)),
        recall=(labels, lambda: metrics.recall_score(*labels)),
        f1_score=(labels, lambda: metrics.f1_score(*labels)),
        classification_report=(labels, lambda: metrics.classification_report(*labels, output_dict=True)),
    )


def storage(theta, path):
    np.save(path, theta)
    return {
        "save_theta": ((theta, path), {"numpy": lambda: np.save(path, theta)}),
        "load_theta": ((path,), {"numpy": lambda: np.load(path)}),
    }


def by_scikit_learn(**cases):
    return {name: (arguments, {"scikit-learn": peer}) for name, (arguments, peer) in cases.items()}


def compare(label, arguments, peers, shape):
    name = label.split(",")[0]
    function = ref.LinearRegression().fit if name == "LinearRegression" else getattr(ref, name)
    ours = measure(lambda: function(*arguments), budget=0.1)
    measured = {peer: measure(call, budget=0.1) for peer, call in peers.items()}
    fastest = min(measured, key=lambda peer: measured[peer].seconds)
    report(f"{label}, {shape[0]}×{shape[1]}", ours, fastest, measured[fastest])


def main(wanted):
    random = np.random.default_rng(0)
    for m, n in SHAPES:
        X, y, theta = random.normal(size=(m, n)), random.normal(size=m), random.normal(size=n) / np.sqrt(n)
        with TemporaryDirectory() as folder:
            cases = storage(theta, Path(folder, "theta.npy"))
            for group in regression, classification, polynomials, splits_and_scores:
                cases |= group(X, y, theta)
            for label, (arguments, peers) in cases.items():
                if not wanted or label.split(",")[0] in wanted:
                    compare(label, arguments, peers, X.shape)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(sys.argv[1:])
