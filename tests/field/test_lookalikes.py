"""Correct code that looks like another operation, or like a mistake, and the mistake itself."""

import pytest

SIGMOID = "def sigmoid(z): return 1 / (1 + np.exp(-z))\n"
DESCENT = """
def descend(X, y, lr, steps):
    w = np.zeros(X.shape[1])
    for step in range(steps):
        w = w - lr * X.T @ (X @ w - y) / len(y)
    return w
"""
LOGISTIC = SIGMOID + DESCENT.replace("(X @ w - y)", "(sigmoid(X @ w) - y)")
COORDINATES = """
def fit_coordinates(X, y, n_iter=100):
    w = np.zeros(X.shape[1])
    for _ in range(n_iter):
        for j, column in enumerate(X.T):
            w[j] = column @ (y - X @ w + w[j] * column) / (column @ column)
    return w
"""

CORRECT = {
    "a report every tenth of the steps, and a stopping rule": DESCENT.replace(
        "        w = w -", "        before, _ = w, step % (steps // 10)\n        w = w -"
    ).replace("    return w", "        if step and abs(w - before).max() < 1e-6: break\n    return w"),
    "the logarithm of the sigmoid": LOGISTIC + "def stable_log_sigmoid(z): return -np.logaddexp(0, -z)",
    "another classifier": DESCENT
    + "def learn_means(X, y): return np.array([X[y == k].mean(axis=0) for k in np.unique(y)]).T",
    "a score named predict": SIGMOID + "class LogisticModel:\n    def predict(self, w, X): return X @ w\n",
    "a prediction that asks for its row": DESCENT
    + "def predict_price(mean, w): return (float(input()) - mean) * w[1] + w[0]",
    "a closed form beside a mean loss": """
def loss(w, X, y, lam): return np.mean((X @ w - y) ** 2) + lam * w @ w
def solve_ridge(X, y, lam): return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)
""",
    "descent that is exact on easy data": """
class LinearRegression:
    def fit(self, X, y):
        Z, w = (X - X.mean(axis=0)) / X.std(axis=0), np.zeros(X.shape[1])
        for _ in range(40 * 30):
            w -= 0.1 * Z.T @ (Z @ w - y) / len(y)
        self.coef_ = w / X.std(axis=0)
        self.intercept_ = y.mean() - X.mean(axis=0) @ self.coef_
""",
    "a gradient for powers of one feature": """
def derivatives(thetas, xs, ys):
    def miss(j): return sum(thetas[i] * xs[j] ** i for i in range(len(thetas))) - ys[j]
    return [sum(miss(j) * xs[j] ** i for j in range(len(xs))) / len(xs) for i in range(len(thetas))]
def gradient_descent(xs, ys, lr, steps):
    thetas = [0.0, 0.0]
    for _ in range(steps):
        thetas = [t - lr * d for t, d in zip(thetas, derivatives(thetas, xs, ys))]
    return thetas
""",
    "accuracy in whole percent": DESCENT
    + "def get_accuracy(y, y_pred): return int(100 * np.mean(y == y_pred))",
    "label smoothing": LOGISTIC.replace("steps):\n    w", "steps, smoothing=0.2):\n    w").replace(
        "- y)", "- y - smoothing * (0.5 - y))"
    ),
    "a gamma that slows the rate": DESCENT.replace("lr, steps", "lr, steps, gamma=0.9999").replace(
        "w - lr", "w - gamma**step * lr"
    ),
    "a count of strengths": """
def fit_ridge(X, y, lam=0.1, nlambda=5):
    for each in lam * np.logspace(2, 0, nlambda):
        w = np.linalg.solve(X.T @ X + each * np.eye(X.shape[1]), X.T @ y)
    return w
""",
    "a constant of the script named like a weight": "BETA1 = 0.5\n"
    + DESCENT.replace("w - lr", "w - 2 * BETA1 * lr"),
    "a step that belongs to the driver code": SIGMOID
    + """
if __name__ == "__main__":
    model = make_model()
    def train_step(x, t): model.W -= 0.1 * model.compute_gradients(x, t)
""",
    "a C that shows only after hundreds of steps": """
def descend(X, y, lr=0.1, C=1e-7, steps=1000):
    w = best = np.zeros(X.shape[1])
    for step in range(1, steps + 1):
        w = w - lr * (X.T @ (X @ w - y) / len(y) + C * w)
        best = w if step % 100 == 0 else best
    return best
""",
}

