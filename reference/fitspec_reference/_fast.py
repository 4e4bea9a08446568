"""Speed only: shortcuts for least squares. Each gives what the obvious code gives, sooner."""

import numpy as np

from ._checks import Floats

CACHED_ENTRIES = 32_768


def row_blocks(X: Floats, least: int = 1) -> list[slice]:
    """Runs of rows small enough to stay in the processor's cache."""
    height = max(least, CACHED_ENTRIES // X.shape[1])
    return [slice(start, start + height) for start in range(0, len(X), height)]


def column_range(X: Floats) -> tuple[Floats, Floats]:
    """Each column's minimum and maximum. NumPy is slow along short rows, so those are regrouped first."""
    if X.shape[1] > 64 or X.size < CACHED_ENTRIES or X.flags.f_contiguous:
        return X.min(axis=0), X.max(axis=0)
    whole = len(X) // 256 * 256
    long_rows = X[:whole].reshape(-1, 256, X.shape[1])
    extremes = np.vstack([long_rows.min(axis=0), long_rows.max(axis=0), X[whole:]])
    return extremes.min(axis=0), extremes.max(axis=0)


def solve_by_gram(X: Floats, y: Floats) -> tuple[Floats, Floats] | None:
    """θ and B = VS⁻¹ from the smaller of XᵀX and XXᵀ, or None if squaring X loses over half the digits."""
    tall = X.shape[0] >= X.shape[1]
    gram = X.T @ X if tall else X @ X.T
    squares, vectors = np.linalg.eigh(gram)
    empty = np.count_nonzero(gram.diagonal() == 0)
    squares, vectors = squares[empty:], vectors[:, empty:]
    if not squares.size or squares[0] < 1e-8 * squares[-1]:
        return None
    B = vectors / np.sqrt(squares) if tall else X.T @ (vectors / squares)
    return B @ (y @ X @ B), B


def fewer_rows(X: Floats, y: Floats) -> tuple[Floats, Floats]:
    """A problem of at most n + 1 rows with the same ‖Xθ − y‖ for every θ: R, where [X y] = QR."""
    if X.shape[0] <= X.shape[1]:
        return X, y
    R = np.empty((0, X.shape[1] + 1))
    for rows in row_blocks(X, least=16 * X.shape[1]):
        R = np.asarray(np.linalg.qr(np.vstack([R, np.column_stack([X[rows], y[rows]])]), mode="r"))
    return R[:, :-1], R[:, -1]
