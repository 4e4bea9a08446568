"""Where descent goes, and where it ends."""

import numpy as np

from fitspec.oracles import bounds
from fitspec.oracles.families import Array, Family, with_ones


def linear_trajectory(theta: Array, X: Array, y: Array, rate: float, steps: int) -> Array:
    """θ after some steps, with no loop: each eigenvector of XᵀX/m contributes a geometric series."""
    curvatures, directions = np.linalg.eigh(X.T @ X / len(X))
    series = np.sum((1 - rate * curvatures[:, None]) ** np.arange(steps), axis=1)
    return theta - rate * directions @ (series * (directions.T @ (X.T @ (X @ theta - y) / len(X))))


def walk(
    family: Family, theta: Array, batches: list[tuple[Array, Array]], rate: float
) -> tuple[Array, float]:
    """One step on each batch in turn: the last θ, and how far single precision could have drifted from it.

    At a rate below 2/L a step never moves two points apart, so the errors of the steps at most add up.
    """
    drift = bounds.TINY
    for X, y in batches:
        drift += rate * float(np.linalg.norm(bounds.gradient(family, theta, X, y, bounds.SINGLE)))
        theta = theta - rate * family.gradient(theta, X, y)
        drift += 2 * bounds.SINGLE * float(np.linalg.norm(theta))
    return theta, drift


def optimum(family: Family, X: Array, y: Array, l2: float = 0.0) -> Array:
    """The minimiser of a linear or logistic mean loss + ½·l2·‖θ‖², by Newton's method."""
    theta = np.zeros(X.shape[1])
    for _ in range(12):
        z = X @ theta
        slopes = (family.response(z + 1e-4) - family.response(z - 1e-4)) / 2e-4
        hessian = (X.T * slopes) @ X / len(X) + l2 * np.eye(len(theta))
        theta = theta - np.linalg.lstsq(hessian, family.gradient(theta, X, y) + l2 * theta)[0]
    return theta


def distance_from_paths(family: Family, theta: Array, X: Array, y: Array, raw: bool) -> float:
    """How near batch descent passes to θ, as a share of θ's distance from the start or the end of the path.

    Paths begin at zero and at one, at five rates: on the `raw` columns, with and without an intercept, or
    else on rescaled ones. Distances are between scores, so they do not depend on the coordinates.
    """
    design, nearest = with_ones(X), np.inf
    rescaled = [(X - X.mean(axis=0)) / X.std(axis=0), (X - X.min(axis=0)) / np.ptp(X, axis=0)]
    point = (design @ theta)[:, None]
    for columns in [design, X] if raw else map(with_ones, rescaled):
        starts = [np.zeros(columns.shape[1]), np.ones(columns.shape[1])]
        rates = np.repeat([0.03, 0.2, 0.5, 1, 1.6], len(starts)) / family.smoothness(columns)
        path = [columns @ np.tile(np.transpose(starts), 5)]
        step = columns @ columns.T / len(X)
        for _ in range(400):
            path.append(path[-1] - rates * (step @ (family.response(path[-1]) - y[:, None])))
        corners = np.array(path)
        edges, offsets = np.diff(corners, axis=0), point - corners[:-1]
        along = np.sum(edges * offsets, axis=1) / np.maximum(np.sum(edges**2, axis=1), bounds.TINY)
        misses = np.linalg.norm(offsets - np.clip(along, 0, 1)[:, None] * edges, axis=1).min(axis=0)
        end = (columns @ optimum(family, columns, y))[:, None]
        room = np.minimum(np.linalg.norm(point - corners[0], axis=0), np.linalg.norm(point - end))
        nearest = min(nearest, np.min((misses + bounds.TINY) / (room + bounds.TINY)))
    return float(nearest)
