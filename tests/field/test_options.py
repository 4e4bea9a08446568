"""Mistakes that show only with an option on, on a second fit, or on three classes."""

import pytest

SIGMOID = "def sigmoid(z): return 1 / (1 + np.exp(-z))\n"
RIDGE = """
class Ridge:
    def __init__(self, lr=0.1, steps=100, lam=0.1):
        self.lr, self.steps, self.lam = lr, steps, lam
    def fit(self, X, y):
        self.w, self.b = np.zeros(X.shape[1]), 0.0
        for _ in range(self.steps):
            errors = X @ self.w + self.b - y
            self.w = self.w - self.lr * X.T @ errors / len(y) - self.lr * self.lam * self.w
            self.b -= self.lr * errors.mean()
"""
DRAWS = """
def sgd(X, y, lr, steps, batch_size=4):
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        rows = np.random.choice(len(X), min(batch_size, len(X)), replace=False)
        rows.sort()
        w -= lr * X[rows].T @ (X[rows] @ w - y[rows]) / len(rows)
    return w
"""
SOFTMAX = """
def train(X, y, n_classes, lr, steps):
    W, b = np.zeros((X.shape[1], n_classes)), np.zeros(n_classes)
    for _ in range(steps):
        E = np.exp(X @ W + b)
        errors = (E / E.sum(axis=1, keepdims=True) - np.eye(n_classes)[y]) / len(y)
        W, b = W - lr * X.T @ errors, b - lr * errors.sum(axis=0)
    return W, b
def predict(X, W, b): return np.argmax(X @ W + b, axis=1)
"""

