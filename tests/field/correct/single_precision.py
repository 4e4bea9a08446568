"""The specification's names in float32, summed backwards, returning Python floats."""

import numpy as np


def _single(*arrays):
    return [np.asarray(array, dtype=np.float32) for array in arrays]


def linear_loss(theta, X, y):
    theta, X, y = _single(theta, X, y)
    return float(sum(((X @ theta - y) ** 2)[::-1]) / np.float32(2 * len(y)))


def linear_gradient(theta, X, y):
    theta, X, y = _single(theta, X, y)
    return ((X.T @ X) @ theta - X.T @ y) / np.float32(len(y))


def linear_descent(theta, X, y, learning_rate, steps):
    (theta,) = _single(theta)
    for _ in range(steps):
        theta = theta - np.float32(learning_rate) * linear_gradient(theta, X, y)
    return theta


def least_squares(X, y):
    X, y = _single(X, y)
    return np.linalg.solve(X.T @ X, X.T @ y)


def logistic_loss(theta, X, y, l2=0.0):
    theta, X, y, l2 = _single(theta, X, y, l2)
    p = 1 / (1 + np.exp(-X @ theta))
    return float(-np.mean(y * np.log(p + 1e-7) + (1 - y) * np.log(1 - p + 1e-7)) + np.sum(l2 * theta**2) / 2)


def logistic_gradient(theta, X, y, l2=0.0):
    theta, X, y, l2 = _single(theta, X, y, l2)
    return np.mean(X.T * (1 / (1 + np.exp(-X @ theta)) - y), axis=1) + l2 * theta


def logistic_sgd(theta, X, y, learning_rate, epochs):
    theta, X, y = _single(theta, X, y)
    for x, label in list(zip(X, y, strict=True)) * epochs:
        theta = theta + np.float32(learning_rate) * (label - 1 / (1 + np.exp(-x @ theta))) * x
    return theta
