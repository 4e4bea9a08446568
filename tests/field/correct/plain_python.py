"""No NumPy: one number, one row and exact sums at a time."""

import math


def sigmoid(z):
    return 1 / (1 + math.exp(-z))


def predict(row, weights):
    return sigmoid(math.fsum(x * w for x, w in zip(row, weights, strict=True)))


def linear_loss(theta, X, y):
    fitted = [math.fsum(x * t for x, t in zip(row, theta, strict=True)) for row in X]
    return math.fsum((f - t) ** 2 for f, t in zip(fitted, y, strict=True)) / (2 * len(y))


def train(dataset, l_rate, n_epoch):
    weights = [0.0] * (len(dataset[0]) - 1)
    for _ in range(n_epoch):
        for *row, label in dataset:
            error = label - predict(row, weights)
            weights = [w + l_rate * error * x for w, x in zip(weights, row, strict=True)]
    return weights
