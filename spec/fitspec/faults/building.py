"""Turns a book with replaced parts into a function or a class that can be checked like anyone's code."""

from dataclasses import replace
from inspect import Parameter, Signature
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from fitspec.faults.textbook import Book, Twist, family_of, part_of
from fitspec.operations import OPERATIONS
from fitspec.oracles.conventions import Convention, Penalty
from fitspec.oracles.families import LINEAR, LOGISTIC, SOFTMAX, Array, with_ones


class _Model:
    twists: ClassVar[tuple[Twist, ...]] = ()

    def _start(self, X: ArrayLike) -> Array:
        """The design matrix."""
        self._book = Book(convention=Convention(penalty=Penalty(free=0)), twists=self.twists)
        self._seen = np.asarray(X)
        return self._design(self._seen)

    def _design(self, X: Array) -> Array:
        return np.insert(X, 0, 1, axis=1)

    def _keep(self, theta: Array) -> Self:
        self._theta, self.intercept_, self.coef_ = theta, theta[0], theta[1:].T
        return self

    def _rows(self, X: ArrayLike) -> Array:
        return self._design(self._book.query(self._seen, np.asarray(X)))

    def predict(self, X: ArrayLike) -> Array:
        return self._book.predict(self._theta, self._rows(X))

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        r2 = self._book.r2_score(np.asarray(y), self.predict(X))
        return r2


class Solver(_Model):
    """Linear or polynomial regression in closed form."""

    def __init__(self, l2: float = 0.0, degree: int = 1) -> None:
        self.l2, self.degree = l2, degree

    def _design(self, X: Array) -> Array:
        if self.degree == 1:
            return super()._design(X)
        return with_ones(self._book.polynomial_features(X, self.degree))

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        design = self._start(X)
        return self._keep(self._book.solve(design, np.asarray(y), self.l2))


class Regressor(_Model):
    """Linear regression by batch descent."""

    def __init__(self, learning_rate: float = 0.1, steps: int = 1000, l2: float = 0.0) -> None:
        self.learning_rate, self.steps, self.l2 = learning_rate, steps, l2

    def _train(self, theta: Array, X: Array, y: Array) -> Self:
        theta = self._book.descent(theta, X, y, self.learning_rate, self.steps, self.l2)
        self.loss_ = self._book.loss(theta, X, y, self.l2)
        return self._keep(theta)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        design = self._start(X)
        return self._train(np.zeros(design.shape[1]), design, np.asarray(y))


class Classifier(Regressor):
    """Binary or multinomial logistic regression by batch descent."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        design = self._start(X)
        self.classes_, positions = np.unique(y, return_inverse=True)
        columns = [len(self.classes_)] * (len(self.classes_) > 2)
        self._book = replace(self._book, family=SOFTMAX if columns else LOGISTIC)
        return self._train(np.zeros((design.shape[1], *columns)), design, positions)

    def decision_function(self, X: ArrayLike) -> Array:
        return self._book.scores(self._theta, self._rows(X))

    def predict_proba(self, X: ArrayLike) -> Array:
        p = super().predict(X)
        return p if p.ndim == 2 else np.column_stack([1 - p, p])

    def predict(self, X: ArrayLike) -> Array:
        return self._book.name_labels(self.classes_, self._book.label(self._theta, self._rows(X)))

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        accuracy = self._book.accuracy(np.asarray(y), self.predict(X))
        return accuracy


def build(operation: str, *twists: Twist) -> Any:
    """The operation under the specification's name and parameters. With no twist it is correct."""
    if operation == "LogisticRegression":
        return type(operation, (Classifier,), {"twists": twists})
    if operation == "LinearRegression":
        direct = any(part in ("least_squares", "polynomial_features") for part, _ in twists)
        return type(operation, (Solver if direct else Regressor,), {"twists": twists})
    book, spec = Book(family_of(operation), twists=twists), OPERATIONS[operation]
    # The specification's linear functions take no penalty, so one that does goes by another name.
    ridge = book.family is LINEAR and any(part.startswith("penalty") for part, _ in twists)
    optional = ("l2",) if ridge else spec.optional
    signature = Signature(
        [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in spec.parameters]
        + [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=0) for name in optional]
    )

    def function(*arguments: Any, **named: Any) -> Any:
        return getattr(book, part_of(operation))(*signature.bind(*arguments, **named).args)

    function.__name__ = operation.replace("linear", "ridge") if ridge else operation
    vars(function)["__signature__"] = signature
    return function
