"""The logistic regression estimator, binary and multinomial."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Floats, Labels
from ._curvature import Curvature
from ._lbfgs import minimise
from .multinomial import _cross_entropy, softmax


class LogisticRegression:
    """Minimises mean cross-entropy + ‖W‖² / 2Cm by L-BFGS. The intercepts b are not penalised.

    The fit ends within about tol² of the minimum, relative to it. By default `tol` is 1e-5, or 1e-3 when X
    has over 100,000 entries, where each further digit is slow to get.
    """

    def __init__(self, C: float = 1.0, max_iter: int = 1000, tol: float | None = None) -> None:
        self.C, self.max_iter, self.tol = C, max_iter, tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, classes, y = check.classified(X, y)
        max_iter = check.count("max_iter", self.max_iter, least=1)
        default_tol = 1e-5 if X.size <= 100_000 else 1e-3
        tol = default_tol if self.tol is None else check.positive("tol", self.tol)
        l2 = 1 / (check.positive("C", self.C) * len(X))
        k = len(classes) if len(classes) > 2 else 1
        curvature = Curvature(X, l2)
        X = curvature.X

        def objective(parameters: Floats) -> tuple[float, Floats, Floats]:
            b, W = parameters[:, :1], parameters[:, 1:]
            loss, errors = _cross_entropy(_all_logits((W @ X.T + b).T), y)
            errors = errors.T[-k:]
            gradient = np.column_stack([errors.sum(axis=1), errors @ X + l2 * W])
            return loss + l2 * float(np.vdot(W, W)) / 2, gradient, errors

        start = np.zeros((k, 1 + X.shape[1]))
        best, self.n_iter_, converged = minimise(objective, curvature.inverse_hessian, start, max_iter, tol)
        self.classes_, self.coef_ = classes, best[:, 1:]
        self.intercept_ = best[:, 0] - self.coef_ @ curvature.offset
        if not converged:
            advice = "raise max_iter" if self.n_iter_ == max_iter else "no step lowers the loss; raise tol"
            message = f"the fit stopped short of tol={tol} after {self.n_iter_} steps: {advice}, or lower C"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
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
    return np.vstack([np.zeros(len(Z)), Z.T]).T if Z.shape[1] == 1 else Z
