"""Validation: splits, cross-validation, choosing a degree and stopping early."""

from typing import Any

import numpy as np

from fitspec.clauses.registry import Violation, assert_within, must, should
from fitspec.data import tutorial
from fitspec.errors import Inapplicable, Raised
from fitspec.oracles import bounds, descent, exact
from fitspec.oracles.families import LINEAR, Array
from fitspec.strategies import listed, samples
from fitspec.targets.bound import Function, numbers


def _parts(returned: Any, count: int, what: str) -> list[Any]:
    if not isinstance(returned, list | np.ndarray) or len(returned) != count:
        raise Violation(f"it does not return {count} {what}", returned)
    return list(returned)


def _folds(kfold: Function, m: int, k: int) -> list[list[Array]]:
    folds = kfold(m, k)
    count = len(folds) if "own count" in kfold.traits else k
    pairs = [_parts(pair, 2, "parts to a fold") for pair in _parts(folds, count, "folds")]
    return [[numbers(rows).ravel() for rows in pair] for pair in pairs]


def _assert_partition(parts: list[Array], m: int, what: str) -> None:
    rows = np.sort(np.concatenate(parts))
    if not np.array_equal(rows, np.arange(m)):
        raise Violation(what, rows, np.arange(m))


@must("validation.kfold.tests-each-row-once", "kfold", samples.folds)
def kfold_tests_each_row_once(kfold: Function, m: int, k: int) -> None:
    """There are k folds, and every row is tested in exactly one of them.

    When k does not divide m, the remaining rows are easily lost.
    """
    _assert_partition([test for _, test in _folds(kfold, m, k)], m, "the rows tested, over all folds")


@must("validation.kfold.trains-on-the-rest", "kfold", samples.folds, follows=("tests-each-row-once",))
def kfold_trains_on_the_rest(kfold: Function, m: int, k: int) -> None:
    """Each fold trains on all the rows that it does not test, and on none that it does.

    A tested row that is also trained on makes the score look better than it is.
    """
    for fold in _folds(kfold, m, k):
        _assert_partition(fold, m, "one fold's training and test rows together")


