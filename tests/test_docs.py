"""The examples in the README and under docs/ run, and their links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]
# What the examples take the reader to have.
THEIRS = """
class Problem:
    def __init__(self, rows, targets):
        self.slope_at = lambda theta: rows.T @ (rows @ theta - targets) / len(rows)
"""
# What the fragments in extending.md take to be in the file that they are added to.
CONTEXT = {
    "@must": "from fitspec.clauses.linear import *\n",
    "@fault": "from fitspec.faults.linear import *\n",
}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def commands(page):
    """Each `fitspec` command in a shell block or a table, apart from the usage lines."""
    lines = "".join(blocks(page, "sh")).splitlines()
    lines += re.findall(r"(?m)^\| .* \| `(fitspec .*)` \|$", page.read_text(encoding="utf-8"))
    return [line for line in lines if line.startswith("fitspec ") and not re.search(r"\b[A-Z]{4}", line)]


@pytest.fixture
def python(tmp_path):
    model = blocks(README, "python")[0]
    (tmp_path / "model.py").write_text(model, encoding="utf-8")
    (tmp_path / "submissions").mkdir()
    (tmp_path / "submissions/first.py").write_text(model, encoding="utf-8")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")

    def run(*arguments):
        command = [sys.executable, "-X", "utf8", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)

    return run


def test_the_readme_shows_the_real_report(python):
    command, _, report = blocks(README, "console")[0].partition("\n")
    assert python("-m", *command.split()[1:]).stdout == report


@pytest.mark.parametrize("line", sorted({c for page in PAGES for c in commands(page) if "node" not in c}))
def test_a_command_reaches_a_result(python, line):
    done = python("-m", *shlex.split(line, comments=True))
    assert (done.returncode in (0, 1, 3), done.stderr) == (True, "")
    assert done.stdout


@pytest.mark.parametrize(
    "code", [code for page in PAGES for code in blocks(page, "python")], ids=lambda code: code[:30]
)
def test_a_python_example_runs(python, tmp_path, code):
    (tmp_path / "model.py").write_text(THEIRS, encoding="utf-8")
    (tmp_path / "test_example.py").write_text(
        CONTEXT.get(code.partition("(")[0], "") + code, encoding="utf-8"
    )
    if "fitspec.tests" in code:
        done = python("-m", "pytest", "test_example.py")
    elif code.startswith("# adapter.py"):
        done = python("-m", "fitspec", "check", "test_example.py")
    else:
        done = python("test_example.py")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", [*PAGES, *sorted(ROOT.glob("spec/*.md"))], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\(([\w./-]+)[)#]", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_a_closed_form_estimator_that_passes_imports_no_heavy_library(python):
    code = f"""
import sys, fitspec, fitspec.faults
assert fitspec.check({str(ROOT / "tests/field/correct/linear_classes.py:PolynomialRegression")!r})
print(sorted({{"scipy", "jax", "sklearn", "fitspec_reference"}} & set(sys.modules)))"""
    assert python("-c", code).stdout == "[]\n"
