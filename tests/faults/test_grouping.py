"""One root cause is reported once, at the most basic operation. Separate faults are each reported."""

from dataclasses import replace

import pytest

from fitspec.clauses import CLAUSES
from fitspec.options import Options
from fitspec.runner import Session
from fitspec.targets.local import LocalHost

MIRRORED = "def sigmoid(z): return 1 / (1 + np.exp(z))"
UNCATALOGUED = "def sigmoid(z): return 1 / (1 + 2.0**-z)"
LOGISTIC = """
def logistic_probability(theta, X): return sigmoid(X @ theta)
def logistic_predict(theta, X): return 1 * (logistic_probability(theta, X) >= 0.5)

def logistic_loss(theta, X, y):
    p = np.clip(logistic_probability(theta, X), 1e-12, 1 - 1e-12)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))

def logistic_gradient(theta, X, y): return X.T @ (logistic_probability(theta, X) - y) / {}

def logistic_descent(theta, X, y, learning_rate, steps):
    for _ in range(steps):
        theta = theta - learning_rate * logistic_gradient(theta, X, y)
    return theta
"""


@pytest.mark.parametrize(("sigmoid", "fault"), [(MIRRORED, "sigmoid-mirrored"), (UNCATALOGUED, None)])
def test_all_that_a_sigmoid_breaks_is_listed_under_it(failures, sigmoid, fault):
    found = failures(sigmoid, LOGISTIC.format("len(y)"))
    (root,) = [result for result in found if not result.follows]
    assert (root.id, root.fault) == ("logistic.sigmoid.matches-formula", fault)
    assert {result.follows for result in found} == {None, (root.id, root.subject)}
    assert {"loss", "gradient", "descent"} <= {result.id.split(".")[1] for result in found}


@pytest.mark.parametrize(("divisor", "fault"), [("X.shape[1]", "divides-by-feature-count"), ("7", None)])
def test_a_faulty_function_that_calls_another_is_reported_too(roots, divisor, fault):
    assert roots(MIRRORED, LOGISTIC.format(divisor)) == [
        ("logistic_gradient", fault),
        ("sigmoid", "sigmoid-mirrored"),
    ]


@pytest.mark.parametrize(
    ("divisor", "expected"), [("len(y)", {"sigmoid"}), ("7", {"sigmoid", "logistic_gradient"})]
)
def test_without_source_the_values_decide(load, divisor, expected):
    host = LocalHost(load(MIRRORED, LOGISTIC.format(divisor)))
    blank = {name: replace(f, location="", uses=frozenset()) for name, f in host.inventory.functions.items()}
    host.inventory = replace(host.inventory, functions=blank)
    results = Session("program", host, Options(unshrunk=frozenset(CLAUSES))).report().results
    assert {r.subject.partition("(")[0] for r in results if r.status == "fail" and not r.follows} == expected


def test_the_same_mistake_written_twice_is_reported_twice(roots):
    copy = "def logistic_probability(theta, X): return 1 / (1 + np.exp(X @ theta))"
    assert roots(MIRRORED, copy) == [
        ("logistic_probability", "sigmoid-mirrored"),
        ("sigmoid", "sigmoid-mirrored"),
    ]


def test_a_gradient_is_not_blamed_for_its_loss(roots):
    assert roots("""
        def linear_loss(theta, X, y): return np.sum((X @ theta - y) ** 2) / 2
        def linear_gradient(theta, X, y): return X.T @ (X @ theta - y) / len(y)
    """) == [("linear_loss", "summed-not-averaged")]


def test_a_formula_and_its_penalty_fail_apart(roots):
    assert roots("""
        def logistic_gradient(theta, X, y, l2=0.0):
            return X.T @ (1 / (1 + np.exp(-X @ theta)) - y) - l2 * theta
    """) == [
        ("logistic_gradient", "penalty-gradient-wrong-sign"),
        ("logistic_gradient", "summed-not-averaged"),
    ]


def test_one_mistake_in_a_function_that_returns_two_things_is_reported_once(roots):
    assert roots("""
        def cost_and_gradient(w, X, y):
            r = X @ w - y
            cost, grad = r @ r / (2 * len(w)), X.T @ r / len(w)
            return cost, grad
    """) == [("cost_and_gradient", "divides-by-feature-count")]


@pytest.mark.parametrize(("indent", "own"), [("", []), ("    ", [("gradient_descent", "only-one-step")])])
def test_a_trainer_follows_its_gradient_under_any_name(roots, indent, own):
    assert roots(f"""
        def compute_gradient(X, y, w): return X.T @ (X @ w - y) / len(y) ** 2

        def gradient_descent(X, y, w, alpha, num_iters):
            for _ in range(num_iters):
                w = w - alpha * compute_gradient(X, y, w)
            {indent}return w
    """) == [("compute_gradient", "divides-by-m-twice"), *own]


def test_three_faults_in_one_class_are_each_reported(roots):
    found = roots("""
        class LogisticRegression:
            def __init__(self, lr=0.1, epochs=100):
                self.lr, self.epochs = lr, epochs

            def fit(self, X, y):
                self.w, self.b, self.losses = np.zeros(X.shape[1]), 0.0, []
                for _ in range(self.epochs):
                    z = X @ self.w + self.b
                    p = np.clip(z, 1e-15, 1 - 1e-15)
                    self.losses.append(-np.sum(y * np.log(p) + (1 - y) * np.log(1 - p)))
                    r = 1 / (1 + np.exp(-z)) - y
                    self.w -= self.lr * X.T @ r / len(y)
                    self.b -= 2 * self.lr * r.mean()

            def predict(self, X):
                return 1 * (X @ self.w + self.b > 0.5)
    """)
    assert [fault for _, fault in found] == [
        "intercept-updated-twice",
        "loss-without-sigmoid",
        "threshold-on-the-score",
    ]


def test_cross_validation_follows_its_folds(roots):
    assert roots("""
        def kfold(m, k): return [(np.arange(m), test) for test in np.array_split(np.arange(m), k)]

        def cross_validation_scores(X, y, degree, k):
            fits = [(np.polyfit(X[train, 0], y[train], degree), test) for train, test in kfold(len(y), k)]
            return [np.mean((np.polyval(fit, X[test, 0]) - y[test]) ** 2) for fit, test in fits]
    """) == [("kfold", "trains-on-the-test-fold")]
