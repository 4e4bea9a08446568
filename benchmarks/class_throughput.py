"""A class of mixed submissions in one run, beside a separate run for each, one after another.

python benchmarks/class_throughput.py [SUBMISSIONS] [--alone N]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

TIMEOUT = 3  # seconds for one call, which each submission that hangs uses up in both kinds of run

LINEAR = """
def compute_cost(X, y, w):
    return np.sum((X @ w - y) ** 2) / (2 * len(y))

def compute_gradient(X, y, w):
    return X.T @ (X @ w - y) / len(y)

def gradient_descent(X, y, w, alpha, iterations):
    for _ in range(iterations):
        w = w - alpha * compute_gradient(X, y, w)
    return w
"""
LOGISTIC = """
def sigmoid(z):
    return np.exp(-np.logaddexp(0, -z))

def logistic_loss(theta, X, y):
    z = X @ theta
    return np.mean(np.logaddexp(0, z) - y * z)

def logistic_gradient(theta, X, y):
    return X.T @ (sigmoid(X @ theta) - y) / len(y)
"""
CLOSED_FORM = """
class LinearRegression:
    def fit(self, X, y):
        self.theta = np.linalg.pinv(np.c_[np.ones(len(X)), X]) @ y
        return self

    def predict(self, X):
        return X @ self.theta[1:] + self.theta[0]
"""
DESCENT = """
class LinearRegression:
    def __init__(self, lr=0.01, epochs=1000):
        self.lr, self.epochs = lr, epochs

    def fit(self, X, y):
        self.w, self.b = np.zeros(X.shape[1]), 0.0
        for _ in range(self.epochs):
            r = self.predict(X) - y
            self.w -= self.lr * X.T @ r / len(y)
            self.b -= self.lr * r.mean()
        return self

    def predict(self, X):
        return X @ self.w + self.b
"""
# One round of the class: 12 right, 5 wrong, and one each that does not parse, crashes and hangs.
ROUND = [
    *[LINEAR, LOGISTIC, CLOSED_FORM] * 3,
    DESCENT,
    DESCENT,
    LINEAR + LOGISTIC,
    LINEAR.replace("y) / len(y)", "y)"),
    LINEAR.replace("w - alpha", "w + alpha"),
    LOGISTIC.replace("(sigmoid(X @ theta) - y)", "(X @ theta - y)"),
    LOGISTIC.replace("np.mean", "np.sum"),
    CLOSED_FORM.replace(" + self.theta[0]", ""),
    LINEAR.replace("w):", "w)"),
    "import os\ndef sigmoid(z):\n    os._exit(3)",
    "def sigmoid(z):\n    while True:\n        z = z * 1",
]


def write_class(folder: Path, size: int) -> list[Path]:
    folder.mkdir()
    files = [folder / f"student_{number:04}.py" for number in range(size)]
    for number, file in enumerate(files):
        file.write_text(f"import numpy as np\n{ROUND[number % len(ROUND)]}\n")
    return files


def run(target: Path, scratch: Path) -> tuple[float, int, list[dict]]:
    """The seconds taken, the peak resident bytes of all its processes, and each target's outcome."""
    output = scratch / "report.json"
    command = [sys.executable, "-m", "fitspec", "check", target, f"--timeout={TIMEOUT}", f"--json={output}"]
    output.unlink(missing_ok=True)
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess, subprocess.TimeoutExpired):
            root = psutil.Process(process.pid)
            peak = max(peak, sum(each.memory_info().rss for each in [root, *root.children(recursive=True)]))
            process.wait(0.25)
    seconds = time.perf_counter() - start
    outcomes = [
        {"verdict": report["verdict"], "clauses": [(c["id"], c["status"]) for c in report["clauses"]]}
        for report in json.loads(output.read_text())["targets"]
    ]
    return seconds, peak, outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("submissions", type=int, nargs="?", default=300)
    parser.add_argument("--alone", type=int, help=f"run only this many alone; use a multiple of {len(ROUND)}")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        files = write_class(scratch / "class", arguments.submissions)
        write_class(scratch / "round", len(ROUND))
        _, small_peak, _ = run(scratch / "round", scratch)
        seconds, peak, together = run(scratch / "class", scratch)
        alone = [run(file, scratch) for file in files[: arguments.alone]]
    each, each_alone = seconds / len(files), sum(seconds for seconds, _, _ in alone) / len(alone)
    differing = [
        file.name for file, ours, (*_, [own]) in zip(files, together, alone, strict=False) if ours != own
    ]
    print(f"throughput {each_alone / each:.2f}x ({each:.2f} s a submission / {each_alone:.2f} s alone)")
    print(
        f"memory {peak / small_peak:.2f}x "
        f"({peak / 1e6:.0f} MB for {len(files)} / {small_peak / 1e6:.0f} MB for {len(ROUND)})"
    )
    print(f"{len(alone) - len(differing)} of {len(alone)} have the verdict and statuses that they have alone")
    if differing:
        sys.exit(f"different: {', '.join(differing)}")


if __name__ == "__main__":
    main()
