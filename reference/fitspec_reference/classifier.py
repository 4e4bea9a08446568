"""The logistic regression estimator, binary and multinomial."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Floats, Labels
from .multinomial import _cross_entropy, softmax


class LogisticRegression:
    """Minimises mean cross-entropy + ‖W‖² / 2Cm by L-BFGS. The intercepts are not penalised."""

    def __init__(self, C: float = 1.0, max_iter: int = 1000, tol: float = 1e-6) -> None:
        self.C, self.max_iter, self.tol = C, max_iter, tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        from scipy.optimize import minimize

        X, classes, y = check.classified(X, y)
        m, n = X.shape
        l2 = 1 / (check.positive("C", self.C) * m)
        k = len(classes) if len(classes) > 2 else 1
        mean = X.mean(axis=0)
        X = X - mean
        s, V = np.linalg.eigh(X.T @ X / m)
        B = V / np.sqrt(np.maximum(s, 0) + 30 * l2 + 1e-14 * s[-1])

        def objective(u: Floats) -> tuple[float, Floats]:
            U = u.reshape(n + 1, k)
            W = B @ U[1:]
            loss, errors = _cross_entropy(_all_logits(X @ W + U[0]), y)
            errors = errors[:, -k:]
            gradient = np.vstack([errors.sum(axis=0), B.T @ ((errors.T @ X).T + l2 * W)])
            return loss + l2 * float(np.vdot(W, W)) / 2, gradient.ravel()

        options = {"maxiter": self.max_iter, "gtol": self.tol / 10, "ftol": 0}
        result = minimize(objective, np.zeros((n + 1) * k), jac=True, method="L-BFGS-B", options=options)
        if not result.success:
            warnings.warn(f"the fit stopped short of tol={self.tol}", RuntimeWarning, stacklevel=2)
        U = result.x.reshape(n + 1, k)
        self.classes_, self.coef_ = classes, (B @ U[1:]).T
        self.intercept_ = U[0] - self.coef_ @ mean
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Z = XW + b. With two classes it is one number a row: the log-odds of the second."""
        Z = self._logits(X)
        return Z[:, 1] if len(self.classes_) == 2 else Z

    def predict_proba(self, X: ArrayLike) -> Floats:
        return softmax(self._logits(X))

    def predict(self, X: ArrayLike) -> Labels:
        likeliest = self._logits(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _logits(self, X: ArrayLike) -> Floats:
        return _all_logits(check.fitted(self, X) @ self.coef_.T + self.intercept_)


def _all_logits(Z: Floats) -> Floats:
    """Two classes share one logit z, since softmax(0, z) = (1 − σ(z), σ(z))."""
    return np.hstack([np.zeros_like(Z), Z]) if Z.shape[1] == 1 else Z
