"""Mistakes are named in code as people write it, and what is not in the catalogue is never named."""

import subprocess
import sys

import numpy as np
import pytest

from fitspec.diagnosis import naming
from fitspec.faults import FAULTS, Fault

SIGMOID = "def sigmoid(z): return 1 / (1 + np.exp(-z))"
TRAINER = """
class LinearRegression:
    def __init__(self, lr=0.01, n_iters=1000):
        self.lr, self.n_iters = lr, n_iters

    def fit(self, X, y):
        m, n = X.shape
        self.w, self.b = np.random.randn(n), np.random.randn()
        for _ in range(self.n_iters):
            r = X @ self.w + self.b - y
            {}

    def predict(self, X):
        return X @ self.w + self.b
"""

WRITTEN = {
    "multiplies-by-m": "def compute_cost(X, y, w): return 1 / 2 * len(y) * np.sum((X @ w - y) ** 2)",
    "divides-by-m-minus-one": """
        def cost(x, y, w, b):
            return sum((w * a + b - t) ** 2 for a, t in zip(x, y)) / (len(x) - 1)""",
    "divides-by-feature-count": """
        def log_likelihood(X, y, theta):
            z = X @ theta
            return np.sum(y * z - np.logaddexp(0, z)) / X.shape[1]""",
    "sigmoid-missing": "def logistic_grad(X, y, w): return X.T @ (X @ w - y)",
    "gradient-broadcasts": "def linear_gradient(theta, X, y): return X.T @ (X @ theta[:, None] - y) / len(y)",
    "wrong-sign": """
        def logistic_gradient(theta, X, y, l2=0.0):
            return -(X.T @ (1 / (1 + np.exp(-X @ theta)) - y) / len(y) + l2 * theta)""",
    "summed-not-averaged": """
        def linear_gradient(theta, X, y):
            return X.astype(np.float32).T @ (X @ theta - y).astype(np.float32)""",
    "penalty-gradient-wrong-sign": """
        def ridge_gradient(X, y, w, lam=0):
            return 2 * X.T @ (X @ w - y) - 2 * lam * w""",
    "penalty-gradient-lacks-its-two": """
        def softmax_cost(W, X, y, reg):
            Z = X @ W
            return np.mean(np.logaddexp.reduce(Z, axis=1) - Z[range(len(y)), y]) + reg * np.sum(W**2)

        def softmax_grad(W, X, y, reg):
            P = np.exp(X @ W - np.logaddexp.reduce(X @ W, axis=1, keepdims=True))
            P[range(len(y)), y] -= 1
            return X.T @ P / len(y) + reg * W""",
    "logarithm-of-rounded-probability": f"""{SIGMOID}
def cost(X, y, w): return -np.sum(y * np.log(sigmoid(X @ w)) + (1 - y) * np.log(1 - sigmoid(X @ w)))""",
    "probability-clipped": f"""{SIGMOID}
def cost(X, y, w):
    p = sigmoid(X @ w)
    return -np.mean(y * np.log(p + 1e-9) + (1 - y) * np.log(1 - p + 1e-9))""",
    "sigmoid-overflows": "import math\ndef sigmoid(x): return 1 / (1 + math.exp(-x))",
    "normal-equations": "def normal_equation(X, y): return np.linalg.inv(X.T.dot(X)).dot(X.T).dot(y)",
    "remainder-lost": """
        def k_folds(data, k):
            rows, size = np.random.permutation(len(data)), len(data) // k
            return [data[rows[i * size : (i + 1) * size]] for i in range(k)]""",
    "recall-for-precision": """
        def get_precision(actual, predicted):
            return np.sum(actual * predicted) / max(actual.sum(), 1)""",
    "powers-overflow": """
        def poly_features(x, degree):
            return np.column_stack([x**d for d in range(degree, -1, -1)])""",
    "intercept-updated-twice": TRAINER.format("self.w -= self.lr * X.T @ r; self.b -= 2 * self.lr * r.sum()"),
    "updates-one-at-a-time": """
        def gradient_descent(x, y, w, b, alpha, epochs):
            for _ in range(epochs):
                w = w - alpha * 2 * np.mean((w * x + b - y) * x)
                b = b - alpha * 2 * np.mean(w * x + b - y)
            return w, b""",
}


@pytest.mark.parametrize("name", WRITTEN)
def test_a_mistake_is_named_in_any_layout_and_convention(roots, name):
    assert [fault for _, fault in roots(WRITTEN[name])] == [name]


UNCATALOGUED = [
    "def linear_loss(theta, X, y): return np.mean(np.abs(X @ theta - y)) / 2",
    "def linear_loss(theta, X, y): return np.sum((X @ theta - y) ** 2) / (2 * max(len(y) - 2, 1))",
    "def linear_loss(theta, X, y): return np.sum((X @ theta - y) ** 2) / (2 if len(y) < 6 else 3)",
    "def compute_cost(X, y, w): return 4 * np.mean((X @ w - y) ** 2)",
    "def linear_gradient(theta, X, y): return X.T @ (X @ theta + y) / len(y)",
    "def linear_gradient(theta, X, y): return X.T @ (y - X @ theta)",  # two mistakes at once
    "def linear_descent(theta, X, y, learning_rate, steps): return theta",
    "def logistic_predict(theta, X): return 1 * (1 / (1 + np.exp(-X @ theta)) >= 0.6)",
    "def logistic_gradient(theta, X, y): return X.T @ (np.tanh(X @ theta) - y) / len(y)",
    "def logistic_loss(theta, X, y): return np.nan",
    "def logistic_loss(theta, X, y): return 1 / 0",
    "def sigmoid(z): return 1 / (1 + 2.0**-z)",
    "def softmax(Z): return np.abs(Z) / np.abs(Z).sum(axis=1, keepdims=True)",
    "def least_squares(X, y): return np.linalg.lstsq(X, y + 1)[0]",
    "def kfold(m, k): return [(np.arange(1, m), np.arange(1))] * k",
    "def choose_degree(X, y, degrees, k): return max(degrees)",
    "def f1_score(y_true, y_pred): return np.mean(y_true == y_pred)",
    TRAINER.format("self.w -= self.lr * X.T @ np.abs(r) / m; self.b -= self.lr * r.mean()"),
]


