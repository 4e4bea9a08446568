"""Metrics: accuracy, the measures of error, the confusion matrix and the classification report."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from fitspec.clauses.judging import peers
from fitspec.clauses.registry import Violation, assert_within, must, should
from fitspec.errors import Undecided
from fitspec.oracles import bounds, counting, measures
from fitspec.oracles.families import Array
from fitspec.strategies import listed, samples
from fitspec.targets.bound import Function, numbers

RATIO = 16 * bounds.SINGLE
_COLUMNS = ("precision", "recall", "f1", "support")
NOTHING_FOUND = listed(
    {"y_true": np.array([1, 0]), "y_pred": np.array([0, 0])},
    {"y_true": np.array([0, 0]), "y_pred": np.array([0, 1])},
)


@must("metrics.accuracy.matches-formula", "accuracy", samples.labels(5))
def accuracy_matches_formula(accuracy: Function, y_true: Array, y_pred: Array) -> None:
    """Accuracy is the share of rows whose label is predicted.

    Read it beside the share of the commonest class, which always guessing that class would score.
    """
    assert_within(accuracy(y_true, y_pred), np.mean(y_true == y_pred), RATIO)


@must("metrics.mse.matches-formula", "mean_squared_error", samples.values)
def mse_matches_formula(mse: Function, y_true: Array, y_pred: Array) -> None:
    r"""The mean squared error is the mean of the squared differences.

    $$\frac{1}{m} \sum_i (y_i - h_i)^2$$

    Here h holds the predictions. It is twice the training loss, whose half only simplifies the gradient.
    """
    _check_measure(mse, y_true, y_pred, np.mean((np.abs(y_true) + np.abs(y_pred)) ** 2))


def _check_measure(measure: Function, y_true: Array, y_pred: Array, size: float, guard: float = 0.0) -> None:
    """`size` is that of the numbers that are rounded on the way."""
    expected = measures.of(y_true, y_pred)[measure.operation]
    assert_within(measure(y_true, y_pred), expected, ((len(y_true) + 8) * bounds.SINGLE + guard) * size)


@must("metrics.rmse.matches-formula", "root_mean_squared_error", samples.values)
def rmse_matches_formula(rmse: Function, y_true: Array, y_pred: Array) -> None:
    r"""The root mean squared error is the square root of the mean squared error.

    $$\mathrm{RMSE}^2 = \frac{1}{m} \sum_i (y_i - h_i)^2$$

    It has the units of y. The division by m belongs under the root.
    """
    _check_measure(rmse, y_true, y_pred, np.max(np.abs(y_true) + np.abs(y_pred)))


@must("metrics.mae.matches-formula", "mean_absolute_error", samples.values)
def mae_matches_formula(mae: Function, y_true: Array, y_pred: Array) -> None:
    r"""The mean absolute error is the mean size of the differences.

    $$\frac{1}{m} \sum_i |y_i - h_i|$$

    An outlier moves it less than it moves a squared error.
    """
    _check_measure(mae, y_true, y_pred, np.mean(np.abs(y_true) + np.abs(y_pred)))


@must("metrics.r2.matches-formula", "r2_score", samples.varied_values)
def r2_matches_formula(r2: Function, y_true: Array, y_pred: Array) -> None:
    r"""R² is the share of the true values' variance that the predictions remove.

    $$1 - \frac{\sum_i (y_i - h_i)^2}{\sum_i (y_i - \bar{y})^2}$$

    Predicting the mean scores 0, and doing worse scores below 0. The two arguments cannot be swapped.
    """
    spread = np.var(y_true)
    size = np.mean((np.abs(y_true) + np.abs(y_pred)) ** 2) / spread
    # Under another name, a small constant may guard the denominator.
    guard = 0.0 if r2.strict else 1e-6 / spread
    _check_measure(r2, y_true, y_pred, 1 + size * np.mean(y_true**2) / spread, guard)


@must("metrics.confusion.counts-pairs", "confusion_matrix", samples.labels(5))
def confusion_counts_pairs(confusion: Function, y_true: Array, y_pred: Array) -> None:
    """Entry (i, j) counts the rows whose true label is the i-th and whose predicted label is the j-th.

    The labels are all those that occur on either side, in order. Transposed, it swaps precision and recall.
    """
    assert_within(confusion(y_true, y_pred), counting.confusion(y_true, y_pred), 0)


def _check_score(score: Function, y_true: Array, y_pred: Array) -> None:
    expected = counting.scores(y_true, y_pred, 1)[score.operation.replace("_", "-")]
    # Under another name, a small constant may guard the denominator.
    assert_within(score(y_true, y_pred), expected, RATIO if score.strict else 1e-4)


@must("metrics.precision.matches-formula", "precision", samples.labels(2))
def precision_matches_formula(precision: Function, y_true: Array, y_pred: Array) -> None:
    """Precision is the share of predicted positives that are true.

    $$TP / (TP + FP)$$

    It says how far a "yes" can be trusted.
    """
    _check_score(precision, y_true, y_pred)


@must("metrics.recall.matches-formula", "recall", samples.labels(2))
def recall_matches_formula(recall: Function, y_true: Array, y_pred: Array) -> None:
    """Recall is the share of true positives that are predicted.

    $$TP / (TP + FN)$$

    It exposes a classifier that scores well by always saying "no".
    """
    _check_score(recall, y_true, y_pred)


@must("metrics.f1.matches-formula", "f1_score", samples.labels(2))
def f1_matches_formula(f1: Function, y_true: Array, y_pred: Array) -> None:
    """F1 is the harmonic mean of precision and recall.

    $$2 TP / (2 TP + FP + FN)$$

    Unlike their average, it is low whenever either is.
    """
    _check_score(f1, y_true, y_pred)


@should("metrics.f1.nothing-to-count", "f1_score", NOTHING_FOUND)
@should("metrics.recall.nothing-to-count", "recall", NOTHING_FOUND)
@should("metrics.precision.nothing-to-count", "precision", NOTHING_FOUND)
def score_survives_nothing_to_count(score: Function, y_true: Array, y_pred: Array) -> None:
    """With no positives to count, the score is 0.

    An untrained classifier often predicts no positives at all, and 0/0 should not end the run.
    """
    _check_score(score, y_true, y_pred)


def _key(name: object) -> str:
    """`F1`, `f1_score` and `f1-score` are one key, and so are `macro` and `macro avg`."""
    return re.sub(r"[\W_]*(score|avg|average)$", "", str(name).lower())


def _read(report: Any) -> tuple[dict[str, dict[str, Any]], float]:
    """The rows of a dictionary, or of a table in text, and how far rounding may have moved their numbers."""
    if isinstance(report, str):
        lines = re.findall(r"(?m)^ *(\S.*?) +(\d\.\d\d+) +(\d\.\d\d+) +(\d\.\d\d+) +([\d.]+) *$", report)
        return {
            _key(name): dict(zip(_COLUMNS, map(float, row), strict=True)) for name, *row in lines
        }, 0.005 + RATIO
    rows = report.items() if isinstance(report, dict) else ()
    return {
        _key(name): {_key(k): v for k, v in row.items()} for name, row in rows if isinstance(row, dict)
    }, RATIO


def _check_report(report: Any, expected: Mapping[str, Any]) -> None:
    rows, tolerance = _read(report)
    if not any(_key(name) in rows for name in expected) or not all(
        set(_COLUMNS[:3]) <= set(row) for row in rows.values()
    ):
        raise Undecided(
            f"the report's layout is not understood; return a dictionary with the rows {list(expected)}"
        )
    for name, row in expected.items():
        if _key(name) not in rows:
            raise Violation(f"the report has no row for {name}", report, expected)
        for column, value in row.items():
            if (got := rows[_key(name)].get(_key(column))) is None:
                raise Undecided(f"the report's row for {name} has no {column}")
            assert_within(numbers(got), value, tolerance, f"{column} of {name}")


def _by_class(y_true: Array, y_pred: Array) -> dict[str, dict[str, float]]:
    return {str(label): counting.scores(y_true, y_pred, label) for label in np.union1d(y_true, y_pred)}


@must("metrics.report.scores-each-class", "classification_report", samples.labels(5))
def report_scores_each_class(report: Function, y_true: Array, y_pred: Array) -> None:
    """For each label, the report gives `precision`, `recall`, `f1-score` and `support`, with that label
    as the positive.

    The support counts true rows, not predicted ones. A ratio with nothing to count is 0.
    """
    _check_report(report(y_true, y_pred), _by_class(y_true, y_pred))


@must("metrics.report.averages-the-classes", "classification_report", samples.labels(5))
def report_averages_the_classes(report: Function, y_true: Array, y_pred: Array) -> None:
    """`macro avg` weighs the classes equally, and `weighted avg` by their support.

    The two differ most when a rare class is handled badly. Each averages the classes' own F1 scores.
    """
    rows = list(_by_class(y_true, y_pred).values())
    expected = {
        name: {key: np.average([row[key] for row in rows], weights=weights) for key in rows[0]}
        | {"support": len(y_true)}
        for name, weights in (("macro avg", None), ("weighted avg", [row["support"] for row in rows]))
    }
    got = report(y_true, y_pred)
    _check_report(got, expected)
    if isinstance(got, dict) and "accuracy" in got:
        assert_within(numbers(got["accuracy"]), np.mean(y_true == y_pred), RATIO, "accuracy")


@must("metrics.report.matches-scikit-learn", "classification_report", samples.labels(5), full=True)
def report_matches_scikit_learn(report: Function, y_true: Array, y_pred: Array) -> None:
    """The report holds the numbers of scikit-learn's, under the same keys.

    Code that reads one can then read the other.
    """
    theirs = peers.classification_report(y_true, y_pred)
    _check_report(report(y_true, y_pred), {name: row for name, row in theirs.items() if name != "accuracy"})
