import json
import os
import re
import shlex
import sys
import textwrap
from importlib.metadata import version

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitspec.settings import literal, spelled


@pytest.mark.parametrize(
    ("source", "options", "status", "verdict"),
    [
        ("right", [], 0, "conforms"),
        ("wrong", [], 1, "fails"),
        ("fragile", [], 0, "conforms"),
        ("fragile", ["--strict"], 1, "fails"),
        ("right", ["--require", "softmax"], 1, "fails"),
        ("right", ["--require", "sigmoid", "--only", "metrics"], 3, "undecided"),
        ("empty", [], 3, "undecided"),
        ("hanging", ["--timeout", "0.2"], 3, "undecided"),
    ],
)
def test_verdicts_and_exit_statuses(write, check, code, source, options, status, verdict):
    write("model.py", getattr(code, source))
    run = check("model.py", *options)
    assert run.returncode == status
    assert run.stdout.splitlines()[-1].startswith(f"model.py: {verdict}")
    assert (run.stderr, os.listdir()) == ("", ["model.py"])


def test_no_target_means_the_reference_whatever_lies_in_the_folder(write, check):
    write("difflib.py", "raise SystemExit(9)")
    run = check("--only", "logistic.sigmoid.")
    assert (run.returncode, run.stdout.splitlines()[0]) == (0, "Checked: sigmoid")
    assert "fitspec_reference: conforms" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.py", "no such file"),
        ("broken.py", "SyntaxError"),
        ("model.py:sigmod", "did you mean sigmoid"),
        ("model.py --only lgistic", "did you mean logistic"),
        ("model.py broken.py --only lgistic", "did you mean logistic"),
        ("model.py --set rate=1", "--set rate"),
        ("model.py --set rate", "NAME=VALUE"),
        ("model.py --bind sigmoid=squash", "squash"),
        ("model.py --require sigmod", "did you mean sigmoid"),
        ("model.py --timeout nan", "more than 0"),
        ("model.py --json model.py", "input"),
        ("model.py:sigmoid --csv ./model.py", "input"),
        ("--json model.py", "source code"),
        ("--exec 'node a.js' --html a.js", "input"),
        ("model.py --json out --csv out", "also given to --json"),
        ("model.py --json nowhere/out.json", "cannot write"),
        ("model.py --junit .", "not a file"),
    ],
)
def test_wrong_usage_gets_one_line_and_harms_nothing(write, check, code, arguments, cause):
    model, _ = write("model.py", code.right), write("broken.py", code.broken)
    run = check(*shlex.split(arguments))
    (line,) = (run.stdout + run.stderr).splitlines()
    assert (run.returncode, cause in line) == (2, True), line
    assert (model.read_text(), sorted(os.listdir())) == (code.right, ["broken.py", "model.py"])


def test_a_failure_can_be_reproduced_and_repeated(write, check, python, code):
    write("José's model.py", code.line)
    options = ["--set", "forgetful=True", "--set", "label=a 'b' $c", "--seed", "5"]
    first = check("José's model.py", *options, "--json", "first.json")
    failure = first.stdout.split("\n\n")[0]
    assert "It also breaks" in failure

    script = textwrap.dedent(re.search(r"Reproduce:\n(.*)\n  Again", failure, re.S)[1])
    repeated = python("-c", f"{script}\nassert np.allclose(result, X_new @ model.theta[1:])")
    assert (repeated.returncode, repeated.stderr) == (0, "")

    again = shlex.split(failure.rpartition("Again: ")[2])
    assert again[:2] == ["fitspec", "check"]
    second = check(*again[2:], "--json", "second.json")
    with open("first.json") as one, open("second.json") as other:
        all_clauses, (clause,) = (json.load(file)["targets"][0]["clauses"] for file in (one, other))
    assert (second.returncode, clause["status"]) == (1, "fail")
    assert clause in all_clauses


def test_a_program_is_shown_the_lines_that_break_it(write, check):
    write(
        "program.py",
        """
        import json, sys
        for line in sys.stdin:
            request = json.loads(line)
            result = {"operations": ["sigmoid"]} if request["op"] == "describe" else request["args"]["z"]
            print(json.dumps({"result": result}), flush=True)
        """,
    )
    command = shlex.join([sys.executable, "program.py"])
    run = check("--exec", command)
    assert (run.returncode, "import numpy" in run.stdout) == (1, False)
    assert json.loads(re.search(r"Send it:\n(.*)", run.stdout)[1])["op"] == "sigmoid"
    assert shlex.split(re.search("Again: (.*)", run.stdout)[1])[2:4] == ["--exec", command]


def test_escape_codes_stay_text_on_an_ascii_terminal(write, check):
    write("model.py", 'def sigmoid(z):\n    raise ValueError("\\x1b[2J\\x07 θ")')
    run = check("model.py", PYTHONIOENCODING="ascii")
    assert (run.returncode, run.stderr) == (1, "")
    assert r"\x1b[2J\x07" in run.stdout
    assert "\x1b" not in run.stdout


def test_help_imports_nothing_heavy(python):
    run = python("-X", "importtime", "-m", "fitspec", "check", "--help")
    assert "--require" in run.stdout
    assert not re.search("numpy|hypothesis|rich|psutil|pytest", run.stderr)
    assert version("fitspec") in python("-m", "fitspec", "--version").stdout


def test_the_target_starts_before_the_heavy_imports(python):
    script = """
        import sys
        from fitspec import checking, cli
        checking.ProcessHost = lambda *_: sys.exit(str({"numpy", "hypothesis"} & set(sys.modules)))
        cli.main(["check"])
    """
    assert python("-c", textwrap.dedent(script)).stderr.endswith("\nset()\n")


@pytest.mark.parametrize(
    ("text", "value"),
    [("1e-3", 0.001), ("None", None), ("lbfgs", "lbfgs"), ("'1'", "1"), ("", ""), ("{[]}", "{[]}")],
)
def test_a_setting_is_a_literal_or_else_text(text, value):
    assert literal(text) == value


@given(st.one_of(st.text(), st.integers(), st.floats(allow_nan=False), st.sampled_from(["1", "True", " a"])))
def test_a_setting_survives_being_repeated(value):
    assert literal(spelled(value)) == value
