"""In-order SGD on MNIST, digit 1 against the rest."""

import numpy as np
from measure import measure, report
from sklearn.linear_model import SGDClassifier

from fitspec.data import mnist
from fitspec_reference import logistic_sgd

RATE = 0.001


def on_matrices(X, y, epochs):
    """The tutorial's method: one row of an `np.matrix` at a time."""
    rows, theta = np.asmatrix(X), np.asmatrix(np.zeros(X.shape[1]))
    for _ in range(epochs):
        for i, label in enumerate(y):
            h = 1 / (1 + np.exp(-np.dot(rows[i], theta.T)))
            theta += RATE * ((label - h) * rows[i])
    return np.ravel(theta)


def with_scikit_learn(X, y, epochs):
    options = {"learning_rate": "constant", "eta0": RATE, "max_iter": epochs, "tol": None, "shuffle": False}
    return SGDClassifier("log_loss", penalty=None, fit_intercept=False, **options).fit(X, y).coef_[0]


def compare(X, y, name, fit, epochs):
    ours = measure(lambda: logistic_sgd(np.zeros(X.shape[1]), X, y, RATE, epochs), budget=3)
    peer = measure(lambda: fit(X, y, epochs), budget=3)
    difference = np.abs(ours.result - peer.result).max()
    report(f"logistic_sgd, {epochs} epochs", ours, name, peer, f"θ differs by {difference:.0e}")


def main():
    images, digits = mnist.load("train")
    X, y = np.column_stack([images / 255, np.ones(len(images))]), (digits == 1).astype(int)
    compare(X, y, "scikit-learn", with_scikit_learn, epochs=10)
    compare(X, y, "the tutorial's method", on_matrices, epochs=2)


if __name__ == "__main__":
    main()
