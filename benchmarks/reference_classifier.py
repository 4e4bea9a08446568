"""`LogisticRegression` beside scikit-learn's: `mnist` for all of MNIST, no argument for the other data."""

import sys
import warnings
from itertools import count

import numpy as np
from measure import measure, report
from sklearn import linear_model
from sklearn.datasets import load_digits
from sklearn.metrics import log_loss

from fitspec.data import mnist
from fitspec_reference import LogisticRegression


def objective(model, X, y):
    return log_loss(y, model.predict_proba(X)) + np.sum(model.coef_**2) / (2 * len(y))


def correlated(m, n, classes):
    """Columns i and j have correlation 0.95^|i − j|; the labels follow a softmax model."""
    random = np.random.default_rng(0)
    correlation = 0.95 ** np.abs(np.subtract.outer(np.arange(n), np.arange(n)))
    X = random.normal(size=(m, n)) @ np.linalg.cholesky(correlation).T
    logits = X @ random.normal(scale=2 / np.sqrt(n), size=(n, classes))
    return X + 1, (logits + random.gumbel(size=(m, classes))).argmax(axis=1)


def other_problems():
    images, digits = mnist.load("train")
    X, y = images[:20_000] / 255, digits[:20_000]
    yield "MNIST", X[:2000], y[:2000]
    yield "MNIST", X[:10_000], y[:10_000]
    yield "MNIST, below 5", X, y < 5
    yield "MNIST pooled 2×2", X.reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4)).reshape(-1, 196), y
    yield "MNIST, raw pixels", images[:2000].astype(float), y[:2000]
    yield "8×8 digits", *load_digits(return_X_y=True)
    for m, n, classes in (
        (20_000, 300, 2),
        (20_000, 200, 5),
        (10_000, 100, 50),
        (600_000, 10, 2),
        (300, 3000, 3),
    ):
        yield f"correlated, {classes} classes", *correlated(m, n, classes)


def compare(name, X, y, peer, **settings):
    ours = measure(lambda: LogisticRegression(**settings).fit(X, y))
    note = f"objective {objective(ours.result, X, y):.6g} / {objective(peer.result, X, y):.6g}"
    report(f"{name}, {len(X)}×{X.shape[1]}", ours, "scikit-learn", peer, note)
    return ours.result


def measure_peer(X, y):
    return measure(lambda: linear_model.LogisticRegression().fit(X, y))


def all_of_mnist():
    (images, y), (test_images, test_y) = mnist.load("train"), mnist.load("test")
    X = images / 255
    peer = measure_peer(X, y)
    goal = objective(peer.result, X, y)
    steps = next(k for k in count(4, 4) if objective(LogisticRegression(max_iter=k).fit(X, y), X, y) <= goal)
    compare(f"to the peer's objective, {steps} steps", X, y, peer, max_iter=steps)
    model = compare("default fit", X, y, peer)
    print(f"test accuracy {np.mean(model.predict(test_images / 255) == test_y):.2%}")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "lbfgs failed to converge|the fit stopped short")
    if sys.argv[1:] == ["mnist"]:
        all_of_mnist()
    else:
        for name, X, y in other_problems():
            compare(name, X, y, measure_peer(X, y))
