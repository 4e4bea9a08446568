"""Speed only: an estimate of the classifier's inverse Hessian. It shortens the way to the same optimum.

With a column of ones in front, X ≈ TFᵀ, where T holds the ones and X's leading principal components.
Class c's block of the Hessian is then about F(TᵀS꜀T)Fᵀ + D, where S꜀ holds each row's p꜀(1 − p꜀)/m, and the
diagonal D holds the penalty and the variance that T leaves out. Time and memory are linear in X's size.
"""

import numpy as np

from ._checks import Floats
from ._lbfgs import Solve

COMPONENTS = 96


class Curvature:
    def __init__(self, X: Floats, l2: float) -> None:
        self.l2, self.rank = l2, 0
        self.draws = np.random.default_rng(0).random(len(X))
        self.X, self.mean = X, X.mean(axis=0)
        self.offset = np.zeros_like(self.mean)
        self.variance = np.einsum("ij,ij->j", X, X) / len(X) - self.mean**2
        if (self.mean**2 > 1e3 * self.variance).any():  # only a large offset is worth a centred copy
            self.offset = X[0] + (X - X[0]).mean(axis=0)
            self.X = X - self.offset
            self.mean = self.X.mean(axis=0)
            self.variance = self.X.var(axis=0)

    def inverse_hessian(self, errors: Floats, step: int) -> Solve:
        """`errors` is (P − Y)/m, one class a row. A fit that takes many steps earns more components."""
        m, n = self.X.shape
        affordable = int(np.sqrt(4 * m * n / len(errors)))
        rank = min(m, n, max(COMPONENTS, min(3 * step, affordable)))
        if rank > self.rank:
            self._factor(rank)
        S = np.abs(errors) * (1 - m * np.abs(errors))
        weight = S.sum(axis=1).mean()
        diagonal = weight * np.append(1e-12, self.left_out) + np.append(0, np.full(n, self.l2))
        scale = 1 / np.sqrt(np.where(diagonal > 0, diagonal, np.inf))
        Q, R = np.linalg.qr(self.F * scale[:, None])
        blocks = np.array([R @ self._gram(s) @ R.T for s in S])
        ridge = 1 + 1e-14 * np.einsum("cii->ci", blocks)
        inverses = np.linalg.inv(blocks + ridge[:, None] * np.eye(len(R)))

        def solve(G: Floats) -> Floats:
            G = G * scale
            inside = G @ Q
            G = (G - inside @ Q.T + (inverses @ inside[..., None])[..., 0] @ Q.T) * scale
            return G - G.mean(axis=0) if len(G) > 1 else G  # softmax ignores what all classes share

        return solve

    def _factor(self, rank: int) -> None:
        """Find the components by power iteration on a sample of standardised rows."""
        X, mean, m = self.X, self.mean, len(self.X)
        unit = np.sqrt(self.variance + 100 * self.l2)
        unit[unit == 0] = 1
        sample = (X[np.random.default_rng(0).choice(m, min(m, 10 * rank), replace=False)] - mean) / unit
        V = np.linalg.qr(sample.T @ (sample @ sample[:rank].T))[0] / unit[:, None]
        T = X @ V
        T -= mean @ V
        spread, axes = np.linalg.eigh(T.T @ T / m)
        keep = spread > 1e-13 * spread[-1]
        self.T = np.ones((m, 1 + keep.sum()))
        np.matmul(T, axes[:, keep] / np.sqrt(spread[keep]), out=self.T[:, 1:])
        self.F = np.vstack([self.T.mean(axis=0), (self.T.T @ X).T / m])
        self.left_out = np.maximum(self.variance - (self.F[1:, 1:] ** 2).sum(axis=1), 1e-12 * self.variance)
        self.leverage, self.rank = np.einsum("ij,ij->i", self.T, self.T), rank

    def _gram(self, s: Floats) -> Floats:
        """Tᵀ diag(s) T, estimated without bias from rows drawn in proportion to their part in it."""
        part = s * self.leverage
        chance = np.minimum(1, part * max(1000, 20 * self.rank) / (part.sum() or 1))
        rows = np.flatnonzero(self.draws < chance)
        A = self.T[rows]
        A *= np.sqrt(s[rows] / chance[rows])[:, None]
        return A.T @ A
