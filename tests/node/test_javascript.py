"""The JavaScript example, run on Node."""

import json
import shlex
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np

import fitspec_reference as reference
from fitspec.targets.program import Program

EXAMPLE = Path(__file__).parents[2] / "examples" / "javascript" / "regression.js"


def node(file):
    return shlex.join(["node", str(file)])


def check(file, folder):
    report = folder / "report.json"
    command = [sys.executable, "-m", "fitspec", "check", "--exec", node(file), "--json", str(report)]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert report.exists(), finished.stderr
    return finished, json.loads(report.read_bytes())["targets"][0]["clauses"]


def test_the_estimator_descends_as_the_reference_does():
    X, y = np.array([[0.0], [1], [2], [3]]), np.array([0, 1, 0, 1])
    design = np.insert(X, 0, 1, axis=1)
    theta = reference.logistic_descent(np.zeros(2), design, y, 0.1, 7)
    code = "model = target.LogisticRegression(0.1, steps=7).fit(X, y); result = model.predict_proba(X)"
    with closing(Program(node(EXAMPLE))) as program:
        probabilities = program.run(code, {"X": X, "y": y})
    np.testing.assert_allclose(probabilities[:, 1], reference.logistic_probability(theta, design))


def test_the_example_conforms(tmp_path):
    finished, clauses = check(EXAMPLE, tmp_path)
    assert finished.returncode == 0, finished.stdout
    assert "linear.gradient.matches-autodiff" in {c["id"] for c in clauses if c["status"] == "pass"}


def test_a_broken_copy_fails_with_the_mistake_named(tmp_path):
    right = "gradient(X, residuals(theta, X, y))"
    broken = tmp_path / "broken copy.js"
    broken.write_bytes(
        EXAMPLE.read_bytes().replace(right.encode(), f"{right}.map((g) => g * X.length)".encode())
    )
    finished, clauses = check(broken, tmp_path)
    assert finished.returncode == 1, finished.stdout
    assert any("1/m" in (c["diagnosis"] or "") for c in clauses if c["status"] == "fail")
