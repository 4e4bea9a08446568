"""Says in words which objective a trainer minimises, and how near it gets at its defaults."""

from contextlib import suppress

import numpy as np

from fitspec.clauses.judging import convergence
from fitspec.clauses.registry import Violation
from fitspec.errors import Raised, Undecided
from fitspec.oracles.families import LINEAR
from fitspec.strategies.problems import probe
from fitspec.targets.estimator import Estimator


def name_objective(estimator: Estimator) -> None:
    """Sets the estimator's convention. A set of half the size shows whether a penalty is divided by their number."""
    X, y = convergence.probe_of(estimator)
    objective, terms = convergence.study(estimator).objective, []
    with suppress(Violation, Undecided, Raised):
        if objective.penalised or estimator.knobs.get("penalty"):
            objective = convergence.converge(estimator, X, y, None).objective
        if objective.penalised:
            half = convergence.converge(
                estimator, *probe(estimator.family, len(X) // 2, X.shape[1]), None
            ).objective
            for name, once, on_half in (("L2", objective.l2, half.l2), ("L1", objective.l1, half.l1)):
                strength = f"{once * len(X):.2g}/m" if on_half > 1.5 * once else f"{once:.2g}"
                terms += [f" + {name}, strength {strength}"] * (once > 0)
    intercept = "" if objective.intercept == "free" else f"; the intercept is {objective.intercept}"
    loss = "half mean squared error" if estimator.family is LINEAR else "mean cross-entropy"
    estimator.note = f"minimises {loss}{''.join(terms)}{intercept}"
    standard = [" + L2, strength 1/m"] if estimator.family is not LINEAR and estimator.is_class else []
    estimator.by_the_book = terms == standard and not intercept


def at_defaults(estimator: Estimator) -> str | None:
    if estimator.knobs.get("rate", 0) is None or (estimator.knobs.get("steps") or 0) > convergence.MOST_STEPS:
        return None
    penalties = convergence.study(estimator).objective.penalised or bool(estimator.knobs.get("penalty"))
    error = convergence.attempt(estimator, *convergence.probe_of(estimator), penalties).error
    if error <= convergence.NEAR or (penalties and not np.isfinite(error)):
        return None
    where = f"stops {error:.0%} of the way short of the optimum" if error <= 1 else "does not converge"
    return f"at its defaults, on 48 rows of ordinary data, it {where}"
