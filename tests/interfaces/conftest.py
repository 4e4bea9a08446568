import json
import os
import subprocess
import sys
import textwrap
from types import SimpleNamespace

import pytest

SIGMOID = "import numpy as np\ndef sigmoid(z):\n    return {}\n"
SOURCES = SimpleNamespace(
    right=SIGMOID.format("np.exp(-np.logaddexp(0, -z))"),
    wrong=SIGMOID.format("np.exp(-np.logaddexp(0, z))"),
    fragile=SIGMOID.format("np.exp(z) / (1 + np.exp(z))"),
    waiting=SIGMOID.format("input()"),
    hanging="import time\ndef sigmoid(z):\n    time.sleep(600)\n",
    crashing="import os\ndef sigmoid(z):\n    os._exit(7)\n",
    broken="def sigmoid(z)\n",
    empty="def greet():\n    return 'hello'\n",
    accuracy="import numpy as np\ndef accuracy(y_true, y_pred):\n    return np.mean(y_true == y_pred)\n",
    line=textwrap.dedent("""
        import numpy as np
        class Line:
            def __init__(self, forgetful=False, label=""):
                self.forgetful = forgetful
            def fit(self, X, y):
                self.theta = np.linalg.pinv(np.c_[np.ones(len(X)), X]) @ y
                return self
            def predict(self, X):
                return X @ self.theta[1:] + (0 if self.forgetful else self.theta[0])
    """),
)


@pytest.fixture
def code():
    return SOURCES


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file below a fresh working directory."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    return write


@pytest.fixture
def python(write):
    """Runs Python there, as a user would."""

    def python(*arguments, **environment):
        command = [sys.executable, *arguments]
        environment = os.environ | {"PYTHONIOENCODING": "utf-8"} | environment
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, timeout=300)

    return python


@pytest.fixture
def check(python):
    return lambda *arguments, **environment: python("-m", "fitspec", "check", *arguments, **environment)


@pytest.fixture
def verdicts(tmp_path):
    """Reads report.json."""

    def verdicts():
        targets = json.loads((tmp_path / "report.json").read_text())["targets"]
        return {target["target"].replace(os.sep, "/"): target["verdict"] for target in targets}

    return verdicts
