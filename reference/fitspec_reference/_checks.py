"""Input validation: arguments become arrays of the right shape, or a ValueError names what is wrong."""

from collections.abc import Iterable
from math import comb
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Labels = NDArray[Any]

MAX_DEGREE = 1000
MAX_FEATURES = 1_000_000


def reals(name: str, value: ArrayLike) -> Floats:
    """Any shape, as float64. Infinities pass."""
    array = _floats(name, value)
    if np.isnan(array).any():
        raise ValueError(f"{name} contains NaN")
    return array


def finite(name: str, value: ArrayLike, ndim: int) -> Floats:
    array = _shaped(name, _floats(name, value), ndim)
    flat = array.ravel(order="K")
    # The sum of squares clears nearly every array in one pass, with no copy.
    if not np.isfinite(np.vdot(flat, flat)) and np.isinf(reals(name, array)).any():
        raise ValueError(f"{name} contains infinity")
    return array


def matrix(X: ArrayLike) -> Floats:
    return finite("X", X, ndim=2)


def data(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    X = matrix(X)
    return X, _one_per_row(X, finite("y", y, ndim=1))


def model(theta: ArrayLike, X: ArrayLike, name: str = "theta", ndim: int = 1) -> tuple[Floats, Floats]:
    """The parameters are copied, so that they can be updated in place and returned."""
    theta, X = finite(name, theta, ndim), matrix(X)
    if len(theta) != X.shape[1]:
        raise ValueError(f"X has {X.shape[1]} columns, but {name} is for {len(theta)}")
    return theta.copy(), X


def linear(theta: ArrayLike, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats, Floats]:
    theta, X = model(theta, X)
    return theta, X, _one_per_row(X, finite("y", y, ndim=1))


def logistic(theta: ArrayLike, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats, Floats]:
    theta, X, y = linear(theta, X, y)
    return theta, X, _classes_below(2, y)


def softmax(W: ArrayLike, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats, Indices]:
    W, X = model(W, X, name="W", ndim=2)
    y = _one_per_row(X, finite("y", y, ndim=1))
    return W, X, _classes_below(W.shape[1], y).astype(np.intp)


def logits(Z: ArrayLike) -> Floats:
    """A logit of −∞ stands for an impossible class."""
    Z = _shaped("Z", reals("Z", Z), ndim=2)
    if np.isinf(Z).any() and np.isinf(Z.max(axis=1)).any():
        raise ValueError("the largest value in each row of Z must be finite")
    return Z


def penalty(l2: ArrayLike, X: Floats) -> Floats:
    """One strength for each column of X."""
    l2 = _floats("l2", l2)
    if l2.shape not in ((), X.shape[1:]):
        raise ValueError(f"l2 must be a number or one for each of X's {X.shape[1]} columns, not {l2.shape}")
    if not ((l2 >= 0) & (l2 < np.inf)).all():
        raise ValueError("l2 must be finite and not negative")
    return np.full(X.shape[1], l2)


def room_for_features(X: Floats, degree: int) -> Floats:
    """An empty array for the polynomial features of X, refused if they would be too many."""
    m, n = X.shape
    columns = comb(n + count("degree", degree, least=1, most=MAX_DEGREE), n) - 1
    if degree > 1 and columns > MAX_FEATURES:
        raise ValueError(f"degree {degree} on {n} columns makes more than {MAX_FEATURES:,} features")
    return np.empty((m, columns), order="F")


def polynomial(theta: ArrayLike, features: Floats) -> Floats:
    theta, needed = finite("theta", theta, ndim=1), features.shape[1] + 1
    if len(theta) != needed:
        raise ValueError(f"theta has {len(theta)} values, but this degree needs {needed}, intercept first")
    return theta


def degrees(candidates: Iterable[int]) -> list[int]:
    checked = [count("each degree", degree, least=1, most=MAX_DEGREE) for degree in candidates]
    if not checked:
        raise ValueError("degrees is empty")
    return checked


def split_sizes(m: int, validation_size: int, test_size: int) -> None:
    if count("validation_size", validation_size) + count("test_size", test_size) >= count("m", m):
        raise ValueError(f"holding out {validation_size} + {test_size} of {m} rows leaves none to train on")


def held_out(theta: Floats, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    try:
        return linear(theta, X, y)[1:]
    except ValueError as error:
        raise ValueError(f"in the validation data, {error}") from None


def labels(name: str, value: ArrayLike) -> Labels:
    array = _shaped(name, np.asarray(value), ndim=1)
    if array.dtype.kind == "f" and (finite(name, array, ndim=1) % 1).any():
        raise ValueError(f"{name} must hold class labels, but it has fractional values")
    if array.dtype.kind == "O" and not all(isinstance(label, str) for label in array):
        if not all(isinstance(label, Real) for label in array):
            raise ValueError(f"{name} must be all numbers or all strings, with none missing")
        return labels(name, array.tolist())
    return array


def label_pair(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[Labels, Labels]:
    y_true, y_pred = labels("y_true", y_true), labels("y_pred", y_pred)
    if isinstance(y_true[0], str) != isinstance(y_pred[0], str):
        raise ValueError("one of y_true and y_pred holds strings, and the other numbers")
    return _same_length(y_true, y_pred)


def numbered_label_pair(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[Labels, Labels]:
    y_true, y_pred = label_pair(y_true, y_pred)
    if isinstance(y_true[0], str):
        raise ValueError("the positive label is 1, but the labels are strings: use classification_report")
    return y_true, y_pred


def value_pair(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[Floats, Floats]:
    return _same_length(finite("y_true", y_true, ndim=1), finite("y_pred", y_pred, ndim=1))


def classified(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Labels, Indices]:
    """X, the sorted classes, and each row's index into them."""
    X = matrix(X)
    classes, indices = np.unique(_one_per_row(X, labels("y", y)), return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y has a single class, {classes[0]}; fitting needs at least two")
    return X, classes, indices


def fitted(estimator: Any, X: ArrayLike) -> Floats:
    if not hasattr(estimator, "coef_"):
        raise ValueError(f"this {type(estimator).__name__} is not fitted: call fit first")
    return model(estimator.coef_.T, X, name="the fitted model", ndim=estimator.coef_.ndim)[1]


def count(name: str, value: int, least: int = 0, most: float = np.inf) -> int:
    if not isinstance(value, Integral) or not least <= value <= most:
        bounds = f"of at least {least}" if most == np.inf else f"from {least} to {most}"
        raise ValueError(f"{name} must be an integer {bounds}, not {value!r}")
    return int(value)


def positive(name: str, value: float) -> float:
    if not isinstance(value, Real) or not value > 0:
        raise ValueError(f"{name} must be a positive number, not {value!r}")
    return float(value)


def schedule(learning_rate: float, steps: int, name: str = "steps") -> None:
    if not isinstance(learning_rate, Real) or not 0 <= learning_rate < np.inf:
        raise ValueError(f"learning_rate must be a finite number, not negative, but is {learning_rate!r}")
    count(name, steps)


def _floats(name: str, value: ArrayLike) -> Floats:
    try:
        array = np.asarray(value)
        return array.astype(float, casting="unsafe" if array.dtype == object else "same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a dense array of real numbers: {error}") from error


def _shaped(name: str, array: NDArray[Any], ndim: int) -> NDArray[Any]:
    if ndim == 1 and array.shape[1:] == (1,):
        array = array[:, 0]
    if array.ndim != ndim:
        raise ValueError(f"{name} must be {ndim}-dimensional, but has shape {array.shape}")
    if array.size == 0:
        raise ValueError(f"{name} has no {'columns' if len(array) else 'rows'}")
    return array


def _one_per_row(X: Floats, y: NDArray[Any]) -> NDArray[Any]:
    if len(y) != len(X):
        raise ValueError(f"X has {len(X)} rows, but y has {len(y)}")
    return y


def _same_length(y_true: NDArray[Any], y_pred: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    if len(y_true) != len(y_pred):
        raise ValueError(f"y_true has {len(y_true)} rows, but y_pred has {len(y_pred)}")
    return y_true, y_pred


def _classes_below(classes: int, y: Floats) -> Floats:
    wrong = (y < 0) | (y >= classes) | (y != np.floor(y))
    if wrong.any():
        raise ValueError(f"y must hold class indices from 0 to {classes - 1}, but contains {y[wrong][0]:g}")
    return y
