"""Arithmetic that loses less to rounding than the obvious code, using nothing wider than float64."""

import numpy as np

from ._checks import Floats
from ._fast import column_range, row_blocks


def power_of_two_above(size: Floats) -> Floats:
    """Dividing by a power of two rounds nothing."""
    return np.ldexp(1.0, np.minimum(np.frexp(size)[1], 1023))


def exact_offset(X: Floats) -> Floats:
    """For each column, a value whose subtraction rounds nothing and removes any large offset.

    a − b is exact when b/2 ≤ a ≤ 2b (Sterbenz's lemma). A column that spreads wider has no large offset.
    """
    low, high = column_range(X)
    return np.where((high / 2 <= low) | (low / 2 >= high), X[0], 0.0)


def normal_residual(theta: Floats, X: Floats, y: Floats) -> Floats:
    """Xᵀ(y − Xθ) for |X| ≤ 2, with about 2⁻ᵇⁱᵗˢ of the usual rounding error.

    Each factor is split into a high part of `bits` bits and a low part. Products of high parts are so short
    that they and their sums are exact. Only the small rest is rounded.
    """
    bits = (53 - max(X.shape).bit_length()) // 2
    theta_high, theta_low = _split(theta, power_of_two_above(np.abs(theta).max()), bits)
    r_bound = power_of_two_above(np.abs(y - X @ theta).max())
    exact, rest = np.zeros((2, len(theta)))
    for rows in row_blocks(X):
        X_high, X_low = _split(X[rows], 2.0, bits)
        large, small = y[rows] - X_high @ theta_high, X_high @ theta_low + X_low @ theta
        r_high, _ = _split(large - small, r_bound, bits)
        r_low = (large - r_high) - small
        exact += r_high @ X_high
        rest += r_high @ X_low + r_low @ X[rows]
    return exact + rest


def _split(a: Floats, bound: float | Floats, bits: int) -> tuple[Floats, Floats]:
    """a = high + low exactly, where `high` is a multiple of bound / 2ᵇⁱᵗˢ."""
    pivot = bound * 2.0 ** (53 - bits)
    high = a + pivot
    high -= pivot
    return high, a - high
