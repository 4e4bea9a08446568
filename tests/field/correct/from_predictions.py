"""Predictions in place of θ and X, m as an argument, and a constant inside the logarithm."""

import numpy as np


def cross_entropy(y_hat, y, m):
    return -np.sum(y * np.log(y_hat + 1e-5) + (1 - y) * np.log(1 - y_hat + 1e-5)) / m


def gradients(X, y, y_hat, m):
    dw = X.T @ (y_hat - y) / m
    db = np.sum(y_hat - y) / m
    return dw, db
