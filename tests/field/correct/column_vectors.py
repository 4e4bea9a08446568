"""θ and y are columns. Flat ones broadcast to wrong numbers without an error."""

import numpy as np


def cost(X, y, theta):
    return np.sum((X @ theta - y.reshape(-1, 1)) ** 2) / len(y)


def grad(X, y, theta):
    return 2 * X.T @ (X @ theta - y) / len(y)


def normal_equation(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y


def predict(X, theta):
    return X @ theta
