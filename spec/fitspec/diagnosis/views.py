"""Numbers that stand for a result which is shuffled, structured, on disk or not unique."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from fitspec.oracles.families import Array

Operation = Callable[..., Any]


def _folds(kfold: Operation, m: int, k: int) -> Array:
    folds = kfold(m, k)
    sizes = [(len(train), len(test), len(np.intersect1d(train, test))) for train, test in folds]
    return np.append(sizes, len(np.unique(np.concatenate([test for _, test in folds]))))


def _split(split: Operation, *sizes: int) -> Array:
    sets = split(*sizes)
    in_order = len(sets[2]) > 9 and len(sets[0]) > 9 and np.ptp(sets[2]) < len(sets[2])
    return np.array([*map(len, sets), len(np.unique(np.concatenate(sets))), in_order])


def _report(report: Operation, *labels: Array) -> Array:
    rows = {str(name): row for name, row in report(*labels).items() if isinstance(row, dict)}
    keys = ("precision", "recall", "f1-score")
    return np.array(
        [[*(rows[name][key] for key in keys), np.log1p(rows[name]["support"])] for name in sorted(rows)]
    )


def _millionths_off(got: Array, theta: Array) -> Array:
    return 1e6 * (got / theta - 1)


def _saved(save: Operation, theta: Array) -> Array:
    with TemporaryDirectory() as folder:
        save(theta, path := str(Path(folder, "theta.npy")))
        return _millionths_off(np.load(path), theta)


def _loaded(load: Operation, theta: Array) -> Array:
    with TemporaryDirectory() as folder:
        np.save(path := str(Path(folder, "theta.npy")), theta)
        return _millionths_off(load(path), theta)


VIEWS: dict[str, Callable[..., Array]] = {
    "kfold": _folds,
    "train_validation_test_split": _split,
    "classification_report": _report,
    "save_theta": _saved,
    "load_theta": _loaded,
    "least_squares": lambda solve, X, y: X @ solve(X, y).ravel(),
}
