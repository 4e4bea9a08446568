import ast
import inspect

import pytest

import fitspec_reference
from fitspec.course import finale, learn, marking, memory, starters
from fitspec.course.plan import PLAN, home
from fitspec.errors import Misuse
from fitspec.operations import ESTIMATORS, OPERATIONS

LINEAR, POLYNOMIAL, *_ = PLAN


def solve(folder, chapter, own=""):
    """The reference's operations, then any of the learner's own in their place."""
    text = f"import numpy as np\nfrom fitspec_reference import {', '.join(chapter.operations)}\n{own}\n"
    (folder / chapter.file).write_text(text, encoding="utf-8")


def problem(folder, operation):
    with marking.opened(folder / home(operation).file) as session:
        return marking.problem(session, operation)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.py")}


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "my cours é").mkdir()
    return path


@pytest.fixture
def run(folder, capsys):
    return lambda: (learn(folder), capsys.readouterr().out)


def test_the_first_run_writes_the_starters_and_asks_for_the_first_function(folder, run):
    status, text = run()
    assert status == 0
    assert set(contents(folder)) == {chapter.file for chapter in PLAN}
    assert text.count("Next:") == 1
    assert "Next: write linear_predict" in text
    assert run()[0] == 1


@pytest.mark.parametrize("chapter", PLAN, ids=lambda chapter: chapter.name)
def test_a_starter_has_the_signatures_and_no_solution_and_does_not_pass(folder, chapter):
    for each in PLAN:
        (folder / each.file).write_text(starters.starter(each), encoding="utf-8")
    functions = [n for n in ast.walk(ast.parse(starters.starter(chapter))) if isinstance(n, ast.FunctionDef)]
    assert all([ast.unparse(line) for line in f.body[1:]] == ["raise NotImplementedError"] for f in functions)
    for name in set(chapter.operations) - set(ESTIMATORS):
        (written,) = (function.args for function in functions if function.name == name)
        parameters = inspect.signature(getattr(fitspec_reference, name)).parameters.values()
        assert [argument.arg for argument in written.args] == [p.name for p in parameters]
        assert [d.value for d in written.defaults] == [
            p.default for p in parameters if p.default is not p.empty
        ]
    with marking.opened(folder / chapter.file) as session:
        assert {result.status for result in session.report().results} == {"absent"}


def test_the_notes_in_the_starters_are_for_real_operations():
    assert set(starters.FORMS) <= set(OPERATIONS)
    assert set(starters.METHODS) == set(ESTIMATORS)


def test_the_reference_completes_the_course_and_a_rerun_checks_nothing(folder, run, monkeypatch):
    for chapter in PLAN:
        solve(folder, chapter)
    status, text = run()
    assert status == 0, text
    assert text.count(" done\n") == len(PLAN)
    assert all(f"{task}: accuracy 9" in text for task in finale.TASKS.values())
    assert "it says 7 it says 2 it says 1" in " ".join(text.split())
    assert "fragile" not in text
    monkeypatch.delattr(marking, "opened")
    assert run() == (status, text)


def test_work_is_never_overwritten_and_a_deleted_starter_comes_back(folder, run):
    (folder / LINEAR.file).write_bytes(b"\xef\xbb\xbf# mine\r\n")
    run()
    before = contents(folder)
    assert before[LINEAR.file] == b"\xef\xbb\xbf# mine\r\n"
    (folder / POLYNOMIAL.file).unlink()
    assert f"Wrote {POLYNOMIAL.file} in" in run()[1]
    assert contents(folder) == before


def test_only_the_first_mistake_is_shown_with_its_cause(folder, run):
    summed = "def linear_loss(theta, X, y):\n    return np.sum((X @ theta - y) ** 2) / 2\n"
    solve(folder, LINEAR, summed + "def linear_gradient(theta, X, y):\n    return theta")
    status, text = run()
    assert status == 1
    assert "1 of 6" in text
    assert "linear.loss.matches-formula" in text
    assert "1/m" in text.partition("Cause:")[2]
    assert "linear.gradient" not in text


