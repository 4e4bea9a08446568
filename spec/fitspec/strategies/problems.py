"""Data sets to fit. Each is built to have a unique optimum of moderate size."""

from functools import cache
from typing import Any

import numpy as np

from fitspec.oracles.families import LINEAR, SOFTMAX, Array, Family
from fitspec.strategies import Case, Draw, Inputs, Listed, generator, integers, single, two_stages
from fitspec.strategies.points import rows


@cache
def probe(family: Family, m: int, n: int, seed: int = 0, classes: int = 2) -> tuple[Array, Array]:
    """Correlated columns with a mean away from zero, on which stopping early does not look like a penalty.

    Every column holds the same values in another order, so scaling inside `fit` treats all columns alike.
    """
    fewest = n + 4 if family is LINEAR else n + classes + 3
    m = m if m >= fewest else max(3 * n, fewest)  # for code that takes only many features
    rng = np.random.default_rng([seed, m, n])
    X = _columns(rng, m, n)
    weights = rng.uniform(0.6, 1.4, n) * np.resize([1, -1, 1], n)
    if family is LINEAR:
        return X, np.round((X @ weights + 2 + 0.8 * rng.normal(size=m)) * 64) / 64
    # A point with every label, inside a simplex of class 0: no plane can separate a class.
    anchors = 0.5 + np.vstack([np.zeros((classes, n)), np.eye(n), -np.ones(n)])
    X = _columns(np.random.default_rng([seed, m - len(anchors), n]), m - len(anchors), n)
    signal = X @ weights
    ranks = (signal / signal.std() + 1.2 * rng.normal(size=len(X))).argsort().argsort() / len(X)
    y = np.digitize(ranks, np.arange(1, classes) / (classes + 0.2))
    shuffled = rng.permutation(m)
    return np.vstack([anchors, X])[shuffled], np.array([*range(classes), *[0] * (n + 1), *y])[shuffled]


def _columns(rng: np.random.Generator, m: int, n: int) -> Array:
    order = rng.normal(size=(m, n)) + 0.7 * rng.normal(size=(m, 1))
    values = np.sort(rng.normal(size=m))
    values = np.round(((values - values.mean()) / values.std() + 0.6) * 64) / 64
    return values[order.argsort(axis=0).argsort(axis=0)]


def by_hand(family: Family, n: int = 1, classes: int = 2) -> tuple[Array, Array]:
    """The origin and the unit vectors, a few times each, with an optimum that can be read off."""
    if family is LINEAR and n == 1:
        return np.array([[0.0], [1], [2]]), np.array([1.0, 3, 4])
    corners = np.vstack([np.zeros(n), np.eye(n)])
    if family is LINEAR:
        return np.vstack([corners, np.ones(n)]), np.array([1.0, *range(3, n + 3), 4])
    labels = [[*range(classes), i % classes] for i in range(n + 1)]
    labels[0].append(0)
    return np.repeat(corners, [len(group) for group in labels], axis=0), np.concatenate(labels)


def fits(family: Family, classes: int = 2, mirrored: bool = False) -> Inputs:
    """One probe for an estimator, and problems small enough to show by hand what it gets wrong.

    `mirrored` adds the opposite targets, where the probe alone would leave a parameter always positive.
    """

    def inputs(estimator: Any, seed: int) -> list[Listed]:
        widths = dict.fromkeys(map(estimator.shape.features, (1, 3) if family is SOFTMAX else (1, 2, 3)))
        sets = [probe(family, 48, estimator.shape.features(6), seed, classes)]
        if "rate" not in estimator.knobs and family is LINEAR:  # an error of order 1/m shows on few rows
            sets.append(probe(family, 9, estimator.shape.features(2), seed))
        if estimator.shape.width == 2 and family is LINEAR:  # two wrong numbers can come near by accident
            sets.append((sets[0][0], sets[0][1] - 5))
        small = [by_hand(family, n, classes) for n in widths]
        if mirrored and (family is LINEAR or estimator.shape.width):
            sets.append((sets[0][0], (family is not LINEAR) - sets[0][1]))
            small.append((small[0][0], (family is not LINEAR) - small[0][1]))
        return [Listed([{"X": X, "y": y} for X, y in sets], smaller=[{"X": X, "y": y} for X, y in small])]

    return inputs


def design(shape: Any, draw: Draw, by_hand: bool, scale: float = 1.0) -> Array:
    """A well-conditioned matrix of full rank, with a first column of ones if `shape` asks for one."""
    n = shape.width or draw(1 + shape.ones, 3 if by_hand else 8)
    if by_hand:  # a triangular block guarantees the rank
        X = integers(draw, -2, 2, n + draw(1, 2), n)
        X[:n] = np.tril(np.sign(X[:n]), -1) + np.eye(n)
    else:
        m, rng = rows(draw, n + 1), generator(draw)
        basis = np.linalg.qr(np.column_stack([np.ones(m), rng.normal(size=(m, n))]))[0][:, 1:]
        mixing = np.linalg.qr(rng.normal(size=(n, n)))[0] * rng.uniform(1, 2, n)
        X = scale * (np.sqrt(m) * basis @ mixing.T + rng.uniform(-1, 1, n))
    if shape.ones:
        X[:, 0] = 1
    return single(X)


def _problem(operation: Any, draw: Draw, by_hand: bool, scaled: bool = True) -> Case:
    X = design(operation.shape, draw, by_hand, 10.0 ** draw(-3, 3) if scaled and not by_hand else 1)
    if by_hand:
        y = integers(draw, -4, 4, len(X))
        y[-1] += np.ptp(y) == 0  # a constant y is a hard case
        return {"X": X, "y": y}
    scale, rng = 10.0 ** draw(-3, 3), generator(draw)
    signal = X / np.abs(X).max(axis=0) @ rng.normal(size=X.shape[1])
    return {"X": X, "y": single(scale * (signal + rng.normal(size=len(X)) / 2))}


regressions = two_stages(_problem, small=8, wide=14)
few_regressions = two_stages(lambda op, draw, by_hand: _problem(op, draw, by_hand, False), small=3, wide=4)


def _hard(*sets: tuple[Any, Any]) -> Inputs:
    """Features and targets, as the design matrix that the operation can take."""

    def inputs(operation: Any, seed: int) -> list[Listed]:
        cases = [{"X": np.array(X), "y": np.array(y)} for X, y in sets]
        cases = [case | {"X": np.insert(case["X"], 0, 1, axis=1)} for case in cases]
        return [Listed([case for case in cases if operation.shape.width in (None, case["X"].shape[1])])]

    return inputs


collinear = _hard(
    ([[1.0, 1], [2, 2], [4, 4]], [1.0, 3, 4]),
    ([[0.1, 0.3], [0.2, 0.6], [0.7, 2.1], [0.4, 1.2]], [1.0, 2, 7, 4]),
    ([[1.0, 0, 2], [0, 1, 3]], [1.0, 5]),
    ([[2.0], [2], [2]], [1.0, 2, 6]),
    ([[0.0], [1], [2]], [2.0, 2, 2]),
)
offset = _hard(*(([[start], [start + 1], [start + 2]], [0.0, 1, 2]) for start in (1e6, 1.7e9)))
badly_scaled = _hard(
    *(([[0, 0], [size, 0], [0, 1], [size, 1]], [0.0, 1, 1, 2]) for size in (1e7, 1e-9, 1e18))
)
whole_numbers = _hard(
    ([[0], [1], [2]], [1, 3, 4]), (np.array([[0], [100], [120], [50]], dtype=np.int8), [1, 3, 4, 2])
)
