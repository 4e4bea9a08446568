"""Which objective do these parameters minimise?

At a minimum, the gradient of the loss is cancelled by the gradient of the penalty. So each recognised
penalty is fitted to the loss's gradient, and what it cannot cancel says how far θ is from its optimum.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from fitspec.oracles import bounds
from fitspec.oracles.families import Array, Family, with_ones


@dataclass(frozen=True)
class Objective:
    """The mean loss + l2·½‖θ‖² + l1·‖θ‖₁."""

    intercept: str = "free"  # or "absent" or "penalised", each perhaps "after centring"
    l2: float = 0.0
    l1: float = 0.0
    error: float = np.inf  # θ's relative distance from the optimum; its square is the objective's gap

    @property
    def penalised(self) -> bool:
        return bool(self.l2 or self.l1)

    def penalty(self, theta: Array) -> float:
        weights = theta if self.intercept == "penalised" else theta[1:]
        return float(self.l2 * np.sum(weights**2) / 2 + self.l1 * np.sum(np.abs(weights)))


def identify(
    family: Family,
    theta: Array,
    X: Array,
    y: Array,
    penalties: bool,
    noise: float,
    jitter: float = 0.0,
    leeway: float = 5,
) -> Objective:
    """The simplest objective that θ minimises to within `noise`, or nearly as well as it minimises any.

    `jitter` is how far one step along an L1 penalty's slope could move a weight.
    A simpler objective may miss by `leeway` times as much as the best.
    """
    if not np.all(np.abs(theta) < 1e30):
        return Objective()
    forms = [("free", False, False)]
    if np.all(np.abs(theta[0]) <= 8 * bounds.SINGLE * np.abs(theta).max()):
        forms.append(("absent", False, False))
    elif np.all(np.abs(theta[0] + X.mean(axis=0) @ theta[1:]) <= 8 * bounds.SINGLE * np.abs(theta).max()):
        forms.append(("absent after centring", False, False))
    intercepts = [form[0] for form in forms] + ["penalised", "penalised after centring"]
    if penalties:
        kinds = [(True, False), (False, True)] + [(True, True)] * (len(theta) > 4)
        forms += [(intercept, l2, l1) for (l2, l1), intercept in product(kinds, intercepts)]
    fits = [_fit(family, theta, X, y, *form, width) for form in forms for width in {0.0, jitter * form[2]}]
    enough = max(noise, leeway * min(fit.error for fit in fits))
    return next(fit for fit in fits if fit.error <= enough)


def class_weight(family: Family, theta: Array, X: Array, y: Array) -> float | None:
    """The weight on the rows of class 1 that makes θ the optimum, if there is one."""
    design = with_ones(X)[:, int(theta[0] == 0) :]
    residuals = family.response(with_ones(X) @ theta) - y
    rest, ones = (design[y == label].T @ residuals[y == label] for label in (0, 1))
    weight = -(rest @ ones) / (ones @ ones)
    cancels = np.linalg.norm(rest + weight * ones) <= 1e-3 * np.linalg.norm(rest)
    return float(weight) if cancels and X.shape[1] > 2 and 0.05 < abs(np.log(weight)) < 5 else None


def _fit(
    family: Family, theta: Array, X: Array, y: Array, intercept: str, l2: bool, l1: bool, jitter: float
) -> Objective:
    design = with_ones(X)
    if intercept.startswith("absent"):
        design, theta = X - X.mean(axis=0) * intercept.endswith("centring"), theta[1:]
    elif intercept == "penalised after centring":
        theta = np.concatenate([theta[:1] + X.mean(axis=0) @ theta[1:], theta[1:]])
        design = with_ones(X - X.mean(axis=0))
    gradient, at_zero = family.gradient(theta, design, y), family.gradient(0 * theta, design, y)
    weights = theta.copy()
    if intercept == "free":
        weights[0] = 0
    # At a weight of zero, which subgradient steps only circle, L1 cancels any gradient up to its strength.
    kinks = (np.abs(theta) <= max(0.03 * np.abs(theta).max(), jitter)) & l1
    if intercept == "free":
        kinks[0] = False
    elif not intercept.startswith("absent") and kinks[1:].all():
        # Weights that have hardly begun to move are small beside the intercept too, but are not zero.
        kinks &= np.abs(theta) <= max(1e-3 * np.abs(theta).max(), jitter)
    whiten = np.linalg.pinv(design).astype(float)  # lengths are measured between scores

    def whitened(vector: Array) -> Array:
        return (whiten.T @ vector).ravel()

    strengths, left = np.zeros(2), gradient
    if l2 or l1:
        slopes = [weights * l2, np.sign(weights) * ~kinks * l1]
        basis = np.column_stack([whitened(slope) for slope in slopes])
        strengths = np.maximum(np.linalg.lstsq(basis, -whitened(gradient * ~kinks))[0], 0)
        left = gradient + strengths[0] * slopes[0] + strengths[1] * slopes[1]
        left = np.where(kinks, left - np.clip(left, -strengths[1], strengths[1]), left)
    # One small step from zero looks like the optimum under a huge L2 penalty, so the distance moved counts.
    moved = np.linalg.norm(whitened(gradient - at_zero)) if l2 or l1 else np.inf
    scale = min(moved, np.linalg.norm(whitened(at_zero)))
    error = np.linalg.norm(whitened(left)) / scale if scale else np.inf
    return Objective(intercept, float(strengths[0]), float(strengths[1]), float(error))
