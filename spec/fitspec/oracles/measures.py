"""The measures of a regression's error, by the names of their operations."""

import numpy as np

from fitspec.oracles.families import Array


def of(y_true: Array, y_pred: Array) -> dict[str, float]:
    squares = np.mean((y_true - y_pred) ** 2)
    return {
        "mean_squared_error": squares,
        "root_mean_squared_error": np.sqrt(squares),
        "mean_absolute_error": np.mean(np.abs(y_true - y_pred)),
        "r2_score": 1 - squares / np.var(y_true),
    }


def relatives_of_r2(y_true: Array, y_pred: Array) -> list[float]:
    """The squared correlation and the explained share, which equal R² on a least-squares fit's own rows."""
    spread = np.var(y_true)
    return [np.corrcoef(y_true, y_pred)[0, 1] ** 2, np.mean((y_pred - np.mean(y_true)) ** 2) / spread]
