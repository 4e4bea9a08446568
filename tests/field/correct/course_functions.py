"""Weights and intercept apart, loops over rows, and the loss and gradient passed in as arguments."""

import numpy as np


def compute_cost(X, y, w, b):
    m = X.shape[0]
    total = 0.0
    for i in range(m):
        total += (np.dot(X[i], w) + b - y[i]) ** 2
    return total / (2 * m)


def compute_gradient(X, y, w, b):
    errors = X @ w + b - y
    dj_dw = X.T @ errors / len(y)
    dj_db = errors.sum() / len(y)
    return dj_db, dj_dw


def gradient_descent(X, y, w_in, b_in, cost_function, gradient_function, alpha, num_iters):
    w, b, J_history = w_in.copy(), b_in, []
    for _ in range(num_iters):
        dj_db, dj_dw = gradient_function(X, y, w, b)
        w = w - alpha * dj_dw
        b = b - alpha * dj_db
        J_history.append(cost_function(X, y, w, b))
    return w, b, J_history
