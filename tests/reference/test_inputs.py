"""What every function does with its arguments: refuses bad ones by name, and leaves good ones alone."""

import inspect
import subprocess
import sys

import numpy as np
import pytest

import fitspec_reference as ref

X = [[1.0, 2.0], [3.0, 5.0], [-1.0, 0.5], [2.0, -2.0]]
y = [0.0, 1.0, 1.0, 0.0]
ARRAYS = {
    **dict.fromkeys(["X", "X_validation", "Z"], X),
    **dict.fromkeys(["y", "y_validation", "y_true", "y_pred", "z"], y),
    "theta": [0.5, -0.25],
    "W": [[0.5, 0.0, 1.0], [-0.25, 1.0, 0.0]],
    "l2": [0.0, 0.5],
}
COUNTS = {
    "steps": 2,
    "epochs": 2,
    "patience": 2,
    "degree": 2,
    "k": 2,
    "m": 4,
    "validation_size": 1,
    "test_size": 1,
}
OTHERS = {"learning_rate": 0.01, "degrees": [1, 2], "seed": 0}
FUNCTIONS = {name: getattr(ref, name) for name in ref.__all__ if name.islower() and "_theta" not in name}
FUNCTIONS["LinearRegression"] = lambda X, y: ref.LinearRegression().fit(X, y).predict(X)
FUNCTIONS["LogisticRegression"] = lambda X, y: ref.LogisticRegression().fit(X, y).predict_proba(X)


def arguments(name):
    values = {key: np.array(value) for key, value in ARRAYS.items()} | COUNTS | OTHERS
    if name == "polynomial_predict":
        values["theta"] = np.arange(6.0)
    return {key: values[key] for key in inspect.signature(FUNCTIONS[name]).parameters}


def call(name, **changes):
    return FUNCTIONS[name](**arguments(name) | changes)


def each(parameters):
    cases = [(name, key) for name in FUNCTIONS for key in arguments(name) if key in parameters]
    return pytest.mark.parametrize(("name", "key"), cases)


@each(ARRAYS)
def test_inputs_are_neither_changed_nor_returned(name, key):
    array = arguments(name)[key]
    result = call(name, **{key: array})
    np.testing.assert_array_equal(array, arguments(name)[key])
    assert not (isinstance(result, np.ndarray) and np.shares_memory(result, array))


@each(ARRAYS)
def test_lists_and_strided_read_only_arrays_give_the_same(name, key):
    array = arguments(name)[key]
    strided = np.asfortranarray(np.repeat(array, 2, axis=0))[::2]
    strided.flags.writeable = False
    for form in array.tolist(), strided:
        got, expected = call(name, **{key: form}), call(name)
        assert got == expected if isinstance(got, dict) else np.allclose(got, expected, rtol=1e-9)


@each({"y", "y_validation", "y_true", "y_pred"})
def test_a_column_of_targets_is_a_vector(name, key):
    np.testing.assert_equal(call(name, **{key: np.c_[y]}), call(name))


@each(ARRAYS.keys() - {"l2"})
def test_nan_is_refused(name, key):
    array = arguments(name)[key]
    array.flat[-1] = np.nan
    with pytest.raises(ValueError, match=f"{key.removesuffix('_validation')} contains NaN"):
        call(name, **{key: array})


@each(ARRAYS.keys() - {"z"})
def test_infinity_is_refused(name, key):
    with pytest.raises(ValueError, match=r"infinity|finite"):
        call(name, **{key: np.full_like(arguments(name)[key], np.inf)})


@each({"y", "y_validation", "y_pred", "theta", "W", "l2"})
def test_a_wrong_length_is_refused(name, key):
    with pytest.raises(ValueError, match=rf"{key.removesuffix('_validation')} (has|is for|must be a number)"):
        call(name, **{key: arguments(name)[key][:1]})


@each({"X"})
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (np.empty((0, 2)), "X has no rows"),
        (np.empty((4, 0)), "X has no columns"),
        (y, "X must be 2-dimensional"),
        ([[1, 2], [3]], "real numbers"),
        ([["a", "b"]], "real numbers"),
        (np.array(X) * 1j, "real numbers"),
    ],
)
def test_a_malformed_matrix_is_refused(name, key, bad, cause):
    with pytest.raises(ValueError, match=cause):
        call(name, **{key: bad})


@each(COUNTS)
@pytest.mark.parametrize("bad", [-1, 2.5, None])
def test_counts_are_whole_and_not_negative(name, key, bad):
    with pytest.raises(ValueError, match=f"{key} must be an integer"):
        call(name, **{key: bad})


@each({"learning_rate", "l2"})
@pytest.mark.parametrize("bad", [-0.1, np.nan, np.inf])
def test_rates_and_penalties_are_finite_and_not_negative(name, key, bad):
    with pytest.raises(ValueError, match=key):
        call(name, **{key: bad})


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("logistic_loss", {"y": [-1, 1, 1, -1]}, "from 0 to 1, but contains -1"),
        ("logistic_sgd", {"y": [1, 2, 2, 1]}, "from 0 to 1, but contains 2"),
        ("softmax_loss", {"y": [0, 1, 2, 3]}, "from 0 to 2, but contains 3"),
        ("softmax_gradient", {"y": [0, 1, 0.5, 1]}, "contains 0.5"),
        ("softmax", {"Z": [[-np.inf, -np.inf]]}, "largest value"),
        ("LogisticRegression", {"y": [7, 7, 7, 7]}, "single class, 7"),
        ("LogisticRegression", {"y": ["a", None, "b", "a"]}, "none missing"),
        ("accuracy", {"y_pred": [0.1, 0.9, 0.8, 0.3]}, "fractional"),
        ("accuracy", {"y_pred": ["0", "1", "1", "0"]}, "strings"),
        ("recall", {"y_true": ["a"], "y_pred": ["a"]}, "positive label is 1"),
        ("kfold", {"k": 1}, "from 2 to 4"),
        ("kfold", {"k": 5}, "from 2 to 4"),
        ("train_validation_test_split", {"test_size": 3}, "none to train on"),
        ("choose_degree", {"degrees": []}, "degrees is empty"),
        ("early_stopping", {"patience": 0}, "at least 1"),
        ("early_stopping", {"X_validation": [[1.0]] * 4}, "in the validation data"),
        ("polynomial_features", {"degree": 0}, "from 1 to 1000"),
        ("polynomial_features", {"X": np.ones((1, 784)), "degree": 5}, "more than 1,000,000"),
    ],
)
def test_other_mistakes_are_named(name, changes, cause):
    with pytest.raises(ValueError, match=cause):
        call(name, **changes)


def test_extreme_but_valid_values_pass():
    assert ref.sigmoid([-np.inf, 0, np.inf]).tolist() == [0, 0.5, 1]
    assert ref.softmax([[-np.inf, 3]]).tolist() == [[0, 1]]
    assert ref.linear_predict([1], [[1e200]]).tolist() == [1e200]
    assert ref.polynomial_features(np.int8([[100]]), 2).tolist() == [[100, 10_000]]


def test_fitting_loads_neither_scipy_nor_the_checker():
    script = """
import sys, fitspec_reference as ref
ref.LinearRegression().fit([[0], [1]], [0, 1])
ref.LogisticRegression().fit([[0], [1]], [0, 1])
print(sorted({"scipy", "sklearn", "fitspec"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_r2_of_constant_values_is_refused():
    with pytest.raises(ValueError, match="y_true is constant"):
        ref.r2_score([2.0, 2.0], [1.0, 3.0])
