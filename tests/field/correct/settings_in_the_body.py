"""Nothing can be set from outside: not the rate, the count, or the rule that ends the loop."""

import numpy as np


def train_for_a_while(X, y):
    step_size = 0.0001
    w = np.random.randn(X.shape[1])
    for _ in range(200):
        p = 1 / (1 + np.exp(-X @ w))
        loss = -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
        print("loss", loss)
        w = w - step_size * X.T @ (p - y) / len(y)
    return w


def descend_until_still(X, y, rate):
    theta, change = np.zeros(X.shape[1]), np.inf
    while change > 1e-9:
        move = rate * X.T @ (X @ theta - y) / len(y)
        theta, change = theta - move, np.abs(move).max()
    return theta
