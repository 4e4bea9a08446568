"""Correct code conforms with no adapter, and its conventions are named."""

import re
from pathlib import Path

import numpy as np
import pytest

import fitspec

CORRECT = Path(__file__).parent / "correct"
FILES = sorted(path.name for path in CORRECT.glob("*.py") if not path.stem.endswith("classes"))
CLASSES = [
    f"{path.name}:{name}"
    for path in sorted(CORRECT.glob("*classes.py"))
    for name in re.findall(
        r"^class (\w+(?:Regression|Logistic))", path.read_text(encoding="utf-8"), re.MULTILINE
    )
]
SQUARES = "minimises half mean squared error"
CONVENTIONS = {
    "column_vectors.py": "mean squared error",
    "two_features.py": "summed cross-entropy",
    "log_likelihood.py": "log-likelihood (minus the summed cross-entropy)",
    "penalised_functions.py": "mean cross-entropy + L2 penalty 0.5·λ·Σθ²/m, intercept free",
    "softmax_functions.py": "mean cross-entropy + L2 penalty λ·Σθ²",
    "evaluation.py": "a percentage",
    "linear_classes.py:ThroughOriginRegression": "minimises half mean squared error; the intercept is absent",
    "linear_classes.py:RidgeRegression": f"{SQUARES} + L2, strength 1/m; the intercept is penalised",
    "linear_classes.py:LassoRegression": "minimises half mean squared error + L1, strength 0.5/m",
    "logistic_classes.py:MinimisedLogistic": "minimises mean cross-entropy + L2, strength 0.5/m",
    "logistic_classes.py:SignedLogistic": "minimises mean cross-entropy",
}


@pytest.mark.parametrize("target", FILES + CLASSES)
def test_it_conforms_and_nothing_goes_unchecked(target):
    report = fitspec.check(str(CORRECT / target))
    assert report.verdict == "conforms", report
    if target in FILES:
        assert not report.unchecked
    else:
        assert any(r.id.endswith("fit.reaches-optimum") and r.status == "pass" for r in report.results)
    if target in CONVENTIONS:
        assert CONVENTIONS[target] in [binding.convention for binding in report.bindings]


def test_stopping_short_at_the_defaults_is_reported_and_does_not_fail():
    report = fitspec.check(
        f"{CORRECT}/linear_classes.py:FixedDescentRegression", only="linear.fit.reaches-optimum"
    )
    assert report.verdict == "conforms"
    assert "short of the optimum" in report.results[0].message


def test_a_tiny_penalty_that_cannot_be_turned_off_is_no_fault(check_changed):
    change = ("self.lr * X.T @ errors / m", "self.lr * (X.T @ errors / m + 0.0005 * self.w)")
    assert check_changed("linear_classes.py:DescentRegression", *change).verdict == "conforms"


def test_a_name_that_says_linear_regression_outweighs_one_that_says_binary(check_changed):
    report = check_changed("linear_classes.py:BinaryLinearRegression", "ClosedForm", "BinaryLinear")
    assert (report.verdict, report.bindings[0].operation) == ("conforms", "LinearRegression")


def test_an_attribute_that_holds_a_size_is_not_taken_for_data():
    class Model:
        def __init__(self, X):
            self.row = X.shape[0]

        def loss(self, y, y_pred):
            return sum((y - y_pred) ** 2) / self.row

    assert fitspec.check(Model).verdict == "conforms"


@pytest.mark.parametrize(
    "aside",
    [
        "first_cost = cost(X, y, w)\n    print(first_cost)\n    for _ in range(steps):",
        "for _ in range(steps):\n        slope = cost_gradient(X, y, w)",
        "for _ in range(steps):\n        cost_change = lr * np.sum(w)\n        print(cost_change)",
    ],
)
def test_a_variable_that_only_sounds_like_the_last_loss_is_not_taken_for_it(tmp_path, aside):
    (tmp_path / "model.py").write_text(f"""import numpy as np
def cost(X, y, w): return np.mean((X @ w - y) ** 2) / 2
def cost_gradient(X, y, w): return X.T @ (X @ w - y) / len(y)
def train(X, y, w, lr, steps):
    {aside}
        w = w - lr * cost_gradient(X, y, w)
    return w
""")
    assert fitspec.check(tmp_path / "model.py").verdict == "conforms"


UPHILL = """
def sigmoid(z): return 1 / (1 + np.exp(-z))
def loss(w, X, y): return -np.sum(np.log(sigmoid((2 * y - 1) * (X @ w))))
def grad(w, X, y): return X.T @ (y - sigmoid(X @ w))
def fit(w, X, y, lr, steps):
    for _ in range(steps):
        w = w + lr * grad(w, X, y)
    return w
if __name__ == "__main__":
    import numpy as np
"""


@pytest.mark.parametrize(("step", "verdict"), [("w + lr", "conforms"), ("w - lr", "fails")])
def test_a_gradient_of_the_other_sign_is_right_if_the_trainer_adds_it(tmp_path, step, verdict):
    (tmp_path / "model.py").write_text(UPHILL.replace("w + lr", step))
    assert fitspec.check(tmp_path / "model.py").verdict == verdict


@pytest.mark.parametrize(("axis", "verdict"), [(0, "conforms"), (1, "fails")])
def test_a_size_is_what_the_constructor_makes_it_whatever_its_name(axis, verdict):
    class Model:
        def __init__(self, X, y):
            self.X, self.y = X, y
            self.n_features = X.shape[axis]

        def cost(self, theta):
            return sum((self.X @ theta - self.y) ** 2) / self.n_features

    assert fitspec.check(Model).verdict == verdict


def test_a_method_may_have_another_name_for_self_or_none():
    class Model:
        def __init__(model):
            pass

        def fit(model, X, y):
            vars(model)["weights"] = np.linalg.lstsq(X, y)[0]

        def cost(predictions, y):
            return np.mean((predictions - y) ** 2)

    report = fitspec.check(Model)
    assert (report.verdict, len(report.bindings)) == ("conforms", 2)


def test_strict_fails_another_convention():
    target = str(CORRECT / "column_vectors.py")
    assert fitspec.check(target, only="linear.loss.matches-formula", strict=True).verdict == "fails"
