"""Turns a trainer's penalty on, strongly enough for its form to show."""

from contextlib import suppress

import numpy as np

from fitspec.clauses.judging import convergence, reported, runs, variations
from fitspec.clauses.judging.runs import Fit
from fitspec.clauses.registry import Violation
from fitspec.errors import Inapplicable, Refused, Undecided
from fitspec.oracles.families import Array, with_ones
from fitspec.targets.estimator import Estimator, Model

# The size of the weights with the penalty on, as a share of their size without it.
CLEARLY_SHRUNK, SHRUNK, UNCHANGED = 0.9, 0.98, 0.9999


def check(estimator: Estimator, X: Array, y: Array) -> None:
    if estimator.rescales:  # a penalty can be judged only once the scaling is understood
        with suppress(Violation):
            convergence.converge(estimator, X, y)
    plain = None if "rate" in estimator.knobs else convergence.converged(estimator, X, y)
    if plain and plain.error > runs.NOISY:
        raise Inapplicable("it stops too early for a penalty to show")
    strength, fit = _strong_enough(estimator, X, y)
    on = fit.model
    assert on
    share = _share(on)
    if share < SHRUNK:
        variations.check_strength_ignores_rate(fit)
        reported.check_own_objective(estimator, X, y)
        if "rate" not in estimator.knobs:
            _check_unequal_columns(estimator, on, strength)
    elif share > 1.01 or (share > UNCHANGED and estimator.penalty_is_plain):
        off = _without_penalty(on)
        on.show()
        what = "the fit with the penalty on; expected smaller weights than without"
        raise Violation(what, on.theta, off, penalty=strength)
    elif share > UNCHANGED:
        raise Inapplicable("its penalty strength has no effect at its other settings")


def _strong_enough(estimator: Estimator, X: Array, y: Array) -> tuple[float, Fit]:
    """A penalty that hardly moves the fit is near the optimum whichever weights it falls on."""
    weak, strong = convergence.strengths(len(X))
    fit = convergence.converge(estimator, X, y, weak)
    assert fit.model
    share = _share(fit.model)
    # Under a stronger L1 penalty, too few weights may be left to tell its strength by.
    if share < (SHRUNK if fit.objective.l1 else CLEARLY_SHRUNK):
        return weak, fit
    try:
        return strong, convergence.converge(estimator, X, y, strong)
    except (Refused, Undecided) as error:
        if share < SHRUNK:
            return weak, fit
        if isinstance(error, Refused):
            raise Inapplicable("it refuses a strength that is large enough to show") from None
        raise


def _without_penalty(on: Model) -> Array:
    return on.estimator.fit(on.X, on.y, **dict(on.knobs) | {"penalty": 0.0}).theta


def _share(on: Model) -> float:
    off = _without_penalty(on)
    return float(min(np.linalg.norm(on.theta[part:]) / np.linalg.norm(off[part:]) for part in (0, 1)))


def _check_unequal_columns(estimator: Estimator, on: Model, strength: float) -> None:
    """Columns of different sizes get the same penalty, unless the fit first makes them equal."""
    X = on.X * np.resize([2, 1, 0.5], on.X.shape[1])
    scores = with_ones(X) @ estimator.fit(X, on.y, **on.knobs).theta
    expected = with_ones(on.X) @ on.theta
    if not np.allclose(scores, expected, atol=runs.NEAR * np.abs(expected).max()):
        with suppress(Undecided):
            convergence.converge(estimator, X, on.y, strength)