@must("validation.kfold.is-balanced", "kfold", samples.folds)
def kfold_is_balanced(kfold: Function, m: int, k: int) -> None:
    r"""The sizes of the folds differ by at most one.

    $$\lfloor m/k \rfloor \le |F_i| \le \lceil m/k \rceil$$

    The folds' scores are averaged with equal weights, which is fair only if their sizes are equal. Under
    another name, one fold may take the whole remainder.
    """
    if "watched" in kfold.traits:
        raise Inapplicable("it returns scores, and may weigh them by the sizes of its folds")
    sizes = np.sort([len(test) for _, test in _folds(kfold, m, k)])
    if kfold.strict or not np.array_equal(sizes[:-1], [m // k] * (k - 1)):
        assert_within(sizes, (m + np.arange(k)) // k, 0, "the sizes of the folds")


@must("validation.split.partitions-the-rows", "train_validation_test_split", samples.splits)
def split_partitions_the_rows(split: Function, m: int, validation_size: int, test_size: int) -> None:
    """The training, validation and test sets have the sizes asked for, and each row is in exactly one.

    Validation data choose the model, so only data that took no part in that choice can test it.
    """
    parts = [numbers(part).ravel() for part in _parts(split(m, validation_size, test_size), 3, "sets")]
    sizes = [m - validation_size - test_size, validation_size, test_size]
    assert_within([len(part) for part in parts], sizes, 0, "the sizes of the sets")
    _assert_partition(parts, m, "the rows of the three sets together")


@should(
    "validation.split.shuffles",
    "train_validation_test_split",
    listed({"m": 100, "validation_size": 30, "test_size": 30}),
)
def split_shuffles(split: Function, m: int, validation_size: int, test_size: int) -> None:
    """The test set is not one run of neighbouring rows.

    Data often arrive sorted, and the end of a sorted file is no sample of the whole.
    """
    test = numbers(_parts(split(m, validation_size, test_size), 3, "sets")[2])
    if test.size and np.ptp(test) < test_size:
        raise Violation("the test rows are neighbours", np.sort(test), "rows from all over")


def _test_folds(function: Function, m: int, k: int) -> list[Array]:
    """Those of the target's own `kfold` if it has a sound one; otherwise contiguous ones."""
    for kfold in function.siblings("kfold"):
        try:
            tests = [test.astype(int) for _, test in _folds(kfold, m, k)]
            _assert_partition(tests, m, "")
        except (Violation, Raised):
            continue
        if kfold.name == "kfold" and all(map(len, tests)):
            return tests
    return np.array_split(np.arange(m), k)


def _scores(X: Array, y: Array, degree: int, folds: list[Array]) -> tuple[Array, Array]:
    """The exact scores, and how far single precision could move each."""
    scores, design = exact.held_out_errors(X, y, degree, folds), exact.monomials(X, degree, 0).astype(float)
    errors = []
    for test in folds:
        train = np.delete(design, test, axis=0)
        reach = np.abs(design[test] @ np.linalg.pinv(train)).sum(axis=1).max()
        errors.append(reach * bounds.fitted_values(train, y, bounds.DOUBLE))
    return scores, np.square(np.sqrt(scores) + errors) - scores + bounds.TINY


@must("validation.scores.match-exact-errors", "cross_validation_scores", samples.cross_validations)
def scores_match_exact_errors(cross_validate: Function, X: Array, y: Array, degree: int, k: int) -> None:
    r"""Each score is the mean squared error on one fold, of the polynomial fitted to the other rows.

    $$s_k = \frac{1}{|F_k|} \sum_{i \in F_k} (h_{-k}(x_i) - y_i)^2$$

    The folds are those of the implementation's `kfold`, or contiguous if it has none.
    """
    expected = _scores(X, y, degree, _test_folds(cross_validate, len(y), k))
    assert_within(cross_validate(X, y, degree, k), *expected)


@must("validation.scores.hold-out-the-fold", "cross_validation_scores", samples.cross_validations)
def scores_hold_out_the_fold(cross_validate: Function, X: Array, y: Array, degree: int, k: int) -> None:
    r"""Nothing in a fold influences the fit that is scored on it.

    $$s_k(y + 1) + s_k(y - 1) - 2 s_k(y) = 2$$

    Shifting one fold's targets leaves its predictions alone, so its score changes by exactly this much.
    """
    folds = _test_folds(cross_validate, len(y), k)
    shift = np.isin(np.arange(len(y)), folds[0])
    up, down, middle = (cross_validate(X, y + t * shift, degree, k).ravel()[:1] for t in (1, -1, 0))
    tolerance = 2 * sum(_scores(X, y + t * shift, degree, folds[:1])[1] for t in (1, -1))
    assert_within(up + down - 2 * middle, 2, tolerance, "the change in the first fold's score")


def _tutorial_score(cross_validate: Function, degree: int) -> float:
    x, y = tutorial.cosine()
    if not np.array_equal(np.concatenate(_test_folds(cross_validate, 30, 10)), np.arange(30)):
        raise Inapplicable("its folds are shuffled, and the tutorial's are not")
    return float(np.mean(cross_validate(x[:, None], y, degree, 10)))


@must("validation.scores.tutorial-underfits", "cross_validation_scores")
def degree_one_underfits(cross_validate: Function) -> None:
    """On the tutorial's cosine, a straight line has a mean 10-fold error of 0.40773.

    The noise accounts for 0.01 of that. The rest is a model too simple for the curve.
    """
    assert_within(_tutorial_score(cross_validate, 1), 0.40773, 1e-4)


@should("validation.scores.tutorial-overfits", "cross_validation_scores")
def degree_fifteen_overfits(cross_validate: Function) -> None:
    """On the tutorial's cosine, the mean 10-fold error is 0.043209 at degree 4 and 1.8147e8 at degree 15.

    Degree 15 follows the noise, and the end folds extrapolate it. Its columns are so nearly dependent that
    only a careful solver gets three digits of the answer.
    """
    expected = np.array([0.043209, 1.8147e8])
    assert_within([_tutorial_score(cross_validate, degree) for degree in (4, 15)], expected, expected / 1000)


@must("validation.choice.has-the-lowest-score", "choose_degree", samples.choices)
def choice_has_the_lowest_score(choose: Function, X: Array, y: Array, degrees: list[int], k: int) -> None:
    """The chosen degree is the one with the lowest mean cross-validated error.

    Training error falls with every degree added, so it would always choose the highest.
    """
    folds = _test_folds(choose, len(y), k)
    means, slack = np.mean([_scores(X, y, degree, folds) for degree in degrees], axis=2).T
    got = choose(X, y, degrees, k)
    if got.size != 1 or got.item() not in np.array(degrees)[means - slack <= np.min(means + slack)]:
        raise Violation(f"the mean errors are {np.round(means, 4).tolist()}", got, degrees[np.argmin(means)])


@should("validation.choice.tutorial-degree", "choose_degree")
def choice_is_degree_four(choose: Function) -> None:
    """Of degrees 1, 4 and 15, the tutorial's cosine chooses 4.

    One underfits and the other overfits. Only held-out data can tell.
    """
    x, y = tutorial.cosine()
    assert_within(choose(x[:, None], y, [1, 4, 15], 10), 4, 0)


@must("validation.early-stopping.keeps-the-best", "early_stopping", samples.early_stoppings)
def early_stopping_keeps_the_best(
    stop_early: Function,
    theta: Array,
    X: Array,
    y: Array,
    X_validation: Array,
    y_validation: Array,
    learning_rate: float,
    steps: int,
    patience: int,
) -> None:
    """Descent stops once `patience` steps in a row have not lowered the validation loss, and returns
    the best θ seen.

    The start counts as seen. Validation data decide when to stop and never contribute to a gradient.
    """
    path, losses, best = [theta], [LINEAR.loss(theta, X_validation, y_validation)], 0
    while len(path) <= min(steps, best + patience):
        path.append(path[-1] - learning_rate * LINEAR.gradient(path[-1], X, y))
        losses.append(LINEAR.loss(path[-1], X_validation, y_validation))
        noise = len(path) * bounds.loss(LINEAR, path[-1], X_validation, y_validation, bounds.SINGLE)
        if 0 < abs(losses[-1] - losses[best]) <= noise:
            return  # rounding could decide this comparison either way
        best = len(path) - 1 if losses[-1] < losses[best] else best
    got = stop_early(theta, X, y, X_validation, y_validation, learning_rate, steps, patience)
    drift = descent.walk(LINEAR, theta, [(X, y)] * best, learning_rate)[1]
    assert_within(got, path[best], drift, f"the best θ is that after {best} steps")
