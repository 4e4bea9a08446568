"""What a few short fits show about a trainer. Each is worked out once."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import ParamSpec, TypeVar, cast

import numpy as np

from fitspec.errors import Inapplicable, Raised
from fitspec.oracles.families import Array
from fitspec.targets.estimator import Estimator, Model

P = ParamSpec("P")
T = TypeVar("T")


def remembered(study: Callable[P, T]) -> Callable[P, T]:
    """Keeps each result with the estimator, which is the first argument."""

    @wraps(study)
    def recall(*arguments: P.args, **keywords: P.kwargs) -> T:
        memo, key = cast(Estimator, arguments[0]).memo, (study, *arguments[1:], *keywords.items())
        if key not in memo:
            memo[key] = study(*arguments, **keywords)
        return memo[key]

    return recall


@remembered
def sketch(estimator: Estimator, classes: int = 2) -> Model:
    """A short, safe fit on the probe."""
    X, y = estimator.probe(classes)
    return estimator.fit(X, y, **estimator.gentle(X), penalty=0.0)


def has_intercept(estimator: Estimator) -> bool:
    return bool(abs(sketch(estimator).estimate[0]) > 1e-9)


@remembered
def is_single(estimator: Estimator) -> bool:
    """Whether it computes in float32."""
    model, where = sketch(estimator), estimator.coefficients
    exposed = model.coefficients if where and not where.rescaled else None
    kinds = [kind for kind in estimator.queries if kind != "label" and exposed is None]
    values = [model.ask(kind, model.X) for kind in kinds] if exposed is None else [exposed]
    return any(np.all(v == v.astype(np.float32)) and np.any(v) for v in values)


@remembered
def is_stochastic(estimator: Estimator) -> bool:
    """Whether the order of the rows matters."""
    model = sketch(estimator)
    turned = estimator.fit(model.X[::-1], model.y[::-1], **model.knobs)
    apart = np.abs(turned.estimate - model.estimate).max() / np.abs(model.estimate).max()
    return bool(apart > (1e-4 if is_single(estimator) else 1e-7))


@remembered
def ignores(estimator: Estimator, knob: str) -> bool:
    """Whether it learns the very same from another "rate", count of "steps" or "start"."""
    usual = sketch(estimator)
    changed = {knob: 0.5 if knob == "start" else 30 * usual.knobs[knob]}
    other = estimator.fit(usual.X, usual.y, **dict(usual.knobs) | changed)
    return bool(usual.theta.any()) and np.array_equal(usual.theta, other.theta)


def is_direct(estimator: Estimator) -> bool:
    """Whether any rate and count that it takes are for another solver."""
    return all(ignores(estimator, knob) for knob in ("rate", "steps") if knob in estimator.knobs)


def training_rows(estimator: Estimator, X: Array, y: Array) -> Array:
    """The rows whose targets count. A split is the same each time, since the generators are seeded."""
    rows = np.arange(len(X))
    if not estimator.holds_out:
        return rows
    if ("rows", X.shape) not in estimator.memo:
        knobs = estimator.gentle(X) | {"penalty": 0.0}
        before, others = estimator.fit(X, y, **knobs).estimate, np.where(y == y.max(), y.min(), y.max())
        fits = (estimator.fit(X, np.where(rows == row, others, y), **knobs).estimate for row in rows)
        kept = rows[[not np.array_equal(fit, before) for fit in fits]]
        estimator.memo["rows", X.shape] = kept if 2 * len(kept) >= len(rows) else rows
    return estimator.memo["rows", X.shape]


@remembered
def multiclass(estimator: Estimator) -> Estimator:
    """The estimator as it is read on three classes. It may then keep a model for each instead."""
    blind = replace(estimator, coefficients=None, memo={}, current=None)
    problems = []
    for each in [estimator, *[blind] * bool(estimator.coefficients and {*estimator.queries} - {"label"})]:
        try:
            if sketch(each, 3).estimate.shape[1:] == (3,):
                return each
        except Raised as error:
            problems.append((error, each.last))
    if problems and estimator.multiclass and estimator.is_class:
        problem, estimator.last = problems[0]
        raise problem
    raise Inapplicable("it is a binary classifier")