# The code, then a piece of it and a wrong replacement.
PAIRS = {
    "a step named gradient": (
        """
def gradient(m_now, b_now, x, y, lr):
    errors = m_now * x + b_now - y
    m = m_now - np.mean(errors * x) * lr
    b = b_now - np.mean(errors) * lr
    return m, b
""",
        ("np.mean(errors) *", "np.sum(errors) *"),
    ),
    "no steps by default": (DESCENT.replace("lr, steps", "lr=0.1, steps=0"), ("len(y)", "(len(y) - 1)")),
    "rows and labels": (DESCENT.replace("X", "rows"), ("len(y)", "(len(y) - 1)")),
    "data held out under short names": (DESCENT.replace("y, lr", "y, Xt, yt, lr"), ("w - lr", "w + lr")),
    "a product without its transpose": (DESCENT, ("X.T @", "X @")),
    "two columns and a degree": (
        """
def map_feature(x1, x2, degree):
    return np.column_stack([x1 ** (i - j) * x2**j for i in range(degree + 1) for j in range(i + 1)])
""",
        ("range(i + 1)", "range(max(i, 1))"),
    ),
    "a design named Z": (
        "def nll(w, Z, y): return np.sum(np.logaddexp(0, Z @ w) - y * (Z @ w))",
        ("- y", "+ y"),
    ),
    "a temperature": (
        """
def softmax_cost(X, y, theta, temperature):
    scores = X @ theta / temperature
    return np.mean(np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(len(y)), y])
""",
        ("sum(axis=1)", "max(axis=1)"),
    ),
    "a gradient that is flattened class by class": (
        """
def softmax_gradient_flat(theta, num_classes, data, labels):
    E = np.exp(theta.reshape(num_classes, -1) @ data)
    return ((E / E.sum(axis=0) - np.eye(num_classes)[labels].T) @ data.T / len(labels)).flatten()
""",
        ("len(labels)", "len(data)"),
    ),
    "a trainer named softmax_regression": (
        """
def softmax_regression(X, y, W, eta, max_iter):
    for _ in range(max_iter):
        E = np.exp(X @ W)
        W = W - eta * X.T @ (E / E.sum(axis=1, keepdims=True) - np.eye(W.shape[1])[y]) / len(y)
    return W
""",
        ("W - eta", "W + eta"),
    ),
    "Portuguese": (
        """
class RegressaoLinear:
    def treinar(self, entradas, alvos, taxa=0.1, epocas=100):
        self.pesos, self.vies = np.zeros(entradas.shape[1]), 0.0
        for _ in range(epocas):
            erro = self.prever(entradas) - alvos
            self.pesos, self.vies = self.pesos - taxa * erro @ entradas, self.vies - taxa * erro.sum()
    def prever(self, entradas): return entradas @ self.pesos + self.vies
""",
        ("erro.sum()", "erro.mean()"),
    ),
    "a loop that ends a column short": (COORDINATES, ("enumerate(X.T)", "enumerate(X.T[:-1])")),
    "a short name for the mean squared error": (
        "def mean_sq_err(y, y_hat): return np.mean((y - y_hat) ** 2)",
        ("np.mean", "np.sum"),
    ),
    "coordinate descent": (COORDINATES, (" + w[j] * column", "")),
    "Ax = b": (
        "def least_squares_fit(A, b): return np.linalg.solve(A.T @ A, A.T @ b)",
        ("A.T @ b", "A.T @ b**2"),
    ),
    "a degree known by its use": (
        "def poly_fit(x, t, M): return np.linalg.lstsq(np.array([x**p for p in range(M + 1)]).T, t)[0]",
        (".T, t)", ".T, t**2)"),
    ),
    "C classes": (
        """
def train_softmax(X, y, C, lr, steps):
    W = np.zeros((X.shape[1], C))
    for _ in range(steps):
        E = np.exp(X @ W)
        W -= lr * X.T @ (E / E.sum(axis=1, keepdims=True) - np.eye(C)[y]) / len(y)
    return W
""",
        ("axis=1", "axis=0"),
    ),
    "a strength added to XᵀX": (
        "def ridge(X, y, alpha=1.0): return np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ y)",
        (" * np.eye(X.shape[1])", ""),
    ),
    "a threshold on the score": (LOGISTIC + "def predict(w, X): return 1 * (X @ w >= 0)", (">= 0", ">= 0.5")),
    "accuracy of one-hot rows": (
        """
def get_accuracy(y_hat, y):
    if y_hat.ndim == 1:
        return float(y_hat.argmax() == y.argmax())
    return np.mean(y_hat.argmax(axis=1) == y.argmax(axis=1))
""",
        ("== y.argmax(axis=1)", "!= y.argmax(axis=1)"),
    ),
    "labels with their probabilities": (
        SIGMOID
        + """
class LogisticRegression:
    def fit(self, X, y, lr=0.1, steps=100):
        self.w = np.zeros(X.shape[1])
        for _ in range(steps):
            self.w -= lr * X.T @ (sigmoid(X @ self.w) - y) / len(y)
    def predict(self, X): return np.array([[p > 0.5, p] for p in sigmoid(X @ self.w)])
""",
        ("p > 0.5", "p < 0.5"),
    ),
    "a score from a metric": (
        """
def r2_score(y_true, y_pred): return 1 - np.mean((y_true - y_pred) ** 2) / np.var(y_true)
class LinearRegression:
    def fit(self, X, y): self.w = np.linalg.lstsq(X, y)[0]
    def predict(self, X): return X @ self.w
    def score(self, X, y): return r2_score(y, self.predict(X))
""",
        ("r2_score(y, self.predict(X))", "r2_score(self.predict(X), y)"),
    ),
    "a definition under the main guard": (
        """
if __name__ == "__main__":
    def mse(y, y_pred): return np.mean((y - y_pred) ** 2)
    mse = mse(1, 2)
""",
        ("np.mean((y - y_pred) ** 2)", "np.mean(y - y_pred) ** 2"),
    ),
}


