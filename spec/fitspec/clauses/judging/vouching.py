"""A trainer that arrives can show that a gradient was called in a way that its author never meant."""

from contextlib import suppress

import numpy as np

from fitspec.clauses.judging import convergence, runs, traits
from fitspec.errors import Inapplicable, Raised, Undecided
from fitspec.oracles.families import with_ones
from fitspec.targets.bound import Function
from fitspec.targets.estimator import Estimator


def trainer_for(gradient: Function) -> Estimator | None:
    """One that steps by this gradient alone, yet comes to rest where, as it is bound, it is not zero."""
    if gradient.strict or not gradient.operation.endswith("_gradient"):
        return None
    peers = [peer for peer in gradient.peers if not peer.doubt]
    callers = [peer for peer in peers if isinstance(peer, Estimator) and peer.calls(gradient)]
    others = [peer for peer in peers if peer.operation.endswith("_gradient") and peer is not gradient]
    with suppress(Raised, Undecided, Inapplicable):
        if callers and all(not any(map(c.calls, others)) and _rests_elsewhere(c, gradient) for c in callers):
            return callers[0]
    return None


def _rests_elsewhere(trainer: Estimator, gradient: Function) -> bool:
    steps_by_it = "rate" in trainer.knobs and not traits.ignores(trainer, "rate")
    X, y = trainer.probe()
    fit = steps_by_it and convergence.converged(trainer, X, y)
    if not (fit and fit.model) or fit.error > runs.REACHED or fit.objective.penalised:
        return False
    first = int(fit.objective.intercept != "free")
    theta, design = fit.model.theta[first:], with_ones(X)[:, first:]
    if not gradient.operation.startswith(trainer.family.name) or (first and gradient.shape.ones):
        return False
    there, at_zero = (np.linalg.norm(gradient(point, design, y)) for point in (theta, 0 * theta))
    return bool(there > runs.NOISY * at_zero)
