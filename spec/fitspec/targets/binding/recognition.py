"""Which convention do a function's values follow, and if none, was it at least called as it expects?"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fitspec.oracles.conventions import PENALTIES, Convention, Penalty, scalings
from fitspec.oracles.families import FAMILIES, LINEAR, LOGISTIC, SOFTMAX, Array, Family
from fitspec.targets.binding import context, vocabulary
from fitspec.targets.binding.sites import Site, Unbound, Unrelated
from fitspec.targets.bound import Function, Shape

MATCH = 1e-3  # tells the conventions apart; the clauses then judge the values to rounding error
UNMATCHED = "follows no convention; compared with the"
Point = tuple[Array, Array, Array]


def _distance(got: list[Array], expected: list[Array]) -> float:
    if any(np.size(a) != np.size(b) for a, b in zip(got, expected, strict=True)):
        return np.inf
    pairs = [(np.ravel(a).astype(float), np.ravel(b)) for a, b in zip(got, expected, strict=True)]
    errors = [np.linalg.norm(a - b) / (np.linalg.norm(a) + np.linalg.norm(b) or 1) for a, b in pairs]
    return float(np.nan_to_num(np.mean(errors), nan=np.inf))


def recognise(
    site: Site, function: Function, family: Family, probes: Callable[[Family, Shape], list[Point]]
) -> tuple[float, Function]:
    """The distance from the nearest convention, and the function marked with that convention."""
    points = probes(family, function.shape)
    if function.operation.endswith("predict"):
        return _prediction(site, function, family, points)
    gradient = function.operation.endswith("gradient")
    plain = [(family.gradient if gradient else family.loss)(*point) for point in points]
    got = [function(*point) for point in points]

    def distance(convention: Convention) -> float:
        expected = [
            convention.multiple(len(X)) * value + convention.extra(theta, len(X), 0, gradient)
            for value, (theta, X, _) in zip(plain, points, strict=True)
        ]
        return _distance(got, expected)

    if family is LINEAR and gradient:
        _refuse_other_gradients(got, points)
    elif family is LINEAR:
        _refuse_other_losses(function, got, points)
    conventions = _conventions(site, family, gradient)
    if family is SOFTMAX:
        _refuse_negated_scores(got, points, gradient)
    best = min(conventions, key=distance)
    if (
        function.penalty is None
        and distance(best) > MATCH
        and all(np.size(a) == np.size(b) for a, b in zip(got, plain, strict=True))
    ):
        built_in = [
            _fixed(c, p, got, plain, points, gradient)
            for c in conventions
            for p in PENALTIES
            if p.factor == 1
        ]
        best = next((c for c in built_in if c and distance(c) <= MATCH / 30), best)
    apart = distance(best)
    if apart > 0.1:  # so far from them all that the nearest factor would be an accident
        best = min((c for c in conventions if c.factor == 1 and (c.sign == 1 or best.sign < 0)), key=distance)
    if function.penalty and np.isfinite(apart):
        on = [function(*point, l2=3.0) for point in points]
        switched = any(
            not slot.parameter.required for slot in site.slots if not _is_strength(slot.parameter.name)
        )
        if _distance(on, got) == 0 and (switched or site.owner):
            function = replace(function, penalty=None)  # another option turns the penalty on
        else:
            added = [np.subtract(*pair) for pair in zip(on, got, strict=True)]
            best = min(
                (replace(best, penalty=penalty) for penalty in PENALTIES),
                key=lambda c: round(
                    _distance(added, [c.extra(t, len(X), 3, gradient) for t, X, _ in points]), 4
                ),
            )
    elif function.penalty:
        best = replace(best, penalty=Penalty())
    standard = replace(best, penalty=None) == Convention() and best.penalty in (None, Penalty())
    return apart, replace(
        function,
        convention=best,
        note=best.describe(family) if apart <= MATCH else f"{UNMATCHED} {best.describe(family)}",
        by_the_book=standard,
    )


def _refuse_other_losses(loss: Function, got: list[Array], points: list[Point]) -> None:
    errors = [X @ theta - y for theta, X, y in points]
    if _distance(got, [np.sqrt(np.mean(e**2)) for e in errors]) <= MATCH:
        raise Unrelated("it is the root of the mean squared error")
    if _distance(got, [np.mean(np.abs(e)) for e in errors]) <= MATCH:
        raise Unrelated("it is the mean absolute error")
    theta, X, _ = points[0]
    if np.size(got[0]) == 1 and got[0] in (1, len(X)) and not loss(0 * theta, X, np.zeros(len(X))).any():
        raise Unrelated("it counts wrong predictions")


def _refuse_other_gradients(got: list[Array], points: list[Point]) -> None:
    errors = [(X, X @ theta - y) for theta, X, y in points]
    if _distance(got, [X.T @ e / np.sqrt(len(X) * e @ e) for X, e in errors]) <= MATCH:
        raise Unrelated("it is the gradient of the root of the mean squared error")
    if _distance(got, [X.T @ np.sign(e) / len(X) for X, e in errors]) <= MATCH:
        raise Unrelated("it is the gradient of the mean absolute error")


def _refuse_negated_scores(got: list[Array], points: list[Point], gradient: bool) -> None:
    """softmax(−XW) is a model too, but a loss cannot show by itself that the sign is meant."""
    mirrored = [-SOFTMAX.gradient(-W, X, y) if gradient else SOFTMAX.loss(-W, X, y) for W, X, y in points]
    if _distance(got, mirrored) <= MATCH:
        raise Unbound("it negates its scores, which is right only if its predictions do so too")


def align(function: Function) -> None:
    """A loss or gradient that follows no convention was most likely meant to follow its partner's."""
    family, _, kind = function.operation.partition("_")
    partners = function.siblings(f"{family}_{'loss' if kind == 'gradient' else 'gradient'}")
    for partner in partners if function.note.startswith(UNMATCHED) else ():
        if not partner.note.startswith(UNMATCHED):
            theirs = partner.convention
            function.convention = replace(
                function.convention, factor=theirs.factor, summed=theirs.summed, sign=theirs.sign
            )
            function.note = f"{UNMATCHED} {function.convention.describe(FAMILIES[family])}"