@pytest.mark.parametrize(
    ("own", "advice"),
    [
        ("def linear_predict(theta, X)\n    return X @ theta", "ch1_linear.py:3"),
        ("def linear_predict(w, data):\n    return data @ w", "def linear_predict(theta, X):"),
        ("def linear_predict(theta, X):\n    X @ theta", "missing `return`"),
        ("def linear_predict(theta, X):\n    return X @ w", "'w' is not defined"),
        (
            "def linear_predict(theta, X):\n    raise NotImplementedError\n    return X @ theta",
            "NotImplementedError",
        ),
    ],
)
def test_a_slip_gets_advice(folder, own, advice):
    solve(folder, LINEAR, own)
    assert advice in problem(folder, "linear_predict")


@pytest.mark.parametrize(
    ("first", "ridge", "returned", "advice"),
    [
        ("0", "0", "self", "fit an intercept"),
        ("1", "0", "None", "`return self`"),
        ("1", "1", "self", "L2"),
    ],
)
def test_an_estimator_is_held_to_what_the_starter_asks_for(folder, first, ridge, returned, advice):
    own = f"""
class LinearRegression:
    def fit(self, X, y):
        A = np.insert(X, 0, {first}, axis=1)
        theta = least_squares(A.T @ A + {ridge} * np.eye(A.shape[1]), A.T @ y)
        self.intercept_, self.coef_ = theta[0], theta[1:]
        return {returned}
    def predict(self, X):
        return X @ self.coef_ + self.intercept_
"""
    solve(folder, LINEAR, own)
    assert advice in problem(folder, "LinearRegression")


def test_a_later_chapter_builds_on_an_earlier_one_and_helpers_are_not_judged(folder):
    solve(folder, LINEAR)
    own = f"""
from {LINEAR.module} import least_squares
from fitspec_reference import polynomial_features as features
def gradient(theta, X, y):
    return theta
def polynomial_fit(X, y, degree):
    return least_squares(np.insert(features(X, degree), 0, 1, axis=1), y)
"""
    solve(folder, POLYNOMIAL, own)
    assert problem(folder, "polynomial_fit") == ""


def test_a_fragile_operation_does_not_hold_the_learner_back(folder):
    solve(folder, PLAN[-1], "def recall(y_true, y_pred):\n    return np.mean(y_pred[y_true == 1] == 1)")
    with marking.opened(folder / PLAN[-1].file) as session:
        assert marking.problem(session, "recall") == ""
        assert marking.weakness(session, "recall") == "metrics.recall.nothing-to-count"


@pytest.mark.parametrize(
    ("file", "old", "new", "kept"),
    [
        (POLYNOMIAL.file, "return least", "return -least", False),
        (POLYNOMIAL.file, "import", "import helpers,", False),
        (POLYNOMIAL.file, "):", ")", False),
        (LINEAR.file, "return SCALE", "return -SCALE", False),
        ("helpers.py", "1", "2", False),
        (POLYNOMIAL.file, "# a remark", "# another", True),
        (POLYNOMIAL.file, "return theta", "return X", True),
        (LINEAR.file, "return theta", "return X", True),
    ],
)
def test_a_success_lasts_until_code_that_it_could_run_changes(folder, file, old, new, kept):
    sources = {
        "helpers.py": "SCALE = 1",
        LINEAR.file: "from helpers import SCALE\ndef least_squares(): return SCALE\n"
        "def linear_loss(): return theta",
        POLYNOMIAL.file: f"from {LINEAR.module} import least_squares  # a remark\n"
        "def polynomial_fit(): return least_squares()\ndef polynomial_predict(): return theta",
    }
    for name, text in sources.items():
        (folder / name).write_text(text)
    memory.Memory(folder).keep("task", "polynomial_fit", "passed")
    (folder / file).write_text(sources[file].replace(old, new))
    assert memory.Memory(folder).recall("task", "polynomial_fit") == ("passed" if kept else None)


@pytest.mark.parametrize("damage", [b"", b"\xff", b"[1]", b'{"task": 3}'])
def test_a_damaged_progress_file_is_ignored(folder, damage):
    (folder / memory.FILE).write_bytes(damage)
    assert memory.Memory(folder).recall("task", "sigmoid") is None


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (path := tmp_path / "notes").write_text("mine")
    with pytest.raises(Misuse, match="cannot write the course"):
        learn(path)
    assert path.read_text() == "mine"
