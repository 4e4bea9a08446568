"""The slope and the intercept each have a function, and so do their gradients."""

import numpy as np


def find_slope(xs, ys):
    return np.cov(xs, ys)[0, 1] / np.var(xs, ddof=1)


def find_intercept(xs, ys, slope):
    return np.mean(ys) - slope * np.mean(xs)


def gradient_w(w, b, xs, ys):
    return np.mean([(w * x + b - y) * x for x, y in zip(xs, ys, strict=True)])


def gradient_b(w, b, xs, ys):
    return np.mean([w * x + b - y for x, y in zip(xs, ys, strict=True)])


def total_err(b, m, points):
    return sum((y - m * x - b) ** 2 for x, y in points) / (2 * len(points))