def _is_strength(name: str) -> bool:
    return bool(vocabulary.roles(name, ("penalty", "inverse_penalty")))


def _conventions(site: Site, family: Family, gradient: bool) -> list[Convention]:
    name = site.function.name
    conventions = [c for c in scalings(family) if not (c.summed and vocabulary.says(name, "mean"))]
    # A direction to climb is the log-likelihood's gradient. For least squares, only if a trainer climbs it.
    inventory = site.host.inventory
    others = site.owner.methods.values() if site.owner else inventory.functions.values()
    climbed = gradient and any(
        name in other.uses and vocabulary.kind(other.name) == "trainer" for other in others
    )
    if family is not LINEAR or climbed:
        conventions += [replace(convention, sign=-1) for convention in conventions]
    return conventions


def _fixed(
    convention: Convention,
    penalty: Penalty,
    got: list[Array],
    plain: list[Array],
    points: list[Point],
    gradient: bool,
) -> Convention | None:
    """The convention with this penalty at whatever positive strength explains the first probe best."""
    theta, X, _ = points[0]
    candidate = replace(convention, penalty=penalty, fixed=True)
    unit = np.ravel(candidate.extra(theta, len(X), 1, gradient))
    excess = np.ravel(got[0]) - convention.multiple(len(X)) * np.ravel(plain[0])
    factor = float(f"{unit @ excess / (unit @ unit):.4g}")
    return replace(candidate, penalty=replace(penalty, factor=factor)) if factor > 0 else None


def _prediction(
    site: Site, function: Function, family: Family, points: list[Point]
) -> tuple[float, Function]:
    got = [function(theta, X) for theta, X, _ in points]
    scores = [X @ theta for theta, X, _ in points]
    answers, z = np.concatenate(got), np.concatenate([each.ravel() for each in scores])
    linear = context.families(site, "prediction")[0] is LINEAR
    cuts = (0, 0.5) if linear else (0,)  # least squares can classify too, with its threshold at ½
    thresholded = any(np.array_equal(answers > 0, z > cut) for cut in cuts)
    if thresholded and np.unique(answers).size == 2 and (family is LINEAR or answers.min() == -1):
        raise Unrelated("it turns a linear score into labels of its own")
    if family is LINEAR:
        if linear and np.unique(answers).size > 1 and np.all(answers == np.round(answers)):
            raise Unrelated("it rounds a linear score to a class")
        return _distance(got, scores), function
    if family is SOFTMAX:
        tables = [SOFTMAX.response(Z) for Z in scores]
        for expected in (tables, [P.T for P in tables], [P.argmax(axis=1) for P in tables]):
            if _distance(got, expected) <= MATCH:
                raise Unrelated("it predicts several classes, which is checked through the loss or the fit")
        return np.inf, function
    if (
        all(np.isin(values, (0, 1)).all() for values in got)
        and vocabulary.kind(site.function.name) != "probability"
    ):
        return _distance(got, [z >= 0 for z in scores]), function
    if vocabulary.is_a(site.function.name, "predict") and _distance(got, scores) <= MATCH:
        return 0.0, replace(function, operation="linear_predict", note="the score, before any sigmoid")
    expected = [LOGISTIC.response(z) for z in scores]
    if (
        not vocabulary.is_a(site.function.name, "predict")
        and _distance(got, [p * (1 - p) for p in expected]) <= MATCH
    ):
        raise Unrelated("it is the slope of the probability")
    return _distance(got, expected), replace(function, operation="logistic_probability")


def pairs_rows(function: Function, theta: Array, X: Array, y: Array) -> bool:
    """Whether it matters which target goes with which row. After an accidental broadcast, it does not."""
    before, after = (np.ravel(function(theta, X, labels))[-1] for labels in (y, np.roll(y, 1)))
    return not np.allclose(before, after, rtol=1e-5)


def plausible(function: Function, theta: Array, X: Array, y: Array) -> bool:
    """Whether the values show the marks of the right layout, which hold however wrong the formula is.

    Rows are paired with their targets, and θ and X count only through Xθ.
    """
    data = () if function.operation.endswith(("predict", "probability")) else (y,)
    value = function(theta, X, *data)
    if not data and not np.ptp(value.astype(float)):  # a high threshold may give every row one label
        theta = -5 * theta
        value = function(theta, X)
    if not (pairs_rows(function, theta, X, y) if data else theta.ndim == 1 and np.ptp(value.astype(float))):
        return False
    if function.operation.endswith("gradient") or len(theta) < 3:
        return True
    shear = np.eye(len(theta))
    shear[-1, 1] = 0.5
    sheared = function(np.linalg.solve(shear, theta), X @ shear, *data)
    return bool(np.allclose(sheared, value, rtol=1e-4, equal_nan=True))
