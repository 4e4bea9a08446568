"""One tiny step shows the gradient that a trainer really uses, and what it multiplies it by."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitspec.clauses.judging.traits import ignores, is_single, is_stochastic, remembered
from fitspec.clauses.registry import Violation
from fitspec.errors import Inapplicable, Raised
from fitspec.oracles.families import LINEAR, Array, Family, with_ones
from fitspec.targets.estimator import Estimator, Model, Scaling

SHAPES = ((3, 1), (5, 2), (7, 3), (41, 4))  # odd counts, so that no fixed batch size divides them


@dataclass(frozen=True)
class Step:
    model: Model
    start: Array
    move: Array  # per step and per unit of rate
    gradient: Array  # of the mean loss, at the start


def data(family: Family, m: int, n: int, other: bool = False) -> tuple[Array, Array]:
    """Small whole numbers with no zero in the gradient. The `other` set shares only its shape."""
    X = (np.arange(m)[:, None] + np.arange(n)) ** np.resize([1, 1, 2], n) % np.resize([4, 3, 5], n) + 0.0
    X[0] = 0
    y = np.resize([1.0, 3, 4, 2], m) if family is LINEAR else (np.arange(m) % 8 > 0).astype(int)
    if other:
        X = X[::-1] / 4 + 1.5
        y = y + np.arange(m) % 3 + 1 if family is LINEAR else (np.arange(m) != 1).astype(int)
    return X, y


def slack(estimator: Estimator) -> float:
    """The relative error of a step: the rounding of θ, and an epoch of SGD's terms in the rate squared."""
    return 3e-2 if is_single(estimator) else 1e-3


def take(estimator: Estimator, X: Array, y: Array, steps: int = 1, batch: int | None = None) -> Step:
    """Two tiny rates give the direction and, by extrapolation, the starting point."""
    if not {"rate", "steps"} <= set(estimator.knobs):
        raise Inapplicable("its step size and count cannot be set")
    with suppress(Raised):  # a larger rate may overflow
        if ignores(estimator, "rate"):
            raise Inapplicable("it has no use for its rate")
    rate = 2.0 ** (-14 if is_single(estimator) else -24)
    count = estimator.fewest_steps
    knobs: dict[str, Any] = {
        "steps": steps * count,
        "penalty": 0.0,
        "batch": batch or len(X),
        "tolerance": 1e-30,
        "patience": 1000,
    }
    twice, once = (estimator.fit(X, y, rate=times * rate / count, **knobs) for times in (2, 1))
    if count > 1 and not np.array_equal(once.theta, twice.theta):
        longer = estimator.fit(X, y, **dict(once.knobs) | {"steps": 2 * steps * count})
        if np.array_equal(longer.theta, once.theta):
            raise Inapplicable("it cannot take one step alone, and stops by itself when its steps are tiny")
    start = 2 * once.theta - twice.theta
    return Step(
        once, start, (once.theta - twice.theta) / rate, estimator.family.gradient(start, with_ones(X), y)
    )


@remembered
def multiples(estimator: Estimator, m: int, n: int, scaling: Scaling | None) -> tuple[Step, Array] | None:
    """The step, and its ratio to the gradient in each component; None if those ratios depend on the data.

    Adam, clipping or scaling inside the fit all turn the step away from the gradient without being wrong.
    """
    sets = [data(estimator.family, m, n, other) for other in (False, True)]
    try:
        first, second = (take(estimator, _scaled(X, scaling), y) for X, y in sets)
    except Raised:
        return None
    vanishes = np.abs(second.gradient) < 1e-9  # as it may once the columns are centred
    ratios = np.where(vanishes, first.move / first.gradient, second.move / second.gradient)
    misses = np.abs(first.move - ratios * first.gradient) > slack(estimator) * np.abs(first.move).max()
    # No sound rule turns the intercept's step alone, so the weights' multiple stands for it.
    # An intercept that is solved for, and not stepped, has no gradient.
    stepped = all(abs(each.gradient[0]) > 1e-3 * np.abs(each.gradient).max() for each in (first, second))
    if misses[0] and stepped and estimator.coefficients and first.move[1:].all():
        ratios[0], misses[0] = ratios[1], False
    return (first, ratios) if first.move.any() and np.isfinite(ratios).all() and not misses.any() else None


def _scaled(X: Array, scaling: Scaling | None) -> Array:
    shift, scale = scaling(X) if scaling else (0, 1)
    return (X - shift) / scale


