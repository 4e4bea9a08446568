"""Written out for exactly two features."""

import numpy as np


def hypothesis(w, X):
    return 1 / (1 + np.exp(-(w[0] + w[1] * X[:, 0] + w[2] * X[:, 1])))


def cost(w, X, y):
    return -np.sum(np.log(np.where(y == 1, hypothesis(w, X), 1 - hypothesis(w, X))))


def gradient(w, X, y):
    errors = hypothesis(w, X) - y
    return [errors.sum(), errors @ X[:, 0], errors @ X[:, 1]]
