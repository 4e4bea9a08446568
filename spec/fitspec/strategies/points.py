"""Parameters and data at which to evaluate a prediction, a loss, a gradient or a few steps of descent."""

from typing import Any

import numpy as np

from fitspec.oracles.families import LINEAR, SOFTMAX, Array, Family
from fitspec.strategies import Case, Draw, Inputs, generator, integers, single, two_stages

MODERATE = 8  # the largest logit of an ordinary input


def rows(draw: Draw, fewest: int = 1) -> int:
    """Mostly a few dozen, sometimes a few hundred: code that works in batches goes wrong past their size."""
    return draw(fewest, 300 if draw(0, 3) == 3 else 70)


def point(family: Family, shape: Any, draw: Draw, by_hand: bool) -> Case:
    """θ, X and y. `shape` says whether the target needs a column of ones, or a certain width."""
    m = draw(shape.fewest_rows, 5) if by_hand else rows(draw, shape.fewest_rows)
    n = shape.width or draw(1 + shape.ones, 3 if by_hand else 12)
    classes = (draw(2, 3 if by_hand else 6),) if family is SOFTMAX else ()
    top = classes[0] - 1 if classes else 1
    if by_hand:
        X, theta = integers(draw, -2, 2, m, n), integers(draw, -2, 2, n, *classes)
        y = integers(draw, -3, 3, m) if family is LINEAR else integers(draw, 0, top, m)
    else:
        scale, y_scale, rng = 10.0 ** draw(-3, 3), 10.0 ** draw(-3, 3), generator(draw)
        X = scale * (rng.normal(size=(m, n)) + rng.normal(size=n))
        theta = rng.normal(size=(n, *classes)) * (y_scale if family is LINEAR else 1) / scale
        theta[0] *= scale if shape.ones else 1
        shares = rng.dirichlet(np.full(top + 1, 2))
        y = y_scale * rng.normal(1, 2, m) if family is LINEAR else rng.choice(top + 1, m, p=shares)
    if shape.ones:
        X[:, 0] = 1
    while family is not LINEAR and np.max(np.abs(X) @ np.abs(theta)) > MODERATE:
        theta /= 2
    return {"theta": single(theta), "X": single(X), "y": y.astype(int) if classes else single(y)}


def points(family: Family, labelled: bool = True, small: int = 10, wide: int = 15) -> Inputs:
    def build(operation: Any, draw: Draw, by_hand: bool) -> Case:
        case = point(family, operation.shape, draw, by_hand)
        return case if labelled else {"theta": case["theta"], "X": case["X"]}

    return two_stages(build, small, wide)


def penalised_points(family: Family, per_column: bool = False, small: int = 8, wide: int = 8) -> Inputs:
    def build(operation: Any, draw: Draw, by_hand: bool) -> Case:
        case = point(family, operation.shape, draw, by_hand)
        if per_column:
            return case | {"l2": integers(draw, 0, 3, len(case["theta"]))}
        return case | {"l2": 2.0 ** draw(-2, 3)}

    return two_stages(build, small, wide)


def saturated_points(family: Family, labelled: bool = True) -> Inputs:
    """Logits from tens to thousands, where e^z overflows and 1 − p rounds to zero."""

    def build(operation: Any, draw: Draw, by_hand: bool) -> Case:
        case = point(family, operation.shape, draw, by_hand)
        case["theta"] = single(case["theta"] * (40, 1000, 400)[draw(0, 2)])
        return case if labelled else {"theta": case["theta"], "X": case["X"]}

    return two_stages(build, small=12, wide=4)


def integer_points(family: Family) -> Inputs:
    """Whole numbers in an integer dtype, as they arrive from a list or an image."""

    def build(operation: Any, draw: Draw, by_hand: bool) -> Case:
        case = point(family, operation.shape, draw, True)
        return {name: np.trunc(value).astype(int) for name, value in case.items()}

    return two_stages(build, small=8, wide=0)


def safe_rate(family: Family, X: Array) -> float:
    """The largest power of two below 1/L."""
    return 2.0 ** -np.ceil(np.log2(family.smoothness(X) or 1))


def descents(family: Family, fewest: int, most: int, count: str = "steps") -> Inputs:
    """A point, a rate at which descent is stable, and a number of steps or epochs."""

    def build(operation: Any, draw: Draw, by_hand: bool) -> Case:
        case = point(family, operation.shape, draw, by_hand)
        X = case["X"]
        steepest = X[[np.argmax(np.sum(X**2, axis=1))]] if count == "epochs" else X
        rate = float(safe_rate(family, steepest)) / 2 ** draw(0, 2)
        return case | {"learning_rate": rate, count: draw(fewest, min(most, 3) if by_hand else most)}

    return two_stages(build, wide=15 if count == "steps" else 8)


def logits(reach: float, table: bool = False) -> Inputs:
    """A vector or a table of scores, up to `reach` in size."""

    def build(operation: Any, draw: Draw, by_hand: bool) -> Case:
        shape = (draw(1, 2 if by_hand else 40), *([draw(2, 3 if by_hand else 10)] if table else []))
        if by_hand:
            z = integers(draw, -2, 2, *shape) * (1 if reach <= MODERATE else reach / 2)
        else:
            z = generator(draw).uniform(-reach, reach, shape) / 8 ** draw(0, 2)
        return {"Z" if table else "z": single(z)}

    return two_stages(build)
