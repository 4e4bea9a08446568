"""The values of the line protocol: arguments as JSON, and results from it."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

_NON_FINITE = ("NaN", "Infinity", "-Infinity")
_SHAPES = ("a number", "a list of numbers", "a list of rows of equal length")
# The results that are not a list of numbers, with the numbers of dimensions that they may have.
_DIMENSIONS = (
    (re.compile(r".*_loss|accuracy|.*_error|precision|recall|.*_score|choose_degree"), (0,)),
    (re.compile(r"softmax|softmax_gradient|polynomial_features|confusion_matrix"), (2,)),
    (re.compile(r".*\.predict_proba|coef|load_theta"), (1, 2)),
    (re.compile(r"intercept"), (0, 1)),
    (re.compile(r"sigmoid.*"), (0, 1, 2)),
)


def encode(value: Any) -> str:
    """JSON, with non-finite numbers as strings. A table is converted a row at a time, to save memory."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{json.dumps(key)}: {encode(item)}" for key, item in value.items()) + "}"
    if isinstance(value, np.ndarray | np.generic) and value.ndim < 2:
        value = value.tolist()
        try:
            return json.dumps(value, allow_nan=False)
        except ValueError:
            pass
    if isinstance(value, list | tuple | range | np.ndarray):
        return "[" + ", ".join(map(encode, value)) + "]"
    text = json.dumps(value, default=os.fspath)
    return f'"{text}"' if text in _NON_FINITE else text


def decode(operation: str, value: Any, dtype: np.dtype[Any]) -> Any:
    """An operation's result as Python data. If it has the wrong form, `ValueError` names the right one."""
    match operation, value:
        case "save_theta", _:
            return None
        case "kfold", list() if all(isinstance(pair, list) and len(pair) == 2 for pair in value):
            return [tuple(_whole(_array("rows", rows, float)) for rows in pair) for pair in value]
        case "kfold", _:
            raise ValueError("a list of [train, test] pairs")
        case "train_validation_test_split", [_, _, _]:
            return [_whole(_array("rows", rows, float)) for rows in value]
        case "train_validation_test_split", _:
            raise ValueError("three lists of row numbers")
        case "confusion_matrix" | "choose_degree", _:
            return _whole(_array(operation, value, float))
        case "LogisticRegression.predict" | "classes", list() if all(isinstance(v, str) for v in value):
            return np.array(value)
        case "classification_report", dict():
            return {
                key: decode(operation if isinstance(v, dict) else "accuracy", v, dtype)
                for key, v in value.items()
            }
        case "LinearRegression.fit" | "LogisticRegression.fit", dict():
            return {
                f"{key}_": decode(key, value[key], dtype)
                for key in ("coef", "intercept", "classes")
                if key in value
            }
        case "classification_report" | "LinearRegression.fit" | "LogisticRegression.fit", _:
            raise ValueError("an object")
    return _array(operation, value, dtype)


def _array(operation: str, value: Any, dtype: Any) -> np.ndarray:
    allowed = next((counts for names, counts in _DIMENSIONS if names.fullmatch(operation)), (1,))
    cells = np.array(value, dtype=object)
    numeric = all(type(cell) in (int, float, bool) or cell in (None, *_NON_FINITE) for cell in cells.flat)
    if not numeric or cells.ndim not in allowed:
        raise ValueError(" or ".join(_SHAPES[count] for count in allowed))
    return cells.astype(dtype)


def _whole(array: np.ndarray) -> np.ndarray:
    if np.any(array % 1 != 0):
        raise ValueError("whole numbers")
    return array.astype(int)
