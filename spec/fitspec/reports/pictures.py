"""The numbers behind the plots: a target's own results on the tutorial's data, beside the right ones."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.polynomial import Chebyshev

from fitspec.clauses.judging import convergence, runs, solvers, stepping
from fitspec.data import tutorial
from fitspec.errors import Inapplicable, Stopped
from fitspec.oracles import descent
from fitspec.oracles.families import LINEAR, LOGISTIC, Array, Family, with_ones
from fitspec.targets.bound import Bound, Function
from fitspec.targets.estimator import Estimator

if TYPE_CHECKING:
    from fitspec.runner import Session

Picture = dict[str, Any]
Curve = Callable[[Array, Array, int, Array], Array]  # of x, y, a degree, and where to predict

SECONDS = 5  # after which a slow target is asked for nothing more
GRID = np.linspace(0, 1, 101)
STEPS = (1, 2, 3, 5, 8, 13, 20, 30, 50, 80, 130, 200)


def collect(session: "Session") -> dict[str, Picture]:
    """One picture of each kind, from the operations that the session has checked. It never raises."""
    findings = session.findings.values()
    doubtful = {f.bound for f in findings if f.status in ("undecided", "absent")}
    failed = {f.bound for f in findings if f.status == "fail"}
    checked = list(dict.fromkeys(f.bound for f in findings))
    deadline, pictures = time.monotonic() + SECONDS, {}
    for name, (draw, operations) in _KINDS.items():
        able = [
            b for b in checked if b.operation in operations and (b not in doubtful or name == "confusion")
        ]
        for bound in sorted(able, key=lambda b: (b not in failed, operations.index(b.operation))):
            # A picture only illustrates. Whatever is wrong with the target, the clauses have reported.
            with suppress(Exception), np.errstate(all="ignore"):
                bound.forget()
                pictures[name] = draw(bound, partial(_in_time, deadline)) | {"subject": bound.subject}
                break
    return pictures


def _in_time(deadline: float, *items: Any) -> Iterator[Any]:
    for item in items:
        if time.monotonic() > deadline:
            raise Stopped("the time for pictures is up")
        yield item


InTime = Callable[..., Iterator[Any]]


def _panel(x: Array, got: Any, expected: Any, **more: Any) -> dict[str, Any]:
    got, expected = (np.reshape(values, x.shape) for values in (got, expected))
    return {"x": _numbers(x), "got": _numbers(got), "expected": _numbers(expected), **more}


def _numbers(values: Any) -> list[float | None]:
    return [float(f"{value:.6g}") if np.isfinite(value) else None for value in np.asarray(values, float)]


def _line(bound: Bound, in_time: InTime) -> Picture:
    (bound,), (x, y) = in_time(bound), tutorial.line()
    X, caption = with_ones(x), "The tutorial's 30 noisy points, and their least-squares line."
    right = descent.optimum(LINEAR, X, y)
    if isinstance(bound, Estimator):
        theta = convergence.trained(bound, x[:, None], y).estimate
        caption += " A penalty, no intercept or an early stop moves a correct fit away from it."
    elif isinstance(bound, Function) and bound.operation == "least_squares":
        theta = bound(X, y)
    else:
        assert isinstance(bound, Function)
        theta, right = (
            bound(np.ones(2), X, y, 0.1, 1000),
            descent.linear_trajectory(np.ones(2), X, y, 0.1, 1000),
        )
        caption = "The tutorial's 30 noisy points, and the line after 1000 steps of 0.1 from θ = (1, 1)."
    ends = np.array([0.0, 1.0])
    lines = (with_ones(ends) @ np.ravel(parameters) for parameters in (theta, right))
    panel = _panel(ends, *lines, points=[_numbers(x), _numbers(y)], axes=["x", "y"])
    return {"title": "The fitted line", "caption": caption, "panels": [panel]}


def _loss(family: Family, bound: Bound, in_time: InTime) -> Picture:
    x, y = tutorial.line()
    X, start = with_ones(4 * x - 2), np.zeros(2)
    if family is LOGISTIC:
        y = (tutorial.cosine()[1] + np.cos(20 * x) > 0).astype(float)
    rate = 0.25 / family.smoothness(X)
    if isinstance(bound, Estimator):
        if not {"rate", "steps"} <= set(bound.knobs):
            raise Inapplicable("it has no steps to count")
        knobs: dict[str, Any] = runs.common(bound, X) | {"penalty": 0.0}
        knobs["rate"] = rate / (stepping.multiple(bound, len(X)) or 2 * len(X))
        steps = [k for k in STEPS if k >= bound.fewest_steps]
        got = [bound.fit(X[:, 1:], y, **knobs, steps=k).estimate for k in in_time(*steps)]
        right, label = [descent.optimum(family, X, y)] * len(steps), "minimum"
        caption = "Correct training falls towards the minimum, from wherever it starts."
    else:
        assert isinstance(bound, Function)
        rows = [(X[[i]], y[[i]]) for i in range(len(X))]
        batches, rate = (rows, rate / len(X)) if bound.operation == "logistic_sgd" else ([(X, y)], rate)
        steps, label = list(STEPS), "exact"
        got = [bound(start, X, y, rate, k) for k in in_time(*steps)]
        right = [start]
        for count in np.diff([0, *steps]):
            right.append(descent.walk(family, right[-1], batches * count, rate)[0])
        right, caption = right[1:], "Correct descent from θ = 0 follows the exact curve."
    losses = ([family.loss(np.ravel(theta), X, y) for theta in path] for path in (got, right))
    unit = "epochs" if bound.operation == "logistic_sgd" else "steps"
    return {
        "title": f"The {family.name} loss by step",
        "caption": f"The true loss of the parameters that it returns, at a safe rate. {caption}",
        "panels": [_panel(np.array(steps), *losses, axes=[unit, "loss"], logarithmic=True, right=label)],
    }


def _exact_curve(x: Array, y: Array, degree: int, new: Array) -> Array:
    """Chebyshev polynomials span the same curves as powers do, and stay well conditioned at degree 15."""
    return Chebyshev.fit(x, y, degree)(new)


def _own_curve(bound: Any, x: Array, y: Array, degree: int, new: Array) -> Array:
    design, rows = (np.vander(points, degree + 1, increasing=True) for points in (x, new))
    if bound.operation == "polynomial_fit":
        return rows @ bound(x[:, None], y, degree).ravel()
    return solvers.predictions(bound, design, y, rows)


def _held_out_error(curve: Curve, x: Array, y: Array, degree: int) -> float:
    folds = np.array_split(np.arange(len(x)), 10)
    misses = [curve(np.delete(x, test), np.delete(y, test), degree, x[test]) - y[test] for test in folds]
    return float(np.mean(np.square(misses)))


def _degrees(bound: Bound, in_time: InTime) -> Picture:
    def own(*arguments: Any) -> Array:
        return _own_curve(*in_time(bound), *arguments)

    (x, y), panels = tutorial.cosine(), []
    for degree in (1, 4, 15):
        curves = [curve(x, y, degree, GRID) for curve in (own, _exact_curve)]
        got, expected = (_held_out_error(curve, x, y, degree) for curve in (own, _exact_curve))
        title = f"Degree {degree}\nerror {got:.3g} (exact {expected:.3g})"
        points = [_numbers(x), _numbers(y)]
        panels.append(_panel(GRID, *curves, points=points, axes=["x", "y"], limits=[-2, 2], title=title))
    return {
        "title": "Underfitting and overfitting",
        "caption": "Polynomials fitted to the tutorial's noisy cosine. Each error is the mean squared error "
        "of such fits over 10 contiguous held-out folds.",
        "panels": panels,
    }


def _sigmoid(bound: Any, in_time: InTime) -> Picture:
    (z,) = in_time(np.linspace(-8, 8, 65))
    panel = _panel(z, bound(z), LOGISTIC.response(z), axes=["z", "σ(z)"])
    return {"title": "The sigmoid", "caption": "Each score z becomes a probability.", "panels": [panel]}


def _confusion(bound: Any, in_time: InTime) -> Picture:
    counts = np.asarray(bound.memo["mnist", 60_000]).reshape(10, 10)
    return {
        "title": "MNIST's confusion matrix",
        "caption": f"It labels {counts.trace():,} of the {counts.sum():,} test images correctly. A perfect "
        "classifier would fill the diagonal alone.",
        "counts": counts.tolist(),
    }


# How each is drawn, and from which operations. One that failed a clause comes first, as it has more to show.
_KINDS: dict[str, tuple[Callable[[Any, InTime], Picture], tuple[str, ...]]] = {
    "line": (_line, ("least_squares", "LinearRegression", "linear_descent")),
    "linear-loss": (partial(_loss, LINEAR), ("linear_descent", "LinearRegression")),
    "degrees": (_degrees, ("polynomial_fit", "least_squares", "LinearRegression")),
    "sigmoid": (_sigmoid, ("sigmoid",)),
    "logistic-loss": (partial(_loss, LOGISTIC), ("logistic_descent", "logistic_sgd", "LogisticRegression")),
    "confusion": (_confusion, ("LogisticRegression",)),
}
