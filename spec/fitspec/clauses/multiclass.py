"""Logistic regression on three classes or more: multinomial, or one class against the rest."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps

import numpy as np

from fitspec.clauses import fits as binary
from fitspec.clauses.judging import answers, convergence, runs, traits
from fitspec.clauses.registry import Violation, must
from fitspec.errors import Inapplicable, Undecided
from fitspec.oracles import descent
from fitspec.oracles.families import LOGISTIC, SOFTMAX, Array, with_ones
from fitspec.strategies.problems import fits
from fitspec.targets.estimator import Estimator

THREE = fits(SOFTMAX, classes=3)
CLASSIFIER = "LogisticRegression"
Check = Callable[[Estimator, Array, Array], str | None]


def on_three_classes(check: Check) -> Check:
    """The check, given the estimator as it is read on three classes. It does not apply to a binary one."""

    @wraps(check)
    def checked(estimator: Estimator, X: Array, y: Array) -> str | None:
        reading = traits.multiclass(estimator)
        reading.forget()
        try:
            return check(reading, X, y)
        finally:
            estimator.last = reading.last

    return checked


@must("softmax.fit.reaches-optimum", CLASSIFIER, THREE, follows=(binary.OPTIMUM, binary.STEP))
@on_three_classes
def reaches_optimum(estimator: Estimator, X: Array, y: Array) -> str | None:
    r"""On three classes, the fit minimises the softmax loss, or each class's own loss against the rest.

    $$X^T (P - Y) / m + \lambda W = 0$$

    Both are sound, but they are different models with different probabilities.
    """
    try:
        return "one class against the rest" if convergence.converge(estimator, X, y).one_vs_rest else None
    except (Violation, Undecided):
        if "steps" not in estimator.knobs and convergence.stops_on_its_way(estimator):
            raise Inapplicable("it stops early, and takes no count of steps") from None
        if estimator.coefficients or "logit" in estimator.queries:
            raise
        # Normalised sigmoids do not reveal the scores behind them, so compare the probabilities themselves.
        binary_fit = convergence.study(estimator).model
        assert binary_fit
        got = estimator.fit(X, y, **dict(binary_fit.knobs) | {"penalty": 0.0, "steps": 6400}).ask(
            "probability", X
        )
        scores = np.column_stack(
            [with_ones(X) @ descent.optimum(LOGISTIC, with_ones(X), y == k) for k in range(3)]
        )
        if np.abs(got - answers.normalised_sigmoids(scores)).max() <= runs.NEAR:
            return "one class against the rest"
        raise


@must("softmax.fit.penalty-shrinks-weights", CLASSIFIER, THREE, follows=(binary.OPTIMUM, "shrinks-weights"))
@on_three_classes
def penalty_shrinks_weights(estimator: Estimator, X: Array, y: Array) -> None:
    """On three classes too, the penalised fit is the minimum of the loss plus a penalty of positive strength.

    Many implementations have separate code for two classes and for more.
    """
    answers.exposed_scores(traits.sketch(estimator, 3), estimator.probe(3)[0])
    binary.penalty_shrinks_weights(estimator, X, y)


@must("softmax.fit.scores-follow-coefficients", CLASSIFIER, THREE, follows=(binary.ALONE, "coefficients"))
@on_three_classes
def scores_follow_coefficients(estimator: Estimator, X: Array, y: Array) -> None:
    r"""Each class's decision value is what its exposed coefficients give.

    $$Z = b + XW$$

    Code that is right for two classes may return only one column for three.
    """
    answers.check_scores(estimator, X, y)


@must(
    "softmax.fit.probabilities-follow-scores",
    CLASSIFIER,
    THREE,
    follows=(binary.ALONE, "follow-scores", "coefficients"),
)
def probabilities_follow_scores(estimator: Estimator, X: Array, y: Array) -> None:
    """A multinomial fit's probabilities are the softmax of its scores. Only one-vs-rest may use sigmoids.

    Normalised sigmoids rank the classes as the softmax does, so the labels hide the mistake.
    """
    answers.check_every_class_has_a_probability(estimator)
    _check_probabilities(estimator, X, y)


@on_three_classes
def _check_probabilities(estimator: Estimator, X: Array, y: Array) -> None:
    answers.kinds(estimator, "probability")
    model, rows = convergence.trained(estimator, X, y), answers.new_rows(X)
    scores = answers.exposed_scores(model, rows)
    accepted = [SOFTMAX.response(scores), answers.normalised_sigmoids(scores), LOGISTIC.response(scores)]
    with suppress(Violation, Undecided):
        one_vs_rest = convergence.converge(estimator, *estimator.probe(3)).one_vs_rest
        accepted = accepted[1:] if one_vs_rest else accepted[:1]
    answers.check_probabilities(model, rows, *accepted)


@must(
    "softmax.fit.labels-follow-scores",
    CLASSIFIER,
    THREE,
    follows=(binary.ALONE, "follow-scores", "coefficients"),
)
@on_three_classes
def labels_follow_scores(estimator: Estimator, X: Array, y: Array) -> None:
    """Among three classes, the label is the most probable one.

    The maximum is taken along each row, across the classes.
    """
    answers.check_labels(estimator, X, y)


@must(
    "softmax.fit.matches-scikit-learn",
    CLASSIFIER,
    THREE,
    follows=(binary.OPTIMUM, "shrinks-weights"),
    full=True,
)
@on_three_classes
def matches_scikit_learn(estimator: Estimator, X: Array, y: Array) -> None:
    """The converged multinomial fit is scikit-learn's for the same objective.

    Scores are compared after subtracting each row's mean, which changes no probability.
    """
    answers.exposed_scores(traits.sketch(estimator, 3), estimator.probe(3)[0])
    binary.matches_scikit_learn(estimator, X, y)