def conventions(family: Family) -> list[tuple[float, bool]]:
    """A factor, and whether the gradient is summed."""
    return [(1, False), (2, False), (1, True), (2, True)] + [(0.5, False)] * (family is not LINEAR)


def along(estimator: Estimator, scaling: Scaling | None = None) -> list[tuple[Step, Array]]:
    """The steps that go along the gradient, smallest problem first."""
    shapes = [(m, estimator.shape.features(n)) for m, n in SHAPES]
    found = [multiples(estimator, *shape, scaling) for shape in shapes]
    if not all(found[1:3]):
        raise Inapplicable(
            "its step is not a fixed multiple of the gradient, which proves nothing either way"
        )
    return [step for step in found if step]


def multiple(estimator: Estimator, m: int) -> float | None:
    """By how much it multiplies the mean gradient on m rows, if that is known."""
    try:
        (few, few_ratios), *_, (many, many_ratios) = along(estimator)
    except Inapplicable:
        return None
    small, large = np.abs(few_ratios).max(), np.abs(many_ratios).max()
    growth = np.log(large / small) / np.log(len(many.model.X) / len(few.model.X))
    return float(large * (m / len(many.model.X)) ** np.round(growth))


@remembered
def decays(estimator: Estimator) -> bool:
    """Whether later steps are shorter than the first, at a rate too small for the gradient to change."""
    X, y = data(estimator.family, 5, estimator.shape.features(2))
    try:
        one, many = (np.linalg.norm(take(estimator, X, y, steps).move) / steps for steps in (1, 40))
    except (Inapplicable, Raised):
        return False
    return bool(1.5 / 40 * one < many < 0.7 * one)


def check(estimator: Estimator) -> None:
    # Scaling changes nothing in columns that are scaled already. Only a score shows which scaling it is.
    where, scores = estimator.coefficients, set(estimator.queries) - {"label"}
    steps = along(estimator, where.scaling if where and where.trusted and scores else None)
    # A row's gradient times m stands for the summed loss's, and an epoch takes m such steps.
    accepted = [*conventions(estimator.family), *[(1.0, 2)] * is_stochastic(estimator)]

    def misses(convention: tuple[float, int], step: Step, move: Array) -> tuple[float, Array]:
        factor, power = convention
        expected = factor * len(step.model.X) ** power * step.gradient
        expected[0] *= abs(move[0]) > 1e-6 * np.abs(move).max()  # an intercept may be absent
        if estimator.coefficients is None:  # or be spread over several columns of ones
            expected[0] = move[0]
        return float(np.linalg.norm(move - expected) / np.linalg.norm(expected)), expected

    def nearest(moves: list[Array]) -> tuple[tuple[float, int], list[Step]]:
        pairs = list(zip((step for step, _ in steps), moves, strict=True))
        best = min(accepted, key=lambda c: sum(np.log1p(misses(c, *pair)[0]) for pair in pairs))
        return best, [step for step, move in pairs if misses(best, step, move)[0] > 3 * slack(estimator)]

    convention, wrong = nearest([step.move for step, _ in steps])
    if not wrong:
        return _check_steps_are_fresh(estimator, steps[0][0])
    # The count may start at 0 or at 1, and a schedule or momentum changes the multiple from step to step.
    seconds = [take(estimator, step.model.X, step.model.y, steps=2).move - step.move for step, _ in steps]
    if not nearest(seconds)[1]:
        return
    first = steps[0][0].move
    if seconds[0].any() and np.abs(seconds[0] - first).max() > 3 * slack(estimator) * np.abs(first).max():
        raise Inapplicable("its multiple of the gradient changes from step to step")
    step = wrong[0]
    step.model.show()
    expected = misses(convention, step, step.move)[1]
    details: dict[str, Any] = {"X": step.model.X, "y": step.model.y, "start": np.round(step.start, 6) + 0.0}
    raise Violation("one step, divided by the rate (intercept first)", -step.move, -expected, **details)


def _check_steps_are_fresh(estimator: Estimator, first: Step) -> None:
    """Momentum lets old gradients fade. If none does, step k is k times the first, and it never settles."""
    X, y, count = first.model.X, first.model.y, 20
    if estimator.fewest_steps > 1:
        return
    many = take(estimator, X, y, steps=count)
    piled_up = first.move * count * (count + 1) / 2
    if np.abs(many.move - piled_up).max() <= slack(estimator) * np.abs(piled_up).max():
        many.model.show()
        what = f"{count} tiny steps, divided by the rate (intercept first)"
        raise Violation(what, -many.move, -count * first.move, X=X, y=y)
