"""Compares what a fitted model answers with what its parameters imply."""

from contextlib import suppress

import numpy as np

from fitspec.clauses.judging import convergence, traits
from fitspec.clauses.registry import Violation, assert_within
from fitspec.errors import Inapplicable, Raised, Undecided
from fitspec.oracles import bounds
from fitspec.oracles.families import LOGISTIC, Array, with_ones
from fitspec.strategies import single
from fitspec.targets.estimator import Estimator, Model


def new_rows(X: Array) -> Array:
    """Rows that were not trained on: three easy ones, then many spread around the data."""
    easy = np.array([[2.0], [0], [1]]) * np.ones(X.shape[1])
    spread = np.random.default_rng(0).normal(
        X.mean(axis=0), 1.5 * X.std(axis=0), (8 if X.size < 16 else 80, X.shape[1])
    )
    return np.vstack([easy, single(np.round(spread * 8) / 8)])


def kinds(estimator: Estimator, *wanted: str) -> list[str]:
    if estimator.unanswered:
        raise Undecided(estimator.unanswered)
    found = [kind for kind in wanted if kind in estimator.queries]
    if not found:
        raise Inapplicable(f"it has no method that gives a {' or a '.join(wanted)}")
    return found


def margin(model: Model, rows: Array) -> Array:
    """How far rounding, or a small constant added to a column's scale, could move each row's scores."""
    where = model.estimator.coefficients
    sizes = np.abs(with_ones(rows)) + np.abs(with_ones(model.X)).max(axis=0)
    bound = bounds.scores(model.estimate, sizes, bounds.SINGLE).reshape(len(rows), -1).max(axis=1)
    return (bound + 8 * bounds.SINGLE) * (1 if where and where.trusted and not where.rescaled else 100)


def compare(model: Model, got: Array, expected: Array, tolerance: Array, rows: Array, what: str) -> None:
    """Row by row, so that a failure shows one row."""
    if len(np.shape(got)) != len(np.shape(expected)):
        assert_within(got, expected, 0, X_new=rows)
    for answer, truth, slack, row in zip(got, expected, tolerance, rows, strict=True):
        try:
            assert_within(answer, truth, slack, what, X_new=[row])
        except Violation:
            call = model.estimator.last
            model.estimator.last = call and call._replace(variables={**call.variables, "X_new": row[None]})
            raise


def check_rows_are_independent(estimator: Estimator, X: Array, y: Array) -> None:
    asked = kinds(estimator, "value", "probability", "logit", "label")
    model, rows = convergence.started(estimator, X, y), new_rows(X)
    for kind in asked:
        together = model.ask(kind, rows)
        clear = np.abs(with_ones(rows) @ model.estimate).reshape(len(rows), -1).min(axis=1) > margin(
            model, rows
        )
        for part in (slice(0, 1), slice(0, 2), slice(1, 2), slice(2, len(rows) // 2)):
            tolerance = np.where(clear, 0, np.inf) if kind == "label" else margin(model, rows)
            what = f"the {kind} in this batch; expected is what it gives among other rows"
            got = model.ask(kind, rows[part])
            assert_within(
                got,
                together[part],
                tolerance[part].reshape(-1, *[1] * (got.ndim - 1)),
                what,
                X_new=rows[part],
            )


def exposed_scores(model: Model, rows: Array) -> Array:
    """Xθ by the parameters that it exposes, or else by its logits."""
    where = model.estimator.coefficients
    if where and where.trusted:
        return with_ones(rows) @ model.theta
    if "logit" in model.estimator.queries:
        return model.two_class(model.ask("logit", rows))
    raise Inapplicable("it exposes no coefficients in units that are understood")


def check_scores(estimator: Estimator, X: Array, y: Array) -> None:
    (kind,) = kinds(estimator, "value", "logit")
    if not (estimator.coefficients and estimator.coefficients.trusted):
        raise Inapplicable("it exposes no coefficients in units that are understood")
    model, rows = convergence.trained(estimator, X, y), new_rows(X)
    got = model.two_class(model.ask(kind, rows))
    compare(
        model,
        got,
        exposed_scores(model, rows),
        margin(model, rows),
        rows,
        f"its coefficients are {_short(model.theta)}",
    )


def check_labels(estimator: Estimator, X: Array, y: Array) -> None:
    kinds(estimator, "label")
    model, rows = convergence.trained(estimator, X, y), new_rows(X)
    if "probability" in estimator.queries:
        p = model.ask("probability", rows)
        table = np.column_stack([1 - p, p]) if p.shape[1] == 1 else p
    else:
        scores = exposed_scores(model, rows)
        table = np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores
    runner_up, top = np.sort(table)[:, -2:].T
    close = ~(top - runner_up > 2 * margin(model, rows))
    compare(
        model,
        model.ask("label", rows),
        table.argmax(axis=1),
        np.where(close, np.inf, 0),
        rows,
        f"its coefficients are {_short(model.estimate)}",
    )


def normalised_sigmoids(scores: Array) -> Array:
    p = LOGISTIC.response(scores)
    return p / p.sum(axis=1, keepdims=True)


def check_probabilities(model: Model, rows: Array, *accepted: Array) -> None:
    """Against the first of the accepted tables, unless another one fits."""
    got = model.ask("probability", rows)
    moderate = np.abs(exposed_scores(model, rows)).reshape(len(rows), -1).max(axis=1) <= 8
    tolerance = np.where(moderate, margin(model, rows), np.inf)
    for expected in reversed(accepted):
        try:
            compare(
                model,
                got,
                expected[:, -got.shape[1] :],
                tolerance,
                rows,
                f"its coefficients are {_short(model.theta)}",
            )
        except Violation:
            if expected is accepted[0]:
                raise
        else:
            return


def check_every_class_has_a_probability(estimator: Estimator) -> None:
    """A model that predicts three labels is no binary classifier."""
    if {"label", "probability"} <= set(estimator.queries):
        with suppress(Raised):
            model = traits.sketch(estimator, 3)
            rows = new_rows(model.X) * 4
            if len(np.unique(model.ask("label", rows))) == 3:
                columns = model.ask("probability", rows).shape[1]
                assert_within(columns, 3, 0, "the number of probabilities for each row", X_new=rows)


def _short(theta: Array) -> str:
    return f"{np.round(theta, 4).tolist()}, intercept first"