@pytest.mark.parametrize("source", UNCATALOGUED)
def test_a_mistake_that_is_not_catalogued_gets_no_name(roots, source):
    assert {fault for _, fault in roots(source)} == {None}


def test_of_two_mistakes_that_both_fit_neither_is_named(roots, monkeypatch):
    source = "def linear_loss(theta, X, y): return np.mean((X @ theta - y) ** 2)"
    assert roots(source) == [("linear_loss", "half-missing")]
    halved_count = ("divisor", lambda book, theta, X: len(X) / 2)
    monkeypatch.setattr(
        naming, "FAULTS", [*FAULTS, Fault("twin", "linear_loss", "", "", (halved_count,), "any")]
    )
    assert roots(source) == [("linear_loss", None)]


GRADIENT = """
def linear_gradient(theta, X, y):
    g, (m, n) = X.T @ (X @ theta - y) / len(y), X.shape
    return {}
"""
PATTERNS = {
    GRADIENT.format("3 * g"): "the result is 3 times what the formula gives",
    GRADIENT.format("-g / 4"): "the result is -0.25 times",
    GRADIENT.format("3 * m * g"): "the result is 3·m (with m rows) times",
    GRADIENT.format("g / n"): "the result is 1/n (with n columns) times",
    GRADIENT.format("0 * g"): "the result is 0",
    GRADIENT.format("np.append(g[:-1], g[-1] + 1)"): "only the last entry is wrong",
    GRADIENT.format("g if n <= 3 else g + 1"): "columns, and wrong on every one with more",
    "def logistic_loss(theta, X, y, l2=0):\n"
    "    return np.mean(np.logaddexp(0, (1 - 2 * y) * (X @ theta))) + 3 * np.sum(l2 * theta**2)": (
        "what the penalty adds is 6 times"
    ),
    GRADIENT.format("g if m <= 32 else g + 1"): "up to 32 rows, and wrong on every one with more",
    TRAINER.format(
        "self.w -= 3 * self.lr * X.T @ r / m; self.b -= 3 * self.lr * r.mean()"
    ): "one step is 3 times",
    TRAINER.format("self.w -= self.lr * X.T @ r; self.b -= 5 * self.lr * r.sum()"): "only the first entry",
    "def cost(X, y, w): return np.sum((X @ w - y) ** 2)\n"
    "def grad(X, y, w): return X.T @ (X @ w - y) / len(y)": (
        "the gradient of the half mean squared error, but cost is the summed squared error"
    ),
}


@pytest.mark.parametrize(("source", "pattern"), PATTERNS.items(), ids=PATTERNS.values())
def test_a_pattern_is_described(failures, source, pattern):
    (root,) = [result for result in failures(source) if not result.follows]
    assert root.fault is None
    assert pattern in root.diagnosis


def test_with_no_pattern_nothing_is_said(failures):
    assert {result.diagnosis for result in failures(GRADIENT.format("g + np.sin(theta)"))} == {None}


def test_an_error_in_diagnosis_changes_no_status(failures, monkeypatch):
    source = GRADIENT.format("-g")
    before = failures(source)
    assert before[0].fault == "wrong-sign"
    assert failures(source) == before
    monkeypatch.setattr(naming, "FAULTS", None)
    after = failures(source)
    assert [(r.id, r.status, r.follows) for r in after] == [(r.id, r.status, r.follows) for r in before]
    assert after[0].diagnosis is None


def test_a_passing_target_imports_no_diagnosis():
    code = """
import sys, fitspec_reference
from fitspec.options import Options
from fitspec.runner import Session
from fitspec.targets.local import LocalHost
assert Session("", LocalHost(fitspec_reference.sigmoid), Options()).report().verdict == "conforms"
assert not {"fitspec.faults", "fitspec.diagnosis"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", ["multiplies-by-m", "sigmoid-missing", "recall-for-precision"])
def test_a_reproduction_is_small_and_gives_the_wrong_value(failures, load, name):
    result = failures(WRITTEN[name], shrink=True)[0]
    assert sum(map(np.size, result.counterexample.values())) <= 8
    scope = {"np": np, "target": load(WRITTEN[name])}
    exec(result.reproduction, scope)
    assert np.ravel(scope["result"]) == pytest.approx(np.ravel(result.got))


@pytest.mark.parametrize("name", ["intercept-updated-twice", "updates-one-at-a-time", "remainder-lost"])
def test_every_reproduction_runs(failures, load, capsys, name):
    found = failures(WRITTEN[name])
    for result in found:
        exec(result.reproduction, {"np": np, "target": load(WRITTEN[name])})
    assert found
    assert len(capsys.readouterr().out.splitlines()) >= len(found)
