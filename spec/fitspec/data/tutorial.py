"""The tutorial's two sets of 30 noisy points, with x sorted in [0, 1]."""

import numpy as np
from numpy.typing import NDArray

Points = tuple[NDArray[np.float64], NDArray[np.float64]]


def line() -> Points:
    """y = 1.5x + 0.2, with noise of standard deviation 0.05."""
    x, noise = _draw()
    return x, 1.5 * x + 0.2 + 0.05 * noise


def cosine() -> Points:
    """y = cos(1.5πx), with noise of standard deviation 0.1."""
    x, noise = _draw()
    return x, np.cos(1.5 * np.pi * x) + 0.1 * noise


def _draw() -> Points:
    random = np.random.RandomState(0)
    return np.sort(random.rand(30)), random.randn(30)
