import re
from importlib.metadata import distribution

import pytest

FORMULA, SATURATES = "logistic.sigmoid.matches-formula", "logistic.sigmoid.saturates"
SUITE = """
    import importlib
    from fitspec import tests

    def of(name, **options):
        return tests(importlib.import_module(name), only="logistic.sigmoid.", **options)

    test_right = of("right")
    test_wrong = of("wrong")
    test_fragile = of("fragile")
    test_strict = of("fragile", strict=True)
    test_waiting = of("waiting")
    test_empty = of("empty")
    test_required = of("right", require="softmax")
    test_misused = of("right", set={"rate": 1})
    test_file = tests("right.py", only="logistic.sigmoid.")
    test_broken = tests("broken.py", only="logistic.sigmoid.")
"""
EXPECTED = {  # the outcomes of the whole target, a MUST and a SHOULD
    "right": "PASSED PASSED PASSED",
    "wrong": "PASSED FAILED XFAIL",
    "fragile": "PASSED PASSED XFAIL",
    "strict": "PASSED PASSED FAILED",
    "waiting": "FAILED FAILED XFAIL",
    "empty": "FAILED SKIPPED SKIPPED",
    "required": "FAILED PASSED PASSED",
    "misused": "FAILED FAILED FAILED",
    "file": "PASSED PASSED PASSED",
    "broken": "FAILED FAILED FAILED",
}


@pytest.fixture
def run(write, python, code):
    for name, source in vars(code).items():
        write(f"{name}.py", source)

    def run(suite, *options):
        write("test_user.py", suite)
        printed = python("-m", "pytest", "-rA", "--no-fold-skipped", *options).stdout
        found = re.findall(r"^([A-Z]+) test_user.py::test_(\w+)\[(.*?)\]", printed, re.M)
        outcomes = {(name, clause): outcome for outcome, name, clause in found}
        rows = {n: " ".join(outcomes[n, c] for c in ("target", FORMULA, SATURATES)) for n, _ in outcomes}
        return rows, printed

    return run


@pytest.mark.parametrize("options", [[], ["-n", "2"]], ids=["serial", "xdist"])
def test_outcomes(run, options):
    outcomes, printed = run(SUITE, *options)
    assert outcomes == EXPECTED
    assert f"Again: fitspec.check(wrong, only='{FORMULA}')" in printed
    assert "waits for input" in printed
    assert "ERROR" not in printed


def test_project_settings_apply(run, write):
    settings = f"""
        [tool.fitspec]
        only = ["logistic.sigmoid."]
        set = {{ rate = 1 }}
        known-failures."{FORMULA}" = "being rewritten"
        target."fragile.py".strict = true
    """
    write("pyproject.toml", settings)
    suite = """
        import fitspec
        test_right = fitspec.tests("right.py")
        test_wrong = fitspec.tests("wrong.py")
        test_fragile = fitspec.tests("fragile.py")
    """
    outcomes, printed = run(suite)
    assert outcomes == {
        "right": "PASSED PASSED PASSED",
        "wrong": "PASSED XFAIL XFAIL",
        "fragile": "FAILED PASSED FAILED",
    }
    assert "known failure: being rewritten" in printed
    assert f"right.py: Now passes: {FORMULA}" in printed
    assert "Ignored: --set rate" in printed


def test_collection_starts_no_target_and_no_oracle(run):
    suite = """
        import sys, psutil, fitspec
        test_model = fitspec.tests("right.py")
        assert not {"jax", "scipy", "sklearn"} & set(sys.modules) and not psutil.Process().children()
    """
    _, printed = run(suite, "--collect-only")
    assert f"test_model[{FORMULA}]" in printed


def test_there_is_no_plugin_to_slow_other_runs():
    assert [entry.group for entry in distribution("fitspec").entry_points] == ["console_scripts"]
