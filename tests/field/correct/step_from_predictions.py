"""One step, which is handed the probabilities, and a closed form that only prints its result."""

import numpy as np


def softmax_update(probs, weights, labels, X, lr):
    return weights - lr * X.T @ (probs - labels) / len(X)


def normal_equation(X, y):
    theta = np.linalg.lstsq(X, y)[0]
    print(theta)
