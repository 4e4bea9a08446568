"""One run of a trainer, and how near it ends to the optimum of a recognised objective."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitspec.clauses.judging import stepping
from fitspec.clauses.judging.traits import is_single, is_stochastic, training_rows
from fitspec.errors import Raised, TooFewRows
from fitspec.oracles import objectives
from fitspec.oracles.families import LOGISTIC, SOFTMAX, Array, with_ones
from fitspec.oracles.objectives import Objective
from fitspec.targets.estimator import Estimator, Model

# Relative distances from the optimum. The gap in the objective is their square.
REACHED = 1e-3
NEAR = 1e-2  # enough for a solver that is still closing in, or that has a stopping rule of its own
NOISY = 1e-1  # stochastic and subgradient steps get no nearer than about their rate
FAR = 0.5
STEPS = (200, 600, 1800, 6000, 24_000)


@dataclass(frozen=True)
class Fit:
    model: Model | None  # None if it raised
    objective: Objective
    steps: int = 0
    loss: float = np.inf  # as a multiple of the loss at θ = 0
    one_vs_rest: bool = False
    problem: Raised | None = None

    @property
    def error(self) -> float:
        return self.objective.error


def common(estimator: Estimator, X: Array) -> dict[str, Any]:
    """Whole batches, and no stopping before the count is up."""
    return {"batch": len(X)} | (
        {"tolerance": 1e-12, "patience": STEPS[-1]} if "steps" in estimator.knobs else {}
    )


def attempt(estimator: Estimator, X: Array, y: Array, penalties: bool, **knobs: Any) -> Fit:
    """One fit, and the objective that it is nearest to minimising."""
    steps = knobs.get("steps", 0)
    try:
        rows = training_rows(estimator, X, y)
        model = estimator.fit(X, y, **knobs)
        theta = model.theta
    except TooFewRows:
        raise
    except Raised as error:  # an overflow is a way to diverge
        return Fit(None, Objective(), steps, problem=error)
    X, y = X[rows], y[rows]
    family = SOFTMAX if theta.ndim > 1 else estimator.family
    losses = [family.loss(point, with_ones(X), y) for point in (theta, np.zeros(theta.shape))]
    fit = Fit(
        model, Objective(), steps, float(np.nan_to_num(losses[0] / losses[1], nan=np.inf, posinf=np.inf))
    )
    noise = REACHED if {"rate", "steps"} & set(estimator.knobs) or is_single(estimator) else 1e-9
    multiple = stepping.multiple(estimator, len(X)) if knobs.get("penalty") else None
    jitter = min(
        2 * (multiple or 1) * knobs.get("rate", 0) * knobs.get("penalty", 0), 0.2 * np.abs(theta).max()
    )
    # Beside the noise of random rows, five times as much would hide a penalty that is known to be on.
    leeway = 2 if knobs.get("penalty") and "penalty" in estimator.knobs and is_stochastic(estimator) else 5
    tables = [theta - theta.mean(axis=1, keepdims=True), theta] if theta.ndim > 1 else [theta]
    fits = [
        replace(fit, objective=objectives.identify(family, W, X, y, penalties, noise, jitter, leeway))
        for W in tables
    ]
    if theta.ndim > 1:
        apart = [
            objectives.identify(LOGISTIC, w, X, y == k, penalties, noise, jitter, leeway)
            for k, w in enumerate(theta.T)
        ]
        fits.append(replace(fit, objective=max(apart, key=lambda each: each.error), one_vs_rest=True))
    return min(fits, key=lambda each: each.error)
