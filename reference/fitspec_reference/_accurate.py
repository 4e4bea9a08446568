"""Arithmetic that loses less to rounding than the obvious code, using nothing wider than float64."""

import numpy as np

from ._checks import Floats


def power_of_two_above(size: Floats) -> Floats:
    """Dividing by a power of two rounds nothing."""
    return np.ldexp(1.0, np.minimum(np.frexp(size)[1], 1023))


def exact_offset(X: Floats) -> Floats:
    """For each column, a value whose subtraction rounds nothing and removes any large offset.

    a − b is exact when b/2 ≤ a ≤ 2b (Sterbenz's lemma). A column that spreads wider has no large offset.
    """
    low, high = X.min(axis=0), X.max(axis=0)
    return np.where((high / 2 <= low) | (low / 2 >= high), X[0], 0.0)


def split(a: Floats, bits: int) -> tuple[Floats, Floats]:
    """a = high + low exactly, where `high` keeps the places of the largest entry's leading `bits` bits."""
    pivot = power_of_two_above(np.maximum(a.max(), -a.min())) * 2.0 ** (53 - bits)
    high = a + pivot
    high -= pivot
    return high, a - high


def normal_residual(theta: Floats, X: Floats, y: Floats) -> Floats:
    """Xᵀ(y − Xθ), with about 2⁻ᵇⁱᵗˢ of the usual rounding error.

    Products of high parts are so short that they and their sums are exact. Only the small rest is rounded.
    """
    bits = (53 - max(X.shape).bit_length()) // 2
    X_high, X_low = split(X, bits)
    theta_high, theta_low = split(theta, bits)
    large, small = y - X_high @ theta_high, X_high @ theta_low + X_low @ theta
    r_high, _ = split(large - small, bits)
    r_low = (large - r_high) - small
    return X_high.T @ r_high + (X_low.T @ r_high + X.T @ r_low)
