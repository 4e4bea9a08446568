"""Says in words which objective a trainer minimises, and how near it gets at its defaults."""

from contextlib import suppress

import numpy as np

from fitspec.clauses.judging import convergence, runs
from fitspec.clauses.registry import Violation
from fitspec.errors import Raised, Undecided
from fitspec.oracles.families import LINEAR
from fitspec.oracles.objectives import Objective
from fitspec.strategies.problems import probe
from fitspec.targets.estimator import Estimator


def name_objective(estimator: Estimator) -> None:
    """Sets the estimator's convention."""
    objective = convergence.study(estimator).objective
    terms: list[str] = []
    with suppress(Violation, Undecided, Raised):
        objective, terms = _penalties(estimator)
    intercept = "" if objective.intercept == "free" else f"; the intercept is {objective.intercept}"
    loss = "half mean squared error" if estimator.family is LINEAR else "mean cross-entropy"
    estimator.note = f"minimises {loss}{''.join(terms)}{intercept}"
    standard = [" + L2, strength 1/m"] if estimator.family is not LINEAR and estimator.is_class else []
    estimator.by_the_book = terms == standard and not intercept


def _penalties(estimator: Estimator) -> tuple[Objective, list[str]]:
    """The default strength may be too small or too large to measure, so a convenient one is scaled to it.

    A set of half the size shows whether the penalty is divided by the number of rows.
    """
    X, y = estimator.probe()
    default = 0 if estimator.penalty_is_off else estimator.knobs.get("penalty") or 0
    objective, strength, scale = convergence.study(estimator).objective, 0.0, 1.0
    for strength in convergence.strengths(len(X)) if default else ():
        objective = convergence.converge(estimator, X, y, strength).objective
        scale = (1 / default if estimator.inverse_penalty else default) / strength
        if objective.l1 + objective.l2 > runs.NEAR:
            break
    if not objective.penalised:
        return objective, []
    half = convergence.converge(
        estimator, *probe(estimator.family, len(X) // 2, X.shape[1]), strength
    ).objective
    per_row = half.l1 + half.l2 > 1.5 * (objective.l1 + objective.l2)
    sizes = {"L2": objective.l2 * scale, "L1": objective.l1 * scale}
    texts = {
        name: f"{size * len(X):.2g}/m" if per_row else f"{size:.2g}" for name, size in sizes.items() if size
    }
    return objective, [f" + {name}, strength {text}" for name, text in texts.items()]


def at_defaults(estimator: Estimator) -> str | None:
    if estimator.knobs.get("rate", 0) is None or (estimator.knobs.get("steps") or 0) > runs.STEPS[-1]:
        return None
    penalties = convergence.study(estimator).objective.penalised or bool(estimator.knobs.get("penalty"))
    error = runs.attempt(estimator, *estimator.probe(), penalties).error
    if error <= runs.NEAR or (penalties and not np.isfinite(error)):
        return None
    where = f"stops {error:.0%} of the way short of the optimum" if error <= 1 else "does not converge"
    return f"at its defaults, on 48 rows of ordinary data, it {where}"
