"""The trainer is called `predict`, the gradient `optimize`, and a library's name shadows the last."""

import numpy as np


def optimize(w, b, X, Y):
    p = 1 / (1 + np.exp(-X @ w - b))
    cost = -np.mean(np.log(np.where(Y == 1, p, 1 - p)))
    grads = {"dw": X.T @ (p - Y) / len(Y), "db": np.mean(p - Y)}
    return grads, cost


def model_predict(w, b, X, Y, learning_rate, no_iterations):
    for _ in range(no_iterations):
        grads, _ = optimize(w, b, X, Y)
        w, b = w - learning_rate * grads["dw"], b - learning_rate * grads["db"]
    return w, b


def expit(z):
    return 1 / (1 + np.exp(-z))


from scipy.special import expit  # noqa: E402, F401, F811
