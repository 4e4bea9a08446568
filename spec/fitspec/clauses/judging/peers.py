"""scikit-learn's answers. It is a peer and not the truth, so it is asked only about easy problems."""

import numpy as np

from fitspec.oracles.families import LINEAR, Array, Family


def least_squares(X: Array, y: Array) -> Array:
    """The fitted values."""
    from sklearn.linear_model import LinearRegression

    lengths = np.linalg.norm(X, axis=0)  # it discards small singular values
    return LinearRegression(fit_intercept=False).fit(X / lengths, y).predict(X / lengths)


def scores(family: Family, X: Array, y: Array, l2: float, intercept: bool) -> Array:
    """Predictions or logits at the optimum of the mean loss + ½·l2·‖w‖²."""
    from sklearn.linear_model import LogisticRegression, Ridge

    if family is LINEAR:
        return Ridge(alpha=l2 * len(X), fit_intercept=intercept).fit(X, y).predict(X)
    C = 1 / (len(X) * max(l2, 1e-12))
    model = LogisticRegression(C=C, fit_intercept=intercept, tol=1e-10, max_iter=10_000)
    return model.fit(X, y).decision_function(X)


def sgd(theta: Array, X: Array, y: Array, rate: float, epochs: int) -> Array:
    from sklearn.linear_model import SGDClassifier

    model = SGDClassifier(
        "log_loss", penalty=None, fit_intercept=False, shuffle=False, tol=None, max_iter=epochs
    )
    model.set_params(learning_rate="constant", eta0=rate)
    # It refuses a single class. A row of zeros for each class moves nothing.
    return model.fit(np.vstack([X, 0 * X[:1], 0 * X[:1]]), [*y, 0, 1], coef_init=theta[None].copy()).coef_[0]


def polynomial_features(X: Array, degree: int) -> Array:
    from sklearn.preprocessing import PolynomialFeatures

    return PolynomialFeatures(degree, include_bias=False).fit_transform(X)


def classification_report(y_true: Array, y_pred: Array) -> dict[str, dict[str, float]]:
    from sklearn.metrics import classification_report

    return classification_report(y_true, y_pred, output_dict=True, zero_division=0)
