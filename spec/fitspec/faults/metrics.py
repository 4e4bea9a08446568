"""Mistakes in metrics."""

from typing import Any

import numpy as np

from fitspec.faults.registry import fault
from fitspec.faults.textbook import Book
from fitspec.oracles.families import Array

MSE, REPORT = "mean_squared_error", "classification_report"
RMSE, MAE, R2 = "root_mean_squared_error", "mean_absolute_error", "r2_score"


@fault("accuracy", "accuracy")
def error_rate_for_accuracy(book: Book, y_true: Array, y_pred: Array) -> float:
    """This is the share of predictions that are wrong.

    Count those that equal the true label.
    """
    return 1 - book.accuracy(y_true, y_pred)


@fault("accuracy", "accuracy")
def hits_counted_not_averaged(book: Book, y_true: Array, y_pred: Array) -> float:
    """This is the number of right predictions, not their share.

    Divide by the number of rows.
    """
    return len(y_true) * book.accuracy(y_true, y_pred)


@fault("accuracy", "accuracy", "LogisticRegression")
def accuracy_broadcasts(book: Book, y_true: Array, y_pred: Array) -> float:
    """An (m,) array meets an (m, 1) array, so every prediction is compared with every label.

    Flatten both with ravel() first.
    """
    return float(np.mean(y_true[:, None] == y_pred))


@fault(MSE, MSE)
def root_taken(book: Book, y_true: Array, y_pred: Array) -> float:
    """This is the root of the mean squared error.

    Leave out the square root.
    """
    return np.sqrt(book.mean_squared_error(y_true, y_pred))


@fault(MSE, MSE)
def errors_summed(book: Book, y_true: Array, y_pred: Array) -> float:
    """The squared errors are summed, not averaged.

    Divide by the number of rows.
    """
    return len(y_true) * book.mean_squared_error(y_true, y_pred)


@fault(MSE, MSE)
def mean_error_squared(book: Book, y_true: Array, y_pred: Array) -> float:
    """The errors are averaged first and squared afterwards.

    Square each error, then take the mean.
    """
    return float(np.mean(y_true - y_pred) ** 2)


@fault(RMSE, RMSE)
def root_missing(book: Book, y_true: Array, y_pred: Array) -> float:
    """This is the mean squared error, not its root.

    Take the square root last.
    """
    return book.mean_squared_error(y_true, y_pred)


@fault(RMSE, RMSE)
def divided_outside_the_root(book: Book, y_true: Array, y_pred: Array) -> float:
    """The root of the sum is divided by the number of rows.

    Divide first, and take the root of the mean.
    """
    return book.root_mean_squared_error(y_true, y_pred) / np.sqrt(len(y_true))


@fault(MAE, MAE, outside=(False, True))
def errors_cancel(book: Book, y_true: Array, y_pred: Array, outside: bool) -> float:
    """The errors keep their signs, so they cancel.

    Take the size of each error, then the mean.
    """
    mean = float(np.mean(y_true - y_pred))
    return abs(mean) if outside else mean


@fault(R2, R2, "LinearRegression", centre_only=(False, True))
def variance_of_the_predictions(book: Book, y_true: Array, y_pred: Array, centre_only: bool) -> float:
    """The total sum of squares is taken from the predictions.

    Take it from the true values, around their own mean.
    """
    spread = np.mean(((y_true if centre_only else y_pred) - y_pred.mean()) ** 2)
    return 1 - book.mean_squared_error(y_true, y_pred) / spread


@fault(R2, R2)
def unexplained_share(book: Book, y_true: Array, y_pred: Array) -> float:
    """This is the share of the variance that is left, not the share that is explained.

    Subtract it from 1.
    """
    return 1 - book.r2_score(y_true, y_pred)


@fault("confusion_matrix", "confusion_matrix")
def confusion_transposed(book: Book, y_true: Array, y_pred: Array) -> Array:
    """The rows are the predicted labels and the columns the true ones.

    Index it as [true, predicted].
    """
    return book.confusion_matrix(y_pred, y_true)


@fault("precision", "precision")
def recall_for_precision(book: Book, y_true: Array, y_pred: Array) -> float:
    """Precision and recall are swapped: this is TP / (TP + FN).

    Divide by the predicted positives, TP + FP.
    """
    return book.precision(y_pred, y_true)


@fault("recall", "recall")
def precision_for_recall(book: Book, y_true: Array, y_pred: Array) -> float:
    """Precision and recall are swapped: this is TP / (TP + FP).

    Divide by the true positives and the missed ones, TP + FN.
    """
    return book.recall(y_pred, y_true)


@fault("f1_score", "f1_score", REPORT)
def f1_is_the_plain_mean(book: Book, y_true: Array, y_pred: Array) -> float:
    """F1 is taken as the arithmetic mean of precision and recall.

    Take the harmonic mean, 2PR / (P + R).
    """
    return (book.precision(y_true, y_pred) + book.recall(y_true, y_pred)) / 2


@fault("f1_score", "f1_score", REPORT)
def f1_lacks_its_two(book: Book, y_true: Array, y_pred: Array) -> float:
    """F1 is PR / (P + R): the factor 2 is missing.

    Double it.
    """
    return book.f1_score(y_true, y_pred) / 2


@fault("ratio", "precision", "recall", "f1_score")
def divides_zero_by_zero(book: Book, part: float, whole: float) -> float:
    """With no positives to count, it divides 0 by 0.

    Return 0 when the denominator is 0.
    """
    return np.divide(part, whole)


@fault("class_scores", REPORT, support=(False, True))
def precision_and_recall_swapped(book: Book, y_true: Array, y_pred: Array, support: bool) -> dict[str, float]:
    """Precision and recall are swapped.

    Precision divides by the rows predicted as a class, and recall by those that truly are.
    """
    return book.class_scores(y_pred, y_true) | ({} if support else {"support": y_true.sum()})


@fault("class_scores", REPORT)
def support_counts_predictions(book: Book, y_true: Array, y_pred: Array) -> dict[str, float]:
    """The support counts the rows predicted as a class.

    Count the rows that truly belong to it.
    """
    return book.class_scores(y_true, y_pred) | {"support": y_pred.sum()}


@fault(REPORT, REPORT)
def average_not_weighted(book: Book, y_true: Array, y_pred: Array) -> dict[str, Any]:
    """The weighted average gives every class the same weight.

    Weigh each class by its support.
    """
    report = book.classification_report(y_true, y_pred)
    return report | {"weighted avg": report["macro avg"]}
