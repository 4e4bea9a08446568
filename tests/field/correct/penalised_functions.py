"""A clipped loss with a penalty that is divided by m and skips the intercept."""

import numpy as np


def cost_function_reg(theta, X, y, lambda_):
    m = len(y)
    h = np.clip(1 / (1 + np.exp(-X @ theta)), 1e-7, 1 - 1e-7)
    J = -(y @ np.log(h) + (1 - y) @ np.log(1 - h)) / m + lambda_ / (2 * m) * np.sum(theta[1:] ** 2)
    grad = X.T @ (h - y) / m
    grad[1:] += lambda_ / m * theta[1:]
    return J, grad
