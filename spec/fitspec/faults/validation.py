"""Mistakes in folds, splits, cross-validation and early stopping."""

from typing import Any

import numpy as np

from fitspec.faults.registry import fault
from fitspec.faults.textbook import Book
from fitspec.oracles.families import Array

SPLIT, SCORES = "train_validation_test_split", "cross_validation_scores"
Folds = list[tuple[Array, Array]]


def _cut(m: int, edges: list[int]) -> Folds:
    tests = np.split(np.arange(m), edges)[:-1]
    return [(np.setdiff1d(np.arange(m), test), test) for test in tests]


@fault("kfold", "kfold", SCORES, trained_on=(True, False))
def remainder_lost(book: Book, m: int, k: int, trained_on: bool) -> Folds:
    """Every fold has m // k rows, so the remaining rows are never tested.

    Give the first m % k folds one row more, as np.array_split does.
    """
    return _cut(m if trained_on else m - m % k, [m // k * i for i in range(1, k + 1)])


@fault("kfold", "kfold")
def remainder_in_one_fold(book: Book, m: int, k: int) -> Folds:
    """The last fold takes all the remaining rows.

    Give the first m % k folds one row more, as np.array_split does.
    """
    return _cut(m, [*(m // k * i for i in range(1, k)), m])


@fault("kfold", "kfold", SCORES)
def trains_on_the_test_fold(book: Book, m: int, k: int) -> Folds:
    """Each fold's training rows include the rows that it tests.

    Train on the other folds only.
    """
    return [(np.arange(m), test) for _, test in book.kfold(m, k)]


@fault("kfold", "kfold")
def train_and_test_swapped(book: Book, m: int, k: int) -> Folds:
    """Each pair holds the test rows first.

    Return (train, test).
    """
    return [(test, train) for train, test in book.kfold(m, k)]


@fault(SPLIT, SPLIT)
def validation_rows_trained_on(book: Book, m: int, *sizes: int) -> tuple[Array, Array, Array]:
    """The training set still holds the validation rows.

    Take them out of it.
    """
    train, validation, test = book.train_validation_test_split(m, *sizes)
    return np.append(train, validation), validation, test


@fault(SPLIT, SPLIT)
def validation_and_test_swapped(book: Book, m: int, *sizes: int) -> tuple[Array, Array, Array]:
    """The validation set and the test set have each other's sizes.

    Return (train, validation, test).
    """
    train, validation, test = book.train_validation_test_split(m, *sizes)
    return train, test, validation


@fault(SPLIT, SPLIT)
def split_not_shuffled(book: Book, m: int, validation: int, test: int, seed: int = 0) -> list[Array]:
    """The rows are split in the order in which they come.

    Permute them first.
    """
    return np.split(np.arange(m), [m - validation - test, m - test])


@fault("fold_score", SCORES)
def scores_the_training_rows(book: Book, X: Array, y: Array, degree: int, train: Array, test: Array) -> float:
    """Each score is the error on the rows that were trained on.

    Score the fold that was held out.
    """
    return book.fold_score(X, y, degree, train, train)


@fault("fold_score", SCORES, atop="none")
def scores_half_the_error(book: Book, *fold: Any) -> float:
    """Each score is the training loss, which is half the mean squared error.

    Leave out the ½.
    """
    return book.fold_score(*fold) / 2


@fault("choose_degree", "choose_degree")
def chooses_the_highest_error(book: Book, X: Array, y: Array, degrees: list[int], k: int) -> int:
    """It chooses the degree with the highest error.

    The scores are errors, so take the lowest.
    """
    return max(degrees, key=lambda degree: book.cross_validation_scores(X, y, degree, k).mean())


@fault("choose_degree", "choose_degree")
def position_for_degree(book: Book, X: Array, y: Array, degrees: list[int], k: int) -> int:
    """It returns the position of the best degree in the list.

    Return degrees[position].
    """
    return degrees.index(book.choose_degree(X, y, degrees, k))


@fault("watch", "early_stopping")
def returns_the_last_parameters(book: Book, *arguments: Any) -> tuple[Array, Array]:
    """It returns θ as it is when descent stops, not the best one seen.

    Keep a copy of the best θ, since an update in place changes an alias too.
    """
    last = book.watch(*arguments)[1]
    return last, last


@fault("watch", "early_stopping")
def watches_the_training_loss(book: Book, theta: Array, X: Array, y: Array, held: Any, *plan: Any) -> Any:
    """It watches the loss on the training rows, which keeps falling.

    Compute the loss on the validation rows.
    """
    return book.watch(theta, X, y, (X, y), *plan)


@fault("watch", "early_stopping")
def waits_one_step_too_long(book: Book, *arguments: Any) -> tuple[Array, Array]:
    """It waits one step longer than its patience.

    Stop as soon as the count of steps without progress equals `patience`.
    """
    longer = (*arguments[:-1], arguments[-1] + 1)
    return book.watch(*longer)
