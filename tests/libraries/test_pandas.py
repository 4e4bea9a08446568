"""Code that takes its data as pandas objects, or reads them from a file."""

import pytest

import fitspec

NAMED_COLUMNS = """
def gradient_descent(m, b, lr, n):
    x, y = n.iloc[:]["hours"].to_numpy(), n["score"].to_numpy()
    errors = m * x + b - y
    return m - lr * errors @ x / len(n), b - lr * sum(errors) / len(n)


def loss_function(m, b, n):
    return sum((m * n.iloc[i]["hours"] + b - n.iloc[i]["score"]) ** 2 for i in range(len(n))) / len(n)
"""
FRAME_AND_SERIES = """
import numpy as np

class Model:
    def fit(self, X, y):
        self.theta = np.linalg.lstsq(X.assign(one=1).to_numpy(), y.to_numpy())[0]

    def predict(self, X):
        return X.assign(one=1).to_numpy() @ self.theta
"""
FILE = """
import numpy as np, pandas as pd

def fit(path):
    table = pd.read_csv(path)
    slope, intercept = np.polyfit(table["x"], table["y"], 1)
    return slope, intercept
"""


@pytest.mark.parametrize(
    ("source", "only", "mistake", "verdict"),
    [
        (NAMED_COLUMNS, "linear.loss", ("range(len(n))", "range(1, len(n))"), "fails"),
        (NAMED_COLUMNS, "linear.fit.steps", ("sum(errors) / len(n)", "sum(errors)"), "fails"),
        (FRAME_AND_SERIES, "linear", ("return X.assign(one=1)", "return X.assign(one=2)"), "fails"),
        (FILE, "linear", ("return slope,", "return 2 * slope,"), "undecided"),  # the file's layout is a guess
    ],
)
def test_it_conforms_until_a_mistake_is_made(tmp_path, source, only, mistake, verdict):
    file = tmp_path / "model.py"
    file.write_text(source)
    assert fitspec.check(file, only=only).verdict == "conforms"
    file.write_text(source.replace(*mistake))
    assert fitspec.check(file, only=only).verdict == verdict
