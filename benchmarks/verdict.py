"""Time and peak memory of a verdict through each interface, beside a process that runs `check_estimator`.

Each row is a whole process: the quickest of a few runs. A ratio below 1 is quicker or smaller than the peer.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import peak_memory

ROOT = Path(__file__).parents[1]
CORRECT = ROOT / "tests/field/correct"
FITSPEC = [sys.executable, "-m", "fitspec"]
PEER = """
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import check_estimator
check_estimator(LinearRegression())"""
CLOSED, DESCENT = (f"{CORRECT}/linear_classes.py:{name}Regression" for name in ("ClosedForm", "Descent"))
IMPORT = f"import sys, fitspec; sys.path.insert(0, {str(CORRECT)!r}); import linear_classes as theirs\n"


def rows(folder: Path) -> dict[str, list[str]]:
    def changed(file: str, old: str, new: str) -> str:
        (folder / file).write_text((CORRECT / file).read_text("utf-8").replace(old, new), "utf-8")
        return str(folder / file)

    (folder / "test_theirs.py").write_text(IMPORT + "test_it = fitspec.tests(theirs.ClosedFormRegression)")
    check = [*FITSPEC, "check"]
    return {
        "closed-form estimator": [*check, CLOSED],
        "loss, gradient and descent": [*check, str(CORRECT / "course_functions.py")],
        "gradient-descent class": [*check, DESCENT],
        "softmax class": [*check, f"{CORRECT}/logistic_classes.py:SoftmaxRegression"],
        "functions written in JAX": [*check, str(CORRECT / "jax_functions.py")],
        "failing functions": [*check, changed("course_functions.py", "errors / len(y)", "errors")],
        "failing class": [
            *check,
            changed("linear_classes.py", "errors.sum() / m", "errors.sum()") + ":DescentRegression",
        ],
        "closed-form estimator, with --html": [*check, CLOSED, "--html", str(folder / "page.html")],
        "fitspec.check(closed-form estimator)": [
            sys.executable,
            "-c",
            IMPORT + "fitspec.check(theirs.ClosedFormRegression)",
        ],
        "pytest on the same": [sys.executable, "-m", "pytest", "test_theirs.py"],
        "the JavaScript example": [*check, "--exec", f"node '{ROOT}/examples/javascript/regression.js'"],
        "the whole reference": check,
        "--help": [*FITSPEC, "--help"],
        "explain, one clause": [*FITSPEC, "explain", "linear.gradient.matches-autodiff"],
        "learn, a new folder": [*FITSPEC, "learn", "course"],
    }


def measure(command: list[str], folder: Path) -> tuple[float, int]:
    def run() -> float:
        start = time.perf_counter()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode == 2 or "Traceback" in done.stderr:
            sys.exit(done.stdout + done.stderr)
        return time.perf_counter() - start

    peak = peak_memory(run)
    return min(run() for _ in range(3)), peak


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        peer_seconds, peer_bytes = measure([sys.executable, "-c", PEER], folder)
        print(f"check_estimator: {peer_seconds:.2f} s, {peer_bytes / 1e6:.0f} MB")
        for work, command in rows(folder).items():
            if all(word in work for word in sys.argv[1:]):
                seconds, peak = measure(command, folder)
                print(
                    f"{work:<40} time {seconds / peer_seconds:5.2f}x  memory {peak / peer_bytes:5.2f}x",
                    flush=True,
                )
