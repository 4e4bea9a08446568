"""What holds for any rule that steps by the gradient, Adam and the like included."""

from contextlib import suppress

import numpy as np

from fitspec.clauses.judging import convergence
from fitspec.clauses.judging.stepping import data, take
from fitspec.clauses.judging.traits import ignores, is_direct, is_stochastic, sketch
from fitspec.clauses.registry import Violation, assert_within
from fitspec.errors import Raised
from fitspec.oracles import objectives
from fitspec.oracles.families import LINEAR
from fitspec.targets.estimator import Estimator


def check_settings_count(estimator: Estimator) -> None:
    """A solver that needs no rate or start may ignore them, but a few steps then take it most of the way."""
    if estimator.mode or "steps" not in estimator.knobs:
        return
    with suppress(Raised):
        usual = sketch(estimator)
        X, y, theta = usual.X, usual.y, usual.theta
        names = ["rate"] * estimator.rate_is_plain + ["start"] * ({"start", "rate"} <= set(estimator.knobs))
        for name in (name for name in names if ignores(estimator, name)):
            if is_direct(estimator) and convergence.converged(estimator, X, y) is None:
                return  # what is wrong with it is where it ends
            if objectives.identify(estimator.family, theta, X, y, X.shape[1] > 4, 0.0).error > 0.1:
                raise Violation(f"the {name} that it is given has no effect", theta, "a different fit")


def check_it_rests(estimator: Estimator) -> None:
    """Where the gradient is exactly zero, no rule that is built on the gradient moves.

    On scaled columns it is zero only to rounding, which Adam would blow up to a whole step.
    """
    other_data = estimator.holds_out or estimator.rescales
    if not {"rate", "steps"} <= set(estimator.knobs) or other_data or is_stochastic(estimator):
        return
    X = np.repeat(data(estimator.family, 4, estimator.shape.features(2))[0], 2, axis=0)
    y = np.resize([-1.0, 1] if estimator.family is LINEAR else [0, 1], len(X))
    with suppress(Raised):
        step = take(estimator, X, y)
        noiseless = np.array_equal(estimator.fit(X, y, **step.model.knobs, seed=1).theta, step.model.theta)
        if noiseless and not step.start.any() and np.abs(step.move).max() > 1e-2:
            # An L1 penalty that cannot be turned off may take a side at zero.
            fit = convergence.converged(estimator, *estimator.probe())
            move = step.move * (np.arange(len(step.move)) == 0) if fit and fit.objective.l1 else step.move
            step.model.show()
            what = "one step from the optimum, divided by the rate (intercept first)"
            assert_within(-move, 0 * move, 1e-2, what, X=X, y=y)


def check_rate_reaches_every_parameter(estimator: Estimator) -> None:
    """At next to no rate, one parameter does not go on learning while another stands still."""
    readable = estimator.coefficients and not estimator.rescales
    if not (estimator.rate_is_plain and "steps" in estimator.knobs and readable):
        return
    X, y = data(estimator.family, 7, estimator.shape.features(2))
    with suppress(Raised):
        first, third, other, later = (take(estimator, X, each, k) for each in (y, 1 - y) for k in (1, 3))
        drift = third.start - first.start
        learnt = np.abs(drift - (later.start - other.start))  # what shrinking the weights cannot explain
        if learnt.max() > 1e-2 and learnt.min() < 1e-4:
            third.model.show()
            what = "the change from the first step to the third, at a tiny rate (intercept first)"
            assert_within(drift, 0 * drift, 1e-4, what, X=X, y=y)


def check_step_is_symmetric(estimator: Estimator) -> None:
    """Descent on scaled or centred columns, and Newton's method, step by P·∇J with a symmetric P.

    A sum that is carried over from one parameter's slope to the next gives a triangular P.
    """
    n = estimator.shape.features(2)
    if not {"rate", "steps"} <= set(estimator.knobs) or n > 3:
        return
    X, y = data(estimator.family, 9, n, other=True)
    with suppress(Raised):
        steps = [take(estimator, X, np.where(np.arange(9) == row, 1 - y, y)) for row in range(9)]
        gradients, moves = np.array([(step.gradient, step.move) for step in steps]).swapaxes(0, 1)
        P = np.linalg.lstsq(gradients, moves, rcond=1e-3)[0]
        linear = np.linalg.cond(P) < 1e3 and np.abs(gradients @ P - moves).max() < 1e-3 * np.abs(moves).max()
        # Only a fit that arrives shows that its parameters were read in the right coordinates.
        if linear and np.abs(P - P.T).max() > 0.05 * np.abs(P).max() and convergence.arrives(estimator):
            step = steps[0]
            step.model.show()
            what = "one step, divided by the rate, mixes the parameters' slopes (intercept first)"
            raise Violation(what, -step.move, -np.diag(P) * step.gradient, X=X, y=step.model.y)