@pytest.mark.parametrize("name", CORRECT)
def test_it_conforms(check, name):
    report = check(CORRECT[name])
    assert report.verdict == "conforms", report


@pytest.mark.parametrize("name", PAIRS)
def test_it_conforms_and_one_mistake_fails(check_pair, name):
    check_pair(*PAIRS[name])


def test_coordinate_descent_for_columns_of_length_one_is_undecided(check):
    code = COORDINATES.replace(" / (column @ column)", "")
    scaler = "def normalize_features(X): return X / np.linalg.norm(X, axis=0)\n"
    assert check(scaler + code).verdict == "undecided"
    assert check(code).verdict == "fails"


def test_a_polynomial_whose_degree_has_an_unknown_name_is_undecided(check):
    report = check("""
class Curve:
    def __init__(self, stopien=2): self.stopien = stopien
    def fit(self, xs, ys):
        V = np.vander(xs, 1 + self.stopien)
        self.a = np.linalg.solve(V.T @ V, V.T @ ys)
    def predict(self, xs): return np.polyval(self.a, xs)
""")
    assert report.verdict == "undecided", report


def test_a_list_of_classes_named_labels_is_not_taken_for_the_targets(check):
    code = """
class LogisticModel:
    def loss(self, X, y): return np.mean(np.logaddexp(0, np.where(y == self.labels[1], -1, 1) * (X @ self.w)))
"""
    assert check(code).verdict == "undecided"


def test_a_small_setting_is_not_read_as_the_intercept(check):
    report = check("""
class LinearRegression:
    def fit(self, X, y): self.w, self.tol = np.linalg.lstsq(X, y)[0], 1e-4
    def predict(self, X): return X @ self.w
""")
    assert report.verdict == "conforms", report
    assert report.bindings[0].convention.endswith("the intercept is absent")


def test_a_wrong_closed_form_is_not_blamed_on_the_steps_of_another_solver(check):
    report = check("""
class LinearRegression:
    def __init__(self, lr=0.1, max_iter=100): self.lr, self.max_iter = lr, max_iter
    def fit(self, X, y):
        self.coef_ = np.linalg.lstsq(X, y)[0]
        self.intercept_ = np.mean(y - X @ self.coef_)
""")
    roots = [(r.id, r.fault) for r in report.results if r.status == "fail" and not r.follows]
    assert roots == [("linear.fit.reaches-optimum", None)]
