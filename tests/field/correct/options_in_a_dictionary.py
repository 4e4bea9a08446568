"""The knobs are entries of one argument, and the data are pairs."""

import numpy as np


def train(points, options):
    X, y = (np.array(column) for column in zip(*points, strict=True))
    theta, velocity = np.zeros(X.shape[1] + 1), 0.0
    for _ in range(options["epochs"]):
        errors = X @ theta[1:] + theta[0] - y
        velocity = options["gamma"] * velocity + np.append(errors.sum(), X.T @ errors) / len(y)
        theta = theta - options["lr"] * velocity
    return theta
