"""The recognised ways to scale and penalise a loss. A gradient follows the convention of its loss."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from fitspec.oracles.families import LINEAR, Array, Family


@dataclass(frozen=True)
class Penalty:
    """factor · strength · ½‖θ‖² or ‖θ‖₁, divided by m or not."""

    power: int = 2
    factor: float = 1.0
    per_row: bool = False
    free: int | None = None  # the position of an intercept that it leaves out

    def _strengths(self, theta: Array, m: int, strength: float | Array) -> Array:
        strengths = np.ones(len(theta)) * strength * self.factor / (m if self.per_row else 1)
        if self.free is not None:
            strengths[self.free] = 0
        return strengths.reshape(-1, *[1] * (theta.ndim - 1))

    def value(self, theta: Array, m: int, strength: float | Array) -> Array:
        return np.sum(self._strengths(theta, m, strength) * np.abs(theta) ** self.power / self.power)

    def slope(self, theta: Array, m: int, strength: float | Array) -> Array:
        return self._strengths(theta, m, strength) * (theta if self.power == 2 else np.sign(theta))

    def __str__(self) -> str:
        form = f"{self.factor / self.power:.4g}·λ·{'Σθ²' if self.power == 2 else 'Σ|θ|'}".removeprefix("1·")
        free = "" if self.free is None else ", intercept free"
        return f"L{self.power} penalty {form}{'/m' * self.per_row}{free}"


PENALTIES = [
    Penalty(power, factor, per_row, free)
    for power, factor, per_row, free in product((2, 1), (1, 2, 0.5), (False, True), (None, 0, -1))
]


@dataclass(frozen=True)
class Convention:
    """sign · (factor · (m if summed) · the specification's value + penalty)."""

    factor: float = 1.0
    summed: bool = False
    sign: int = 1
    penalty: Penalty | None = None
    fixed: bool = False  # the penalty is always on, at a strength of 1

    def multiple(self, m: int) -> float:
        return self.sign * self.factor * (m if self.summed else 1)

    def extra(self, theta: Array, m: int, strength: float | Array, gradient: bool) -> Array:
        """What the penalty adds to the loss, or to the gradient."""
        if self.penalty is None:
            return np.zeros(theta.shape if gradient else ())
        term = self.penalty.slope if gradient else self.penalty.value
        return self.sign * term(theta, m, 1.0 if self.fixed else strength)

    def describe(self, family: Family) -> str:
        half = "half " * (self.factor == (1 if family is LINEAR else 0.5))
        name = f"{half}{'summed' if self.summed else 'mean'} {family.loss_name}"
        if self.sign < 0:
            name = f"log-likelihood (minus the {name})"
        return f"{name} + {self.penalty}" if self.penalty else name


def scalings(family: Family) -> list[Convention]:
    """The specification's own comes first."""
    other = [Convention(2), Convention(2, summed=True)] if family is LINEAR else [Convention(0.5)]
    return [Convention(), Convention(summed=True), *other]
