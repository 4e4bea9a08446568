"""The three models. Each is a loss on the scores Z = Xθ, and a response that the scores predict."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Family:
    name: str
    loss_name: str
    row_losses: Callable[[Any, Any, Any], Any]  # of NumPy or jax.numpy, the scores and the targets
    response: Callable[[Array], Array]
    curvature: float  # no second derivative of a row's loss exceeds this

    def targets(self, y: Array, theta: Array) -> Array:
        """What the response should be: y itself, or one-hot rows where θ has a column for each class."""
        return np.eye(theta.shape[1])[y.astype(int)] if self is SOFTMAX else y

    def loss(self, theta: Array, X: Array, y: Array) -> Array:
        return np.mean(self.row_losses(np, X @ theta, self.targets(y, theta)))

    def gradient(self, theta: Array, X: Array, y: Array) -> Array:
        return X.T @ (self.response(X @ theta) - self.targets(y, theta)) / len(X)

    def smoothness(self, X: Array) -> float:
        """L, the bound on the curvature of the mean loss. Descent at any rate below 2/L lowers the loss."""
        return self.curvature * float(np.linalg.norm(X, 2)) ** 2 / len(X)


def _log_softmax(xp: Any, Z: Any) -> Any:
    shifted = Z - Z.max(axis=-1, keepdims=True)
    return shifted - xp.log(xp.exp(shifted).sum(axis=-1, keepdims=True))


LINEAR = Family("linear", "squared error", lambda xp, z, y: (z - y) ** 2 / 2, lambda z: z, 1.0)
LOGISTIC = Family(
    "logistic",
    "cross-entropy",
    lambda xp, z, y: y * xp.logaddexp(0, -z) + (1 - y) * xp.logaddexp(0, z),
    lambda z: np.exp(-np.logaddexp(0, -z)),
    0.25,
)
SOFTMAX = Family(
    "softmax",
    "cross-entropy",
    lambda xp, Z, Y: -(Y * _log_softmax(xp, Z)).sum(axis=-1),
    lambda Z: np.exp(_log_softmax(np, Z)),
    0.5,
)
FAMILIES = {family.name: family for family in (LINEAR, LOGISTIC, SOFTMAX)}


def with_ones(X: Array) -> Array:
    """The design matrix of a model with an intercept, which comes first."""
    return np.column_stack([np.ones(len(X)), X])
