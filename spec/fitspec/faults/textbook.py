"""The operations as a textbook builds them, each from smaller parts, so that any one part can be replaced.

A replaced part shows in everything built on it: a wrong divisor changes the loss, the gradient and descent.
A part that is not written here, such as `kfold`, is the reference's.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np

from fitspec.oracles.conventions import Convention, Penalty
from fitspec.oracles.families import FAMILIES, LINEAR, LOGISTIC, SOFTMAX, Array, Family, with_ones

Twist = tuple[str, Callable[..., Any]]  # a part, and a function of the rest of the book and its arguments
Strength = float | Array

_PARTS = {
    "linear_predict": "predict",
    "logistic_probability": "predict",
    "logistic_predict": "label",
    "logistic_sgd": "sgd",
    **{f"{family}_{part}": part for family in FAMILIES for part in ("loss", "gradient", "descent")},
}


def part_of(operation: str) -> str:
    return _PARTS.get(operation, operation)


def family_of(operation: str) -> Family:
    return FAMILIES.get(operation.lower().removesuffix("regression").partition("_")[0], LINEAR)


@dataclass
class Book:
    family: Family = LINEAR
    convention: Convention = field(default_factory=lambda: Convention(penalty=Penalty()))
    twists: tuple[Twist, ...] = ()

    def __post_init__(self) -> None:
        self._without = cache(lambda i: replace(self, twists=self.twists[:i] + self.twists[i + 1 :]))
        for position, (part, _) in enumerate(self.twists):
            setattr(self, part, partial(self._twisted, position))

    def _twisted(self, position: int, *arguments: Any) -> Any:
        return self.twists[position][1](self._without(position), *arguments)

    def _replaces(self, *parts: str) -> bool:
        """A careful formula gives way to the plain one where that would hide a replaced part."""
        return any(part in parts for part, _ in self.twists)

    def __getattr__(self, part: str) -> Any:
        import fitspec_reference

        if part not in fitspec_reference.__all__:
            raise AttributeError(part)
        return getattr(fitspec_reference, part)

    def sigmoid(self, z: Array) -> Array:
        return 1 / (1 + np.exp(-z))

    def softmax(self, Z: Array) -> Array:
        return SOFTMAX.response(Z)

    def sigmoid_derivative(self, z: Array) -> Array:
        return self.sigmoid(z) * (1 - self.sigmoid(z))

    def scores(self, theta: Array, X: Array) -> Array:
        return X @ theta

    def response(self, theta: Array, X: Array) -> Array:
        """The model's value or probabilities, as training sees them."""
        z = self.scores(theta, X)
        return z if self.family is LINEAR else self.sigmoid(z) if self.family is LOGISTIC else self.softmax(z)

    def predict(self, theta: Array, X: Array) -> Array:
        """The same, as a user is given them."""
        return self.response(theta, X)

    def label(self, theta: Array, X: Array) -> Array:
        p = self.predict(theta, X)
        return p.argmax(axis=1) if self.family is SOFTMAX else (p >= 0.5).astype(int)

    def name_labels(self, classes: Array, positions: Array) -> Array:
        return classes[positions]

    def query(self, X: Array, X_new: Array) -> Array:
        """The rows that a model fitted to X evaluates when it is asked about `X_new`."""
        return X_new

    def divisor(self, theta: Array, X: Array) -> float:
        return len(X)

    def residual(self, theta: Array, X: Array, y: Array) -> Array:
        return self.response(theta, X) - self.family.targets(y, theta)

    def cross_entropies(self, p: Array, Y: Array) -> Array:
        if self.family is SOFTMAX:
            return -np.log(np.sum(Y * p, axis=1))
        return -(Y * np.log(p) + (1 - Y) * np.log(1 - p))

    def row_losses(self, theta: Array, X: Array, y: Array) -> Array:
        if self.family is LINEAR:
            return self.residual(theta, X, y) ** 2 / 2
        Y = self.family.targets(y, theta)
        if self._replaces("sigmoid", "softmax", "response", "cross_entropies"):
            return self.cross_entropies(self.response(theta, X), Y)
        return self.family.row_losses(np, self.scores(theta, X), Y)

    def mean_loss(self, theta: Array, X: Array, y: Array) -> Array:
        return np.sum(self.row_losses(theta, X, y)) / self.divisor(theta, X)

    def mean_gradient(self, theta: Array, X: Array, y: Array) -> Array:
        return X.T @ self.residual(theta, X, y) / self.divisor(theta, X)

    def penalty(self, theta: Array, X: Array, l2: Strength) -> Array:
        return self.convention.extra(theta, len(X), l2, gradient=False)

    def penalty_gradient(self, theta: Array, X: Array, l2: Strength) -> Array:
        return self.convention.extra(theta, len(X), l2, gradient=True)

    def _penalised(self, l2: Strength) -> bool:
        return self.convention.fixed or isinstance(l2, np.ndarray) or l2 != 0

    def loss(self, theta: Array, X: Array, y: Array, l2: Strength = 0.0) -> Array:
        value = self.convention.multiple(len(X)) * self.mean_loss(theta, X, y)
        return value + self.penalty(theta, X, l2) if self._penalised(l2) else value

    def gradient(self, theta: Array, X: Array, y: Array, l2: Strength = 0.0) -> Array:
        value = self.convention.multiple(len(X)) * self.mean_gradient(theta, X, y)
        return value + self.penalty_gradient(theta, X, l2) if self._penalised(l2) else value

    def step(self, theta: Array, X: Array, y: Array, rate: float, l2: float) -> Array:
        return theta - rate * self.gradient(theta, X, y, l2)

    def descent(self, theta: Array, X: Array, y: Array, rate: float, steps: int, l2: float = 0.0) -> Array:
        for _ in range(steps):
            theta = self.step(theta, X, y, rate, l2)
        return theta

    def sgd(self, theta: Array, X: Array, y: Array, rate: float, epochs: int, l2: float = 0.0) -> Array:
        for row in [*range(len(X))] * epochs:
            theta = self.step(theta, X[[row]], y[[row]], rate, l2)
        return theta

    def solve(self, X: Array, y: Array, l2: float) -> Array:
        """Where the gradient of squared error and an L2 penalty is zero."""
        if not l2:
            return self.least_squares(X, y)
        ridge = np.column_stack([self.penalty_gradient(unit, X, l2) for unit in np.eye(X.shape[1])])
        return np.linalg.solve(X.T @ X / len(X) + ridge, X.T @ y / len(X))

    def polynomial_fit(self, X: Array, y: Array, degree: int) -> Array:
        return self.least_squares(with_ones(self.polynomial_features(X, degree)), y)

    def polynomial_predict(self, theta: Array, X: Array, degree: int) -> Array:
        return self.predict(theta, with_ones(self.polynomial_features(X, degree)))

    def fold_score(self, X: Array, y: Array, degree: int, train: Array, test: Array) -> float:
        if not self._replaces("polynomial_features", "polynomial_fit", "polynomial_predict"):
            X = X - X[train].mean(axis=0)
        theta = self.polynomial_fit(X[train], y[train], degree)
        return self.mean_squared_error(y[test], self.polynomial_predict(theta, X[test], degree))

    def cross_validation_scores(self, X: Array, y: Array, degree: int, k: int) -> Array:
        return np.array([self.fold_score(X, y, degree, *fold) for fold in self.kfold(len(y), k)])

    def choose_degree(self, X: Array, y: Array, degrees: list[int], k: int) -> int:
        return min(degrees, key=lambda degree: self.cross_validation_scores(X, y, degree, k).mean())

    def watch(
        self,
        theta: Array,
        X: Array,
        y: Array,
        held: tuple[Array, Array],
        rate: float,
        steps: int,
        patience: int,
    ) -> tuple[Array, Array]:
        """The best θ and the last, of a descent that stops when the loss on `held` no longer falls."""
        best, lowest, waited = theta, self.loss(theta, *held), 0
        for _ in range(steps):
            theta = self.descent(theta, X, y, rate, 1)
            loss = self.loss(theta, *held)
            best, lowest, waited = (theta, loss, 0) if loss < lowest else (best, lowest, waited + 1)
            if waited == patience:
                break
        return best, theta

    def early_stopping(
        self, theta: Array, X: Array, y: Array, X_held: Array, y_held: Array, *plan: Any
    ) -> Array:
        return self.watch(theta, X, y, (X_held, y_held), *plan)[0]

    def ratio(self, part: float, whole: float) -> float:
        return part / whole if whole else 0.0

    def _counts(self, y_true: Array, y_pred: Array) -> Array:
        """The two-by-two confusion matrix, even where a label does not occur."""
        return self.confusion_matrix(np.append(y_true, [0, 1]), np.append(y_pred, [0, 1])) - np.eye(2)

    def precision(self, y_true: Array, y_pred: Array) -> float:
        counts = self._counts(y_true, y_pred)
        return self.ratio(counts[1, 1], counts[:, 1].sum())

    def recall(self, y_true: Array, y_pred: Array) -> float:
        counts = self._counts(y_true, y_pred)
        return self.ratio(counts[1, 1], counts[1].sum())

    def f1_score(self, y_true: Array, y_pred: Array) -> float:
        precision, recall = self.precision(y_true, y_pred), self.recall(y_true, y_pred)
        return self.ratio(2 * precision * recall, precision + recall)

    def class_scores(self, y_true: Array, y_pred: Array) -> dict[str, float]:
        return {
            "precision": self.precision(y_true, y_pred),
            "recall": self.recall(y_true, y_pred),
            "f1-score": self.f1_score(y_true, y_pred),
            "support": self._counts(y_true, y_pred)[1].sum(),
        }

    def classification_report(self, y_true: Array, y_pred: Array) -> dict[str, Any]:
        labels = np.union1d(y_true, y_pred)
        rows = [self.class_scores(1 * (y_true == label), 1 * (y_pred == label)) for label in labels]
        report: dict[str, Any] = dict(zip(map(str, labels), rows, strict=True))
        for name, weights in ("macro avg", None), ("weighted avg", [row["support"] for row in rows]):
            report[name] = {key: np.average([row[key] for row in rows], weights=weights) for key in rows[0]}
            report[name]["support"] = len(y_true)
        return report | {"accuracy": self.accuracy(y_true, y_pred)}
