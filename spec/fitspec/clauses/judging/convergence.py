"""The converged fit on a data set. Several clauses need it, so each trial runs once."""

from contextlib import suppress

import numpy as np

from fitspec.clauses.judging.runs import NEAR, NOISY, Fit
from fitspec.clauses.judging.traits import is_stochastic
from fitspec.clauses.judging.trial import Trial
from fitspec.clauses.registry import Violation
from fitspec.errors import Inapplicable, OtherObjective, Raised, Stopped, Undecided
from fitspec.oracles.families import Array
from fitspec.targets.estimator import Estimator, Model


def strengths(m: int) -> tuple[float, float]:
    """Penalties that move the fit clearly: the second is for one that is divided by m."""
    return 0.05, 0.05 * m


def converge(estimator: Estimator, X: Array, y: Array, penalty: float = 0.0) -> Fit:
    """A fit at or on its way to a recognised optimum. Raises `Violation` or `Undecided` if there is none."""
    key = ("fit", X.tobytes(), y.tobytes(), penalty if "penalty" in estimator.knobs else 0.0)
    if key not in estimator.memo:
        try:
            estimator.memo[key] = Trial(estimator, X, y, penalty, _may_hide_penalty(estimator, X)).run()
        except (Violation, Undecided) as error:
            estimator.memo[key] = (error, estimator.last)
    if isinstance(estimator.memo[key], tuple):
        problem, estimator.last = estimator.memo[key]
        raise problem
    return estimator.memo[key]


def study(estimator: Estimator) -> Fit:
    """The fit on the probe, with any penalty that can be turned off turned off."""
    return converge(estimator, *estimator.probe())


def arrives(estimator: Estimator) -> bool:
    """Whether it gets as near to an optimum as its kind of step allows."""
    try:
        fit = converged(estimator, *estimator.probe())
        return bool(fit and fit.error <= (NOISY if is_stochastic(estimator) else NEAR))
    except (Stopped, OtherObjective, Inapplicable):
        return False


def stops_on_its_way(estimator: Estimator) -> bool:
    return bool(converged(estimator, *estimator.probe())) and not arrives(estimator)


def _may_hide_penalty(estimator: Estimator, X: Array) -> bool:
    """A penalty with no knob can be told from a fault only where there are equations to spare."""
    if X.shape[1] > 4 or estimator.shape.width:
        return X.shape[1] > 4
    with suppress(Violation, Raised):
        return study(estimator).objective.penalised
    return False


def converged(estimator: Estimator, X: Array, y: Array, penalty: float = 0.0) -> Fit | None:
    """The same on these very data, for clauses that leave it to another to say why there is none."""
    try:
        fit = converge(estimator, X, y, penalty)
    except (Stopped, OtherObjective):
        raise
    except (Violation, Undecided, Raised):
        return None
    return fit if fit.model and np.array_equal(fit.model.X, X) else None


def trained(estimator: Estimator, X: Array, y: Array) -> Model:
    """The best model to be had, for clauses that do not depend on its being the right one."""
    fit = converged(estimator, X, y)
    return _usable(fit.model) if fit and fit.model else started(estimator, X, y)


def started(estimator: Estimator, X: Array, y: Array) -> Model:
    """A model that has had a short, safe training."""
    return _usable(estimator.fit(X, y, **estimator.gentle(X) | {"steps": 100}))


def _usable(model: Model) -> Model:
    if not np.all(np.abs(model.estimate) < 1e6):
        raise Inapplicable("its fit diverges")
    return model.held()
