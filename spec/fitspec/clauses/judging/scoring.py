"""Compares the score that a fitted model gives itself with the score of its own predictions."""

import numpy as np

from fitspec.clauses.judging import convergence
from fitspec.clauses.registry import Violation
from fitspec.errors import Broken, Inapplicable, Raised, Undecided
from fitspec.oracles import counting, measures
from fitspec.oracles.conventions import scalings
from fitspec.oracles.families import LINEAR, LOGISTIC, Array, with_ones
from fitspec.targets.bound import numeric
from fitspec.targets.estimator import Estimator, Model, Scorer


def predictions(model: Model, X: Array) -> Array:
    queries = model.estimator.queries
    if "probability" in queries and "label" not in queries:
        return (model.ask("probability", X)[:, -1] >= 0.5).astype(int)
    return model.ask("value" if "value" in queries else "label", X).ravel()


def check(estimator: Estimator, X: Array, y: Array) -> None:
    if not (estimator.scorers and set(estimator.queries) - {"logit"}):
        raise Inapplicable("it has no method that scores its predictions")
    model = convergence.trained(estimator, X, y)
    # Fewer rows, moved and with some targets exchanged, show a score that is kept from an earlier call.
    rows = np.arange(len(X))[: max(3, len(X) * 2 // 3)]
    other = X[rows] * 0.75 + 0.25, np.where(rows % 3 == 0, y[::-1][rows], y[rows])
    checked = [
        _check_one(model, scorer, *data)
        for scorer in estimator.scorers
        for data in ([(X, y), other] if scorer.takes_data else [] if estimator.holds_out else [(X, y)])
    ]
    if not any(checked):
        raise Inapplicable("no method of its own gives a score as one number")


def ask(model: Model, scorer: Scorer, X: Array, y: Array) -> list[float]:
    """The score, from each way to call the method that gives one number."""
    found = []
    for code in scorer.codes:
        try:
            value = numeric(model.evaluate(code, X_new=X, y=y))
        except Broken:
            if scorer.takes_data:
                raise
        except Raised:
            continue
        else:
            found += [value.item()] if value is not None and value.size == 1 else []
    return found


def _check_one(model: Model, scorer: Scorer, X: Array, y: Array) -> bool:
    accepted = _accepted(model, X, y, predictions(model, X))
    got = ask(model, scorer, X, y)
    if not got or (scorer.measure and scorer.measure not in accepted):
        return False
    expected = accepted[scorer.measure] if scorer.measure else np.concatenate([*accepted.values()])
    if np.isclose(
        np.c_[got], expected, rtol=1e-3, atol=0.05 if scorer.rounds else 1e-4, equal_nan=True
    ).any():
        return True
    if scorer.measure is None:
        raise Undecided(f"what {scorer.name} measures is not recognised; name it after its measure")
    what = f"the {scorer.measure} that {scorer.name} gives; expected is that of its own predictions"
    raise Violation(what, got[0], expected[0], X_new=X, y_new=y)


def _accepted(model: Model, X: Array, y: Array, predicted: Array) -> dict[str, list[float]]:
    """For each measure, its value and then its recognised variants."""
    (m, n), family = X.shape, model.estimator.family
    losses = [c.multiple(m) * family.loss(model.estimate, with_ones(X), y) for c in scalings(family)]
    others = [sign * loss for loss in losses for sign in (1, -1)]
    if family is LOGISTIC:
        scores = counting.scores(y, predicted, 1) | {"accuracy": np.mean(y == predicted)}
        found = {name.replace("-", "_"): [value, 100 * value] for name, value in scores.items()}
        return found | {"others": [*others, np.mean(y != predicted), np.sum(y == predicted)]}
    assert family is LINEAR
    found = {name: [value] for name, value in measures.of(y, predicted).items()}
    (squares,), (r2,) = found["mean_squared_error"], found["r2_score"]
    unbiased = squares * m / np.float64(m - n - 1)  # divided by the degrees of freedom
    found["mean_squared_error"] += [squares / 2, unbiased]
    found["root_mean_squared_error"] += [np.sqrt(unbiased)]
    found["r2_score"] += [100 * r2, *measures.relatives_of_r2(y, predicted)]
    return found | {"others": [*others, 1 - unbiased / np.var(y, ddof=1)]}
