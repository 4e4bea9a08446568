"""Whatever fits a linear or a binary logistic model: an estimator, or a training function under any name.

Here X holds the features alone, and θ starts with the intercept.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from fitspec.clauses.judging import (
    answers,
    any_rule,
    batches,
    convergence,
    peers,
    penalties,
    reported,
    runs,
    scoring,
    stepping,
    summary,
    variations,
)
from fitspec.clauses.registry import Property, Violation, assert_within, must, should
from fitspec.errors import Inapplicable, Raised, Undecided
from fitspec.oracles import bounds, descent
from fitspec.oracles.families import LINEAR, LOGISTIC, Array, Family, with_ones
from fitspec.strategies import Inputs, Listed, listed
from fitspec.strategies.problems import by_hand, fits
from fitspec.targets.estimator import Estimator

STEP, OPTIMUM, ALONE = "steps-along-gradient", "reaches-optimum", "predicts-rows-independently"
of_either_sign = partial(fits, mirrored=True)


def both(
    name: str,
    inputs: Callable[[Family], Inputs] | None = None,
    follows: tuple[str, ...] = (),
    full: bool = False,
) -> Callable[[Property], Property]:
    linear, logistic = (
        must(f"{family.name}.fit.{name}", operation, inputs and inputs(family), follows=follows, full=full)
        for family, operation in ((LINEAR, "LinearRegression"), (LOGISTIC, "LogisticRegression"))
    )
    return lambda check: logistic(linear(check))


@both(ALONE, fits)
def predicts_rows_independently(estimator: Estimator, X: Array, y: Array) -> None:
    """The answer for a row does not depend on the other rows in the batch.

    New data must be scaled by the training data's statistics, not by its own. Predicting on the training
    set hides the difference.
    """
    answers.check_rows_are_independent(estimator, X, y)


@both("scores-follow-coefficients", of_either_sign, follows=(ALONE,))
def scores_follow_coefficients(estimator: Estimator, X: Array, y: Array) -> None:
    r"""Predictions and decision values are what the exposed coefficients give.

    $$z = b + Xw$$

    People read the coefficients to understand the model, and copy them to deploy it.
    """
    answers.check_scores(estimator, X, y)


@must(
    "logistic.fit.probabilities-follow-scores",
    "LogisticRegression",
    fits(LOGISTIC),
    follows=(ALONE, "coefficients"),
)
def probabilities_follow_scores(estimator: Estimator, X: Array, y: Array) -> None:
    r"""The probability of class 1 is the sigmoid of the score, and that of class 0 is the rest.

    $$p = \sigma(b + Xw)$$

    Labels come out right from any increasing function of the score. Probabilities do not.
    """
    answers.kinds(estimator, "probability")
    model, rows = convergence.trained(estimator, X, y), answers.new_rows(X)
    p = LOGISTIC.response(answers.exposed_scores(model, rows))
    accepted = [np.column_stack([1 - p, p])]
    if estimator.one_vs_rest:  # each class has a model of its own
        scores = with_ones(rows) @ model.table
        accepted += [LOGISTIC.response(scores), answers.normalised_sigmoids(scores)]
    answers.check_probabilities(model, rows, *accepted)


@must(
    "logistic.fit.labels-follow-scores",
    "LogisticRegression",
    fits(LOGISTIC),
    follows=(ALONE, "coefficients", "follow-scores"),
)
def labels_follow_scores(estimator: Estimator, X: Array, y: Array) -> None:
    """The label is the more probable class.

    A threshold of ½ belongs on the probability, and one of 0 on the score.
    """
    answers.check_labels(estimator, X, y)


@both(STEP)
def steps_along_gradient(estimator: Estimator) -> None:
    r"""A step is the rate times the gradient of a mean or summed loss, for every m and parameter.

    $$\theta_1 - \theta_0 = -\alpha c \nabla J(\theta_0), \quad c \in \{1, 2, m, 2m\}$$

    A wrong divisor or a doubled update still converges to the right place, so only a single step shows it.
    The rate, and θ₀ if the trainer takes one, are those that it is given.
    """
    any_rule.check_settings_count(estimator)
    if stepping.multiple(estimator, 3) is None:
        any_rule.check_it_rests(estimator)
        any_rule.check_rate_reaches_every_parameter(estimator)
        any_rule.check_step_is_symmetric(estimator)
    stepping.check(estimator)
    batches.check(estimator)


@both("updates-together", follows=(STEP,))
def updates_together(estimator: Estimator) -> None:
    """Identical columns get identical updates, and a column of ones gets the intercept's.

    If one parameter moves before the next one's gradient is computed, the later one sees a smaller error.
    """
    multiple = stepping.multiple(estimator, 3)
    if not multiple:
        raise Inapplicable("its step is not a fixed multiple of the gradient")
    x, y = stepping.data(estimator.family, 3, 1)
    n = estimator.shape.features(3)
    twins = [1, 1] if n == 2 else [1] * (n - 1) + [0]  # among the columns of ones and x
    X = with_ones(x)[:, twins]
    step, count = stepping.take(estimator, X, y), estimator.fewest_steps
    with suppress(Violation, Undecided):
        if convergence.study(estimator).objective.penalised:
            raise Inapplicable("its penalty cannot be turned off")
    knobs = dict(step.model.knobs) | {"rate": float(f"{0.1 / multiple / count:.1g}"), "penalty": 0.0}
    for steps in (1, 3):
        move = estimator.fit(X, y, **knobs | {"steps": steps * count}).theta - step.start
        expected = move[[0, *twins]]
        if twins[-1] == 0 and not (estimator.coefficients and abs(move[0]) > 1e-6 * np.abs(move).max()):
            expected[-1] = move[-1]
        # A penalty too small to be found in the fit still parts a column of ones from the intercept.
        shares = np.where([False, *np.equal(twins, 0)], 3e-3, stepping.slack(estimator) / 30)
        tolerance = shares * (np.abs(move).max() + np.abs(step.start).max())
        assert_within(
            move,
            expected,
            tolerance,
            f"the change after {steps * count} steps (intercept first)".replace(" 1 steps", " one step"),
            X=X,
            y=y,
        )


@both("takes-every-step")
def takes_every_step(estimator: Estimator) -> None:
    """Far from the optimum, asking for more steps moves the parameters further.

    A `return` indented into the loop ends training after one step. `=` for `-=` forgets all but the last.
    """
    X, y = stepping.data(estimator.family, 3, estimator.shape.features(1))
    multiple = stepping.multiple(estimator, len(X))
    if not multiple:
        raise Inapplicable("its step is not a fixed multiple of the gradient")
    step, count = stepping.take(estimator, X, y), estimator.fewest_steps
    for share in (0.02, 0.2):  # no stopping rule ends both a short and a long first step
        knobs = dict(step.model.knobs) | {"rate": float(f"{share / multiple / count:.1g}")}
        few, many = (estimator.fit(X, y, **knobs | {"steps": steps * count}).theta for steps in (1, 10))
        if not np.array_equal(few, many):
            break
    near = 0.15 * np.abs(few - step.start).max() if share == 0.02 else 0
    if step.move.any() and np.abs(many - few).max() <= near:
        raise Violation(
            "ten times the steps end at the same place", many, "a point nearer the optimum", X=X, y=y
        )


@both("uses-every-row")
def uses_every_row(estimator: Estimator) -> None:
    """Changing the target of the first row, or of the last, changes the fit.

    A loop that starts at 1, or batches that drop the remainder, silently train on less data.
    """
    if estimator.holds_out:
        raise Inapplicable("it holds rows out for validation")
    X, y = by_hand(LOGISTIC, estimator.shape.features(2))
    X, y = np.vstack([X + 1, X[3] + 1]), np.append(y, 1).astype(float if estimator.family is LINEAR else int)
    knobs = estimator.gentle(X) | {"batch": 3, "steps": 300, "penalty": 0.0}
    before = estimator.fit(X, y, **knobs).estimate
    moved = {}
    for row in (0, len(y) - 1, len(y) // 2):
        changed = np.where(np.arange(len(y)) == row, 1 - y, y)
        with suppress(Raised):  # the change may separate the classes
            moved[row] = not np.array_equal(estimator.fit(X, changed, **knobs).estimate, before)
    if not (before.any() and any(moved.values())):
        raise Inapplicable("it does not train on so few rows")
    for row in (row for row in moved if not moved[row]):
        stops = np.array_equal(estimator.fit(X, y, **knobs | {"steps": 600}).estimate, before)
        others = (estimator.fit(X, y, **knobs, seed=seed).estimate for seed in range(1, 6))
        if stops and not all(np.array_equal(other, before) for other in others):
            raise Inapplicable("it draws rows at random, and stops before it has drawn them all")
        raise Violation(f"y[{row}] has no effect on the fit", before, "a different fit", X=X, y=y)


@both("keeps-its-digits", fits)
def keeps_its_digits(estimator: Estimator, X: Array, y: Array) -> None:
    """The coefficients are not rounded to a few decimal places.

    For a feature in the thousands, the whole coefficient lies beyond the second decimal.
    """
    model = convergence.trained(estimator, X, y)
    if model.coefficients is None:
        raise Inapplicable("it exposes no coefficients")
    theta, optimum = model.coefficients, descent.optimum(estimator.family, with_ones(X), y)
    rounded = np.abs(theta - np.round(theta, 6)) <= 4 * bounds.DOUBLE * np.abs(theta)
    if theta[1:].any() and rounded[1:].all() and not np.allclose(theta, optimum, rtol=1e-9):
        model.show()
        raise Violation("the coefficients (intercept first)", theta, optimum)


@both(OPTIMUM, of_either_sign, follows=(STEP, "its-digits", "every-row", "every-step", ALONE))
def reaches_optimum(estimator: Estimator, X: Array, y: Array) -> str | None:
    r"""Given a safe rate and enough steps, the fit minimises the loss, or the loss plus a penalty.

    $$\nabla J(\theta) + \lambda_2 \theta + \lambda_1 \mathrm{sign}(\theta) = 0$$

    Stopping short at the default settings is not a fault. Heading anywhere else is, and so is a
    negative strength. An earlier fit of the same object changes nothing, and a row's weight counts as
    repeats of that row.
    """
    fit = convergence.converge(estimator, X, y)
    # The probe's columns are all of one size, which hides a mistake in undoing a scaling.
    if estimator.rescales and X.shape[1] > 1 and fit.error <= runs.REACHED and not fit.objective.penalised:
        with suppress(Undecided):
            convergence.converge(estimator, X * np.resize([1.5, 1, 0.75], X.shape[1]), y)
    if estimator.note:
        return None
    variations.check_second_fit(fit)
    variations.check_row_weights(fit)
    summary.name_objective(estimator)
    return summary.at_defaults(estimator)


@both("learns-its-intercept", fits, follows=(STEP,))
def learns_its_intercept(estimator: Estimator, X: Array, y: Array) -> None:
    """A model that has an intercept fits it.

    An intercept that is never updated forces the fit through the origin.
    """
    if not (estimator.coefficients and estimator.coefficients.has_intercept) or estimator.optional_intercept:
        raise Inapplicable("it need not have an intercept")
    others = {each.name for each in estimator.siblings(estimator.operation)} - {estimator.name}
    if estimator.is_class and others and "rate" not in estimator.knobs:
        raise Inapplicable("the intercept may be for another of its methods")
    model = convergence.trained(estimator, X, y)
    if model.estimate[0] == 0 and model.estimate.any():
        model.show()
        raise Violation("the intercept", 0.0, descent.optimum(estimator.family, with_ones(X), y)[0])


@both("penalty-shrinks-weights", fits, follows=(OPTIMUM,))
def penalty_shrinks_weights(estimator: Estimator, X: Array, y: Array) -> None:
    """With its penalty on, the fit is the minimum of the loss plus an L1 or L2 penalty of positive strength.

    The strength is often zero by default, so a wrong sign goes unnoticed. If the trainer calls a penalised
    loss of its own, that is the one to minimise. The strength does not depend on the rate.
    """
    if "penalty" not in estimator.knobs:
        raise Inapplicable("it takes no penalty")
    penalties.check(estimator, X, y)


def _losses(family: Family) -> Inputs:
    def inputs(estimator: Estimator, seed: int) -> list[Listed]:
        sets = [by_hand(family, n) for n in map(estimator.shape.features, (3, 1))]
        cases = [[{"X": X, "y": y, "penalty": penalty} for penalty in (0.0, 0.25)] for X, y in sets]
        return [Listed(cases[0], smaller=cases[1])]

    return inputs


@both("reports-its-loss", _losses)
def reports_its_loss(estimator: Estimator, X: Array, y: Array, penalty: float) -> None:
    """The last loss that it records is its model's, with the penalty that it minimises or with none.

    The curve of losses is how people judge training, and nothing in the fit itself depends on it.
    """
    reported.check(estimator, X, y, penalty)


@both("scores-itself", fits)
def scores_itself(estimator: Estimator, X: Array, y: Array) -> None:
    """A method that scores the fitted model gives the measure that it names, of the model's own predictions.

    A wrong R² or accuracy misleads whoever compares models, however right the fit is.
    """
    scoring.check(estimator, X, y)


@both("matches-scikit-learn", fits, follows=(OPTIMUM,), full=True)
def matches_scikit_learn(estimator: Estimator, X: Array, y: Array) -> None:
    """The converged fit is scikit-learn's for the same objective.

    The penalty is matched to the one found in the fit, whatever the two call it.
    """
    fit = convergence.converge(estimator, X, y, 0.05)
    objective = fit.objective
    if (
        not fit.model
        or fit.error > runs.NEAR
        or objective.l1
        or objective.intercept not in ("free", "absent")
        or fit.one_vs_rest
    ):
        raise Inapplicable("it does not converge on an objective that scikit-learn shares")
    X, y = fit.model.X, fit.model.y
    expected = peers.scores(estimator.family, X, y, objective.l2, objective.intercept == "free")
    got = with_ones(X) @ fit.model.theta
    got = got - got.mean(axis=1, keepdims=True) if got.ndim > 1 else got
    assert_within(got, expected, 10 * max(fit.error, runs.REACHED) * np.abs(expected).max(), "the scores")


@must(
    "logistic.fit.keeps-its-labels",
    "LogisticRegression",
    listed(dict(zip("Xy", by_hand(LOGISTIC), strict=True))),
    follows=("labels-follow-scores", ALONE),
)
def keeps_its_labels(estimator: Estimator, X: Array, y: Array) -> None:
    """A classifier that has `classes_` lists its labels there in order, and predicts those labels.

    Labels need not be 0 and 1, and the position of a class is not its name.
    """
    if "classes_" not in estimator.exposes:
        raise Inapplicable("it has no classes_")
    answers.kinds(estimator, "label")
    try:
        model = estimator.fit(X, 4 * y + 3, **estimator.gentle(X) | {"steps": 300, "penalty": 0.0})
        scores = with_ones(X) @ model.theta
    except Raised:
        raise Inapplicable("it accepts only the labels 0 and 1") from None
    if scores.ndim > 1 or not np.all(np.abs(scores) < 10):
        raise Inapplicable("it takes the labels as numbers")
    close = np.where(np.abs(scores) <= answers.margin(model, X), np.inf, 0)
    assert_within(model.ask("label", X), np.where(scores > 0, 7, 3), close, "the labels for X", y=4 * y + 3)


@should("logistic.fit.saturates", "LogisticRegression", fits(LOGISTIC), follows=(ALONE, "follow-scores"))
def saturates(estimator: Estimator, X: Array, y: Array) -> None:
    """Far from the data, probabilities are still numbers from 0 to 1.

    One outlier should not turn a batch of predictions into NaN or an exception.
    """
    kind = answers.kinds(estimator, "probability", "label")[0]
    rows = np.array([[1e4], [-1e4]]) * np.eye(X.shape[1])[0]
    got = convergence.trained(estimator, X, y).ask(kind, rows)
    if not np.all((got >= 0) & (got <= 1)):
        raise Violation("", got, "numbers from 0 to 1", X_new=rows)