# The code, then a piece of it and a wrong replacement.
PAIRS = {
    "a gradient behind a flag": (
        """
def cost(theta, X, y, return_grad=False):
    errors = X @ theta - y
    if return_grad:
        return errors @ errors / (2 * len(y)), X.T @ errors / len(y)
    return errors @ errors / (2 * len(y))
""",
        ("X.T @ errors / len(y)", "X.T @ errors / len(theta)"),
    ),
    "a sigmoid's slope behind a flag": (
        """
def sigmoid(x, deriv=False):
    p = 1 / (1 + np.exp(-x))
    return p * (1 - p) if deriv else p
""",
        ("(1 - p)", "(1 + p)"),
    ),
    "batches parted from their targets": (DRAWS, ("y[rows]", "y[: len(rows)]")),
    "a second fit": (
        """
class LinearRegression:
    def __init__(self): self.gram = self.moments = 0
    def fit(self, X, y):
        X = np.insert(X, 0, 1, axis=1)
        self.gram, self.moments = X.T @ X, X.T @ y
        self.w = np.linalg.solve(self.gram, self.moments)
""",
        ("X.T @ X, X.T @ y", "self.gram + X.T @ X, self.moments + X.T @ y"),
    ),
    "a rate that the first fit uses up": (
        RIDGE.replace("        for _", "        lr = self.lr\n        for _").replace("self.lr *", "lr *"),
        ("        lr = self.lr\n", "        lr, self.lr = self.lr, self.lr * 1e-9\n"),
    ),
    "weighted rows": (
        """
class WeightedLeastSquares:
    def fit(self, X, y, sample_weight=None):
        root = np.ones(len(y)) if sample_weight is None else np.sqrt(sample_weight)
        self.theta = np.linalg.lstsq(np.insert(X, 0, 1, axis=1) * root[:, None], y * root)[0]
""",
        ("np.sqrt(sample_weight)", "sample_weight"),
    ),
    "a penalty's step without the rate": (RIDGE, ("self.lr * self.lam", "self.lam")),
    "a ridge whose alpha has no effect": (RIDGE.replace("lam", "alpha"), ("* self.alpha *", "* 0 *")),
    "a strength that nothing reads": (
        RIDGE.replace("lam=0.1", "lam=0.1, penalty=None").replace("class Ridge", "class LinearModel"),
        ("* self.lam *", "* 0 *"),
    ),
    "a penalty in Newton's matrix alone": (
        SIGMOID
        + """
def newton(X, y, lam, steps):
    w = np.zeros(X.shape[1])
    for _ in range(min(steps, 200)):
        p = sigmoid(X @ w)
        w -= np.linalg.solve(X.T * (p * (1 - p)) @ X + lam * np.eye(len(w)), X.T @ (p - y) + lam * w)
    return w
""",
        (" + lam * w", ""),
    ),
    "C times the loss, with the wrong weight left free": (
        SIGMOID
        + """
from scipy.optimize import minimize
class LogisticRegression:
    def __init__(self, C=1.0): self.C = C
    def fit(self, X, y):
        X, penalised = np.c_[X, np.ones(len(X))], np.ones(X.shape[1] + 1)
        penalised[-1] = 0
        def objective(w):
            value = self.C * np.sum(np.logaddexp(0, X @ w) - y * (X @ w)) + penalised @ w**2 / 2
            return value, self.C * X.T @ (sigmoid(X @ w) - y) + penalised * w
        result = minimize(objective, np.zeros(X.shape[1]), jac=True, method="L-BFGS-B")
        self.coef_, self.intercept_, self.loss_ = result.x[:-1], result.x[-1], result.fun
""",
        ("penalised[-1]", "penalised[0]"),
    ),
    "a dictionary of scores": (
        RIDGE
        + """    def predict(self, X): return X @ self.w + self.b
    def evaluate(self, X, y):
        errors = self.predict(X) - y
        return {"mse": np.mean(errors**2), "mae": np.mean(np.abs(errors))}
""",
        ("np.mean(np.abs(errors))", "np.abs(np.mean(errors))"),
    ),
    "the intercept's slope from the last row": (RIDGE, ("errors.mean()", "errors[-1] / len(y)")),
    "a model for each class": (
        SIGMOID
        + """
class LogisticRegression:
    def __init__(self, lr=0.1, steps=100): self.lr, self.steps, self.w = lr, steps, None
    def fit(self, X, y):
        if y.max() > 1:
            self.parts = [LogisticRegression(self.lr, self.steps).fit(X, 1 * (y == k)) for k in np.unique(y)]
            return self
        X, self.w = np.insert(X, 0, 1, axis=1), np.zeros(X.shape[1] + 1)
        for _ in range(self.steps):
            self.w -= self.lr * X.T @ (sigmoid(X @ self.w) - y) / len(y)
        return self
    def predict_proba(self, X):
        if self.w is not None:
            return sigmoid(X @ self.w[1:] + self.w[0])
        P = np.column_stack([part.predict_proba(X) for part in self.parts])
        return P / P.sum(axis=1, keepdims=True)
""",
        ("P = np.column_stack", "P = np.e ** np.column_stack"),
    ),
    "the least likely class": (SOFTMAX, ("argmax", "argmin")),
    "the likeliest row of each class": (SOFTMAX, ("b, axis=1)", "b, axis=0)")),
    "labels without the intercepts": (SOFTMAX, ("argmax(X @ W + b", "argmax(X @ W")),
    "intercepts that stay at zero": (SOFTMAX, ("errors.sum(axis=0)", "0 * b")),
    "an optimiser as an argument": (
        """
class GradientDescent:
    def __init__(self, lr, epochs): self.lr, self.epochs = lr, epochs
    def run(self, slope, w):
        for _ in range(self.epochs):
            w = w - self.lr * slope(w)
        return w
class LinearRegression:
    def fit(self, X, y, optimizer):
        self.w = optimizer.run(lambda w: X.T @ (X @ w - y) / len(y), np.zeros(X.shape[1]))
""",
        ("len(y)", "X.shape[1]"),
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_it_conforms_and_one_mistake_fails(check_pair, name):
    check_pair(*PAIRS[name])


def test_a_warm_start_is_no_mistake(check):
    start = "self.w, self.b = np.zeros(X.shape[1]), 0.0"
    assert check(RIDGE.replace(start, f"if not hasattr(self, 'w'): {start}")).verdict == "conforms"


def test_newtons_method_may_diverge_from_its_second_random_start(check):
    code = """
class LogisticRegression:
    def __init__(self, steps=20): self.steps, self.fits = steps, 0
    def fit(self, X, y):
        self.w, self.fits = np.full(X.shape[1], 5.0 * self.fits), self.fits + 1
        for _ in range(min(self.steps, 20)):
            p = sigmoid(X @ self.w)
            self.w -= np.linalg.solve(X.T * np.maximum(p * (1 - p), 1e-10) @ X, X.T @ (p - y))
"""
    assert check(SIGMOID + code).verdict == "conforms"


def test_weight_decay_need_not_follow_the_rate(check):
    code = RIDGE.replace("self.lr * self.lam", "self.lam").replace("lam", "weight_decay")
    assert check(code).verdict == "conforms"


def test_few_random_rows_and_an_early_stop_raise_no_alarm(check):
    stop = "        if _ > 1 and batch_size < len(X): break\n        rows.sort()"
    assert check(DRAWS.replace("        rows.sort()", stop)).verdict == "conforms"


def test_a_penalty_is_found_beside_the_noise_of_random_rows(check):
    code = """
def train_softmax(X, y, lr=0.1, reg=0.01, steps=300, batch_size=32):
    W = np.zeros((X.shape[1], y.max() + 1))
    for _ in range(steps):
        rows = np.random.choice(len(X), batch_size)
        E = np.exp(X[rows] @ W)
        errors = E / E.sum(axis=1, keepdims=True) - np.eye(W.shape[1])[y[rows]]
        W -= lr * (X[rows].T @ errors / batch_size + 2 * reg * W)
    return W
"""
    assert check(code).verdict == "conforms"
