"""Functions that read the data, and their size, from the script."""

import numpy as np

X, y = np.load("points.npy")
m = len(y)
learning_rate, iterations = 0.01, 500


def cost(theta):
    return np.sum((X @ theta - y) ** 2) / (2 * m)


def gradient_descent(theta):
    for _ in range(iterations):
        theta = theta - learning_rate * X.T @ (X @ theta - y) / m
    return theta
